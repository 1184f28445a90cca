"""Turns contexts as users give them into a number a column, and keeps none of their text."""

import datetime
import hashlib
import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from decimal import Decimal
from enum import Enum
from functools import lru_cache
from math import nan
from numbers import Real
from typing import Any
from uuid import UUID

import numpy as np

from hannan.data import fold
from hannan.engine.arrays import Floats
from hannan.errors import InputError, suggest
from hannan.rules.context.features import (
    CATEGORY,
    DAY,
    NUMBER,
    TIME,
    UNKNOWN,
    WEEK,
    check_columns,
)

Columns = tuple[tuple[str, int], ...]
"""The name and the kind of each column of context."""

_LARGEST, _LONGEST_NAME = 1e300, 200
_KIND_NAMES = {NUMBER: "numbers", CATEGORY: "text", TIME: "times"}
_EXAMPLES = {NUMBER: "a number", CATEGORY: "text", TIME: "a time such as 2027-03-01T08:00"}
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def digest(text: str) -> float:
    """Stands for a category. Letter case and outer spaces do not count, and "" is a blank."""
    if not (folded := fold(unicodedata.normalize("NFKC", text))):
        return nan
    hashed = hashlib.blake2b(folded.encode(errors="replace"), digest_size=4)
    return float(int.from_bytes(hashed.digest()))


_recent_digest = lru_cache(4096)(digest)


class ContextReader:
    """A key that is left out is a blank. One that is new adds a column."""

    def __init__(self, columns: Columns) -> None:
        self.columns = columns
        self._exact = {name: (at, kind) for at, (name, kind) in enumerate(columns)}
        self._folded = {fold(name): at for at, (name, _) in enumerate(columns)}

    def kinds(self) -> dict[str, int]:
        return {fold(name): kind for name, kind in self.columns if kind != UNKNOWN}

    def read(self, context: Any) -> tuple[list[float], Columns]:
        """The context's numbers, and the columns that they need."""
        row, exact, columns = [nan] * len(self.columns), self._exact, self.columns
        for key, cell in context.items() if type(context) is dict else _items(context):
            at, kind = exact.get(key) or (0, UNKNOWN)
            held = type(cell)
            if kind == NUMBER and (held is float or held is int) and -_LARGEST < cell < _LARGEST:
                row[at] = cell
            elif kind == CATEGORY and held is str and len(cell) < _LONGEST_NAME:
                row[at] = _recent_digest(cell)
            else:
                check_columns(len(context))
                found, number = _read_cell(key, cell, kind or self._kind_of(key))
                at, columns = self._admit(columns, key, found, cell)
                row += [nan] * (len(columns) - len(row))
                row[at] = number
        return row, columns

    def read_frame(self, frame: Any) -> tuple[Floats, Columns]:
        """The same for every row of a frame that `read_context` gave."""
        columns, found = self.columns, {}
        for cells in frame:
            kind, numbers = _read_column(cells)
            example = next(iter(cells.drop_nulls().head(1)), None) if kind != NUMBER else "numbers"
            at, columns = self._admit(columns, cells.name, kind, example)
            found[at] = numbers
        rows = np.full((len(columns), frame.height), nan)
        for at, numbers in found.items():
            rows[at] = numbers
        return np.ascontiguousarray(rows.T), columns

    def parse(self, pairs: Sequence[str]) -> dict[str, Any]:
        """A context that was typed as name=value,name=value."""
        context: dict[str, Any] = {}
        for pair in (part for each in pairs for part in re.split(r",(?=[^,]*=)", each)):
            name, equals, text = map(str.strip, pair.partition("="))
            if not equals or fold(name) not in self._folded:
                known = suggest(name, self._exact)
                raise InputError(f"{pair!r} is not name=value for a column of context. {known}")
            context[name] = text
            if self._kind_of(name) in (NUMBER, UNKNOWN):
                with suppress(ValueError):
                    context[name] = float({"true": "1", "false": "0"}.get(fold(text), text))
        return context

    def _kind_of(self, key: Any) -> int:
        at = self._folded.get(fold(key))
        return UNKNOWN if at is None else self.columns[at][1]

    def _admit(self, columns: Columns, key: Any, kind: int, example: Any) -> tuple[int, Columns]:
        """A column's place, and the columns once they have it."""
        at = self._folded.get(fold(key))
        if at is None:
            if len(name := str(key)) > _LONGEST_NAME:
                raise InputError(f"A key of a context has at most {_LONGEST_NAME} characters.")
            if any(fold(name) == fold(other) for other, _ in columns[len(self.columns) :]):
                raise InputError(f"The context has {name!r} twice, but for letter case.")
            check_columns(len(columns) + 1)
            return len(columns), (*columns, (name, kind))
        name, known = columns[at]
        if kind in (known, UNKNOWN):
            return at, columns
        if known != UNKNOWN:
            raise InputError(
                f"The context's {name!r} has held {_KIND_NAMES[known]}, but now has "
                f"{example!r:.60}. Give it {_EXAMPLES[known]}, or None for a blank."
            )
        return at, (*columns[:at], (name, kind), *columns[at + 1 :])


def _items(context: Any) -> Any:
    if hasattr(context, "_asdict"):
        return context._asdict().items()
    if hasattr(context, "items") and not hasattr(context, "columns"):
        return context.items()
    if isinstance(context, list | tuple | np.ndarray):
        return zip(map(str, range(len(context))), context, strict=True)
    raise InputError(f'A context is a mapping such as {{"size": 812}}, not {context!r:.60}.')


def _read_cell(key: Any, cell: Any, expected: int) -> tuple[int, float]:
    """Its kind, which for a blank is unknown, and its number."""
    if isinstance(cell, Enum | UUID):
        cell = str(getattr(cell, "name", cell))
    if isinstance(cell, np.datetime64 | np.timedelta64):
        cell = cell.astype(f"{cell.dtype.kind}8[us]").item()
    if isinstance(cell, str):
        if expected != CATEGORY and _ISO_DATE.match(cell.strip()):
            with suppress(ValueError):
                return TIME, _into_week(datetime.datetime.fromisoformat(cell.strip()))
        return CATEGORY if cell.strip() else UNKNOWN, digest(cell)
    if cell is None or type(cell).__name__ in ("NAType", "NaTType"):
        return UNKNOWN, nan
    if isinstance(cell, datetime.date | datetime.time):
        return TIME, _into_week(cell)
    if isinstance(cell, datetime.timedelta):
        return NUMBER, cell.total_seconds()
    if isinstance(cell, Real | Decimal | np.bool_):
        number: Any = cell if isinstance(cell, int) else float(cell)
        return (
            (NUMBER, float(min(max(number, -_LARGEST), _LARGEST)))
            if cell == cell
            else (UNKNOWN, nan)
        )
    raise InputError(
        f"The context's {key!r} is a {type(cell).__name__}. Give a number, text, a time or None."
    )


def _into_week(moment: Any) -> float:
    """By the moment's own clock. A bare time of day falls on a Thursday, as 1970 began."""
    day: Callable[[], int] = getattr(moment, "weekday", lambda: 3)
    hour, minute, second = (getattr(moment, name, 0) for name in ("hour", "minute", "second"))
    return float(day() * DAY + 3600 * hour + 60 * minute + second)


def _read_column(cells: Any) -> tuple[int, Any]:
    if cells.null_count() == len(cells):
        return UNKNOWN, nan
    if cells.dtype.is_numeric():
        return NUMBER, cells.to_numpy().clip(-_LARGEST, _LARGEST)
    if cells.dtype.is_temporal():
        return TIME, ((cells.dt.epoch("s") + 3 * DAY) % WEEK).cast(float).to_numpy()
    distinct = cells.drop_nulls().unique()
    digests = np.array(list(map(digest, distinct)))
    return CATEGORY, cells.replace_strict(distinct, digests, default=None).to_numpy()
