"""Columns of context, each read as numbers, categories or local times."""

import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from hannan.data.clocks import read_times
from hannan.data.columns import Columns
from hannan.data.dates import first_undated, in_date_order, looks_dated
from hannan.data.frames import FrameGrid
from hannan.data.grid import Grid
from hannan.data.labels import settled
from hannan.data.numbers import is_reading
from hannan.data.roles import Roles
from hannan.data.rows import read_rows
from hannan.data.words import BLANKS, fold, stray_text_cured
from hannan.engine.arrays import Ints
from hannan.errors import InputError, listing
from hannan.rules.context.features import CATEGORY, NUMBER, TIME, check_columns

Kinds = Mapping[str, int]
"""The kinds of the columns met before, by their folded names."""

_CODE = re.compile(r"0\d+")
_TRUTHS = {"true": 1.0, "false": 0.0}


def locate_context(columns: Columns, names: Sequence[Hashable]) -> list[int]:
    try:
        places = list(columns.locate(Roles(values=list(names))).values)
    except InputError as error:
        cure = f"The context is {listing(names)}, and each needs a column, even if it is blank."
        raise InputError(str(error), cure) from None
    check_columns(len(places))
    return places


def read_context(
    grid: Grid, places: list[int], kinds: Kinds, rows: Ints | None = None
) -> pl.DataFrame:
    """Some `rows`, by their numbers. A column is Float64, String or Datetime, with null blanks."""
    columns, header = Columns(grid, set(), ()), grid.header
    numeric = [at for at in places if _holds_numbers(columns, at, kinds.get(fold(header[at])))]
    others = [at for at in places if at not in numeric]
    # Where logs were joined, their headers recur among the rows.
    headings = {mark + fold(header[at]) for at in numeric for mark in ("", "\ufeff")}
    with stray_text_cured("A column of context holds numbers or text, and not both."):
        keys, values, units = grid.read(others, np.array(numeric, np.int64), headings)
    found = {at: pl.Series(values[:, k], nan_to_null=True) for k, at in enumerate(numeric)}
    for at in numeric if units else ():
        in_one_unit = read_rows(replace(grid, unit=None), Roles(values=[at]), headings, True)
        found[at] = pl.Series(in_one_unit.values[:, 0], nan_to_null=True)
    found |= zip(others, keys, strict=True)

    def place(row: int) -> str:
        return grid.place(row if rows is None else int(rows[row]))

    frame = pl.DataFrame([found[at].alias(str(header[at])) for at in places])
    chosen = frame if rows is None or not places else frame[rows]
    return pl.DataFrame(
        [
            typed(cells, kinds, grid, place) if at in others else cells
            for at, cells in zip(places, chosen, strict=True)
        ]
    )


def _holds_numbers(columns: Columns, at: int, kind: int | None) -> bool:
    """In a frame the type says so. In text, most cells must be, and none a code like 007."""
    if isinstance(columns.grid, FrameGrid):
        return columns.grid.has_numbers([at])
    cells = columns.filled(at)
    if kind in (CATEGORY, TIME) or (cells and fold(cells[0]) in _TRUTHS):
        return False
    if kind == NUMBER:
        return True
    return sum(map(is_reading, cells)) > 0.8 * len(cells) and not any(map(_CODE.fullmatch, cells))


def typed(cells: pl.Series, kinds: Kinds, grid: Grid, place: Callable[[int], str]) -> pl.Series:
    kind, is_text = kinds.get(fold(cells.name)), not isinstance(grid, FrameGrid)
    if cells.dtype == pl.Duration:
        return cells.dt.total_microseconds() / 1e6
    if cells.dtype.is_temporal():
        return _local_times(cells, grid, place)
    if cells.dtype.is_float():
        return cells.cast(float).fill_nan(None)
    cells = cells.cast(str).replace("", None)
    words = {fold(each) for each in cells.drop_nulls().unique()} - BLANKS if is_text else None
    if words is not None and kind != CATEGORY and words <= _TRUTHS.keys():
        return cells.str.to_lowercase().replace_strict(
            _TRUTHS, default=None, return_dtype=pl.Float64
        )
    if words and kind is None and all(map(_is_plain_number, words)):  # its first rows were blank
        return cells.cast(float, strict=False).fill_nan(None)
    first = next(iter(cells.drop_nulls().head(1)), "")
    if kind == TIME or (kind != CATEGORY and looks_dated(first) and not is_reading(first)):
        blank = cells.str.to_lowercase().is_in(list(BLANKS))
        return _local_times(cells.set(blank.fill_null(False), None), grid, place)
    return cells


def _is_plain_number(word: str) -> bool:
    return re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?", word) is not None


def _local_times(cells: pl.Series, grid: Grid, place: Callable[[int], str]) -> pl.Series:
    """What the clock on the wall showed."""
    if cells.dtype == pl.Time:
        return (cells.to_physical() // 1000).cast(pl.Datetime("us"))
    present, rows = cells.drop_nulls(), cells.is_not_null().arg_true()
    times = pl.Series(cells.name, [None], pl.Int64).new_from_index(0, len(cells))
    if len(present):
        if present.dtype == pl.String:
            (present,) = in_date_order([present], grid.date_order, lambda row: place(rows[row]))
            present = settled(present, None)[0]
        if (wall := read_times(present, place(rows[0]))[1]) is None:
            row = first_undated(present)
            raise InputError(
                f"{present[row]!r} in column {cells.name!r} is no time.",
                "Write it like 2027-03-01T08:00, or leave it blank.",
                place=place(rows[row]),
            )
        times = times.scatter(rows, wall)
    return times.cast(pl.Datetime("us"))
