"""Which coordinates fail or fall silent, and when to try them again. Time counts decisions."""

from hannan.engine.arrays import floats
from hannan.engine.struct import Struct
from hannan.rules.bandits.estimates import MEMORY, SHORT_MEMORY, Sizes

_FIRST_FAILURE = 0.25
_GRACE, _MOST_MISSED = 1.5, 4.0
"""A silence is unusual after so many usual waits, or once so many older answers were due in it."""


class Health(Struct):
    """It is kept apart from the readings, as a failure may come before any unit is known."""

    failures: Sizes
    flakiness: Sizes
    """A surcharge for recent failures, as a share of the cost."""
    strikes: Sizes
    struck_at: Sizes
    first_struck_at: Sizes
    served_at: Sizes
    ceiling: Sizes
    rests_until: Sizes
    """Until a success, each failure bars the loads from its own upward for four times as long."""
    unanswered: Sizes
    silent_since: Sizes
    """The asks since the last answer, and the first of them."""
    wait: Sizes

    def __init__(self, size: int) -> None:
        self.failures, self.flakiness, self.strikes = (floats(size) for _ in range(3))
        self.struck_at, self.ceiling, self.rests_until = (floats(size) for _ in range(3))
        self.first_struck_at, self.served_at = floats(size), floats(size)
        self.unanswered, self.silent_since, self.wait = (floats(size) for _ in range(3))

    def bars(self, i: int, load: float, now: int) -> bool:
        return bool(self.strikes[i] > 0 and load >= self.ceiling[i] and now < self.rests_until[i])

    def seems_down(self, i: int) -> bool:
        """It has failed several times, and served nothing that was asked since the first."""
        return bool(self.strikes[i] > 2 and self.served_at[i] < self.first_struck_at[i])

    def risk(self, i: int, load: float, now: int) -> float:
        """The surcharge for failures, and for a silence that lasts unusually long."""
        risk = float(self.flakiness[i])
        if self.unanswered[i] > 1:
            waits = max(0.0, now - self.silent_since[i]) / (self.wait[i] + 1)
            missed = waits * (load - self.unanswered[i])
            risk += max(0.0, 2 * (waits - _GRACE), (missed - _MOST_MISSED) / 5)
        return risk

    def ask(self, i: int, load: float, now: int, period: float) -> None:
        if self.strikes[i] and load >= self.ceiling[i]:
            self.rest(i, now, period)  # one probe at a time
        if not self.unanswered[i]:
            self.silent_since[i] = now
        self.unanswered[i] += 1

    def rest(self, i: int, now: int, period: float) -> None:
        self.rests_until[i] = now + min(period, 1 << 2 * int(min(self.strikes[i], 20.0)))

    def withdraw(self, i: int, asked: int) -> bool:
        """Returns whether nothing has been heard since that ask."""
        silent = bool(self.unanswered[i] > 0 and asked >= self.silent_since[i])
        self.unanswered[i] = max(0.0, self.unanswered[i] - silent)
        return silent

    def fail(self, i: int) -> None:
        self.failures[i], self.unanswered[i] = self.failures[i] + 1, 0.0
        self.flakiness[i] += 0.0 if self.strikes[i] else _FIRST_FAILURE

    def strike(self, i: int, load: float, asked: int, now: int, period: float, times: int) -> None:
        self.ceiling[i] = min(self.ceiling[i], load) if self.strikes[i] else load
        if not self.strikes[i]:
            self.first_struck_at[i] = asked
        elif self.seems_down(i):
            self.ceiling[i] = self.ceiling[i] // 2  # it may be down, and not just full
        self.strikes[i], self.struck_at[i] = self.strikes[i] + times, max(self.struck_at[i], asked)
        self.rest(i, now, period)

    def time(self, i: int, wait: int, weight: float) -> None:
        self.wait[i] += (wait - self.wait[i]) / min(weight + 1, SHORT_MEMORY)

    def succeed(self, i: int, load: float, asked: int, periods: float) -> None:
        self.unanswered[i], self.served_at[i] = 0.0, max(self.served_at[i], asked)
        if load >= self.ceiling[i] and asked > self.struck_at[i]:
            self.strikes[i] = 0.0
        self.flakiness[i] /= 1 + 1 / MEMORY + periods
