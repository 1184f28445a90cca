"""Turns one method of a struct, and all that it calls, into a self-contained object file."""

import contextlib
import functools
import gc
from collections.abc import Collection, Iterator
from typing import Any

import llvmlite.binding as llvm
import numba
from numba.core.codegen import JITCPUCodegen
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from hannan.engine import lower_lanes, lower_structs
from hannan.engine.kernels import KERNELS
from hannan.engine.lower_functions import Listing, make_callable, translate

__all__ = ["build", "lower_lanes"]

_MEMORY = "memcpy", "memmove", "memset"


def build(shape: Any, method: Any, symbol: str, machine: Any, maths: Collection[str]) -> bytes:
    """Machine code that exports `method(struct, int) -> int` as the C function `symbol`."""
    with global_compiler_lock, _no_collections(), _lean_numba():
        for function in KERNELS:
            make_callable(function)
        entry = translate(method, (lower_structs.numba_type(shape), numba.int64), True)
        module = _link(entry.library)
        _hide_all_but(module, entry.fndesc.llvm_cfunc_wrapper_name, symbol)
        _optimise(module, machine)
        needed = {f.name for f in module.functions if f.is_declaration} - {*maths, *_MEMORY}
        if stray := sorted(name for name in needed if not name.startswith("llvm.")):
            raise TypeError(f"{method.__qualname__} can raise or allocate: it needs {stray}")
        return bytes(machine.emit_object(module))


@contextlib.contextmanager
def _no_collections() -> Iterator[None]:
    """Numba makes millions of objects that stay, and Python would search them all for garbage."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextlib.contextmanager
def _lean_numba() -> Iterator[None]:
    """Numba would optimise its own functions one by one, where once at the end is enough.

    It has no option for that, so its settings change, but only while we hold its lock. The code
    generator is our own, as Numba's would keep our level for the user's functions too.
    """
    context, config = cpu_target.target_context, numba.config
    before = config.OPT, config.BOUNDSCHECK, context._internal_codegen
    try:
        config.OPT, config.BOUNDSCHECK = type(config.OPT)(0), 0
        context._internal_codegen = _codegen()
        yield
    finally:
        config.OPT, config.BOUNDSCHECK, context._internal_codegen = before


@functools.cache
def _codegen() -> Any:
    return JITCPUCodegen("hannan")


def _link(listing: Listing) -> Any:
    """Numba's own functions, such as `max`, come in libraries that it has finished."""
    modules: list[Any] = []
    for library in listing.libraries():
        if isinstance(library, Listing):
            modules += map(llvm.parse_assembly, library.texts)
        else:
            modules.append(library._get_module_for_linking().clone())
    for module in modules[1:]:
        modules[0].link_in(module)
    return modules[0]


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
