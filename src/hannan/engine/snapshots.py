"""The state of a tree of structs as named arrays, and back."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hannan.engine.struct import Struct, walk

Snapshot = Mapping[str, NDArray[Any]]


def snapshot(root: Struct) -> dict[str, NDArray[Any]]:
    """Every field that is not transient, under a name such as "player.softmax.totals"."""
    return {
        path + name: np.asarray(value)
        for path, struct in walk(root, transient=False)
        for name, value in struct.state().items()
    }


def restore(root: Struct, saved: Snapshot, grown: bool = False) -> None:
    """Fill a new tree of the same build. If it has `grown`, what is new in it stays as it is."""
    for path, struct in walk(root, transient=False):
        for name, fresh in struct.state().items():
            if grown and path + name not in saved:
                continue
            value, new = saved[path + name], np.asarray(fresh)
            if not grown and (value.shape, value.dtype.kind) != (new.shape, new.dtype.kind):
                raise ValueError(f"{path}{name} has the wrong shape")
            if isinstance(fresh, np.ndarray):
                fresh[tuple(map(slice, value.shape))] = value
            else:
                setattr(struct, name, value.item())
