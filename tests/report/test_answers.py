"""Each page answers what its reader came for."""

import datetime
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import hannan as hn

ROUTE = "route roads.csv road_times.csv --from home --to work --undirected --nodes road_nodes.csv"
DAYS = [datetime.date(2027, 1, 1) + datetime.timedelta(each) for each in range(400)]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "r.html"


def test_the_next_pick_is_explained_by_its_recent_readings(words, charts, path):
    table = {"old": [1.0] * 200 + [9.0] * 20, "new": [4.0] * 200 + [2.0] * 19 + [3.0]}
    text = words(hn.replay(table, seed=1).report(path))
    assert "new was best in the latest round (3), best over the last 10 (2.1) and 2nd over" in text
    assert "For now it takes what was best" in text
    assert charts(path)("Mean cost")["layout"]["yaxis"]["ticktext"] == [
        "old · best",
        "<b>new</b> · next",
    ]


def test_late_rounds_are_no_part_of_the_reason(words, path):
    table = {"a": [1.0] * 30 + [9.0] * 2, "b": [2.0] * 32}
    text = words(hn.replay(table, rule="leader", delay=2).report(path))
    assert "a was best in the latest round (1)" in text
    assert "saw each result 2 rounds late" in text


def test_one_round_reads_as_english(words, path):
    text = words(hn.replay({"a": [8.439141], "b": [9.0]}).report(path, "my feed"))
    assert "my feed · auto over 1 round ·" in text
    assert "8.43914" not in text
    assert not {"eta", "inf", "nan"} & set(text.split())


def test_a_spike_does_not_flatten_the_costs(words, charts, path):
    costs = np.random.default_rng(0).random((300, 2))
    costs[100] = 5000
    assert "as far as 5,000" in words(hn.replay(costs, rule="leader").report(path))
    assert charts(path)("The cost of")["layout"]["yaxis"]["range"][1] < 2


def test_closures_are_shown(words, charts, path):
    table, closed = {"a": [1.0] * 6, "b": [2.0] * 6}, np.zeros((6, 2), bool)
    closed[2:4, 0] = True
    hn.replay(table, rule="leader", unavailable=closed).report(path)
    assert charts(path)("Closed")["data"][0]["z"] == [[0, 0, 1, 1, 0, 0]]
    text = words(hn.replay(table, rule="leader", unavailable=["a"]).report(path))
    assert "Closed for the next round: a." in text
    assert "Every option but b is closed." in text


def test_a_map_names_its_roads_and_crosses_out_the_closed(run, words, charts):
    run(f"{ROUTE} --unavailable low --seed 1 --report r.html")
    assert "by oak, bypass, dock" in words("r.html")
    chart = charts("r.html")("From")
    labels = {each["text"]: (each["x"], each["y"]) for each in chart["layout"]["annotations"]}
    assert labels["<i>low (closed)</i>"] != labels["<i>bypass</i>"]  # they join the same junctions
    widest = max(chart["data"], key=lambda each: each.get("line", {}).get("width", 0))
    assert widest["hovertext"] == ["home", "market", "tunnel", "work"]


def test_roads_go_by_their_streets_also_from_a_state(run, words, charts):
    Path("streets.csv").write_text("from,to,name\nA,B,Oak St\nB,C,Oak St\nC,D,\nA,D,Elm St\n")
    Path("times.csv").write_text("day,e1,e2,e3,e4\n1,1,1,1,9\n2,1,1,1,9\n")
    for _ in range(2):
        run("route streets.csv times.csv --from A --to D --state s --report r.html")
        assert "by Oak St, e3" in words("r.html")
        assert "Oak St (e2): B > C" in words("r.html")
    labels = [each["text"] for each in charts("r.html")("From")["layout"]["annotations"]]
    assert labels.count("<i>Oak St</i>") == 1


def test_a_map_is_framed_on_the_next_route(charts, path):
    space = hn.Paths([(at, at + 1) for at in range(60)], 20, 24)
    hn.replay(np.ones((3, 60)), space, "leader").report(path)
    chart = charts(path)("From")
    (low, high), route = chart["layout"]["xaxis"]["range"], chart["data"][-1]["x"]
    assert low < min(route) < max(route) < high < low + 1.5 * np.ptp(route)


def test_chosen_feedback_shows_what_the_learner_believed(charts, path):
    costs = np.random.default_rng(0).random((400, 2)) + np.array([0, 0.2])
    hn.replay(costs, feedback="chosen", seed=1).report(path)
    learner = hn.Learner(hn.Experts(2), feedback="chosen", seed=1)
    for row in costs[:200]:
        learner.update(row[learner.decide()])
    traces = charts(path)("The rule's estimate")["data"]
    low, high, mean = (each["y"][each["x"].index(200)] for each in traces[:3])
    believed = learner.estimates().row(int(traces[2]["name"]), named=True)
    assert (low, mean, high) == pytest.approx([believed[each] for each in ("low", "mean", "high")])


def test_a_rule_with_no_estimates_shows_the_means_that_it_saw(charts, path):
    costs = np.random.default_rng(0).random((100, 2))
    result = hn.replay(costs, rule="exp3", seed=1)
    low, _, mean = charts(result.report(path))("The mean so far")["data"][:3]
    seen = result.costs[np.array(result.decisions) == int(mean["name"])]
    assert mean["y"][-1] == pytest.approx(seen.mean())
    assert low["y"][-1] == pytest.approx(seen.mean() - 1.96 * seen.std(ddof=1) / len(seen) ** 0.5)


def test_context_shows_what_mattered_and_what_was_picked_where(run, words, charts, visit):
    rng = np.random.default_rng(0)
    west = rng.random(1000) < 0.5
    table = {"region": np.where(west, "<west>", "east"), "size": rng.random(1000)}
    table |= {"a": 1.0 + 3 * west + rng.random(1000), "b": 4.0 - 3 * west + rng.random(1000)}
    pl.DataFrame(table).write_csv("c.csv")
    run("choose c.csv --context region,size --next region=east --seed 1 --report r.html")
    text = words("r.html")
    assert "Next: a " in text
    assert "This is for region = east." in text
    assert "below that of the same run without" in text
    assert "east a (" in text
    assert "<west> b (" in text
    assert charts("r.html")("Each column")["data"][0]["hovertext"][0] == "region"
    visit("r.html")


def test_evaluate_sets_the_intervals_side_by_side(run, words, charts, visit):
    rng = np.random.default_rng(0)
    taken = rng.choice(["a", "b"], 4000)
    log = {"arm": taken, "sold": 1.0 * (rng.random(4000) < 0.2 + 0.2 * (taken == "b"))}
    pl.DataFrame(log).with_columns(p=0.5).write_csv("log.csv")
    command = "evaluate log.csv --action arm --value sold --probability p --maximize"
    assert run(f"{command} --report r.html") == 0
    assert "Better than the log: b " in words("r.html")
    found = hn.evaluate("log.csv", "b", action="arm", value="sold", probability="p", maximize=True)
    dots = charts("r.html")("The mean reward")["data"][0]
    assert dots["hovertext"] == ["b", "uniform", "a"]
    assert dots["x"][0] + dots["error_x"]["array"][0] == pytest.approx(found.high)
    visit("r.html")


def test_overlapping_windows_are_lines_of_their_own(words, charts, path):
    cutoffs, ahead = np.divmod(np.arange(30), 3)
    times = cutoffs + ahead + 1
    table = {"time": times, "cutoff": cutoffs, "actual": times * 1.0, "a": times + 0.5, "b": ahead}
    result = hn.combine(table, time="time", cutoff="cutoff", rule="mlpol")
    assert "Windows overlap" in words(result.report(path))
    line, starts, outcome = charts(path)("Forecasts and")["data"][:3]
    assert (np.diff(line["x"])[~np.isnan(np.diff(line["y"]))] == 1).all()
    assert np.reshape([*line["y"], 0], (10, 4))[:, :3].ravel() == pytest.approx(result.combined)
    assert starts["x"] == list(range(1, 11))
    assert outcome["y"] == list(range(1, 13))


def test_a_large_panel_says_what_it_leaves_out(words, path):
    rng, rows = np.random.default_rng(0), np.arange(1500 * 4)
    table = {"series": rows // 4, "time": rows % 4, "actual": np.where(rows % 4 < 3, 1, np.nan)}
    table |= {name: rng.normal(1, 1, len(rows)) * (1 + 999 * (rows < 4)) for name in "ab"}
    text = words(hn.combine(table, series="series", time="time").report(path))
    assert "of 1,500 series: the worst 500" in text
    assert "These are the last 500 of 1,500." in text
    assert "One series, 0, makes up 100%" in text
    assert all(each in text for each in (", the worst", ", typical", ", the best"))


def test_many_long_models_are_thinned_before_the_forecast_is(words, charts, path):
    values = np.random.default_rng(0).normal(size=(41, 20_000))
    table = {f"m{k}": each for k, each in enumerate(values[1:])} | {"actual": values[0]}
    assert "Thinned: m0 and 39 more lines" in words(hn.combine(table, rule="mlpol").report(path))
    assert path.stat().st_size <= 8_000_000
    assert len(charts(path)("Forecasts and")["data"][0]["y"]) == 20_000


def feed(run, command, *frames):
    for frame in frames:
        frame.write_csv("day.csv")
        assert run(f"{command} day.csv --state s.hannan --report daily.html") == 0


def test_a_daily_learner_has_the_history_of_a_backtest(run, charts):
    costs = np.random.default_rng(0).random((2, 400))
    table = pl.DataFrame({"date": DAYS, "a": costs[0], "b": costs[1]})
    feed(run, "choose --rule leader", table[:150], table[150:399], table[399:])
    hn.replay(table, rule="leader").report("whole.html")
    daily, whole = charts("daily.html"), charts("whole.html")
    for title in "The cost of", "How often":
        assert daily(title)["data"] == whole(title)["data"]
    assert daily("Regret")["data"][0] == whole("Regret")["data"][0]
    assert daily("Regret")["layout"]["xaxis"]["type"] == "date"


def test_a_daily_learner_marks_its_changes(run, words):
    table = pl.DataFrame({"date": DAYS[:9], "a": 1.0, "b": 2.0, "c": 3.0})
    revised = table[5:6].with_columns(a=7.0)
    feed(run, "choose", table[:3].drop("c"), table[3:6], revised, table[6:].drop("b"))
    text = words("daily.html")
    assert "2027-01-04 + Joined: c 2027-01-06 ↻ Revised: the round's readings" in text
    assert "2027-01-07 − Left: b" in text


@pytest.mark.parametrize("regions", [["n"], ["n", "s"]])
def test_a_daily_combination_has_the_history_of_a_backtest(run, charts, regions):
    rows = pl.DataFrame({"date": DAYS[:60]}).join(pl.DataFrame({"region": regions}), how="cross")
    values = np.random.default_rng(0).normal(size=(3, len(rows)))
    table = rows.with_columns(actual=values[0], a=values[1], b=values[2])
    feed(run, "combine --series region --level 80", table[:40], table[40:-2], table[-2:])
    table.write_csv("all.csv")
    run("combine all.csv --series region --level 80 --report whole.html")
    for title in "The weights of auto", "Extra loss", "s: " if len(regions) > 1 else "Forecasts":
        np.testing.assert_equal(*(charts(f"{n}.html")(title)["data"] for n in ("daily", "whole")))


def test_a_daily_combination_marks_its_changes(run, words, visit):
    table = pl.DataFrame({"date": DAYS[:9], "actual": 2.5, "a": 1.0, "b": 2.0, "c": 3.0})
    revised = table[4:5].with_columns(actual=2.7)
    feed(run, "combine", table[:3].drop("c"), table[3:6], revised, table[6:].drop("b"))
    text = words("daily.html")
    assert "2027-01-04 + Joined: c 2027-01-05 ↻ Revised: the outcome 2027-01-07 − Left: b" in text
    assert (
        visit(Path("daily.html")).locator(".chart").first.locator(".shapelayer path").count() == 3
    )


def test_a_model_that_is_filled_back_is_marked_where_it_joined(run, words):
    table = pl.DataFrame({"date": DAYS[:6], "actual": 2.5, "a": 1.0, "b": 2.0, "c": 3.0})
    feed(run, "combine", table[:3].drop("c"), table)
    assert "2027-01-04 + Joined: c" in words("daily.html")
    assert "combined again" not in words("daily.html")


def test_a_model_whose_column_is_gone_keeps_its_past(run, words):
    table = pl.DataFrame({"date": DAYS[:9], "actual": 2.5, "a": 1.0, "b": 2.0, "c": 3.0})
    feed(run, "combine", table[:6], table.drop("b"))
    assert "2027-01-07 − Left: b" in words("daily.html")


def test_a_pick_that_is_behind_is_called_a_trial_and_missing_lines_are_counted(words, path):
    costs = np.random.default_rng(0).random((2000, 12)) + np.arange(12)
    trial = hn.replay(costs, feedback="chosen", seed=1).decisions.index(5, 100)
    hn.replay(costs[:trial], feedback="chosen", seed=1).report(path)
    assert "0 is ahead" in words(path)
    assert "the next pick is a trial" in words(path)
    assert "Of 12 options, 10 have a line" in words(path)
    hn.replay(costs[:30], feedback="chosen", seed=1).report(path)
    assert "is a trial" not in words(path)


def test_a_point_of_coverage_counts_the_outcomes_behind_it(words, path):
    rng, times = np.random.default_rng(0), np.tile(np.arange(8), 100)
    table = {"series": np.repeat(np.arange(100), 8), "time": times, "cutoff": times // 4 * 4 - 1}
    table |= {name: rng.random(800) for name in ("actual", "a", "b")}
    result = hn.combine(table, series="series", time="time", cutoff="cutoff", level=80)
    # The first window has no past errors, and so no intervals and no points.
    assert "Each point is of about 100 outcomes" in words(result.report(path))


def test_the_figure_beside_a_weight_is_said_to_be_its_mean(words, path):
    table = {"actual": [1.0] * 20, "a": [1.1] * 20, "b": [3.0] * 20}
    assert "Beside each name is its mean over all" in words(hn.combine(table).report(path))


def test_a_best_model_with_blanks_is_compared_on_its_own_rows(words, path):
    table = {"actual": [0.0] * 20, "a": [1.0] * 10 + [None] * 10, "b": [3.0] * 10 + [30.0] * 10}
    text = words(hn.combine(table, rule="mean").report(path))
    assert "was 300% above that of the best model in hindsight, a, on the 10 rows that it" in text
    assert "best model, a, on 10 of 20 rows 1 1" in text
    assert '"By past error" is the rule inverse-mse' in text


def test_a_best_model_that_left_is_not_drawn_as_a_tie(run, charts, words):
    table = pl.DataFrame({"date": DAYS[:9], "actual": 2.5, "a": 1.0, "b": 2.5, "c": 3.0})
    feed(run, "combine", table[:6], table.drop("b"))
    drawn = "Extra loss" in words("daily.html")
    assert not drawn or any(charts("daily.html")("Extra loss")["data"][0]["y"])


def test_the_optima_of_a_panel_are_said_to_be_by_series(words, path):
    table = {name: np.random.default_rng(k).random(20) for k, name in enumerate(["y", "a", "b"])}
    result = hn.combine(table | {"shop": ["n", "s"] * 10}, actual="y", series="shop")
    assert "Each series has its own best weights" in words(result.report(path))


def test_an_untried_pick_has_one_reason_and_no_line(words, path):
    costs = np.random.default_rng(0).random((5, 12))
    text = words(hn.replay(costs, feedback="chosen", seed=1).report(path))
    assert "has no estimate yet, so it is tried" in text
    assert "is a trial" not in text
    assert "Of 12 options, 5 have a line: the most picked." in text


def test_the_closest_rivals_are_named_first(words, path):
    costs = np.random.default_rng(0).random((40, 12)) + np.arange(12) * 0.05
    text = words(hn.replay(costs, feedback="chosen", maximize=True, seed=1).report(path))
    assert "The interval of 11 overlaps with 10, 6," in text


def test_with_context_the_estimates_are_no_ranking(run, words):
    size = np.random.default_rng(0).random(50) * 3e6
    pl.DataFrame({"size": size, "a": size / 1e6, "b": 1.5}).write_csv("c.csv")
    run("choose c.csv --context size --next size=1234567.8 --feedback chosen --report r.html")
    assert "the contexts in which it was picked" in words("r.html")
    assert "This is for size = 1,234,568." in words("r.html")


def test_steps_ahead_are_whole(visit, path):
    rng, times = np.random.default_rng(0), np.arange(30)
    table = {"time": times, "cutoff": times // 3 * 3 - 1}
    table |= {name: rng.random(30) for name in ("actual", "a", "b")}
    page = visit(hn.combine(table, time="time", cutoff="cutoff").report(path))
    ticks = page.locator("figure", has_text="by steps ahead").locator(".xtick text")
    assert ticks.all_text_contents() == ["1", "2", "3"]
