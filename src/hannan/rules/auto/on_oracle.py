"""`auto` on any space with an oracle, where the safe adviser is `adaptive-ftpl`."""

from hannan.engine.arrays import Floats, floats
from hannan.engine.fields import Count, Finite, NonNegative, Saved, Totals
from hannan.engine.vectors import add, add_scaled, dot, fill
from hannan.feedback.records import Decision, Feedback, IssuedDecision, Turn
from hannan.rules.adahedge import ROUNDING
from hannan.rules.adaptive_ftpl import AdaptiveFtplPolicy
from hannan.rules.auto.advised import Advised
from hannan.rules.auto.heuristics import Heuristics
from hannan.rules.auto.master import Picker
from hannan.rules.auto.memo import vector_room
from hannan.rules.auto.resting import LONGEST_REST
from hannan.rules.base import Problem
from hannan.spaces.interfaces import Action

_ROUNDS_FOR_A_REST = 8


class AutoOnOracle(Advised):
    """The safe adviser plans as if all were open, and takes a detour where its plan is closed.

    It then learns as if each closed coordinate had cost a toll more, which covers the detour. So
    its regret stays of order √T against any action that was never closed.

    On steady costs it rests for a few rounds, while the leader stands in. It then takes them as one
    round, and the master is told what it would have lost. Its noise is drawn only then, so no
    opponent can learn it.
    """

    safe: Saved[AdaptiveFtplPolicy]
    safe_advice: Saved[Action]
    detour: Saved[Action]
    """The open leader. It must not depend on the noise, as the toll depends on it."""
    all_open: Turn
    closed: Floats
    charges: Floats
    past_gaps: NonNegative
    picker: Saved[Picker]
    least_norm: NonNegative
    ones: Floats
    resting: Saved[bool]
    has_issued: Saved[bool]
    """Whether costs have ever come late. Then it never rests."""
    backlog: Totals
    backlog_rounds: Count
    stand_in_cost: Finite

    def __init__(self, problem: Problem, heuristics: Heuristics, sticky: bool) -> None:
        space, size = problem.space, problem.space.dimension
        actions = 3 * vector_room(space.most_ones or size)
        super().__init__(problem, heuristics, 2 + actions + vector_room(size))
        self.safe_advice, self.detour, self.all_open = space.action(), space.action(), Turn(0)
        self.safe = AdaptiveFtplPolicy(problem, not sticky, space.least_norm / 2 or space.diameter)
        self.picker = Picker(len(self.master.shares), problem, sticky)
        self.least_norm, self.ones = space.least_norm, floats(size, 1.0)
        self.closed, self.charges, self.backlog = floats(size), floats(size), floats(size)

    def decide(self, turn: Turn, action: Action) -> None:
        self.heuristics.advise(turn, turn)
        self.resting = not (self.has_issued or turn.any_closed) and self.master.lets_safe_rest()
        self.resting &= self.rest_length() > 1
        if self.resting:
            self.heuristics.hand_over(0, self.safe_advice)
        else:
            self.catch_up(turn.number - 1)
            self.all_open.number = turn.number
            self.safe.decide(self.all_open, self.safe_advice)
        if turn.any_closed:
            self.safe.oracle.best_open(self.safe.totals, turn, self.detour)
            if not turn.allows(self.safe_advice):
                self.safe_advice.take(self.detour)
        self.master.weigh()
        adviser = self.picker.pick(self.master.shares, turn.number)
        if adviser < len(self.master.shares) - 1:
            self.heuristics.hand_over(adviser, action)
        else:
            action.take(self.safe_advice)

    def commit(self) -> None:
        self.picker.commit(self.master.shares)

    def note_safe(self, turn: Turn, decision: IssuedDecision) -> None:
        memo = self.memo
        memo.write_action(decision, self.safe_advice)
        memo.write(decision, float(turn.number))
        memo.write(decision, 1.0 if turn.any_closed else 0.0)
        if turn.any_closed:
            self.mark_closed(turn)
            memo.write_action(decision, self.detour)
            memo.write_vector(decision, self.closed)
        memo.write_action(decision, self.safe_advice if self.resting else self.safe.probe)
        self.has_issued = True
        self.catch_up(turn.number - 1)

    def teach_safe(self, turn: Turn, feedback: Feedback) -> None:
        losses, costs = self.master.losses, feedback.costs
        losses[len(losses) - 1] = self.safe_advice.cost(costs)
        if self.resting:
            add(self.backlog, costs)
            self.backlog_rounds += 1
            self.stand_in_cost += losses[len(losses) - 1]
            return
        if turn.any_closed:
            self.mark_closed(turn)
            self.charge_tolls(costs, self.detour.cost(costs), self.closed)
            costs = self.charges
        self.safe.gaps += max(0.0, self.safe.add_round(self.all_open, costs))

    def rest_length(self) -> int:
        """Where costs drift, rounds taken together would loosen the bound."""
        return min(self.heuristics.calm() // _ROUNDS_FOR_A_REST, LONGEST_REST)

    def close_round(self, turn: Turn, restarts: bool) -> None:
        if restarts or self.backlog_rounds >= self.rest_length():
            self.catch_up(turn.number)

    def catch_up(self, number: int) -> None:
        """With the noise of a round that it sat out."""
        if self.backlog_rounds:
            safe, self.all_open.number = self.safe, number
            safe.decide(self.all_open, safe.probe)
            excess = safe.probe.cost(self.backlog) - self.stand_in_cost
            if abs(excess) > ROUNDING * abs(self.stand_in_cost):  # the two add up in other orders
                self.master.catch_up(excess)
            safe.gaps += max(0.0, safe.add_round(self.all_open, self.backlog))
            fill(self.backlog, 0.0)
            self.backlog_rounds, self.stand_in_cost = 0, 0.0

    def teach_safe_late(self, decision: Decision, feedback: Feedback) -> None:
        """The gap is that of the round's own noise on today's totals, plus what waiting cost."""
        memo, safe, losses, costs = self.memo, self.safe, self.master.losses, feedback.costs
        losses[len(losses) - 1] = memo.read_cost(decision, costs)
        safe.perturb(int(memo.read_within(decision, 0.0, 2.0**52)) + 1)
        safe.oracle.best(safe.weights, safe.probe)
        if memo.read(decision):
            detour = memo.read_cost(decision, costs)
            memo.read_vector(decision)
            for i, value in enumerate(memo.vector):
                self.closed[i] = value > 0.0
            self.charge_tolls(costs, detour, self.closed)
            costs = self.charges
        memo.read_vector(decision)
        safe.probe.add_to(memo.vector, -1.0)
        safe.gaps += max(0.0, dot(memo.vector, costs) + safe.add_round(self.all_open, costs))

    def mark_closed(self, turn: Turn) -> None:
        for i, value in enumerate(turn.unavailable):
            self.closed[i] = value > 0.0

    def charge_tolls(self, costs: Floats, detour: float, closed: Floats) -> None:
        """The toll is what the detour cost above the round's best action."""
        self.safe.oracle.best(costs, self.safe.prophet)
        add_scaled(self.charges, costs, max(0.0, detour - self.safe.prophet.cost(costs)), closed)

    def restart_safe(self) -> None:
        self.past_gaps += self.safe.gaps
        self.safe.gaps = 0.0
        fill(self.safe.totals, 0.0)

    def expected_cost(self, action: Action, costs: Floats) -> float:
        losses = self.master.losses
        self.heuristics.charge(costs, losses)
        losses[len(losses) - 1] = self.safe_advice.cost(costs)
        return dot(self.master.shares, losses)

    def bound_on_run(self, best: Action, regret: float) -> float:
        # The theorem bounds the safe adviser's regret only in the mean, so a run may need its own.
        factor = 1 + best.cost(self.ones) / self.least_norm if self.least_norm else 2.0
        in_the_mean = factor * (self.past_gaps + self.safe.gaps) + max(0.0, self.master.forgone)
        return self.master_bound() + max(in_the_mean, regret + self.master.safe_excess)
