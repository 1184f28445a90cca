"""Graphs from what users hold in memory: tables, lists of pairs and NetworkX graphs."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hannan.errors import InputError
from hannan.spaces.paths.graph import Graph, find_ends, find_name, find_time, is_vague


def as_graph(edges: Any, graph_time: str | None) -> Graph:
    if isinstance(edges, Graph):
        _refuse_graph_time(graph_time, "Give it to read_graph.")
        return edges
    if hasattr(edges, "is_directed"):
        return _from_networkx(edges, graph_time)
    if isinstance(edges, Mapping):
        return _from_columns(edges, graph_time)
    if hasattr(edges, "collect_schema") or hasattr(edges, "columns"):
        import narwhals as nw

        frame = nw.from_native(edges).lazy().collect()
        columns = {name: _cells(frame[name]) for name in frame.columns}
        return _from_columns(columns, graph_time)
    if isinstance(edges, str | bytes) or not isinstance(edges, Iterable):
        raise InputError(
            "Give the edges as a table with from and to, a list of pairs or a NetworkX graph, "
            f"not {edges!r:.60}. hannan.io.read_graph reads a file."
        )
    rows = edges.tolist() if isinstance(edges, np.ndarray) else list(edges)
    if rows and all(isinstance(row, Mapping) for row in rows):
        return _from_columns(_as_columns(rows), graph_time)
    _refuse_graph_time(graph_time, "Give each edge as (from, to, time).")
    return _from_pairs(rows)


def _refuse_graph_time(graph_time: str | None, cure: str) -> None:
    if graph_time is not None:
        raise InputError(f"These edges have no columns for graph_time to choose from. {cure}")


def _cells(column: Any) -> list[Any]:
    """With None for a blank, where pandas has several kinds."""
    pairs = zip(column.to_list(), column.is_null().to_list(), strict=True)
    return [None if blank else cell for cell, blank in pairs]


def _from_columns(columns: Mapping[Any, Any], graph_time: str | None) -> Graph:
    header = list(columns)
    tail, head = (list(columns[each]) for each in find_ends(header, "The table of edges"))
    if len({len(each) for each in columns.values()}) > 1:
        raise InputError("The columns of the edges differ in length. Give each a value an edge.")
    for row, ends in enumerate(zip(tail, head, strict=True)):
        if any(end is None or end != end for end in ends):
            raise InputError(f"Edge {row + 1} lacks an end. Fill in from and to on every row.")
    name, time = find_name(header), find_time(header, graph_time)
    names = None if name is None else edge_names(name, list(columns[name]))
    return Graph.of(tail, head, names, None if time is None else columns[time])


def edge_names(column: Any, cells: list[Any]) -> list[Any] | None:
    """A column such as "name" may hold street names, which repeat and so name no edge."""
    return None if is_vague(column) and not _tell_apart(cells) else cells


def _tell_apart(cells: list[Any]) -> bool:
    usable = (each for each in cells if isinstance(each, Hashable) and each == each)
    return len(set(usable) - {None}) == len(cells)


def _from_pairs(rows: Sequence[Any]) -> Graph:
    for number, row in enumerate(rows, 1):
        if not isinstance(row, tuple | list) or len(row) not in (2, 3):
            raise InputError(f"Edge {number} is {row!r:.60}. Give (from, to) or (from, to, time).")
    times = [row[2] if len(row) > 2 else None for row in rows]
    return Graph.of([row[0] for row in rows], [row[1] for row in rows], None, times)


def _from_networkx(source: Any, graph_time: str | None) -> Graph:
    rows = list(source.edges(data=True))
    columns = _as_columns([row[2] for row in rows])
    name, time = find_name(list(columns)), find_time(list(columns), graph_time)
    distinct = name is not None and _tell_apart(columns[name])
    graph = Graph.of(
        [row[0] for row in rows],
        [row[1] for row in rows],
        columns[name] if distinct else None,
        columns.get(time),
        not source.is_directed(),
        source.nodes,
    )
    points = [each.get("pos", (each.get("x"), each.get("y"))) for each in source.nodes.values()]
    return with_coordinates(graph, points)


def with_coordinates(graph: Graph, points: Sequence[Any]) -> Graph:
    """Coordinates are only for drawing, so any that are not numbers are done without."""
    try:
        coordinates = np.array(points, np.float64).reshape(len(graph.nodes), 2)
    except (TypeError, ValueError):
        return graph
    return graph if np.isnan(coordinates).all() else replace(graph, coordinates=coordinates)


def _as_columns(records: Sequence[Mapping[Any, Any]]) -> dict[Any, list[Any]]:
    keys = dict.fromkeys(key for record in records for key in record)
    return {key: [record.get(key) for record in records] for key in keys}
