"""Writes the made-up files that `hannan demo` hands out. None of them holds real data."""

from pathlib import Path

import numpy as np
import polars as pl

FOLDER = Path(__file__).parents[1] / "src" / "hannan" / "demo_data"


def hosts(rng):
    """Latencies in ms. The fastest host slows down half way, and another drops out for a while."""
    times = np.array([30.0, 38, 55, 90]) * rng.lognormal(0, 0.15, (240, 4))
    times[120:, 0] *= 2.5
    times[60:75, 2] = np.nan
    hours = np.datetime64("2026-03-02T00:00") + np.arange(240) * np.timedelta64(1, "h")
    columns = dict(zip(["eu", "us", "asia", "backup"], times.round().T, strict=True))
    frame = pl.DataFrame(columns, nan_to_null=True).cast(pl.Int64)
    frame.insert_column(0, pl.Series("time", hours.astype(str))).write_csv(FOLDER / "hosts.csv")


if __name__ == "__main__":
    for write in (hosts,):
        write(np.random.default_rng(1957))
