import numpy as np
import pytest

import hannan as hn
from hannan.rules import Hedge
from tests.rules.playing import LN2, UNIT, S, assert_frequencies, by_replay, chances_by_steps


def softmax(exponents):
    weights = np.exp(exponents - exponents.max())
    return weights / weights.sum()


def test_s_costs_seven_thirds(play):
    assert play(S, Hedge(eta=LN2)).expected_cost == pytest.approx(7 / 3)


@pytest.mark.parametrize("count", [2, 8, 9, 33])
def test_weights_fall_exponentially_with_totals_of_any_sign(chances, count):
    costs = np.random.default_rng(count).normal(-3, 2, (30, count))
    expected = softmax(-0.2 * costs.sum(axis=0))
    assert chances(costs, Hedge(eta=0.2)) == pytest.approx(expected, abs=1e-12)


def test_with_no_horizon_the_present_rate_weighs_all_past_costs():
    costs = np.random.default_rng(0).random((30, 5))
    expected = softmax(-2 * np.sqrt(np.log(5) / 31) * costs.sum(axis=0))
    assert chances_by_steps(costs, "hedge", cost_range=UNIT) == pytest.approx(expected)


@pytest.mark.parametrize("count", [3, 8, 21])
def test_picks_are_as_frequent_as_their_weights(count):
    costs = np.zeros((40_000, count))
    costs[0] = np.random.default_rng(count).random(count)
    assert_frequencies(by_replay(costs, Hedge(eta=3)).decisions[1:], softmax(-3 * costs[0]))


def test_holding_a_pick_through_doubling_batches_has_linear_regret():
    learner, paid = hn.Learner(hn.Experts(2), "hedge", horizon=4095, cost_range=UNIT), 0.0
    for length in 2 ** np.arange(12):
        held = learner.probabilities()
        likelier = max(held, key=held.get)
        paid += length * held[likelier]
        for _ in range(length):
            learner.update(S[likelier])
    assert round(paid - learner.summary().best_cost) == 2649
