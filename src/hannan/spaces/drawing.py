"""A picture of some actions, as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from hannan.engine.arrays import Floats, Ints


@dataclass(frozen=True)
class Drawing:
    points: Floats
    """Each node's x and y."""
    names: Sequence[object]
    links: Ints
    """A row for each pair of nodes that are joined."""
    labelled: Sequence[int]
    """The nodes whose names are written out."""
    trails: Mapping[str, Sequence[int]] = field(default_factory=dict)
    """Named walks along the nodes."""
    aspect: float | None = None
    """For a map, the length of a unit of y in units of x."""
    caption: str = ""
