"""Arithmetic on float32 rows that gives the same bits on every processor.

Arrays are flat and rows are named by the index of their first number. `width` is a row's length in groups
of LANES numbers; it is an ordinary argument, so one compilation serves every dimension.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir

from wordkin.simd.ir import FLOAT, INT, LONG, Code, cgutils, types
from wordkin.simd.jit import instruction

LANES = 8
TILE_COLUMNS = 4
_WIDEST_STRIP = 14  # AVX2 has 16 registers, and one holds the coefficient
_STRIP = 8  # fewer sums than this cannot hide the latency of a multiply-add
PLAN = 6  # numbers that describe one weighted sum: two runs of (first, count, place)
_WRITE_AHEAD = 4  # packed rows are written one after another
_WORDS = ir.VectorType(INT, LANES)

Pieces = list[tuple[int, int]]


@instruction
def dot_tile(_: Any, out: Any, places: Any, source: Any, pair: Any, rows: Any, at: Any, width: Any, soon: Any) -> Any:
    """out[places[i] + j] = source[pair[i]:] · source[rows[at + j]:], for 2 rows i and 4 columns j.

    Meanwhile prefetch the rows in the tuple `soon`.
    """

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        code = Code(context, builder)
        out_value, place_values, source_value, pair_values, rows_value, at, width, soon_values = arguments
        coming = [code.address(source, source_value, i) for i in cgutils.unpack_tuple(builder, soon_values)]
        lefts = [code.address(source, source_value, i) for i in cgutils.unpack_tuple(builder, pair_values)]
        columns = code.address(rows, rows_value, at)
        starts = [builder.load(builder.gep(columns, [LONG(j)])) for j in range(TILE_COLUMNS)]
        rights = [code.address(source, source_value, start) for start in starts]
        sums = [[code.variable(code.constant(0, LANES)) for _ in rights] for _ in lefts]
        with cgutils.for_range(builder, width) as loop:
            step = builder.mul(loop.index, LONG(LANES))
            for row in coming:
                code.prefetch(builder.gep(row, [step]))
            xs, ys = ([code.load(builder.gep(p, [step]), LANES) for p in side] for side in (lefts, rights))
            for x, slots in zip(xs, sums, strict=True):
                for y, slot in zip(ys, slots, strict=True):
                    code.accumulate(slot, x, y)

        def pair_sums(a: Any, b: Any, first: list[int], second: list[int]) -> Any:
            return builder.fadd(code.pick(a, first, b), code.pick(a, second, b))

        # These shuffles stay inside 128-bit halves, where they are cheap.
        interleaved = [0, 8, 1, 9, 4, 12, 5, 13], [2, 10, 3, 11, 6, 14, 7, 15]
        paired = [0, 1, 8, 9, 4, 5, 12, 13], [2, 3, 10, 11, 6, 7, 14, 15]
        for slots, place in zip(sums, cgutils.unpack_tuple(builder, place_values), strict=True):
            a, b, c, d = (builder.load(slot) for slot in slots)
            halves = pair_sums(pair_sums(a, b, *interleaved), pair_sums(c, d, *interleaved), *paired)
            code.store(code.fold(halves, TILE_COLUMNS), code.address(out, out_value, place))

    two = types.UniTuple(types.intp, 2)
    return types.void(out, two, source, two, rows, types.intp, types.intp, soon), generate


@instruction
def combine(_: Any, out: Any, source: Any, rows: Any, factors: Any, plans: Any, steps: Any, soon: Any) -> Any:
    """Write a batch of weighted sums of rows, one after another.

    `out` is (array, start, stride, width). If the array holds uint16, the rows are packed: see `_pack`.
    `plans` is (numbers, squares, count). Sum i has a run for each of the one or two `steps`, which is (first, size,
    place) from numbers[PLAN * i :] and adds factors[place + j * step] * source[rows[first + j]:] for j below size. A
    packed sum's squares are added to the LANES from squares[LANES * i], for `length`.
    `soon` is (starts, first, count): rows to prefetch meanwhile.
    """

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        code, zero = Code(context, builder), LONG(0)
        out_value, start, stride, width = cgutils.unpack_tuple(builder, arguments[0])
        numbers, squares, count = cgutils.unpack_tuple(builder, arguments[4])
        starts, first, coming = cgutils.unpack_tuple(builder, arguments[6])
        whole = zip((source, rows, factors, *plans.types[:2]), (*arguments[1:4], numbers, squares), strict=True)
        passed = [code.address(out[0], out_value, start), *(code.address(*array, zero) for array in whole)]
        passed += [code.address(soon[0], starts, first), coming, count, stride, width]
        passed += cgutils.unpack_tuple(builder, arguments[5])
        code.outline(f"combine.{len(steps)}.{out[0].dtype}", passed, _combine)

    index = types.intp
    return types.void(
        types.Tuple([out[0], index, index, index]), source, rows, factors, types.Tuple([*plans.types[:2], index]),
        types.UniTuple(index, len(steps)), types.Tuple([soon[0], index, index]),
    ), generate  # fmt: skip


def _combine(code: Code, *arguments: Any) -> None:
    """A strip of every sum, then the next strip: the sums share rows, and a strip of those fits the nearest cache."""
    out, source, rows, factors, plans, squares, soon, coming, count, stride, width, *steps = arguments
    builder = code.builder
    packed = out.type.pointee != FLOAT

    def strip(column: Any, pieces: Pieces) -> None:
        columns = builder.gep(source, [column])
        with cgutils.for_range(builder, count) as plan:
            target = builder.gep(out, [builder.add(builder.mul(plan.index, stride), column)])
            with cgutils.for_range_slice(builder, plan.index, coming, count) as (index, _):
                row = builder.gep(columns, [code.item(soon, index)])
                for skip, _ in pieces:
                    code.prefetch(row, skip)
            for skip, _ in pieces[::2] if packed else []:
                code.prefetch(builder.gep(target, [builder.mul(stride, LONG(_WRITE_AHEAD))]), skip, to_write=True)
            sums = [code.variable(code.constant(0, lanes)) for _, lanes in pieces]
            numbers = builder.gep(plans, [builder.mul(plan.index, LONG(PLAN))])
            for run, step in enumerate(steps):
                first, size, place = (code.item(numbers, LONG(3 * run + i)) for i in range(3))
                with cgutils.for_range(builder, size) as term:
                    factor = code.item(factors, builder.add(place, builder.mul(term.index, step)))
                    row = builder.gep(columns, [code.item(rows, builder.add(first, term.index))])
                    for slot, (skip, lanes) in zip(sums, pieces, strict=True):
                        code.accumulate(slot, code.splat(factor, lanes), code.load(row, lanes, skip))
            values = [builder.load(slot) for slot in sums]
            if packed:
                _add_squares(code, values, builder.gep(squares, [builder.mul(plan.index, LONG(LANES))]))
            for value, (skip, _) in zip(values, pieces, strict=True):
                code.store(_pack(code, value) if packed else value, target, skip)

    _in_strips(builder, width, strip)


def _add_squares(code: Code, values: list[Any], place: Any) -> None:
    sums = {LANES: code.variable(code.load(place, LANES)), 2 * LANES: code.variable(code.constant(0, 2 * LANES))}
    for value in values:
        code.accumulate(sums[value.type.count], value, value)
    narrow, wide = (code.builder.load(slot) for slot in sums.values())
    code.store(code.builder.fadd(narrow, code.fold(wide, LANES)), place)


@instruction
def length(_: Any, squares: Any, plan: Any) -> Any:
    """The length of a sum that `combine` has packed. Its squares are zero afterwards."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        code = Code(context, builder)
        place = code.address(squares, arguments[0], builder.mul(arguments[1], LONG(LANES)))
        total = code.total(code.load(place, LANES))
        code.store(code.constant(0, LANES), place)
        return code.call("llvm.sqrt.f32", FLOAT, total)

    return types.float32(squares, types.intp), generate


@instruction
def add_packed(_: Any, out: Any, at: Any, factor: Any, source: Any, start: Any, width: Any, soon: Any) -> Any:
    """out[at:] += factor * the packed row source[start:]. Meanwhile prefetch out[soon[0]:] and source[soon[1]:]."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        code = Code(context, builder)
        out_value, at, factor, source_value, start, width, soon = arguments
        next_at, next_start = cgutils.unpack_tuple(builder, soon)
        pointers = [code.address(out, out_value, index) for index in (at, next_at)]
        pointers += [code.address(source, source_value, index) for index in (start, next_start)]

        def strip(column: Any, pieces: Pieces) -> None:
            target, next_target, row, next_row = (builder.gep(pointer, [column]) for pointer in pointers)
            for skip, _ in pieces[::2]:
                code.prefetch(next_row, skip)
            for skip, lanes in pieces:
                code.prefetch(next_target, skip, to_write=True)
                step = _unpack(code, code.load(row, 2 * LANES, skip), lanes)
                code.store(
                    code.math("fma", code.splat(factor, lanes), step, code.load(target, lanes, skip)), target, skip
                )

        _in_strips(builder, width, strip)

    return types.void(
        out, types.intp, types.float32, source, types.intp, types.intp, types.UniTuple(types.intp, 2)
    ), generate


@instruction
def dot(_: Any, source: Any, first: Any, second: Any, width: Any) -> Any:
    """source[first:] · source[second:]."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        code = Code(context, builder)
        rows = [code.address(source, arguments[0], start) for start in arguments[1:3]]
        sums = {lanes: code.variable(code.constant(0, lanes)) for lanes in (LANES, 2 * LANES)}

        def strip(column: Any, pieces: Pieces) -> None:
            for skip, lanes in pieces:
                code.accumulate(sums[lanes], *(code.load(builder.gep(row, [column]), lanes, skip) for row in rows))

        _in_strips(builder, arguments[3], strip)
        narrow, wide = (builder.load(slot) for slot in sums.values())
        return code.total(builder.fadd(narrow, code.fold(wide, LANES)))

    return types.float32(source, types.intp, types.intp, types.intp), generate


@instruction
def exchange(_: Any, source: Any, starts: Any, factors: Any, width: Any) -> Any:
    """Add to each of two rows its factor times the other, as that was before."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        code = Code(context, builder)
        rows = [code.address(source, arguments[0], start) for start in cgutils.unpack_tuple(builder, arguments[1])]
        factor_values = cgutils.unpack_tuple(builder, arguments[2])

        def strip(column: Any, pieces: Pieces) -> None:
            places = [builder.gep(row, [column]) for row in rows]
            for skip, lanes in pieces:
                old = [code.load(place, lanes, skip) for place in places]
                for place, factor, own, other in zip(places, factor_values, old, old[::-1], strict=True):
                    code.store(code.math("fma", code.splat(factor, lanes), other, own), place, skip)

        _in_strips(builder, arguments[3], strip)

    return types.void(source, types.UniTuple(types.intp, 2), types.UniTuple(types.float32, 2), types.intp), generate


def _pack(code: Code, value: Any) -> Any:
    """Fit a piece in 32 bytes: lanes i and i + 8 keep their top 16 bits (bfloat16) and share 32.

    Gradients are far noisier than that, and moving them between cores is what a round waits for.
    """
    builder = code.builder
    if value.type.count > LANES:
        low, high = (builder.bitcast(code.pick(value, range(i, i + LANES)), _WORDS) for i in (0, LANES))
        value = builder.or_(builder.lshr(low, _WORDS([16] * LANES)), builder.and_(high, _WORDS([0xFFFF0000] * LANES)))
    return builder.bitcast(value, ir.VectorType(ir.IntType(16), 2 * LANES))


def _unpack(code: Code, packed: Any, lanes: int) -> Any:
    builder, floats, words = code.builder, ir.VectorType(FLOAT, LANES), code.builder.bitcast(packed, _WORDS)
    if lanes == LANES:
        return builder.bitcast(packed, floats)
    # Left in, the low half's bits would turn a row's padding into denormal numbers, which Intel's processors crawl on.
    low, high = builder.shl(words, _WORDS([16] * LANES)), builder.and_(words, _WORDS([0xFFFF0000] * LANES))
    return code.pick(builder.bitcast(low, floats), range(lanes), builder.bitcast(high, floats))


def _in_strips(builder: Any, width: Any, strip: Callable[[Any, Pieces], None]) -> None:
    """Cover `width` groups with unrolled strips: whole ones in a loop, then a jump to one of the right size.

    `strip` gets its first column and its pieces, as (offset, lanes); a piece is one cache line or half of one.
    """

    def emit(first_group: Any, groups: int) -> None:
        pieces = [(group * LANES, min(2, groups - group) * LANES) for group in range(0, groups, 2)]
        strip(builder.mul(first_group, LONG(LANES)), pieces)

    def jump(start: Any) -> None:
        switch = builder.switch(builder.sub(width, start), end)
        for groups in range(1, _WIDEST_STRIP + 1):
            case = builder.append_basic_block()
            switch.add_case(LONG(groups), case)
            builder.position_at_end(case)
            emit(start, groups)
            builder.branch(end)

    end = builder.append_basic_block()
    start = cgutils.alloca_once_value(builder, LONG(0))
    with builder.if_then(builder.icmp_signed(">", width, LONG(_WIDEST_STRIP)), likely=False):
        limit = builder.sub(width, LONG(_WIDEST_STRIP))
        with cgutils.for_range_slice(builder, LONG(0), limit, LONG(_STRIP)) as (group, _):
            emit(group, _STRIP)
            builder.store(builder.add(group, LONG(_STRIP)), start)
    jump(builder.load(start))
    builder.position_at_end(end)
