"""`auto` on trees and lists, where a round is a request and most advisers adjust themselves."""

from math import ceil, nan, sqrt
from typing import Annotated, Any

from hannan.engine.fields import (
    Count,
    Finite,
    Range,
    Saved,
)
from hannan.engine.vectors import argmin, dot, fill, total_of
from hannan.feedback.records import Decision, Turn
from hannan.rules.adaptive_ftpl import AdaptiveFtplPolicy
from hannan.rules.auto.master import Master, Picker
from hannan.rules.auto.resting import FIRST_REST
from hannan.rules.base import Policy, Problem
from hannan.rules.batching import Batch
from hannan.spaces.arrangements import ArrangementView, SelfAdjusting
from hannan.spaces.base import Space
from hannan.spaces.interfaces import Action, Oracle
from hannan.spaces.vectors import Vector

_LONGEST_STINT = 16
_PRIOR_COUNT = 0.5
_LEAST_BATCH_LIMIT = 1024


class AutoOnStructures(Policy):
    """The master picks an adviser for each stint of a few requests."""

    structures: Saved[tuple[SelfAdjusting, ...]]
    fixed: Saved[tuple[Vector, ...]]
    """The rebuilt advisers: the leader, which the master lists first, and the safe one, last."""
    first: int
    """The master's number for the first structure."""
    master: Saved[Master]
    picker: Saved[Picker]
    stints: Count
    left: Count
    adviser: Annotated[int, Range(0, lambda self: len(self.master.shares) - 1)]
    move_cost: float
    batch_base: float
    batch_slope: float
    batch_limit: float
    """Batches that grew for ever would leave regret of order T^(3/4). A rebuild takes n² steps."""
    moves: Count
    rebuilds: Count

    def __init__(self, problem: Any, sticky: bool, move_cost: float, first: int = 0) -> None:
        space = problem.space
        self.structures, self.first, self.move_cost = space.structures(), first, move_cost
        self.fixed = tuple(space.action() if first else Vector(0) for _ in range(2))
        self.batch_base, self.batch_slope = space.batch_terms()
        self.batch_limit = max(_LEAST_BATCH_LIMIT, space.dimension**2)
        advisers = len(self.structures) + 2 * first
        # A change of adviser means a rebuild, so it is made as seldom as the bound allows.
        self.keeps_coins = sticky or move_cost > 0 or self.batch_length(10**6) > 1
        self.master, self.picker = Master(advisers), Picker(advisers, problem, self.keeps_coins)

    def holder(self, space: Space[Any]) -> Action:
        return ArrangementView(self.structures, self.fixed)

    def batch_length(self, done: int) -> int:
        growing = self.batch_base + self.batch_slope * sqrt(done + 1)
        return ceil(min(1 + done / 8, growing, self.batch_limit))

    def decide(self, turn: Turn, action: Any) -> None:
        self.rebuild(turn)
        if not self.left:
            for i in range(len(self.structures)):
                self.structures[i].prepare()
            self.left = min(_LONGEST_STINT, self.batch_length(turn.number))
            self.master.weigh()
            adviser = self.picker.pick(self.master.shares, self.stints)
            self.picker.commit(self.master.shares)
            self.rebuilds += self.stints > 0 and adviser != self.adviser
            self.adviser = adviser
        structure, count = self.adviser - self.first, len(self.structures)
        if 0 <= structure < count:
            action.index = structure
            action.version = self.structures[structure].moves + self.structures[structure].count
        else:
            action.index, action.version = count + (structure > 0), self.rebuilds

    def learn(self, decision: Decision, feedback: Any) -> float:
        master, expected = self.master, self.charge_fixed(feedback)
        for i in range(len(self.structures)):
            adviser, before = self.first + i, self.structures[i].moves
            cost = feedback.serve(self.structures[i])
            moves = self.structures[i].moves - before
            master.losses[adviser] += cost + self.move_cost * moves
            self.moves += moves * (adviser == self.adviser)
            expected += master.shares[adviser] * cost
        self.left -= 1
        if not self.left:
            master.learn()
            fill(master.losses, 0.0)
            self.stints += 1
            self.close_stint()
        return expected

    def rebuild(self, turn: Turn) -> None:
        pass

    def charge_fixed(self, feedback: Any) -> float:
        return 0.0

    def close_stint(self) -> None:
        pass

    def upkeep(self, switches: int) -> tuple[int, int]:
        return self.moves, self.rebuilds

    def tuning(self) -> dict[str, float]:
        return {"eta": self.master.tuner.rate()}


class AutoOnKeys(AutoOnStructures):
    """Adds the two advisers that need the exact oracle, and are rebuilt after each batch.

    A short list has no batches, which an opponent could exploit. There the safe adviser rests as
    it does on other spaces, while the leader stands in.
    """

    batch: Saved[Batch]
    safe: Saved[AdaptiveFtplPolicy]
    oracle: Saved[Oracle]
    fresh: Vector
    least_norm: float
    may_rest: bool
    resting: Saved[bool]
    excess: Finite
    """How much more the safe adviser would have lost than the leader, in the last rest."""

    bound_kind = "run"

    def __init__(self, problem: Problem, sticky: bool, move_cost: float) -> None:
        super().__init__(problem, sticky, move_cost, first=1)
        space: Any = problem.space
        self.batch, self.least_norm = Batch(space.dimension), space.least_norm
        self.safe = AdaptiveFtplPolicy(problem, not sticky, space.least_norm / 2)
        self.oracle, self.fresh = self.safe.oracle, space.action()
        self.may_rest = not self.keeps_coins
        # Keys not yet requested would otherwise hang in long chains.
        self.safe.totals[:] = _PRIOR_COUNT

    def rebuild(self, turn: Turn) -> None:
        if not self.batch.left:
            # Where requests shift, so that counting does not lead, long rests loosen the bound.
            keys, is_steady = len(self.fresh.values), argmin(self.master.softmax.totals) < 3
            rest = min(turn.number // 8, 2 * keys if is_steady else 1 + keys // 8)
            self.resting = self.may_rest and self.master.lets_safe_rest()
            self.resting &= turn.number >= FIRST_REST
            self.batch.left = rest if self.resting else self.batch_length(turn.number)
            self.oracle.best(self.safe.totals, self.fresh)
            self.follow(self.fixed[0], 0, turn)
            self.safe.decide(self.batch.turn, self.fresh)
            if self.resting:
                self.fresh.take(self.fixed[0])
            self.follow(self.fixed[1], len(self.structures) + 1, turn)

    def follow(self, advice: Vector, adviser: int, turn: Turn) -> None:
        if turn.number and not advice.equals(self.fresh):
            self.master.losses[adviser] += self.move_cost * len(advice.values)
            self.rebuilds += adviser == self.adviser
        advice.take(self.fresh)

    def charge_fixed(self, feedback: Any) -> float:
        master, expected = self.master, 0.0
        for i in range(2):
            adviser, cost = i * (len(self.structures) + 1), feedback.charge(self.fixed[i])
            master.losses[adviser] += cost
            expected += master.shares[adviser] * cost
        if self.batch.gather(feedback):
            if self.resting:
                costs = self.batch.costs
                self.excess = self.safe.probe.cost(costs) - self.fixed[1].cost(costs)
            self.safe.measure_gap(self.batch.turn, self.batch)
            self.batch.clear()
        return expected

    def close_stint(self) -> None:
        if self.excess:
            self.master.catch_up(self.excess)
            self.excess = 0.0

    def bound_on_run(self, best: Any, regret: float) -> float:
        if self.move_cost:
            return nan
        master, norm, pending = self.master, total_of(best.values), self.batch.costs
        safe = (1 + norm / self.least_norm) * self.safe.gaps + _PRIOR_COUNT * (
            norm - self.least_norm
        )
        # The batch and the stint under way are in no gap sum yet, so they count in full.
        batch = self.fixed[1].cost(pending) - best.cost(pending)
        stint = dot(master.shares, master.losses) - master.losses[len(master.losses) - 1]
        # The theorem bounds the safe adviser's regret only in the mean, so a run may need its own.
        safe += max(0.0, batch) + max(0.0, master.forgone)
        safe = max(safe, regret + master.safe_excess - stint)
        return float(master.tuner.bound() + safe + max(0.0, stint))
