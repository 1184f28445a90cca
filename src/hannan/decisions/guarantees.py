"""Which bound a run has, and what it says."""

from collections.abc import Callable
from math import inf, isfinite, nan
from typing import Any, Literal, NamedTuple, cast

from hannan.decisions.config import Config
from hannan.decisions.loop import Loop
from hannan.errors import Option
from hannan.spaces.base import Space

BoundKind = Literal["run", "mean", "sampled", "certificate", "trivial"]

OBLIVIOUS = "if the costs do not react to the decisions"
_MEANINGS = {
    "run": "proved on this run for {expected}",
    "mean": "proved for expected regret",
    "sampled": "varies with the seed, and its mean is proved for expected regret",
    "certificate": "on this run's regret, with 95% confidence at all rounds together",
    "trivial": "the trivial one on this run's regret, as the theorem's is larger",
}


class Guarantee(NamedTuple):
    """The numbers are NaN, and the kind None, where no theorem applies."""

    bound: float
    kind: BoundKind | None
    theorem_bound: float


def guarantee(loop: Loop, space: Space[Any], config: Config) -> Guarantee:
    """After `Loop.find_bound`: the theorem's bound, or the trivial one if that is less."""
    if loop.bound != loop.bound:
        return Guarantee(nan, None, nan)
    trivial = max(0.0, _trivial_bound(loop, space, config))
    if trivial < loop.bound:
        return Guarantee(trivial, "trivial", loop.bound)
    if not isfinite(loop.bound):
        return Guarantee(nan, None, nan)
    kind = "sampled" if loop.policy.bound_kind == "mean" and loop.lag_cost else None
    return Guarantee(loop.bound, cast(BoundKind, kind or loop.policy.bound_kind), loop.bound)


def _trivial_bound(loop: Loop, space: Space[Any], config: Config) -> float:
    """The regret of the worst decisions; with chosen feedback, also what was paid."""
    worst = loop.worst_cost - loop.best_cost if loop.worst_cost < inf else loop.spreads
    low = loop.policy.assumed_range[0]
    if config.feedback == "full" or not (space.most_ones and isfinite(low)):
        return inf if loop.partial else worst
    floor = min(low, 0.0) * space.most_ones * (loop.turn.number - loop.unsettled)
    return min(inf if loop.partial else worst, loop.total_cost - floor)


def meaning(kind: BoundKind, oblivious: bool, maximize: bool) -> str:
    expected = "the best less the expected reward" if maximize else "expected cost less the best"
    assumption = f", {OBLIVIOUS}" * (oblivious and kind != "trivial")
    return _MEANINGS[kind].format(expected=expected) + assumption


def absence(space: Space[Any], config: Config, spell: Callable[[Option], str]) -> str:
    """Why there is no bound and, if a setting would give one, which."""
    if config.feedback == "chosen" and space.one_hot:
        if config.explore:
            values = "rewards of at most 1" if config.maximize else "costs of at least 0"
            values = "readings within the range" if config.cost_range else values
            cure = f", or else {spell(Option('cost_range'))}" * (not config.cost_range)
            return f"a bound needs fixed options, its own decisions, and {values}{cure}"
        return (
            f"none is proved; {spell(Option('explore', 0.05))} would give one, with 95% confidence"
        )
    return (
        "none is proved unless all the keys are declared at the start"
        if space.grows
        else "no theorem covers this run"
    )
