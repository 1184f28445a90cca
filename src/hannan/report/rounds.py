"""The charts of decisions that run over the rounds."""

from collections.abc import Sequence

import numpy as np

from hannan.engine.arrays import Bools, Floats, Ints
from hannan.report.blocks import Block, Line, Lines, Shares, Table
from hannan.report.picks import MOST_STRIPS, Picks
from hannan.report.reasons import seen_means
from hannan.report.records import ReplayRecord
from hannan.report.text import counted, percent, settled
from hannan.report.thinning import stretch_edges
from hannan.report.timeline import Timeline
from hannan.report.views import MOST_LISTED, measure

_MEANS, _MOST_ESTIMATES = 40, 3
_DWARFED = 20
"""A bound so many times the regret would flatten its line, and so starts hidden."""


def regret_of(result: ReplayRecord) -> float:
    return settled(result.regret, result.best_cost)


def regret_chart(results: Sequence[ReplayRecord], timeline: Timeline) -> Lines | None:
    regrets, bounds = [], []
    for each in results:
        if each.partial or (curve := each.curve()) is None:
            return None
        rounds = [*curve.rounds, each.rounds]
        regrets.append(Line(each.rule, rounds, [*curve.regrets, regret_of(each)]))
        proved = np.array([*curve.bounds, each.bound], float)
        if np.isfinite(proved[1:]).any():
            bounds.append((each.rule, rounds, proved))
    reach = _DWARFED * max(np.abs(each.y).max() for each in regrets)
    references = [
        Line(
            f"bound of {rule}",
            rounds,
            proved,
            reference=True,
            hidden=rule != results[0].rule or 0 < reach < np.nanmax(proved),
        )
        for rule, rounds, proved in bounds
    ]
    checkpoints = len(np.asarray(regrets[0].x)) - 1
    sampled = f" It is measured at {counted(checkpoints, 'point')}." * (
        checkpoints < results[0].rounds
    )
    return Lines(
        f"Regret: how far behind the best fixed {results[0].space.action_noun} so far",
        [*regrets, *references],
        timeline=timeline,
        note=f"Below zero is ahead of it.{sampled}",
    )


def cost_chart(picks: Picks) -> Lines:
    result, costs, timeline = picks.result, picks.history.costs, picks.timeline
    count, first, noun = len(costs), timeline.first, timeline.noun
    rounds = np.arange(first, first + count, dtype=float)
    lines = [Line(f"each {noun}", rounds, costs, faint=count > 4 * _MEANS)]
    if lines[0].faint:
        edges = stretch_edges(count, _MEANS)
        means = np.add.reduceat(costs, edges[:-1]) / np.diff(edges)
        middles = first + (edges[:-1] + edges[1:]) // 2
        lines.append(Line(f"mean over {counted(round(count / _MEANS), noun)}", middles, means))
    if not result.partial:
        level, name = [result.best_cost / result.rounds] * 2, result.space.action_noun
        lines.append(Line(f"mean of the best fixed {name}", rounds[[0, -1]], level, reference=True))
    return Lines(f"The {measure(result)} of {result.rule}", lines, timeline=timeline, calm=True)


def estimate_chart(picks: Picks) -> list[Block]:
    """Those of the next and the busiest options, or of the next route's dearest roads."""
    result, space = picks.result, picks.result.space
    if result.feedback != "chosen":
        return []
    curve, now = result.curve(), result.estimates()
    numbers = {str(name): i for i, name in enumerate(space.names)}
    names = list(dict.fromkeys([*picks.coming, *(name for name, _ in picks.rounds.most_common())]))
    if picks.actions:
        edges = getattr(result.next, "edges", space.names) if now is not None else ()
        names = sorted(map(str, edges), key=lambda name: -np.nan_to_num(now[0, numbers[name]]))  # type: ignore[index]
    tracks: dict[str, tuple[Floats, Floats]] = {}
    if curve and curve.estimates and now is not None:
        rounds, every = np.array([*curve.rounds[1:], result.rounds], float), [*curve.estimates, now]
        for name in names[:MOST_STRIPS]:
            tracks[name] = rounds, np.array([each[:, numbers[name]] for each in every]).T
        title, note = "The rule's estimate", f"They are taken at {counted(len(rounds), 'point')}."
    elif space.one_hot:
        tracks = {name: seen_means(picks, numbers[name]) for name in names[:MOST_STRIPS]}
        title, note = "The mean so far", "Each is of the rounds in which that option was picked."
    tracks = {name: each for name, each in tracks.items() if np.isfinite(each[1][0]).any()}
    lines = [
        Line(name, rounds, mean, (low, high), hidden=at >= _MOST_ESTIMATES)
        for at, (name, (rounds, (mean, low, high))) in enumerate(tracks.items())
    ]
    if not lines:
        return []
    if len(lines) < len(space.names):
        dearest = "the dearest" + " on the next route" * hasattr(result.next, "edges")
        busiest = "the next and " * (names[0] in tracks) + "the most picked"
        which = dearest if picks.actions else busiest
        note += f" Of {counted(len(space.names), space.noun)}, {len(lines)} have a line: {which}."
    title += f" of each {space.noun}'s {measure(result)}, with its 95% interval"
    return [Lines(title, lines, timeline=picks.timeline, calm=True, note=note)]


def gap_charts(picks: Picks) -> list[Block]:
    """When something was closed, and when it had no reading."""
    result, blocks = picks.result, []
    readings, names = result.readings(), result.space.names
    if readings.closed is not None and readings.closed.any():
        counts = readings.closed.sum(axis=0)
        worst = np.argsort(-counts, kind="stable")[: min(MOST_STRIPS, np.count_nonzero(counts))]
        total = int(np.count_nonzero(counts))
        blocks.append(_strips("Closed", picks, worst, readings.closed[:, worst], total))
    if filled := result.filled_by_name:
        ranked = sorted(filled, key=lambda name: -filled[name])[: MOST_STRIPS // 2]
        worst = np.array([names.index(name) for name in ranked])
        flags = np.isnan(readings.take(slice(None), worst))
        blocks.append(_strips("Blank or failed", picks, worst, flags, len(filled)))
    return list(blocks)


def _strips(what: str, picks: Picks, coordinates: Ints, flags: Bools, total: int) -> Shares:
    result, timeline = picks.result, picks.timeline
    edges = stretch_edges(timeline.last - timeline.first + 1) + timeline.first
    rounds = result.readings().rounds
    numbers = np.arange(rounds.start, rounds.stop) if isinstance(rounds, range) else rounds
    stretches, count = np.searchsorted(edges, numbers, "right") - 1, len(edges) - 1
    sums = np.array([np.bincount(stretches, each, count) for each in flags.T])
    with np.errstate(all="ignore"):
        shares = sums / np.bincount(stretches, minlength=count)
    notes = [f"These are the commonest {len(sums)} of {total:,}."] * (total > len(sums))
    notes += ["Only the rounds of this input are known."] * (len(rounds) < result.rounds)
    return Shares(
        f"{what}, and so {'not to be picked' if what == 'Closed' else 'filled in'}",
        [str(result.space.names[i]) for i in coordinates.tolist()],
        edges,
        shares,
        timeline,
        dict(enumerate(map(percent, sums.sum(axis=1) / len(rounds)))),
        " ".join(notes),
    )


def filled_table(result: ReplayRecord) -> list[Block]:
    if not result.filled_by_name:
        return []
    counts = sorted(result.filled_by_name.items(), key=lambda each: -each[1])
    rows = [[str(name), f"{n:,}", percent(n / result.rounds)] for name, n in counts[:MOST_LISTED]]
    if rest := counts[MOST_LISTED:]:
        rows.append([f"{len(rest):,} more", f"{sum(n for _, n in rest):,}", ""])
    return [
        "Totals, and means over all rounds, count the values that were filled in.",
        Table([result.space.noun.capitalize(), "Filled", "Of the rounds"], rows),
    ]
