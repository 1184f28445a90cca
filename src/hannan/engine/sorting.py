"""Sorting for compiled code, which cannot allocate."""

from hannan.engine.arrays import Floats, Ints, ints
from hannan.engine.struct import Struct


class Sorter(Struct):
    """Puts the indices of a vector in `order`, by rising value and then by rising index."""

    order: Ints
    spare: Ints

    def __init__(self, size: int) -> None:
        self.order, self.spare = ints(size), ints(size)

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
                    from_left = right == stop or (
                        left < middle and values[source[left]] <= values[source[right]]
                    )
                    target[i] = source[left if from_left else right]
                    left, right = left + from_left, right + 1 - from_left
            source, target = target, source
