"""hannan route"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from hannan.cli import printing
from hannan.cli.options import Gaps, Layout, Run, Source
from hannan.cli.running import check_run, replay_rules, write_rounds
from hannan.spaces import Paths


def route(
    edges: Source,
    times: Source,
    /,
    *,
    source: Annotated[str, Parameter(name="--from", allow_leading_hyphen=True)],
    target: Annotated[str, Parameter(name="--to", allow_leading_hyphen=True)],
    undirected: bool = False,
    graph_time: str | None = None,
    nodes: Path | None = None,
    run: Run | None = None,
    layout: Layout | None = None,
    gaps: Gaps | None = None,
) -> None:
    """Say which route to take next, and how good the routes would have been.

    Parameters
    ----------
    edges
        The graph: a table with from and to, a TNTP file or GraphML.
    times
        A table with a row a round and a column an edge; or long, by edge or by from and to.
    source
        The node to start from.
    target
        The node to reach.
    undirected
        Every edge can be taken both ways.
    graph_time
        The column of the graph with its own times, if not a free-flow or travel time.
    nodes
        A table of node, x and y. With coordinates, --out also writes .geojson.
    """
    from hannan.io import geojson, read_graph, read_table

    run, layout, gaps = run or Run(), layout or Layout(), gaps or Gaps()
    check_run(run, [edges, times, nodes or edges], also=(".geojson",))
    graph = read_graph(edges, graph_time=graph_time, nodes=nodes, decimal=layout.decimal)
    space = Paths(graph, source, target, undirected=undirected)
    as_map = run.out is not None and run.out.suffix.lower() == ".geojson"
    if as_map:
        geojson.check_coordinates(space)
    table = read_table(times, names=space.names, failed=gaps.failures, **layout.terms())
    results = replay_rules(table, space, run, **gaps.terms(space.names))
    if run.out and as_map:
        geojson.write_geojson(results, space, run.out)
    elif run.out:
        write_rounds(results, run.out)
    printing.show(results, run.json)
