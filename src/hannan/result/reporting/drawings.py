"""Routes on their network, and the tops of trees."""

from collections.abc import Mapping

import numpy as np

from hannan.report import Drawing
from hannan.report.layouts import spread
from hannan.spaces import Paths, Route, SearchTree

_MOST_LABELLED, _LEVELS = 12, 4


def draw_routes(space: Paths, routes: Mapping[str, Route]) -> Drawing:
    graph, ends = space.graph, [space.network.source, space.network.target]
    count, numbers = len(graph.nodes), {node: i for i, node in enumerate(graph.nodes)}
    trails = {name: [numbers[node] for node in route.nodes] for name, route in routes.items()}
    links = np.unique(np.sort(np.column_stack([graph.tails, graph.heads])), axis=0)
    points, aspect, caption = graph.coordinates, 1.0, ""
    if points is None or not all(np.isfinite(points[each]).all() for each in trails.values()):
        points = spread(count, links, *ends)
        caption = "Not a map: coordinates are missing, so nodes are placed by their links."
    elif (np.nanmax(np.abs(points), axis=0) <= (180, 85)).all():
        aspect = 1 / np.cos(np.radians(points[ends, 1].mean()))  # these are degrees
    labelled = range(count) if count <= _MOST_LABELLED else ends
    return Drawing(points, graph.nodes, links, labelled, trails, float(aspect), caption)


def draw_tree(tree: SearchTree) -> Drawing:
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
    return Drawing(
        points,
        list(numbers),
        np.array(links, np.int64).reshape(-1, 2),
        range(len(top)),
        caption=f"{below:,} more keys lie below." if below else "",
    )
