"""Tests 64 bytes at once."""

from typing import Any

from llvmlite import ir

from wordkin.simd.ir import LONG, Code, types
from wordkin.simd.jit import instruction

WINDOW = 64


@instruction
def bytes_between(_: Any, array: Any, index: Any, low: Any, high: Any) -> Any:
    """An int64 whose bit i says whether low <= array[index + i] <= high."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        code = Code(context, builder)
        window = code.load(code.address(array, *arguments[:2]), WINDOW)
        least, most = (code.splat(builder.trunc(bound, ir.IntType(8)), WINDOW) for bound in arguments[2:])
        return builder.bitcast(builder.icmp_unsigned("<=", builder.sub(window, least), builder.sub(most, least)), LONG)

    return types.int64(array, types.intp, types.intp, types.intp), generate
