"""The named rules and the optima in hindsight, against the results of R's opera 1.2.2."""

import numpy as np
import polars as pl
import pytest

import hannan as hn

RULES = {"uniform": "mean", "FS": "fixed-share"}
NAMES = ["uniform", "MLpol", "MLewa", "MLprod", "BOA", "EWA", "FS", "OGD", "Ridge"]


def read(data, name):
    return pl.read_csv(data / "forecasts" / f"{name}.csv", infer_schema_length=None)


def run(table, rule, params, loss, gradient, case):
    values = table.drop("time", "actual").to_numpy().astype(float)
    if case == "sleeping":
        rounds, experts = np.indices(values.shape)
        values[(rounds // 10 + experts) % 4 == 0] = np.nan
    name = RULES.get(rule, rule.lower())
    if params and params != "default":
        name += ":" + params.lower().replace(";", ",")
    loss = "pinball:0.9" if loss.startswith("pinball") else loss
    block = 24 if case == "block24" else 1
    return hn.combine(values, table["actual"], rule=name, loss=loss, gradient=gradient, block=block)


def comparable(rule, params, case):
    """opera's results for these two depend on the units."""
    return (rule, case) != ("MLprod", "sleeping") and (rule, params) != ("FS", "default")


@pytest.mark.parametrize("rule", NAMES)
def test_each_round_matches(data, rule):
    for dataset in "fr_load_weekly", "uk_supply_monthly":
        table, reference = read(data, dataset), read(data, f"opera/predictions_{dataset}")
        columns = [name for name in reference.columns if f"|{rule}|" in name]
        assert columns
        for column in columns:
            _, _, params, loss, gradient, case = column.split("|")
            if comparable(rule, params, case):
                found = run(table, rule, params, loss, gradient != "gradFALSE", case).combined
                tolerance = 4e-8 if (rule, params) == ("EWA", "default") else 1e-9
                np.testing.assert_allclose(found, reference[column], tolerance, err_msg=column)


@pytest.mark.parametrize("rule", NAMES)
def test_mean_losses_match(data, rule):
    rows = read(data, "opera/summary").filter(rule=rule)
    assert len(rows)
    for (dataset,), group in rows.group_by("dataset"):
        table, prices = read(data, dataset), dataset.startswith("epf")
        for row in group.iter_rows(named=True):
            params, case = row["params"], row["case"]
            if comparable(rule, params, case):
                tolerance = 1e-3 if rule == "MLprod" and prices else 1e-9
                if (rule, params) == ("EWA", "default"):
                    tolerance = 1e-2 if prices else 3e-8
                found = run(table, rule, params, row["loss"], row["gradient"] is not False, case)
                assert found.mean_loss == pytest.approx(row["mean_loss"], rel=tolerance), row


def test_optima_in_hindsight_match(data):
    rows = read(data, "opera/summary").filter(kind="oracle")
    assert set(rows["rule"]) == {"expert", "convex", "linear", "shifting"}
    for (dataset,), group in rows.group_by("dataset"):
        table = read(data, dataset)
        for row in group.iter_rows(named=True):
            result = run(table, "uniform", None, row["loss"], True, row["case"])
            if row["rule"] == "expert":
                found = result.benchmarks(None)["experts"][result.best_expert]
            else:
                switches = int((row["params"] or "=0").split("=")[1])
                name = row["rule"].replace("shifting", "sequence")
                found = result.benchmarks(switches)[f"best_{name}"]
            assert found["mean_loss"] == pytest.approx(row["mean_loss"], rel=1e-9), row
