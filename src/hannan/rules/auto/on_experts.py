"""`auto` on a list of options, where the safe adviser is `adahedge`."""

from math import floor, inf, log2
from typing import Annotated, Any, Self

import numpy as np

from hannan.engine.arrays import Floats, floats
from hannan.engine.fields import Finite, PerCoordinate, Range, Resize, Saved, Totals
from hannan.engine.lanes import blocks, load, store, where_less
from hannan.engine.vectors import add_scaled, affine, copy, dot, least, total_of
from hannan.feedback.records import Decision, Feedback, IssuedDecision, Turn
from hannan.rules.adahedge import GapTuner
from hannan.rules.auto.advised import Advised
from hannan.rules.auto.heuristics import Heuristics
from hannan.rules.auto.master import OptionPicker
from hannan.rules.base import Problem
from hannan.spaces.experts import Softmax
from hannan.spaces.interfaces import Action

_CLOSED = -1.0
"""In a memo, in place of an option's weight."""
_MANY_OPTIONS, _RATE_BITS = 256, 8


class SteppedTuner(GapTuner):
    """Its rate falls in small steps, so that most rounds can go on with the weights of the last.

    The bound holds, as it needs only that the rate never rises and is at least AdaHedge's.
    """

    def hedging_rate(self) -> float:
        if self.gaps < 1e-300:
            return self.gibbs.log_count / self.gaps if self.gaps else inf
        step = 2.0 ** float(floor(log2(self.gaps)) - _RATE_BITS)
        return float(self.gibbs.log_count / (step * floor(self.gaps / step)))


class AutoOnExperts(Advised):
    softmax: Saved[Softmax]
    safe: Saved[GapTuner]
    picker: Saved[OptionPicker]
    chances: PerCoordinate
    closures: Saved[Turn]
    """What the heuristics avoid: what the user closed, and what was blank in the latest round."""
    started: Saved[bool]
    any_blank: Saved[bool]
    blanks: Annotated[Floats, Range(0, per_coordinate=True)]
    is_weighed: bool
    """Whether the weights are those of the present totals, with all open."""
    was_closed: Floats
    charges: Floats
    forgone: Totals
    """What each option would have saved the safe adviser in the rounds when it was closed."""
    displaced: Finite
    """How far options that joined or left have lowered the safe adviser's potential."""

    def __init__(self, problem: Problem, heuristics: Heuristics, sticky: bool) -> None:
        count = problem.space.dimension
        super().__init__(problem, heuristics, count + 1)
        self.softmax = Softmax(count)
        self.safe = (GapTuner if count < _MANY_OPTIONS else SteppedTuner)(self.softmax)
        self.picker, self.closures = OptionPicker(count, problem, sticky), Turn(count)
        self.chances, self.blanks, self.was_closed = floats(count), floats(count), floats(count)
        self.charges, self.forgone = floats(count), floats(count)

    def loaded(self) -> None:
        self.is_weighed = False

    def resize(self, old: Self, change: Resize) -> None:
        super().resize(old, change)
        if type(self.safe) is not type(old.safe):
            self.safe.resize(old.safe, change)
        self.displaced += old.potential() - self.potential()

    def potential(self) -> float:
        """The mix losses add up to this, but for what `displaced` counts. For Python alone."""
        totals, rate = self.softmax.totals, self.safe.rate()
        low = float(totals.min())
        return low if rate == inf else low - np.log(np.exp(rate * (low - totals)).mean()) / rate

    def decide(self, turn: Turn, action: Any) -> None:
        self.close(turn)
        self.heuristics.advise(turn, self.closures)
        rate = self.safe.rate()
        if turn.any_closed or rate != self.softmax.rate or not self.is_weighed:
            self.softmax.weigh(rate, turn)
        self.is_weighed = False
        self.master.weigh()
        shares = self.master.shares
        # With nothing known, all advise what the safe adviser does.
        safe_share = shares[len(shares) - 1] if self.started else 1.0
        affine(self.chances, safe_share / self.softmax.weight_sum, self.softmax.weights, 0.0)
        if self.started:
            self.heuristics.blend(self.chances, shares)
        action.index = self.picker.pick(self.chances, turn.number)

    def close(self, turn: Turn) -> None:
        closures = self.closures
        if not (turn.any_closed or self.any_blank):
            closures.reopen()
            return
        closures.any_closed = True
        add_scaled(closures.unavailable, turn.unavailable, 1.0, self.blanks)
        if least(closures.unavailable) == inf:
            copy(closures.unavailable, turn.unavailable)

    def commit(self) -> None:
        self.picker.commit(self.chances)

    def note_safe(self, turn: Turn, decision: IssuedDecision) -> None:
        self.memo.write(decision, 1.0 if self.started else 0.0)
        for i, weight in enumerate(self.softmax.weights):
            self.memo.write(decision, _CLOSED if turn.unavailable[i] else weight)

    def teach_safe(self, turn: Turn, feedback: Feedback) -> None:
        paid, costs = self.charge_safe(feedback, self.started), feedback.costs
        if turn.any_closed:
            self.charge_closed(turn.unavailable, feedback, paid)
            costs = self.charges
        # The rate has changed since the decision if options have joined.
        if turn.any_closed or self.softmax.rate != self.safe.rate():
            self.weigh_all()
        self.update_safe(costs, paid, feedback)

    def teach_safe_late(self, decision: Decision, feedback: Feedback) -> None:
        softmax, started = self.softmax, self.memo.read(decision) != 0.0
        for i in range(len(softmax.weights)):
            weight = self.memo.read_within(decision, _CLOSED, 1.0)
            softmax.weights[i], self.was_closed[i] = max(weight, 0.0), weight < 0.0
        softmax.weight_sum = max(total_of(softmax.weights), 1.0)  # the leader's is 1
        paid = self.charge_safe(feedback, started)
        self.charge_closed(self.was_closed, feedback, paid)
        self.weigh_all()
        self.update_safe(self.charges, paid, feedback)

    def charge_safe(self, feedback: Feedback, started: bool) -> float:
        losses = self.master.losses
        paid = min(max(self.softmax.mean_cost(feedback.costs), feedback.low), feedback.high)
        losses[len(losses) - 1] = paid
        if not started:
            affine(losses, 0.0, losses, paid)
        return paid

    def charge_closed(self, closed: Floats, feedback: Feedback, paid: float) -> None:
        """Charge closed options what the mixture paid, which makes that its mean over all."""
        for i in blocks(self.charges):
            cost = load(feedback.costs, i)
            charge = where_less(0.0, load(closed, i), paid, cost)
            store(self.charges, i, charge)
            store(self.forgone, i, load(self.forgone, i) + (charge - cost))

    def weigh_all(self) -> None:
        self.softmax.rate = self.safe.rate()
        self.softmax.weigh_by(self.softmax.totals)

    def update_safe(self, costs: Floats, paid: float, feedback: Feedback) -> None:
        self.safe.learn(costs, paid, max(abs(feedback.low), abs(feedback.high)))
        self.started, self.is_weighed = True, self.softmax.rate < inf
        if self.any_blank or feedback.any_blank:
            self.any_blank = feedback.any_blank
            copy(self.blanks, feedback.blanks)

    def restart_safe(self) -> None:
        self.outliers.past_bounds += self.safe.bound()
        self.safe.restart()
        self.is_weighed = False

    def expected_cost(self, action: Action, costs: Floats) -> float:
        return dot(self.chances, costs)

    def bound(self, best: Action) -> float:
        changes = max(0.0, best.cost(self.forgone) + self.displaced)
        return self.master_bound() + self.safe.bound() + changes

    def probabilities(self, turn: Turn, out: Floats) -> bool:
        copy(out, self.chances)
        return True
