"""Files of readings, turned into tables."""

import io
from collections.abc import Collection, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from itertools import accumulate
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hannan.errors import InputError
from hannan.io.dialect import is_row_of_readings
from hannan.io.sheet import Sheet, parse_sheet, unwrap
from hannan.io.source import read_bytes, source_name
from hannan.tables.grid import SAMPLE_ROWS, Grid, tabulate
from hannan.tables.numbers import Cells, DecimalMark, find_decimal_mark
from hannan.tables.table import Table
from hannan.tables.words import fold, is_number

_PARQUET = b"PAR1"
# Lines that may hold a number whose decimal mark is in doubt, by the file's separator.
_DOUBTFUL_LINES = {",": r'"[^",]*[0-9],[0-9]', ";": "[.,]"}


def read_table(
    path: str | Path,
    *,
    time: str | None = None,
    failed: Collection[str] = (),
    names: Sequence[Hashable] | None = None,
    decimal: DecimalMark | None = None,
) -> Table:
    """Read a wide or long table from CSV, TSV or Parquet, packed with gzip or not.

    The path "-" is standard input. `decimal` is the decimal mark, for a file that leaves it in
    doubt. The other parameters are those of `as_table`.
    """
    if decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark must be '.' or ',', not {decimal!r}.")
    data, source = read_bytes(path), source_name(path)
    if data.startswith(_PARQUET) and b"\0" in data:
        grid = _parquet_grid(data, source, decimal)
        return tabulate(grid, time=time, failed=failed, names=names)
    sheet = parse_sheet(data, source)
    del data
    notes = _check_header(sheet, [time, *(() if names is None else names)])
    table = tabulate(_SheetGrid(sheet, decimal), time=time, failed=failed, names=names)
    return replace(table, notes=notes + table.notes)


def _parquet_grid(data: bytes, source: str, decimal: DecimalMark | None) -> Grid:
    from hannan.tables.frames import polars_grid

    try:
        frame = pl.read_parquet(io.BytesIO(data))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise InputError(f"{source} is a damaged Parquet file. Copy or save it again.") from None
    # pandas stores its index last.
    frame = frame.select(pl.col("^__index_level_0__$"), pl.exclude("__index_level_0__"))
    grid = polars_grid(frame, frame.columns)
    return replace(grid, source=source, row_prefix=f"{source}, ", decimal=decimal)


def _check_header(sheet: Sheet, expected: list[Hashable]) -> tuple[str, ...]:
    """Refuse a file with no header; give a note where numbers were taken for names."""
    place, start = f"{sheet.source}, line {sheet.header_line}", sheet.header[:50]
    if sheet.rows.is_empty() and not is_row_of_readings(start):
        raise InputError(f"{place}: there are no rows below the header. Add a line a round.")
    if not any(map(is_number, start)) or fold(start[0]) in map(fold, expected):
        return ()
    quoted_names = (
        sheet.header_text.endswith('"') and not sheet.rows["text"].str.ends_with('"').any()
    )
    if is_row_of_readings(start) and not quoted_names:
        raise InputError(
            f"{place}: the file starts with numbers, so it seems to have no header. Add a line "
            "of column names; if these numbers are the names, put each in quotes."
        )
    if all(map(is_number, start)):
        return (f"The numbers in {place} were taken for the names of the columns.",)
    return ()


class _SheetGrid:
    """A sheet's cells, read as numbers a batch at a time."""

    index: Hashable | None = None

    def __init__(self, sheet: Sheet, decimal: DecimalMark | None) -> None:
        self.source = sheet.source
        self.header: Sequence[Hashable] = sheet.header
        self._sheet = sheet
        self._decimal = decimal

    def place(self, row: int) -> str:
        return self._sheet.place(row)

    def sample(self, column: int) -> list[str]:
        return Sheet.column(self._top, column).to_list()

    def read(
        self, keys: list[int], readings: NDArray[np.intp], failures: set[str]
    ) -> tuple[list[pl.Series], NDArray[np.float64]]:
        decimal = self._decimal or self._find_decimal_mark(readings)
        values = np.empty((self._sheet.rows.height, len(readings)))

        def read_batch(batch: Sheet, start: int) -> list[pl.Series]:
            cells = batch.cells()
            numbers = _pick(batch, cells, readings).to_numbers(decimal, failures)
            values[start : start + len(cells)] = numbers.reshape(len(cells), len(readings))
            return [Sheet.column(cells, column) for column in keys]

        batches = list(self._sheet.batches())
        starts = accumulate((batch.rows.height for batch in batches), initial=0)
        with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
            parts = list(pool.map(read_batch, batches, starts))
        return [pl.concat(column) for column in zip(*parts, strict=True)], values

    @cached_property
    def _top(self) -> pl.Series:
        return replace(self._sheet, rows=self._sheet.rows.head(SAMPLE_ROWS)).cells()

    def _find_decimal_mark(self, readings: NDArray[np.intp]) -> DecimalMark:
        sheet = self._sheet
        pattern = _DOUBTFUL_LINES.get(sheet.separator, ",")
        if not sheet.rows["text"].str.contains(pattern).any():
            return "."
        runs = (_pick(batch, batch.cells(), readings) for batch in sheet.batches())
        # Semicolons come from countries where 1.234 is over a thousand.
        return find_decimal_mark(runs, doubtful=".," if sheet.separator == ";" else ",")


def _pick(batch: Sheet, cells: pl.Series, columns: NDArray[np.intp]) -> Cells:
    """The cells of some columns, row after row."""
    positions = np.arange(len(cells))[:, None] * len(batch.header) + columns

    def origin(position: int) -> tuple[str, object]:
        row, at = divmod(position, len(columns))
        return batch.place(row), batch.header[columns[at]]

    return Cells(cells.explode().gather(positions.ravel()), origin, unwrap)
