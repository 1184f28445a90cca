"""The whole of `hannan choose` on a large clean file, against only parsing it."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.timing import HANNAN, Row, command, race

BYTES = 500_000_000
_BYTES_A_CELL = 6.9


def run(rng) -> Iterator[Row]:
    for options in 10, 1000:
        rounds = int(BYTES / (_BYTES_A_CELL * options + 8))
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "costs.csv")
            costs = pl.from_numpy(np.round(rng.uniform(10, 99, (rounds, options)), 3))
            costs.select(pl.int_range(rounds).alias("round"), pl.all()).write_csv(path)
            del costs
            parse = "import sys, polars; polars.read_csv(sys.argv[1])"
            times = race(
                command(HANNAN, "choose", path, "--seed", 1),
                command(sys.executable, "-c", parse, path),
                repeats=3,
            )
        yield Row(
            f"`choose` on 500 MB of CSV, {options:,} options", "`polars.read_csv`", *times, 1 / 1.5
        )
