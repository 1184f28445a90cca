"""Long series to a few thousand points."""

import numpy as np

from hannan.engine.arrays import Floats, Ints

STRETCHES = 600


def extremes(values: Floats, stretches: int = STRETCHES) -> Ints:
    """The places of the ends and of each stretch's least and greatest value, so spikes survive.

    >>> extremes(np.array([1, 1, 9, 1, 1, 1, 1, -9, 1, 1.0]), 2).tolist()
    [0, 2, 5, 7, 9]
    """
    count = len(values)
    if count <= 2 * stretches + 2:
        return np.arange(count)
    width = -(-count // stretches)
    whole = count - count % width
    kept = [np.array([0, count - 1])]
    for start, rows in (0, values[:whole].reshape(-1, width)), (whole, values[None, whole:]):
        if rows.size:
            starts, blank = start + width * np.arange(len(rows)), np.isnan(rows)
            low = high = rows
            if blank.any():
                low, high = np.where(blank, np.inf, rows), np.where(blank, -np.inf, rows)
            kept += starts + low.argmin(axis=1), starts + high.argmax(axis=1)
    return np.unique(np.concatenate(kept))


def stretch_edges(count: int, most: int = 240) -> Ints:
    """Cuts so many rounds into stretches of nearly one length."""
    return np.linspace(0, count, min(count, most) + 1).round().astype(np.int64)
