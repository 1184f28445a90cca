from math import isnan, nan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hannan as hn

CELLS = st.integers(-2, 9) | st.sampled_from([nan, "timeout"])
TABLES = st.integers(2, 10).flatmap(
    lambda width: st.lists(
        st.lists(CELLS, min_size=width, max_size=width)
        | st.lists(st.integers(1, 9), min_size=width, max_size=width)
        | st.just([nan] * width),
        max_size=12,
    ).map(lambda rows: [*rows, [1] * width])
)


def reference(rows, missing, failed, maximize):
    """What `leader` pays on the filled table, and the counts that go with it."""
    worst_of, best_of = (min, max) if maximize else (max, min)
    totals, last, worst = [0] * len(rows[0]), {}, 0
    paid, filled, blank_picks = [], 0, 0
    for row in rows:
        blank = {i for i, cell in enumerate(row) if cell not in failed and isnan(cell)}
        if len(blank) == len(row):
            continue
        readings = {i: cell for i, cell in enumerate(row) if i not in blank and cell not in failed}
        worst = worst_of(readings.values(), default=worst)
        costs = [worst if isinstance(missing, str) else missing] * len(row)
        carried = {i: last[i] for i in blank & last.keys()} if missing == "last" else {}
        for i, cost in (carried | readings).items():
            costs[i] = cost
        last |= readings
        pick = totals.index(best_of(totals))
        paid.append(costs[pick])
        filled += len(row) - len(readings)
        blank_picks += pick not in readings
        totals = [total + cost for total, cost in zip(totals, costs, strict=True)]
    return paid, (len(paid), sum(paid), best_of(totals), filled, blank_picks)


@pytest.mark.parametrize("missing", ["worst", "last", 20])
@given(rows=TABLES, numbers=st.sampled_from([(), (0, -1)]), maximize=st.booleans())
def test_steps_and_replay_fill_as_the_reference_does(missing, rows, numbers, maximize):
    terms = {"missing": missing, "failed": ("timeout", *numbers), "maximize": maximize}
    paid, figures = reference(rows, **terms)
    result = hn.replay(rows, rule="leader", **terms)
    learner = hn.Learner(result.space, "leader", **terms)
    for row in rows:
        learner.update(row)
    assert result.costs.tolist() == paid
    for run in result, learner.summary():
        assert (run.rounds, run.total_cost, run.best_cost, run.filled, run.blank_picks) == figures


@pytest.mark.parametrize("failed", [-1, "-1", "timeout, -1", [-1.0], {"-1"}, np.array([-1, 0])])
def test_failures_can_be_listed_in_any_form(failed):
    assert hn.replay([[-1, 5, 7]], rule="leader", failed=failed).total_cost == 7


@pytest.mark.parametrize("missing", [None, "last", 50])
def test_an_empty_row_is_no_round_in_any_form_of_table(missing):
    rows = [[1, 2], [nan, nan], [5, 3]]
    columns = {"a": [1, None, 5], "b": [2, None, 3]}
    for table in rows, columns, {"round": [1, 2, 3], **columns}:
        result = hn.replay(table, rule="leader", missing=missing)
        assert (result.rounds, result.total_cost, result.filled) == (2, 6, 0)


def test_a_column_not_yet_measured_stays_and_does_not_lead():
    result = hn.replay({"eu": [5, 5], "us": [3, 4], "new": [None, None]}, rule="leader")
    assert (result.space.names, result.best) == (["eu", "us", "new"], "us")
    assert result.filled_by_name == {"new": 2}


@pytest.mark.parametrize(
    ("missing", "said"),
    [("worst", "the round's worst reading"), ("last", "the last reading"), (50, "with 50")],
)
def test_a_note_names_what_was_filled_and_how(missing, said):
    table = {"eu": [1, None, None], "us": [2, 3, 4]}
    (note,) = hn.replay(table, rule="leader", missing=missing).notes
    assert "eu (2)" in note
    assert said in note


@pytest.mark.parametrize(
    ("column", "failed", "cure"),
    [
        ([30, 0, 35], (), "--failed=0."),
        ([30, -1, None], (), "--failed=-1."),
        ([30, -1, 0], (), "--failed=0,-1."),
        ([30, -1, 0], (0,), "--failed=-1."),
        ([30, "timeout", 0], ("timeout",), "--failed=0."),
        ([30, -1, 0], (0.0, "-1"), None),
        ([30, -7, 0], (), None),
        ([1, 0, 1], (), None),
    ],
)
def test_zeros_and_minus_ones_among_positive_readings_get_a_note(column, failed, cure):
    result = hn.replay({"eu": column, "us": [88, 90, 85]}, rule="leader", failed=failed)
    notes = [note.partition(" in ")[2] for note in result.notes if "--failed" in note]
    assert notes == ([f"eu. If they mean a failure, say so with {cure}"] if cure else [])
