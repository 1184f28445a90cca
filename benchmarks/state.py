"""The whole command on a one-row file, with a million rounds in its state and with ten."""

import itertools
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.timing import HANNAN, Row, command, race


def run(rng) -> Iterator[Row]:
    for name in "choose", "combine":
        with tempfile.TemporaryDirectory() as folder:
            jobs = (_daily(name, rounds, Path(folder), rng) for rounds in (1_000_000, 10))
            times = race(*jobs)
        yield Row(f"`{name} --state`, a row after a million", "a row after ten", *times, 1 / 1.5)


def _daily(name: str, rounds: int, folder: Path, rng) -> Callable[[], object]:
    """Builds the state, and returns what adds a new row to it at each call."""
    table, state = folder / f"{rounds}.csv", folder / f"{rounds}.hannan"
    numbers = itertools.count(rounds)

    def feed(first: int, count: int) -> None:
        values = pl.from_numpy(rng.uniform(90, 110, (count, 10)).round(3), [*"yabcdefghi"])
        values.insert_column(0, pl.Series("round", first + np.arange(count))).write_csv(table)
        command(HANNAN, name, table, "--state", state, "--require-new")()

    feed(0, rounds)
    return lambda: feed(next(numbers), 1)
