"""The advisers that do well on real data and promise nothing."""

from math import sqrt
from typing import Any

from hannan.engine.arrays import Floats
from hannan.engine.elementary import hypot
from hannan.engine.fields import (
    Count,
    NonNegative,
    Saved,
)
from hannan.engine.struct import Struct
from hannan.engine.vectors import copy, fill
from hannan.feedback.records import Decision, Feedback, Turn
from hannan.rules.auto.memo import Memo, vector_room
from hannan.rules.leader import Follower
from hannan.spaces.base import Space
from hannan.spaces.interfaces import Action

_DISCOUNTS = (1.0, 0.9, 0.0)

# A shock is a run of excesses of over one deviation. Clipping keeps lone spikes from making one.
_SHOCK_CLIP, _SHOCK_ALARM = 4.0, 10.0


class ChangeDetector(Struct):
    """Two CUSUM tests on how much more the leader pays than the recent leader."""

    drift: NonNegative
    shock: NonNegative
    root: NonNegative
    """The root of the sum of squared excesses."""
    count: Count

    def alarmed_by(self, excess: float) -> bool:
        if excess == 0.0:
            return False
        self.count += 1
        self.root = hypot(self.root, excess)
        self.drift = max(0.0, self.drift + excess)
        deviations = excess / self.root * sqrt(self.count)
        self.shock = max(0.0, self.shock + min(deviations, _SHOCK_CLIP) - 1.0)
        if self.drift <= 3 * self.root and self.shock <= _SHOCK_ALARM:
            return False
        self.drift = self.shock = 0.0
        return True


class Heuristics(Struct):
    """The leader, the recent leader and the last round's best; if sticky, the leader alone.

    They are the master's first `count` advisers. For more advisers, give `auto` a struct that
    holds this one and has the same methods.
    """

    followers: Saved[tuple[Follower, ...]]
    detector: Saved[ChangeDetector]
    restarts: Count

    def __init__(self, space: Space[Any], sticky: bool) -> None:
        discounts = _DISCOUNTS[:1] if sticky else _DISCOUNTS
        self.followers = tuple(Follower(space, discount) for discount in discounts)
        self.detector, self.count = ChangeDetector(), len(discounts)
        self.memo_room = self.count * vector_room(space.most_ones or space.dimension)

    def describe(self) -> list[str]:
        """What each one advises."""
        since = "since the last big change" if self.restarts else "over all rounds"
        ways = since, "over about the last ten rounds", "in the latest round"
        return [f"what was best {each}" for each in ways[: self.count]]

    def advise(self, turn: Turn, closures: Turn) -> None:
        """`turn` has the round's number and context, and `closures` what to avoid."""
        for i in range(len(self.followers)):
            self.followers[i].advise(closures)

    def calm(self) -> int:
        """For how many rounds the costs have been steady, as far as it keeps track."""
        return 0

    def blend(self, out: Floats, shares: Floats) -> None:
        """Add each one's advice, times its share."""
        for i in range(len(self.followers)):
            self.followers[i].advice.add_to(out, shares[i])

    def hand_over(self, adviser: int, action: Action) -> None:
        action.take(self.followers[adviser].advice)

    def charge(self, costs: Floats, losses: Floats) -> None:
        """Write what each one's standing advice costs."""
        for i in range(len(self.followers)):
            losses[i] = self.followers[i].advice.cost(costs)

    def note(self, turn: Turn, memo: Memo, decision: Decision) -> None:
        """Write what `learn_late` will read, in at most `memo_room` numbers."""
        self.write_advice(memo, decision)

    def write_advice(self, memo: Memo, decision: Decision) -> None:
        for i in range(len(self.followers)):
            memo.write_action(decision, self.followers[i].advice)

    def learn(self, turn: Turn, feedback: Feedback, losses: Floats) -> None:
        """Write each one's loss, and update it."""
        self.charge(feedback.costs, losses)
        self.update(feedback.costs, losses)

    def learn_late(
        self, memo: Memo, decision: Decision, feedback: Feedback, losses: Floats
    ) -> None:
        """The same for the advice in a memo."""
        for i in range(len(self.followers)):
            losses[i] = memo.read_cost(decision, feedback.costs)
        self.update(feedback.costs, losses)

    def update(self, costs: Floats, losses: Floats) -> None:
        followers = self.followers
        for i in range(len(followers)):
            followers[i].learn(costs)
        if len(followers) > 1 and self.detector.alarmed_by(losses[0] - losses[1]):
            copy(followers[0].totals, followers[1].totals)
            self.restarts += 1

    def restart(self) -> None:
        self.keep_last_round()

    def keep_last_round(self) -> None:
        """If that is kept at all."""
        followers, detector = self.followers, self.detector
        last = followers[len(followers) - 1].totals
        if len(followers) == 1:
            fill(last, 0.0)
        for i in range(len(followers)):
            copy(followers[i].totals, last)
        detector.drift = detector.shock = detector.root = 0.0
        detector.count = 0
        self.restarts += 1
