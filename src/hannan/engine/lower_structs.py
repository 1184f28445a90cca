"""Teaches Numba the fields and methods of a `Struct`, which compiled code holds by its address."""

import functools
import operator
from types import FunctionType
from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate
from numba.extending import (
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_jitable,
    register_model,
    type_callable,
)

from hannan.engine.callback import invoke
from hannan.engine.struct import Scalar

# No reference counts (so no allocation), no fastmath, IEEE division.
OPTIONS = {"_nrt": False, "error_model": "numpy"}
_INNER = {**OPTIONS, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_WORD = ir.IntType(64)
_SCALARS = {float: types.float64, int: types.int64, bool: types.boolean}


class StructType(types.Type):
    def __init__(self, shape: Any, serial: int) -> None:
        self.cls, *held = shape
        self.fields = dict(zip(self.cls.references, map(numba_type, held), strict=True))
        for name, field in self.cls.layout.items():
            if isinstance(field, Scalar):
                self.fields[name] = _SCALARS[field.kind]
        super().__init__(f"{self.cls.__name__}_{serial}")


class MembersType(types.Type):
    """A tuple of like structs. Numba's own tuples check their index, and so can raise."""

    def __init__(self, member: StructType, count: int) -> None:
        self.member, self.count = member, count
        super().__init__(f"{count}x{member}")


@register_model(MembersType)
@register_model(StructType)
class _StructModel(models.PrimitiveModel):
    def __init__(self, manager: Any, struct: Any) -> None:
        super().__init__(manager, struct, _WORD.as_pointer())


@functools.cache
def numba_type(shape: Any) -> Any:
    if shape[0] is np.ndarray:
        return types.Array(from_dtype(np.dtype(shape[1])), shape[2], "C")
    if shape[0] is tuple:
        return MembersType(numba_type(shape[1]), shape[2])
    return StructType(shape, numba_type.cache_info().misses)


@functools.cache
def make_callable(function: FunctionType) -> None:
    register_jitable(**_INNER)(function)


@functools.cache
def _method_type(struct: StructType, method: FunctionType) -> Any:
    """A call `x.method(...)` is the plain function called with `x` first."""

    class Template(AbstractTemplate):
        key = (StructType, method)

        def generic(self, arguments: Any, keywords: Any) -> Any:
            make_callable(method)
            self.context.refresh()
            function = self.context.resolve_value_type(method)
            signature = function.get_call_type(self.context, (struct, *arguments), keywords)
            return signature and signature.as_method()

    _lower_method(method)
    return types.BoundFunction(Template, struct)


@functools.cache
def _lower_method(method: FunctionType) -> None:
    @lower_builtin((StructType, method), StructType, types.VarArg(types.Any))
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        function = context.typing_context.resolve_value_type(method)
        return context.get_function(function, signature)(builder, values)


@infer_getattr
class _Attributes(AttributeTemplate):
    key = StructType

    def generic_resolve(self, struct: StructType, name: str) -> Any:
        if name in struct.fields:
            return struct.fields[name]
        method = getattr(struct.cls, name, None)
        return _method_type(struct, method) if isinstance(method, FunctionType) else None


def _slot(builder: Any, address: Any, word: int, stored: Any) -> Any:
    return builder.bitcast(builder.gep(address, [_WORD(word)]), stored.as_pointer())


def _fixed(builder: Any, address: Any, word: int, stored: Any) -> Any:
    """Load a word that only Python writes, so that LLVM may keep it in a register."""
    value = builder.load(_slot(builder, address, word, stored))
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


@lower_getattr_generic(StructType)
def _get(context: Any, builder: Any, struct: StructType, address: Any, name: str) -> Any:
    if name not in struct.fields:
        return address  # a bound method is its receiver
    kind, word = struct.fields[name], struct.cls.layout[name].word
    if isinstance(kind, StructType | MembersType):
        return _fixed(builder, address, word, address.type)
    if isinstance(kind, types.Array):
        return _array(context, builder, kind, address, word)
    return context.unpack_value(
        builder, kind, _slot(builder, address, word, context.get_data_type(kind))
    )


@type_callable(len)
def _type_length(_: Any) -> Any:
    return lambda members: types.int64 if isinstance(members, MembersType) else None


@lower_builtin(len, MembersType)
def _length(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return _WORD(signature.args[0].count)


@type_callable(operator.getitem)
def _type_member(_: Any) -> Any:
    return lambda members, index: members.member if isinstance(members, MembersType) else None


@lower_builtin(operator.getitem, MembersType, types.Integer)
def _member(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    table, index = values
    return _fixed(builder, builder.gep(table, [index]), 0, table.type)


@type_callable(invoke)
def _type_invoke(_: Any) -> Any:
    return lambda address: types.none


@lower_builtin(invoke, types.int64)
def _invoke(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    builder.call(builder.inttoptr(values[0], ir.FunctionType(ir.VoidType(), []).as_pointer()), [])
    return context.get_dummy_value()


def _array(context: Any, builder: Any, kind: Any, address: Any, word: int) -> Any:
    array = context.make_array(kind)(context, builder)
    shape = [_fixed(builder, address, word + 1 + axis, _WORD) for axis in range(kind.ndim)]
    item = _WORD(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
    strides = [item] if kind.ndim == 1 else [builder.mul(item, shape[1]), item]
    data = _fixed(builder, address, word, array.data.type)
    context.populate_array(
        array, data=data, shape=shape, strides=strides, itemsize=item, meminfo=None
    )
    return array._getvalue()


@lower_setattr_generic(StructType)
def _set(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    (struct, given), (address, value) = signature.args, values
    kind, field = struct.fields[name], struct.cls.layout[name]
    if not isinstance(field, Scalar):
        raise TypeError(f"only Python may rebind {struct.cls.__name__}.{name}")
    slot = _slot(builder, address, field.word, context.get_data_type(kind))
    context.pack_value(builder, kind, context.cast(builder, value, given, kind), slot)
