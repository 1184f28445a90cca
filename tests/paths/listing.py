"""Small graphs, and every way through them. An edge is known by its place in the list."""

from collections import Counter

import numpy as np

CYCLE = [tuple(ends) for ends in ("sa", "sb", "ab", "ba", "at", "bt")]


def arcs_of(pairs, two_way=False):
    """(edge, tail, head) for each direction in which a route could take an edge."""
    arcs = [(edge, tail, head) for edge, (tail, head) in enumerate(pairs)]
    arcs += [(edge, head, tail) for edge, tail, head in arcs if two_way]
    return sorted(arc for arc in arcs if arc[1] not in (arc[2], "t") and arc[2] != "s")


def all_walks(pairs, hops, two_way=False, simple=False):
    """Each walk from s to t of at most `hops` edges, as a list of (edge, node reached)."""
    arcs = arcs_of(pairs, two_way)

    def extend(walk, node):
        if node == "t":
            yield walk
        elif len(walk) < hops:
            for edge, tail, head in arcs:
                if tail == node and not (simple and any(head == seen for _, seen in walk)):
                    yield from extend([*walk, (edge, head)], head)

    return list(extend([], "s"))


def all_routes(pairs, two_way=False):
    return [erased(walk) for walk in all_walks(pairs, len(pairs), two_way, simple=True)]


def erased(walk):
    """The edges that remain once each return to a node is cut back to the first visit."""
    kept = []
    for edge, node in walk:
        nodes = [seen for _, seen in kept]
        kept = kept[: nodes.index(node) + 1] if node in nodes else [*kept, (edge, node)]
    return tuple(edge for edge, _ in kept)


def vector(edges, count):
    return np.bincount(edges, minlength=count).astype(float)


def edges_of(route):
    return tuple(int(name[1:]) - 1 for name in route.edges)


def random_graph(rng, acyclic=False, two_way=False, inner="abcd", edges=14):
    """It has a choice of routes, and as a rule parallel edges, self-loops and dead ends."""
    nodes = ["s", *inner, "t"]
    while True:
        ends = rng.integers(len(nodes), size=(edges, 2))
        pairs = [(nodes[a], nodes[b]) for a, b in (np.sort(ends) if acyclic else ends)]
        if len(all_routes(pairs, two_way)) > 2:
            return pairs


def assert_drawn_as(routes, chances):
    """The routes agree with their probabilities, to 4.5 standard errors and one stray draw."""
    seen, draws = Counter(routes), len(routes)
    assert set(seen) <= {route for route, chance in chances.items() if chance}
    for route, chance in chances.items():
        error = np.sqrt(draws * chance * max(0, 1 - chance))
        assert abs(seen[route] - draws * chance) <= 4.5 * error + 1, route
