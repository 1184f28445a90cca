"""One option out of a list."""

from collections.abc import Hashable, Iterable, Sequence
from math import inf, log
from typing import Annotated, Any, Self, TypeVar, overload

from hannan.engine.arrays import Floats, Ints, floats
from hannan.engine.fields import (
    Coordinate,
    Finite,
    Range,
    Resize,
)
from hannan.engine.random import draw, uniform
from hannan.engine.vectors import (
    add_and_least,
    affine,
    argmin,
    count_at_most,
    dot,
    fill,
    least,
    soft_weights,
)
from hannan.feedback.records import Feedback, Turn
from hannan.spaces.base import Space
from hannan.spaces.interfaces import Action, Archive, CostRange, Gibbs, Hull, Oracle
from hannan.spaces.naming import as_names
from hannan.spaces.simplex import Simplex

N = TypeVar("N", bound=Hashable)


class Experts(Space[N]):
    """Pick one of several options: a host, a model, a stock.

    Parameters
    ----------
    names
        The options' names, or their number, which names them 0, 1, 2 and so on.

    Raises
    ------
    InputError
        If there are no names, or one is repeated.

    Examples
    --------
    >>> Experts(["eu", "us"]).names
    ['eu', 'us']
    """

    names: Sequence[N]
    diameter = 2.0
    least_norm, most_ones = 1.0, 1
    joinable = one_hot = fixed_size = True

    @overload
    def __init__(self: "Experts[int]", names: int) -> None: ...
    @overload
    def __init__(self, names: Iterable[N]) -> None: ...
    def __init__(self, names: Any) -> None:
        self.names = as_names(names, self.noun)  # type: ignore[assignment]
        self.single = len(self.names) == 1

    def action(self) -> Action:
        return Choice()

    def oracle(self) -> Oracle:
        return Cheapest()

    def round_range(self) -> CostRange:
        return OptionRange()

    def gibbs(self) -> "Softmax":
        return Softmax(self.dimension)

    def hull(self) -> Hull:
        return Simplex(self.dimension)

    def present(self, action: "Choice") -> N:
        return self.names[action.index]

    def hold(self, action: N, holder: "Choice") -> None:
        holder.index = self.index(action)

    def history(self, marks: Ints, numbers: Floats) -> tuple[Sequence[Any], Ints]:
        return self.names, marks


class Choice(Action):
    index: Coordinate

    def cost(self, costs: Floats) -> float:
        return float(costs[self.index])

    def add_to(self, out: Floats, weight: float) -> None:
        out[self.index] += weight

    def equals(self, other: Self) -> bool:
        return self.index == other.index

    def take(self, other: Self) -> None:
        self.index = other.index

    def chosen(self) -> list[int]:
        return [self.index]

    def set_entries(self, coordinates: Sequence[int], values: Sequence[float]) -> None:
        (self.index,) = coordinates

    def mark(self, archive: Archive, changed: bool) -> int:
        return self.index


class Cheapest(Oracle):
    last: int
    steady: bool

    def best(self, weights: Floats, action: Any) -> None:
        # Confirming a steady leader is a branch that the processor predicts, and need not wait for.
        if not (self.steady and count_at_most(weights, weights[self.last]) == 1.0):
            found = argmin(weights)
            self.last, self.steady = found, found == self.last
        action.index = self.last


class OptionRange(CostRange):
    def measure(self, feedback: Feedback, least: float, greatest: float) -> None:
        feedback.low, feedback.high, feedback.spread = least, greatest, greatest - least


class Softmax(Gibbs):
    """Exponential weights on options. The totals are kept near zero, so they keep their digits."""

    weights: Annotated[Floats, Range(0, 1, per_coordinate=True)]
    weight_sum: Annotated[float, Range(0, lambda self: len(self.weights))]
    least_total: float
    removed: Finite
    """What has been taken off every total."""

    def __init__(self, count: int) -> None:
        self.totals, self.weights = floats(count), floats(count)
        self.log_count = log(count)

    def loaded(self) -> None:
        self.least_total = self.totals.min()

    def resize(self, old: Self, change: Resize) -> None:
        super().resize(old, change)
        self.least_total = old.least_total
        if change.removed:
            self.loaded()
            self.weigh_by(self.totals)

    def clear(self) -> None:
        fill(self.totals, 0.0)
        self.least_total = self.removed = 0.0

    def add(self, costs: Floats) -> None:
        self.removed += self.least_total
        self.least_total = add_and_least(self.totals, -self.least_total, costs)

    def weigh(self, rate: float, turn: Turn) -> None:
        self.rate = rate
        totals, low = self.totals, self.least_total
        if turn.restrict(totals):
            totals, low = turn.scratch, least(turn.scratch)
        self.weight_sum = soft_weights(self.weights, totals, low, rate)

    def weigh_by(self, weights: Floats) -> None:
        self.weight_sum = soft_weights(self.weights, weights, least(weights), self.rate)

    def mix(self, costs: Floats) -> float:
        self.add(costs)
        if self.rate == inf:
            return self.least_total
        before = self.weight_sum
        self.weight_sum = soft_weights(self.weights, self.totals, self.least_total, self.rate)
        return self.least_total - log(self.weight_sum / before) / self.rate

    def lowest(self) -> float:
        return self.removed + self.least_total

    def draw(self, key: int, counter: int, action: Any) -> None:
        action.index = draw(self.weights, self.weight_sum, uniform(key, counter))

    def mean_cost(self, costs: Floats) -> float:
        return dot(self.weights, costs) / self.weight_sum

    def mean_action(self, out: Floats) -> bool:
        affine(out, 1.0 / self.weight_sum, self.weights, 0.0)
        return True
