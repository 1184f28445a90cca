"""A context as its likeness to some landmarks, on which the costs are regressed."""

from math import sqrt
from typing import Annotated, Self

from hannan.engine.arrays import WIDTH, Floats, floats
from hannan.engine.elementary import exp
from hannan.engine.fields import Range, Resize, Saved
from hannan.engine.kernels import kernel
from hannan.engine.lanes import Lanes, lane_sum, load, magnitude, splat, store, where_less
from hannan.engine.struct import Struct
from hannan.engine.vectors import copy, dot, fill
from hannan.rules.context.features import Features, Finites
from hannan.rules.context.symmetric import triangle

_CURVED = 4.0
_NOVEL = 0.04
"""A context becomes a landmark if the others leave more than this of it unexplained."""


@kernel
def blocks_for(count: int) -> int:
    return (count + WIDTH - 1) >> 3


@kernel
def weighted_rows(matrix: Floats, first: int, stride: int, weights: Floats, count: int) -> Lanes:
    """Σ weights[k] · block `first + k·stride`, with `count` rounded up to a multiple of 4."""
    a = b = c = d = splat(0.0)
    for quarter in range((count + 3) >> 2):
        k, at = 4 * quarter, first + 4 * quarter * stride
        a = a + weights[k] * load(matrix, at)
        b = b + weights[k + 1] * load(matrix, at + stride)
        c = c + weights[k + 2] * load(matrix, at + 2 * stride)
        d = d + weights[k + 3] * load(matrix, at + 3 * stride)
    return (a + b) + (c + d)


class Basis(Struct):
    """The kernel is k(x, y) = ⟨x, y⟩ + 4·exp(−‖x − y‖²), over the weighted features.

    With L the Cholesky factor of the landmarks' kernel, φ = (1, L⁻¹·k(landmarks, x)). Matrices are
    vectors, row after row, and place 0 is that of the constant.
    """

    features: Saved[Features]
    size: Annotated[int, Range(1, lambda self: len(self.phi))]
    landmarks: Finites
    """A row a feature."""
    norms: Finites
    whitening: Finites
    """L⁻¹ in bands of eight rows, each column after column up to its diagonal."""
    phi: Floats
    novelty: float
    """What the landmarks leave unexplained of k(x, x)."""
    values: Floats
    scaled: Floats
    likeness: Floats
    norm: float

    def __init__(self, kinds: tuple[int, ...], width: int) -> None:
        self.features = Features(kinds)
        rows = -(-len(self.features.parts) // 4) * 4
        self.values, self.scaled, self.landmarks = floats(rows), floats(rows), floats(rows * width)
        self.norms, self.phi, self.likeness = floats(width), floats(width), floats(width)
        self.whitening, self.size = floats(WIDTH * triangle(width >> 3)), 1
        self.whitening[0] = 1.0

    def resize(self, old: Self, change: Resize) -> None:
        self.features.resize(old.features, change)
        places, width = old.features.places_in(self.features), len(self.phi)
        self.landmarks.reshape(-1, width)[places] = old.landmarks.reshape(-1, width)[: len(places)]
        self.size, self.norms[:], self.whitening[:] = old.size, old.norms, old.whitening

    def take(self, other: Self) -> None:
        self.features.take(other.features)
        self.size = other.size
        copy(self.landmarks, other.landmarks)
        copy(self.norms, other.norms)
        copy(self.whitening, other.whitening)

    def clear(self) -> None:
        fill(self.landmarks, 0.0)
        fill(self.norms, 0.0)
        fill(self.whitening, 0.0)
        self.size, self.whitening[0] = 1, 1.0

    def has_room(self) -> bool:
        return self.size < len(self.phi)

    def expand(self, context: Floats) -> None:
        """Write `phi` and `novelty`."""
        features, likeness, stride = self.features, self.likeness, len(self.phi) >> 3
        used, norm, any_category = blocks_for(self.size), 0.0, False
        for f, weight in enumerate(features.weights):
            value = self.values[f] = features.value(f, context) if weight else 0.0
            is_category = features.is_category(f)
            self.scaled[f] = 0.0 if is_category else weight * value
            norm, any_category = (
                norm + weight * (1.0 if is_category else value * value),
                any_category | is_category,
            )
        for b in range(used):
            product = weighted_rows(self.landmarks, b, stride, self.scaled, len(self.scaled))
            for f in range(len(features.weights) * any_category):
                if features.is_category(f):
                    apart = magnitude(load(self.landmarks, f * stride + b) - self.values[f])
                    product = product + where_less(apart, 0.5, features.weights[f], 0.0)
            store(likeness, b, product)
        for b in range(used):
            product = load(likeness, b)
            nearness = exp(2.0 * product - norm - load(self.norms, b))
            store(likeness, b, product + _CURVED * nearness)
        likeness[0] = 1.0
        for b in range(stride):
            rows = WIDTH * (b + 1) * (b < used)
            store(self.phi, b, weighted_rows(self.whitening, triangle(b), 1, likeness, rows))
        self.norm = norm
        self.novelty = max(0.0, norm + _CURVED + 1 - dot(self.phi, self.phi))

    def mark_if_novel(self) -> None:
        """Make a landmark of the context last expanded, if it is unlike the others."""
        size, width = self.size, len(self.phi)
        if size < width and self.novelty > _NOVEL:
            root = sqrt(self.novelty)
            first = WIDTH * triangle(size >> 3) + (size & 7)
            for j in range(1, size):
                total = splat(0.0)
                for b in range(j >> 3, blocks_for(size)):
                    total = total + load(self.phi, b) * load(self.whitening, triangle(b) + j)
                self.whitening[first + WIDTH * j] = -lane_sum(total) / root
            for f, value in enumerate(self.values):
                self.landmarks[f * width + size] = value
            self.whitening[first + WIDTH * size], self.norms[size] = 1 / root, self.norm
            self.phi[size], self.size, self.novelty = root, size + 1, 0.0
