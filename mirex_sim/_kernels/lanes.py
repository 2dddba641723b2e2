"""A SIMD value for kernels: WIDTH floats that LLVM keeps in whatever vector registers it has.

Numba vectorises simple loops by itself, but not the loops that keep several sums in registers,
which is what makes pair kernels fast. Lanes support `+ - * /` and the functions below. Nothing
is reordered, so a lane's result does not depend on its place or its neighbours.
"""

import operator
from collections.abc import Sequence
from typing import Any, TypeAlias

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

WIDTH = 16

# Numba passes each of these functions a first argument that callers do not, so to a type checker
# their signatures, and the values that exist only inside kernels, are opaque.
intrinsic: Any = extending.intrinsic
Lanes: TypeAlias = Any


class _LanesType(types.Type):
    def __init__(self, dtype: types.Float) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(_LanesType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _LanesType) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, WIDTH))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, arguments[0])
    index = [
        context.cast(builder, value, value_type, types.intp)
        for value, value_type in zip(
            cgutils.unpack_tuple(builder, arguments[1]), index_type, strict=True
        )
    ]
    shape, strides = (cgutils.unpack_tuple(builder, axes) for axes in (array.shape, array.strides))
    if len(index) < array_type.ndim:
        # With a constant stride, neighbouring loads share one address register.
        index.append(cgutils.intp_t(0))
        shape[-1] = cgutils.intp_t(WIDTH)
    first = cgutils.get_item_pointer2(
        context, builder, array.data, shape, strides, array_type.layout, index
    )
    return builder.bitcast(first, context.get_value_type(_LanesType(array_type.dtype)).as_pointer())


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The WIDTH adjacent values that start at `array[index]`. Bounds are not checked.

    The index may leave out a last axis that is WIDTH long.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _LanesType(array.dtype)(array, index), generate


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    """The reverse of `load`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(array, index, _LanesType(array.dtype)), generate


@intrinsic
def fill(_: Any, number: Any) -> Any:
    """One float in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        blank = ir.Constant(context.get_value_type(signature.return_type), None)
        first = builder.insert_element(blank, arguments[0], cgutils.int32_t(0))
        return _shuffle(builder, first, blank, [0] * WIDTH)

    return _LanesType(number)(number), generate


@intrinsic(prefer_literal=True)
def pick(_: Any, low: Any, high: Any, first: Any, step: Any) -> Any:
    """Values `first`, `first + step` and so on of `low` then `high`. Both numbers are constants."""
    places = [first.literal_value + lane * step.literal_value for lane in range(WIDTH)]

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _shuffle(builder, arguments[0], arguments[1], places)

    return low(low, high, first, step), generate


@intrinsic
def transpose(_: Any, square: Any) -> Any:
    """Transpose a C-ordered (WIDTH, WIDTH) array in place."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(square)(context, builder, arguments[0]).data
        first = builder.bitcast(data, context.get_value_type(_LanesType(square.dtype)).as_pointer())
        addresses = [builder.gep(first, [cgutils.intp_t(row)]) for row in range(WIDTH)]
        rows = [builder.load(address, align=4) for address in addresses]
        # Taking the even values, then the odd ones, moves one bit from column number to row number.
        for _ in range(WIDTH.bit_length() - 1):
            rows = [
                _shuffle(builder, rows[row], rows[row + 1], range(parity, 2 * WIDTH, 2))
                for parity in (0, 1)
                for row in range(0, WIDTH, 2)
            ]
        for row, address in zip(rows, addresses, strict=True):
            builder.store(row, address, align=4)

    return types.void(square), generate


@intrinsic
def widen(_: Any, value: Any) -> Any:
    """The same lanes in float64."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fpext(arguments[0], context.get_value_type(signature.return_type))

    return _LanesType(types.float64)(value), generate


@intrinsic
def total(_: Any, value: Any) -> Any:
    """The sum of the lanes, by halves."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (vector,) = arguments
        while (count := vector.type.count) > 1:
            halves = (range(count // 2), range(count // 2, count))
            vector = builder.fadd(*(_shuffle(builder, vector, vector, half) for half in halves))
        return builder.extract_element(vector, cgutils.int32_t(0))

    return value.dtype(value), generate


def _shuffle(builder: Any, low: Any, high: Any, places: Sequence[int]) -> Any:
    mask = ir.Constant(ir.VectorType(cgutils.int32_t, len(places)), list(places))
    return builder.shuffle_vector(low, high, mask)


def _llvm_call(name: str, lanes: _LanesType, arity: int, *flags: str) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = arguments[0].type
        function = cgutils.get_or_insert_function(
            builder.module,
            ir.FunctionType(vector, [vector] * arity),
            f"llvm.{name}.v{WIDTH}f{lanes.dtype.bitwidth}",
        )
        return builder.call(function, arguments, fastmath=flags)

    return lanes(*[lanes] * arity), generate


@intrinsic
def absolute(_: Any, value: Any) -> Any:
    """Each lane's magnitude."""
    return _llvm_call("fabs", value, 1)


@intrinsic
def sqrt(_: Any, value: Any) -> Any:
    """Each lane's square root."""
    return _llvm_call("sqrt", value, 1)


@intrinsic
def minimum(_: Any, left: Any, right: Any) -> Any:
    """Like `maximum`, undefined for NaN, which lets it be one instruction."""
    return _llvm_call("minnum", left, 2, "nnan")


@intrinsic
def maximum(_: Any, left: Any, right: Any) -> Any:
    """The greater in each lane."""
    return _llvm_call("maxnum", left, 2, "nnan")


@intrinsic
def multiply_add(_: Any, left: Any, right: Any, addend: Any) -> Any:
    """`left * right + addend`, fused where the processor can."""
    return _llvm_call("fmuladd", left, 3)


def _define(operation: Any, instruction: str) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        return left(left, left), lambda _, builder, __, pair: getattr(builder, instruction)(*pair)

    @overload(operation)
    def choose(left, right):  # type: ignore[no-untyped-def]  # must match the lambda's signature
        return (lambda left, right: apply(left, right)) if isinstance(left, _LanesType) else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
