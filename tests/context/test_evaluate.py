import json

import numpy as np
import polars as pl
import pytest

import hannan as hn
from tests.context.test_context import NAMES, world

COLUMNS = {"action": "a", "value": "v", "probability": "p"}


def logged(rng, chances, values, **context):
    picks = (chances.cumsum(axis=1)[:, :-1] < rng.random((len(chances), 1))).sum(axis=1)
    taken = np.arange(len(picks)), picks
    return {"a": np.array(NAMES)[picks], "v": values[taken], "p": chances[taken], **context}


def test_the_estimate_is_the_weighted_mean():
    log = {"a": ["x", "x", "y"] * 20, "v": [1, 4, 9] * 20, "p": [0.5, 1, 0.5] * 20}
    found = hn.evaluate(log, "x", **COLUMNS)
    assert found.estimate == pytest.approx((2 * 1 + 4) / 3)
    assert found.effective_rows == pytest.approx(20 * 9 / 5)


@pytest.mark.parametrize("logging", ["even", "floor", "fading"])
@pytest.mark.parametrize("rate", [0.01, 0.3])
def test_the_interval_covers_where_a_normal_one_does_not(logging, rate):
    rng, rows, covered, normal = np.random.default_rng(0), 2000, [], []
    for _ in range(60):
        rare = rng.random(rows) < 0.1
        low = {"even": 1 / 3, "floor": 0.01, "fading": 0.01 * rng.random(rows)}[logging]
        chance = np.where(rare, low, 1 / 3)
        chances = np.column_stack([(1 - chance) / 2, chance, (1 - chance) / 2])
        values = rng.random((rows, 3)) < rate * np.where(rare, 3, 0.5)[:, None]
        log, truth = logged(rng, chances, 1.0 * values), 0.75 * rate
        found = hn.evaluate(log, "b", cost_range=(0, 1), **COLUMNS)
        covered.append(bool(found.reason) or found.low <= truth <= found.high)
        terms = (log["a"] == "b") * log["v"] / log["p"]
        normal.append(abs(terms.mean() - truth) < 1.96 * terms.std() / rows**0.5)
    assert np.mean(covered) >= 0.95
    assert (logging, rate) != ("fading", 0.3) or np.mean(normal) < 0.9


def test_chances_too_small_to_be_logged_do_not_narrow_the_interval():
    rng, covered = np.random.default_rng(0), []
    for _ in range(30):
        rare = rng.random(4000) < 0.1
        chance = np.where(rare, 1e-5, 0.05)
        chances = np.column_stack([chance, (1 - chance) / 2, (1 - chance) / 2])
        values = rng.random((4000, 3)) < np.where(rare[:, None], [1, 0.02, 0.02], 0.02)
        found = hn.evaluate(logged(rng, chances, 1.0 * values), "a", cost_range=(0, 1), **COLUMNS)
        covered.append(bool(found.reason) or found.low <= 0.118 <= found.high)
    assert np.mean(covered) >= 0.95


def test_a_stated_explore_narrows_the_interval():
    rng = np.random.default_rng(0)
    chances = 0.1 + 0.7 * rng.dirichlet([1, 1, 1], 20_000)
    log = logged(rng, chances, 1.0 * (rng.random((20_000, 3)) < 0.01))
    wide, narrow = (hn.evaluate(log, "b", explore=each, **COLUMNS) for each in (None, 0.3))
    assert narrow.low < 0.01 < narrow.high < wide.high / 2


@pytest.mark.parametrize("context", [None, "zip"])
def test_a_learner_is_judged_without_what_has_stopped_answering(context, tmp_path):
    live = hn.Learner(hn.Experts(["a", "b"]), feedback="chosen", seed=1)
    for at in range(1500):
        ticket = live.ask(context=context and {"zip": str(10115 + at % 2)})
        cost = {"a": 10, "b": 50}[ticket.action] + 20 * (at % 2)
        live.tell(ticket, None if ticket.action == "a" and at > 1000 else cost)
    log = pl.DataFrame({"a": ["a", "b"] * 50, "v": [1000, 50] * 50, "p": 0.5, "zip": 10115})
    log.write_csv(tmp_path / "log.csv")
    assert hn.evaluate(tmp_path / "log.csv", live, context=context, **COLUMNS).estimate == 50


def test_a_plain_split_gets_an_interval_of_use():
    rng = np.random.default_rng(0)
    log = logged(rng, np.full((30_000, 3), 1 / 3), 1.0 * (rng.random((30_000, 3)) < 0.02))
    found = hn.evaluate(log, "b", **COLUMNS)
    assert 0.013 < found.low < 0.02 < found.high < 0.028


@pytest.mark.parametrize(
    ("chances", "policy", "reason"),
    [
        ([[0.5, 0.5, 0]], "c", "never took 'c'"),
        ([[0.5, 0.5, 0]], lambda _: "c", "never took"),
        ([[1, 0, 0], [0, 1, 0]], "b", "50% of the rows"),
        ([[0.996, 0.004, 0]], "b", "worth only"),
    ],
)
def test_it_gives_no_number_without_support(chances, policy, reason):
    rng = np.random.default_rng(0)
    log = logged(rng, np.resize(chances, (1000, 3)), rng.random((1000, 3)))
    found = hn.evaluate(log, policy, **COLUMNS)
    assert reason in found.reason
    assert found.estimate is found.low is found.high is None


def test_functions_rules_learners_and_states_are_policies(run):
    contexts, costs = world(4000)
    log = pl.DataFrame(logged(np.random.default_rng(1), np.full((4000, 3), 1 / 3), costs))
    log, best = log.hstack(contexts), costs.min(axis=1).mean()

    def judged(policy):
        return hn.evaluate(log, policy, context=["size", "region"], **COLUMNS)

    def ideal(context):
        return "c" if context["region"] == "eu" else "b" if context["size"] > 148.4 else "a"

    for policy, truth in (ideal, best), ("uniform", costs.mean()), ("a", costs[:, 0].mean()):
        found = judged(policy)
        assert found.low < truth < found.high < found.low + 5
        assert found.doubly_robust == pytest.approx(truth, abs=0.4)
    assert judged("auto").estimate < 1.2 * best
    log[:2000].write_csv("start.csv"), log.write_csv("log.csv")
    columns = "--action a --value v --probability p --context size,region"
    run(f"learn start.csv {columns} --state s --seed 1")
    assert (judged("s").rows, judged(hn.load("s")).rows) == (2000, 4000)
    assert judged("s").estimate < 1.15 * best
    assert "learned every row" in run(f"evaluate start.csv {columns} --policy s")
    printed = run(f"evaluate log.csv {columns} --policy s --json")
    assert json.loads(printed) == judged("s").to_dict()


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        ({"p": [0.5, None]}, {}, "row 2: the probability is blank"),
        ({"p": [0.5, 0]}, {}, "no probability"),
        ({"p": ["0.5", "half"]}, {}, "Write a probability"),
        ({"v": [1, None]}, {}, "missing=0"),
        ({"v": [1, 7]}, {"cost_range": (0, 1)}, "row 2: the value 7 lies outside"),
    ],
)
def test_bad_logs_are_refused(change, settings, message):
    with pytest.raises(hn.InputError, match=message):
        hn.evaluate(
            {"a": ["x", "y"], "v": [0, 1], "p": [0.5, 0.5]} | change, "x", **COLUMNS, **settings
        )


def test_one_open_bandit_log_foretells_the_other(data):
    columns = {"action": "action", "value": "cost", "probability": "propensity"}
    thompson, uniform = (
        data / f"context/logs/obd_men_{each}.parquet" for each in ("bts", "random")
    )
    found = hn.evaluate(thompson, "uniform", **columns)
    assert found.estimate == pytest.approx(-0.0032, abs=1e-4)
    assert found.low < hn.evaluate(uniform, "uniform", **columns).logged < found.high
