"""SIMD vectors for Numba kernels: one value that holds a number for each of many genes.

The vectors are LLVM's own, which it lowers to whatever instructions the CPU has. They support + * & | and
comparisons, with a vector or a scalar on the right. Integers multiply as signed fixed-point numbers: the result is
the high half of the product. Offsets count elements from the start of a C-contiguous array, and nothing checks them.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core.cgutils import get_or_insert_function
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable


def _register_bytes() -> int:
    features = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
    return 64 if "+avx512bw" in features else 32 if "+avx2" in features else 16


REGISTER_BYTES = _register_bytes()


class Lanes(types.Type):
    """Unsigned integers, floats or flags."""

    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(name=f"Lanes({dtype}x{count})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), lanes.count))


def _address(context: Any, builder: Any, signature: Any, arguments: Any, lanes: Lanes, skip: int = 0) -> Any:
    """The first two arguments are an array and an offset."""
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    offset = context.cast(builder, arguments[1], signature.args[1], types.intp)
    address = builder.gep(data, [builder.add(offset, offset.type(skip))])
    return builder.bitcast(address, context.get_value_type(lanes).as_pointer())


def _as_lanes(context: Any, builder: Any, value: Any, given: Any, lanes: Lanes) -> Any:
    """Spread a scalar over all lanes."""
    if isinstance(given, Lanes):
        return value
    empty = ir.Constant(context.get_value_type(lanes), ir.Undefined)
    first = builder.insert_element(empty, context.cast(builder, value, given, lanes.dtype), ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(ir.IntType(32), lanes.count), None))


def _compare(builder: Any, symbol: str, left: Any, right: Any) -> Any:
    integers = isinstance(left.type.element, ir.IntType)
    return (builder.icmp_unsigned if integers else builder.fcmp_ordered)(symbol, left, right)


def _pick(builder: Any, symbol: str, left: Any, right: Any) -> Any:
    return builder.select(_compare(builder, symbol, left, right), left, right)


def _sized(dtype: Any, sizing: Any) -> Lanes:
    return Lanes(dtype, REGISTER_BYTES * 8 // sizing.dtype.bitwidth)


@intrinsic
def width_of(_: Any, sizing: Any) -> Any:
    """How many elements of this array one register holds, as a constant."""
    count = _sized(sizing.dtype, sizing).count
    return types.intp(sizing), lambda context, *_: context.get_constant(types.intp, count)


@intrinsic
def item(_: Any, array: Any, offset: Any) -> Any:
    """Read one element, without the cost of allowing for negative indices."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments, array.dtype))

    return array.dtype(array, offset), build


@intrinsic
def load(_: Any, array: Any, offset: Any, sizing: Any) -> Any:
    """Read as many elements as one register holds of the array `sizing`."""
    lanes = _sized(array.dtype, sizing)

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments, lanes), align=1)

    return lanes(array, offset, sizing), build


@intrinsic
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Start to bring an element into the cache. It is only a hint, so the offset may lie past the end."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        word, address = ir.IntType(32), _address(context, builder, signature, arguments, types.uint8)
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        reading, near, data = word(0), word(3), word(1)
        builder.call(get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), [address, reading, near, data])

    return types.void(array, offset), build


@intrinsic
def store(_: Any, array: Any, offset: Any, values: Any) -> Any:
    """Write a vector, or a tuple of vectors one after the other."""
    several = isinstance(values, types.UniTuple)
    lanes = values.dtype if several else values

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vectors = [builder.extract_value(arguments[2], i) for i in range(values.count)] if several else arguments[2:]
        for i, vector in enumerate(vectors):
            builder.store(vector, _address(context, builder, signature, arguments, lanes, i * lanes.count), align=1)

    return (types.void(array, offset, values), build) if lanes.dtype == array.dtype else None


@intrinsic
def spread(_: Any, value: Any, array: Any, sizing: Any) -> Any:
    """One number in all the lanes that `load` reads from this array."""
    lanes = _sized(array.dtype, sizing)

    def build(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return _as_lanes(context, builder, arguments[0], value, lanes)

    return lanes(value, array, sizing), build


@intrinsic
def where(_: Any, flags: Any, yes: Any, no: Any) -> Any:
    return yes(flags, yes, no), lambda _context, builder, _signature, arguments: builder.select(*arguments)


@intrinsic
def lower(_: Any, left: Any, right: Any) -> Any:
    return left(left, right), lambda _context, builder, _signature, arguments: _pick(builder, "<", *arguments)


@intrinsic
def higher(_: Any, left: Any, right: Any) -> Any:
    return left(left, right), lambda _context, builder, _signature, arguments: _pick(builder, ">", *arguments)


@intrinsic
def highest(_: Any, values: Any) -> Any:
    """The largest lane, found by folding the vector in halves."""

    def build(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        vector = arguments[0]
        while (half := vector.type.count // 2) >= 1:
            indices = ir.VectorType(ir.IntType(32), half)
            halves = [builder.shuffle_vector(vector, vector, indices(list(range(i, i + half)))) for i in (0, half)]
            vector = _pick(builder, ">", *halves)
        return builder.extract_element(vector, ir.IntType(32)(0))

    return values.dtype(values), build


@intrinsic
def bits(_: Any, flags: Any) -> Any:
    """The flags as an integer, with the first lane in the lowest bit."""

    def build(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.zext(builder.bitcast(arguments[0], ir.IntType(flags.count)), ir.IntType(64))

    return types.int64(flags), build


@intrinsic
def count_bits(_: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


def network(comparators: Sequence[tuple[int, int]]) -> Any:
    """A function of a tuple of vectors that, for each (i, j) in turn, moves each lane's lower value to i."""

    @intrinsic
    def apply(_: Any, rows: Any) -> Any:
        def build(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            vectors = [builder.extract_value(arguments[0], i) for i in range(rows.count)]
            for i, j in comparators:
                vectors[i], vectors[j] = (_pick(builder, symbol, vectors[i], vectors[j]) for symbol in "<>")
            return context.make_tuple(builder, rows, vectors)

        return rows(rows), build

    return apply


def _define(symbol: Any, build: Callable[[Any, Any, Any], Any], gives_flags: bool = False) -> None:
    @type_callable(symbol)
    def _result_type(_: Any) -> Any:
        def result_type(left: Any, right: Any) -> Any:
            if not isinstance(left, Lanes):
                return None
            return Lanes(types.boolean, left.count) if gives_flags else left

        return result_type

    @lower_builtin(symbol, Lanes, Lanes)
    @lower_builtin(symbol, Lanes, types.Number)
    def _lowered(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes, given = signature.args
        return build(builder, arguments[0], _as_lanes(context, builder, arguments[1], given, lanes))


def _add(builder: Any, left: Any, right: Any) -> Any:
    return builder.add(left, right) if isinstance(left.type.element, ir.IntType) else builder.fadd(left, right)


def _multiply(builder: Any, left: Any, right: Any) -> Any:
    if not isinstance(left.type.element, ir.IntType):
        return builder.fmul(left, right)
    width, count = left.type.element.width, left.type.count
    wide = ir.VectorType(ir.IntType(2 * width), count)
    product = builder.mul(builder.sext(left, wide), builder.sext(right, wide))
    return builder.trunc(builder.lshr(product, wide([width] * count)), left.type)


_define(operator.add, _add)
_define(operator.mul, _multiply)
_define(operator.and_, ir.IRBuilder.and_)
_define(operator.or_, ir.IRBuilder.or_)
_define(operator.lt, lambda builder, left, right: _compare(builder, "<", left, right), gives_flags=True)
_define(operator.ge, lambda builder, left, right: _compare(builder, ">=", left, right), gives_flags=True)
_define(operator.eq, lambda builder, left, right: _compare(builder, "==", left, right), gives_flags=True)
