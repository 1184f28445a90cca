"""Files to tables, and back."""

from hannan.io.reading import read_table
from hannan.io.sheet import Sheet, read_sheet
from hannan.io.writing import atomic_write, check_output, write_table

__all__ = ["Sheet", "atomic_write", "check_output", "read_sheet", "read_table", "write_table"]
