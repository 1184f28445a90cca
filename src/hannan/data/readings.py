"""Wide and long grids of readings, turned into tables with a row a round."""

import unicodedata
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hannan.data import clocks
from hannan.data.arrays import new_matrix
from hannan.data.columns import Columns, is_option_name
from hannan.data.dates import agreed, are_timestamps, as_moments
from hannan.data.decision_log import refuse_decision_log
from hannan.data.grid import SAMPLE_ROWS, Grid
from hannan.data.inference import raw_log_error, reading_roles
from hannan.data.numbers import rough_numbers
from hannan.data.roles import Roles
from hannan.data.rows import Rows, first_rows, joined, number_keys, read_rows, refuse_blank
from hannan.data.sourced import SourcedTable
from hannan.data.table import Table
from hannan.data.words import failure_words, fold, stray_text
from hannan.engine.arrays import Ints
from hannan.errors import InputError, listing

JOINT = " \u2192 "
"""Between the two ends of an edge, where they make one name."""

_EARLIEST_DATE = 1900_01_01


def tabulate(
    grid: Grid, given: Roles, failed: Collection[str], known: Sequence[Hashable] | None
) -> Table:
    """`given` has the columns that the user has named, and `known` the options met before."""
    failures = failure_words(failed)
    columns = Columns(grid, failures, known or ())
    refuse_decision_log(columns, given)
    roles, remarks = reading_roles(columns, given)
    rows = read_rows(grid, replace(roles, name=[*roles.name, *remarks]), failures)
    for cells in rows.names[len(roles.name) :]:
        _refuse_lost_readings(cells, rows.place)
    rows = replace(rows, roles=replace(rows.roles, name=rows.roles.name[: len(roles.name)]))
    table = as_wide(grid, rows)
    if unasked := [
        c for c in roles.ignored if not given.values and c not in columns.locate(given).ignored
    ]:
        left_out = listing(repr(grid.header[column]) for column in unasked)
        table = replace(
            table, notes=(*table.notes, f"Left out, as holding no readings: {left_out}.")
        )
    if rows.times is None:
        return table
    if not roles.name:
        return _oldest_first(replace(table, notes=table.notes + _note_repeats(rows.times)))

    options = joined(rows.names[: len(roles.name)], JOINT)
    if len(roles.name) == 1 and not given.name and not _lists_names(options, rows.times, known):
        if not columns.holds_remarks(roles.name[0]):
            raise stray_text(rows.place(0), options.name, options[0])
        wide = tabulate(
            grid, replace(given, ignored=[*given.ignored, *rows.roles.name]), failed, known
        )
        return replace(
            wide, notes=(*wide.notes, f"Left out, as holding no readings: {options.name!r}.")
        )
    table = _spread(table, options, rows.place)
    if len(roles.name) > 1:
        return replace(table, names=[tuple(str(name).split(JOINT)) for name in table.names or ()])
    (values,) = table.roles.values
    note = f"Read as a long table: {options.name!r} has the names and {values!r} the values."
    return replace(table, notes=(*table.notes, note))


def as_wide(grid: Grid, rows: Rows) -> SourcedTable:
    """The rows as they stand, without the columns that have neither a name nor a value."""
    values, names = rows.values, [grid.header[at] for at in rows.columns]
    if "" in names:
        named = np.array([name != "" for name in names])
        if len(orphans := np.argwhere(~np.isnan(values[:, ~named]))):
            raise InputError(
                "there is a value in a column with no name.",
                "Name the column in the header, or remove it.",
                place=rows.place(int(orphans[0, 0])),
            )
        values, names = values.compress(named, axis=1), [name for name in names if name != ""]
    if not values.size:
        raise InputError(f"{grid.source} has no readings.", "Give at least one round of numbers.")
    place = rows.place
    return SourcedTable(
        values,
        names,
        rows.times,
        None if rows.times is None else rows.times.name,
        rows.notes,
        lambda row, column: place(row),
        roles=replace(rows.roles, values=names),
        unit=rows.unit,
        origin=rows.origin,
        sources=rows.numbers,
    )


def _refuse_lost_readings(cells: pl.Series, place: Callable[[int], str]) -> None:
    """A column that starts with words may yet be an option's, which was down at first."""
    numbers, words = rough_numbers(cells.cast(str))
    if np.count_nonzero(~np.isnan(numbers)) * 10 > np.count_nonzero(words):
        row = int(words.argmax())
        raise stray_text(place(row), cells.name, cells[row])


def _lists_names(options: pl.Series, labels: pl.Series, known: Sequence[Hashable] | None) -> bool:
    """Where no round has two readings, this is more likely a wide table with a column of text."""
    if is_option_name(options.name) or fold(options[0]) in map(fold, known or ()):
        return True
    logged = 1 < options.n_unique() <= 2 * len(options) / 3 and are_timestamps(labels)
    return logged or labels.n_unique() < len(labels)


def _note_repeats(labels: pl.Series) -> tuple[str, ...]:
    """Labels that mostly repeat suggest a long table that has lost its names."""
    labels = labels.head(SAMPLE_ROWS).drop_nulls()
    if labels.is_empty() or 2 * labels.n_unique() > len(labels):
        return ()
    return (f"The labels in column {labels.name!r} repeat; each row was read as its own round.",)


def plainly_rise(labels: pl.Series) -> bool:
    """Whether labels with no blank are in order of time, without being read as dates."""
    sorts_as_time = labels.dtype != pl.String or labels[0][:4].isdigit()
    return bool(sorts_as_time and labels.is_sorted())


def _oldest_first(table: SourcedTable) -> Table:
    """Played in any other order, a round would know the future."""
    labels, rounds = table.labels, np.arange(len(table.values))
    if labels.has_nulls() or plainly_rise(labels):
        return table
    orders = [_time_order(each, clocks.has_zone(labels)) for each in as_moments(labels)]
    forwards, backwards = (any(np.array_equal(o, rounds[::s]) for o in orders) for s in (1, -1))
    if not orders or (forwards and not backwards) or len(rounds) == 1:
        return table
    order = agreed(labels, orders, table.locate(0, 0))
    note = "The rows are not in order of time, so they were sorted."
    if backwards:
        note = "The rows are listed newest first, so they were read in reverse."
    return replace(
        table,
        values=table.values[order],
        labels=labels.gather(order),
        order=order,
        sources=table.sources[order],
        origin=table.origin.take(order),
        notes=(*table.notes, note),
        locate=lambda row, column: table.locate(int(order[row]), column),
    )


def _time_order(moments: pl.Series, zoned: bool) -> Ints:
    rounds, (times, doubtful) = np.arange(len(moments)), _as_numbers(moments, zoned)
    # Steps within the hours that may repeat tell nothing of the direction.
    telling = np.diff(times)[~(doubtful[1:] & doubtful[:-1])]
    if (telling <= 0).all() and times[0] > times[-1]:
        return rounds[::-1]
    # Times of day start again at midnight, and small numbers may be codes.
    is_dated = moments.dtype != pl.Time and (
        moments.dtype.is_temporal() or times[0] >= _EARLIEST_DATE
    )
    if (telling >= 0).all() or not is_dated:
        return rounds
    marked = clocks.mark_repeats(times, doubtful, np.zeros_like(rounds))
    return np.argsort(clocks.rising(marked, doubtful), kind="stable")


def _as_numbers(moments: pl.Series, zoned: bool) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """Numbers in the order of the moments, and which lie in an hour that may repeat."""
    if moments.dtype != pl.Datetime or zoned:
        numbers = moments.to_physical()
        return (
            numbers if numbers.dtype.is_float() else numbers.cast(int, wrap_numerical=True)
        ).to_numpy(), np.zeros(len(moments), bool)
    times = moments.dt.epoch("us").to_numpy()
    return times, clocks.may_repeat(times)


def _spread(long: SourcedTable, options: pl.Series, place: Callable[[int], str]) -> SourcedTable:
    """Put each reading at its round and its option. A pair that is absent is a blank."""
    labels = long.labels
    refuse_blank(labels, place)
    refuse_blank(options, place)
    columns = number_keys(options)
    rounds = _number_rounds(labels, columns, place(0))
    columns = _merge_spellings(options, columns, rounds)
    height, width = int(rounds.max()) + 1, int(columns.max()) + 1
    if width > 1 and len(labels) > 3 and height > 0.9 * len(labels) and are_timestamps(labels):
        raise raw_log_error(
            "nearly every reading has a timestamp of its own, so a round would have nothing to "
            "compare.",
            place=place(0),
        )
    cells = rounds * width + columns
    values = new_matrix(height, width, place(0))
    if np.count_nonzero(_occupied(cells, values.size)) < len(cells):
        row = int(np.argmax(_is_repeat(cells)))
        raise raw_log_error(
            f"{options[row]!r} has a second reading in round {labels[row]}; the first is at "
            f"{place(int(np.argmax(cells == cells[row])))}.",
            "Keep one of them.",
            place=place(row),
        )
    values.fill(np.nan)
    values.ravel()[cells] = long.values[:, 0]
    round_rows = first_rows(rounds)

    def locate(row: int, column: int) -> str:
        found = np.flatnonzero(cells == row * width + column)
        return place(int(found[0] if len(found) else round_rows[row]))

    return replace(
        long,
        values=values,
        names=options.gather(first_rows(columns)).to_list(),
        labels=labels.gather(round_rows),
        locate=locate,
        is_long=True,
        sources=long.sources[round_rows],
        origin=long.origin.take(round_rows).by_round(long.roles.time),
    )


def fold_spellings(names: pl.Series) -> pl.Series:
    return pl.Series([unicodedata.normalize("NFKC", fold(each)) for each in names])


def _number_rounds(labels: pl.Series, columns: Ints, place: str) -> Ints:
    """Each row's round: by number or date where labels have one, or else as they first appear."""
    rounds = number_keys(labels)
    distinct = labels.gather(first_rows(rounds))

    def by_time(moments: pl.Series) -> Ints:
        times, doubtful = _as_numbers(moments, clocks.has_zone(labels))
        if not doubtful.any():
            return _ranks(times)[rounds]
        marked = clocks.mark_repeats(times[rounds], doubtful[rounds], columns)
        return _ranks(clocks.rising(marked, doubtful[rounds]))

    readings = [distinct] if labels.dtype.is_numeric() else as_moments(distinct)
    if not readings:
        return rounds
    return np.asarray(agreed(labels, list(map(by_time, readings)), place))


def _merge_spellings(options: pl.Series, columns: Ints, rounds: Ints) -> Ints:
    """Take "EU" and "eu" for one option, unless some round has a reading for both."""
    spellings = options.gather(first_rows(columns))
    folded = fold_spellings(spellings)
    if folded.n_unique() == len(folded):
        return columns
    merged = number_keys(folded)[columns]
    return columns if _is_repeat(rounds * len(folded) + merged).any() else merged


def _ranks(keys: NDArray[Any]) -> Ints:
    return pl.Series(keys).rank("dense").to_numpy().astype(np.int64) - 1


def _occupied(cells: Ints, size: int) -> NDArray[np.bool_]:
    occupied = np.zeros(size, dtype=bool)
    occupied[cells] = True
    return occupied


def _is_repeat(codes: NDArray[Any]) -> NDArray[np.bool_]:
    return ~pl.Series(codes).is_first_distinct().to_numpy()
