import pickle

import numpy as np
import pytest

import hannan as hn
from hannan.forecasting.rules import RULES
from tests.forecasting.tables import EXPERTS, series


def arrays():
    return series()[EXPERTS].to_numpy().copy(), series()["actual"].to_numpy().copy()


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
@pytest.mark.parametrize(("block", "delay"), [(1, 0), (4, 0), (1, 3), (4, 5)])
def test_steps_equal_a_table_bit_for_bit(rule, block, delay):
    forecasts, actuals = arrays()
    actuals[[7, 30]] = np.nan
    if rule.takes_blanks:
        forecasts[10:20, 1] = forecasts[25] = np.nan
    combiner, found = hn.Combiner(3, rule.name, block=block, delay=delay), []
    for round, (row, actual) in enumerate(zip(forecasts, actuals, strict=True)):
        found.append(combiner.predict(row))
        if round % 13 == 0:
            combiner = pickle.loads(pickle.dumps(combiner))
            combiner.summary()
        combiner.update(actual)
    expected = hn.combine(forecasts, actuals, rule=rule.name, block=block, delay=delay)
    np.testing.assert_array_equal(found, expected.combined)
    assert combiner.summary().rmse == expected.rmse


def test_keyed_outcomes_may_wait_for_the_end_of_their_block():
    forecasts, actuals = arrays()
    combiner, found = hn.Combiner(3, block=4), []
    for start in range(0, 60, 4):
        found += [combiner.predict(forecasts[t], key=t) for t in range(start, start + 4)]
        assert len(combiner.summary().next) == 4
        for t in range(start, start + 4):
            combiner.update(actuals[t], key=t)
    assert found == hn.combine(forecasts, actuals, block=4).combined.tolist()


def test_a_late_outcome_goes_to_its_own_forecast():
    combiner = hn.Combiner(["a", "b"], "mlpol")
    combiner.predict([10, 20], key="first")
    combiner.predict([20, 10], key="second")
    combiner.update(10, key="second")
    assert combiner.weights == {"a": 0, "b": 1}
    assert combiner.summary().next == [{"time": "first", "forecast": 15}]


@pytest.mark.parametrize("rule", ["mlpol", "boa"])
def test_an_expert_that_joins_is_one_that_slept(rule):
    forecasts, actuals = arrays()
    forecasts[:20, 2] = np.nan
    combiner, found = hn.Combiner(["a", "b"], rule, delay=2), []
    for round, (row, actual) in enumerate(zip(forecasts, actuals, strict=True)):
        if round == 20:
            combiner.add("c")
        found.append(combiner.predict(row[: len(combiner.experts)]))
        combiner.update(actual)
    assert found == hn.combine(forecasts, actuals, rule=rule, delay=2).combined.tolist()


def test_a_typo_is_named_as_in_a_table():
    forecasts, actuals = arrays()
    forecasts[40, 1] *= 1000
    combiner = hn.Combiner(3)
    for row, actual in zip(forecasts, actuals, strict=True):
        combiner.predict(row)
        combiner.update(actual)
    assert combiner.summary().suspects == hn.combine(forecasts, actuals).suspects != []


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda c: c.predict([1, 2], key="k"), "still awaits"),
        (lambda c: c.predict({"a": 1, "bb": 2}), "bb"),
        (lambda c: c.predict([1, 2, 3]), "3"),
        (lambda c: c.predict([1, 1e99]), "The forecast of 'b'"),
        (lambda c: c.update(1, key="other"), "No forecast with the key 'other'"),
        (lambda c: c.update(1), "Call predict first"),
        (lambda c: c.update(np.inf, key="k"), "one finite number"),
        (lambda c: c.update([1, 2], key="k"), "one finite number"),
        (lambda c: c.update("high", key="k"), "one finite number"),
        (lambda c: c.add("a"), "'a'"),
    ],
)
def test_a_mistake_changes_nothing(mistake, message):
    combiner = hn.Combiner(["a", "b"], "mlpol")
    combiner.predict([10, 14], key="k")
    with pytest.raises(hn.InputError, match=message):
        mistake(combiner)
    combiner.update(10, key="k")
    assert (combiner.rounds, combiner.predict([11, 15])) == (1, 11)
