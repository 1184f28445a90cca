import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import hannan as hn
from benchmarks.context import rush_hours
from tests.context.test_context import NAMES, world

CHOOSE = "choose {} --seed 1 --json --next size=1,region=eu"


@pytest.fixture
def table(run):
    contexts, costs = world(600)
    table = pl.DataFrame(costs, NAMES).hstack(contexts[:, :2]).with_row_index("round")
    table.write_csv("costs.csv")
    return table


@pytest.mark.parametrize(("feedback", "delay"), [("full", 0), ("chosen", 0), ("full", 3)])
def test_a_state_goes_on_with_its_context_as_one_run_does(run, table, feedback, delay):
    options = f"--context size,region --feedback {feedback} --delay {delay}"
    whole = json.loads(run(f"{CHOOSE.format('costs.csv')} {options}"))
    framed = hn.replay(table, context=["size", "region"], feedback=feedback, delay=delay, seed=1)
    assert (whole["next"], whole["total_cost"]) == ("c", framed.total_cost)
    assert whole["cost_without_context"] > whole["total_cost"]
    table[:77].write_csv("start.csv")
    run(f"{CHOOSE.format('start.csv')} {options} --state s")
    continued = json.loads(run(f"{CHOOSE.format('costs.csv')} --state s"))
    for key in "next", "total_cost", "context", "cost_without_context":
        assert continued[key] == whole[key]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--context sise", "Did you mean 'size'"),
        ("--next size=1", "--context"),
        ("--context size --next size=big", "has held numbers"),
        ("--context size --next region=eu", "not name=value"),
        ("--context size --rule hedge", "Only auto"),
    ],
)
def test_mistakes_are_named(run, table, options, message):
    assert message in run(f"choose costs.csv --state s {options}", code=2)
    assert not Path("s").exists()


def test_learn_takes_a_context(run):
    contexts, costs = world(1000)
    picks = np.arange(1000) % 3
    log = contexts.with_columns(host=np.array(NAMES)[picks], ms=costs[np.arange(1000), picks])
    log[:400].write_csv("start.csv"), log.write_csv("log.csv")
    run("learn start.csv --action host --value ms --context size,region,when --state s --seed 1")
    shares = json.loads(run("learn log.csv --action host --value ms --state s --json"))["context"]
    assert shares["size"] > 0.2 < shares["region"]
    assert shares["when"] == 0
    assert hn.load("s").decide(context={"size": 1e6, "region": "us"}) == "b"
    assert hn.load("s").decide(context={"size": 1e6, "region": "eu"}) == "c"


@pytest.mark.parametrize(
    "text",
    [
        "ticket,variant,p,sold\n1,a,0.5,0\n2,b,0.5,1\n",
        "time,action,reward\n2027-01-01,a,0\n2027-01-02,b,1\n",
        "device,arm,propensity,click\nios,1,0.5,0\nweb,2,0.5,1\n",
    ],
)
def test_choose_sends_a_log_to_its_commands(run, text):
    Path("log.csv").write_text(text)
    assert "hannan learn or hannan evaluate, with --action" in run("choose log.csv", code=2)


def test_choose_still_takes_a_long_table_of_variants(run):
    Path("long.csv").write_text("round,variant,cost\n1,a,1\n1,b,2\n2,a,1\n2,b,3\n")
    assert "Next: a" in run("choose long.csv")


def test_route_answers_for_the_time_that_is_stated(run):
    times = pl.datetime_range(pl.datetime(2027, 3, 1), pl.datetime(2027, 3, 15), "1h", eager=False)
    jammed = pl.col("time").dt.hour().is_between(6, 10)
    Path("roads.csv").write_text("from,to\nA,B\nA,C\nC,B\n")
    pl.select(time=times).with_columns(
        (10 + 30 * jammed).alias("A->B"), pl.lit(10).alias("A->C"), pl.lit(10).alias("C->B")
    ).write_csv("times.csv")
    route = "route roads.csv times.csv --from A --to B --context time --seed 1 --json --next time="
    assert json.loads(run(f"{route}2027-03-16T08:00"))["next"] == ["A", "C", "B"]
    assert json.loads(run(f"{route}2027-03-16T15:00"))["next"] == ["A", "B"]


def test_routes_match_the_hour_of_the_week_and_beat_it_after_a_change():
    assert rush_hours(changes=False) < 1.01
    assert rush_hours(changes=True) < 1.0
