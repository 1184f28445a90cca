"""Every rule, on every space, goes on from a file as if it had never stopped."""

import numpy as np
import pytest

import hannan as hn
from tests.suite.examples import CORNERS, EXAMPLES, Cheapest, OracleOnly, pairs


def reloaded(learner, path):
    learner.save(path)
    own = learner.space if isinstance(learner.space, OracleOnly) else None
    return hn.load(path, Cheapest(CORNERS), space=own)


@pairs()
@pytest.mark.parametrize("terms", [{}, {"horizon": 100, "cost_range": (0, 1)}], ids=["", "tuned"])
def test_a_saved_learner_goes_on_bit_for_bit(rule, example, terms, tmp_path):
    matrix = example.random(120, 2) * np.geomspace(0.05, 3, 120)[:, None]
    unbroken, learner = (example.learner(rule, 3, **terms) for _ in range(2))
    for part in np.split(matrix, [0, 1, 50, 51, 99]):
        learner = reloaded(learner, tmp_path / "state")
        assert example.step(learner, part) == example.step(unbroken, part)
    assert learner.summary().to_dict() == unbroken.summary().to_dict()


@pairs(examples=[each for each in EXAMPLES if isinstance(each.space, hn.Experts | hn.TopK)])
def test_an_option_joins_a_saved_learner_as_it_does_an_unbroken_one(rule, example, tmp_path):
    unbroken, learner = (example.learner(rule, 3) for _ in range(2))
    later = np.random.default_rng(0).random((60, example.space.dimension + 1))
    later[:, -1] = 0.0
    for each in unbroken, learner:
        example.step(each, example.random(5))
        each.add("new")
    learner = reloaded(learner, tmp_path / "state")
    assert example.step(learner, later) == example.step(unbroken, later)
    assert learner.summary().to_dict() == unbroken.summary().to_dict()
