"""Memory operations that Numba lacks: prefetching, atomics, unaligned words and aligned allocation."""

from typing import Any

import numpy as np
from llvmlite import ir
from numpy.typing import DTypeLike, NDArray

from wordkin.simd.ir import INT, LONG, Code, types
from wordkin.simd.jit import instruction

CACHE_LINE = 64


def aligned_zeros(count: int, dtype: DTypeLike) -> NDArray[Any]:
    """A flat array that starts on a cache line."""
    size = count * np.dtype(dtype).itemsize
    room = np.zeros(size + CACHE_LINE, np.uint8)
    start = -room.ctypes.data % CACHE_LINE
    return room[start : start + size].view(dtype)


@instruction
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start loading array[index] into the cache. Any index is safe."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        code = Code(context, builder)
        code.prefetch(code.address(array, *arguments))

    return types.void(array, types.intp), generate


@instruction
def prefetch_to_write(_: Any, array: Any, index: Any) -> Any:
    """Start taking the cache line of array[index] away from other cores."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        code = Code(context, builder)
        code.prefetch(code.address(array, *arguments), to_write=True)

    return types.void(array, types.intp), generate


@instruction
def load_eight_bytes(_: Any, array: Any, index: Any) -> Any:
    """array[index : index + 8] of a byte array, as one little-endian number."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        pointer = Code(context, builder).address(array, *arguments)
        return builder.load(builder.bitcast(pointer, LONG.as_pointer()), align=1)

    return types.uint64(array, types.intp), generate


@instruction
def among_eight(_: Any, array: Any, index: Any, value: Any) -> Any:
    """Whether `value` is in array[index : index + 8]."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        code = Code(context, builder)
        lanes = code.load(code.address(array, *arguments[:2]), 8)
        equal = builder.bitcast(builder.icmp_signed("==", lanes, code.splat(arguments[2], 8)), ir.IntType(8))
        return builder.icmp_unsigned("!=", equal, equal.type(0))

    return types.boolean(array, types.intp, array.dtype), generate


@instruction
def fill_eight(_: Any, array: Any, index: Any, value: Any) -> Any:
    """array[index : index + 8] = value."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        code = Code(context, builder)
        code.store(code.splat(arguments[2], 8), code.address(array, *arguments[:2]))

    return types.void(array, types.intp, array.dtype), generate


@instruction
def copy_four(_: Any, array: Any, index: Any, source: Any, start: Any) -> Any:
    """array[index : index + 4] = source[start : start + 4]."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        code = Code(context, builder)
        code.store(code.load(code.address(source, *arguments[2:]), 4), code.address(array, *arguments[:2]))

    return types.void(array, types.intp, source, types.intp), generate


@instruction
def mark_eight(_: Any, array: Any, index: Any, low: Any, high: Any, left_out: Any) -> Any:
    """array[index + j] = low <= j < high and j != left_out, for j below 8, in a float32 array."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        code, lanes = Code(context, builder), ir.VectorType(INT, 8)(list(range(8)))
        tests = zip((">=", "<", "!="), arguments[2:], strict=True)
        first, second, third = (builder.icmp_signed(test, lanes, code.splat(value, 8)) for test, value in tests)
        marks = builder.select(builder.and_(builder.and_(first, second), third), *map(code.constant, (1, 0), (8, 8)))
        code.store(marks, code.address(array, *arguments[:2]))

    return types.void(array, types.intp, types.int32, types.int32, types.int32), generate


@instruction
def lowest_bit(_: Any, bits: Any) -> Any:
    """The position of the lowest set bit of a number that is not zero."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(1))

    return types.intp(types.uint64), generate


@instruction
def atomic_read(_: Any, array: Any, index: Any) -> Any:
    """Read an int64, and see everything that was written before it."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.load_atomic(Code(context, builder).address(array, *arguments), "acquire", 8)

    return types.int64(array, types.intp), generate


@instruction
def atomic_add(_: Any, array: Any, index: Any, amount: Any) -> Any:
    """Add to an int64, publish everything that this thread wrote before, and return the old value."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.atomic_rmw("add", Code(context, builder).address(array, *arguments[:2]), arguments[2], "acq_rel")

    return types.int64(array, types.intp, types.int64), generate


@instruction
def atomic_replace(_: Any, array: Any, index: Any, old: Any, new: Any) -> Any:
    """Set an int64 to `new` if it still holds `old`, and say whether it did."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        pointer = Code(context, builder).address(array, *arguments[:2])
        return builder.extract_value(builder.cmpxchg(pointer, *arguments[2:], "acq_rel", "acquire"), 1)

    return types.boolean(array, types.intp, types.int64, types.int64), generate
