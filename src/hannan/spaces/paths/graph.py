"""A graph as users give it, whatever its source."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from hannan.engine.arrays import Bools, Floats, Ints
from hannan.errors import InputError
from hannan.spaces.naming import Names, as_names


@dataclass(frozen=True, eq=False)
class Graph:
    """Nodes and named edges, in copies that cannot change. `hannan.io.read_graph` reads one."""

    nodes: Sequence[Hashable]
    tails: Ints
    heads: Ints
    """Each edge's ends, as positions in `nodes`."""
    names: Sequence[Hashable]
    two_way: Bools
    times: Floats
    """The graph's own time for each edge, in any unit; NaN where it gives none."""
    zones: Bools
    """The nodes at which a route may start or end, but which it may not pass through."""
    coordinates: Floats | None = None
    """Each node's x and y; NaN where they are unknown."""
    roles: str = ""
    """Which columns or attributes of the source took which role."""
    streets: Sequence[str | None] | None = None
    """What people call each edge, which others may be called too. It serves only for display."""

    def __post_init__(self) -> None:
        nodes, names = Names(self.nodes), Names(as_names(self.names, "edge"))
        edges, held = (len(names),), vars(self)
        held.update(nodes=nodes, names=names, times=_checked_times(self.times, names))
        layout: dict[str, tuple[Any, tuple[int, ...]]] = {
            "tails": (np.int64, edges),
            "heads": (np.int64, edges),
            "two_way": (bool, edges),
            "times": (np.float64, edges),
            "zones": (bool, (len(nodes),)),
        }
        if self.coordinates is not None:
            layout["coordinates"] = np.float64, (len(nodes), 2)
        if self.streets is not None:
            held["streets"] = tuple(self.streets)
            if len(self.streets) != len(names):
                raise InputError(f"The graph's streets must have the shape {edges}.")
        for name, (kind, shape) in layout.items():
            if np.shape(held[name]) != shape:
                raise InputError(f"The graph's {name} must have the shape {shape}.")
            held[name] = np.array(held[name], kind)
            held[name].flags.writeable = False
        if not all(((ends >= 0) & (ends < len(nodes))).all() for ends in (self.tails, self.heads)):
            raise InputError("An edge of the graph ends at no node. Give positions in `nodes`.")

    def __reduce__(self) -> tuple[Any, ...]:
        return Graph, tuple(getattr(self, field.name) for field in fields(self))

    @classmethod
    def of(
        cls,
        tails: Sequence[Hashable],
        heads: Sequence[Hashable],
        names: Iterable[Hashable] | None = None,
        times: Any = None,
        two_way: Any = False,
        nodes: Iterable[Hashable] = (),
        roles: str = "",
        streets: Sequence[str | None] | None = None,
    ) -> "Graph":
        """From each edge's ends. Edges with no names are called e1, e2 and so on."""
        count = len(tails)
        if not count:
            raise InputError("The graph has no edges. Give at least one.")
        try:
            positions = {node: i for i, node in enumerate(dict.fromkeys((*nodes, *tails, *heads)))}
        except TypeError as error:
            raise InputError(f"Name each node by text, a number or a tuple: {error}.") from None
        ends = [np.fromiter(map(positions.get, each), np.int64, count) for each in (tails, heads)]
        return cls(
            list(positions),
            ends[0],
            ends[1],
            [f"e{i + 1}" for i in range(count)] if names is None else list(names),
            np.broadcast_to(two_way, count),
            np.full(count, np.nan) if times is None else times,
            np.zeros(len(positions), bool),
            roles=roles,
            streets=streets,
        )

    def street(self, edge: int) -> str:
        """Or where it has none, the edge's own name."""
        return str((self.streets and self.streets[edge]) or self.names[edge])

    def with_coordinates(self, points: Sequence[Any]) -> "Graph":
        """Coordinates are only for drawing, so any that are not numbers are done without."""
        try:
            coordinates = np.array(points, np.float64).reshape(len(self.nodes), 2)
        except (TypeError, ValueError):
            return self
        return self if np.isnan(coordinates).all() else replace(self, coordinates=coordinates)


@contextmanager
def blaming(source: str) -> Iterator[None]:
    """Names the file in an error about the graph that it holds."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _checked_times(times: Any, names: Sequence[Hashable]) -> Floats:
    try:
        checked = np.array(times, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"The graph's own times must be numbers or blank: {error}.") from None
    checked[np.isinf(checked)] = np.nan
    if checked.shape == (len(names),) and len(negative := np.flatnonzero(checked < 0)):
        raise InputError(
            f"The graph gives edge {names[negative[0]]!r} the time {checked[negative[0]]:g}. "
            "Times must not be negative: correct it, or leave it blank."
        )
    return checked
