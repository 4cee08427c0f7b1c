"""The inner loop of the narrow screen: products of one-byte codes, summed in 16 bits.

A panel holds PANEL rows, interleaved two numbers at a time as the processor's multiply-and-add-pairs wants them,
each code with 128 added. A query holds, for each segment, the sum that undoes those 128s and then its pairs of
codes; each such 16-bit entry stands twice, because repeating 32 bits across a register is free.
"""

from typing import Any

from llvmlite import ir

from wordkin.simd.ir import FLOAT, INT, LONG, Code, cgutils, types
from wordkin.simd.jit import instruction

PANEL = 32
GROUP = 4  # queries that share each load of a panel: more are no faster, and their sums spill from AVX2's registers
TERMS = 3  # for each query: its scale, the factor for a row's error, and the least that a bound must reach
_LANES = 16
_AHEAD = 2048
_SHORTS, _BYTES = ir.VectorType(ir.IntType(16), _LANES), ir.VectorType(ir.IntType(8), 2 * _LANES)


def _screen_for(count: int) -> Any:
    """An instruction that sets, for `count` queries from `query` on, a bit of `masks` for each row that may matter."""

    def declare(_: Any, arrays: Any, places: Any) -> Any:
        def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
            code = Code(context, builder)
            values = cgutils.unpack_tuple(builder, arguments[0])
            codes, scales, errors, queries, terms, masks = (
                code.address(kind, value, LONG(0)) for kind, value in zip(arrays, values, strict=True)
            )
            row, query, segments, length, shift = cgutils.unpack_tuple(builder, arguments[1])
            panel = builder.gep(codes, [builder.mul(row, builder.mul(builder.shl(segments, LONG(1)), length))])
            entries = builder.mul(segments, builder.add(length, LONG(1)))
            numbers = [builder.add(query, LONG(i)) for i in range(count)]
            starts = [builder.gep(queries, [builder.mul(number, entries)]) for number in numbers]
            totals = _sum_segments(code, panel, starts, segments, length, shift)
            scale, error = (code.load(builder.gep(array, [row]), PANEL) for array in (scales, errors))
            for i, (number, total) in enumerate(zip(numbers, totals, strict=True)):
                mine = builder.gep(terms, [builder.mul(number, LONG(TERMS))])
                a, b, least = (code.splat(builder.load(builder.gep(mine, [LONG(j)])), PANEL) for j in range(TERMS))
                estimate = builder.fmul(builder.sitofp(total, ir.VectorType(FLOAT, PANEL)), scale)
                bound = builder.fadd(builder.fmul(estimate, a), builder.fmul(error, b))
                reached = builder.bitcast(builder.fcmp_ordered(">=", bound, least), INT)
                builder.store(reached, builder.gep(masks, [LONG(i)]))

        return types.void(arrays, types.UniTuple(types.intp, 5)), generate

    return instruction(declare)


screen_one, screen_group = _screen_for(1), _screen_for(GROUP)


def _sum_segments(code: Code, panel: Any, starts: list[Any], segments: Any, length: Any, shift: Any) -> list[Any]:
    """For each query and row, the total over segments of (the segment's product >> shift) + 1."""
    builder = code.builder

    def entry(start: Any, place: Any) -> Any:
        return code.splat(builder.load(builder.gep(start, [place])), _LANES // 2)

    bits, first = (code.splat(builder.trunc(value, ir.IntType(16)), _LANES) for value in (shift, segments))
    totals = [[code.variable(first) for _ in range(2)] for _ in starts]
    with cgutils.for_range(builder, segments) as segment:
        place = builder.mul(segment.index, builder.add(length, LONG(1)))
        sums = [[code.variable(builder.bitcast(entry(start, place), _SHORTS)) for _ in range(2)] for start in starts]
        with cgutils.for_range(builder, length) as pair:
            number = builder.add(builder.mul(segment.index, length), pair.index)
            line = builder.gep(panel, [builder.mul(number, LONG(2 * PANEL))])
            if len(starts) == 1:
                code.prefetch(line, _AHEAD)
            halves = [code.load(line, 2 * _LANES, skip) for skip in (0, 2 * _LANES)]
            for start, slots in zip(starts, sums, strict=True):
                query = builder.bitcast(entry(start, builder.add(place, builder.add(pair.index, LONG(1)))), _BYTES)
                for half, slot in zip(halves, slots, strict=True):
                    builder.store(builder.add(builder.load(slot), _pair_products(code, half, query)), slot)
        for slots, kept in zip(sums, totals, strict=True):
            for slot, total in zip(slots, kept, strict=True):
                builder.store(builder.add(builder.load(total), builder.ashr(builder.load(slot), bits)), total)
    return [code.pick(builder.load(low), range(PANEL), builder.load(high)) for low, high in totals]


def _pair_products(code: Code, unsigned: Any, signed: Any) -> Any:
    if "+avx2" in code.context.codegen().magic_tuple()[2]:
        return code.call("llvm.x86.avx2.pmadd.ub.sw", _SHORTS, unsigned, signed)
    builder, eight = code.builder, _SHORTS([8] * _LANES)
    left, right = builder.bitcast(unsigned, _SHORTS), builder.bitcast(signed, _SHORTS)
    low = builder.mul(builder.and_(left, _SHORTS([255] * _LANES)), builder.ashr(builder.shl(right, eight), eight))
    return builder.add(low, builder.mul(builder.lshr(left, eight), builder.ashr(right, eight)))


@instruction
def loose_sum(_: Any, total: Any, term: Any) -> Any:
    """total + term, in an order that the compiler may change so as to vectorise the loop."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.fadd(*arguments, flags=["reassoc"])

    return types.float64(types.float64, types.float64), generate
