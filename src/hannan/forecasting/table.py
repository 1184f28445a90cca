"""A table of forecasts and actuals, from a frame, a file or arrays."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hannan.engine.arrays import Floats
from hannan.errors import InputError, listing
from hannan.tables.arrays import as_matrix


def _count_rows(row: int) -> str:
    return f"row {row + 1}"


@dataclass(frozen=True)
class Forecasts:
    """Rows in the user's own order. Each of the key columns is a Polars Series, or None."""

    values: Floats
    actuals: Floats
    experts: list[Any]
    times: Any = None
    series: Any = None
    cutoffs: Any = None
    actual_column: Hashable = "actual"
    ignored: Sequence[Hashable] = ()
    notes: tuple[str, ...] = ()
    place: Callable[[int], str] = _count_rows

    def locate(self, row: int, column: int) -> str:
        """`column` counts the experts, and then the actual."""
        return f"{self.place(row)}, column {[*self.experts, self.actual_column][column]!r}"


def as_forecasts(
    data: Any,
    actual: Any = None,
    time: str | None = None,
    series: str | None = None,
    experts: Sequence[Hashable] | None = None,
) -> Forecasts:
    """`actual` is a column's name, or the actuals themselves."""
    if isinstance(data, Forecasts):
        return data
    given = (
        None
        if isinstance(actual, Hashable) and not isinstance(actual, tuple)
        else _as_column(actual)
    )
    if isinstance(data, np.ndarray | list | tuple) and not _has_names(data):
        if given is None or time or series:
            raise InputError("A bare array has no column names. Give actual= the actual values.")
        values = as_matrix(np.reshape(data, (-1, 1)) if _is_flat(data) else data, ())
        names = list(range(values.shape[1]) if experts is None else experts)
        if len(names) != values.shape[1]:
            raise InputError(f"There are {values.shape[1]} columns but {len(names)} experts named.")
        return Forecasts(values, _matched(given, len(values)), names)

    from hannan.tables.frames import as_grid

    grid = data if hasattr(type(data), "read") else as_grid(data)
    return _from_grid(grid, actual if given is None else None, given, time, series, experts)


def _has_names(data: Any) -> bool:
    return (
        bool(data.dtype.names)
        if isinstance(data, np.ndarray)
        else bool(data) and hasattr(data[0], "keys")
    )


def _is_flat(data: Any) -> bool:
    return len(data) > 0 and np.ndim(data[0]) == 0


def _as_column(actual: Any) -> Floats:
    cells = np.asarray(actual)
    if cells.size != max(cells.shape, default=1):
        raise InputError(f"The actuals must be one column, but their shape is {cells.shape}.")
    return as_matrix(cells.reshape(-1, 1), ())[:, 0]


def _matched(actuals: Floats, rows: int) -> Floats:
    if len(actuals) != rows:
        raise InputError(
            f"There are {rows:,} rows of forecasts but {len(actuals):,} actuals. "
            "Give NaN for an outcome that is not yet known."
        )
    return actuals


def _from_grid(
    grid: Any, actual: Hashable, given: Floats | None, time: Any, series: Any, experts: Any
) -> Forecasts:
    from hannan.forecasting.roles import find_roles
    from hannan.tables.grid import choose_rows, tidy_keys

    roles, header = find_roles(grid, actual, time, series, experts, given is None), grid.header
    parts = {"times": roles.time, "series": roles.series, "cutoffs": roles.cutoff}
    keys = {part: column for part, column in parts.items() if column is not None}
    numeric = sorted([*roles.experts, *([] if given is not None else [roles.actual or 0])])
    cells, numbers = grid.read(list(keys.values()), np.array(numeric), set())
    cells = [
        tidy_keys(each, str(header[at])) for each, at in zip(cells, keys.values(), strict=True)
    ]
    rows, notes = choose_rows(grid, cells, numbers)
    if not len(rows):
        raise InputError(f"{grid.source} has no forecasts. Give at least one row.")
    if given is None:
        actuals = numbers[:, numeric.index(roles.actual or 0)].copy()
        values = np.delete(numbers, numeric.index(roles.actual or 0), axis=1)
    else:
        values, actuals = numbers, _matched(given, len(numbers))
    if len(rows) < len(numbers):
        values, actuals, cells = values[rows], actuals[rows], [each.gather(rows) for each in cells]
    ignored, origin = [header[each] for each in roles.ignored], grid.place
    if ignored and experts is None:
        notes += (f"Not taken for experts: {listing(ignored)}. --experts names the experts.",)
    return Forecasts(
        np.ascontiguousarray(values),
        actuals,
        [header[each] for each in sorted(roles.experts)],
        **dict(zip(keys, cells, strict=True)),
        actual_column="actual" if roles.actual is None else header[roles.actual],
        ignored=ignored,
        notes=notes,
        place=lambda row: origin(int(rows[row])),
    )
