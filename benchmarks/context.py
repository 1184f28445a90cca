"""Deciding with context beside Vowpal Wabbit and River, and evaluating a large log.

`python -m benchmarks.context` gives the accuracy on the real sets and on generated rush hours.
"""

import json
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean, mean

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

import hannan as hn
from benchmarks.timing import Row, real_data
from hannan.io import read_grid

PEERS = ("vw", "river", "mabwiser")


def cpu(work, repeats=2):
    best = np.inf
    for _ in range(repeats):
        started = time.process_time()
        work()
        best = min(best, time.process_time() - started)
    return best


def run(rng):
    for rounds, columns, options in (3000, 20, 8), (30_000, 20, 8):
        yield from speeds(rng, rounds, columns, options)
    yield evaluating(rng)


def speeds(rng, rounds, columns, options):
    import vowpalwabbit
    from river.bandit import LinUCBDisjoint

    features = rng.normal(size=(rounds, columns))
    scores = features @ rng.normal(size=(columns, options))
    costs = 1.0 * (scores > scores.min(axis=1, keepdims=True))
    frame = pl.DataFrame(features, [f"x{j}" for j in range(columns)])
    contexts, rows = frame.to_dicts(), costs.tolist()
    texts = [" ".join(f"{name}:{x:.5g}" for name, x in each.items()) for each in contexts]

    def steps():
        learner = hn.Learner(hn.Experts(options), feedback="chosen")
        for context, row in zip(contexts, rows, strict=True):
            learner.update(row[learner.decide(context=context)])

    def vw_steps():
        model = vowpalwabbit.Workspace("--cb_explore_adf -q sa --squarecb --quiet")
        for text, row, coin in zip(texts, rows, rng.random(rounds), strict=True):
            lines = [f"shared |s {text}", *(f"|a a{i}" for i in range(options))]
            chances = model.predict(lines)
            i = min(int(np.cumsum(chances).searchsorted(coin)), options - 1)
            lines[i + 1] = f"0:{row[i] - 1}:{chances[i]} {lines[i + 1]}"
            model.learn(lines)

    def river_steps():
        policy, arms = LinUCBDisjoint(), list(range(options))
        for context, row in zip(contexts, rows, strict=True):
            arm = policy.pull(arms, context=context)
            policy.update(arm, context, 1 - row[arm])

    what = f"{rounds:,} rounds, {columns} columns, {options} options"
    if rounds < 10_000:
        ours = cpu(steps, 3)
        yield Row(f"Steps, {what}", "Vowpal Wabbit's Python loop", ours, cpu(vw_steps, 1), 5)
        yield Row(f"Steps, {what}", "River's LinUCB", ours, cpu(river_steps, 1), 10)
    with tempfile.TemporaryDirectory() as folder:
        labels = (" ".join(f"{i + 1}:{cost:g}" for i, cost in enumerate(row)) for row in rows)
        lines = (f"{label} |f {text}\n" for label, text in zip(labels, texts, strict=True))
        Path(folder, "in").write_text("".join(lines))
        words = f"--cbify {options} --cbify_cs --cb_explore_adf --quiet -d {folder}/in"
        theirs = cpu(lambda: vowpalwabbit.Workspace(words).finish())
    ours = cpu(lambda: hn.replay(costs, context=frame, feedback="chosen"))
    yield Row(f"Replay, {what}", "Vowpal Wabbit's own driver", ours, theirs, 2)


def evaluating(rng, rows=10_000_000):
    variants = pl.Series(list("abcd")).gather(rng.integers(4, size=rows))
    log = pl.DataFrame({"variant": variants, "sold": (rng.random(rows) < 0.02) * 1, "p": 0.25})
    columns = {"action": "variant", "value": "sold", "probability": "p"}
    with tempfile.TemporaryDirectory() as folder:
        log.write_csv(path := f"{folder}/log.csv")
        ours = cpu(lambda: hn.evaluate(read_grid(path), "b", **columns), 1)
        theirs = cpu(lambda: pl.read_csv(path))
    return Row(f"Reading and evaluating {rows:,} rows", "Polars reading them", ours, theirs, 1 / 5)


def rush_hours(changes, seed=0, side=5, weeks=8):
    """Our travel time in the last fortnight, over that of the mean by hour of the week."""
    rng, hours = np.random.default_rng(seed), np.arange(168 * weeks)
    nodes = np.arange(side * side).reshape(side, side)
    tails = np.r_[nodes[:, :-1].ravel(), nodes[:-1].ravel()]
    heads = np.r_[nodes[:, 1:].ravel(), nodes[1:].ravel()]
    peaks = np.exp(-(((hours[:, None] % 24 - [8, 17]) / 1.5) ** 2)) * (hours[:, None] % 168 < 120)

    def traffic():
        jams = 3 * rng.random((2, len(tails))) * (rng.random((2, len(tails))) < 0.5)
        return rng.uniform(5, 10, len(tails)) * (1 + peaks @ jams)

    times = np.where(changes & (hours[:, None] >= len(hours) // 2), traffic(), traffic())
    times *= rng.lognormal(0, 0.1, times.shape)
    edges = list(zip(tails.tolist(), heads.tolist(), strict=True))
    when = np.datetime64("2027-03-01", "us") + hours.astype("m8[h]")
    result = hn.replay(times, hn.Paths(edges, 0, nodes.size - 1), context={"time": when}, seed=1)
    theirs = 0.0
    for hour in hours[-336:]:
        usual = csr_array(
            (times[hour % 168 : hour : 168].mean(axis=0), (tails, heads)), (nodes.size,) * 2
        )
        before, node = dijkstra(usual, indices=0, return_predecessors=True)[1], nodes.size - 1
        while node:
            theirs, node = theirs + times[hour, edges.index((before[node], node))], before[node]
    return result.costs[-336:].sum() / theirs


def real_sets(folder):
    """A wrong label costs 1."""
    for path in sorted(folder.glob("*.parquet")):
        table = pl.read_parquet(path)
        if labelled := "label" in table.columns:
            costs = 1.0 - table["label"].to_dummies().to_numpy()
        else:
            costs = table.select("^cost_.*$").to_numpy(order="c")
        yield path.stem, labelled, table.drop("^cost_.*$", "label", strict=False), costs


def accuracy(folder, feedback, seeds):
    published, found = json.loads((folder / "peers.json").read_text())["loss"], defaultdict(list)
    for name, labelled, contexts, costs in real_sets(folder):
        scrambled = contexts.sample(fraction=1, shuffle=True, seed=0)
        ours, useless, plain = (
            mean(
                hn.replay(costs, context=each, feedback=feedback, seed=s).costs.mean()
                for s in seeds
            )
            for each in (contexts, scrambled, None)
        )
        peer = min(
            loss
            for policy, loss in published[name].items()
            if policy.startswith(PEERS) and policy.endswith("/full") == (feedback == "full")
        )
        unit = 1 if labelled else costs.mean(axis=0).min()
        found[labelled].append((ours / unit, peer / unit))
        found["scrambled"].append(useless / plain)
        print(f"{name:14} {ours:10.4g} best peer {peer:10.4g} scrambled {useless / plain:.3f}")
    for what, labelled, average in ("error", True, mean), ("÷ best fixed", False, geometric_mean):
        ours, peers = map(average, zip(*found[labelled], strict=True))
        wins = sum(a < b for a, b in found[labelled])
        print(f"{feedback}, {what}: {ours:.4f}, best peers {peers:.4f}; ahead on {wins}")
    print(f"scrambled: mean {mean(found['scrambled']):.3f}, worst {max(found['scrambled']):.3f}")


if __name__ == "__main__":
    if folder := real_data("context"):
        accuracy(folder, "chosen", range(11, 31))
        accuracy(folder, "full", [11])
    for changes in False, True:
        ratio = mean(rush_hours(changes, seed) for seed in range(5))
        print(f"Rush hours{', changing' * changes}: {ratio:.4f}")
