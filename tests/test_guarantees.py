"""Which bound a run reports, and in what words."""

import numpy as np
import pytest

import hannan as hn
from hannan.cli import main

pytestmark = pytest.mark.usefixtures("uncompiled")

COSTS = np.random.default_rng(0).random((150, 3)) * [0.1, 1, 1]


@pytest.mark.parametrize(
    ("terms", "kind", "words"),
    [
        ({}, "run", "on this run for expected cost less the best"),
        ({"maximize": True}, "run", "the best less the expected reward"),
        ({"rule": "auto:sticky=true"}, "run", "do not react"),
        ({"rule": "hedge"}, "mean", "proved for expected regret"),
        ({"rule": "ftpl", "cost_range": (0, 1)}, "mean", "do not react"),
        ({"rule": "hedge", "delay": 2}, "sampled", "varies with the seed"),
        ({"rule": "exp3", "maximize": True}, "mean", "do not react"),
        ({"rule": "hedge:eta=1e-9"}, "trivial", "trivial"),
        ({"feedback": "chosen"}, None, "explore=0.05 would give one"),
        ({"rule": "hedge", "unavailable": COSTS > [1, 1, 0.9]}, None, "no theorem"),
    ],
)
def test_each_kind_is_named_and_explained(terms, kind, words):
    result = hn.replay(COSTS, seed=1, **terms)
    assert result.bound_kind == result.to_dict()["bound_kind"] == kind
    assert words in result.describe_bound()
    assert (result.bound is None) == (kind is None)


def test_a_certificate_holds_for_costs_that_react():
    result = hn.replay(COSTS, rule="exp3", seed=1, explore=0.1)
    assert (result.bound_kind, result.oblivious) == ("certificate", False)
    assert "95%" in result.describe_bound()


@pytest.mark.parametrize("rule", hn.rules.fitting(hn.Experts(3)))
def test_no_bound_passes_the_regret_of_the_worst_picks(rule):
    for rounds in 1, 2, 10:
        result, costs = hn.replay(COSTS[:rounds], rule=rule, seed=1), COSTS[:rounds]
        worst = costs.max(axis=1).sum() - costs.sum(axis=0).min()
        assert result.bound == pytest.approx(min(result.theorem_bound, worst))


def test_a_rule_that_sees_only_its_own_costs_regrets_at_most_what_it_paid():
    learner = hn.Learner(hn.Experts(3), "tsallis", 1, cost_range=(0, 1000))
    for row in COSTS[:20]:
        learner.update(row[learner.decide()])
    summary = learner.summary()
    assert summary.bound == summary.total_cost < summary.theorem_bound / 100


def test_with_an_oracle_alone_the_trivial_bound_sums_the_spreads():
    space = hn.Custom(2, lambda weights: weights < 0, diameter=2)
    result = hn.replay([[3, -1], [-2, 1]], space, "ftpl:epsilon=1e-9")
    assert (result.bound, result.bound_kind) == (2 * 3 + 2 * 2, "trivial")


def test_the_command_says_how_to_get_a_certificate(tmp_path, capsys):
    (path := tmp_path / "costs.csv").write_text("eu,us\n1,5\n2,6\n")
    assert main(["choose", str(path), "--feedback", "chosen"]) == 0
    assert "--explore 0.05 would give one" in capsys.readouterr().out


def test_where_exploring_gives_no_certificate_the_cure_is_named():
    terms = {"feedback": "chosen", "explore": 0.1, "maximize": True, "seed": 1}
    result = hn.replay(9 * COSTS[:20], **terms)
    assert result.bound is None
    assert "rewards of at most 1, or else cost_range" in result.describe_bound()
    assert hn.replay(9 * COSTS[:20], cost_range=(0, 9), **terms).bound is not None
