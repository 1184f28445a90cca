"""Arrays and frames, as users hold them, turned into labelled tables of numbers."""

from hannan.tables.converting import as_table
from hannan.tables.table import FAILED, Table

__all__ = ["FAILED", "Table", "as_table"]
