"""Every tree, order and subset of a few keys, by brute force."""

import itertools
from functools import cache

import numpy as np

import hannan as hn


@cache
def _depths(count):
    if not count:
        return [()]
    return [
        tuple(depth + 1 for depth in (*left, 0, *right))
        for root in range(count)
        for left in _depths(root)
        for right in _depths(count - root - 1)
    ]


def all_trees(count):
    """The depths of the keys, a row a tree. Trees with lower roots come first."""
    return np.array(_depths(count), float)


def all_orders(count):
    return np.argsort(list(itertools.permutations(range(count))), axis=1) + 1.0


def all_subsets(count, k):
    chosen = itertools.combinations(range(count), k)
    return np.array([np.isin(range(count), each) for each in chosen], float)


def places(action, keys):
    """The depth or position of each key."""
    if isinstance(action, hn.spaces.SearchTree):
        return np.array([action.depth(key) for key in keys], float)
    return np.array([action.index(key) + 1 for key in keys], float)


class Cheapest:
    """An oracle over listed vectors, which unlike a lambda can be pickled."""

    def __init__(self, vectors):
        self.vectors = vectors

    def __call__(self, weights):
        return self.vectors[np.argmin(self.vectors @ weights)]
