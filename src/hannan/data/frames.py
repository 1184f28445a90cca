"""Users' frames, dicts of columns and lists of dicts, seen as grids."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from numbers import Real
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hannan.data import arrow
from hannan.data.aligning import aligned_columns
from hannan.data.arrays import unmasked
from hannan.data.grid import SAMPLE_ROWS, Contents, Grid
from hannan.data.numbers import Cells, Failures, find_decimal_mark, rough_numbers
from hannan.data.origin import Origin
from hannan.data.units import Units
from hannan.engine.arrays import Bools, Floats, Ints
from hannan.errors import InputError, Option

_SAMPLE, _ALL = slice(SAMPLE_ROWS), slice(None)


@dataclass(kw_only=True)
class FrameGrid(Grid):
    """A frame's columns. Numeric ones are fetched together, as there may be thousands."""

    numeric: Bools
    column: Callable[[int, slice], pl.Series]
    block: Callable[[Ints, slice], NDArray[Any]]
    """Both take some rows only."""
    height: int

    def __post_init__(self) -> None:
        self.header = [name.strip() if isinstance(name, str) else name for name in self.header]
        if not self.header or not self.height:
            raise InputError(f"{self.source} is empty.", "Give at least one round of readings.")

    def sample(self, column: int) -> list[str]:
        cells = self.column(column, _SAMPLE)
        if cells.dtype.is_float() or cells.dtype == pl.Boolean:
            cells = cells.fill_nan(None) if cells.dtype.is_float() else cells.cast(pl.Int8)
        return ["" if cell is None else str(cell).strip() for cell in cells.to_list()]

    def sample_numbers(self) -> Floats:
        numbers = np.empty((min(self.height, SAMPLE_ROWS), len(self.header)))
        if self.numeric.any():
            numbers[:, self.numeric] = self.block(np.flatnonzero(self.numeric), _SAMPLE)
        for column in self.worded():
            numbers[:, column] = rough_numbers(pl.Series(self.sample(column)))[0]
        return numbers

    def worded(self) -> list[int]:
        return list(np.flatnonzero(~self.numeric).tolist())

    def has_numbers(self, columns: Sequence[int]) -> bool:
        return bool(self.numeric[list(columns)].all())

    def read(self, keys: list[int], readings: Ints, failures: Failures) -> Contents:
        numeric, units = self.numeric[readings], []
        if len(readings) and numeric.all():
            values = np.require(self.block(readings, _ALL), np.float64, ["C", "A"])
        else:
            values = np.empty((self.height, len(readings)))
            if numeric.any():
                values[:, numeric] = self.block(readings[numeric], _ALL)
            texts = {at: self._cells(int(readings[at])) for at in np.flatnonzero(~numeric)}
            decimal = self.decimal or find_decimal_mark(texts.values())
            for at, cells in texts.items():
                values[:, at], stated = cells.to_quantities(decimal, failures)
                units += Units.among(np.arange(at, values.size, len(readings)), stated)
        return Contents([self._key(column) for column in keys], values, units)

    def _key(self, column: int) -> pl.Series:
        cells = self.column(column, _ALL)
        if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary):
            raise self._wrong_type(column, cells)
        if cells.dtype in (pl.String, pl.Categorical, pl.Enum, pl.Null):
            return cells.cast(pl.String).str.strip_chars()
        return cells.cast(pl.Int8) if cells.dtype == pl.Boolean else cells

    def _cells(self, column: int) -> Cells:
        cells = self._key(column)
        if cells.dtype.is_temporal():
            raise self._wrong_type(column, cells)
        return Cells(cells.cast(pl.String), lambda row: (self.place(row), self.header[column]))

    def _wrong_type(self, column: int, cells: pl.Series) -> InputError:
        return InputError(
            f"{self.source} has {cells.dtype.base_type()} values in column "
            f"{self.header[column]!r}.",
            "Convert it to numbers, or leave it out with {}; if it labels the rounds, use {}.",
            Option("ignore"),
            Option("time"),
        )


def as_grid(data: Any) -> FrameGrid:
    """The grid of any frame that Narwhals knows, a dict of columns or a list of dicts."""
    import narwhals as nw

    if isinstance(data, np.ndarray):
        data = {name: data[name] for name in data.dtype.names or ()}
    if isinstance(data, list | tuple):
        data = _columns_of_records(data)
    if isinstance(data, Mapping):
        series = [name for name in data if nw.dependencies.is_pandas_series(data[name])]
        data = aligned_columns(data, series) if series else data
        if isinstance(data, Mapping):
            return _mapping_grid(data)
    if nw.dependencies.is_pandas_dataframe(data):
        return _pandas_grid(data)
    if (pa := nw.dependencies.get_pyarrow()) and isinstance(data, pa.Table | pa.RecordBatch):
        return replace(polars_grid(*arrow.from_arrow(data)), origin=Origin("arrow"))
    frame = nw.from_native(data, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, nw.DataFrame):
        raise InputError(
            f"Cannot take readings from a {type(data).__name__}. Give a 2-D array, a dict of "
            "columns, a list of dicts, or a pandas, Polars or Arrow frame; "
            "hannan.io.read_table reads a file."
        )
    return polars_grid(frame.to_polars(), frame.columns)


def polars_grid(frame: pl.DataFrame, header: Sequence[Hashable], levels: int = 0) -> FrameGrid:
    """The grid of a Polars frame, under names that need not be text."""

    def column(at: int, rows: slice) -> pl.Series:
        return frame.to_series(at)[rows]

    def block(columns: Ints, rows: slice) -> NDArray[Any]:
        chosen: pl.DataFrame = frame[rows, columns.tolist()]
        if set(chosen.dtypes) != {pl.Float64()}:
            chosen = chosen.cast(pl.Float64)
        return chosen.to_numpy(order="c")

    numeric = np.array([dtype.is_numeric() or dtype == pl.Boolean for dtype in frame.dtypes], bool)
    return FrameGrid(
        header=header,
        numeric=numeric,
        column=column,
        block=block,
        height=frame.height,
        levels=levels,
    )


def _pandas_grid(frame: Any) -> FrameGrid:
    """Goes by NumPy and by position: no need for PyArrow, and any names will do."""
    index = frame.index
    counts_rows = index.nlevels == 1 and index.name is None and index.dtype.kind in "iu"
    names = [] if counts_rows else arrow.level_names(index.names)
    kept = [at for at, name in enumerate(names) if name == "" or name not in frame.columns]
    header, first = [names[at] for at in kept], len(kept)

    def column(at: int, rows: slice) -> pl.Series:
        return as_series(
            index[rows].get_level_values(kept[at]) if at < first else frame.iloc[rows, at - first]
        )

    def block(columns: Ints, rows: slice) -> NDArray[Any]:
        low, high = columns[[0, -1]] - first
        # A slice is a view, which saves a copy.
        chosen = slice(low, high + 1) if high - low < len(columns) else columns - first
        return np.asarray(frame.iloc[rows, chosen].to_numpy(dtype=np.float64))

    return FrameGrid(
        header=header + frame.columns.tolist(),
        numeric=np.array([False] * first + [dtype.kind in "fiub" for dtype in frame.dtypes], bool),
        column=column,
        block=block,
        height=len(frame),
        levels=first,
        origin=Origin("pandas", frame, [str(name) or "round" for name in names]),
    )


def _mapping_grid(data: Mapping[Hashable, Any]) -> FrameGrid:
    columns: dict[str, pl.Series] = {}
    for name, cells in data.items():
        if isinstance(cells, str | bytes | Mapping | set) or not np.iterable(cells):
            raise InputError(
                f"Column {name!r} is a {type(cells).__name__}. Give a list with a value a round."
            )
        series = columns[str(len(columns))] = as_series(cells)
        if len(series) != len(columns["0"]):
            raise InputError(
                f"Column {name!r} has length {len(series)}, but column {next(iter(data))!r} has "
                f"length {len(columns['0'])}. Put None where a reading is missing."
            )
    return polars_grid(pl.DataFrame(columns), list(data))


def _columns_of_records(records: Sequence[Any]) -> dict[Hashable, list[Any]]:
    for row, record in enumerate(records):
        if not isinstance(record, Mapping):
            raise InputError(f"Row {row + 1} is not a dict like row 1. Give a dict a round.")
    names = dict.fromkeys(name for record in records for name in record)
    return {name: [record.get(name) for record in records] for name in names}


def as_series(cells: Any) -> pl.Series:
    """Any column as a Series. One of mixed or unusual types becomes text."""
    if isinstance(cells, pl.Series):
        return cells
    cells = unmasked(cells)
    dtype = getattr(cells, "dtype", None)
    if getattr(dtype, "storage", None) == "pyarrow":
        cells = cells.array.__arrow_array__()
    if hasattr(cells, "to_pylist"):
        return arrow.column_from_arrow(cells)
    if isinstance(dtype, np.dtype) and dtype.kind in "fiubMm" and cells.ndim == 1:
        array = np.asarray(cells)
        return pl.Series(array.astype(f"{dtype.kind}8[us]") if dtype.kind in "Mm" else array)
    if str(dtype).startswith("period["):
        ordinals = pl.Series(cells.array.asi8).replace(np.iinfo(np.int64).min, None)
        return arrow.period_starts(ordinals, str(dtype)[7:-1])
    if getattr(dtype, "tz", None) is not None:
        return _zoned_series(cells.array)
    if hasattr(cells, "isna"):
        cells = np.where(cells.isna(), None, cells.to_numpy(dtype=object))
    return _series_of_objects(cells.tolist() if hasattr(cells, "tolist") else list(cells))


def _zoned_series(times: Any) -> pl.Series:
    """From a pandas array. A zone that has no name is known by its offsets."""
    utc, local = (as_series(each) for each in (times.tz_convert(None), times.tz_localize(None)))
    if name := getattr(times.tz, "key", None) or getattr(times.tz, "zone", None):
        return utc.dt.replace_time_zone("UTC").dt.convert_time_zone(name)
    ahead = (local - utc).dt.total_minutes()
    return arrow.at_offsets(utc, ahead.fill_null(ahead.max() or 0).to_numpy())


def _series_of_objects(cells: list[Any]) -> pl.Series:
    kinds = set(map(type, cells)) - {type(None)}
    if kinds and all(issubclass(kind, datetime) for kind in kinds):
        zones = {cell.tzinfo for cell in cells if cell is not None}
        # Polars would turn a fixed offset into UTC, and so move the local day.
        if len(zones) > 1 or not all(zone is None or hasattr(zone, "key") for zone in zones):
            kinds = {str}
    if len(kinds) == 1 and issubclass(next(iter(kinds)), date | int | np.integer):
        with suppress(TypeError, OverflowError):
            return pl.Series(cells)
    elif all(issubclass(kind, Real | np.bool_) for kind in kinds):
        return pl.Series(np.array(cells, dtype=np.float64))
    return pl.Series([None if cell is None else str(cell) for cell in cells], dtype=pl.String)
