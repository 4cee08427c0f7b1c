"""Scores one tile of a table's rows for every query.

A query combines the cosines of three probes. Each probe's cosines with the tile are computed once and stay in
the cache, so a query costs a few operations for a row, whatever the dimension.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.simd.ir import FLOAT, LONG, Code, cgutils, types
from wordkin.simd.jit import inline, instruction, kernel

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]

TILE = 512
PANEL = 16  # a panel of rows by a band of probes fills 12 of AVX2's 16 registers with sums
BAND = 6
_PIECE = 64
SUM, PRODUCT, PAIR_DISTANCE, CLASSIFIED = range(4)
EXCLUDED, ALLOWED = range(2)

_ONE, _TWO, _TINY = np.float32(1), np.float32(2), np.float32(1e-6)
_MUL_SHIFT = np.float32(1 + 2 * 0.001)  # Levy and Goldberg's ε, on the scale of 1 + cos


class Queries(NamedTuple):
    formula: int
    probes: Ints
    """Three for each query: see `_score`."""
    shifts: Floats
    banned: Ints
    """The three words, by label, that each query may not return when inputs are excluded."""
    bars: Floats
    """Rows that score this much are counted."""


class Leaders(NamedTuple):
    """The best row so far for each query, under EXCLUDED and under ALLOWED, and how many rows reached its bar."""

    scores: Floats
    rows: Ints
    reached: Ints


@inline
def _score(formula: int, toward: Any, away: Any, start: Any, shift: Any) -> Any:
    if formula == SUM:
        return toward - away + start
    if formula == PRODUCT:
        return (_ONE + toward) * (_ONE + start) / (_MUL_SHIFT + away)
    if formula == PAIR_DISTANCE:
        return (toward - away + shift) / np.sqrt(max(_TWO - _TWO * start, _TINY))
    return start / (_ONE + np.exp(-toward - shift))


@instruction
def _multiply(_: Any, out: Any, at: Any, probes: Any, band: Any, panels: Any, panel: Any, dim: Any) -> Any:
    """A BAND × PANEL block of dot products. Each is summed in order, so every processor gives the same bits."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        code = Code(context, builder)
        target, left, right = (
            code.address(kind, *arguments[i : i + 2]) for i, kind in ((0, out), (2, probes), (4, panels))
        )
        dim = arguments[6]
        lefts = [builder.gep(left, [builder.mul(dim, LONG(i))]) for i in range(BAND)]
        sums = [code.variable(code.constant(0, PANEL)) for _ in lefts]
        with cgutils.for_range(builder, dim) as loop:
            column = code.load(builder.gep(right, [builder.mul(loop.index, LONG(PANEL))]), PANEL)
            for slot, probe in zip(sums, lefts, strict=True):
                code.accumulate(slot, code.splat(builder.load(builder.gep(probe, [loop.index])), PANEL), column)
        for i, slot in enumerate(sums):
            code.store(builder.load(slot), target, i * TILE)

    return types.void(out, types.intp, probes, types.intp, panels, types.intp, types.intp), generate


@instruction
def _fma(_: Any, left: Any, right: Any, total: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return Code(context, builder).call("llvm.fma.f32", FLOAT, *arguments)

    return types.float32(left, right, total), generate


@kernel
def fill_cosines(cosines: Floats, probes: Floats, panels: Floats) -> None:
    """`panels` holds the tile's unit rows with shape (TILE / PANEL, dim, PANEL)."""
    dim = probes.shape[1]
    for band in range(0, len(probes), BAND):
        for column in range(0, TILE, PANEL):
            _multiply(cosines, band * TILE + column, probes, band * dim, panels, column * dim, dim)


@kernel
def score_chosen(out: Floats, queries: Queries, probes: Floats, owners: Ints, units: Floats, chosen: Ints) -> None:
    """out[i] = the score of units[chosen[i]] for query owners[i], to the bit as `scan_tile` finds it."""
    for i in range(len(out)):
        query, unit = owners[i], units[chosen[i]]
        three = queries.probes[query]
        first, second, third = probes[three[0]], probes[three[1]], probes[three[2]]
        toward = away = start = np.float32(0)
        for k in range(len(unit)):
            toward = _fma(first[k], unit[k], toward)
            away = _fma(second[k], unit[k], away)
            start = _fma(third[k], unit[k], start)
        out[i] = _score(queries.formula, toward, away, start, queries.shifts[query])


@inline
def _count(formula: int, three: Any, first: int, size: int, shift: Any, best: Any, bar: Any) -> Any:
    """How many rows beat `best` and how many reach `bar`. Unlike a maximum, counts vectorise without fast-math."""
    better = reached = np.int32(0)
    for j in range(size):
        at = np.uint64(first + j)
        score = _score(formula, three[0][at], three[1][at], three[2][at], shift)
        better = np.int32(better + np.int32(score > best))
        reached = np.int32(reached + np.int32(score >= bar))
    return better, reached


@inline
def _survey(formula: int, three: Any, first: int, size: int, shift: Any, best: Any, bar: Any) -> Any:
    """A loop of its own for each formula, so that none has a branch inside."""
    if formula == SUM:
        return _count(SUM, three, first, size, shift, best, bar)
    if formula == PRODUCT:
        return _count(PRODUCT, three, first, size, shift, best, bar)
    if formula == PAIR_DISTANCE:
        return _count(PAIR_DISTANCE, three, first, size, shift, best, bar)
    return _count(CLASSIFIED, three, first, size, shift, best, bar)


@kernel
def scan_tile(
    leaders: Leaders, queries: Queries, cosines: Floats, highs: Floats, lows: Floats, labels: Ints, first_row: int
) -> None:
    """Tiles must come in rising order, and then a tie goes to the earlier row. A row of NaN never counts."""
    formula = queries.formula
    for query in range(len(queries.probes)):
        toward, away, start = queries.probes[query, 0], queries.probes[query, 1], queries.probes[query, 2]
        shift, bar, best = queries.shifts[query], queries.bars[query], leaders.scores[query, EXCLUDED]
        if formula <= PRODUCT:  # these rise with two cosines and fall with the third
            ceiling = _score(formula, highs[toward], lows[away], highs[start], shift)
            if ceiling <= best and ceiling < bar:
                continue
        three = cosines[toward], cosines[away], cosines[start]
        better, reached = _survey(formula, three, 0, TILE, shift, best, bar)
        leaders.reached[query] += reached
        for piece in range(0, TILE if better else 0, _PIECE):
            if not _survey(formula, three, piece, _PIECE, shift, best, bar)[0]:
                continue
            for j in range(piece, piece + _PIECE):
                score = _score(formula, three[0][j], three[1][j], three[2][j], shift)
                if score > best:
                    row, banned = first_row + j, queries.banned[query]
                    if score > leaders.scores[query, ALLOWED]:
                        leaders.scores[query, ALLOWED], leaders.rows[query, ALLOWED] = score, row
                    if labels[row] != banned[0] and labels[row] != banned[1] and labels[row] != banned[2]:
                        best = score
                        leaders.scores[query, EXCLUDED], leaders.rows[query, EXCLUDED] = score, row
