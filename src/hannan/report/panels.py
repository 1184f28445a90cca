"""The series of a panel, ranked, with some to open."""

from typing import Any

import numpy as np

from hannan.engine.arrays import Ints
from hannan.report.blocks import Block, Gallery, Sortable, Table
from hannan.report.forecast_charts import ForecastCharts
from hannan.report.records import CombinationRecord
from hannan.report.text import BLANK, counted, rounded

_MOST_LISTED, _MOST_OPENED, _LEAST_OPENED, _CELLS_TO_OPEN, _LINES_TO_OPEN = (
    1000,
    60,
    4,
    250_000,
    1000,
)


class Panel:
    def __init__(self, result: CombinationRecord) -> None:
        self.result, self.frame = result, result.by_series()
        self.errors = self.column("scaled_error")
        self.ranked = np.argsort(-np.nan_to_num(self.errors, nan=-1.0), kind="stable")
        """From the worst."""

    def column(self, name: str) -> Any:
        return self.frame[name].cast(float).to_numpy()

    def names(self, which: Ints) -> list[str]:
        keys = self.frame[:, : self.frame.columns.index("scored")][which]
        return [" / ".join(map(str, each)) for each in keys.rows()]

    def sample(self, most: int) -> Ints:
        """Half are the worst, and the rest are spread evenly over the ranks, to the best."""
        count = len(self.ranked)
        if count <= most:
            return self.ranked
        rest = np.linspace(most // 2, count - 1, most - most // 2).round().astype(int)
        return np.asarray(self.ranked[np.union1d(np.arange(most // 2), rest)])

    def overview(self) -> str:
        known = self.errors[np.isfinite(self.errors)]
        text = (
            "A series' scaled error is its error divided by that of the plain mean of the models, "
            f"so below 1 is better. It is below 1 in {np.count_nonzero(known < 1):,} of "
            f"{counted(len(known), 'series')}."
        )
        losses = np.nan_to_num(self.column("mean_loss") * self.column("scored"))
        if len(losses) > 4 and 0 < losses.sum() / 4 < losses.max() < np.inf:
            text += (
                f" One series, {self.names(losses.argmax(keepdims=True))[0]}, makes up "
                f"{losses.max() / losses.sum():.0%} of the unscaled loss."
            )
        return text

    def blocks(self, charts: ForecastCharts | None) -> list[Block]:
        gallery, opened = self._gallery(charts) if charts else ([], [])
        listed = self.ranked[np.isin(self.ranked, [*self.sample(_MOST_LISTED), *opened])]
        opens = {
            at: opened.index(each) for at, each in enumerate(listed.tolist()) if each in opened
        }
        notes = ["Click a heading to sort."]
        if len(listed) < len(self.ranked):
            notes.append(
                f"Listed are {len(listed):,} of {len(self.ranked):,} series: the worst "
                f"{_MOST_LISTED // 2}, and an even sample of the others. by_series() has them all."
            )
        if opened:
            some = f" {len(opened)} have one: the worst, and an even sample of the others."
            notes.append(f"Click a name for its chart.{some * (len(opened) < len(listed))}")
        return [self.overview(), *gallery, self._table(listed, opens), " ".join(notes)]

    def _table(self, listed: Ints, opens: dict[int, int]) -> Table:
        result, columns = self.result, self.frame.columns
        size = "rmse" if "rmse" in columns else "mean_loss"
        figures: dict[str, tuple[str, Any]] = {
            "Scaled error": ("scaled_error", "{:.2f}".format),
            "RMSE" if size == "rmse" else "Mean loss": (size, rounded),
            "Rows": ("scored", rounded),
        }
        for level in list(result.coverage)[-2:]:
            figures[f"Within {level}%"] = f"coverage-{level}", "{:.0%}".format
        cells = [
            [Sortable(show(v) if v == v else BLANK, v) for v in self.column(name)[listed].tolist()]
            for name, show in figures.values()
        ]
        experts = list(result.weights)
        weights = self.frame[:, -len(experts) :][listed].to_numpy()
        heaviest = [
            f"{experts[each.argmax()]} ({each.max():.0%})" for each in np.nan_to_num(weights)
        ]
        rows = list(zip(self.names(listed), *cells, heaviest, strict=True))
        header, align = ["Series", *figures, "Most weight on"], f"<{'>' * len(figures)}<"
        return Table(header, rows, align, folds=True, sortable=True, opens=opens)

    def _gallery(self, charts: ForecastCharts) -> tuple[list[Block], list[int]]:
        table, order = charts.own.table, charts.own.order
        lines = len(table.experts) + 2 * len(charts.levels) + len(charts.tables) + 3
        affordable = (
            min(_CELLS_TO_OPEN // int(np.diff(order.starts).max()), _LINES_TO_OPEN) // lines
        )
        judged = max(int(np.isfinite(self.errors).sum()), 1)
        roles = {self.ranked[judged - 1]: ", the best", self.ranked[judged // 2]: ", typical"}
        roles[self.ranked[0]] = ", the worst"
        wanted = [*self.sample(min(max(affordable, _LEAST_OPENED), _MOST_OPENED)), *roles]
        places = np.flatnonzero(np.isin(self.ranked, wanted))
        # A job numbers its series as they came, and a file as they stand in it.
        numbers = {str(name): at for at, name in enumerate(order.names.to_list())}
        opened, drawn = self.ranked[places], []
        for series, name in zip(opened.tolist(), self.names(opened), strict=True):
            title = f"{name}: scaled error {rounded(self.errors[series])}{roles.get(series, '')}"
            drawn.append(charts.forecasts(numbers.get(name, series), title))
        return [Gallery("Series", drawn)], opened.tolist()
