"""The report on one or more rules that ran on the same rounds."""

from collections.abc import Sequence
from dataclasses import replace

from hannan.errors import listing
from hannan.report import rounds
from hannan.report.blocks import Bars, Block, Chart, Page, Section, Table, Tone
from hannan.report.contexts import context_blocks
from hannan.report.parts import about, changes, versus
from hannan.report.picks import Picks
from hannan.report.reasons import evidence, method
from hannan.report.records import ReplayRecord
from hannan.report.rounds import regret_of
from hannan.report.text import counted, figure, percent, rounded, rounder, settled
from hannan.report.views import measure, view_of


def page(results: Sequence[ReplayRecord]) -> Page:
    first, top = results[0], head(results)
    picks, noun = Picks(first), first.space.action_noun
    over_time: list[Block] = [
        rounds.regret_chart(results, picks.timeline) or "This history has no record of regret.",
        rounds.cost_chart(picks),
        *picks.chart(),
        *rounds.estimate_chart(picks),
        *rounds.gap_charts(picks),
        *changes(picks.timeline),
    ]
    bounds = [f"Bound of {each.rule}: {each.bound_meaning}." for each in results]
    notes = [*first.notes, *bounds, f"To repeat it, give the seed {first.seed}."]
    sections = [
        Section(f"The next {noun}", picks.view.picture(results)),
        Section("Why", [*method(first), *(context_blocks if first.context else evidence)(picks)]),
        Section("Across all contexts", evidence(picks) if first.context else []),
        Section("Over time", over_time),
        Section("Rules compared", _comparison(results) if len(results) > 1 else []),
        Section("The best in hindsight", _hindsight(first)),
        Section("Filled readings", rounds.filled_table(first)),
        about(first.roles, notes, first.context.relevance if first.context else ()),
    ]
    return replace(top, sections=sections, summary=top.summary + _worth_of_context(first))


def first_chart(result: ReplayRecord) -> Chart:
    picks = Picks(result)
    return rounds.regret_chart([result], picks.timeline) or rounds.cost_chart(picks)


def _hindsight(result: ReplayRecord) -> list[Block]:
    if result.partial:
        return []
    view, mean = view_of(result.space), result.best_cost / result.rounds
    show = rounder([mean, result.total_cost / result.rounds])
    best = (
        f"Had one {result.space.action_noun} been kept throughout, the best would have been "
        f"{view.brief(result.best)}, at {show(mean)} a {view.round_noun}. {result.rule} had "
        f"{show(result.total_cost / result.rounds)}."
    )
    return [best, *view.hindsight(result)]


def _comparison(results: Sequence[ReplayRecord]) -> list[Block]:
    first = results[0]
    brief, ranked = view_of(first.space).brief, sorted(results, key=regret_of)
    upkeep, show = "Moves" if first.upkeep else "Switches", rounder(r.total_cost for r in results)
    header = ["Rule", "Next", "Regret", "Bound", "Reward" if first.maximize else "Cost", upkeep]
    rows = [
        [
            each.rule,
            brief(each.next),
            rounded(regret_of(each)),
            rounded(each.bound),
            show(each.total_cost),
            f"{each.upkeep.get('moves', each.switches):,}",
        ]
        for each in ranked
    ]
    names, regrets = [each.rule for each in ranked], list(map(regret_of, ranked))
    return [
        Bars("Regret at the end (less is better)", names, regrets, marked=[0]),
        Table(header, rows, "<<>>>>", folds=True),
    ]


def head(results: Sequence[ReplayRecord]) -> Page:
    """It speaks of the first rule, and then says if another did better."""
    first = results[0]
    view, show = view_of(first.space), rounder([first.total_cost, first.best_cost])
    promise, tone = _promise(first)
    sentences = [_outcome(first), promise]
    if len(results) > 1:
        winner = min(results, key=regret_of)
        sentences.append(
            "No other rule tried did better."
            if winner is first
            else f"Of the {len(results)} rules tried, {winner.rule} did best; its next "
            f"{first.space.action_noun} is {view.brief(winner.next)}."
        )
    figures = [(f"Total {measure(first)}", show(first.total_cost))]
    if not first.partial:
        figures += [
            ("Best in hindsight", show(first.best_cost)),
            ("Regret", rounded(regret_of(first))),
        ]
    figures.append(("Bound on regret", "none" if first.bound is None else rounded(first.bound)))
    return Page(
        f"{first.rule} over {counted(first.rounds, view.round_noun)}",
        f"Next: {view.brief(first.next)}",
        " ".join(sentences),
        (),
        tone,
        figures,
        _cautions(first),
    )


def _cautions(result: ReplayRecord) -> list[str]:
    found = []
    if result.context and (coming := result.context.coming):
        given = listing(
            f"{name} = {figure(value)}" if isinstance(value, float) else f"{name} = {value}"
            for name, value in coming.items()
        )
        found.append(f"This is for {given}.")
    elif result.context:
        found.append("This is for no context in particular. The picks for each are further down.")
    if result.closed:
        found.append(f"Closed for the next round: {listing(result.closed)}.")
    if result.feedback == "chosen":
        rest = " The rest of the table serves only to judge it." * (not result.partial)
        found.append(f"The rule saw only the results of its own picks.{rest}")
    if result.delay:
        found.append(f"The rule saw each result {counted(result.delay, 'round')} late.")
    if filled := sum(result.filled_by_name.values()):
        met = (
            f"met one in {counted(result.blank_picks, 'round')}"
            if result.blank_picks
            else "met none"
        )
        found.append(f"Filled in: {counted(filled, 'blank or failed reading')}. The picks {met}.")
    return found


def _worth_of_context(result: ReplayRecord) -> str:
    """It takes a second replay, so a notebook's summary goes without."""
    if not result.context or (without := result.context.cost_without()) is None:
        return ""
    return (
        f" With context the total was {versus(result.total_cost, without)} that of the same run "
        f"without, {rounder([result.total_cost, without])(without)}."
    )


def _outcome(result: ReplayRecord) -> str:
    noun, verb = result.space.action_noun, "earned" if result.maximize else "paid"
    if result.partial:
        return f"{result.rule} {verb} {rounded(result.total_cost / result.rounds)} a round."
    best = f"the best {'' if result.best_exact else 'known '}fixed {noun}"
    if not regret_of(result):
        return f"{result.rule} did as well as {best} in hindsight."
    more, gap = (result.regret > 0) != result.maximize, rounded(abs(result.regret))
    if result.best_cost > 0:
        gap += f" ({percent(abs(result.regret) / result.best_cost)})"
    return f"{result.rule} {verb} {gap} {'more' if more else 'less'} than {best} in hindsight."


def _promise(result: ReplayRecord) -> tuple[str, Tone]:
    if result.bound is None:
        return "No bound is proved for this run, so only its record speaks for it.", "neutral"
    bound, regret = f"the bound of {rounded(result.bound)}", "That difference, its regret, is"
    if result.partial:
        return f"Its regret, what it lost to the best fixed choice, has {bound}.", "neutral"
    if settled(result.regret - result.bound, result.best_cost) > 0:
        expected = (result.expected_cost() - result.best_cost) * (-1 if result.maximize else 1)
        return (
            f"{regret} above {bound}, which is on the average over its random draws. That "
            f"average comes to {rounded(expected)}."
        ), "warning"
    if result.bound_kind == "trivial":
        return f"{regret} within {bound}, which any rule would keep.", "neutral"
    if result.bound > abs(result.best_cost):
        return f"{regret} within {bound}, which is too wide to say much yet.", "neutral"
    return f"{regret} within {bound}.", "good"
