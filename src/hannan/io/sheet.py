"""A text file cut into a header and rows of text cells, with the line that each came from."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from hannan.errors import InputError
from hannan.io.dialect import SEPARATORS, find_header, find_separator
from hannan.io.source import read_bytes, source_name, to_utf8
from hannan.tables.grid import refuse_repeated_names

MOST_COLUMNS = 5_000_000

_TOP_LINES = 60
_BATCH_CELLS = 250_000


@dataclass(frozen=True)
class Sheet:
    """Rows are cut into cells on demand, as one long column, so that width costs nothing."""

    source: str
    header: list[str]
    header_line: int
    header_text: str
    separator: str
    rows: pl.DataFrame
    """The `text` of each row that is not empty, and the number of its `line` in the file."""

    def place(self, row: int) -> str:
        """Where a row is, such as "costs.csv, line 7"."""
        return f"{self.source}, line {self.rows['line'][row]}"

    def to_frame(self) -> pl.DataFrame:
        """Every cell as trimmed text, or null if empty. Columns with no name are left out."""
        refuse_repeated_names(self.source, self.header)
        cells = self.cells()
        columns = (
            self.column(cells, at).alias(name) for at, name in enumerate(self.header) if name
        )
        return pl.DataFrame(list(columns)).select(pl.all().replace("", None))

    def batches(self) -> Iterator["Sheet"]:
        """The sheet in parts small enough to stay in the processor's cache."""
        height = max(1, _BATCH_CELLS // len(self.header))
        return (replace(self, rows=rows) for rows in self.rows.iter_slices(height))

    def cells(self) -> pl.Series:
        """A list for each row, as long as the header. Cells still have their quotes and spaces."""
        width, texts = len(self.header), self.rows["text"]
        cells = texts.str.split(self.separator)
        if (cells.list.len() == width).all():
            return cells
        cells = _split_quoted(texts, self.separator)
        surplus = cells.list.slice(width).list.join("").str.strip_chars(' "') != ""
        for row in ((cells.list.len() < self._named_width()) | surplus).arg_true():
            raise InputError(
                f"{self.place(row)}: the row has {len(cells[row]):,} cells, but the header on "
                f"line {self.header_line} has {width:,}. Give each row a cell for every column, "
                f"and put quotes around any cell that contains {self.separator!r}."
            )
        # Spreadsheets pad some lines with separators and not others.
        padding = self.separator * (width - self._named_width())
        return (_split_quoted(texts + padding, self.separator) if padding else cells).list.head(
            width
        )

    @staticmethod
    def column(cells: pl.Series, at: int) -> pl.Series:
        """One column of `cells()`, as trimmed text."""
        return unwrap(cells.list.get(at))

    def _named_width(self) -> int:
        return next((at + 1 for at in reversed(range(len(self.header))) if self.header[at]), 0)


def read_sheet(path: str | Path) -> Sheet:
    """Find the header and the rows of a CSV or TSV file, without reading any cell as a number."""
    return parse_sheet(read_bytes(path), source_name(path))


def parse_sheet(data: bytes, source: str) -> Sheet:
    """As `read_sheet`, for bytes already read."""
    rows = _read_rows(to_utf8(data, source), source)
    top = rows["text"].head(_TOP_LINES).to_list()
    separator = find_separator(top)
    at = find_header(top, separator)
    if top[at].count(separator) >= MOST_COLUMNS:
        raise InputError(f"{source} has more than the limit of {MOST_COLUMNS:,} columns.")
    header = unwrap(_split_quoted(pl.Series([top[at].removeprefix("# ")]), separator)[0]).to_list()
    # R's write.table gives the quoted row names no cell in the header.
    if top[at + 1 :] and all(line.startswith('"') for line in top[at + 1 :]):
        widths = _split_quoted(pl.Series(top[at + 1 : at + 4]), separator).list.len()
        if (widths == len(header) + 1).all() and not top[at + 1].endswith(separator):
            header.insert(0, "")
    return Sheet(source, header, rows["line"][at], top[at], separator, rows[at + 1 :])


def unwrap(cells: pl.Series) -> pl.Series:
    """Cells without their quotes and outer spaces."""
    cells = cells.str.strip_chars()
    quoted = cells.str.starts_with('"')
    if not quoted.any():
        return cells
    inner = cells.str.strip_prefix('"').str.strip_suffix('"')
    return inner.str.replace_all('""', '"', literal=True).str.strip_chars().zip_with(quoted, cells)


def _read_rows(text: bytes, source: str) -> pl.DataFrame:
    if b"\n" not in text:
        text = text.replace(b"\r", b"\n") + b"\n"
    rows = pl.read_lines(text, name="text", row_index_name="line", row_index_offset=1)
    if b'"' in text:
        rows = _join_quoted_lines(rows, source)
    empty = rows["text"].str.contains(f'^[{SEPARATORS} "\r\u00a0\x1a]*$')
    if empty.all():
        raise InputError(f"{source} is empty. Give a header line, then a line a round.")
    return rows.filter(~empty) if empty.any() else rows


def _join_quoted_lines(rows: pl.DataFrame, source: str) -> pl.DataFrame:
    """A quoted cell may hold line breaks, so its row runs on until the quote is closed."""
    unpaired = rows["text"].str.count_matches('"', literal=True) % 2
    if not unpaired.sum():
        return rows
    left_open = unpaired.cum_sum() % 2
    row_numbers = (left_open.shift(fill_value=0) == 0).cum_sum().alias("row")
    rows = rows.group_by(row_numbers, maintain_order=True).agg(
        pl.col("line").first(), pl.col("text").str.join("\n")
    )
    if left_open[-1]:
        raise InputError(
            f'{source}, line {rows["line"][-1]}: a quote (") is never closed. Close or remove it.'
        )
    return rows.drop("row")


def _split_quoted(texts: pl.Series, separator: str) -> pl.Series:
    """Cut lines at the separators that are outside quotes."""
    if not texts.str.contains('"', literal=True).any():
        return texts.str.split(separator)
    mark = f"\\x{{{ord(separator):x}}}"
    cells = (texts + separator).str.extract_all(f' *"(?:[^"]|"")*" *{mark}|[^{mark}]*{mark}')
    return cells.list.eval(pl.element().str.strip_suffix(separator))
