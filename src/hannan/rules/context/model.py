"""Guesses each coordinate's cost from the context, and follows the costs as they shift."""

from math import isnan, sqrt
from typing import Self

from hannan.engine.arrays import Floats, floats
from hannan.engine.fields import Count, Finite, Key, NonNegative, Resize, Saved
from hannan.engine.lanes import load, store
from hannan.engine.struct import Struct
from hannan.engine.vectors import add_scaled, affine, copy, fill, least
from hannan.rules.bandits.estimates import MEMORY, Numbers, Sizes, clip
from hannan.rules.bandits.live import power
from hannan.rules.base import Problem
from hannan.rules.context.basis import Basis
from hannan.rules.context.features import Finites
from hannan.rules.context.regression import Regression, random_signs

_SHIFT = 0.6
"""A drift is a shift once it passes this share of the limit on a miss."""
_STALE, _CHANGED = 256.0, 5.0
"""In rounds, and in deviations."""
_ECHO_FADE, _ECHO_MEMORY, _DRIFT_MEMORY = 0.9, 500.0, 10.0


class Misses(Struct):
    """What is left once the context has had its say. Time counts the model's rounds."""

    count: Sizes
    variance: Sizes
    read_at: Sizes
    recent: Numbers
    """The last few misses, a share of which is likely to recur."""
    drift: Numbers
    products: Finite
    squares: NonNegative

    def __init__(self, size: int) -> None:
        self.count, self.variance, self.read_at = floats(size), floats(size), floats(size)
        self.recent, self.drift = floats(size), floats(size)

    def take(self, other: Self, weight: float) -> None:
        """A weight of 0 clears it."""
        affine(self.count, weight, other.count, 0.0)
        affine(self.variance, weight, other.variance, 0.0)
        affine(self.read_at, weight, other.read_at, 0.0)
        affine(self.recent, weight, other.recent, 0.0)
        affine(self.drift, weight, other.drift, 0.0)
        self.products, self.squares = weight * other.products, weight * other.squares

    def persistence(self) -> float:
        return min(1.0, max(0.0, self.products / (self.squares + 1e-300)))

    def echo(self, i: int, now: int) -> float:
        idle = now - self.read_at[i]
        return float(self.recent[i]) * power(_ECHO_FADE, idle) if idle < 64 else 0.0

    def add(self, i: int, miss: float, now: int) -> float:
        """Returns by how much the coordinate's level has shifted, if that is now clear."""
        echo, kept = self.echo(i, now), 1 - 1 / _ECHO_MEMORY
        self.products = kept * self.products + echo * miss
        self.squares = kept * self.squares + echo * echo + 0.02 * miss * miss
        self.recent[i], self.read_at[i] = (echo + miss) / 2, now + 1
        self.count[i] += 1
        self.variance[i] += (miss * miss - self.variance[i]) / min(self.count[i], MEMORY)
        limit = 2 * sqrt(self.variance[i])  # or two rare sales would make a shift
        drift = self.drift[i] + (clip(miss, limit) - self.drift[i]) / _DRIFT_MEMORY
        shifted = self.count[i] > _DRIFT_MEMORY and abs(drift) > _SHIFT * limit
        self.drift[i] = 0.0 if shifted else drift
        return float(drift) if shifted else 0.0


class Model(Struct):
    basis: Saved[Basis]
    regression: Saved[Regression]
    misses: Saved[Misses]
    origins: Numbers
    """What is guessed where nothing is known."""
    typical: Finites
    """The mean of φ."""
    now: Count
    readings: Count
    lowest: Finite
    mean: Finite
    squares: NonNegative
    """Of all the costs."""
    context: Floats
    is_expanded: bool
    """Whether the basis is that of `context`."""
    guesses: Floats
    saving: float
    """How much knowing the context lessened the last round's squared miss."""
    comparable: bool
    """Whether the coordinates are alternatives, so that one's cost is a guess at another's."""
    key: Key

    def __init__(self, problem: Problem, width: int) -> None:
        size = problem.space.dimension
        self.basis, self.misses = Basis(problem.kinds, width), Misses(size)
        self.regression = Regression(size, width, problem.feedback == "full")
        self.origins, self.guesses, self.typical = floats(size), floats(size), floats(width)
        self.context, self.key = floats(len(problem.kinds)), problem.key("doubt")
        self.comparable = problem.space.fixed_size and problem.feedback == "chosen"

    def resize(self, old: Self, change: Resize) -> None:
        super().resize(old, change)
        self.origins[len(change.kept) :] = self.mean

    def take(self, other: Self) -> None:
        self.basis.take(other.basis)
        self.regression.take(other.regression)
        self.misses.take(other.misses, 1.0)
        copy(self.origins, other.origins)
        copy(self.typical, other.typical)
        self.now, self.readings, self.is_expanded = other.now, other.readings, False
        self.mean, self.squares, self.lowest = other.mean, other.squares, other.lowest

    def clear(self, prior: float) -> None:
        """Forget all but the features and the origins."""
        self.basis.clear()
        self.regression.clear(prior, self.key ^ 1)
        self.misses.take(self.misses, 0.0)
        fill(self.typical, 0.0)
        self.now, self.readings, self.mean, self.squares, self.is_expanded = 0, 0, 0.0, 0.0, False

    def deviation(self) -> float:
        return sqrt(self.squares / max(1, self.readings))

    def upside(self) -> float:
        """After `forecast`, by how many deviations some cost has been below the best guess."""
        return (least(self.guesses) - self.lowest) / max(self.deviation(), 1e-300)

    def expand(self, context: Floats) -> None:
        same = self.is_expanded
        for j, cell in enumerate(context):
            same &= (cell == self.context[j]) | (isnan(cell) & isnan(self.context[j]))
            self.context[j] = cell
        if not same:
            self.basis.expand(context)
        self.is_expanded = True

    def fit(self, i: int) -> float:
        return float(self.origins[i] + self.regression.outputs[self.regression.output(i)])

    def forecast(self, context: Floats) -> None:
        """Write the `guesses`."""
        self.expand(context)
        basis, regression, persistence = self.basis, self.regression, self.misses.persistence()
        for group in range(1 if regression.shared else len(self.guesses)):
            regression.predict(group, basis.phi, basis.size)
        for i in range(len(self.guesses)):
            self.guesses[i] = self.fit(i) + persistence * self.misses.echo(i, self.now)

    def doubt(self, i: int) -> float:
        """After `forecast` with chosen feedback, a guess's standard error in units of the noise."""
        unmarked = self.regression.prior * self.basis.novelty * self.basis.has_room()
        return sqrt(self.regression.doubt(i) + unmarked)

    def learn(self, context: Floats, costs: Floats, hopeful: bool) -> float:
        """Costs are NaN where unread. Returns the sum of the squared misses.

        If `hopeful`, good news of a coordinate that was long unread is believed at once.
        """
        self.expand(context)
        basis, regression, misses = self.basis, self.regression, self.misses
        basis.mark_if_novel()
        phi, size, step = basis.phi, basis.size, 1 / (self.now + 1)
        affine(self.typical, 1 - step, self.typical, 0.0)
        add_scaled(self.typical, self.typical, step, phi)
        if regression.shared:
            regression.predict(0, phi, size)
            fill(regression.misses, 0.0)
        error, persistence, self.saving = 0.0, misses.persistence(), 0.0
        for i, cost in enumerate(costs):
            if isnan(cost):
                continue
            if not (misses.count[i] or (self.comparable and self.readings) or self.origins[i]):
                self.origins[i] = cost
            usual = 0.0
            if not regression.shared:
                regression.predict(i, self.typical, size)
                usual = self.fit(i)
                regression.predict(i, phi, size)
            miss, idle, nudge = cost - self.fit(i), self.now - misses.read_at[i], 0.0
            surprise = miss - persistence * misses.echo(i, self.now)
            error += surprise * surprise
            if regression.shared:
                regression.misses[i] = miss
            else:
                lean = self.fit(i) - usual
                self.saving += lean * (2 * (surprise + lean) - 0.5 * lean)
                targets = random_signs(self.key, self.readings)
                store(regression.misses, 0, targets - load(regression.outputs, i))
                regression.misses[0] = miss
                variance = regression.update(i, phi, size)
                if hopeful and idle > _STALE:
                    nudge = self.take_news(i, cost, miss, variance) * (1 - _STALE / idle)
            nudge += misses.add(i, miss, self.now)
            if nudge:
                regression.nudge(i, nudge, phi, size)
            self.count(cost)
        if regression.shared:
            regression.update(0, phi, size)
        self.now, self.is_expanded = self.now + 1, False
        return error

    def take_news(self, i: int, cost: float, miss: float, variance: float) -> float:
        """Returns a nudge. A cost far below its guess shows that all known of it is out of date."""
        regression = self.regression
        if miss < -_CHANGED * sqrt(regression.noise / regression.readings):
            regression.forget(i, self.key ^ 1)
            self.origins[i] = cost
            return 0.0
        return min(miss, 0.0) / variance

    def count(self, cost: float) -> None:
        self.lowest = min(self.lowest, cost) if self.readings else cost
        above, self.readings = cost - self.mean, self.readings + 1
        self.mean += above / self.readings
        self.squares += max(0.0, above * (cost - self.mean))
