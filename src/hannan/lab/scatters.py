"""Easy and hard inputs for finding maxima."""

from math import isqrt

import numpy as np

from hannan.engine.arrays import Floats
from hannan.game.terms import checked_seed
from hannan.rules.base import check_number

MOST_POINTS = 1_000_000


def point_sets(count: int, seed: int | None = None) -> dict[str, Floats]:
    """Sets of `count` points, in random order, from the easiest to the hardest.

    "clustered" and "spread" have the same maxima, so a bound in n and h cannot tell them apart.
    """
    check_number("number of points", count, 4, MOST_POINTS, whole=True)
    rng, steps = np.random.default_rng(checked_seed(seed)), isqrt(count)
    line = np.arange(count, dtype=float)
    stairs = np.column_stack([line[:steps], steps - line[:steps]])
    drops = rng.uniform(0.01, 0.99, (count - steps, 2))
    sets = {
        "rising line": np.column_stack([line, line]),
        "square": rng.random((count, 2)),
        "clustered": np.vstack([stairs, -drops]),
        "spread": np.vstack([stairs, np.resize(stairs, drops.shape) - drops]),
        "falling line": np.column_stack([line, -line]),
    }
    return {name: rng.permutation(points) for name, points in sets.items()}
