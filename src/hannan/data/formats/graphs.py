"""Graph files: edge tables, TNTP and GraphML."""

import io
import re
from pathlib import Path
from typing import Any
from unicodedata import normalize

from hannan.data.formats.cells import Columns, parse_columns
from hannan.data.formats.formats import is_plain_text
from hannan.data.formats.graphml import parse_graphml
from hannan.data.formats.source import read_bytes, source_name
from hannan.data.formats.tntp import is_tntp, parse_tntp, parse_tntp_nodes
from hannan.data.numbers import DecimalMark
from hannan.errors import InputError, listing
from hannan.spaces.paths.edge_roles import EdgeRoles, describe_roles, find_column, find_streets
from hannan.spaces.paths.graph import Graph, blaming

_NODE = re.compile(r"(node|osm)(id|index|name|no)?|id|name")
_DEGREES = re.compile("lon|lng|long|longitude"), re.compile("lat|latitude")
_PLANE = re.compile("x(coord)?"), re.compile("y(coord)?")
_TOP_BYTES = 4096


def read_graph(
    path: str | Path,
    *,
    graph_from: str | None = None,
    graph_to: str | None = None,
    graph_name: str | None = None,
    graph_time: str | None = None,
    graph_node: str | None = None,
    nodes: str | Path | None = None,
    decimal: DecimalMark | None = None,
    sheet: str | None = None,
) -> Graph:
    """Read a graph for `hannan.Paths` from an edge table, a TNTP file or GraphML.

    Parameters
    ----------
    path
        A local file, or "-" for standard input.
    graph_from, graph_to, graph_name, graph_time
        The columns or attributes with the edges' ends, names and own times, where they are not
        evident; "none" for no names or times. The graph's `roles` says which were taken.
    graph_node
        In GraphML, the attribute that names the nodes; "none" for their ids.
    nodes
        A table of node, x and y. For NAME_net.tntp it is by default NAME_node.tntp.
    decimal
        The decimal mark, "." or ",", where the file leaves a doubt.
    sheet
        The sheet with the edges, in a workbook that has several.

    Returns
    -------
    Graph
        Its `nodes`, its edges and their `times`.

    Raises
    ------
    InputError
        If the file cannot be read, or can be read in two ways.

    Examples
    --------
    >>> hn.Paths(read_graph("roads.csv"), "home", "work").names[:2]
    ['elm', 'oak']
    """
    data, source, named = read_bytes(path), source_name(path), nodes is not None
    top = data[:_TOP_BYTES].replace(b"\0", b"") if is_plain_text(data) else b""
    roles = EdgeRoles(graph_from, graph_to, graph_name, graph_time)
    if re.search(rb"<\?xml|<graphml", top):
        _refuse_unused(source, graph_from=graph_from, graph_to=graph_to)
        graph = parse_graphml(io.BytesIO(data), source, roles, graph_node)
    elif is_tntp(top, source):
        ends = {"graph_from": graph_from, "graph_to": graph_to}
        _refuse_unused(source, **ends, graph_name=graph_name, graph_node=graph_node)
        graph = parse_tntp(data, source, roles)
        beside = Path(str(path).replace("_net.tntp", "_node.tntp"))
        nodes = nodes or (beside if beside != Path(path) and beside.is_file() else None)
    else:
        _refuse_unused(source, graph_node=graph_node)
        graph = _from_table(parse_columns(data, source, decimal, sheet), roles)
    if nodes is None:
        return graph
    points = _read_points(nodes, decimal)
    if named and points.keys().isdisjoint(graph.nodes):
        raise InputError(
            f"{source_name(nodes)} names no node of the graph. Spell them as {source} does: "
            f"{listing(graph.nodes)}."
        )
    return graph.with_coordinates([points.get(node, (None, None)) for node in graph.nodes])


def _refuse_unused(source: str, **options: str | None) -> None:
    for name, given in options.items():
        if given is not None:
            raise InputError(f"The format of {source} leaves no choice of {name}. Leave it out.")


def _from_table(cells: Columns, roles: EdgeRoles) -> Graph:
    ends = roles.ends(cells.frame.columns, cells.source)
    tails, heads = (cells.texts(each, required=True).to_list() for each in ends)
    others = [each for each in cells.frame.columns if each not in ends]

    def texts(column: Any) -> Any:
        return cells.texts(column).to_list()

    name, time = roles.names(others, texts, strict=True), roles.times(others, texts)
    names = None if name is None else cells.texts(name, required=True).to_list()
    times = None if time is None else cells.numbers(time)
    told = describe_roles(ends, name, time) + _describe_look_alikes([*tails, *heads])
    streets = find_streets(others, texts, name)
    with blaming(cells.source):
        return Graph.of(tails, heads, names, times, roles=told, streets=streets)


def _describe_look_alikes(nodes: list[str]) -> str:
    """A node that is typed in two ways becomes two, which may cut off the best route."""
    firsts: dict[str, str] = {}
    twins = [
        f"{first!r} and {node!r}"
        for node in dict.fromkeys(nodes)
        if (first := firsts.setdefault(normalize("NFKC", node).casefold().rstrip("."), node))
        != node
    ]
    return f" Spelled alike, but taken for different nodes: {listing(twins)}." if twins else ""


def _read_points(path: str | Path, decimal: DecimalMark | None) -> dict[Any, Any]:
    data, source = read_bytes(path), source_name(path)
    if ".tntp" in source.lower():
        return parse_tntp_nodes(data, source)
    cells = parse_columns(data, source, decimal)
    header = cells.frame.columns
    node, lon, lat, x, y = (find_column(each, header) for each in (_NODE, *_DEGREES, *_PLANE))
    x, y = lon or x, lat or y
    if None in (node, x, y):
        raise InputError(
            f"{source} needs columns named node, x and y, but has {listing(cells.frame.columns)}."
        )
    points = zip(cells.numbers(x), cells.numbers(y), strict=True)
    return dict(zip(cells.texts(node, required=True), points, strict=True))
