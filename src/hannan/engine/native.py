"""Calls a struct's method as machine code, from the cache on disk whenever it is there."""

import contextlib
import ctypes
import functools
import hashlib
import inspect
import marshal
import os
import sys
import threading
import uuid
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from hannan.engine.callback import transactional
from hannan.engine.struct import Struct, shape_of

_PACKAGE = Path(__file__).parents[1]
_ENTRY = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_int64)
_DIGEST_BYTES = hashlib.sha256().digest_size
_LOCK = threading.Lock()

compile_listeners: list[Callable[[], None]] = []
"""Called before each compilation, which takes seconds."""


def native(method: Callable[[int], int]) -> Callable[[int], int]:
    """The compiled form of a struct's bound method from int to int. It releases the GIL."""
    struct: Struct = method.__self__  # type: ignore[attr-defined]
    if os.environ.get("NUMBA_DISABLE_JIT", "0") != "0":
        return transactional(np.errstate(all="ignore")(method), struct)
    with _LOCK:
        entry = _entry(shape_of(struct), method.__func__)  # type: ignore[attr-defined]
    bound = functools.partial(entry, ctypes.c_void_p(struct.__dict__["address"]))
    bound.keeps_alive = struct  # type: ignore[attr-defined]
    return transactional(bound, struct)


def brief(method: Callable[[int], int], argument: int) -> Callable[[], int]:
    """Like `native`, for one argument and at half the overhead: it keeps the GIL."""
    entry = native(method)
    if not isinstance(entry, functools.partial):  # plain Python, or guarded against callbacks
        return functools.partial(entry, argument)
    function: Any = ctypes.cast(entry.func, ctypes.PYFUNCTYPE(ctypes.c_int64))  # type: ignore
    function.argtypes, function.keeps_alive = None, entry
    return functools.partial(function, *entry.args, ctypes.c_int64(argument))


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@functools.cache
def _entry(shape: Any, method: Any) -> Any:
    import llvmlite.binding as llvm

    host = (
        llvm.get_process_triple(),
        llvm.get_host_cpu_name(),
        _features(),
        llvm.llvm_version_info,
    )
    key = repr((_package_digest(), [*_outside_sources(shape)], shape, method.__qualname__, host))
    symbol = f"hannan_{hashlib.sha256(key.encode()).hexdigest()[:32]}"
    code = _read(symbol)
    if code is None:
        for listener in compile_listeners:
            listener()
        from hannan.engine import compiler

        code = compiler.build(shape, method, symbol, _machine())
        _write(symbol, code)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    entry = _ENTRY(engine.get_function_address(symbol))
    entry.keeps_alive = engine  # type: ignore[attr-defined]
    return entry


def _features() -> str:
    import llvmlite.binding as llvm

    return str(llvm.get_host_cpu_features().flatten())


def _machine() -> Any:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(llvm.get_host_cpu_name(), _features(), opt=3, jit=True)


@functools.cache
def _package_digest() -> str:
    sources = (path.read_bytes() for path in sorted(_PACKAGE.rglob("*.py")))
    return hashlib.sha256(b"\0".join(sources)).hexdigest()


def _outside_sources(shape: Any) -> Iterator[str]:
    """The text of the modules outside this package that define structs in `shape`."""
    head, *rest = shape
    for cls in head.__mro__:
        if issubclass(cls, Struct) and not cls.__module__.startswith("hannan."):
            # Code run by `exec` is in no module's file.
            yield repr(
                [marshal.dumps(f.__code__) for f in vars(cls).values() if inspect.isfunction(f)]
            )
            try:
                yield inspect.getsource(sys.modules[cls.__module__])
            except (OSError, TypeError, KeyError):  # typed at a prompt, so never reuse its code
                yield uuid.uuid4().hex
    for held in rest:
        if isinstance(held, tuple):
            yield from _outside_sources(held)


def _folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("HANNAN_CACHE_DIR") or user_cache_path("hannan"))


def _read(symbol: str) -> bytes | None:
    with contextlib.suppress(OSError):
        saved = (_folder() / symbol).read_bytes()
        digest, code = saved[:_DIGEST_BYTES], saved[_DIGEST_BYTES:]
        if digest == hashlib.sha256(code).digest():
            return code
    return None


def _write(symbol: str, code: bytes) -> None:
    # The digest makes a file that is cut short, or being written by another process, a mere miss.
    try:
        _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        (_folder() / symbol).write_bytes(hashlib.sha256(code).digest() + code)
    except OSError as error:
        warnings.warn(
            f"Compiled code cannot be kept ({error}), so every run compiles anew. "
            "Set HANNAN_CACHE_DIR to a folder of your own.",
            stacklevel=2,
        )
