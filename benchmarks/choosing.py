"""Choosing among options."""

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from river import base, ensemble

import hannan as hn
from benchmarks.timing import HANNAN, Row, command, race

CELLS = 10_000_000


def numpy_hedge(costs, rng):
    """The expected cost only: drawing the actions would take longer still."""
    rounds, count = costs.shape
    totals = np.cumsum(costs, axis=0) - costs
    weights = np.exp(-np.sqrt(8 * np.log(count) / rounds) * (totals - totals.min(1, keepdims=True)))
    return ((weights * costs).sum(1) / weights.sum(1)).sum()


def numpy_ftpl(costs, rng):
    rounds, count = costs.shape
    totals = np.cumsum(costs, axis=0) - costs
    picks = (totals - rng.geometric(np.sqrt(np.log(count) / rounds), count)).argmin(1)
    return costs[np.arange(rounds), picks].sum()


def looped_hedge(costs, rng):
    totals, paid, eta = np.zeros(costs.shape[1]), 0.0, np.sqrt(8 / len(costs))
    for row in costs:
        weights = np.exp(-eta * (totals - totals.min()))
        paid += weights @ row / weights.sum()
        totals += row
    return paid


class Column(base.Regressor):
    """The cheapest model there is, so that River's own work is what gets timed."""

    def __init__(self, index):
        self.index = index

    def learn_one(self, x, y):
        pass

    def predict_one(self, x):
        return x[self.index]


def replays(rng, count) -> Iterator[Row]:
    costs = rng.random((CELLS // count, count))
    for rule, baseline, against, target in (
        ("hedge", numpy_hedge, "whole-matrix NumPy", 5),
        ("ftpl", numpy_ftpl, "whole-matrix NumPy", 5),
        ("auto", looped_hedge, "a NumPy loop of Hedge", 10 if count == 10 else 3),
    ):
        table = costs[:100_000] if baseline is looped_hedge else costs
        ours, theirs, summing = race(
            lambda: hn.replay(table, rule=rule).total_cost,  # noqa: B023
            lambda: baseline(table, rng),  # noqa: B023
            table.sum,
        )
        what, rounds = f"replay `{rule}`, {count:,} options, a round", len(table)
        yield Row(what, against, ours / rounds, theirs / rounds, target)
        yield Row(what, "summing the matrix", ours / rounds, summing / rounds)


def steps(rng) -> Iterator[Row]:
    rows = list(rng.random((20_000, 10)))
    mappings = [dict(enumerate(row.tolist())) for row in rows]

    def ours(rounds):
        learner = hn.Learner(hn.Experts(10))
        for costs in rounds:
            learner.decide()
            learner.update(costs)

    def river():
        model = ensemble.EWARegressor([Column(i) for i in range(10)], learning_rate=0.01)
        for mapping in mappings:
            model.learn_one(mapping, 0.5)

    *times, theirs = race(lambda: ours(rows), lambda: ours(mappings), river)
    for kind, seconds, target in zip(("an array", "a mapping"), times, (4, 2), strict=True):
        what = f"`decide` + `update` with {kind}, 10 options"
        yield Row(what, "River's `EWARegressor`", seconds / len(rows), theirs / len(rows), target)


def commands(rng) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "costs.csv")
        np.savetxt(path, rng.random((500, 5)), "%.3f", ",", header="a,b,c,d,e", comments="")
        choose = (HANNAN, "choose", path)
        warm, imports = race(
            command(*choose), command(sys.executable, "-c", "import numba, polars")
        )
        yield Row("`hannan choose`, small file", "importing Numba and Polars", warm, imports, 0.4)

        def first_run():
            cold = {"HANNAN_CACHE_DIR": tempfile.mkdtemp(dir=folder), "HANNAN_COMPILE": "auto"}
            command(*choose, env=os.environ | cold)()

        yield Row(
            "the same, with no machine code yet", "a warm run", *race(first_run, repeats=1), warm
        )


def run(rng) -> Iterator[Row]:
    for count in (10, 1000):
        yield from replays(rng, count)
    yield from steps(rng)
    yield from commands(rng)
