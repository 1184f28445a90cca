"""Why the next decision is what it is."""

from collections.abc import Sequence

import numpy as np

from hannan.engine.arrays import Floats
from hannan.errors import listing
from hannan.report.blocks import Bars, Block, Line, Lines, Table
from hannan.report.picks import Picks
from hannan.report.records import ReplayRecord
from hannan.report.text import BLANK, counted, ordinal, percent, rounder
from hannan.report.views import RECENT, Contest, known_means, measure

_DRAWN_ROUNDS, _MOST_DRAWN, _MOST_RIVALS, _MOST_PICKS, _LEAST_TRUST = 40, 4, 8, 5, 0.05


def evidence(picks: Picks) -> list[Block]:
    result, readings = picks.result, picks.result.readings()
    known = max(len(readings.values) - result.delay, 0)
    rows = slice(max(known - _DRAWN_ROUNDS, 0), known)
    contest = picks.view.contest(result, readings, rows, picks.actions)
    if contest is None:
        return []
    if result.feedback == "chosen":
        return [*_by_estimates(picks, contest), *picks.key()]
    if not known:
        return ["No round of this input had reached the rule yet.", *picks.key()]
    return [*_by_readings(picks, contest, readings.rounds[rows]), *picks.key()]


def method(result: ReplayRecord) -> list[str]:
    ranked = sorted(result.trust.items(), key=lambda each: -each[1])
    if not (ways := [each for each in ranked if each[1] >= _LEAST_TRUST]):
        return []
    now = "; ".join(f"{share:.0%} of the time {way}" for way, share in ways)
    return [
        f"The rule, {result.rule}, tries {len(ranked)} ways of choosing, and follows those that "
        f"have done best. For now it takes {ways[0][0] if len(ways) == 1 else now}."
    ]


class _Standings:
    """Each contender's place by some measures, among those that are open."""

    def __init__(self, picks: Picks, contest: Contest, measures: list[Floats]) -> None:
        self.picks, self.names, result = picks, contest.names, picks.result
        numbers = {name: i for i, name in enumerate(contest.names)}
        self.coming = [numbers[name] for name in picks.coming]
        closed = set(result.closed)
        self.closed = {numbers[str(each)] for each in closed if not picks.actions}
        for name, action in picks.actions.items():
            if closed & set(getattr(action, "edges", ())):
                self.closed.add(numbers[name])
        costs = np.array(measures) * (-1 if result.maximize else 1)
        self.costs = np.where(np.isnan(costs), np.inf, costs)
        self.is_open = ~np.isin(np.arange(len(numbers)), list(self.closed))

    def place(self, by: int, which: int) -> str:
        costs, own = self.costs[by][self.is_open], self.costs[by, which]
        place = int((costs < own).sum()) + 1
        return "joint " * int((costs == own).sum() > 1) + ("best" if place == 1 else ordinal(place))

    def listed(self, by: int) -> list[int]:
        """The next, the leader by each measure, and then the best by one."""
        leaders = self.costs.argmin(axis=1).tolist()
        ranked = np.argsort(self.costs[by], kind="stable")[:_MOST_RIVALS].tolist()
        coming = self.coming[:_MOST_RIVALS]
        every = list(dict.fromkeys([*coming, *leaders, *ranked]))
        return every[: max(_MOST_RIVALS, len(coming) + len(leaders))]

    def tag(self, which: int) -> str:
        return "next" if which in self.coming else "closed" if which in self.closed else ""

    def title(self, which: int) -> str:
        return self.names[which] + f" ({self.tag(which)})" * bool(self.tag(which))

    def field(self) -> str:
        noun, count = self.picks.result.space.action_noun, int(self.is_open.sum())
        if self.picks.actions:
            return f"the {counted(count, 'open ' * bool(self.closed) + noun)} below"
        return counted(count, "open " * bool(self.closed) + "option")

    def verdict(self, sentences: list[str]) -> str:
        if self.closed and self.is_open.sum() == 1 and self.coming:  # the best of one says nothing
            noun = self.picks.result.space.action_noun + " below" * bool(self.picks.actions)
            return f"Every {noun} but {self.names[self.coming[0]]} is closed."
        return f"Of {self.field()}, {' '.join(sentences)}"

    def cut(self, shown: int) -> list[str]:
        rest = len(self.names) - shown
        return [f"Not shown: {counted(rest, 'other option')}."] if rest else []


def _by_readings(picks: Picks, contest: Contest, rounds: Sequence[int]) -> list[Block]:
    result, recent = picks.result, contest.recent[-RECENT:]
    measures = [recent[-1], known_means(recent), contest.means]
    standings = _Standings(picks, contest, measures)
    listed, spans = standings.listed(by=1), ["in the latest round", f"over the last {len(recent)}"]
    spans.append(f"over all {result.rounds:,}")
    show = rounder(np.array(measures)[:, listed].ravel().tolist())
    sentences = []
    for which in standings.coming[:_MOST_PICKS]:
        places = [
            f"{standings.place(by, which)} {span} ({show(values[which])})"
            if np.isfinite(values[which])
            else f"without a reading {span}"
            for by, (span, values) in enumerate(zip(spans, measures, strict=True))
        ]
        sentences.append(f"{contest.names[which]} was {places[0]}, {places[1]} and {places[2]}.")
    blanks = np.isnan(recent).sum(axis=0)
    counts_blanks = bool(blanks[listed].any())
    rows = [
        [
            standings.title(i),
            *(show(each[i]) for each in measures),
            *[f"{blanks[i]}"] * counts_blanks,
        ]
        for i in listed
    ]
    header = ["", "Latest", f"Mean of last {len(recent)}", "Mean of all"]
    header += [f"Blanks in last {len(recent)}"] * counts_blanks
    lines = [
        Line(standings.title(i), np.asarray(rounds), contest.recent[:, i], hidden=at >= _MOST_DRAWN)
        for at, i in enumerate(listed)
    ]
    chart = Lines(
        f"The {measure(result)} in the last {counted(len(contest.recent), 'round')}",
        lines,
        timeline=picks.timeline,
        linked=False,
        calm=True,
        note="In these sums a blank counts as the reading before it." * bool(picks.actions),
    )
    marked = [at for at, i in enumerate(listed) if i in standings.coming]
    return [
        standings.verdict(sentences),
        Table(header, rows, marked=marked, folds=True),
        *standings.cut(len(listed)),
        *[chart] * (len(contest.recent) > 1),
    ]


def seen_means(picks: Picks, option: int) -> tuple[Floats, Floats]:
    """The rounds in which an option was picked, and after each its mean and 95% interval."""
    history = picks.history
    rows = np.flatnonzero(
        history.picks[: max(len(history.picks) - picks.result.delay, 0)] == option
    )
    costs, counts = history.costs[rows], np.arange(1, len(rows) + 1)
    shifted = costs - costs[:1]
    with np.errstate(all="ignore"):
        means = shifted.cumsum() / counts
        margins = 1.96 * np.sqrt(((shifted**2).cumsum() / counts - means**2).clip(0) / (counts - 1))
    return np.asarray(rows + picks.timeline.first, float), costs[:1] + np.array(
        [means, means - margins, means + margins]
    )


def _by_estimates(picks: Picks, contest: Contest) -> list[Block]:
    result, estimates = picks.result, contest.estimates
    whose = (
        "The rule goes by its estimate of each, and now and then tries those that it is unsure of."
    )
    if result.context:
        whose = "Each estimate is of the contexts in which it was picked, so they are no ranking."
    if estimates is None and result.space.one_hot:
        estimates = np.full((3, len(contest.names)), np.nan)
        for option in np.unique(picks.history.picks).tolist():
            if (found := seen_means(picks, option)[1]).size:
                estimates[:, option] = found[:, -1]
        whose = f"{result.rule} draws at random, favouring what has done well. The estimates here "
        whose += "are plain means of what it has seen."
    if estimates is None:
        return [
            f"{result.rule} draws at random, favouring what has done well, and keeps no estimates."
        ]
    standings, (means, lows, highs) = _Standings(picks, contest, [estimates[0]]), estimates
    listed = sorted(standings.listed(by=0), key=lambda i: standings.costs[0, i])
    show, sentences = rounder(estimates[:, listed].ravel().tolist()), []
    for i in standings.coming[:_MOST_PICKS]:
        name, place = contest.names[i], standings.place(0, i)
        sentences.append(
            f"{name} has the {place} estimate ({show(means[i])})."
            if np.isfinite(means[i])
            else f"{name} has no estimate yet, so it is tried."
        )
    leader = next((i for i in listed if standings.is_open[i]), listed[0])
    behind = all(standings.costs[0, leader] < standings.costs[0, i] for i in standings.coming)
    if behind and not result.context and np.isfinite(means[standings.coming]).any():
        sentences.append(
            f"By the estimates {contest.names[leader]} is ahead ({show(means[leader])}), so the "
            "next pick is a trial, or an answer to the very latest results."
        )
    close = (lows <= highs[leader]) & (highs >= lows[leader]) & standings.is_open
    ranked = np.argsort(standings.costs[0], kind="stable")
    if rivals := [contest.names[i] for i in ranked if close[i] and i != leader]:
        sentences.append(
            f"The interval of {contest.names[leader]} overlaps with {listing(rivals, most=4)}."
        )
    spans = [
        f"{show(lows[i])} to {show(highs[i])}" if lows[i] == lows[i] else BLANK for i in listed
    ]
    rows = [
        [standings.title(i), percent(picks.share(contest.names[i])), show(means[i]), span]
        for i, span in zip(listed, spans, strict=True)
    ]
    marked = [at for at, i in enumerate(listed) if i in standings.coming]
    chart = Bars(
        f"The estimated {measure(result)} now, with its 95% interval",
        [contest.names[i] for i in listed],
        means[listed].tolist(),
        marked=marked,
        tags={at: standings.tag(i) for at, i in enumerate(listed) if standings.tag(i)},
        intervals=list(zip(lows[listed], highs[listed], strict=True)),
        note="The intervals are a guide, and no test: the traffic followed the results.",
    )
    return [
        f"{whose} {standings.verdict(sentences)}",
        Table(["", "Traffic", "Estimate", "95% interval"], rows, marked=marked, folds=True),
        *standings.cut(len(listed)),
        chart,
    ]
