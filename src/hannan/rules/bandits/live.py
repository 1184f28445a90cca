"""`auto` when only the chosen costs are seen: it prices each coordinate, and takes the cheapest."""

from math import inf, log, nan, sqrt
from typing import Annotated, Any

import numpy as np

from hannan.engine import elementary, lanes
from hannan.engine.arrays import Floats, floats
from hannan.engine.fields import Count, Key, NonNegative, Range, Saved
from hannan.engine.kernels import kernel
from hannan.engine.lanes import blocks, pad, root, store
from hannan.engine.sorting import select
from hannan.engine.state import Snapshot
from hannan.feedback.records import Decision, Feedback, IssuedDecision, Turn
from hannan.rules.bandits.early_sales import EarlySales
from hannan.rules.bandits.estimates import LONG_MEMORY, Estimates, RepeatToll, Sizes
from hannan.rules.bandits.health import Health
from hannan.rules.base import Policy, Problem

_HOPE, _NOISE = 0.12, 0.02
"""Standard errors of optimism and of noise, for each unit of ln(1 + decisions/coordinates)."""
_RETRY = 10.0
CROWDING = 3.0
"""A ticket pays for the load that it meets, and for delaying the others."""
_LOST_AFTER, _LEAST_PATIENCE = 8.0, 20.0
"""In usual waits, and in tickets."""


@kernel
def power(base: float, exponent: float) -> float:
    """For a base within ±1 and a whole exponent; 0 past 255."""
    if not 0.0 <= exponent < 256.0:
        return 0.0
    result, left = 1.0, int(exponent)
    while left:
        result *= base if left & 1 else 1.0
        base, left = base * base, left >> 1
    return result


class LivePolicy(Policy):
    """Time counts decisions. An entry's note is its load when issued plus 1, or 0 if it is none."""

    estimates: Saved[Estimates]
    health: Saved[Health]
    early: Saved[EarlySales]
    toll: Saved[RepeatToll]
    now: Count
    answered_at: Count
    open: Sizes
    open_tickets: NonNegative
    asked_at: Sizes
    cutoff: Annotated[float, Range(nan=True)]
    """The price of the dearest coordinate that would be chosen."""
    size: int
    """That of every action, or 0 if they differ, and there is no cutoff."""
    prices: Floats
    noises: Floats
    worth: Floats
    hopes: Floats
    weights: Floats
    key: Key
    was_overdue: bool

    def __init__(self, problem: Problem) -> None:
        space, count = problem.space, problem.space.dimension
        self.estimates, self.health, self.early = Estimates(count), Health(count), EarlySales(count)
        self.open, self.asked_at, self.key = floats(count), floats(count), problem.key("noise")
        self.prices, self.noises, self.weights = floats(count), floats(count), floats(count)
        self.toll, self.worth, self.hopes = RepeatToll(count), floats(count), floats(count)
        self.size, self.cutoff = 1 if space.one_hot else space.most_ones * space.fixed_size, nan
        self.estimates.unknown_gap = 0.0 if self.size else 0.5

    def period(self) -> float:
        """How long a coordinate that looks dear goes untried."""
        count = len(self.open)
        return count + _RETRY * sqrt(count * (self.now + 1.0) / (1 + self.estimates.changes))

    def is_neglected(self, i: int, period: float) -> bool:
        return bool(self.now + 1 - self.asked_at[i] > period)

    def clock(self) -> int:
        """Counts may come in batches, so their silence is news only while others are answered."""
        if not self.estimates.are_counts():
            return self.now + 1
        return 0 if self.early.awaits_zeros(self.open_tickets) else self.answered_at

    def belief(self, i: int, maturity: float) -> tuple[float, float, float]:
        """The mean cost, the readings that it is worth, and the deviation of one."""
        estimates, early = self.estimates, self.early
        mean, weight, spread = estimates.mean[i], estimates.weight[i], estimates.spread(i)
        if early.count[i] or (maturity and self.open[i]):
            total, weight = weight * mean + early.total[i], weight + early.count[i]
            weight += maturity * self.open[i]
            mean, size = total / weight, early.sale_size
            spread = max(spread, sqrt(size) * sqrt((size + abs(early.total[i])) / max(weight, 1.0)))
        return mean, weight, spread

    def price(self) -> float:
        """Write each price, NaN if it has no reading, and its noise. Returns the costs' scale."""
        estimates, now, clock, toll = self.estimates, self.now + 1, self.clock(), self.toll.amount()
        echo, maturity = estimates.echo(), self.early.maturity(self.open_tickets)
        fades_after = 14 / (1.01 - abs(echo)) * abs(echo) + 2  # by then, to about a millionth
        known, scale = 0, 0.0
        for i, load in enumerate(self.open):
            price, weight, spread = self.belief(i, maturity)
            self.worth[i], self.noises[i], self.prices[i] = max(weight, 1.0), spread, nan
            if weight:
                scale = max(scale, abs(price) + spread)
                price += estimates.slope[i] * (CROWDING * load - estimates.load[i])
                if now - estimates.read_at[i] < fades_after:
                    price += estimates.last_miss[i] * power(echo, now - estimates.read_at[i])
                price += toll if self.asked_at[i] == self.now else 0.0
                if estimates.weight[i]:
                    # Counts come after a set time, in the bursts in which they were asked for.
                    risk = self.health.risk(i, 0.0 if estimates.are_counts() else load, clock)
                    price += risk * (abs(estimates.mean[i]) + spread)
                self.prices[i] = self.weights[known] = price
                known += 1
        self.weigh_doubt()
        if self.size == 1 and known:
            self.cutoff = inf
            for price in self.weights[:known]:
                self.cutoff = min(self.cutoff, price)
        elif self.size and known:
            self.cutoff = select(self.weights[:known], min(self.size, known) - 1)
        return scale if scale else 1.0

    def weigh_doubt(self) -> None:
        """Turn each deviation, in `noises`, into optimism and noise."""
        share = (self.now + 1) / len(self.open)
        horizon = log(1 + share)
        for i in blocks(self.prices):
            worth, spread = (
                pad(lanes.load(self.worth, i), self.worth, i, 1.0),
                lanes.load(self.noises, i),
            )
            each = 1.0 / (worth + pad(lanes.load(self.open, i), self.open, i, 0.0))
            hope = _HOPE * horizon * spread * root(elementary.log(1.0 + share * each) * each)
            store(self.hopes, i, hope)
            store(self.prices, i, lanes.load(self.prices, i) - hope)
            store(self.noises, i, _NOISE * horizon * spread / root(worth))

    def price_by_cutoff(self, scale: float) -> None:
        """The untried and the neglected go first, and the barred last."""
        estimates, now, period = self.estimates, self.now + 1, self.period()
        cutoff = self.cutoff if self.cutoff == self.cutoff else scale
        far = 1e3 * (scale + abs(cutoff))
        for i, load in enumerate(self.open):
            unread = self.prices[i] != self.prices[i]
            if self.health.bars(i, load, now):
                self.prices[i], self.noises[i] = far * (1 + self.health.strikes[i] + load), scale
            elif self.is_neglected(i, period) or (unread and not load):
                self.prices[i], self.noises[i] = -far, scale
            elif unread:  # its first answer is on the way
                queue = max(0.0 if estimates.are_counts() else cutoff, 1e-3 * scale) * load
                self.prices[i] = cutoff + queue - self.hopes[i]
            self.noises[i] += 1e-9 * scale

    def issue(self, turn: Turn, decision: IssuedDecision) -> None:
        self.count_open(turn, decision)

    def count_open(self, turn: Turn, decision: IssuedDecision) -> None:
        action, self.now, period = decision.action, turn.number + 1, self.period()
        self.open_tickets += 1
        for i in action.coordinates[: action.count]:
            self.health.ask(i, self.open[i], self.now, period)
            self.open[i], self.asked_at[i] = self.open[i] + 1, self.now
            action.notes[i] = self.open[i]

    def adopt(self, decision: IssuedDecision) -> None:
        action, self.now = decision.action, decision.turn.number + 1
        for i in action.coordinates[: action.count]:
            self.asked_at[i] = self.now

    def withdraw(self, decision: IssuedDecision) -> None:
        self.count_closed(decision, False)

    def patience(self, usual_wait: float) -> float:
        if self.early.awaits_zeros(self.open_tickets):
            return inf
        longest = self.early.zero_wait
        for wait in self.health.wait:
            longest = max(longest, wait)
        return _LOST_AFTER * longest + _LEAST_PATIENCE + max(0, self.now + 1 - self.clock())

    def mark_overdue(self, decision: IssuedDecision, weight: float) -> None:
        """An overdue ticket may be lost, so it is no longer load. What is silent gets a rest."""
        if weight > 0.0:
            self.count_closed(decision, True)
        self.was_overdue = weight < 0.0

    def count_closed(self, decision: Any, lost: bool) -> None:
        action, health, asked = decision.action, self.health, decision.turn.number + 1
        counted = action.count == 0 and not self.was_overdue
        for i in action.coordinates[: action.count * (not self.was_overdue)]:
            if action.notes[i] > 0.0:
                self.open[i], counted = max(0.0, self.open[i] - 1), True
                if health.withdraw(i, asked) and lost and asked > health.struck_at[i]:
                    health.strike(i, 0.0, self.now, self.now, self.period(), 1)
        self.open_tickets, self.was_overdue = max(0.0, self.open_tickets - counted), False

    def learn(self, decision: Decision, feedback: Feedback) -> float:
        self.count_closed(decision, False)
        action, asked, period = decision.action, decision.turn.number + 1, self.period()
        estimates, health, self.answered_at = self.estimates, self.health, self.now
        for i in action.coordinates[: action.count]:
            own = action.notes[i] >= 1.0
            load = action.notes[i] - 1 if own else estimates.load[i]
            if feedback.failed and feedback.blanks[i]:
                health.fail(i)
                health.strike(i, load, asked, self.now, period, 1 if estimates.weight[i] else 4)
            else:
                idle = max(0.0, asked - estimates.read_at[i]) / period
                health.succeed(i, load, asked, idle)
                if own:  # another's decision says nothing of how long our answers take
                    health.time(i, max(0, self.now - asked), estimates.weight[i])
                    self.early.time(feedback.costs[i], max(0, self.now - asked))
                self.read(i, feedback.costs[i], load, asked, period, own)
        return nan

    def read(self, i: int, cost: float, load: float, asked: int, period: float, own: bool) -> None:
        estimates, early = self.estimates, self.early
        estimates.count_reading(i, cost)
        self.toll.read(i, cost, asked, estimates.read_at[i])
        maturity = early.maturity(self.open_tickets)
        if own and maturity and cost < 0.0:
            early.hold(i, cost)
            if self.open[i]:
                return
        else:
            estimates.learn(i, cost, load, asked, period, self.cutoff)
        if own and early.count[i]:
            early.free(i, maturity * self.open[i])
            for _ in range(int(min(early.due[i], LONG_MEMORY))):
                estimates.learn(i, early.release(i), load, asked, period, self.cutoff)

    def beliefs(self) -> dict[str, Floats]:
        maturity, count = self.early.maturity(self.open_tickets), len(self.open)
        mean, weight, spread = np.array([self.belief(i, maturity) for i in range(count)]).T
        readings = self.estimates.readings
        error = np.where(readings + self.open * maturity > 1, spread, nan)
        return {
            "readings": readings.copy(),
            "mean": np.where(weight > 0, mean, nan),
            "error": error / np.sqrt(np.maximum(weight, 1)),
            "failures": self.health.failures.copy(),
        }

    def tuning(self) -> dict[str, float]:
        return {"changes": self.estimates.changes, "persistence": self.estimates.echo()}


def from_thompson_sampling(old: Snapshot) -> Snapshot:
    """What version 1 of `auto` had learned from chosen feedback."""
    counts, means, deviations = (
        old[f"levels.{name}"] for name in ("counts", "means", "deviations")
    )
    failing, pooled, rests = old["outages.failing"], old["levels.pooled"], old["outages.rests"]
    # Only counts have deviations far below their root mean square, and their range shows it.
    span = float(old["levels.highest"] - old["levels.lowest"])
    are_counts = span > 0 and 0.0 in (old["levels.lowest"], old["levels.highest"])
    spread = np.sqrt(pooled) * np.sqrt(span / 2) if are_counts else 1.25 * pooled
    moved = {
        "now": old["issued"],
        "answered_at": old["issued"],
        "asked_at": old["tried_at"],
        "signs": old["senses"],
        "estimates.readings": counts.round(),
        "estimates.weight": counts,
        "estimates.mean": means,
        "estimates.deviation": 1.25 * deviations,
        "estimates.usual_miss": deviations,
        "estimates.pooled": spread,
        "estimates.pooled_miss": pooled,
        "estimates.misses": int(old["levels.pooled_count"]),
        "estimates.count": int(old["levels.pooled_count"]),
        "estimates.changes": int(old["levels.changes"]),
        "estimates.zeros": float(are_counts),
        "estimates.first_size": -1.0 if means.any() else 0.0,
        "estimates.last_miss": old["levels.latest"] - means,
        "estimates.read_at": old["levels.read_at"],
        "estimates.products": old["levels.echo.products"],
        "estimates.squares": old["levels.echo.squares"],
        "toll.sign": old["levels.echo.rises"],
        "toll.rise": old["levels.echo.rise"],
        # Its shares of failures counted overdue tickets too, so only the rests are kept.
        "health.strikes": failing * np.ceil(np.log2(1 + rests) / 2),
        "health.rests_until": failing * (old["tried_at"] + rests),
    }
    return {name: np.asarray(value) for name, value in moved.items()}
