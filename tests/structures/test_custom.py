import numpy as np
import pytest

import hannan as hn
from tests.structures.listing import Cheapest, all_subsets
from tests.suite.examples import CORNERS, variants

SPACE = hn.Custom(3, Cheapest(CORNERS), diameter=7)
RULES = [each for rule in hn.rules.RULES if rule().fits(SPACE) for each in variants(rule(), SPACE)]
COSTS = np.random.default_rng(0).normal(size=(40, 3)) * np.geomspace(0.1, 10, 40)[:, None]


class Flaky(Cheapest):
    """Fails once it has answered `left` more times."""

    left, failure = -1, None

    def __call__(self, weights):
        self.left -= 1
        return self.failure() if self.left == -1 else super().__call__(weights)


def fail():
    raise TimeoutError("the solver gave up")


def interrupt():
    raise KeyboardInterrupt


@pytest.mark.parametrize("rule", RULES, ids=str)
@pytest.mark.parametrize(
    ("failure", "error", "message"),
    [
        (fail, TimeoutError, "gave up"),
        (interrupt, KeyboardInterrupt, None),
        (lambda: [1, 2], hn.InputError, "a vector of 3 numbers"),
        (lambda: None, hn.InputError, "a vector of 3 numbers"),
        (lambda: [[1], 2, 3], hn.InputError, "a vector of 3 numbers"),
        (lambda: [1, np.nan, 2], hn.InputError, "finite numbers"),
    ],
)
def test_a_failing_oracle_leaves_the_learner_as_it_was(rule, failure, error, message):
    oracle = Flaky(CORNERS)
    oracle.failure, failures = failure, []
    learner = hn.Learner(hn.Custom(3, oracle, diameter=7), rule, 1)
    twin = hn.Learner(SPACE, rule, 1)

    def insist(call, *arguments):
        """Fail at the first call of the oracle, then at the second, and so on."""
        for oracle.left in range(1000):
            try:
                return call(*arguments)
            except error as raised:
                failures.append(str(raised))
        raise AssertionError("It never got through.")

    for number, row in enumerate(COSTS):
        if number % 2:
            assert (insist(learner.decide) == twin.decide()).all()
        insist(learner.update, row)
        twin.update(row)
    assert insist(learner.summary).to_dict() == twin.summary().to_dict()
    assert len(failures) > 3
    assert all((message or "") in each for each in failures)


@pytest.mark.parametrize("rule", RULES, ids=str)
def test_an_unsigned_oracle_gets_no_negative_weight(rule):
    def oracle(weights):
        assert (weights >= 0).all()
        answer = Cheapest(all_subsets(3, 2))(weights)
        weights[:] = -1  # they are its own copy
        return answer

    space = hn.Custom(3, oracle, diameter=2, signed=False)
    totals = abs(COSTS).sum(axis=0)
    result = hn.replay(abs(COSTS), space, rule, 0)
    assert result.best_cost == pytest.approx(totals.sum() - totals.max())
    assert result.expected_cost > 0
    with pytest.raises(hn.InputError, match="must not be negative"):
        hn.replay(COSTS, space, rule)


@pytest.mark.parametrize("rule", RULES, ids=str)
def test_with_no_diameter_there_is_no_bound(rule):
    assert hn.replay(COSTS, hn.Custom(3, Cheapest(CORNERS)), rule).bound is None


def test_a_replay_passes_on_the_oracles_error():
    with pytest.raises(TimeoutError):
        hn.replay(COSTS, hn.Custom(3, lambda _: fail()))
