"""Recursive least squares of the costs on a basis."""

from math import sqrt
from typing import Annotated, Self

import numpy as np

from hannan.engine.arrays import WIDTH, Floats, floats
from hannan.engine.elementary import square
from hannan.engine.fields import FINITE, NonNegative, Range, Resize
from hannan.engine.kernels import kernel
from hannan.engine.lanes import (
    Lanes,
    floor,
    lane_sum,
    load,
    positions,
    splat,
    store,
    two_to,
    where_less,
)
from hannan.engine.random import derive
from hannan.engine.struct import Struct
from hannan.engine.vectors import copy, dot
from hannan.rules.context.basis import blocks_for, weighted_rows
from hannan.rules.context.features import Finites
from hannan.rules.context.symmetric import diagonal, multiply, subtract_outer, triangle

_FIRMNESS = 4.0
"""How many coefficients the first guess at the prior is worth."""
_LEAST_PRIOR, _MOST_PRIOR = 0.1, 4.0


@kernel
def random_signs(key: int, counter: int) -> Lanes:
    """0 in the first lane, and ±1 in the others."""
    halves = float(derive(key, counter) & 255) * two_to(0.0 - positions(0)) * 0.5
    return where_less(0.0, positions(0), where_less(halves - floor(halves), 0.5, 1.0, -1.0), 0.0)


class Regression(Struct):
    """Coordinates that are always read together form a group, which shares one covariance.

    With full feedback there is one group, with an output a coordinate. Otherwise each coordinate
    is a group of eight outputs: its cost, and seven that learn pure noise. The size of those is the
    standard error of the first, at a fraction of the work of computing it.
    """

    covariances: Finites
    """Of each group, as `symmetric` lays it out."""
    coefficients: Finites
    """Of each group, a row a basis function and a column an output."""
    prior: Annotated[float, Range(1e-6, FINITE)]
    """The variance of a coefficient, in units of the noise."""
    noise: NonNegative
    readings: NonNegative
    """The sum of the squared misses, each over its variance, and their number."""
    outputs: Floats
    misses: Floats
    """Where the caller puts a group's targets less its outputs, before `update`."""
    gain: Floats
    spare: Floats
    shared: bool
    count: int

    def __init__(self, count: int, width: int, shared: bool) -> None:
        groups, outputs = (1, WIDTH * blocks_for(count)) if shared else (count, WIDTH)
        self.covariances = floats(groups * WIDTH * triangle(width >> 3))
        self.coefficients, self.outputs = floats(groups * width * outputs), floats(groups * outputs)
        self.misses, self.gain, self.spare = floats(outputs), floats(width), floats(width)
        self.shared, self.count, self.prior = shared, count, 1.0

    def resize(self, old: Self, change: Resize) -> None:
        """A newcomer knows nothing."""
        width, kept = len(self.gain), change.kept
        self.prior, self.noise, self.readings = old.prior, old.noise, old.readings
        if self.shared:
            self.covariances[:] = old.covariances
            known = old.coefficients.reshape(width, -1)[:, kept]
            self.coefficients.reshape(width, -1)[:, : len(kept)] = known
            return
        self.start_afresh()
        for name in "covariances", "coefficients":
            known = getattr(old, name).reshape(old.count, -1)[kept]
            getattr(self, name).reshape(self.count, -1)[: len(kept)] = known

    def start_afresh(self) -> None:
        """What `clear` does, but for its coins, and quickly in plain Python."""
        width = len(self.gain)
        variances = np.append(1.0, np.full(width - 1, self.prior))
        matrices = self.covariances.reshape(-1, WIDTH * triangle(width >> 3))
        matrices[:, diagonal(np.arange(width))] = variances
        if not self.shared:
            signs = np.random.default_rng(0).choice([-1.0, 1.0], (width, WIDTH))
            signs[:, 0] = 0.0
            self.coefficients.reshape(-1, width, WIDTH)[:] = signs * np.sqrt(variances)[:, None]

    def clear(self, prior: float, key: int) -> None:
        self.prior, self.noise, self.readings = prior, 0.0, 0.0
        for group in range(1 if self.shared else self.count):
            self.forget(group, key)

    def forget(self, group: int, key: int) -> None:
        width, first, outputs = len(self.gain), self.first(group), len(self.misses) >> 3
        for b in range(first, self.first(group + 1)):
            store(self.covariances, b, splat(0.0))
        for k in range(width):
            variance, row = self.prior if k else 1.0, group * width + k
            self.covariances[WIDTH * first + diagonal(k)] = variance
            for b in range(row * outputs, (row + 1) * outputs):
                start = splat(0.0) if self.shared else sqrt(variance) * random_signs(key, row)
                store(self.coefficients, b, start)

    def take(self, other: Self) -> None:
        self.prior, self.noise, self.readings = other.prior, other.noise, other.readings
        copy(self.covariances, other.covariances)
        copy(self.coefficients, other.coefficients)

    def first(self, group: int) -> int:
        """The block at which its covariance begins."""
        return group * int(triangle(len(self.gain) >> 3))

    def output(self, i: int) -> int:
        """The place of a coordinate's cost among the outputs."""
        return i if self.shared else WIDTH * i

    def predict(self, group: int, phi: Floats, size: int) -> None:
        stride = len(self.misses) >> 3
        for b in range(stride):
            found = weighted_rows(
                self.coefficients, group * len(phi) * stride + b, stride, phi, size
            )
            store(self.outputs, group * stride + b, found)

    def doubt(self, i: int) -> float:
        """The variance of a coordinate's last prediction, in units of the noise."""
        lanes = where_less(0.0, positions(0), load(self.outputs, i), 0.0)
        return lane_sum(lanes * lanes) / (WIDTH - 1)

    def update(self, group: int, phi: Floats, size: int) -> float:
        """Returns the variance that the misses had, in units of the noise."""
        gain, width, first, used = self.gain, len(phi), self.first(group), blocks_for(size)
        multiply(gain, self.covariances, first, phi, used, self.spare)
        variance = max(1.0, 1.0 + dot(gain, phi))
        root, outputs = 1 / sqrt(variance), len(self.misses) >> 3
        for b in range(used):
            store(gain, b, root * load(gain, b))
        subtract_outer(self.covariances, first, gain, used)
        for b in range(outputs):
            misses = root * load(self.misses, b)
            for k in range(size):
                at = (group * width + k) * outputs + b
                store(self.coefficients, at, load(self.coefficients, at) + gain[k] * misses)
        self.noise += (
            dot(self.misses, self.misses) if self.shared else square(self.misses[0])
        ) / variance
        self.readings += self.count if self.shared else 1
        return variance

    def nudge(self, i: int, amount: float, phi: Floats, size: int) -> None:
        """Move a coordinate's prediction here by that much, with the least change elsewhere."""
        outputs, step = len(self.misses), amount / dot(phi, phi)
        first = i if self.shared else i * len(phi) * outputs
        for k in range(size):
            self.coefficients[first + k * outputs] += step * phi[k]

    def likeliest_prior(self, size: int) -> float:
        """One step of MacKay's evidence procedure: noisy costs get a stiffer fit."""
        width, outputs, squares, freedom = len(self.gain), len(self.misses), 0.0, 0.0
        each = self.count if self.shared else 1
        for group in range(1 if self.shared else self.count):
            for k in range(1, size):
                variance = self.covariances[WIDTH * self.first(group) + diagonal(k)]
                freedom += each * (1 - variance / self.prior)
                for i in range(each):
                    squares += square(self.coefficients[(group * width + k) * outputs + i])
        signal = squares / self.noise * self.readings if self.noise > 0.0 else freedom
        found = (signal + _FIRMNESS) / (max(freedom, 0.0) + _FIRMNESS)
        return min(max(_LEAST_PRIOR, found), _MOST_PRIOR)
