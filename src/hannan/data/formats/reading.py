"""Files of readings, turned into tables."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace
from pathlib import Path

from hannan.data.contexts import Kinds
from hannan.data.dates import DateOrder
from hannan.data.formats.dialect import is_row_of_readings
from hannan.data.formats.formats import parse_any
from hannan.data.formats.sheet import Sheet
from hannan.data.formats.sheet_grid import SheetGrid
from hannan.data.formats.source import read_bytes, source_name
from hannan.data.formats.typed import Typed
from hannan.data.grid import Grid, renamed_repeats
from hannan.data.log import Aggregate, Summing, tabulate_log
from hannan.data.numbers import DecimalMark, is_reading
from hannan.data.readings import tabulate
from hannan.data.roles import Roles, as_columns
from hannan.data.table import Table
from hannan.data.units import check_unit, is_unit
from hannan.data.words import fold
from hannan.errors import InputError, Option

_LONGEST_ROW_OF_UNITS = 1 << 16


def read_table(
    path: str | Path,
    *,
    time: str | None = None,
    failed: Collection[str] = (),
    names: Sequence[Hashable] | None = None,
    columns: Sequence[Hashable] | None = None,
    ignore: Sequence[Hashable] | None = None,
    decimal: DecimalMark | None = None,
    date_order: DateOrder | None = None,
    unit: str | None = None,
    sheet: str | None = None,
    rename_repeats: bool = False,
    every: str | None = None,
    aggregate: Aggregate | None = None,
    name_column: str | None = None,
    value_column: str | None = None,
    maximize: bool = False,
    missing: str | float | None = None,
    context: Sequence[Hashable] | None = None,
    kinds: Kinds | None = None,
) -> Table:
    """Read a wide or long table from CSV, TSV, xlsx, Parquet or JSON Lines, plain or gzip.

    Parameters
    ----------
    path
        A local file, or "-" for standard input.
    time
        The column that labels the rounds, where that is not evident.
    failed
        Cells that stand for a failure, such as "timeout".
    names
        The options or edges to expect, which helps to tell the columns' roles.
    columns, ignore
        The columns of readings to use, or those to leave out.
    decimal, date_order, sheet
        The decimal mark, "dmy" or "mdy", and a workbook's sheet, where the file leaves a doubt.
    unit
        The unit to convert the readings to, such as "ms". Bare numbers are taken to be in it.
    rename_repeats
        Keep columns of one name, as eu, eu_2 and so on.
    every, aggregate
        Turn a raw log into a round for each interval, such as "1m", with the "mean" (the
        default), "max" or "p95" of each option's readings.
    name_column, value_column
        The columns of names and of readings in a long table or a log, where they are not evident.
    maximize, missing
        As they will be given to `replay`. They matter only to a log with failures.
    context, kinds
        The columns that were known before each round, and the kinds that a state has for them.

    Returns
    -------
    Table
        For `replay`: its `values` with NaN for blanks, `names`, `labels` and `notes`.

    Raises
    ------
    InputError
        If the file cannot be read, or can be read in two ways.

    Examples
    --------
    >>> table = read_table("hosts.csv")
    >>> table.names, table.values.shape
    (['eu', 'us', 'asia', 'backup'], (240, 4))
    """
    if every is None and aggregate:
        raise InputError(
            "An aggregate is for a raw log.",
            "Give the length of its rounds too, as with {}.",
            Option("every", "1m"),
        )
    how = None if every is None else Summing(every, aggregate or "mean", maximize, missing)
    values = as_columns(columns) + as_columns(value_column)
    given = Roles(
        time=time, name=as_columns(name_column), values=values, ignored=as_columns(ignore)
    )
    expected = [time, *(() if names is None else names)]
    grid = _open(path, decimal, date_order, unit, sheet, rename_repeats, expected)

    def table_of(roles: Roles) -> Table:
        if how is None:
            return tabulate(grid, roles, failed, names)
        return tabulate_log(grid, how, roles, failed, names)

    if not context:
        return table_of(given)
    from hannan.data.context_tables import tabulate_with_context

    return tabulate_with_context(grid, given, as_columns(context), kinds or {}, table_of)


def read_grid(
    path: str | Path,
    *,
    decimal: DecimalMark | None = None,
    date_order: DateOrder | None = None,
    unit: str | None = None,
    sheet: str | None = None,
    rename_repeats: bool = False,
) -> Grid:
    """A file's columns, none of which has a part yet. `hannan.combine` takes it.

    Parameters
    ----------
    path
        A local file, or "-" for standard input.
    decimal, date_order, unit, sheet, rename_repeats
        As in `read_table`.

    Returns
    -------
    Grid
        The cells under their `header`.

    Raises
    ------
    InputError
        If the file cannot be read, or can be read in two ways.

    Examples
    --------
    >>> hn.combine(read_grid("load.csv"), rule="mlpol").experts
    ['weather', 'seasonal', 'trend']
    """
    return _open(path, decimal, date_order, unit, sheet, rename_repeats, ["actual", "y"])


def _open(
    path: str | Path,
    decimal: DecimalMark | None,
    date_order: DateOrder | None,
    unit: str | None,
    sheet: str | None,
    rename_repeats: bool,
    expected: list[Hashable],
) -> Grid:
    if decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark must be '.' or ',', not {decimal!r}.")
    if date_order not in (None, "dmy", "mdy"):
        raise InputError(f"The date order must be dmy or mdy, not {date_order!r}.")
    check_unit(unit)
    source, data = source_name(path), read_bytes(path)
    parsed = parse_any(data, source, sheet, decimal)
    grid: Grid
    if isinstance(parsed, Typed):
        from hannan.data.frames import polars_grid

        if parsed.frame.is_empty():
            raise InputError(f"{source} is empty.", "Give at least one round of readings.")
        header = [name.strip() for name in parsed.frame.columns]
        header = renamed_repeats(header) if rename_repeats else header
        grid = replace(
            polars_grid(parsed.frame, header, parsed.levels), source=source, decimal=decimal
        )
    else:
        notes = _check_header(parsed, expected)
        if rename_repeats:
            parsed = replace(parsed, header=renamed_repeats(parsed.header))
        parsed, units = _without_row_of_units(parsed)
        grid = SheetGrid(
            column_units=units,
            sheet=parsed,
            header=parsed.header,
            source=parsed.source,
            decimal=decimal or parsed.decimal,
            notes=notes,
        )
    return replace(grid, place=parsed.place, date_order=date_order, unit=unit)


def _without_row_of_units(sheet: Sheet) -> tuple[Sheet, dict[int, str]]:
    """The sheet below a first row that has only units, if it has one, and those by column."""
    end = sheet.text.find(b"\n", sheet.start, sheet.start + _LONGEST_ROW_OF_UNITS)
    row = sheet.text[sheet.start : max(end, sheet.start)].decode().split(sheet.separator)
    cells = [cell.strip(' "()[]\r') for cell in row]
    units = {at: cell for at, cell in enumerate(cells) if is_unit(cell)}
    others = [
        cell
        for cell in cells[1:]
        if cell not in ("", "-") and not all(map(is_unit, cell.split("/")))
    ]
    if (
        not any(cells[1:])
        or others
        or any(map(str.isdigit, cells[0]))
        or (not units and cells[0] not in ("", "-"))
    ):
        return sheet, {}
    below = replace(sheet, start=end + 1, header_line=sheet.header_line + 1)
    return (below, units) if below.spans else (sheet, {})


def _check_header(sheet: Sheet, expected: list[Hashable]) -> tuple[str, ...]:
    """Refuse a file with no header; give a note where numbers were taken for names."""
    place, start = sheet.place(-1), sheet.header[:50]
    if not sheet.spans and not is_row_of_readings(start):
        raise InputError(f"{place}: there are no rows below the header. Add a line a round.")
    if not any(map(is_reading, start)) or fold(start[0]) in map(fold, expected):
        return ()
    quoted_names = sheet.header_text.endswith('"') and b'"' not in sheet.text[-3:]
    if is_row_of_readings(start) and not quoted_names:
        raise InputError(
            f"{place}: the file starts with numbers, so it seems to have no header. Add a line "
            "of column names; if these numbers are the names, put each in quotes."
        )
    if all(map(is_reading, start)):
        return (f"The numbers in {place} were taken for the names of the columns.",)
    return ()
