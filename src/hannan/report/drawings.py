"""Routes on their network, and the tops of trees."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from hannan.engine.arrays import Floats, Ints
from hannan.report.blocks import Diagram, Label
from hannan.report.text import counted
from hannan.spaces import Paths, Route, SearchTree

_FEW_NODES, _MOST_LABELLED, _LEVELS = 12, 40, 4
_PIVOTS, _MOST_RELAXED, _RELAXATIONS = 30, 250, 60


def draw_routes(space: Paths, routes: Mapping[str, Route], closed: Sequence[Any]) -> Diagram:
    """A map framed on the first route, with the names of its junctions and roads."""
    graph, route = space.graph, next(iter(routes.values()))
    count, numbers = len(graph.nodes), {node: i for i, node in enumerate(graph.nodes)}
    trails = {name: [numbers[node] for node in each.nodes] for name, each in routes.items()}
    stops, arcs = next(iter(trails.values())), np.column_stack([graph.tails, graph.heads])
    links, ends = np.unique(np.sort(arcs), axis=0), [stops[0], stops[-1]]
    points, note = graph.coordinates, ""
    if points is None or not all(np.isfinite(points[each]).all() for each in trails.values()):
        points = _spread(count, links, *ends)
        note = "Not a map: coordinates are missing, so junctions are placed by their links. "
    elif (np.nanmax(np.abs(points), axis=0) <= (180, 85)).all():  # these are degrees
        points = points * (np.cos(np.radians(points[ends, 1].mean())), 1)
    points = points - points[stops[0]]

    def junctions(which: Iterable[int]) -> list[Label]:
        return [Label(points[each], str(graph.nodes[each])) for each in which]

    def road(name: Any, is_closed: bool = False) -> Floats:
        """Its start, middle and end. A closed one bends away from any open twin on the route."""
        pair = arcs[space.index(name)]
        (start, end), bends = points[pair], is_closed and frozenset(pair.tolist()) in legs
        aside = 0.3 * bends * (end - start)[::-1] * (-1, 1)
        return np.array([start, (start + end) / 2 + aside, end])

    def street(name: Any) -> str:
        return graph.street(space.index(name))

    streets = [(name, list(edges)) for name, edges in groupby(route.edges, street)]
    legs = set(map(frozenset, pairwise(stops)))
    shut = {name: road(name, is_closed=True) for name in closed}
    others = [i for i in range(count) if i not in stops] if count <= _FEW_NODES else []
    step = len(stops) // _MOST_LABELLED + 1
    labels = [
        *junctions(dict.fromkeys(ends)),
        *(Label(shut[e][1], f"{street(e)} (closed)", boxed=False) for e in closed[:_MOST_LABELLED]),
        *(
            Label(road(edges[len(edges) // 2])[1], name, boxed=False)
            for name, edges in streets[:: len(streets) // _MOST_LABELLED + 1]
        ),
        *junctions([*stops[1:-1:step], *others]),
    ]
    return Diagram(
        f"From {space.source} to {space.target}",
        points,
        graph.nodes,
        links,
        [each for each in labels if np.isfinite(each.place).all()],
        trails,
        list(shut.values()),
        [each for each in (*stops, *others) if np.isfinite(points[each]).all()],
        f"{note}Junctions are boxed and roads in italics. Names that do not fit are in the table.",
    )


def draw_tree(title: str, tree: SearchTree) -> Diagram:
    top = [node for node in tree.nodes if node.depth <= _LEVELS]
    numbers, links = {node.key: i for i, node in enumerate(top)}, []
    points = np.zeros((len(top), 2))
    for i, node in enumerate(top):
        for side, child in (-1, node.left), (1, node.right):
            if child in numbers:
                # The lowest level is staggered, or its keys would overlap on a phone.
                stagger = 0.25 * side * (node.depth == _LEVELS - 1)
                points[numbers[child]] = points[i] + (side / 2**node.depth, stagger - 1)
                links.append((i, numbers[child]))
    below = len(tree) - len(top)
    return Diagram(
        title,
        points,
        list(numbers),
        np.array(links, np.int64).reshape(-1, 2),
        [Label(place, str(key)) for key, place in zip(numbers, points, strict=True)],
        note=f"Below these: {counted(below, 'more key')}." if below else "",
    )


def _spread(count: int, links: Ints, first: int, last: int) -> Floats:
    """Places for nodes with no coordinates.

    Distances on the page follow those in hops, and `first` lies to the left of `last`.
    """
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
