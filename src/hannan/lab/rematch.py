"""Runs share one duel, as building it holds the GIL for as long as thousands of rounds take."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hannan.engine.callback import Callback
from hannan.engine.random import stream
from hannan.engine.struct import Struct, walk
from hannan.lab.duel import Duel

Keys = list[tuple[str, str]]
"""The path and name of each field that holds the key of a stream of random numbers."""

_LEAST_KEY = 1 << 24  # a smaller number could be a choice that was drawn, and not a key


def find_keys(one: Duel, other: Duel) -> Keys | None:
    """Compares duels that differ in seed alone. None if new keys would not make a new run."""
    keys = []
    for (path, struct), (_, twin) in zip(walk(one.loop), walk(other.loop), strict=True):
        if isinstance(struct, Callback):  # its state is in Python
            return None
        for name in struct.layout:
            ours, theirs = getattr(struct, name), getattr(twin, name)
            if isinstance(ours, Struct | tuple) or np.array_equal(ours, theirs, equal_nan=True):
                continue
            if not (isinstance(ours, int) and max(ours, theirs) >= _LEAST_KEY):
                return None
            keys.append((path, name))
    return keys


def rewinder(duel: Duel, keys: Keys) -> Callable[[int], Duel]:
    """A function that puts a new duel back as it is now, with the coins of another seed."""
    structs = dict(walk(duel.loop))
    held: list[Any] = [vars(each)[name] for each in structs.values() for name in each.references]
    held += [np.asarray(vars(each)["q"]) for each in structs.values()]
    saved = [(a, a.copy()) for a in held if isinstance(a, np.ndarray) and a.flags.writeable]

    def rewind(seed: int) -> Duel:
        for array, values in saved:
            array[...] = values
        for path, name in keys:
            setattr(structs[path], name, stream(seed, str(getattr(structs[path], name))))
        return duel

    return rewind
