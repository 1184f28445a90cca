import pickle

import numpy as np
import pytest

from hannan.engine.arrays import Floats, floats
from hannan.engine.native import native
from hannan.engine.struct import Struct


class Counter(Struct):
    count: int

    def step(self):
        self.count += 1


class Doubler(Counter):
    def step(self):
        self.count += 2


class Holder(Struct):
    parts: tuple[Counter, ...]
    rows: Floats
    total: float
    used: bool

    def __init__(self, kind):
        self.parts, self.rows = (kind(), kind()), np.ones((1, 2))

    def run(self, index):
        self.parts[index].step()
        self.total += self.rows[len(self.rows) - 1, 1]
        self.used = True
        return self.parts[index].count


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize(("kind", "step"), [(Counter, 1), (Doubler, 2)])
def test_python_and_compiled_code_share_fields(kind, step):
    holder = Holder(kind)
    run = native(holder.run)
    holder.parts[1].count, holder.rows = 10, np.array([[0.0, 1.0], [2.0, 3.5]])
    assert run(1) == 10 + step
    assert (holder.total, holder.used, holder.parts[0].count) == (3.5, True, 0)


@pytest.mark.usefixtures("either_way")
def test_an_unpickled_struct_has_memory_of_its_own():
    holder = Holder(Counter)
    native(holder.run)(0)
    twin = pickle.loads(pickle.dumps(holder))
    assert native(twin.run)(0) == 2
    assert (twin.total, holder.total, holder.parts[0].count) == (2, 1, 1)


@pytest.mark.parametrize("rows", [np.ones((2, 2), int), np.ones(2), np.ones((2, 4))[:, ::2]])
def test_an_array_that_compiled_code_would_misread_is_refused(rows):
    holder = Holder(Counter)
    kept = holder.rows
    with pytest.raises(TypeError, match="rows"):
        holder.rows = rows
    assert holder.rows is kept


@pytest.mark.parametrize("size", [1, 8, 9])
def test_a_vector_starts_on_a_cache_line_and_owns_its_last_block(size):
    vector = floats(size)
    start = vector.ctypes.data
    assert start % 64 == 0
    assert start + 64 * -(-size // 8) <= vector.base.ctypes.data + vector.base.nbytes
