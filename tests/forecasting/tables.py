"""Made-up tables of forecasts."""

import numpy as np
import polars as pl

EXPERTS = ["a", "b", "c"]


def series(rows=60, seed=0):
    """Three experts with biases of their own, so that every outcome moves the weights."""
    rng = np.random.default_rng(seed)
    actual = 50 + rng.normal(0, 3, rows)
    forecasts = actual[:, None] + rng.normal([-2, 2, 0], [2, 2, 3], (rows, 3))
    return pl.DataFrame({"actual": actual} | dict(zip(EXPERTS, forecasts.T, strict=True)))


def panel(count=7, rows=40):
    """Series of unequal lengths, each with its last outcome still to come."""
    return pl.concat(
        series(rows + i, i)
        .with_row_index("time", 1)
        .select(pl.lit(f"s{i}").alias("series"), pl.all())
        .with_columns(actual=pl.when(pl.col("time") < rows + i).then("actual"))
        for i in range(count)
    )


def shuffled(frame):
    return frame.sample(fraction=1, shuffle=True, seed=1)
