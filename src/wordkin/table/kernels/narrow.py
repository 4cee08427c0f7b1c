"""A copy of the table with one byte for each number, which bounds cosines from a quarter of the memory traffic.

A unit row u is held as scale × codes + e, and a unit query q as integers / 32767 + f. Integer sums are exact, so by
Cauchy-Schwarz the estimate of u·q is off by at most |e| + |f| (1 + |e|). Each row's |e| is measured, and
|f| <= √dim / 65534.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray

from wordkin.machine import usable_threads
from wordkin.simd.ir import FLOAT, INT, LONG, Code
from wordkin.simd.jit import instruction, kernel
from wordkin.table.matrix import spans
from wordkin.table.parallel import in_order

_PANEL = 16  # rows that lie interleaved, two numbers at a time, as the processor's multiply-and-add-pairs wants them
_GROUP = 6  # queries that share each load of a panel: their sums take 12 of AVX2's 16 registers
_QUERY_SCALE = 32767
_LARGEST_SUM = 2**31 - 1
_CACHED_CODES = 1 << 17  # bytes
_THREAD_CODES = 1 << 23  # a shorter scan is over before a thread has started
_AHEAD = 2048


class NarrowScreen:
    def __init__(self, vectors: NDArray[np.float32]) -> None:
        rows, dim = vectors.shape
        padded, self._width = -(-rows // _PANEL) * _PANEL, dim + dim % 2
        self._codes = np.zeros(padded * self._width, np.int8)
        self._scales, self._errors = np.zeros(padded, np.float32), np.zeros(padded, np.float32)
        query_error = math.sqrt(dim) / (2 * _QUERY_SCALE)
        levels = min(127, int(_LARGEST_SUM / (_QUERY_SCALE * (1 + query_error) * math.sqrt(dim))))

        def encode(span: slice) -> None:
            scratch, outputs = np.zeros(self._width, np.int8), (self._codes, self._scales, self._errors)
            _encode(vectors, span.start, span.stop, levels, query_error, scratch, *outputs)

        list(in_order(encode, spans(rows, dim, 1 << 22), usable_threads(None)))
        self.slack = 2 * np.maximum(self._errors, 0)

    def bounds(self, directions: NDArray[np.float64], start: int, stop: int) -> NDArray[np.float32]:
        queries = np.zeros((len(directions), self._width), np.int16)
        queries[:, : directions.shape[1]] = np.rint(directions * _QUERY_SCALE)
        panels = -(-(stop - start) // _PANEL)
        out = np.empty((len(queries), panels * _PANEL), np.float32)
        step = max(1, _CACHED_CODES // (_PANEL * self._width)) * _PANEL

        def scan(span: slice) -> None:
            rows = span.start * _PANEL, span.stop * _PANEL
            _scan(self._codes, self._scales, self._errors, queries.view(np.int32), start, *rows, step, out)

        threads = min(usable_threads(None), 1 + (stop - start) * self._width // _THREAD_CODES)
        list(in_order(scan, spans(panels, 1, -(-panels // threads)), threads))
        return out[:, : stop - start]


@instruction
def _reordered_sum(_: Any, total: Any, term: Any) -> Any:
    """total + term, which the compiler may vectorise. The bound allows for any order."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.fadd(*arguments, flags=["reassoc"])

    return types.float64(types.float64, types.float64), generate


@kernel
def _encode(
    vectors: NDArray[np.float32],
    start: int,
    stop: int,
    levels: int,
    query_error: float,
    scratch: NDArray[np.int8],
    codes: NDArray[np.int8],
    scales: NDArray[np.float32],
    errors: NDArray[np.float32],
) -> None:
    pairs, packed = scratch.view(np.int16), codes.view(np.int16)
    for row in range(start, stop):
        vector, squares, top = vectors[row], 0.0, np.int32(0)
        bits = vector.view(np.int32)  # sizes compare as their bits do, and integer maxima vectorise
        for column in range(len(vector)):
            squares = _reordered_sum(squares, np.float64(vector[column]) * np.float64(vector[column]))
            top = max(top, np.int32(bits[column] & 0x7FFFFFFF))
        if squares == 0:
            errors[row] = -np.inf
            continue
        factor, residue = levels / np.float64(np.int32(top).view(np.float32)), 0.0
        for column in range(len(vector)):
            scaled = vector[column] * factor
            code = np.rint(scaled)
            scratch[column] = np.int32(code)
            residue = _reordered_sum(residue, (scaled - code) * (scaled - code))
        first = (row - row % _PANEL) * len(pairs) + row % _PANEL
        for pair in range(len(pairs)):
            packed[np.uint64(first + pair * _PANEL)] = pairs[pair]
        scale = 1 / (factor * math.sqrt(squares))
        error = math.sqrt(residue) * scale
        scales[row] = scale / _QUERY_SCALE
        errors[row] = error + query_error * (1 + error) + 2e-6  # the last term covers float32 rounding


def _bounds_for(count: int) -> Any:
    """An instruction that bounds the panel at `row` for `count` queries from `query` on, into out[query:, column:]."""

    def declare(_: Any, codes: Any, scales: Any, errors: Any, queries: Any, out: Any, places: Any) -> Any:
        def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
            code = Code(context, builder)
            row, query, column, pairs, stride = cgutils.unpack_tuple(builder, arguments[5])
            panel = code.address(codes, arguments[0], builder.mul(row, builder.shl(pairs, LONG(1))))
            numbers = [builder.add(query, LONG(i)) for i in range(count)]
            starts = [code.address(queries, arguments[3], builder.mul(number, pairs)) for number in numbers]
            sums = [code.variable(code.constant(0, _PANEL, INT)) for _ in starts]
            wide, halves = ir.VectorType(INT, 2 * _PANEL), ir.VectorType(ir.IntType(16), 2 * _PANEL)
            with cgutils.for_range(builder, pairs) as loop:
                place = builder.gep(panel, [builder.mul(loop.index, LONG(2 * _PANEL))])
                if count == 1:
                    code.prefetch(place, _AHEAD)
                values = builder.sext(code.load(place, 2 * _PANEL), wide)
                for start, slot in zip(starts, sums, strict=True):
                    pair = code.splat(builder.load(builder.gep(start, [loop.index])), _PANEL)
                    products = builder.mul(values, builder.sext(builder.bitcast(pair, halves), wide))
                    both = builder.add(*(code.pick(products, range(i, 2 * _PANEL, 2)) for i in (0, 1)))
                    builder.store(builder.add(builder.load(slot), both), slot)
            scale = code.load(code.address(scales, arguments[1], row), _PANEL)
            error = code.load(code.address(errors, arguments[2], row), _PANEL)
            for number, slot in zip(numbers, sums, strict=True):
                total = builder.sitofp(builder.load(slot), ir.VectorType(FLOAT, _PANEL))
                target = code.address(out, arguments[4], builder.add(builder.mul(number, stride), column))
                code.store(builder.fadd(builder.fmul(total, scale), error), target)

        return types.void(codes, scales, errors, queries, out, types.UniTuple(types.intp, 5)), generate

    return instruction(declare)


_bound_one, _bound_group = _bounds_for(1), _bounds_for(_GROUP)


@kernel
def _scan(
    codes: NDArray[np.int8],
    scales: NDArray[np.float32],
    errors: NDArray[np.float32],
    queries: NDArray[np.int32],
    first_row: int,
    start: int,
    stop: int,
    step: int,
    out: NDArray[np.float32],
) -> None:
    """Fill out[:, start:stop]. Every query passes over `step` rows while they are in the cache."""
    count, pairs = queries.shape
    for block in range(start, stop, step):
        query = 0
        while query < count:
            grouped = query + _GROUP <= count
            for column in range(block, min(block + step, stop), _PANEL):
                places = (first_row + column, query, column, pairs, out.shape[1])
                if grouped:
                    _bound_group(codes, scales, errors, queries, out, places)
                else:
                    _bound_one(codes, scales, errors, queries, out, places)
            query += _GROUP if grouped else 1
