"""A graph as users give it, whatever its source."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from hannan.engine.arrays import Bools, Floats, Ints
from hannan.errors import InputError, listing, suggest
from hannan.spaces.naming import as_names

_ID = "(node)?(id|index|no)?"
TAIL = re.compile(rf"(from|source|src|start|origin|tail|init|u|a){_ID}")
HEAD = re.compile(rf"(to|target|dst|end|dest|destination|head|term|v|b){_ID}")
_NAME = re.compile(r"(edge|link|road)(id|index|name|no)?|id|name")
_TIME = re.compile(r"freeflow(travel)?(time)?.*|traveltime.*|fftt?|ftime|time(s|min|sec|ms)?")


@dataclass(frozen=True, eq=False)
class Graph:
    """Nodes and named edges. `hannan.io.read_graph` reads one from a file."""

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

    @classmethod
    def of(
        cls,
        tails: Sequence[Hashable],
        heads: Sequence[Hashable],
        names: Iterable[Hashable] | None = None,
        times: Any = None,
        two_way: Any = False,
        nodes: Iterable[Hashable] = (),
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
        listed = [f"e{i + 1}" for i in range(count)] if names is None else as_names(names, "edge")
        return cls(
            list(positions),
            ends[0],
            ends[1],
            listed,
            np.broadcast_to(two_way, count).astype(bool),
            _checked_times(times, listed),
            np.zeros(len(positions), bool),
        )


def find_column(pattern: re.Pattern[str], columns: Iterable[Any]) -> Any:
    """The first column whose name fits, ignoring letter case and all but letters; else None."""
    fits = (each for each in columns if pattern.fullmatch(re.sub("[^a-z]", "", str(each).lower())))
    return next(fits, None)


def find_ends(columns: Sequence[Any], place: str) -> tuple[Any, Any]:
    tail, head = find_column(TAIL, columns), find_column(HEAD, columns)
    if tail is None or head is None:
        raise InputError(
            f"{place} needs columns named from and to, but has {listing(columns)}. Rename two."
        )
    return tail, head


def find_name(columns: Sequence[Any]) -> Any:
    """The column or attribute likeliest to name the edges, if there is one."""
    return find_column(_NAME, sorted(columns, key=is_vague))


def is_vague(column: Any) -> bool:
    return str(column).strip().lower() in ("name", "road")


def find_time(columns: Sequence[Any], named: str | None) -> Any:
    """The column or attribute with the graph's own times, if there is one."""
    if named is None:
        return find_column(_TIME, columns)
    for each in columns:
        if str(each).strip().casefold() == named.strip().casefold():
            return each
    raise InputError(f"The edges have no {named!r} to take times from. {suggest(named, columns)}")


@contextmanager
def blaming(source: str) -> Iterator[None]:
    """Names the file in an error about the graph that it holds."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _checked_times(times: Any, names: Sequence[Hashable]) -> Floats:
    if times is None:
        return np.full(len(names), np.nan)
    try:
        checked = np.array(times, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"The graph's own times must be numbers or blank: {error}.") from None
    checked[np.isinf(checked)] = np.nan
    if len(negative := np.flatnonzero(checked < 0)):
        raise InputError(
            f"The graph gives edge {names[negative[0]]!r} the time {checked[negative[0]]:g}. "
            "Times must not be negative: correct it, or leave it blank."
        )
    return checked
