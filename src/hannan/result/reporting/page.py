"""The report on one or more rules that ran on the same rounds."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from hannan.report import Bars, Block, Chart, Page, Section, Table
from hannan.report.blocks import Namer
from hannan.result.reporting import timelines
from hannan.result.reporting.portraits import MOST_LISTED, portrait_of
from hannan.result.reporting.verdict import head, regret_of
from hannan.result.words import figure, percent

if TYPE_CHECKING:
    from hannan.result.replayed import Result, Rounds


def page(results: Sequence["Result[Any]"], history: "Rounds | None" = None) -> Page:
    """`history` has all the rounds of a state, where the result has only those of one file."""
    first = results[0]
    portrait, noun = portrait_of(first.space), first.space.action_noun
    rounds, names = history or first._rounds, _namer(first)
    costs = -rounds.paid if first.maximize else rounds.paid
    nexts = {each.rule: each.next for each in results}
    choices = timelines.choice_blocks(first, *first._history(rounds), names)
    best = (
        f"The best fixed {noun} was {portrait.brief(first.best)}, with a total of "
        f"{figure(first.best_cost)}, or {figure(first.best_cost / first.rounds)} a "
        f"{portrait.round_noun}."
    )
    sections = [
        Section(f"The next {noun}", portrait.picture(nexts, first.best)),
        Section("Regret over time", _regret(results, names)),
        Section("Rules compared", _comparison(results) if len(results) > 1 else []),
        Section(
            f"{portrait.round_noun.capitalize()} by {portrait.round_noun}",
            [*choices, timelines.cost_chart(first, costs, names)],
        ),
        Section("The best in hindsight", [best, *portrait.hindsight(first)]),
        Section("Filled readings", _filled(first)),
        Section("Notes", [*first.notes, *_tuning(results)]),
    ]
    return replace(head(results), sections=sections)


def first_chart(result: "Result[Any]") -> Chart:
    names = _namer(result)
    return timelines.regret_chart([result], names) or timelines.cost_chart(
        result, result.costs, names
    )


def _namer(result: "Result[Any]") -> Namer | None:
    """A file's labels serve only if its rows are all the rounds, in their order."""
    numbers, labels = result._rounds.numbers, result._table.labels
    whole = numbers is None or (
        len(numbers) == result.rounds and (numbers[1:] > numbers[:-1]).all()
    )
    return timelines.namer(labels if whole else None)


def _regret(results: Sequence["Result[Any]"], names: Namer | None) -> list[Block]:
    chart = timelines.regret_chart(results, names)
    if chart is None:
        return ["This history keeps no regret but the latest. Replay its rounds to see the curve."]
    if any(line.hidden for line in chart.lines):
        return [chart, "Bounds that would crowd the chart are off. Click a name to show one."]
    return [chart]


def _comparison(results: Sequence["Result[Any]"]) -> list[Block]:
    first = results[0]
    brief, ranked = portrait_of(first.space).brief, sorted(results, key=regret_of)
    upkeep = "Moves" if first.upkeep else "Switches"
    header = ["Rule", "Regret", "Bound", "Reward" if first.maximize else "Cost", upkeep, "Next"]
    rows = [
        [
            each.rule,
            figure(regret_of(each)),
            "*" * (each.oblivious and each.bound is not None) + figure(each.bound),
            figure(each.total_cost),
            figure(each.upkeep.get("moves", each.switches)),
            brief(each.next),
        ]
        for each in ranked
    ]
    names, regrets = [each.rule for each in ranked], list(map(regret_of, ranked))
    blocks: list[Block] = [
        Bars("Regret at the end (less is better)", names, regrets, marked=[0]),
        Table(header, rows, "<>>>><"),
    ]
    if any(row[2].startswith("*") for row in rows):
        blocks.append("* This bound holds if the costs do not react to the decisions.")
    return blocks


def _filled(result: "Result[Any]") -> list[Block]:
    if not result.filled:
        return []
    counts = sorted(result.filled_by_name.items(), key=lambda each: -each[1])
    rows = [[str(name), f"{n:,}", percent(n / result.rounds)] for name, n in counts[:MOST_LISTED]]
    if rest := counts[MOST_LISTED:]:
        rows.append([f"{len(rest):,} more", f"{sum(n for _, n in rest):,}", ""])
    return [
        f"Blank or failed readings: {result.filled:,}. Rounds in which {result.rule} picked one: "
        f"{result.blank_picks:,}. All totals count the values filled in.",
        Table([result.space.noun.capitalize(), "Filled", "Of the rounds"], rows),
    ]


def _tuning(results: Sequence["Result[Any]"]) -> list[str]:
    return [
        f"Tuning of {each.rule}: {', '.join(f'{k} {figure(v)}' for k, v in each.tuning.items())}."
        for each in results
        if each.tuning
    ]
