"""The charts of a combination's rows."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from hannan.engine.arrays import Floats, Ints
from hannan.report.blocks import Band, Block, Line, Lines, Shares
from hannan.report.records import CombinationRecord, Event, ForecastRows
from hannan.report.text import counted, percent
from hannan.report.thinning import stretch_edges, stretch_numbers
from hannan.report.timeline import Timeline
from hannan.report.views import known_means

_MOST_STRIPS, _MOST_MODELS, _USUAL_LEVELS, _COVERAGE_STRETCHES = 10, 40, (50, 80, 95), 30
_ROWS_A_COVERAGE = 50


class ForecastCharts:
    """The series of a panel, and the windows of a backtest, share one axis of steps."""

    def __init__(
        self, results: Sequence[CombinationRecord], tables: Sequence[ForecastRows]
    ) -> None:
        self.first, self.own = results[0], tables[0]
        self.tables = dict(zip((each.rule for each in results), tables, strict=True))
        table, order = self.own.table, self.own.order
        self.is_panel, self.steps = len(order.starts) > 2, np.empty(len(order.rows), np.int64)
        """Each row's step, from 0, in the table's own order."""
        self.steps[order.rows] = np.arange(len(order.rows))
        labelled: Ints | None = order.rows
        if self.is_panel or order.cutoffs is not None:
            times = order.positions() if order.times is None else order.times
            _, firsts, self.steps[order.rows] = np.unique(
                times, return_index=True, return_inverse=True
            )
            labelled = None if order.times is None else order.rows[firsts]
        self.count = int(self.steps.max()) + 1
        labels = None if table.times is None or labelled is None else table.times.gather(labelled)
        self.timeline = Timeline(1, self.count, labels, events=self._events())

    def _events(self) -> list[Event]:
        table, spans = self.own.table, {}
        blanks = np.isnan(table.values)
        for name, blank in zip(table.experts, blanks.T, strict=True) if blanks.any() else ():
            if len(steps := self.steps[~blank]):
                spans[str(name)] = int(steps.min()) + 1, int(steps.max()) + 1
        first = min((start for start, _ in spans.values()), default=0)
        last = max((end for _, end in spans.values()), default=0)
        revised = np.asarray(self.own.revised, np.int64)
        of = [""] * len(revised) if table.series is None else table.series.gather(revised).to_list()
        return [
            *(Event(start, "joined", name) for name, (start, _) in spans.items() if start > first),
            *(Event(end + 1, "left", name) for name, (_, end) in spans.items() if end < last),
            *(
                Event(step + 1, "revised", "the outcome" + f" of {name}" * (name != ""))
                for step, name in zip(self.steps[revised].tolist(), of, strict=True)
            ),
        ]

    @cached_property
    def _plain_losses(self) -> Floats:
        return self.own.losses(known_means(self.own.table.values.T))

    @cached_property
    def _scales(self) -> Floats:
        """For each row, one over the plain mean's loss on its whole series."""
        series, losses = self.own.order.series_of_rows(), self._plain_losses
        sums = np.bincount(series, np.where(np.isfinite(losses), losses, 0.0))
        return np.asarray(
            (1 / np.where(sums > 0, sums, np.inf) / max(int(np.count_nonzero(sums)), 1))[series]
        )

    def regret(self) -> list[Lines]:
        first, table = self.first, self.own.table
        if first.best_expert not in table.experts:
            return []
        title = f"Extra loss so far over {first.best_expert}, the best model in the end"
        theirs = self.own.losses(table.values[:, table.experts.index(first.best_expert)])
        note, scales, lines = "Below zero is ahead of it.", np.ones(1), []
        if self.is_panel:
            title = "Extra loss so far over the plain mean, in % of its whole loss"
            theirs, scales, note = (
                self._plain_losses,
                100 * self._scales,
                f"{note} All series count alike.",
            )
        if np.isnan(theirs).all():  # a flat line would say that they did equally well
            return []
        for rule, each in self.tables.items():
            with np.errstate(all="ignore"):
                gaps = np.nan_to_num(each.losses(each.combined) - theirs, posinf=0.0, neginf=0.0)
                totals = np.bincount(self.steps, gaps * scales).cumsum()
            lines.append(Line(rule, np.arange(1, self.count + 1), totals))
        return [Lines(title, lines, timeline=self.timeline, note=note)]

    def weights(self) -> list[Block]:
        if self.own.weights is None:
            return []
        edges, weights = stretch_edges(self.count), self.own.weights()
        stretches, known = stretch_numbers(edges)[self.steps], ~np.isnan(weights).all(axis=1)
        sums = np.array([np.bincount(stretches, np.nan_to_num(each)) for each in weights.T])
        ranked = np.argsort(-np.abs(sums).sum(axis=1), kind="stable")
        top, rest = ranked[:_MOST_STRIPS], ranked[_MOST_STRIPS:]
        names = [str(self.own.table.experts[i]) for i in top]
        if len(rest):
            names.append(f"{len(rest):,} more together")
        strips = np.array([*sums[top], *[sums[rest].sum(axis=0)] * bool(len(rest))])
        with np.errstate(all="ignore"):
            shares = strips / np.bincount(stretches, known)
        tags = dict(enumerate(map(percent, (strips.sum(axis=1) / max(known.sum(), 1)).round(3))))
        title = f"The weights of {self.first.rule}" + ", as means over the series" * self.is_panel
        note = "Beside each name is its mean over all the weights drawn, whatever the zoom."
        note += " The earliest weights are no longer kept." * (not known.all())
        return [Shares(title, names, edges + 1, shares, self.timeline, tags, note)]

    def _drawn(self, series: int) -> tuple[Ints, Ints, bool]:
        """A series' rows, the same with -1 between overlapping windows, and whether any overlap."""
        order = self.own.order
        rounds = slice(*order.starts[series : series + 2])
        rows = order.rows[rounds]
        if order.cutoffs is None or (np.diff(self.steps[rows]) > 0).all():
            return rows, rows, False
        return rows, np.insert(rows, np.flatnonzero(np.diff(order.cutoffs[rounds])) + 1, -1), True

    def _x(self, pieces: Ints) -> Ints:
        """A gap stands where the window before it ended."""
        return np.asarray(self.steps[np.where(pieces < 0, np.roll(pieces, 1), pieces)] + 1)

    def forecasts(self, series: int, title: str) -> Lines:
        own, table, (rows, pieces, overlap) = self.own, self.own.table, self._drawn(series)
        x, weights = self._x(pieces), self.first.weights

        def along(values: Floats) -> Floats:
            return np.where(pieces < 0, np.nan, values[pieces])

        by_time = rows[np.lexsort((np.isnan(table.actuals[rows]), self.steps[rows]))]
        once = by_time[np.diff(self.steps[by_time], prepend=-1) > 0]
        lines = [
            Line(rule, x, along(each.combined), hidden=each is not own, windows=overlap)
            for rule, each in self.tables.items()
        ]
        lines.insert(1, Line("outcome", self.steps[once] + 1, table.actuals[once], truth=True))
        models = sorted(
            range(len(table.experts)), key=lambda k: -abs(weights.get(table.experts[k], 0))
        )
        lines += [
            Line(str(table.experts[k]), x, along(table.values[:, k]), hidden=True)
            for k in sorted(models[:_MOST_MODELS])
        ]
        notes = ["Windows overlap: each is a line of its own, and begins with a dot."] * overlap
        if len(models) > _MOST_MODELS:
            notes.append(f"Of {len(models):,} models, the {_MOST_MODELS} weightiest have lines.")
        sure = np.ones(len(x), bool) if own.calibrated is None else own.calibrated[pieces]
        if not sure[pieces >= 0].all():
            notes.append("Intervals that had no past errors to go on are left out.")
        bands = [
            Band(
                f"{level:g}% interval",
                x,
                *(np.where(sure, along(end), np.nan) for end in own.intervals[level]),
            )
            for level in self.levels
        ]
        return Lines(title, lines, timeline=self.timeline, bands=bands, note=" ".join(notes))

    @cached_property
    def levels(self) -> list[float]:
        """Those of the intervals that are drawn."""
        every = sorted(self.own.intervals)
        if len(every) <= len(_USUAL_LEVELS):
            return every
        return sorted({min(every, key=lambda each: abs(each - usual)) for usual in _USUAL_LEVELS})

    def errors(self) -> Lines:
        (_, pieces, overlap), own = self._drawn(0), self.own
        errors = np.where(pieces < 0, np.nan, (own.combined - own.table.actuals)[pieces])
        line = Line(self.first.rule, self._x(pieces), errors, windows=overlap)
        return Lines("Each error: the forecast less the outcome", [line], timeline=self.timeline)

    def coverage(self) -> list[Block]:
        own, actuals, lines = self.own, self.own.table.actuals, []
        counts = ~np.isnan(actuals + own.combined) & (
            True if own.calibrated is None else own.calibrated
        )
        count = min(_COVERAGE_STRETCHES, int(counts.sum()) // _ROWS_A_COVERAGE, self.count)
        if not self.levels or count < 2:
            return []
        edges = stretch_edges(self.count, count)
        stretches, x = stretch_numbers(edges)[self.steps], (edges[:-1] + edges[1:] + 1) / 2
        for level in self.levels:
            low, high = own.intervals[level]
            hits = np.bincount(stretches, counts & (low <= actuals) & (actuals <= high))
            with np.errstate(all="ignore"):
                lines.append(
                    Line(f"{level:g}% interval", x, 100 * hits / np.bincount(stretches, counts))
                )
        aims = [
            Line(f"{each:g}%", [1, self.count], [each] * 2, reference=True) for each in self.levels
        ]
        points = len(np.unique(stretches[counts]))
        note = f"Each point is of about {counted(round(counts.sum() / points), 'outcome')}."
        title = "The outcomes within each interval, in %"
        return [Lines(title, [*lines, *aims], timeline=self.timeline, note=note)]

    def by_horizon(self) -> list[Block]:
        order = self.own.order
        if order.cutoffs is None:
            return []
        opens, rounds = (
            np.diff(order.cutoffs, prepend=order.cutoffs[0] - 1) != 0,
            np.arange(len(order.rows)),
        )
        opens[order.starts[:-1]] = True
        ahead: Any = np.empty(len(rounds), np.int64)
        ahead[order.rows] = rounds - np.maximum.accumulate(rounds * opens)
        if not ahead.any():
            return []
        x, lines = np.arange(1, ahead.max() + 2), []
        for rule, each in self.tables.items():
            losses = each.losses(each.combined), self._plain_losses
            known = np.isfinite(losses).all(axis=0)
            ours, theirs = (
                np.bincount(ahead, np.where(known, part, 0) * self._scales) for part in losses
            )
            with np.errstate(all="ignore"):
                lines.append(Line(rule, x, 100 * ours / theirs))
        lines.append(Line("plain mean", x[[0, -1]], [100, 100], reference=True))
        return [Lines("The loss by steps ahead, in % of the plain mean's", lines, "Steps ahead")]
