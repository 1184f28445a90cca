"""A grid whose dates, such as 03/04/2024, are read in a stated order."""

from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hannan.errors import InputError
from hannan.tables.dates import to_iso
from hannan.tables.grid import Grid
from hannan.tables.layout import is_label_name
from hannan.tables.words import fold

DateOrder = Literal["dmy", "mdy"]


def with_date_order(grid: Grid, order: DateOrder | None) -> Grid:
    if order not in (None, "dmy", "mdy"):
        raise InputError(f"The date order must be dmy or mdy, not {order!r}.")
    return grid if order is None else _DatedGrid(grid, order)


class _DatedGrid:
    """Labels leave it as ISO text, so nothing further on needs to know the order."""

    def __init__(self, grid: Grid, order: DateOrder) -> None:
        self._grid, self._order = grid, order
        self.source, self.header, self.index = grid.source, grid.header, grid.index
        self.place = grid.place

    def sample(self, column: int) -> list[str]:
        return self._grid.sample(column)

    def read(
        self, keys: list[int], readings: NDArray[np.intp], failures: set[str]
    ) -> tuple[list[pl.Series], NDArray[np.float64]]:
        cells, values = self._grid.read(keys, readings, failures)
        for at, name in enumerate(self.header[column] for column in keys):
            # Other keys are names, and 1.2.10 may be a version.
            if at == 0 or is_label_name(name) or fold(name) == "cutoff":
                cells[at] = to_iso(cells[at], self._order, self.place)
        return cells, values
