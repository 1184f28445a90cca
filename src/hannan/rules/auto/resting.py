"""Spares the oracle the heuristics that have nothing to add for now."""

from math import sqrt
from typing import Annotated, Any

from hannan.engine.arrays import Floats, floats
from hannan.engine.elementary import hypot
from hannan.engine.fields import FINITE, Count, Finite, NonNegative, Range, Saved
from hannan.feedback.records import Decision, Feedback, Turn
from hannan.rules.auto.heuristics import Heuristics
from hannan.rules.auto.memo import Memo
from hannan.spaces.base import Space

FIRST_REST, LONGEST_REST = 32, 8
"""In rounds."""
_PATIENCE, _MEMORY, _SURPRISE = 2, 32, 2.5
"""In rounds without a win, in rounds, and in mean deviations."""
_LARGE = 1000
_FADE = 1 - 1 / 256

_Rounds = Annotated[Floats, Range(0, FINITE)]


class RestingHeuristics(Heuristics):
    """One that keeps failing to beat the leader sits out some rounds, and repeats its advice.

    All wake when the leader pays more than usual. The leader itself rests once its past is so long
    that a round adds little.
    """

    rests: _Rounds
    """The rounds that each has left to sit out."""
    droughts: _Rounds
    leads: Annotated[Floats, Range(-FINITE, FINITE)]
    roots: _Rounds
    """What each has lately saved over the leader, and the root of the sum of those squares."""
    usual: Finite
    deviation: NonNegative
    age: Count
    """The rounds since the leader's restart."""
    had_closures: Saved[bool]
    first_rest: int
    """Short runs are left as they are, unless the space is so large that each call is dear."""

    def __init__(self, space: Space[Any]) -> None:
        super().__init__(space, sticky=False)
        self.rests, self.droughts, self.leads, self.roots = (floats(self.count) for _ in range(4))
        self.first_rest = FIRST_REST if space.dimension < _LARGE else 0

    def advise(self, turn: Turn, closures: Turn) -> None:
        if closures.any_closed or self.had_closures:
            self.wake()
        self.had_closures = closures.any_closed
        for i in range(len(self.followers)):
            if not self.rests[i]:
                self.followers[i].advise(closures)
            elif i:
                self.followers[i].advice.take(self.followers[0].advice)

    def calm(self) -> int:
        is_beaten = self.leads[1] > self.roots[1] or self.leads[2] > self.roots[2]
        return 0 if is_beaten or self.age < self.first_rest else self.age

    def wake(self) -> None:
        for i in range(len(self.followers)):
            self.rests[i] = 0.0

    def learn(self, turn: Turn, feedback: Feedback, losses: Floats) -> None:
        restarts = self.restarts
        self.charge(feedback.costs, losses)
        self.update(feedback.costs, losses)
        self.age = self.age + 1 if restarts == self.restarts else 0
        for i in range(len(self.followers)):
            self.rests[i] = self.rests[i] - 1 if self.rests[i] else self.rest_for(i, losses)
        above, memory = losses[0] - self.usual, min(turn.number + 1, _MEMORY)
        if above > _SURPRISE * self.deviation or not self.age or turn.number < self.first_rest:
            self.wake()
        self.usual += above / memory
        self.deviation += (abs(above) * (memory > 1) - self.deviation) / memory

    def rest_for(self, i: int, losses: Floats) -> float:
        """After a round in which it gave its own advice."""
        if not i:
            return float(min(self.age // _MEMORY, LONGEST_REST // 2))
        self.leads[i] = _FADE * self.leads[i] + (losses[0] - losses[i])
        self.roots[i] = hypot(sqrt(_FADE) * self.roots[i], losses[0] - losses[i])
        won, most = losses[i] < losses[0], _PATIENCE + LONGEST_REST
        self.droughts[i] = self.droughts[i] // 2 if won else min(self.droughts[i] + 1, most)
        is_ahead = self.leads[i] > self.deviation / 2
        return 0.0 if won or is_ahead else max(0.0, float(self.droughts[i]) - _PATIENCE)

    def note(self, turn: Turn, memo: Memo, decision: Decision) -> None:
        """A late round cannot tell who gave its own advice, so none rests."""
        self.wake()
        self.write_advice(memo, decision)

    def restart(self) -> None:
        self.wake()
        self.age = 0
        self.keep_last_round()
