"""Turns one method of a struct, and all that it calls, into a self-contained object file."""

import contextlib
from collections.abc import Iterator
from typing import Any

import llvmlite.binding as llvm
import numba
from numba.core.compiler_lock import global_compiler_lock
from numba.np import arrayobj

from hannan.engine import lower_lanes, lower_structs
from hannan.engine.kernels import KERNELS

__all__ = ["build", "lower_lanes"]

# All that the object file may need from the process that loads it.
_C_LIBRARY = {"exp", "expm1", "log", "log1p", "log2", "pow", "sqrt", "memcpy", "memmove", "memset"}


def build(shape: Any, method: Any, symbol: str, machine: Any) -> bytes:
    """Machine code that exports `method(struct, int) -> int` as the C function `symbol`."""
    with global_compiler_lock, _lean_numba():
        for function in KERNELS:
            lower_structs.make_callable(function)
        signature = numba.int64(lower_structs.numba_type(shape), numba.int64)
        entry = numba.cfunc(signature, **lower_structs.OPTIONS)(method)
        module = llvm.parse_assembly(entry.inspect_llvm())
        _hide_all_but(module, entry.native_name, symbol)
        _optimise(module, machine)
        needed = {f.name for f in module.functions if f.is_declaration} - _C_LIBRARY
        if stray := sorted(name for name in needed if not name.startswith("llvm.")):
            raise TypeError(f"{method.__qualname__} can raise or allocate: it needs {stray}")
        return bytes(machine.emit_object(module))


@contextlib.contextmanager
def _lean_numba() -> Iterator[None]:
    """Two things that Numba has no option for, changed only while we hold its lock.

    It would optimise each function anew with every caller, where once at the end is enough. And
    it would test every index for a sign, where compiled code never counts from the end.
    """
    level, wrap = numba.config.OPT, arrayobj.fix_integer_index
    numba.config.OPT = type(level)(0)
    arrayobj.fix_integer_index = lambda context, builder, kind, index, size: context.cast(
        builder, index, kind, numba.intp
    )
    try:
        yield
    finally:
        numba.config.OPT, arrayobj.fix_integer_index = level, wrap


def _hide_all_but(module: Any, entry: str, symbol: str) -> None:
    for value in (*module.functions, *module.global_variables):
        if value.name == entry:
            value.name = symbol
        elif not value.is_declaration:
            value.linkage = "internal"


def _optimise(module: Any, machine: Any) -> None:
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_unrolling = False
    tuning.inlining_threshold = 1000
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
