"""Teaches Numba the fields and methods of a `Struct`, which compiled code holds by its address."""

import functools
import operator
from types import FunctionType
from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate
from numba.extending import (
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    type_callable,
)
from numba.np.numpy_support import as_dtype

from hannan.engine.callback import invoke
from hannan.engine.lower_functions import call, signature_of
from hannan.engine.struct import Scalar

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
def _method_type(struct: StructType, method: FunctionType) -> Any:
    """A call `x.method(...)` is the plain function called with `x` first."""

    class Template(AbstractTemplate):
        key = (StructType, method)

        def generic(self, arguments: Any, keywords: Any) -> Any:
            return signature_of(method, (struct, *arguments), keywords).as_method()

    _lower_method(method)
    return types.BoundFunction(Template, struct)


@functools.cache
def _lower_method(method: FunctionType) -> None:
    register = lower_builtin((StructType, method), StructType, types.VarArg(types.Any))
    register(functools.partial(call, method))
    cpu_target.target_context.refresh()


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
    """Built as one value. Numba's helper goes through memory, which is slower to compile."""
    model = context.data_model_manager[kind]
    shape = [_fixed(builder, address, word + 1 + axis, _WORD) for axis in range(kind.ndim)]
    item = _WORD(as_dtype(kind.dtype).itemsize)
    strides = [item] if kind.ndim == 1 else [builder.mul(item, shape[1]), item]
    parts = {
        "nitems": functools.reduce(builder.mul, shape),
        "itemsize": item,
        "data": _fixed(
            builder,
            address,
            word,
            model.get_model(model.get_field_position("data")).get_value_type(),
        ),
        "shape": cgutils.pack_array(builder, shape),
        "strides": cgutils.pack_array(builder, strides),
    }
    array = model.get_value_type()(None)
    for name, part in parts.items():
        array = model.set(builder, array, part, name)
    return array


@lower_setattr_generic(StructType)
def _set(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    (struct, given), (address, value) = signature.args, values
    kind, field = struct.fields[name], struct.cls.layout[name]
    if not isinstance(field, Scalar):
        raise TypeError(f"only Python may rebind {struct.cls.__name__}.{name}")
    slot = _slot(builder, address, field.word, context.get_data_type(kind))
    context.pack_value(builder, kind, context.cast(builder, value, given, kind), slot)
