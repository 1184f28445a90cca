"""The rows of one file, as a combining job has answered them."""

from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from hannan.data import Forecasts, Order, fold
from hannan.data.labels import is_label
from hannan.engine.arrays import Floats, Ints
from hannan.forecasting.future import read_future
from hannan.forecasting.rows import CombinedRows, Rows
from hannan.jobs.window import Window
from hannan.report.records import ForecastRows


class IssuedRows(CombinedRows):
    """Its totals cover the whole history, and `combined` is what was first issued for each row."""

    def __init__(self, table: Forecasts, order: Order, entries: Ints, job: Any) -> None:
        if not is_label(table.times, None if table.times is None else table.times.name):
            table = replace(
                table, times=pl.Series("round", entries[0] + 1 + np.arange(len(entries)))
            )
        self.table, self.order, self.entries, self._job = table, order, entries, job
        self.experts, self.bands = job.experts, job.plan.bands
        self.flags = np.zeros(len(entries), np.int32)
        self.replays = job.checkpoints, job.window
        """From where the rows can be issued again, for their weights."""

    def finish(self, issued: Floats, bands: Floats, notes: list[str]) -> None:
        self._issued, self._band_values = issued, bands
        self.table = replace(self.table, notes=(*self.table.notes, *notes))

    def to_frame(self, explain: bool = False) -> Any:
        table = self.table.with_experts(self.experts) if explain else self.table
        rows = Rows(table, self.bands, self._issued, self._band_values, self.round_weights)
        return rows.to_frame(explain)

    def round_weights(self) -> Floats:
        """As they come out now, with any revised actuals. Rows before the window have NaN."""
        checkpoints, window = self.replays
        found = checkpoints.run(window, self.window_table, weights=True).work.weights
        weights = np.full((len(self.entries), len(self.experts)), np.nan)
        own = (window.entries >= 0) & np.isin(window.entries, self.entries)
        weights[self.rows_of(window.entries[own])] = found[own]
        return weights

    def series_keys(self) -> list[pl.Series]:
        return list(self._job.series_keys())

    def ahead(self, future: Any) -> Rows:
        table = read_future(future, self.roles, self.experts)
        rows: Rows = self._job.ahead(table, self.order.times is not None)
        return rows

    def _rows(self) -> ForecastRows:
        """The file's rows if it has them all, and else those that the state keeps."""
        job, shown = self._job, self
        lacks_model = len(self.table.experts) < len(self.experts)
        if np.count_nonzero(self.entries >= 0) < len(job.ledger) or lacks_model:
            shown = self._kept_rows()
        else:
            # What a newcomer's column was filled back with had no part in those rounds.
            shown, table = copy(self), self.table.with_experts(self.experts)
            joins = [job.ledger.memory.spans.get(fold(name), [0])[0] for name in self.experts]
            unseen = (self.entries[:, None] < joins) & (self.entries[:, None] >= 0)
            shown.table = replace(table, values=np.where(unseen, np.nan, table.values))
        return CombinedRows._rows(shown)._replace(
            revised=np.flatnonzero(np.isin(shown.entries, job.ledger.memory.revised)).tolist(),
            earlier=max(job.earlier_rounds + len(job.ledger) - len(shown.entries), 0),
        )

    def _kept_rows(self) -> "IssuedRows":
        job, kept, window = self._job, copy(self), self.replays[1]
        window = window.take(window.entries >= 0)
        order, kind = window.order(job.plan.by_cutoff), job.ledger.memory.label_kind
        times = pl.Series(window.positions + 1)
        if kind == "dates":
            walls = window.times if self.order.wall is None else window.walls
            times = pl.Series(walls).cast(pl.Datetime("us"))
        elif kind == "numbers" and self.table.times.dtype.is_integer():
            times = pl.Series(window.times)
        names = None if self.order.names is None else pl.Series(job.series, strict=False)
        series = None if names is None else names.gather(window.series)
        table = self.window_table(window)
        kept.table = replace(table, times=times, series=series, roles=self.roles, unit=self.unit)
        moments = window.positions if self.order.times is None else window.times
        kept.order, kept.entries = replace(order, names=names, times=moments), window.entries
        kept._issued, kept._band_values = job.on_record(window.entries)
        return kept

    def rows_of(self, entries: Ints) -> Ints:
        """The rows that hold some entries, all of which are in the file."""
        order = np.argsort(self.entries, kind="stable")
        return order[np.searchsorted(self.entries[order], entries)]

    def window_table(self, window: Window) -> Forecasts:
        """The window as a table whose errors point into this file."""

        def place(round: int) -> str:
            rows = np.flatnonzero(self.entries == window.entries[round])
            return self.table.place(int(rows[0])) if len(rows) else "An earlier round"

        named = {"actual_column": self.table.actual_column, "place": place}
        return window.table(self.experts, self.bands.levels, **named)

    def flag(self, entries: Ints, flags: Ints, columns: list[int]) -> None:
        """Note the suspects among these entries. `columns` has the expert in each of the file's."""
        in_file = np.zeros(len(self.experts) + 2, np.int32)
        in_file[[*(1 + each for each in columns), -1]] = np.arange(1, len(columns) + 2)
        kept = (flags > 0) & (entries >= 0) & np.isin(entries, self.entries)
        self.flags[self.rows_of(entries[kept])] = in_file[flags[kept]]
