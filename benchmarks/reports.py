"""A report on a million rounds, against one on a thousand."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl

import hannan as hn
from benchmarks.timing import HANNAN, Row, command, race

ROUNDS, OPTIONS = (1_000_000, 1_000), 10


def run(rng) -> Iterator[Row]:
    tables = [rng.uniform(10, 99, (rounds, OPTIONS)).round(1) for rounds in ROUNDS]
    against = "a thousand rounds"
    with tempfile.TemporaryDirectory() as folder:
        page, commands = Path(folder, "report.html"), []
        for i, table in enumerate(tables):
            pl.from_numpy(table).write_csv(path := Path(folder, f"{i}.csv"))
            commands.append(command(HANNAN, "choose", path, "--seed", 1, "--report", page))
        yield Row("`choose --report` on a million rounds", against, *race(*commands), 1 / 3)

        results = [hn.replay(table, seed=1, checkpoints=True) for table in tables]
        times = race(*(partial(result.report, page) for result in results))
        yield Row("`result.report` on a million rounds", against, *times, 1 / 3)

    times = race(*(partial(hn.replay, tables[0], seed=1, checkpoints=on) for on in (True, False)))
    yield Row("a replay of a million rounds with checkpoints", "one without", *times)
