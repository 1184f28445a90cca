"""A sheet's cells read as numbers, a batch at a time and on every core."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from hannan.data.arrays import new_matrix
from hannan.data.formats.batch import Batch, Positions
from hannan.data.formats.sheet import Sheet, Span
from hannan.data.formats.source import check_room
from hannan.data.grid import SAMPLE_ROWS, Contents, Grid
from hannan.data.numbers import Cells, DecimalMark, Failures, find_decimal_mark, rough_numbers
from hannan.data.units import Units
from hannan.engine.arrays import Bools, Floats

# Past this width, Polars spends longer setting up the columns of a span than parsing them.
_MOST_COLUMNWISE = 2_000
# Labels and names are held by Polars, which ends the process if memory runs out.
_BYTES_A_KEY = 32
_SURVEYED_CELLS = 100_000
_WHOLE_NUMBER = re.compile("0|[1-9][0-9]*")


@dataclass(kw_only=True)
class SheetGrid(Grid):
    """The grid of a text file."""

    sheet: Sheet
    _whole: set[int] = field(default_factory=set)
    """The starts of the spans that are known to have only full rows."""

    def sample(self, column: int) -> list[str]:
        batch, grid = self._top
        return batch.texts(grid[:, column]).to_list()

    def sample_numbers(self) -> Floats:
        return self._survey(SAMPLE_ROWS)[0]

    def worded(self) -> list[int]:
        numbers, words = self._survey(1 + _SURVEYED_CELLS // len(self.header))
        return list(np.flatnonzero(words.any(axis=0) & np.isnan(numbers).all(axis=0)).tolist())

    def _survey(self, rows: int) -> tuple[Floats, Bools]:
        """Of the first rows, what `rough_numbers` gives."""
        batch, cells = self._top[0], self._top[1][:rows]
        numbers, words = self._top_numbers.take(cells), np.zeros(cells.shape, bool)
        unread = np.isnan(numbers) & (batch.sizes(cells) > 0)
        if unread.any():
            numbers[unread], words[unread] = rough_numbers(batch.texts(cells[unread]))
        return numbers, words

    def read(self, keys: list[int], readings: Positions, failures: Failures) -> Contents:
        spans = self.sheet.spans
        values = new_matrix(spans[-1].rows.stop, len(readings), self.source)
        check_room(_BYTES_A_KEY * len(keys) * len(values), self.source)
        decimal = self.decimal or self._find_decimal_mark(readings)

        types: list[type[pl.DataType]] = [pl.String] * len(self.header)
        columnwise = decimal == "." and 1 < len(types) <= _MOST_COLUMNWISE
        if columnwise:
            for column in readings:
                types[column] = pl.Float64
            if keys and all(map(_WHOLE_NUMBER.fullmatch, self.sample(keys[0]))):
                types[keys[0]] = pl.Int64

        wanted = sorted({*keys, *readings.tolist()}) if columnwise else []

        def read_span(span: Span) -> tuple[list[pl.Series], list[Units]]:
            frame = self._read_columns(span, types, wanted) if columnwise else None
            if frame is not None:
                if len(readings):
                    values[span.rows] = frame[list(map(str, readings))].to_numpy(order="c")
                return [_trim(frame[str(column)]) for column in keys], []
            batch, grid = self._cut(span)
            cells, block = grid.take(readings, 1), values[span.rows]
            block[:] = batch.numbers(decimal).take(cells)
            unread = np.flatnonzero(np.isnan(block))
            unread = unread[batch.sizes(cells.take(unread)) > 0]
            units = None
            if len(unread):
                spelled = self._cells(batch, cells, readings, unread)
                numbers, units = spelled.to_quantities(decimal, failures)
                block.put(unread, numbers)
            stated = Units.among(unread + span.rows.start * len(readings), units)
            return [batch.texts(grid[:, column]) for column in keys], stated

        with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
            parts, units = zip(*pool.map(read_span, spans), strict=True)
        columns = [_join(column) for column in zip(*parts, strict=True)]
        return Contents(columns, values, [each for part in units for each in part])

    def _read_columns(
        self, span: Span, types: list[type[pl.DataType]], wanted: list[int]
    ) -> pl.DataFrame | None:
        """A span of full rows of plain numbers, at twice the speed of cutting it; else None."""
        sheet, height = self.sheet, span.rows.stop - span.rows.start
        is_whole = span.start in self._whole and bool(wanted)
        # From the line break before, so that Polars takes no bytes for a mark or a packed format.
        text = sheet.text[span.start - 1 : span.stop]
        try:
            frame = pl.read_csv(
                text,
                has_header=False,
                skip_lines=1,
                columns=wanted if is_whole else None,
                separator=sheet.separator,
                schema={str(column): dtype for column, dtype in enumerate(types)},
            )
        except pl.exceptions.PolarsError:
            return None
        if not is_whole and frame.to_series(-1).has_nulls():
            # Polars fills short rows with blanks, so count the separators outside the cells.
            count = np.count_nonzero(np.frombuffer(text, np.uint8) == ord(sheet.separator))
            texts = frame.select(pl.col(pl.String).str.count_matches(sheet.separator, literal=True))
            if count - sum(int(column.sum()) for column in texts) != height * (len(types) - 1):
                return None
        if frame.height != height:
            return None
        self._whole.add(span.start)
        return frame

    @cached_property
    def _top(self) -> tuple[Batch, Positions]:
        batch, grid = self._cut(self.sheet.head(SAMPLE_ROWS))
        return batch, grid[:SAMPLE_ROWS]

    @cached_property
    def _top_numbers(self) -> Floats:
        return self._top[0].numbers(".")

    def _cut(self, span: Span) -> tuple[Batch, Positions]:
        batch = self.sheet.cut(span)
        return batch, batch.grid(self.sheet.header)

    def _cells(self, batch: Batch, cells: Positions, columns: Positions, at: Positions) -> Cells:
        def origin(position: int) -> tuple[str, object]:
            row, column = divmod(int(at[position]), len(columns))
            return batch.place(row), self.header[columns[column]]

        return Cells(batch.texts(cells.take(at)), origin)

    def _find_decimal_mark(self, readings: Positions) -> DecimalMark:
        sheet = self.sheet
        # Semicolons come from countries where 1.234 is over a thousand.
        doubtful = ".," if sheet.separator == ";" else ","
        signs = '"' if sheet.separator == "," else doubtful
        if all(sheet.text.find(sign.encode(), sheet.start) < 0 for sign in signs):
            return "."

        def marked_cells(span: Span) -> Cells:
            batch, grid = self._cut(span)
            cells = grid.take(readings, 1)
            return self._cells(batch, cells, readings, np.flatnonzero(batch.holding(b".,")[cells]))

        return find_decimal_mark(map(marked_cells, sheet.spans), doubtful)


def _trim(keys: pl.Series) -> pl.Series:
    return keys.str.strip_chars() if keys.dtype == pl.String else keys


def _join(parts: Sequence[pl.Series]) -> pl.Series:
    return pl.concat([part.to_frame("") for part in parts], how="vertical_relaxed").to_series()
