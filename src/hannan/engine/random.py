"""Random numbers that depend on a key and a counter alone, so there is no generator to save."""

import hashlib

import numpy as np

from hannan.engine.arrays import WIDTH, Floats
from hannan.engine.elementary import log
from hannan.engine.kernels import kernel
from hannan.engine.lanes import (
    blocks,
    lane_max,
    load,
    pad,
    positions,
    shifted,
    splat,
    store,
    where_less,
)

_INDEX_RANGE = 2**40
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST, _SECOND = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


def stream(seed: int, purpose: str) -> int:
    """The key of the numbers that a seed spends on one purpose."""
    return int.from_bytes(hashlib.sha256(f"{seed}/{purpose}".encode()).digest()[:8]) >> 1


@kernel
def derive(key: int, counter: int) -> int:
    """A new key of 63 bits, by SplitMix64."""
    z = np.uint64(key) + np.uint64(counter + 1) * _GOLDEN
    z = (z ^ (z >> np.uint64(30))) * _FIRST
    z = (z ^ (z >> np.uint64(27))) * _SECOND
    return np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(1))  # type: ignore[return-value]


@kernel
def uniform(key: int, counter: int) -> float:
    """A number strictly between 0 and 1."""
    return ((derive(key, counter) >> 11) + 0.5) * 2.0**-52


@kernel
def uniforms(out: Floats, key: int) -> None:
    for i in range(len(out)):
        out[i] = uniform(key, i)


@kernel
def negative_log(values: Floats) -> None:
    """Turns uniform numbers into exponential ones, and those into Gumbel's."""
    for i in blocks(values):
        store(values, i, 0.0 - log(pad(load(values, i), values, i, 1.0)))


@kernel
def draw(weights: Floats, total: float, coin: float) -> int:
    """An index with probability weight/total, given a uniform coin.

    The weights are laid end to end lane by lane, and the last one to start at or before the coin
    wins. That needs no branch, and rounding never lands on a weight of zero.
    """
    starts = splat(0.0)
    for i in blocks(weights):
        starts = starts + pad(load(weights, i), weights, i, 0.0)
    starts = shifted(starts, 1)
    starts = starts + shifted(starts, 1)
    starts = starts + shifted(starts, 2)
    starts = starts + shifted(starts, 4)
    # A rank orders by lane first, and keeps the index in its low bits.
    rank, winner = positions(0) * (_INDEX_RANGE + 1), splat(0.0)
    for i in blocks(weights):
        weight = pad(load(weights, i), weights, i, 0.0)
        winner = where_less(coin * total, starts, winner, where_less(0.0, weight, rank, winner))
        starts, rank = starts + weight, rank + WIDTH
    return int(lane_max(winner)) & (_INDEX_RANGE - 1)
