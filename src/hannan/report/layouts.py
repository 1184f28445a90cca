"""Places for the nodes of a graph that has no coordinates."""

from typing import Any

import numpy as np

from hannan.engine.arrays import Floats, Ints

_PIVOTS, _MOST_RELAXED, _RELAXATIONS = 30, 250, 60


def spread(count: int, links: Ints, first: int, last: int) -> Floats:
    """Distances on the page follow those in hops, and `first` lies to the left of `last`."""
    from scipy.sparse import csgraph, csr_array

    graph = csr_array((np.ones(len(links)), tuple(links.T.astype(np.int32))), (count, count))
    small = count <= _MOST_RELAXED
    pivots = np.arange(count) if small else np.linspace(0, count - 1, _PIVOTS).astype(int)
    hops = csgraph.shortest_path(graph, "D", directed=False, unweighted=True, indices=pivots).T
    hops[np.isinf(hops)] = hops[np.isfinite(hops)].max() + 1

    # Classical scaling, on the distances to the pivots.
    squares = hops**2 - (hops**2).mean(axis=0)
    axes, sizes, _ = np.linalg.svd(squares - squares.mean(axis=1)[:, None], full_matrices=False)
    places = (axes[:, :2] * np.sqrt(sizes[:2])) @ np.array([1, 1j])[: min(count, 2)]
    if small and count > 1:
        places = _relax(places, hops)
    places = places * np.exp(-1j * np.angle(places[last] - places[first]))
    return np.array([places.real, places.imag]).T


def _relax(places: Any, hops: Floats) -> Any:
    """Stress majorization, which parts the nodes that scaling leaves on one spot."""
    places = places + 0.05 * np.exp(1j * np.arange(len(places)))
    weights = (hops > 0) / np.maximum(hops, 1) ** 2
    for _ in range(_RELAXATIONS):
        wished = places + hops * np.exp(1j * np.angle(places[:, None] - places))
        places = (places + (weights * wished).sum(axis=1) / weights.sum(axis=1)) / 2
    return places
