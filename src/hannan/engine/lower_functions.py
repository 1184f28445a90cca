"""Translates each function that compiled code calls to LLVM's assembly, and takes it no further.

`numba.jit` would also optimise each one and make machine code of it, anew with every caller.
"""

import functools
import inspect
from collections.abc import Iterator
from types import FunctionType
from typing import Any

from numba import types
from numba.core import compiler, cpu, typed_passes, untyped_passes
from numba.core.codegen import CodeLibrary
from numba.core.compiler_machinery import PassManager
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, fold_arguments, infer_global
from numba.extending import lower_builtin

_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.InlineClosureLikes,
    untyped_passes.DeadBranchPrune,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.NativeLowering,
    typed_passes.NoPythonBackend,
)
"""The others serve exceptions, whole-array expressions and reference counts."""


class Listing(CodeLibrary):
    """A function's assembly, and the libraries that it calls into."""

    def __init__(self, codegen: Any, name: str) -> None:
        super().__init__(codegen, name)
        self.texts: list[str] = []
        self.callees: dict[Any, None] = {}

    def add_ir_module(self, module: Any) -> None:
        self.texts.append(str(module))

    def add_linking_library(self, library: Any) -> None:
        self.callees[library] = None

    def libraries(self) -> Iterator[Any]:
        """This one and all that it reaches, once each."""
        waiting = [self]
        for library in waiting:
            yield library
            waiting += [each for each in getattr(library, "callees", ()) if each not in waiting]

    finalize = get_function = get_llvm_str = get_asm_str = None


class _Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[PassManager]:
        passes = PassManager("hannan")
        for each in _PASSES:
            passes.add_pass(each)
        passes.finalize()
        return [passes]


@functools.cache
def translate(function: FunctionType, arguments: tuple[Any, ...], for_c: bool = False) -> Any:
    # No reference counts (so no allocation), no fastmath, IEEE division.
    flags, context = compiler.Flags(), cpu_target.target_context
    cpu.CPUTargetOptions.parse_as_flags(flags, {"_nrt": False, "error_model": "numpy"})
    flags.enable_pyobject, flags.no_compile = False, True
    flags.no_cpython_wrapper, flags.no_cfunc_wrapper = True, not for_c
    listing, result = Listing(context.codegen(), function.__name__), types.int64 if for_c else None
    return compiler.compile_extra(
        context.typing_context, context, function, arguments, result, flags, {}, listing, _Pipeline
    )


def signature_of(function: FunctionType, arguments: Any, keywords: Any) -> Any:
    parameters = inspect.signature(function)
    given = fold_arguments(
        parameters,
        arguments,
        keywords,
        lambda at, parameter, kind: types.unliteral(kind),
        lambda at, parameter, default: types.Omitted(default),
        None,
    )
    return translate(function, tuple(given)).signature.replace(pysig=parameters)


def call(function: FunctionType, context: Any, builder: Any, signature: Any, values: Any) -> Any:
    callee = translate(function, signature.args)
    context.add_linking_libs([callee.library])
    return context.call_internal(builder, callee.fndesc, signature, values)


@functools.cache
def make_callable(function: FunctionType) -> None:
    @infer_global(function)
    class Template(AbstractTemplate):
        def generic(self, arguments: Any, keywords: Any) -> Any:
            return signature_of(function, arguments, keywords)

    lower_builtin(function, types.VarArg(types.Any))(functools.partial(call, function))
