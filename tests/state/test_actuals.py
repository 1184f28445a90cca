"""Actuals that come late or are revised, and experts that come and go."""

import numpy as np
import polars as pl
import pytest

from tests.state.histories import HISTORIES

TABLE = pl.read_csv(HISTORIES["combine"].text().encode())


def with_actuals(table, rows, value):
    chosen = pl.int_range(pl.len()).is_in(list(rows))
    return table.with_columns(actual=pl.when(chosen).then(value).otherwise("actual"))


def combined(ran):
    return ran.rows["combined"].cast(float).to_numpy()


def test_daily_runs_equal_the_backtest_by_day(job):
    table = pl.read_csv(HISTORIES["day"].text().encode())
    backtest = job("combine --block day", table, state=None)
    for stop in range(4, len(table) + 1, 4):
        today = with_actuals(table[:stop], range(stop - 4, stop), None)[-8:]
        ran = job("combine --block day --window 6", today)
        issued = [each["forecast"] for each in ran.summary["next"]]
        assert issued == combined(backtest)[stop - 4 : stop].tolist()
    ran = job("combine", table)
    assert (ran.out, ran.summary["rmse"]) == (backtest.out, backtest.summary["rmse"])


def test_revised_actuals_are_learned_again_and_issued_forecasts_stand(job):
    right = job("combine --window 15", TABLE, "right.hannan")
    low = job(
        "combine --window 15", with_actuals(TABLE[:40], range(30, 40), pl.col("actual") * 0.95)
    )
    ran = job("combine", TABLE)
    assert "Actual revised: 2024-01-31" in ran.notes
    assert combined(ran).tolist() == [*combined(low), *combined(right)[40:]]
    assert combined(low).tolist() != combined(right)[:40].tolist()
    errors = combined(ran) - TABLE["actual"].to_numpy()
    assert ran.summary["mean_loss"] == pytest.approx(np.mean(errors**2))


def test_a_revision_before_the_window_is_named_and_not_learned(job):
    first = job("combine --window 5", TABLE)
    ran = job("combine", with_actuals(TABLE, [3], 1.0))
    assert "Actual changed: 2024-01-04" in ran.notes
    assert ran.summary == first.summary | {"new_rounds": 0}


@pytest.mark.parametrize("window", [2, 100])
def test_late_actuals_are_scored_once_against_the_forecast_issued(job, window):
    late = [25, 4, 17]
    first = job(f"combine --window {window}", with_actuals(TABLE[:30], late, None))
    assert len(first.summary["next"]) == 3
    for row in late * 2:
        ran = job("combine", TABLE[row].with_columns(a=None, b=None, c=None))
        assert "hanged" not in ran.notes
    assert ran.summary["next"] == []
    ran = job("combine", TABLE)
    assert combined(ran)[:30].tolist() == combined(first).tolist()
    errors = combined(ran) - TABLE["actual"].to_numpy()
    assert ran.summary["mean_loss"] == pytest.approx(np.mean(errors**2))


def test_changed_forecasts_are_named_and_the_first_stand(job):
    first = job("combine", TABLE[:3])
    ran = job("combine", TABLE[:3].with_columns(pl.col("a") + pl.Series([0, 1, 0])))
    assert "Forecasts changed since they were combined: 2024-01-02" in ran.notes
    assert ran.out == first.out


def test_a_backdated_row_is_named(job):
    job("combine", TABLE[5:9])
    assert "earlier than the last round: 2024-01-03" in job("combine", TABLE[2]).notes


@pytest.mark.parametrize("window", [3, 100])
def test_experts_join_and_leave(job, window):
    job(f"combine --rule mlpol --window {window}", TABLE[:20].drop("c"))
    ran = job("combine", TABLE[:40].with_columns(c=pl.col("actual")))
    assert "New experts: c." in ran.notes
    assert max(ran.summary["weights"], key=ran.summary["weights"].get) == "c"
    ran = job("combine", TABLE[40:].drop("c"))
    assert (ran.summary["rounds"], ran.summary["weights"]["c"]) == (60, 0)


def test_a_rule_that_needs_every_expert_says_so(job):
    job("combine --rule ridge", TABLE[:20])
    assert "cannot join or leave" in job("combine", TABLE.drop("c"), code=2).notes
