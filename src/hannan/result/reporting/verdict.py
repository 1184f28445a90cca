"""The head of a report: what to do next, and whether to trust it."""

from collections.abc import Sequence
from typing import Any

from hannan.report import Page
from hannan.report.blocks import Tone
from hannan.result.reporting.portraits import portrait_of
from hannan.result.summary import Summary
from hannan.result.words import figure, percent, settled


def head(results: Sequence[Summary[Any]]) -> Page:
    """It speaks of the first rule, and then says if another did better."""
    first = results[0]
    portrait, total = portrait_of(first.space), "reward" if first.maximize else "cost"
    promise, tone = _promise(first)
    sentences = [_outcome(first), promise]
    if first.blank_picks:
        sentences.append(
            f"In {first.blank_picks:,} of the rounds it was charged a filled-in value."
        )
    if len(results) > 1:
        winner = min(results, key=regret_of)
        if winner is first:
            sentences.append("No other rule tried did better.")
        else:
            sentences.append(
                f"Of the {len(results)} rules tried, {winner.rule} did best; its next "
                f"{first.space.action_noun} is {portrait.brief(winner.next)}."
            )
    figures = [
        (f"Total {total}", figure(first.total_cost)),
        ("Best in hindsight", figure(first.best_cost)),
        ("Regret", figure(regret_of(first))),
        ("Bound", figure(first.bound)),
    ]
    return Page(
        f"{first.rule} over {first.rounds:,} {portrait.round_noun}s, seed {first.seed}",
        f"Next: {portrait.brief(first.next)}",
        " ".join(sentences),
        (),
        tone,
        figures,
    )


def regret_of(result: Summary[Any]) -> float:
    return settled(result.regret, result.best_cost)


def _outcome(result: Summary[Any]) -> str:
    best = f"the best {'' if result.best_exact else 'known '}fixed {result.space.action_noun}"
    if not regret_of(result):
        return f"{result.rule} did as well as {best} in hindsight."
    verb, more = ("earned", result.regret < 0) if result.maximize else ("paid", result.regret > 0)
    gap = figure(abs(result.regret))
    if result.best_cost > 0:
        gap += f" ({percent(abs(result.regret) / result.best_cost)})"
    return f"{result.rule} {verb} {gap} {'more' if more else 'less'} than {best} in hindsight."


def _promise(result: Summary[Any]) -> tuple[str, Tone]:
    if result.bound is None:
        return "No theorem covers this run, so only its record speaks for the rule.", "neutral"
    bound = figure(result.bound)
    if settled(result.regret - result.bound, result.best_cost) > 0:
        expected = (result.expected_cost - result.best_cost) * (-1 if result.maximize else 1)
        return (
            f"Its regret is above the bound of {bound}, which is proved for the average over "
            f"the rule's coins and not for each draw. That average comes to {figure(expected)}."
        ), "warning"
    promise = f"Its regret is within the proved bound of {bound} on expected regret"
    if result.oblivious:
        promise += ", which holds if the costs do not react to the decisions"
    if result.bound > abs(result.best_cost):
        return (
            f"{promise}. The bound exceeds the best total itself, so it says little yet.",
            "neutral",
        )
    return f"{promise}.", "good"
