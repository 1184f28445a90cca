"""The result of combining a table."""

import copy
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from hannan.engine.arrays import Floats, Ints
from hannan.forecasting import hindsight, notes, scores
from hannan.forecasting.ordering import Order
from hannan.forecasting.rules.base import Panel, Rule
from hannan.forecasting.runner import Book
from hannan.forecasting.running import run
from hannan.forecasting.standing import Standing
from hannan.forecasting.table import Forecasts
from hannan.forecasting.timing import Timing

if TYPE_CHECKING:
    import polars as pl

MOST_SUSPECTS = 1000


class Combination(Standing):
    """A `Standing` with its rows. `combined` has each row's forecast, in the table's own order."""

    def __init__(
        self, table: Forecasts, order: Order, book: Book, rule: Rule, panel: Panel, timing: Timing
    ) -> None:
        self.table, self.order, self._book, self._rule, self._panel = (
            table,
            order,
            book,
            rule,
            panel,
        )
        self.rounds, self.rule, self.loss = len(table.actuals), str(rule), panel.loss.name
        self.experts, self.combined = table.experts, book.combined[0]
        self.series_count = len(order.starts) - 1
        self.outcomes = timing.describe(order.cutoffs is not None)
        self.weights = dict(zip(self.experts, book.last_weights.mean(axis=0).tolist(), strict=True))

    @cached_property
    def sums(self) -> Floats:  # type: ignore[override]
        return scores.score(self.table.values, self.table.actuals, self.combined, self._panel.loss)

    @cached_property
    def next(self) -> list[dict[str, Any]]:  # type: ignore[override]
        rows = self.order.rows[np.isnan(self.table.actuals)[self.order.rows]]
        forecasts = [None if each != each else each for each in self.combined[rows].tolist()]
        return [
            keys | {"forecast": each}
            for keys, each in zip(self._keys(rows), forecasts, strict=True)
        ]

    @property
    def suspect_rows(self) -> Ints:
        return np.flatnonzero(self._book.suspects)[:MOST_SUSPECTS]

    @cached_property
    def suspects(self) -> list[dict[str, Any]]:  # type: ignore[override]
        rows, table = self.suspect_rows, self.table
        columns, names = self._book.suspects[rows] - 1, [*self.experts, table.actual_column]
        values = np.column_stack([table.values[rows], table.actuals[rows]])[
            range(len(rows)), columns
        ]
        return [
            keys | {"column": names[column], "value": value, "place": table.place(row)}
            for keys, row, column, value in zip(
                self._keys(rows), rows.tolist(), columns, values.tolist(), strict=True
            )
        ]

    @property
    def notes(self) -> list[str]:
        """What to know about how the input was read."""
        read = [*self.table.notes, *notes.on_order(self.table, self.order)]
        return [*read, *notes.on_suspects(self.suspects)]

    def benchmarks(self, switches: int | None = hindsight.SWITCHES) -> dict[str, Any]:
        """Adds the best convex mix, linear mix and sequence of experts in hindsight.

        Each series has its own. `switches` limits the sequence; None leaves all three out.
        """
        if switches is None:
            return super().benchmarks()
        return super().benchmarks() | hindsight.optima(
            self.table, self.order, self._panel.loss, switches
        )

    def round_weights(self) -> Floats:
        """The weights behind each row's forecast, a column an expert."""
        book = copy.copy(self._book)
        book.weights = np.empty(self.table.values.shape)
        run(book, self.table, self._rule, self._panel)
        return book.weights

    def series_weights(self) -> "pl.DataFrame":
        """Each series' weights now."""
        import polars as pl

        frame = pl.from_numpy(self._book.last_weights, list(map(str, self.experts)), orient="row")
        return frame if self.order.names is None else frame.insert_column(0, self.order.names)

    def to_frame(self) -> "pl.DataFrame":
        """A Polars frame with the table's series, times and actuals, and `combined`."""
        import polars as pl

        table = self.table
        times = (
            pl.Series("round", np.arange(1, self.rounds + 1))
            if table.times is None
            else table.times
        )
        keys = [
            c.alias(c.name or "round")
            for c in (table.series, times, table.cutoffs)
            if c is not None
        ]
        numbers = {str(table.actual_column): table.actuals, "combined": self.combined}
        return pl.DataFrame(keys).with_columns(pl.DataFrame(numbers, nan_to_null=True))

    def _keys(self, rows: Ints) -> list[dict[str, Any]]:
        table = self.table
        parts = {"series": table.series, "time": table.times, "cutoff": table.cutoffs}
        cells = {
            name: each.gather(rows).to_list() for name, each in parts.items() if each is not None
        }
        cells.setdefault("time", (rows + 1).tolist())
        return [dict(zip(cells, each, strict=True)) for each in zip(*cells.values(), strict=True)]
