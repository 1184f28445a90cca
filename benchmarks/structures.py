"""Trees, top-k and the user's own oracle."""

from collections.abc import Iterator

import numpy as np

import hannan as hn
from benchmarks.timing import Row, race

REQUESTS = 1_000_000


class Node:
    __slots__ = ("key", "left", "parent", "right")

    def __init__(self, start, stop, parent=None):
        self.key, self.parent = (start + stop) // 2, parent
        self.left = Node(start, self.key, self) if start < self.key else None
        self.right = Node(self.key + 1, stop, self) if self.key + 1 < stop else None


def lift(node):
    parent, top = node.parent, node.parent.parent
    if parent.left is node:
        parent.left = inner = node.right
        node.right = parent
    else:
        parent.right = inner = node.left
        node.left = parent
    if inner:
        inner.parent = parent
    parent.parent, node.parent = node, top
    if top and top.left is parent:
        top.left = node
    elif top:
        top.right = node


def python_splay(keys, count):
    node, total = Node(0, count), 0
    for key in keys:
        total += 1
        while node.key != key:
            node = node.left if key < node.key else node.right
            total += 1
        while parent := node.parent:
            if top := parent.parent:
                lift(parent if (top.left is parent) == (parent.left is node) else node)
            lift(node)
    return total


def python_knuth(weights):
    count, before = len(weights), [0, *np.cumsum(weights).tolist()]
    cost = [[0.0] * (count + 1) for _ in range(count + 1)]
    roots = [[i] * (count + 1) for i in range(count + 1)]
    for i in reversed(range(count)):
        for j in range(i + 1, count + 1):
            least = float("inf")
            for root in range(roots[i][j - 1], min(roots[i + 1][j], j - 1) + 1):
                if (total := cost[i][root] + cost[root + 1][j]) < least:
                    least, roots[i][j] = total, root
            cost[i][j] = least + before[j] - before[i]
    return cost[0][count]


def zipf(rng, count):
    weights = 1 / rng.permutation(np.arange(1, count + 1))
    return weights / weights.sum()


def trees(rng, count, target) -> Iterator[Row]:
    keys = rng.choice(count, REQUESTS, p=zipf(rng, count)).tolist()
    *ours, theirs = race(
        lambda: hn.replay(keys, hn.Trees(count), "splay").total_cost,
        lambda: hn.replay(keys, hn.Trees(count), "auto").total_cost,
        lambda: python_splay(keys, count),
        repeats=1,
    )
    for rule, seconds, aim in zip(("splay", "auto"), ours, (10, target), strict=True):
        what = f"replay `{rule}`, {count:,} keys, a request"
        yield Row(what, "a Python splay tree", seconds / REQUESTS, theirs / REQUESTS, aim)


def exact_oracle(rng) -> Row:
    weights, space = zipf(rng, 1000), hn.Trees(1000)
    times = race(lambda: space.hindsight(weights), lambda: python_knuth(weights), repeats=3)
    return Row("the best tree of 1,000 keys", "Knuth's algorithm in Python", *times, 100)


def top_k(rng, count, k) -> Row:
    costs = rng.random((10_000_000 // count, count))

    def numpy_ftpl():
        totals = np.cumsum(costs, axis=0) - costs + rng.random(count) * np.sqrt(costs.size / k)
        return np.take_along_axis(costs, np.argpartition(totals, k)[:, :k], axis=1).sum()

    times = race(lambda: hn.replay(costs, hn.TopK(count, k), "ftpl").total_cost, numpy_ftpl)
    what = f"replay `ftpl`, top {k} of {count:,}, a round"
    return Row(what, "whole-matrix NumPy", *np.divide(times, len(costs)), 3)


def custom(rng, count) -> Iterator[Row]:
    costs, answer = rng.random((20_000, count)), np.ones(count)
    space = hn.Custom(count, lambda weights: answer, diameter=count)

    def by_hand():
        totals, noise, paid = np.zeros(count), rng.random(count), 0.0
        for row in costs:
            paid += row @ space.solver(totals + noise)
            totals += row

    def steps():
        learner = hn.Learner(space, "ftpl")
        for row in costs:
            learner.decide()
            learner.update(row)

    *ours, theirs = race(lambda: hn.replay(costs, space, "ftpl").total_cost, steps, by_hand)
    for how, seconds, target in zip(("replay", "steps of"), ours, (0.5, None), strict=True):
        what = f"{how} `ftpl`, an oracle that takes no time, {count:,} coordinates"
        yield Row(what, "a NumPy loop", seconds / len(costs), theirs / len(costs), target)


def run(rng) -> Iterator[Row]:
    yield from trees(rng, 1000, 2)
    yield from trees(rng, 100_000, 3)
    yield exact_oracle(rng)
    yield top_k(rng, 20, 3)
    yield top_k(rng, 1000, 50)
    for count in 25, 1000:
        yield from custom(rng, count)
