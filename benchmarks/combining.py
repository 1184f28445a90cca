"""Combining forecasts. The optima in hindsight are not asked for, so not computed."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl

import hannan as hn
from benchmarks.timing import Row, race

ROUNDS, SERIES, LENGTH = 50_000, 100_000, 100


def looped_mlpol(forecasts, actuals):
    count = forecasts.shape[1]
    regrets, squares, largest = np.zeros(count), np.zeros(count), 0.0
    combined = np.empty(len(actuals))
    for t, (row, actual) in enumerate(zip(forecasts, actuals, strict=True)):
        weights = np.maximum(regrets, 0) / ((largest or 1.0) + squares)
        total = weights.sum()
        combined[t] = forecast = weights @ row / total if total else row.mean()
        regret = 2 * (forecast - actual) * (forecast - row)
        square = regret * regret
        regrets += regret
        squares += square
        largest = max(largest, square.max())
    return combined


def draw(rng, rounds, experts):
    actuals = 100 + 10 * rng.standard_normal(rounds)
    forecasts = rng.standard_normal((rounds, experts))
    forecasts *= np.linspace(1, 3, experts)
    forecasts += actuals[:, None]
    return forecasts, actuals


def run(rng) -> Iterator[Row]:
    for rule, experts, target in ("mlpol", 10, 100), ("mlpol", 100, 20), ("auto", 10, 10):
        data = draw(rng, ROUNDS, experts)
        ours, loop = partial(hn.combine, *data, rule=rule), partial(looped_mlpol, *data)
        if rule == "mlpol":
            np.testing.assert_allclose(ours().combined, loop(), rtol=1e-9)
        times = race(lambda ours=ours: ours().rmse, loop, repeats=3)
        yield Row(f"`{rule}`, {experts} experts", "a NumPy loop of `mlpol`", *times, target)

    forecasts, actuals = draw(rng, SERIES * LENGTH, 5)
    rows = pl.int_range(len(actuals))
    single = pl.from_numpy(forecasts).select(rows.alias("time"), pl.all(), actual=actuals)
    panel = single.with_columns(time=rows % LENGTH, series=rows // LENGTH)
    long, one, two = race(
        partial(hn.combine, single, threads=1),
        partial(hn.combine, panel, pool=False, threads=1),
        partial(hn.combine, panel, pool=False, threads=2),
        repeats=2,
    )
    yield Row(
        f"{SERIES:,} series of {LENGTH} rows, apart", "one series as long as all", one, long, 0.5
    )
    yield Row("that panel on two threads", "one thread", two, one, 1.7)
