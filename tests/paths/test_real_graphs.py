import csv
from functools import cache

import networkx as nx
import numpy as np
import pytest

import hannan as hn
from hannan.io import read_graph, read_table

# The best fixed route's total, and the expected total of an independent prototype of auto.
REFERENCE = [
    ("england", 24, 23, 751.021, 751.0),
    ("england", 22, 18, 6314.573, 6344.7),
    ("england", 10, 4, 8070.055, 7988.5),
    ("england", 11, 5, 7901.452, 7901.5),
    ("england", 66, 59, 26505.694, 26524.2),
    ("england", 16, 19, 7283.481, 7311.4),
    ("seattle", 6, 11, 2435960, 702487),
    ("seattle", 25, 1, 141050, 42835),
    ("seattle", 8, 13, 75890, 30110),
    ("seattle", 27, 0, 209920, 122426),
    ("seattle", 20, 30, 189150, 115220),
    ("seattle", 24, 29, 218010, 135753),
]


@cache
def measured(folder):
    return read_graph(folder / "edges.csv"), read_table(folder / "times.csv")


@pytest.mark.parametrize(("name", "source", "target", "best", "auto"), REFERENCE)
def test_the_reference_totals(data, name, source, target, best, auto):
    graph, times = measured(data / "routes" / name)
    runs = [hn.replay(times, hn.Paths(graph, source, target), seed=seed) for seed in range(5)]
    assert runs[0].best_cost == pytest.approx(best, abs=5e-4)
    assert np.mean([each.expected_cost for each in runs]) <= 1.03 * auto


def plainly_read(path):
    """Each edge's ends in file order, and the nodes that no route may pass through."""
    text = path.read_text("utf-8")
    if path.suffix == ".csv":
        rows = list(csv.reader(text.splitlines(), delimiter=";" if ";" in text else ","))
        return [tuple(row[1:3]) for row in rows[1:]], set()
    if path.suffix == ".graphml":
        tags = (tag.partition(">")[0] for tag in text.split("<edge ")[1:])
        fields = (dict(pair.split("=") for pair in tag.replace('"', "").split()) for tag in tags)
        return [(each["source"], each["target"]) for each in fields], set()
    first = int(text.partition("<FIRST THRU NODE>")[2].split()[0])
    rows = (line.split() for line in text.splitlines())
    return [tuple(row[:2]) for row in rows if row and row[0].isdigit()], {*map(str, range(first))}


@pytest.mark.parametrize(
    "name",
    [
        *("england/edges.csv", "england/E2_edge_table.csv", "seattle/edges.csv"),
        *("osm/piedmont.graphml", "tntp/Braess_net.tntp", "tntp/SiouxFalls_net.tntp"),
        *("tntp/Anaheim_net.tntp", "tntp/ChicagoSketch_net.tntp", "tntp/ChicagoRegional_net.tntp"),
    ],
)
def test_shortest_routes_cost_what_networkx_finds(data, name):
    graph, rng = read_graph(data / "routes" / name), np.random.default_rng(0)
    pairs, zones = plainly_read(data / "routes" / name)
    times = np.nan_to_num(graph.times, nan=1) * rng.lognormal(0, 0.5, (30, len(pairs)))
    peer = nx.MultiDiGraph([(*ends, {"edge": edge}) for edge, ends in enumerate(pairs)])
    source = pairs[0][0]
    peer.remove_edges_from([ends for ends in pairs if ends[0] in zones - {source}])

    def distances(weights):
        def weight(tail, head, parallel):
            return min(weights[each["edge"]] for each in parallel.values())

        return nx.single_source_dijkstra_path_length(peer, source, weight=weight)

    totals = times.cumsum(axis=0)
    known = {row: distances(totals[row]) for row in (0, 14, 28)}
    for target in rng.choice(list(known[0])[1:], 5).tolist():
        space = hn.Paths(graph, source, target)
        routes = hn.replay(times, space, "leader").decisions
        for row, distance in known.items():
            cost = totals[row, [space.index(edge) for edge in routes[row + 1].edges]].sum()
            assert cost == pytest.approx(distance[target], rel=1e-12)


def test_edges_numbered_in_one_file_answer_to_e1_e2_in_another(data):
    folder = data / "routes/england"
    graph = read_graph(folder / "E2_edge_table.csv", nodes=folder / "E2_node_table.csv")
    result = hn.replay(measured(folder)[1], hn.Paths(graph, 22, 18), "leader")
    assert result.best_cost == pytest.approx(6314.573)
    assert graph.times[0] == pytest.approx(0.0624245)
    assert graph.coordinates[0] == pytest.approx([-1.946631, 52.550953])
