"""One method's machine code: found in the cache, or compiled, and loaded into this process."""

import ctypes
import functools
import hashlib
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hannan.engine import cache
from hannan.engine.fingerprint import fingerprint
from hannan.engine.lanes import c_library
from hannan.engine.locks import Guard

C_MATHS = (
    *("exp", "exp2", "expm1", "log", "log10", "log1p", "log2", "pow", "sqrt", "cbrt", "hypot"),
    *("sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh"),
    *("asinh", "acosh", "atanh", "erf", "erfc", "lgamma", "tgamma", "fmod", "ldexp", "fma"),
    *("floor", "ceil", "trunc", "rint", "nearbyint"),
)
"""What machine code may need from the process, beside copying memory."""

_UNAVAILABLE = ImportError, OSError, RuntimeError
_GUARD = Guard("compiler")

compile_listeners: list[Callable[[], None]] = []
"""Called before each compilation, which takes seconds."""


class MachineCode:
    possible = True
    """Until this process has failed to compile or to load any."""

    def __init__(self, shape: Any, method: Any) -> None:
        self.shape, self.method, self.address = shape, method, 0
        self.interpreted = 0.0
        """The seconds spent on the method as plain Python."""

    @functools.cached_property
    def symbol(self) -> str:
        key = repr((fingerprint(self.shape, self.method), _host()))
        return cache.PREFIX + hashlib.sha256(key.encode()).hexdigest()[:32]

    def find(self, folder: Path | None = None) -> bool:
        """Load it if it is in the cache. Returns whether it is loaded."""
        return self._obtain(lambda: cache.read(self.symbol, folder))

    def compile(self) -> bool:
        with _GUARD.lock:
            return self.find() or self._obtain(self._build)

    def _build(self) -> bytes:
        for listener in compile_listeners:
            listener()
        from hannan.engine import compiler

        code = compiler.build(self.shape, self.method, self.symbol, _machine(), C_MATHS)
        cache.write(self.symbol, code)
        return code

    def _obtain(self, source: Callable[[], bytes | None]) -> bool:
        if not self.address and MachineCode.possible:
            try:
                if code := source():
                    self._load(code)
            except NotImplementedError:  # the fault is in this method, and not in the machine
                raise
            except _UNAVAILABLE as error:
                give_up(error)
        return bool(self.address)

    def _load(self, code: bytes) -> None:
        import llvmlite.binding as llvm

        _prepare_process()
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        engine.finalize_object()
        # Another thread may have loaded it too, and be running that copy.
        vars(self).setdefault("engines", []).append(engine)
        self.address = engine.get_function_address(self.symbol)


machine_code = functools.cache(MachineCode)


def give_up(cause: object) -> None:
    if MachineCode.possible:
        MachineCode.possible = False
        warnings.warn(
            f"Machine code is not available here ({cause}). hannan goes on as plain Python, which "
            "gives the same results far more slowly.",
            stacklevel=2,
        )


@functools.cache
def _host() -> Any:
    import llvmlite.binding as llvm

    return llvm.get_process_triple(), llvm.get_host_cpu_name(), _features(), llvm.llvm_version_info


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
def _prepare_process() -> None:
    import llvmlite.binding as llvm

    llvm.check_jit_execution()
    # So that fresh, cached and uncompiled code all call the same functions.
    library = c_library()
    for name in C_MATHS:
        if function := getattr(library, name, None):
            llvm.add_symbol(name, ctypes.cast(function, ctypes.c_void_p).value)
