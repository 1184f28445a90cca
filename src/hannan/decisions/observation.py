"""What a rule gets to see of a round: all its costs, or only the chosen ones."""

from math import inf, nan
from typing import Any

from hannan.engine.arrays import floats
from hannan.engine.fields import Saved
from hannan.engine.struct import Struct
from hannan.feedback.records import Decision, Feedback, IssuedDecision, Turn
from hannan.rules.base import Policy, Problem
from hannan.spaces.interfaces import Action


class FullFeedback(Struct):
    """The one place from which a rule is taught."""

    policy: Policy
    standing: Decision
    issued: IssuedDecision
    """The decision that has just been issued, or whose costs are about to be learned."""
    out_of_range: Saved[bool]
    """Whether a cost that the rule never saw has voided its bound."""

    def __init__(self, problem: Problem, policy: Policy, turn: Turn, action: Action) -> None:
        memo = floats(policy.memo_room)
        self.policy, self.standing = policy, Decision(turn, action, memo)
        self.issued = IssuedDecision(problem.space.dimension, problem.features, memo)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self.issued.memo = self.standing.memo  # each has been given a copy of its own

    def teach(self, feedback: Feedback) -> float:
        """Learn the standing decision's round at once. Returns its expected cost."""
        return self.policy.learn(self.standing, feedback)

    def issue(self) -> None:
        """Play the standing decision, whose costs will come later."""
        self.issued.action.take(self.standing.action)
        self.issued.start(self.standing.turn)
        self.policy.issue(self.standing.turn, self.issued)

    def settle(self, feedback: Feedback) -> float:
        """Learn the round of `issued`. Returns what the rule's bound counts it as costing."""
        self.standing.memo_length = self.issued.memo_length
        counted = self.policy.learn(self.standing, feedback)
        self.standing.memo_length = 0
        return counted

    def needs_standing(self) -> bool:
        """Whether `settle` must follow a decision."""
        return True


class ChosenFeedback(FullFeedback):
    observed: Feedback
    low: float
    high: float
    failures_unpriced: bool

    def __init__(self, problem: Problem, policy: Policy, turn: Turn, action: Action) -> None:
        super().__init__(problem, policy, turn, action)
        self.observed = Feedback(problem.space.dimension)
        self.observed.costs[:] = nan
        self.low, self.high = policy.assumed_range
        self.failures_unpriced = problem.blank_fails

    def teach(self, feedback: Feedback) -> float:
        expected = self.policy.expected_cost(self.standing.action, feedback.costs)
        self.issue()
        self.settle(feedback)
        return expected

    def settle(self, feedback: Feedback) -> float:
        observed, action = self.observed, self.issued.action
        self.out_of_range |= (feedback.least < self.low) | (feedback.greatest > self.high)
        observed.least, observed.greatest, observed.any_blank = inf, -inf, False
        observed.failed = self.failures_unpriced | feedback.failed
        for i in range(
            len(feedback.costs) * (feedback.any_blank & observed.failed & (self.high < inf))
        ):
            # Bounds are for failures at the top of the range, and the result may charge less.
            self.out_of_range |= (feedback.blanks[i] > 0.0) & (feedback.costs[i] < self.high)
        for i in action.coordinates[: action.count]:
            observed.costs[i], observed.blanks[i] = feedback.costs[i], feedback.blanks[i]
            observed.least = min(observed.least, feedback.costs[i])
            observed.greatest = max(observed.greatest, feedback.costs[i])
            observed.any_blank |= feedback.blanks[i] > 0.0
        self.policy.learn(self.issued, observed)
        for i in action.coordinates[: action.count]:
            observed.costs[i], observed.blanks[i] = nan, 0.0
        return action.cost(feedback.costs)

    def needs_standing(self) -> bool:
        return False
