"""The charts of a combination that run over time."""

from collections.abc import Sequence

import numpy as np

from hannan.engine.arrays import Floats, Ints
from hannan.forecasting.combination import Combination
from hannan.forecasting.losses import Loss
from hannan.forecasting.tabled import Tabled
from hannan.report import Block, Line, Lines, Shares
from hannan.report.thinning import stretch_edges
from hannan.result.reporting.timelines import namer

_MOST_STRIPS, _LATEST = 10, 200


class Timeline:
    """The rows in order of time. The series of a panel share one axis."""

    def __init__(self, results: Sequence[Tabled]) -> None:
        self.results, self.first = results, results[0]
        table, order = self.first.table, self.first.order
        self.rows, self.steps = order.rows, np.arange(len(order.rows))
        labelled: Ints | None = self.rows
        if len(order.starts) > 2:
            times = order.positions() if order.times is None else order.times
            _, firsts, self.steps = np.unique(times, return_index=True, return_inverse=True)
            labelled = None if order.times is None else self.rows[firsts]
        self.count = int(self.steps.max()) + 1
        unnamed = table.times is None or labelled is None
        self.names = None if unnamed else namer(table.times.gather(labelled))
        self.x_title = "Round" if unnamed else ""

    def regret(self) -> list[Block]:
        first, table = self.first, self.first.table
        if first.best_expert not in table.experts:
            return []
        loss, best = Loss(first.loss), table.values[:, table.experts.index(first.best_expert)]
        with np.errstate(all="ignore"):
            theirs, lines = loss.value(best, table.actuals), []
            for each in self.results:
                gaps = loss.value(each.combined, table.actuals) - theirs
                gaps[~(loss.scores(table.actuals) & np.isfinite(gaps))] = 0.0
                totals = np.bincount(self.steps, gaps[self.rows]).cumsum()
                lines.append(Line(each.rule, np.arange(1, self.count + 1), totals))
        title = (
            f"Behind {first.best_expert}, the best expert in the end (below zero is ahead of it)"
        )
        measure = f"Extra {first.loss} loss so far"
        chart = Lines(title, lines, self.x_title, measure, x_names=self.names)
        if len(self.rows) < first.rounds:
            return [chart, f"Charts show this file's {len(self.rows):,} of {first.rounds:,} rows."]
        return [chart]

    def weights(self) -> list[Block]:
        first = self.first
        if not isinstance(first, Combination):
            return []
        edges = stretch_edges(self.count)
        stretches = np.empty(len(self.rows), np.int64)
        stretches[self.rows] = np.arange(len(edges) - 1).repeat(np.diff(edges))[self.steps]
        weights = np.nan_to_num(first.round_weights(), copy=False)
        shares: Floats = np.array([np.bincount(stretches, each) for each in weights.T])
        shares /= np.bincount(stretches)
        ranked = np.argsort(-np.abs(shares).sum(axis=1), kind="stable")
        top, rest = ranked[:_MOST_STRIPS], ranked[_MOST_STRIPS:]
        names, strips = [str(first.experts[i]) for i in top], list(shares[top])
        if len(rest):
            names.append(f"mean of {len(rest):,} more")
            strips.append(shares[rest].mean(axis=0))
        title = f"The weights of {first.rule} over time"
        cuts = edges.astype(float) + 0.5
        return [Shares(title, names, cuts, np.array(strips), self.x_title, self.names)]

    def forecasts(self) -> list[Block]:
        first, order = self.first, self.first.order
        rows, table = order.rows[: order.starts[1]], first.table
        names = namer(None if table.times is None else table.times.gather(rows))
        x, x_title = np.arange(1, len(rows) + 1), "" if names else "Round"
        actuals, combined = table.actuals[rows], first.combined[rows]
        of = f" of the series {order.names[0]}" if len(order.starts) > 2 else ""
        latest = slice(-_LATEST, None)
        lines = [
            Line("outcome", x[latest], actuals[latest]),
            Line(first.rule, x[latest], combined[latest]),
        ]
        errors = [Line(first.rule, x, combined - actuals)]
        title, unit = f"The last {len(x[latest]):,} rounds{of}", str(table.actual_column)
        return [
            Lines(title, lines, x_title, unit, x_names=names),
            Lines(f"Each error{of}", errors, x_title, "Forecast less outcome", x_names=names),
        ]
