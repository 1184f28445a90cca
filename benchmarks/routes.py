"""Routes, on real road networks with generated daily times."""

from collections.abc import Iterator

import numpy as np
import osqp
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

import hannan as hn
from benchmarks.timing import Row, race, real_data
from hannan.io import read_graph, read_table
from hannan.spaces.paths.graph import Graph


def daily_times(rng, free_flow, rounds):
    """Each edge has its own lasting congestion, and varies by about a quarter from day to day."""
    usual = free_flow * rng.uniform(1, 1.5, len(free_flow))
    return usual * rng.lognormal(0, 0.25, (rounds, len(usual)))


def as_matrix(graph, source):
    """The arcs in SciPy's order. A route leaves no zone but its source."""
    usable = np.flatnonzero(~graph.zones[graph.tails] | (graph.tails == source))
    order = usable[np.argsort(graph.tails[usable], kind="stable")]
    size = len(graph.nodes)
    starts = np.append(0, np.bincount(graph.tails[order], minlength=size).cumsum())
    indices = graph.heads[order].astype(np.int32), starts.astype(np.int32)
    return order, sparse.csr_array((np.ones(len(order)), *indices), (size, size))


def scipy_leader(graph, space, times):
    """One search a round, cut off at the cost of a good route."""
    source = space._network.source
    order, matrix = as_matrix(graph, source)
    known = [space.index(name) for name in hn.replay(times, space, "leader").best.edges]
    totals = np.zeros(times.shape[1])

    def run():
        for row in times:
            np.add(totals, row, out=totals)
            matrix.data[:] = totals[order]
            dijkstra(matrix, indices=source, limit=totals[known].sum(), return_predecessors=True)

    return run


def pair(rng, graph, share):
    """Two nodes such that this share of all nodes is nearer to the first than the second is."""
    source = int(rng.integers(len(graph.nodes)))
    order, matrix = as_matrix(graph, source)
    matrix.data[:] = graph.times[order]
    distances = dijkstra(matrix, indices=source)
    target = np.argsort(distances)[int(share * np.isfinite(distances).sum())]
    return hn.Paths(graph, graph.nodes[source], graph.nodes[target])


def searches(rng, name, graph, rounds, shares) -> Iterator[Row]:
    times = daily_times(rng, graph.times, rounds)
    for kind, share in shares.items():
        space = pair(rng, graph, share)
        *ours, theirs, summing = race(
            lambda: hn.replay(times, space, "ftpl").total_cost,  # noqa: B023
            lambda: hn.replay(times, space, "auto").total_cost,  # noqa: B023
            scipy_leader(graph, space, times),
            times.sum,
            repeats=2,
        )
        for rule, seconds, target in zip(("ftpl", "auto"), ours, (10, 3), strict=True):
            what = f"replay `{rule}`, {name}, {kind} pair, a round"
            yield Row(what, "SciPy's `dijkstra`", seconds / rounds, theirs / rounds, target)
            if kind == "near":
                yield Row(what, "summing the times", seconds / rounds, summing / rounds, 1 / 3)


def grid(side):
    cells = np.arange(side * side).reshape(side, side)
    tails = np.append(cells[:, :-1], cells[:-1]).tolist()
    heads = np.append(cells[:, 1:], cells[1:]).tolist()
    return Graph.of(tails + heads, heads + tails, None, np.ones(2 * len(tails)))


def osqp_descent(space, times):
    """The same projections, by one solver that keeps its factors and its last solution."""
    arcs, size = space._network.forward, len(space.graph.nodes)
    count = len(arcs.edges)
    ends = np.append(arcs.tails, arcs.heads), np.tile(np.arange(count), 2)
    balance = sparse.csc_matrix((np.repeat([1.0, -1.0], count), ends), (size, count))
    supply = np.zeros(size)
    supply[[space._network.source, space._network.target]] = 1, -1
    solver = osqp.OSQP()
    solver.setup(
        sparse.identity(count, format="csc"),
        np.zeros(count),
        sparse.vstack([balance, sparse.identity(count)], format="csc"),
        np.append(supply, np.zeros(count)),
        np.append(supply, np.ones(count)),
        eps_abs=1e-6,
        eps_rel=1e-6,
        verbose=False,
    )

    def run():
        flow, squares = np.zeros(count), 0.0
        for costs in times[:, arcs.edges]:
            squares += costs @ costs
            solver.update(q=np.sqrt(count / (2 * squares)) * costs - flow)
            flow = solver.solve(raise_error=False).x

    return run


def projections(name, space, times) -> Row:
    ours, theirs = race(
        lambda: hn.replay(times, space, "gradient").total_cost,
        osqp_descent(space, times),
        repeats=2,
    )
    what = f"replay `gradient`, {name}, a round"
    return Row(what, "OSQP, warm-started", ours / len(times), theirs / len(times), 5)


def run(rng) -> Iterator[Row]:
    if folder := real_data("routes"):
        for name, rounds in ("ChicagoSketch", 1000), ("ChicagoRegional", 365):
            graph = read_graph(folder / f"tntp/{name}_net.tntp")
            yield from searches(rng, name, graph, rounds, {"near": 0.02, "far": 0.8})
        england = hn.Paths(read_graph(folder / "england/edges.csv"), 66, 59)
        yield projections("england", england, read_table(folder / "england/times.csv").values)
        anaheim = read_graph(folder / "tntp/Anaheim_net.tntp")
        yield projections("Anaheim", pair(rng, anaheim, 0.8), daily_times(rng, anaheim.times, 365))
    yield from searches(rng, "a grid of a million edges", grid(501), 100, {"far": 0.8})
