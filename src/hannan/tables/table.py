"""A table of readings: a row a round, a column an option or edge."""

import sys
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Stands in a table for text that the user declared a failure, such as "timeout".
FAILED = -sys.float_info.max


def _count_rows(row: int, column: int) -> str:
    return f"row {row + 1}"


@dataclass(frozen=True)
class Table:
    """Readings as the user gave them: NaN is a blank, and nothing is filled in yet."""

    values: NDArray[np.float64]
    """C-contiguous, rounds by columns. It may be the user's own array, so never write to it."""
    names: Sequence[Hashable] | None = None
    """The columns' names as spelled, or None for a bare array."""
    labels: Any = None
    """A Polars Series with each round's label, or None."""
    label_column: str | None = None
    notes: tuple[str, ...] = ()
    """What the user should know about how the table was read."""
    locate: Callable[[int, int], str] = _count_rows
    """Where the cell `values[row, column]` came from, such as "costs.csv, line 7"."""
