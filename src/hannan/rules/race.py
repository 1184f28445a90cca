"""Each option's exact chance of leading once it has an exponential or a geometric bonus.

Count the totals from the least, in units of the range, and order the options by fractional part
and then by index. With q = 1 − ε and a = q^(whole part), option i leads with probability

    Σ_k ε·a_i·q^k · Π_{j before i} (1 − a_j·q^k) · Π_{j after i} (1 − a_j·q^(k+1)),

so running products give all n chances in time n a term. For small ε the sum, of about 30/ε terms,
is replaced by its integral and Gregory's correction. The exponential bonus is the limit q → 1.
"""

import functools
from fractions import Fraction
from math import comb, floor, inf, log1p

import numpy as np

from hannan.engine.arrays import WIDTH, Floats, floats
from hannan.engine.elementary import exp
from hannan.engine.lanes import Lanes, blocks, lane_sum, load, positions, splat, store
from hannan.engine.sorting import Sorter
from hannan.engine.struct import Struct
from hannan.engine.vectors import fill, least, soft_weights

_SMALL_EPSILON = 0.05
_LAST_EXPONENT = 34.0  # e^−34 is lost in rounding
_NODES, _CORRECTIONS = 24, 16


@functools.cache
def _gregory() -> list[float]:
    """Weights w with Σ g(k) ≈ ∫ g + Σ w_k·g(k), for k from 0 and smooth g that dies away."""
    series = [Fraction(1)]  # of x / ln(1 + x)
    for n in range(1, _CORRECTIONS + 1):
        series.append(
            -sum(series[k] * (-1) ** (n - k) / (n - k + 1) for k in range(n)) * Fraction(1)
        )
    return [
        float(sum(series[j + 1] * (-1) ** (j - k) * comb(j, k) for j in range(k, _CORRECTIONS)))
        for k in range(_CORRECTIONS)
    ]


class Race(Struct):
    reach: Floats
    """The a of each option."""
    fractions: Floats
    sorter: Sorter
    tails: Floats
    """For each place in the order, the product over the options after it, at eight points."""
    nodes: Floats
    node_weights: Floats
    corrections: Floats

    def __init__(self, count: int) -> None:
        self.reach, self.fractions, self.sorter = floats(count), floats(count), Sorter(count)
        self.tails = floats(count * WIDTH)
        nodes, weights = _legendre()
        self.nodes, self.node_weights = (nodes + 1) / 2, weights / 2
        self.corrections = np.array(_gregory())

    def exponential(self, out: Floats, totals: Floats, rate: float) -> None:
        fill(out, 0.0)
        self.integrate(out, soft_weights(self.reach, totals, least(totals), rate), 1.0, 1.0)

    def geometric(self, out: Floats, totals: Floats, unit: float, epsilon: float) -> None:
        low, q = least(totals), 1 - epsilon
        for i in range(len(totals)):
            behind = min((totals[i] - low) / unit, 1e18)
            whole = float(floor(behind))
            self.reach[i], self.fractions[i] = whole if totals[i] < inf else inf, behind - whole
        self.sorter.sort(self.fractions, len(totals))
        decay = -log1p(-epsilon) if q else 1e3
        reach_sum = soft_weights(self.reach, self.reach, 0.0, decay)
        fill(out, 0.0)
        small = epsilon < _SMALL_EPSILON
        if small:
            self.integrate(out, reach_sum, q, epsilon / decay)
        for i in range(
            _CORRECTIONS // WIDTH if small else int(_LAST_EXPONENT / decay) // WIDTH + 1
        ):
            points = exp(-decay * positions(i))
            weights = load(self.corrections, i) if small else splat(1.0)
            self.add_terms(out, points, epsilon * points * weights, q)

    def integrate(self, out: Floats, reach_sum: float, q: float, factor: float) -> None:
        # The products fall like exp(−reach_sum·x), so only the start of [0, 1] may matter.
        end = min(1.0, _LAST_EXPONENT / reach_sum)
        for i in blocks(self.nodes):
            weights = factor * end * load(self.node_weights, i)
            self.add_terms(out, end * load(self.nodes, i), weights, q)

    def add_terms(self, out: Floats, points: Lanes, weights: Lanes, q: float) -> None:
        order, product = self.sorter.order, splat(1.0)
        for place in range(len(order) - 1, -1, -1):
            store(self.tails, place, product)
            product = product * (1.0 - self.reach[order[place]] * q * points)
        for place in range(len(order)):
            reach = self.reach[order[place]]
            out[order[place]] += reach * lane_sum(weights * load(self.tails, place))
            weights = weights * (1.0 - reach * points)


@functools.cache
def _legendre() -> tuple[Floats, Floats]:
    return np.polynomial.legendre.leggauss(_NODES)
