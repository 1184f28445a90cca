"""Sorting for compiled code, which cannot allocate."""

from math import inf, nan

import numpy as np

from hannan.engine.arrays import UNSIGNED, Floats, Ints, indices, ints
from hannan.engine.kernels import kernel
from hannan.engine.random import derive
from hannan.engine.struct import Struct


class Sorter(Struct):
    """Puts the indices of a vector in `order`, by rising value and then by rising index."""

    order: Ints
    spare: Ints

    def __init__(self, size: int) -> None:
        self.order, self.spare = indices(np.arange(size)), indices(ints(size))

    def sort_again(self, values: Floats) -> None:
        """Order all the values, in linear time if few have changed places since the last time."""
        order, budget = self.order, 4 * len(values)
        for i in range(1, len(values)):
            item, at = order[i], i
            while at > 0 and (values[item], item) < (values[order[at - 1]], order[at - 1]):
                order[at], at = order[at - 1], at - 1
            order[at], budget = item, budget - (i - at)
            if budget < 0:
                self.sort(values, len(values))
                return

    def sort(self, values: Floats, count: int) -> None:
        """Order the first `count` values, by merging."""
        passes = 0
        while 1 << passes < count:
            passes += 1
        # Start on the side from which the last pass lands in `order`.
        source, target = (self.spare, self.order) if passes % 2 else (self.order, self.spare)
        for i in range(count):
            source[i] = i
        for level in range(passes):
            width = 1 << level
            for pair in range(((count - 1) >> (level + 1)) + 1):
                start = 2 * width * pair
                middle, stop = min(start + width, count), min(start + 2 * width, count)
                left, right = start, middle
                for i in range(start, stop):
                    left, right = left & UNSIGNED, right & UNSIGNED
                    from_left = right == stop or (
                        left < middle and values[source[left]] <= values[source[right]]
                    )
                    target[i & UNSIGNED] = source[left if from_left else right]
                    left, right = left + from_left, right + 1 - from_left
            source, target = target, source


@kernel
def select(values: Floats, rank: int) -> float:
    """The value of a rank from 0, by quickselect. It leaves no greater one before that place."""
    low, high = 0, len(values)
    while high - low > 1:
        pivot = values[low + ((derive(low, high) >> 32) * (high - low) >> 31)]
        split = _partition(values, low, high, pivot, False)
        if split == low:  # the pivot is the least, perhaps with many like it
            split = _partition(values, low, high, pivot, True)
            if rank < split:
                break
        low, high = (low, split) if rank < split else (split, high)
    return float(values[rank])


@kernel
def _partition(values: Floats, low: int, high: int, pivot: float, with_ties: bool) -> int:
    """Lomuto's, with no branch for the processor to guess. Returns where the greater ones begin."""
    for i in range(low, high):
        value = values[i & UNSIGNED]
        values[i & UNSIGNED], values[low & UNSIGNED] = values[low & UNSIGNED], value
        low += not value > pivot if with_ties else value < pivot
    return low


@kernel
def median(values: Floats) -> float:
    """NaN if there are none. It reorders the values."""
    if not len(values):
        return nan
    upper, lower = select(values, len(values) // 2), -inf
    for i in range((len(values) + 1) // 2):
        lower = max(lower, values[i])
    return (lower + upper) / 2
