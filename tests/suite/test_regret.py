from types import SimpleNamespace

import numpy as np
import pytest

import hannan as hn
from tests.suite.examples import pairs

ROUNDS, SEEDS, MOST_SEEDS = 600, 16, 1024
BASELINES = [hn.rules.Splay, hn.rules.Balanced, hn.rules.MoveToFront]


def random(example):
    """Each coordinate has its own mean, so that a rule that learns nothing falls far behind."""
    means = np.linspace(0.9, 0.1, example.space.dimension)
    return 1.0 * (example.random(ROUNDS) < means)


def alternating(example):
    """After a half step, each round charges the coordinates that lead."""
    matrix = (np.arange(ROUNDS)[:, None] + np.arange(example.space.dimension) + 1.0) % 2
    matrix[0] /= 2
    return matrix


def drifting(example):
    phases = np.arange(example.space.dimension) / example.space.dimension
    waves = np.sin(2 * np.pi * (np.linspace(0, 1.3, ROUNDS)[:, None] + phases))
    return 0.4 * (1 + waves) + 0.2 * example.random(ROUNDS)


def in_doubt(margins):
    return abs(np.mean(margins)) < 3 * np.std(margins) / np.sqrt(len(margins))


@pairs(BASELINES)
def test_a_baseline_promises_no_bound(rule, example):
    assert example.replay(rule, random(example)).bound is None


@pairs([rule for rule in hn.rules.RULES if rule not in BASELINES])
@pytest.mark.parametrize("costs", [random, alternating, drifting])
@pytest.mark.parametrize("cost_range", [None, (0, 1)], ids=["any-range", "unit-range"])
@pytest.mark.parametrize("horizon", [None, ROUNDS], ids=["endless", "horizon"])
def test_mean_regret_is_under_the_mean_bound(rule, example, costs, cost_range, horizon):
    matrix = costs(example)

    def run(seed):
        if horizon:
            return example.replay(rule, matrix, seed, cost_range=cost_range)
        learner = example.learner(rule, seed, cost_range=cost_range)
        for row in matrix:
            learner.update(example.round(row))
        summary = learner.summary()
        if summary.blind:
            best = (example.vectors() @ matrix.sum(axis=0)).min()
            return SimpleNamespace(bound=summary.bound, regret=summary.total_cost - best)
        return summary

    if "full" not in rule.feedback and not example.space.most_ones:
        assert run(0).bound is None  # the theorem is for vectors of zeros and ones
        return

    # A rule that keeps its coins has rare, very bad runs, so draw until the mean is beyond doubt.
    runs = [run(seed) for seed in range(SEEDS)]
    while len(runs) < MOST_SEEDS and in_doubt([each.bound - each.regret for each in runs]):
        runs += [run(seed) for seed in range(len(runs), 2 * len(runs))]
    assert np.mean([each.regret for each in runs]) <= np.mean([each.bound for each in runs])
