"""Chooses among advisers."""

from math import inf
from typing import Annotated, Self

import numpy as np

from hannan.engine.arrays import Floats, floats
from hannan.engine.fields import (
    Coordinate,
    Finite,
    Key,
    Range,
    Resize,
    Saved,
)
from hannan.engine.lanes import blocks, lane_sum, load, pad, splat, store, where_less
from hannan.engine.random import draw, uniform
from hannan.engine.struct import Struct
from hannan.engine.vectors import argmin, copy, dot, fill
from hannan.feedback.records import Turn
from hannan.rules.adahedge import FlipFlopTuner
from hannan.rules.base import Problem
from hannan.spaces.experts import Softmax


class Master(Struct):
    """`flipflop` over advisers, with ties for the lead going to the first."""

    softmax: Saved[Softmax]
    tuner: Saved[FlipFlopTuner]
    shares: Annotated[Floats, Range(0, 1.01)]
    losses: Saved[Floats]
    """Where the caller puts the advisers' losses before `learn`."""
    safe_excess: Finite
    """How much more the last adviser, which is the safe one, has lost than the master."""
    forgone: Finite
    """What it would have saved, by its shares, had the safe adviser never rested."""
    all_open: Turn

    def __init__(self, advisers: int) -> None:
        self.softmax, self.all_open = Softmax(advisers), Turn(advisers)
        self.tuner = FlipFlopTuner(self.softmax)
        self.shares, self.losses = floats(advisers), floats(advisers)

    def resize(self, old: Self, change: Resize) -> None:
        """Its coordinates are the advisers, which stay. With more of them, it starts again."""
        self.safe_excess = old.safe_excess
        if len(old.shares) == len(self.shares):
            super().resize(old, Resize(np.arange(len(self.shares)), 0))

    def weigh(self) -> None:
        self.softmax.rate = self.tuner.rate()
        if self.softmax.rate == inf:
            fill(self.shares, 0.0)
            self.shares[argmin(self.softmax.totals)] = 1.0
        else:
            self.softmax.weigh(self.softmax.rate, self.all_open)
            self.softmax.mean_action(self.shares)

    def learn(self) -> float:
        """Returns the expected loss."""
        losses, low, scale = self.losses, inf, 0.0
        for loss in losses:
            low, scale = min(low, loss), max(scale, abs(loss))
        # Counted from the least, equal advice has no gap at all.
        for i in blocks(losses):
            store(losses, i, load(losses, i) - low)
        excess = dot(self.shares, losses)
        self.safe_excess += losses[len(losses) - 1] - excess
        self.tuner.learn(losses, excess, scale)
        return low + excess

    def lets_safe_rest(self) -> bool:
        """So what resting adds to regret stays within the master's own gaps, and one rest."""
        return self.forgone <= self.tuner.gaps + self.tuner.leader_gaps

    def catch_up(self, excess: float) -> None:
        """The safe adviser would have lost so much more than the one that stood in for it."""
        self.weigh()
        fill(self.losses, 0.0)
        self.losses[len(self.losses) - 1] = excess
        self.forgone -= self.learn()
        fill(self.losses, 0.0)


class Picker(Struct):
    """Draws from probabilities: afresh or, if sticky, with as few changes as can be."""

    sticky: bool
    key: Key
    index: Annotated[int, Range(0, lambda self: len(self.rises) - 1)]
    holds: Saved[bool]
    held: Annotated[int, Range(0, lambda self: len(self.rises) - 1)]
    held_chances: Annotated[Floats, Range(0, 1.01)]
    rises: Floats

    def __init__(self, count: int, problem: Problem, sticky: bool) -> None:
        self.sticky, self.key = sticky, problem.key("draws")
        self.held_chances, self.rises = floats(count), floats(count)

    def pick(self, chances: Floats, number: int) -> int:
        weights, total = chances, 1.0
        if self.holds:
            total = self.find_rises(chances)
            coin = uniform(self.key, 2 * number + 1) * self.held_chances[self.held]
            if coin < chances[self.held] or total == 0.0:
                self.index = self.held
                return self.index
            weights = self.rises
        self.index = draw(weights, total, uniform(self.key, 2 * number))
        return self.index

    def find_rises(self, chances: Floats) -> float:
        total = splat(0.0)
        for i in blocks(chances):
            rise = pad(load(chances, i) - load(self.held_chances, i), chances, i, 0.0)
            rise = where_less(0.0, rise, rise, 0.0)
            store(self.rises, i, rise)
            total = total + rise
        return lane_sum(total)

    def commit(self, chances: Floats) -> None:
        """The last pick was played."""
        if self.sticky:
            self.holds, self.held = True, self.index
            copy(self.held_chances, chances)


class OptionPicker(Picker):
    index: Coordinate
    held: Coordinate
    held_chances: Annotated[Floats, Range(0, 1.01, per_coordinate=True)]
