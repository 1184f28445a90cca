import json
from pathlib import Path

import numpy as np
import pytest

import hannan as hn
from hannan.report.blocks import Line, Lines, Page, Points, Scatter, Section
from hannan.report.html import write_page

ROUTE = "route roads.csv road_times.csv --from home --to work --undirected"
ODD = ["</script><script>alert(1)</script>", "<b>x</b>", "<img src=x>", "%{x} &amp; $a$"]


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("choose hosts.csv --rule auto --rule ftpl", "Rules compared"),
        ("choose hosts.csv --top 2 --maximize", "Mean reward of each option"),
        ("choose hosts.csv --state s.hannan", "hosts.csv with the state s.hannan"),
        ("choose hosts.csv --feedback chosen", "Traffic to each"),
        (ROUTE, "Not a map"),
        (f"{ROUTE} --nodes road_nodes.csv --rule auto --rule leader", "next for leader"),
        ("tree lookups.txt --rule auto --rule splay", "more keys"),
        ("tree lookups.txt --state s.hannan", "Depth in the best"),
        ("rank lookups.txt", "Place in the best"),
        ("combine load.csv --rule auto --rule mlpol", "best fixed weights"),
        ("combine load.csv --state s.hannan", "The weights of auto now"),
    ],
)
def test_every_command_draws_its_report(run, visit, command, shown):
    assert run(f"{command} --report r.html") == 0
    page = visit(Path("r.html"))
    assert page.inner_text("h1").startswith("Next: ")
    assert shown in page.inner_text("main")


def test_only_a_few_kinds_of_chart_are_set_up(run, visit):
    run("choose hosts.csv --report r.html")
    kinds = visit("r.html").evaluate("Object.keys(Plotly.PlotSchema.get().traces)")
    assert {"scatter", "bar", "heatmap"} <= set(kinds)
    assert len(kinds) < 10


def test_a_cluster_reports_its_totals(run, visit, capsys):
    import polars as pl
    from distributed import LocalCluster

    Path("parts").mkdir()
    load = pl.read_csv("load.csv")
    for name in "ab":
        load.with_columns(region=pl.lit(name)).write_parquet(f"parts/{name}.parquet")
    terms = {"host": "127.0.0.1", "protocol": "tcp", "scheduler_port": 0, "dashboard_address": None}
    terms["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, processes=False, **terms) as cluster:
        command = f"combine parts --series region --cluster {cluster.scheduler_address}"
        assert run(f"{command} --json --report r.html") == 0
    printed = json.loads(capsys.readouterr().out)
    page = visit(Path("r.html"))
    assert "in 2 series" in page.inner_text("p.title")
    assert f"{1 - printed['scaled_error']:.1%} below" in page.inner_text(".summary")
    assert printed["best_expert"] in page.inner_text("body")


def odd_results():
    costs = dict(zip(ODD, np.random.default_rng(0).random((4, 40)), strict=True))
    roads = [(ODD[0], ODD[1]), (ODD[1], ODD[3]), (ODD[0], ODD[2]), (ODD[2], ODD[3])]
    return {
        "options": lambda: hn.replay(costs, seed=1),
        "route": lambda: hn.replay(np.ones((5, 4)), hn.Paths(roads, ODD[0], ODD[3])),
        "tree": lambda: hn.replay(ODD * 3, hn.Trees(ODD)),
        "combination": lambda: hn.combine(costs | {"actual": np.ones(40)}),
    }


@pytest.mark.parametrize("kind", odd_results())
def test_names_like_tags_show_as_text(visit, tmp_path, kind):
    result = odd_results()[kind]()
    page = visit(result.report(tmp_path / "r.html"))
    assert page.locator("script").count() == 3
    assert page.locator("main img, main b").count() == 0
    labels = " ".join(page.locator(".ytick text, .annotation-text").all_text_contents())
    assert "<b>x</b>" in labels
    assert "<img src=x>" in labels
    assert not any(name in result._repr_html_() for name in ODD)


def test_hovers_show_names_as_text(visit, tmp_path):
    page = visit(odd_results()["options"]().report(tmp_path / "r.html"))
    hovers = []
    for bar in page.locator(".barlayer .point").all():
        bar.hover(force=True)
        page.wait_for_timeout(150)
        hovers.append(page.locator(".hovertext .line").first.text_content())
    assert sorted(hovers) == sorted(ODD)


def test_bands_log_axes_and_scatters(visit, tmp_path):
    x = np.array([10.0, 100, 1000])
    lines = [Line("mean", x, x**0.5, (x**0.4, x**0.6)), Line("bound", x, x, reference=True)]
    cloud = Points("cloud", *np.random.default_rng(0).random((2, 100_000)))
    blocks = [Lines("Growth", lines, log_x=True, log_y=True), Scatter("Cloud", [cloud])]
    page = visit(write_page(Page("", "Lab", "", [Section("All", blocks)]), tmp_path / "r.html"))
    assert page.locator(".js-fill").count() == 1
    assert 1000 < page.locator(".chart").last.locator(".point").count() < 5000
    assert "Of 100,000 points of cloud" in page.inner_text("main")


@pytest.mark.parametrize("shape", [(1_000_000, 3), (2_000, 1_000)])
def test_large_runs_stay_small_and_keep_their_spikes(visit, charts, tmp_path, shape):
    costs = np.random.default_rng(0).random(shape)
    costs[1234], costs[1235] = 50, -50
    path = hn.replay(costs, rule="hedge", seed=1).report(tmp_path / "r.html")
    assert path.stat().st_size < 8_000_000
    line = charts(path)("The cost of")["data"][0]
    assert {(1235, 50), (1236, -50)} <= set(zip(line["x"], line["y"], strict=True))
    page = visit(path)
    assert max(each.bounding_box()["height"] for each in page.locator(".chart").all()) < 700
    assert ("Thinned: each round" in page.inner_text("main")) == (len(costs) > 20_000)


def test_a_real_network_is_drawn_by_its_coordinates(data, visit, charts, run, capsys):
    from hannan.io import read_graph

    folder = data / "routes/england"
    edges, nodes = folder / "edges.csv", folder / "E2_node_table.csv"
    command = f"route {edges} {folder}/times.csv --nodes {nodes}"
    assert run(f"{command} --from 1 --to 60 --json --report r.html") == 0
    graph = read_graph(edges, nodes=nodes)
    route = [graph.nodes.index(node) for node in json.loads(capsys.readouterr().out)["next"]]
    drawn = next(e for e in charts("r.html")("From")["data"] if e.get("legendgroup") == "0")
    for axis, true in zip("xy", graph.coordinates[route].T, strict=True):
        assert np.corrcoef(drawn[axis], true)[0, 1] > 0.99999
    page = visit("r.html", viewport={"width": 900, "height": 700})
    assert page.locator(".chart").first.locator(".annotation-text").count() > len(route)
