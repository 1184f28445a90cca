"""Teaches Numba the operations of `lanes`, as LLVM vector instructions."""

import functools
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from hannan.engine import lanes
from hannan.engine.arrays import WIDTH

_I32, _I64 = ir.IntType(32), ir.IntType(64)
_FLOATS, _INTS = ir.VectorType(ir.DoubleType(), WIDTH), ir.VectorType(_I64, WIDTH)
_MANTISSA_BITS, _EXPONENT_BIAS = 52, 1023


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


_LANES, _VECTOR = LanesType(), types.float64[::1]


class _Vector:
    def __init__(self, context: Any, builder: Any, array: Any) -> None:
        self.part = functools.partial(context.data_model_manager[_VECTOR].get, builder, array)

    data = property(lambda self: self.part("data"))
    nitems = property(lambda self: self.part("nitems"))


def _instruction(function: Any, result: Any, *parameters: Any) -> Callable[[Any], None]:
    """Register `emit(builder, *arguments)`. A number given where lanes are due fills them all."""

    def register(emit: Any) -> None:
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            def convert(value: Any, given: Any, wanted: Any) -> Any:
                if wanted == _VECTOR:
                    return _Vector(context, builder, value)
                if wanted == _LANES != given:
                    return _spread(builder, context.cast(builder, value, given, types.float64))
                return context.cast(builder, value, given, wanted)

            out = emit(builder, *map(convert, values, signature.args, parameters))
            return context.get_dummy_value() if result == types.none else out

        if function.__module__ == lanes.__name__:
            type_callable(function)(lambda _: _typer(len(parameters), result))
            lower_builtin(function, *[types.Any] * len(parameters))(lower)
        else:
            type_callable(function)(lambda _: lambda a, b: _LANES if _LANES in (a, b) else None)
            for pair in (_LANES, _LANES), (_LANES, types.Number), (types.Number, _LANES):
                lower_builtin(function, *pair)(lower)

    return register


def _typer(arity: int, result: Any) -> Any:
    # Numba reads the arity off the typer's own signature.
    return [
        lambda a: result,
        lambda a, b: result,
        lambda a, b, c: result,
        lambda a, b, c, d: result,
    ][arity - 1]


def _spread(builder: Any, scalar: Any) -> Any:
    empty = ir.Constant(ir.VectorType(scalar.type, WIDTH), None)
    return _shuffle(builder, builder.insert_element(empty, scalar, _I32(0)), [0] * WIDTH)


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_I32, len(order))(order))


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _pointer(builder: Any, vector: Any, block: Any) -> Any:
    return builder.gep(builder.bitcast(vector.data, _FLOATS.as_pointer()), [block])


def _inside(builder: Any, vector: Any, block: Any) -> Any:
    left = builder.sub(vector.nitems, builder.mul(block, _I64(WIDTH)))
    return builder.icmp_signed("<", _INTS(list(range(WIDTH))), _spread(builder, left))


@type_callable(lanes.blocks)
def _type_blocks(_: Any) -> Any:
    return _typer(1, types.range_state64_type)


@lower_builtin(lanes.blocks, _VECTOR)
def _blocks(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    size = _Vector(context, builder, values[0]).nitems
    count = builder.lshr(builder.add(size, _I64(WIDTH - 1)), _I64(WIDTH.bit_length() - 1))
    count = _call(builder, "llvm.umax.i64", _I64, count, _I64(1))
    return context.get_function(range, signature.return_type(types.int64))(builder, [count])


@_instruction(lanes.read, _LANES, _VECTOR, types.int64)
def _read(builder: Any, row: Any, block: Any) -> Any:
    where = _pointer(builder, row, block), _I32(8), _inside(builder, row, block)
    return _call(builder, "llvm.masked.load.v8f64.p0", _FLOATS, *where, _FLOATS(None))


@_instruction(lanes.load, _LANES, _VECTOR, types.int64)
def _load(builder: Any, vector: Any, block: Any) -> Any:
    return builder.load(_pointer(builder, vector, block), align=8)


@_instruction(lanes.pad, _LANES, _LANES, _VECTOR, types.int64, _LANES)
def _pad(builder: Any, values: Any, vector: Any, block: Any, padding: Any) -> Any:
    return builder.select(_inside(builder, vector, block), values, padding)


@_instruction(lanes.store, types.none, _VECTOR, types.int64, _LANES)
def _store(builder: Any, vector: Any, block: Any, values: Any) -> None:
    builder.store(values, _pointer(builder, vector, block), align=8)


type_callable(lanes.prefetch)(lambda _: _typer(2, types.none))


@lower_builtin(lanes.prefetch, types.Array, types.Integer)
def _prefetch(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    address = builder.bitcast(builder.gep(data, [values[1]]), _I64.as_pointer())
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, _I32(0), _I32(2), _I32(1))
    return context.get_dummy_value()


@_instruction(lanes.shifted, _LANES, _LANES, types.int64)
def _shifted(builder: Any, values: Any, by: Any) -> Any:
    out = _FLOATS(None)
    for step in 1, 2, 4:  # `by` is a constant, so one shuffle survives
        order = ir.VectorType(_I32, WIDTH)([*range(WIDTH - step, 2 * WIDTH - step)])
        moved = builder.shuffle_vector(_FLOATS(None), values, order)
        out = builder.select(builder.icmp_signed("==", by, _I64(step)), moved, out)
    return out


@_instruction(lanes.positions, _LANES, _LANES)
def _positions(builder: Any, block: Any) -> Any:
    start = builder.fmul(block, _FLOATS([float(WIDTH)] * WIDTH))
    return builder.fadd(start, _FLOATS([float(i) for i in range(WIDTH)]))


@_instruction(lanes.where_less, _LANES, _LANES, _LANES, _LANES, _LANES)
def _where_less(builder: Any, a: Any, b: Any, yes: Any, no: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), yes, no)


@_instruction(lanes.two_to, _LANES, _LANES)
def _two_to(builder: Any, whole: Any) -> Any:
    # Adding 2**52 moves a whole number into the low bits, which needs no conversion instruction.
    biased = builder.fadd(whole, _FLOATS([2.0**_MANTISSA_BITS + _EXPONENT_BIAS] * WIDTH))
    bits = builder.shl(builder.bitcast(biased, _INTS), _INTS([_MANTISSA_BITS] * WIDTH))
    return builder.bitcast(bits, _FLOATS)


@_instruction(lanes.exponent, _LANES, _LANES)
def _exponent(builder: Any, values: Any) -> Any:
    biased = builder.lshr(builder.bitcast(values, _INTS), _INTS([_MANTISSA_BITS] * WIDTH))
    return builder.sitofp(builder.sub(biased, _INTS([_EXPONENT_BIAS] * WIDTH)), _FLOATS)


def _fold(function: Any, combine: Callable[[Any, Any, Any], Any]) -> None:
    @_instruction(function, types.float64, _LANES)
    def emit(builder: Any, vector: Any) -> Any:
        while (half := vector.type.count // 2) > 0:
            low, high = (_shuffle(builder, vector, [*range(i, i + half)]) for i in (0, half))
            vector = combine(builder, low, high)
        return builder.extract_element(vector, _I32(0))


_fold(lanes.lane_sum, ir.IRBuilder.fadd)
_fold(lanes.lane_min, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
_fold(lanes.lane_max, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
_instruction(lanes.splat, _LANES, _LANES)(lambda builder, value: value)
_instruction(lanes.floor, _LANES, _LANES)(lambda b, x: _call(b, "llvm.floor.v8f64", _FLOATS, x))
_instruction(lanes.fma, *[_LANES] * 4)(lambda b, *xs: _call(b, "llvm.fma.v8f64", _FLOATS, *xs))
_instruction(lanes.root, _LANES, _LANES)(lambda b, x: _call(b, "llvm.sqrt.v8f64", _FLOATS, x))
_instruction(lanes.magnitude, _LANES, _LANES)(lambda b, x: _call(b, "llvm.fabs.v8f64", _FLOATS, x))
for _operator, _emit in {
    operator.add: ir.IRBuilder.fadd,
    operator.sub: ir.IRBuilder.fsub,
    operator.mul: ir.IRBuilder.fmul,
    operator.truediv: ir.IRBuilder.fdiv,
}.items():
    _instruction(_operator, _LANES, _LANES, _LANES)(_emit)
