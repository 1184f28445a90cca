"""`auto` spares the oracle on steady costs, at no risk to its bound or its reactions."""

import numpy as np
import pytest

import hannan as hn
from hannan.rules.adahedge import GapTuner
from hannan.rules.auto.on_experts import SteppedTuner
from hannan.spaces.experts import Softmax


def calls_a_round(costs, **settings):
    calls = []

    def cheapest_two(weights):
        calls.append(0)
        return np.argsort(np.argsort(weights)) < 2

    hn.replay(costs, hn.Custom(costs.shape[1], cheapest_two, diameter=4), seed=1, **settings)
    return len(calls) / len(costs)


@pytest.mark.parametrize("noise", [0.1, 0.5, 1])
def test_steady_costs_take_under_two_calls_a_round(noise):
    rng = np.random.default_rng(0)
    costs = np.linspace(0, 1, 8) + noise * rng.random((1500, 8))
    assert calls_a_round(costs) < 2
    assert calls_a_round(costs, delay=1) > 4  # late costs allow no rest


def test_a_change_wakes_the_advisers_though_the_leader_pays_no_more():
    costs = (
        np.tile([1.0, 1, 2, 2, 2, 2], (2100, 1)) + np.random.default_rng(0).random((2100, 6)) / 5
    )
    costs[2000:, 4:] -= 1.9
    assert set(hn.replay(costs, hn.TopK(6, 2), seed=1).decisions[2030:]) == {(4, 5)}


@pytest.mark.parametrize("space", [hn.TopK(4, 2), hn.Rankings(4)])
@pytest.mark.parametrize("lull", [0, 100])
def test_an_opponent_who_waits_for_the_rests_gains_only_a_root(space, lull):
    """It is steady for a while, and then charges what was last played."""

    def run(rule, rounds):
        learner, last = hn.Learner(space, rule, seed=1), (0, 1, 2, 3)
        for at in range(rounds):
            action, steady = learner.decide(), at % 200 < lull
            if isinstance(space, hn.Rankings):
                learner.update(at % 4 if steady else last[-1])
            else:
                learner.update(np.ones(4) if steady else 1.0 * np.isin(range(4), last[:2]))
            last = action
        return learner.summary()

    short, long = run("auto", 1000), run("auto", 16_000)
    assert long.expected_cost - long.best_cost <= long.bound < 6 * short.bound
    assert run("lazy-ftpl", 16_000).regret > long.bound  # it holds its decisions in plain view


def test_a_stepped_rate_never_rises_and_is_just_above_the_exact_one():
    exact, stepped, rates = GapTuner(Softmax(300)), SteppedTuner(Softmax(300)), []
    for gaps in (
        np.geomspace(1e-305, 1e200, 5000).tolist() + np.linspace(2e200, 3e200, 5000).tolist()
    ):
        exact.gaps = stepped.gaps = gaps
        rates.append(stepped.rate())
        assert exact.rate() <= rates[-1] <= 1.004 * exact.rate()
    assert rates == sorted(rates, reverse=True)
    assert len(set(rates[5000:])) < 500


def test_many_options_step_replay_and_join_alike(tmp_path):
    costs = np.random.default_rng(0).random((600, 256))
    learner, picks = hn.Learner(hn.Experts(256), seed=1), []
    for row in costs:
        learner.save(tmp_path / "state") if len(picks) == 500 else None
        learner = hn.load(tmp_path / "state") if len(picks) == 500 else learner
        picks.append(learner.decide())
        learner.update(row)
    result = hn.replay(costs, seed=1)
    assert (picks, learner.summary().bound) == (result.decisions, result.bound)
    learner.remove(int(costs.sum(axis=0).argmax()))
    assert learner.summary().bound == pytest.approx(result.bound, rel=0.02)
