"""Symmetric matrices, of which only the blocks on and below the diagonal are held.

They lie in the order in which they are read: in bands of four rows, and within a band by blocks of
eight columns. `first` is a matrix's first block, as one vector holds many.
"""

from typing import Any

from hannan.engine.arrays import WIDTH, Floats
from hannan.engine.kernels import kernel
from hannan.engine.lanes import lane_sum, load, splat, store
from hannan.engine.vectors import add, fill


@kernel
def triangle(side: Any) -> Any:
    """The blocks that a matrix takes, if a row has `side` of them."""
    return 4 * side * (side + 1)


@kernel
def diagonal(k: Any) -> Any:
    """The place of element (k, k)."""
    side = k >> 3
    return WIDTH * (triangle(side) + (k & 4) * (side + 1) + 4 * side + (k & 3)) + (k & 7)


@kernel
def multiply(out: Floats, matrix: Floats, first: int, x: Floats, side: int, spare: Floats) -> None:
    """out = matrix·x, over the first `side` blocks of x."""
    fill(out, 0.0)
    fill(spare, 0.0)
    at = first
    for band in range(2 * side):
        k = 4 * band
        x0, x1, x2, x3 = x[k], x[k + 1], x[k + 2], x[k + 3]
        s0 = s1 = s2 = s3 = splat(0.0)
        for b in range((band >> 1) + 1):
            r0, r1 = load(matrix, at), load(matrix, at + 1)
            r2, r3 = load(matrix, at + 2), load(matrix, at + 3)
            store(out, b, load(out, b) + ((x0 * r0 + x1 * r1) + (x2 * r2 + x3 * r3)))
            if b < band >> 1:  # it also stands for its mirror image
                part = load(x, b)
                s0, s1, s2, s3 = s0 + r0 * part, s1 + r1 * part, s2 + r2 * part, s3 + r3 * part
            at += 4
        spare[k], spare[k + 1] = lane_sum(s0), lane_sum(s1)
        spare[k + 2], spare[k + 3] = lane_sum(s2), lane_sum(s3)
    add(out, spare)


@kernel
def subtract_outer(matrix: Floats, first: int, x: Floats, side: int) -> None:
    """matrix −= x·xᵀ"""
    at = first
    for band in range(2 * side):
        x0, x1, x2, x3 = x[4 * band], x[4 * band + 1], x[4 * band + 2], x[4 * band + 3]
        for b in range((band >> 1) + 1):
            part = load(x, b)
            store(matrix, at, load(matrix, at) - x0 * part)
            store(matrix, at + 1, load(matrix, at + 1) - x1 * part)
            store(matrix, at + 2, load(matrix, at + 2) - x2 * part)
            store(matrix, at + 3, load(matrix, at + 3) - x3 * part)
            at += 4
