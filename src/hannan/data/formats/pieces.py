"""A large CSV file as a run of small tables, so that it is never in memory whole."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from hannan.data.formats.source import Preloaded
from hannan.data.readings import plainly_rise
from hannan.data.roles import Roles
from hannan.data.table import Table
from hannan.errors import InputError

PIECE_BYTES = 1 << 24
_LEAST_PIECES, _LONGEST_HEADER = 4, 1 << 16

Reader = Callable[[str, Roles | None], Table]
"""Takes a piece, and the roles that the first piece had."""


class IrregularError(Exception):
    """Only the whole file can say what it holds, or where it is wrong."""


def is_large(path: str) -> bool:
    return os.path.isfile(path) and Path(path).stat().st_size > _LEAST_PIECES * PIECE_BYTES  # noqa: PTH113


def read_pieces(path: str, read: Reader) -> Iterator[tuple[Table, float]]:
    """Each with the share of the file done. The next is read while the caller works on one."""
    tables = _tables(path, read)
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, tables, None)
        while found := coming.result():
            coming = pool.submit(next, tables, None)
            yield found


def _tables(path: str, read: Reader) -> Iterator[tuple[Table, float]]:
    try:
        with Path(path).open("rb") as file:
            header, before = file.readline(_LONGEST_HEADER), None
            size = os.fstat(file.fileno()).st_size
            # With other separators or with quotes, one cell can settle the decimal mark of all.
            if (
                not header.endswith(b"\n")
                or b"," not in header
                or any(map(header.count, b"\t;|\0"))
            ):
                raise IrregularError
            while rows := file.read(PIECE_BYTES):
                data = b"".join([header, rows, file.readline()])
                if data.find(b'"', len(header)) >= 0:
                    raise IrregularError
                table = read(Preloaded(path, data), before.roles if before else None)
                is_whole = len(table.roles.columns()) > header.count(b",")
                if not (is_whole and _follows(table, before or table.take(slice(1)))):
                    raise IrregularError
                before = table
                yield table.without_empty_rows(), file.tell() / size
    except (InputError, OSError):
        raise IrregularError from None


def _follows(table: Table, before: Table) -> bool:
    """Whether it is read as the last one was, and its rows need no sorting."""
    if table.notes or table.is_long or table.unit or table.roles != before.roles:
        return False
    if (labels := table.labels) is None:
        return True
    is_plain = labels.dtype == before.labels.dtype and not labels.has_nulls()
    return bool(is_plain and plainly_rise(labels) and before.labels[-1] <= labels[0])
