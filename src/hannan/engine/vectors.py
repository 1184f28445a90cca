"""Whole-vector arithmetic for compiled code, on vectors made by `floats`."""

from math import inf, sqrt

from hannan.engine.arrays import WIDTH, Floats
from hannan.engine.elementary import exp
from hannan.engine.kernels import kernel
from hannan.engine.lanes import (
    Lanes,
    blocks,
    lane_max,
    lane_min,
    lane_sum,
    load,
    magnitude,
    pad,
    positions,
    prefetch,
    read,
    splat,
    store,
    where_less,
)

_READ_AHEAD = 512


@kernel
def lesser(a: Lanes, b: Lanes) -> Lanes:
    return where_less(a, b, a, b)


@kernel
def greater(a: Lanes, b: Lanes) -> Lanes:
    return where_less(b, a, a, b)


@kernel
def fill(out: Floats, value: float) -> None:
    for i in blocks(out):
        store(out, i, splat(value))


@kernel
def affine(out: Floats, scale: float, x: Floats, shift: float) -> None:
    """out = scale·x + shift"""
    for i in blocks(out):
        store(out, i, scale * load(x, i) + shift)


@kernel
def add_scaled(out: Floats, x: Floats, scale: float, y: Floats) -> None:
    """out = x + scale·y"""
    for i in blocks(out):
        store(out, i, load(x, i) + scale * load(y, i))


@kernel
def add(out: Floats, x: Floats) -> None:
    add_scaled(out, out, 1.0, x)


@kernel
def copy(out: Floats, x: Floats) -> None:
    affine(out, 1.0, x, -0.0)


@kernel
def dot(x: Floats, y: Floats) -> float:
    total = splat(0.0)
    for i in blocks(x):
        total = total + pad(load(x, i) * load(y, i), x, i, 0.0)
    return lane_sum(total)


@kernel
def total_of(x: Floats) -> float:
    total = splat(0.0)
    for i in blocks(x):
        total = total + pad(load(x, i), x, i, 0.0)
    return lane_sum(total)


@kernel
def differ(x: Floats, y: Floats) -> bool:
    total = splat(0.0)
    for i in blocks(x):
        total = total + pad(magnitude(load(x, i) - load(y, i)), x, i, 0.0)
    return lane_max(total) > 0.0


@kernel
def least(x: Floats) -> float:
    low = splat(inf)
    for i in blocks(x):
        low = lesser(pad(load(x, i), x, i, inf), low)
    return lane_min(low)


@kernel
def add_and_least(out: Floats, shift: float, x: Floats) -> float:
    """out = (out + shift) + x; returns its least value."""
    low = splat(inf)
    for i in blocks(out):
        values = (load(out, i) + shift) + load(x, i)
        store(out, i, values)
        low = lesser(pad(values, out, i, inf), low)
    return lane_min(low)


@kernel
def argmin(x: Floats) -> int:
    """The lowest index that holds the least value."""
    low, at, here = splat(inf), splat(0.0), positions(0)
    for i in blocks(x):
        values = pad(load(x, i), x, i, inf)
        at = where_less(values, low, here, at)
        low = lesser(values, low)
        here = here + WIDTH
    return int(lane_min(where_less(lane_min(low), low, inf, at)))


@kernel
def count_at_most(x: Floats, limit: float) -> float:
    count = splat(0.0)
    for i in blocks(x):
        count = count + pad(where_less(limit, load(x, i), 0.0, 1.0), x, i, 0.0)
    return lane_sum(count)


@kernel
def any_between(x: Floats, low: float, high: float) -> bool:
    found = splat(0.0)
    for i in blocks(x):
        values = pad(load(x, i), x, i, low)
        found = where_less(low, values, where_less(values, high, 1.0, found), found)
    return lane_max(found) > 0.0


@kernel
def largest_magnitude(x: Floats) -> float:
    high = splat(0.0)
    for i in blocks(x):
        high = greater(pad(magnitude(load(x, i)), x, i, 0.0), high)
    return lane_max(high)


@kernel
def norm(x: Floats) -> float:
    """The Euclidean length, without squares that would overflow or vanish."""
    unit, total = max(largest_magnitude(x), 1e-300), splat(0.0)
    for i in blocks(x):
        values = pad(load(x, i), x, i, 0.0) * (1.0 / unit)
        total = total + values * values
    return unit * sqrt(lane_sum(total))


@kernel
def take_in(out: Floats, sign: float, row: Floats) -> tuple[float, float, float]:
    """out = sign·row, for a row of any array.

    Returns the least value, the greatest, and the sum of magnitudes, which is NaN if any value is.
    """
    low, high, size = splat(inf), splat(-inf), splat(0.0)
    for i in blocks(row):
        prefetch(row, WIDTH * i + _READ_AHEAD)
        values = sign * read(row, i)
        store(out, i, values)
        low = lesser(pad(values, row, i, inf), low)
        high = greater(pad(values, row, i, -inf), high)
        size = size + magnitude(values)
    return lane_min(low), lane_max(high), lane_sum(size)


@kernel
def soft_weights(out: Floats, x: Floats, low: float, rate: float) -> float:
    """out = exp(−rate·(x − low)), with `low` the least of x; returns the sum.

    An infinite rate leaves 1 on the ties for least, and an infinite x gets 0 at any rate.
    """
    total = splat(0.0)
    for i in blocks(out):
        values = load(x, i)
        weights = pad(where_less(low, values, exp(rate * (low - values)), 1.0), out, i, 0.0)
        store(out, i, weights)
        total = total + weights
    return lane_sum(total)
