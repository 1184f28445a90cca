"""Files of readings, turned into tables."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from hannan.errors import InputError
from hannan.io.dialect import is_row_of_readings
from hannan.io.sheet import Sheet, parse_sheet
from hannan.io.sheet_grid import SheetGrid
from hannan.io.source import read_bytes, source_name
from hannan.io.typed import parse_typed
from hannan.tables.grid import Grid, tabulate
from hannan.tables.numbers import DecimalMark
from hannan.tables.table import Table
from hannan.tables.words import fold, is_number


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
    grid, notes = _open(path, decimal, [time, *(() if names is None else names)])
    table = tabulate(grid, time=time, failed=failed, names=names)
    return replace(table, notes=notes + table.notes)


def read_grid(path: str | Path, *, decimal: DecimalMark | None = None) -> Grid:
    """A file's columns, none of which has a part yet. `hannan.combine` takes it."""
    return _open(path, decimal, ["actual", "y"])[0]


def _open(
    path: str | Path, decimal: DecimalMark | None, expected: list[Hashable]
) -> tuple[Grid, tuple[str, ...]]:
    if decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark must be '.' or ',', not {decimal!r}.")
    data, source = read_bytes(path), source_name(path)
    if (frame := parse_typed(data, source)) is not None:
        return _typed_grid(frame, source, decimal), ()
    sheet = parse_sheet(data, source)
    return SheetGrid(sheet, decimal), _check_header(sheet, expected)


def _typed_grid(frame: pl.DataFrame, source: str, decimal: DecimalMark | None) -> Grid:
    from hannan.tables.frames import polars_grid

    grid = polars_grid(frame, frame.columns)
    return replace(
        grid, source=source, place=lambda row: f"{source}, row {row + 1}", decimal=decimal
    )


def _check_header(sheet: Sheet, expected: list[Hashable]) -> tuple[str, ...]:
    """Refuse a file with no header; give a note where numbers were taken for names."""
    place, start = f"{sheet.source}, line {sheet.header_line}", sheet.header[:50]
    if not sheet.spans and not is_row_of_readings(start):
        raise InputError(f"{place}: there are no rows below the header. Add a line a round.")
    if not any(map(is_number, start)) or fold(start[0]) in map(fold, expected):
        return ()
    quoted_names = sheet.header_text.endswith('"') and b'"' not in sheet.text[-3:]
    if is_row_of_readings(start) and not quoted_names:
        raise InputError(
            f"{place}: the file starts with numbers, so it seems to have no header. Add a line "
            "of column names; if these numbers are the names, put each in quotes."
        )
    if all(map(is_number, start)):
        return (f"The numbers in {place} were taken for the names of the columns.",)
    return ()
