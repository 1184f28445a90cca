"""Files to tables and graphs, and back."""

from hannan.io.graphs import read_graph
from hannan.io.keys import read_keys
from hannan.io.reading import read_grid, read_table
from hannan.io.sheet import Sheet, read_sheet
from hannan.io.writing import check_output, write_table
from hannan.storage.atomic import atomic_write

__all__ = [
    "Sheet",
    "atomic_write",
    "check_output",
    "read_graph",
    "read_grid",
    "read_keys",
    "read_sheet",
    "read_table",
    "write_table",
]
