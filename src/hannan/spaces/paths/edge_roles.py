"""Which columns or attributes of the edges give their ends, names and times."""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from hannan.errors import InputError, listing, suggest
from hannan.spaces.naming import is_hashable

_ID = "(node)?(id|index|no)?"
# The surer words come first.
_TAILS = ("from", "source", "src", "origin", "tail", "init", "u", "start", "a")
_HEADS = ("to", "target", "dst", "dest", "destination", "head", "term", "v", "end", "b")
TAIL, HEAD = (re.compile(f"({'|'.join(words)}){_ID}") for words in (_TAILS, _HEADS))
_SURE_NAME, _VAGUE_NAME = r"(edge|link)(id|index|name|no)?|road(id|index|no)|id", "name|road(name)?"
_SURE_TIME = r"freeflow(travel)?(time)?.*|traveltime.*|fftt?|ftime|time(s|min|sec|ms)?"
_VAGUE_TIME = "weight|duration|cost"
_LIKE_A_TIME = re.compile(r"\+?[\d.,][\d.,:\s]*([eE][-+]?\d+|ms|s|secs?|mins?|h)?")

Cells = Callable[[Any], Any]
"""Gives a column's value for each edge."""


@dataclass(frozen=True)
class EdgeRoles:
    """The columns that the user has named. The others are found by their headings.

    "none" says that no column has the role.
    """

    tail: str | None = None
    head: str | None = None
    name: str | None = None
    time: str | None = None

    def ends(self, columns: Sequence[Any], place: str) -> tuple[Any, Any]:
        tail, head = (
            find_named(named, columns) if named else _find([w + _ID for w in words], columns)
            for named, words in ((self.tail, _TAILS), (self.head, _HEADS))
        )
        if tail is None or head is None or tail == head:
            raise InputError(
                f"{place} needs columns named from and to, but has {listing(columns)}. Name two "
                "with --graph-from and --graph-to (graph_from= and graph_to= in Python)."
            )
        return tail, head

    def names(self, columns: Sequence[Any], cells: Cells, strict: bool) -> Any:
        """The column that names the edges, if any.

        One that repeats, as street names do, is passed over, unless `strict` and plainly of ids.
        """
        if self.name:
            return find_named(self.name, columns)
        sure, vague = (_find([each], columns) for each in (_SURE_NAME, _VAGUE_NAME))
        if strict and sure is not None:
            return sure
        return next((c for c in (sure, vague) if c is not None and tell_apart(cells(c))), None)

    def times(self, columns: Sequence[Any], cells: Cells) -> Any:
        """The column with the graph's own times, if any. A `weight` must look like times."""
        if self.time:
            return find_named(self.time, columns)
        if (sure := _find([_SURE_TIME], columns)) is not None:
            return sure
        vague = _find(_VAGUE_TIME.split("|"), columns)
        if vague is None:
            return None
        # One odd cell among times is for the reader to refuse, and no reason to drop them all.
        texts = [str(cell).strip() for cell in cells(vague) if cell is not None and cell == cell]
        negative = any(re.match(r"[-−(]\d", text) for text in texts)
        return vague if not negative and any(map(_LIKE_A_TIME.fullmatch, texts)) else None


def find_streets(columns: Sequence[Any], cells: Cells, name: Any) -> list[str | None] | None:
    """Names that repeat. OSMnx writes a list where an edge runs along several streets."""
    column = _find([_VAGUE_NAME, "street(name)?"], [each for each in columns if each != name])
    if column is None:
        return None
    return [
        each and re.sub(r"""^\[['"]|['"], ['"].*|['"]\]$""", "", each) for each in cells(column)
    ]


def describe_roles(ends: Sequence[Any], name: Any, time: Any) -> str:
    found = [f"from {ends[0]!r}", f"to {ends[1]!r}"] if ends else []
    found.append("named e1, e2, ... in order" if name is None else f"named by {name!r}")
    found.append("with no times of their own" if time is None else f"timed by {time!r}")
    return f"Edges: {', '.join(found)}."


def find_column(pattern: re.Pattern[str], columns: Iterable[Any]) -> Any:
    """The first column whose name fits, ignoring letter case and all but letters; else None."""
    fits = (each for each in columns if pattern.fullmatch(re.sub("[^a-z]", "", str(each).lower())))
    return next(fits, None)


def find_named(named: Any, columns: Sequence[Any]) -> Any:
    """The column that the user means; None for "none"."""
    folded = str(named).strip().casefold()
    for each in [named] if named in columns else columns:
        if str(each).strip().casefold() == folded:
            return each
    if folded == "none":
        return None
    hint = suggest(named, columns) if columns else "It has none at all."
    raise InputError(f"The graph has no column or attribute {named!r}. {hint}")


def tell_apart(cells: Sequence[Hashable]) -> bool:
    """Whether none is blank and no two are the same."""
    usable = (each for each in cells if is_hashable(each) and each == each)
    return len(set(usable) - {None}) == len(cells)


def _find(patterns: Sequence[str], columns: Sequence[Any]) -> Any:
    found = (find_column(re.compile(each), columns) for each in patterns)
    return next((each for each in found if each is not None), None)
