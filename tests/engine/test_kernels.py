"""Kernels against NumPy. Each is reached through a struct, as only methods compile."""

import math

import numpy as np
import pytest

from hannan.engine import elementary, random, vectors
from hannan.engine.arrays import Floats, floats
from hannan.engine.lanes import blocks, load, pad, store
from hannan.engine.native import native
from hannan.engine.sorting import Sorter
from hannan.engine.struct import Struct

pytestmark = pytest.mark.usefixtures("either_way")
sizes = pytest.mark.parametrize("size", [1, 2, 7, 8, 9, 16, 17, 100])


class Bench(Struct):
    x: Floats
    y: Floats
    out: Floats
    rows: Floats
    found: Floats
    number: float

    def __init__(self, x, y=0.0, number=0.0, beyond=np.nan):
        size = len(x)
        self.x, self.y, self.out = floats(size, x), floats(size, y), floats(size)
        self.rows, self.found, self.number = np.array([x, np.full(size, beyond)]), floats(8), number
        # The room past a vector's end may hold anything, and must never reach a result.
        for vector in self.x, self.y, self.out:
            kept = vector.copy()
            vector.base[:] = beyond
            vector[:] = kept

    def reduce(self, _):
        self.found[0] = vectors.dot(self.x, self.y)
        self.found[1] = vectors.least(self.x)
        self.found[2] = vectors.count_at_most(self.x, self.number)
        self.found[3], self.found[4], self.found[5] = vectors.take_in(self.out, -1.0, self.rows[0])
        return vectors.argmin(self.x)

    def combine(self, _):
        vectors.fill(self.out, 3.0)
        vectors.add(self.out, self.x)
        vectors.add_scaled(self.out, self.out, 2.0, self.y)
        vectors.affine(self.out, 0.5, self.out, 1.0)
        self.found[0] = vectors.add_and_least(self.out, -4.0, self.x)
        vectors.copy(self.y, self.out)
        return 0

    def soften(self, _):
        self.found[0] = vectors.soft_weights(self.out, self.x, vectors.least(self.x), self.number)
        return 0

    def functions(self, _):
        for i in blocks(self.x):
            store(self.x, i, elementary.exp(pad(load(self.x, i), self.x, i, 0.0)))
            store(self.y, i, elementary.log(pad(load(self.y, i), self.y, i, 1.0)))
        self.found[0] = elementary.hypot(3.0 * self.number, -4.0 * self.number)
        return 0

    def toss(self, key):
        random.uniforms(self.x, key)
        vectors.copy(self.y, self.x)
        random.negative_log(self.y)
        return random.derive(key, 0)

    def pick(self, _):
        return random.draw(self.x, vectors.dot(self.x, self.y), self.number)


class Sorting(Struct):
    values: Floats
    sorter: Sorter

    def __init__(self, values):
        self.values, self.sorter = values, Sorter(len(values))

    def run(self, count):
        self.sorter.sort(self.values, count)
        return 0


def whole_numbers(size):
    """Two vectors with many ties, whose sums are exact in any order."""
    return np.random.default_rng(size).integers(-5, 6, (2, size)).astype(float)


@sizes
@pytest.mark.parametrize("beyond", [np.nan, -1e300, 1e300])
@pytest.mark.parametrize("shift", [-10, 10])
def test_reductions(size, beyond, shift):
    x, y = whole_numbers(size) + shift
    bench = Bench(x, y, shift, beyond)
    assert native(bench.reduce)(0) == x.argmin()
    expected = [x @ y, x.min(), (x <= shift).sum(), -x.max(), -x.min(), abs(x).sum()]
    assert bench.found[:6].tolist() == expected
    assert bench.out.tolist() == (-x).tolist()


@pytest.mark.parametrize("at", [0, 7, 8, 10])
def test_a_blank_anywhere_in_a_row_shows_in_its_size(at):
    bench = Bench(np.insert(np.ones(10), at, np.nan), beyond=0.0)
    native(bench.reduce)(0)
    assert math.isnan(bench.found[5])


@sizes
def test_arithmetic(size):
    x, y = whole_numbers(size)
    bench = Bench(x, y, beyond=-1e300)
    native(bench.combine)(0)
    expected = (3 + x + 2 * y) / 2 + 1 - 4 + x
    assert (bench.y.tolist(), bench.found[0]) == (expected.tolist(), expected.min())


@sizes
@pytest.mark.parametrize("rate", [0.0, 0.7, np.inf])
def test_soft_weights(size, rate):
    x = whole_numbers(size)[0]
    bench = Bench(np.append(x, np.inf), number=rate)
    native(bench.soften)(0)
    expected = np.append(np.exp(-min(rate, 1e9) * (x - x.min())), 0.0)
    np.testing.assert_allclose(bench.out, expected, rtol=1e-15)
    assert bench.found[0] == pytest.approx(expected.sum(), rel=1e-14)


def test_exp_and_log_are_within_three_units_in_the_last_place():
    x = -np.concatenate([np.linspace(0, 699.9, 5000), np.geomspace(1e-300, 1, 1000)])
    y = np.concatenate([np.geomspace(1e-307, 1e307, 3000), np.linspace(0.5, 2, 3000)])
    bench = Bench(x, y)
    native(bench.functions)(0)
    np.testing.assert_array_max_ulp(bench.x, np.exp(x), 3)
    np.testing.assert_array_max_ulp(bench.y, np.log(y), 3)


@pytest.mark.parametrize("scale", [0.0, 1e-300, 1e300])
def test_extremes_neither_overflow_nor_give_nan(scale):
    bench = Bench([0.0, -701.0, -1e300, -np.inf, np.nan], 1.0, scale)
    native(bench.functions)(0)
    assert (bench.x.tolist(), bench.y.tolist()) == ([1, 0, 0, 0, 0], [0] * 5)
    assert bench.found[0] == pytest.approx(5 * scale, rel=1e-15, abs=0)


def test_random_numbers_are_splitmix64_and_uniform():
    bench = Bench(np.zeros(4001))
    assert native(bench.toss)(0) == 0xE220A8397B1DCDAF >> 1  # SplitMix64's first output from 0
    assert 0 < bench.x.min() < bench.x.max() < 1
    assert abs(np.sort(bench.x) - np.linspace(0, 1, 4001)).max() < 1.63 / math.sqrt(4001)
    np.testing.assert_array_max_ulp(bench.y, -np.log(bench.x), 3)


@sizes
def test_draw_gives_each_index_its_exact_share_of_the_coins(size):
    weights = np.maximum(whole_numbers(size)[0], 0)
    weights[size // 2] += 1
    bench = Bench(weights, 1.0, beyond=1e300)
    pick, total = native(bench.pick), int(weights.sum())

    def draw(coin):
        bench.number = coin
        return pick(0)

    drawn = [draw((i + 0.5) / total) for i in range(total)]
    assert np.bincount(drawn, minlength=size).tolist() == weights.tolist()
    assert weights[[draw(2.0**-53), draw(1 - 2.0**-53)]].all()


@sizes
def test_sorting_is_stable(size):
    values = whole_numbers(size)[0]
    sorting = Sorting(values)
    for count in size, size // 2:
        native(sorting.run)(count)
        assert sorting.sorter.order[:count].tolist() == values[:count].argsort(stable=True).tolist()
