"""Exponential weights that set their own rate from how far they have trailed the mix loss."""

from dataclasses import dataclass
from math import inf

from hannan.engine.arrays import Floats
from hannan.engine.fields import (
    Key,
    NonNegative,
    Saved,
)
from hannan.engine.struct import Struct
from hannan.feedback.records import Decision, Feedback, Turn
from hannan.rules.base import GibbsRule, Policy, Problem
from hannan.spaces.interfaces import Action, Gibbs

_PHI, _ALPHA = 2.37, 1.243
ROUNDING = 1e-12


@dataclass(frozen=True)
class AdaHedge(GibbsRule):
    """Like hedge, when you know neither horizon nor range.

    The rate is ln(N)/Δ, where Δ sums the gaps between each round's expected cost and its mix loss.
    Regret is at most 2Δ on every run (de Rooij, van Erven, Grünwald and Koolen 2014).

    Parameters
    ----------
    batch
        On trees and lists, hold each decision for 4√t requests.
    hops
        On `Paths`, weigh only the walks of at most so many edges.

    Raises
    ------
    InputError
        If a parameter is out of range.

    Examples
    --------
    >>> learner = hn.Learner(hn.Experts(2), hn.rules.AdaHedge())
    >>> learner.update([0, 1])
    >>> round(learner.probabilities()[0], 3)  # Δ is 1/2, so the weights are 1 and 1/4
    0.8
    """

    name = "adahedge"

    def policy(self, problem: Problem) -> Policy:
        return GapPolicy(GapTuner(problem.space.gibbs()), problem)


@dataclass(frozen=True)
class FlipFlop(AdaHedge):
    """When costs are probably steady, but may not be.

    Alternates `leader`, with ties split evenly, and `adahedge`.
    Regret is within a constant factor of the better of the two, and at most Δ_L + 3.73·Δ_H, the
    gap sums of its two modes (de Rooij, van Erven, Grünwald and Koolen 2014).

    Parameters
    ----------
    batch
        On trees and lists, hold each decision for 4√t requests.
    hops
        On `Paths`, weigh only the walks of at most so many edges.

    Raises
    ------
    InputError
        If a parameter is out of range.

    Examples
    --------
    >>> hn.replay([[1, 0]] * 100, rule=hn.rules.FlipFlop(), seed=1).next
    1
    """

    name = "flipflop"

    def policy(self, problem: Problem) -> Policy:
        return GapPolicy(FlipFlopTuner(problem.space.gibbs()), problem)


class GapTuner(Struct):
    """AdaHedge on any exponential weights."""

    gibbs: Saved[Gibbs]
    gaps: NonNegative
    dust: NonNegative
    """Gaps so small that they may be rounding. They count in the bound, but move no rate."""

    def __init__(self, gibbs: Gibbs) -> None:
        self.gibbs = gibbs

    def rate(self) -> float:
        return self.hedging_rate()

    def hedging_rate(self) -> float:
        return self.gibbs.log_count / self.gaps if self.gaps else inf

    def learn(self, costs: Floats, expected: float, scale: float) -> None:
        """`expected` is the mean cost with nothing closed, and `scale` the largest magnitude."""
        gap = max(0.0, expected - self.gibbs.mix(costs))
        if gap < ROUNDING * scale:
            self.dust += gap
        else:
            self.count(gap)

    def count(self, gap: float) -> None:
        self.gaps += gap

    def restart(self) -> None:
        self.gibbs.clear()
        self.gaps = self.dust = 0.0

    def bound(self) -> float:
        return 2 * self.gaps + self.dust


class FlipFlopTuner(GapTuner):
    leader_gaps: NonNegative
    hedging: Saved[bool]

    def rate(self) -> float:
        return self.hedging_rate() if self.hedging else inf

    def count(self, gap: float) -> None:
        if self.hedging:
            self.gaps += gap
            self.hedging = self.gaps <= _ALPHA * self.leader_gaps
        else:
            self.leader_gaps += gap
            self.hedging = self.leader_gaps > _PHI / _ALPHA * self.gaps

    def restart(self) -> None:
        self.gibbs.clear()
        self.gaps = self.dust = self.leader_gaps = 0.0
        self.hedging = False

    def bound(self) -> float:
        return self.leader_gaps + 3.73 * self.gaps + self.dust


class GapPolicy(Policy):
    tuner: Saved[GapTuner]
    key: Key

    def __init__(self, tuner: GapTuner, problem: Problem) -> None:
        self.tuner, self.key = tuner, problem.key("draws")

    def decide(self, turn: Turn, action: Action) -> None:
        self.tuner.gibbs.weigh(self.tuner.rate(), turn)
        self.tuner.gibbs.draw(self.key, turn.number, action)

    def learn(self, decision: Decision, feedback: Feedback) -> float:
        gibbs = self.tuner.gibbs
        expected = gibbs.expected_cost(decision.action, feedback.costs)
        if decision.turn.any_closed:
            gibbs.weigh_by(gibbs.totals)
        mean = gibbs.mean_cost(feedback.costs)
        self.tuner.learn(feedback.costs, mean, max(abs(feedback.low), abs(feedback.high)))
        return expected

    def bound(self, best: Action) -> float:
        return self.tuner.bound()

    def probabilities(self, turn: Turn, out: Floats) -> bool:
        return self.tuner.gibbs.mean_action(out)

    def tuning(self) -> dict[str, float]:
        return {"eta": self.tuner.rate()}
