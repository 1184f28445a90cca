"""GraphML. NetworkX would lose the order of the edges, which may be all that names them."""

import re
from dataclasses import replace
from functools import cache
from typing import Any, BinaryIO
from xml.etree import ElementTree

from hannan.data.words import BLANKS, fold
from hannan.errors import InputError
from hannan.spaces.paths.edge_roles import (
    EdgeRoles,
    describe_roles,
    find_named,
    find_streets,
    tell_apart,
)
from hannan.spaces.paths.graph import Graph, blaming


def parse_graphml(file: BinaryIO, source: str, roles: EdgeRoles, node_name: str | None) -> Graph:
    try:
        root = ElementTree.parse(file).getroot()
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"{source} is not whole GraphML: {error}. Save it again.") from None
    first = root.find("{*}graph")
    if first is None:
        raise InputError(f"{source} holds no <graph>. Save it as GraphML.")
    if first.find(".//{*}hyperedge") is not None:
        raise InputError(f"{source} has a <hyperedge>, which no route can take. Make it edges.")
    edges, nodes = first.findall(".//{*}edge"), first.findall(".//{*}node")
    edge_keys, node_keys = (_keys(root, kind) for kind in ("edge", "node"))
    ends = [[edge.get(end) for edge in edges] for end in ("source", "target")]
    if None in ends[0] or None in ends[1]:
        raise InputError(f"{source} has an <edge> with no source or target. Add them.")
    # A nested graph has an edgedefault of its own.
    undirected = (
        each for each in root.findall(".//{*}graph") if each.get("edgedefault") == "undirected"
    )
    defaults = {edge: "false" for each in undirected for edge in each.findall("{*}edge")}
    two_way = [edge.get("directed", defaults.get(edge)) in ("false", "0") for edge in edges]

    @cache
    def cells(attribute: str) -> list[Any]:
        if attribute not in edge_keys:
            return [edge.get("id") for edge in edges]
        return [_value(edge, edge_keys[attribute]) for edge in edges]

    with blaming(source):
        # OSMnx's ids only count parallel edges, so they repeat and are passed over.
        name = roles.names([*edge_keys, "id"], cells, strict=False)
        time = roles.times(list(edge_keys), cells)
        if name and None in cells(name):
            raise InputError(f"Edge {cells(name).index(None) + 1} has no {name!r}. Give it one.")
        graph = Graph.of(
            ends[0],
            ends[1],
            cells(name) if name else None,
            cells(time) if time else None,
            two_way,
            [node.get("id") for node in nodes],
            describe_roles((), name, time),
            find_streets(list(edge_keys), cells, name),
        )
        axes = [node_keys.get(a) or node_keys.get(b, []) for a, b in (("lon", "x"), ("lat", "y"))]
        points: dict[Any, Any] = {
            each.get("id"): [_value(each, keys) for keys in axes] for each in nodes
        }
        graph = graph.with_coordinates([points.get(node, [None, None]) for node in graph.nodes])
        return _name_nodes(graph, nodes, node_keys, node_name)


def _name_nodes(graph: Graph, nodes: list[Any], keys: dict[str, Any], named: str | None) -> Graph:
    """igraph and others write the ids n0, n1 and so on, and the user's names as an attribute."""
    if named:
        choices = [find_named(named, list(keys))]
    else:
        numbered = all(re.fullmatch(r"n\d+", str(node)) for node in graph.nodes)
        choices = [each for each in ("name", "label", "id") if numbered and each in keys]
    for attribute in filter(None, choices):
        names = {node.get("id"): _value(node, keys[attribute]) for node in nodes}
        if tell_apart(listed := [names.get(node) for node in graph.nodes]):
            return replace(graph, nodes=listed, roles=f"{graph.roles} Nodes: by {attribute!r}.")
        if named:
            raise InputError(f"Some nodes lack {attribute!r} or share it. Give each its own.")
    return graph


def _keys(root: Any, kind: str) -> dict[str, list[Any]]:
    """Each attribute's declarations. NetworkX writes one for each type that it takes."""
    keys: dict[str, list[Any]] = {}
    for key in root.findall("{*}key"):
        if key.get("for", "all") in (kind, "all"):
            keys.setdefault(key.get("attr.name", key.get("id")), []).append(key)
    return keys


def _value(element: Any, keys: list[Any]) -> str | None:
    """A default stands in for absent <data> only, not for a blank or OSMnx's nan."""
    given = {data.get("key"): data.text for data in element}
    texts = [given[key.get("id")] for key in keys if key.get("id") in given]
    texts = texts or [key.findtext("{*}default") for key in keys]
    return next((each for each in texts if fold(each) not in (*BLANKS, "none")), None)
