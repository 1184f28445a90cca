"""Several options out of a list."""

from collections.abc import Hashable, Iterable, Sequence
from math import inf
from numbers import Integral
from typing import Any, Self, TypeVar, overload

import numpy as np

from hannan.engine.arrays import UNSIGNED, Floats, Ints, floats, ints
from hannan.engine.fields import (
    Resize,
)
from hannan.engine.sorting import select
from hannan.engine.vectors import count_at_most, least, total_of
from hannan.errors import InputError
from hannan.feedback.records import Feedback
from hannan.spaces.base import Space
from hannan.spaces.interfaces import Action, CostRange, Gibbs, Oracle
from hannan.spaces.naming import as_names
from hannan.spaces.subset_gibbs import SubsetGibbs
from hannan.spaces.subsets import Subset, archived_subsets

N = TypeVar("N", bound=Hashable)

MOST_WEIGHED = 10_000_000
"""The limit on options × k for exponential weights."""
_GUESSES = 4


class TopK(Space[tuple[N, ...]]):
    """Pick `k` of the options, and pay the sum of their costs.

    Parameters
    ----------
    names
        The options' names, or their number.
    k
        How many to pick in each round.

    Raises
    ------
    InputError
        If a name is repeated, or `k` is not from 1 to the number of options.

    Examples
    --------
    >>> hn.replay([[31, 88, 40]], TopK(["eu", "us", "asia"], 2)).next
    ('eu', 'asia')
    """

    action_noun, joinable, fixed_size = "selection", True, True
    k: int

    @overload
    def __init__(self: "TopK[int]", names: int, k: int) -> None: ...
    @overload
    def __init__(self, names: Iterable[N], k: int) -> None: ...
    def __init__(self, names: Any, k: int) -> None:
        self.names = as_names(names, self.noun)
        if not isinstance(k, Integral) or not 1 <= k <= self.dimension:
            raise InputError(f"Pick from 1 to {self.dimension:,} of the options, not {k!r}.")
        self.k = self.least_norm = self.most_ones = int(k)
        self.diameter, self.single = 2 * min(k, self.dimension - k), k == self.dimension
        self.archive_words = self.k + 1

    def recipe(self) -> dict[str, Any]:
        return {"names": self.names, "k": self.k}

    def difference(self, other: Any) -> str | None:
        other_k = None if getattr(other, "k", None) == self.k else f"the top {self.k}"
        return other_k or super().difference(other)

    def action(self) -> Action:
        return Selection(self.k)

    def oracle(self) -> Oracle:
        return CheapestSubset(self.dimension, self.k)

    def round_range(self) -> CostRange:
        return SubsetRange(self.dimension, self.k)

    def gibbs(self) -> Gibbs:
        if self.dimension * self.k > MOST_WEIGHED:
            raise InputError(
                f"Weights over all selections pass the limit of {MOST_WEIGHED:,} options × k. "
                "Use auto, leader, ftpl, lazy-ftpl, adaptive-ftpl or gradient."
            )
        return SubsetGibbs(self.dimension, self.k)

    def present(self, action: Subset) -> tuple[Any, ...]:
        return tuple(map(self.names.__getitem__, action.chosen()))

    def hold(self, action: tuple[Any, ...], holder: Subset) -> None:
        items = np.unique([self.index(name) for name in action])
        if len(items) != self.k:
            raise InputError(f"A selection must have {self.k} options, unlike {action!r:.60}.")
        holder.take_items(items, self.k)

    def history(self, marks: Ints, numbers: Floats) -> tuple[Sequence[Any], Ints]:
        subsets, picks = archived_subsets(marks, numbers)
        return [tuple(self.names[i] for i in each) for each in subsets], picks


class Selection(Subset):
    """All of `items`, in rising order; or none, before the first decision."""

    def loaded(self) -> None:
        if self.length and (self.length < len(self.items) or (np.diff(self.items) <= 0).any()):
            raise ValueError("a selection does not hold k different options")

    def resize(self, old: Self, change: Resize) -> None:
        """The first options that it lacks take the place of any that are removed."""
        if old.length:
            held = change.position(old.items[np.isin(old.items, change.kept)])
            spare = np.setdiff1d(np.arange(old.length), held)[: old.length - len(held)]
            self.take_items(np.union1d(held, spare), old.length)


class CheapestSubset(Oracle):
    """The last answer caps the k-th least weight, and mostly turns out to be the answer again."""

    chosen: Subset
    candidates: Ints
    values: Floats

    def __init__(self, count: int, k: int) -> None:
        self.chosen, self.candidates, self.values = Subset(k), ints(count), floats(count)
        self.chosen.take_items(np.arange(k), k)

    def best(self, weights: Floats, action: Any) -> None:
        cap = -inf
        for item in self.chosen.items:
            cap = max(cap, weights[item])
        count = count_at_most(weights, cap)
        if count > self.chosen.length:
            self.select_anew(weights, self.lower_cap(weights, cap, count))
        action.take(self.chosen)

    def lower_cap(self, weights: Floats, cap: float, count: float) -> float:
        """Counting is many times quicker than selecting, so a few guesses first thin the field."""
        k, floor, below = self.chosen.length, -inf, 0.0
        for _ in range(_GUESSES):
            if count <= 1.25 * k + 16:
                break
            floor = least(weights) if floor == -inf else floor
            guess = floor + (cap - floor) * (1.125 * k + 8 - below) / (count - below)
            if not guess < cap:  # as with ties or closures
                break
            found = count_at_most(weights, guess)
            if found < k:
                floor, below = guess, found
            else:
                cap, count = guess, found
        return cap

    def select_anew(self, weights: Floats, cap: float) -> None:
        items, count = self.chosen.items, 0
        for i in range(len(weights)):
            self.candidates[count & UNSIGNED] = i
            count += not weights[i] > cap  # with NaN too, so that there are k
        for i, item in enumerate(self.candidates[:count]):
            self.values[i] = weights[item]
        cap, ties, length = select(self.values[:count], len(items) - 1), 0, 0
        for i in range(len(items)):
            ties += self.values[i] == cap
        for item in self.candidates[:count]:
            if length < len(items):
                is_tie = (weights[item] == cap) & (ties > 0)
                items[length], ties = item, ties - is_tie
                length += (weights[item] < cap) | is_tie


class SubsetRange(CostRange):
    k: int
    left_out: int

    def __init__(self, count: int, k: int) -> None:
        self.k, self.left_out = k, count - k

    def measure(self, feedback: Feedback, least: float, greatest: float) -> None:
        feedback.spread = min(self.k, self.left_out) * (greatest - least)
        if self.k <= self.left_out:
            feedback.low = self.k * least
        else:
            feedback.low = total_of(feedback.costs) - self.left_out * greatest
        feedback.high = feedback.low + feedback.spread
