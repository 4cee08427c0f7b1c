# mypy: disable-error-code="untyped-decorator, no-untyped-def, no-untyped-call"
"""The two halves of a round, in Triton. It reads annotations as its own, so only constants have them.

A program takes one block of neighbouring words, and its work is small matrix products in half precision. Gradients
are summed as fixed-point integers: their sum, unlike that of floats, is the same in any order, so atomic adds give
the same bits on every run.
"""

import triton
import triton.language as tl

from wordkin.training.engine import rounds
from wordkin.training.gpu import records
from wordkin.training.word2vec import negatives

_BLOCK, _REACH, _NONE = tl.constexpr(negatives.BLOCK), tl.constexpr(rounds.REACH), tl.constexpr(records.NONE)
_FIRST, _LAST, _END = tl.constexpr(records.FIRST), tl.constexpr(records.LAST), tl.constexpr(records.END)
_RADIUS, _RATE, _TOKENS = tl.constexpr(records.RADIUS), tl.constexpr(records.RATE), tl.constexpr(records.TOKENS)
_ONE = tl.constexpr(2.0**26)  # in fixed point; 64 bits then hold sums up to 10^11
_TILE = tl.constexpr(16)  # rows; 32 and 64 spill registers, and are slower
# Triton would compile again for each of these that is 1 or a multiple of 16. Knowing that `sums_stride` is one would
# also give each thread two neighbouring sums, which halves the speed of the atomic adds.
_PLAIN_NUMBERS = "round_number", "vocabulary", "dim", "sums_stride", "negatives_at", "reaches_at", "record_size"


@triton.jit(do_not_specialize=_PLAIN_NUMBERS)
def add_gradients(
    halves, sums, travel, chunks, round_number, negatives_at, reaches_at, record_size, vocabulary, stride,
    sums_stride, dim, tallies, share_weight, gap_weight, SHARED: tl.constexpr, CBOW: tl.constexpr, WIDTH: tl.constexpr,
):  # fmt: skip
    """The grid is a round's chunks by their blocks. `halves` is the table in half precision.

    In the matrices of scores and signs, a column belongs to one of the block's own tokens.
    """
    chunk, block = round_number * tl.num_programs(0) + tl.program_id(0), tl.program_id(1)
    record, tally = chunks + chunk * record_size, tallies + 2 * (chunk * tl.num_programs(1) + block)
    start, radius = tl.load(record + _FIRST) + block * _BLOCK, tl.load(record + _RADIUS)
    stop = tl.minimum(start + _BLOCK, tl.load(record + _LAST))
    left, right = tl.maximum(start - radius, 0), tl.minimum(stop + radius, tl.load(record + _END))
    if start >= stop:
        tl.store(tally + tl.arange(0, 2), 0.0)
        return
    centres = start + tl.arange(0, _BLOCK)
    own = tl.load(record + _TOKENS + centres, centres < stop, _NONE)
    reach = tl.load(record + reaches_at + centres, centres < stop, 0)
    neighbours = (reach & 0xFFFF) + (reach >> 16)
    if CBOW:
        predictions, share = tl.minimum(neighbours, 1), 1.0 / tl.maximum(neighbours, 1)
        total = tl.zeros((_BLOCK, WIDTH), tl.float32)
        for at in range(left, right, _TILE):
            rows = _rows(halves, _tile(record + _TOKENS, at, right), 0, stride, WIDTH)
            total = tl.dot(tl.trans(_near(at, centres, reach)), rows, total)
        hidden = (total * share[:, None]).to(tl.float16)
    else:
        predictions, hidden = neighbours, _rows(halves, own, 0, stride, WIDTH)

    pull, losses = tl.zeros((_BLOCK, WIDTH), tl.float32), tl.zeros((_TILE, _BLOCK), tl.float32)
    gap = tl.zeros((_TILE, WIDTH), tl.float32)  # in every row
    for first in range(0, SHARED + 1, _TILE):
        drawn, j = _tile(record + negatives_at + block * (SHARED + 1), first, SHARED + 1), first + tl.arange(0, _TILE)
        outputs = _rows(halves, drawn, vocabulary, stride, WIDTH)
        # A negative does not count against a prediction of that very word.
        if CBOW:
            hits = tl.where(_same(drawn, own), predictions[None, :], 0).to(tl.float32)
        else:
            hits = tl.zeros((_TILE, _BLOCK), tl.float32)
            for at in range(left, right, _TILE):
                same = _same(drawn, _tile(record + _TOKENS, at, right))
                hits = tl.dot(same.to(tl.float16), _near(at, centres, reach), hits)
        signs = tl.where(j[:, None] < SHARED, (hits - predictions[None, :]) * share_weight, 0.0)
        errors, losses = _errors(hidden, outputs, signs, losses)
        # The gap times SHARED has whole factors, which half precision holds exactly.
        factors = tl.where(j == SHARED, -SHARED, 1).to(tl.float32)
        corrected = errors + factors[:, None] * (predictions * gap_weight)[None, :]
        pull = tl.dot(tl.trans(corrected.to(tl.float16)), outputs, pull)
        gap = tl.dot(tl.broadcast_to(factors[None, :], _TILE, _TILE).to(tl.float16), outputs, gap)
        pushes = tl.where(j[:, None] == SHARED, gap / SHARED, tl.dot(errors.to(tl.float16), hidden))
        _emit(sums, travel, drawn, vocabulary, pushes, sums_stride, dim)

    first_target, last_target = (start, stop) if CBOW else (left, right)
    for at in range(first_target, last_target, _TILE):
        targets = _tile(record + _TOKENS, at, last_target)
        outputs = _rows(halves, targets, vocabulary, stride, WIDTH)
        if CBOW:
            signs = tl.where((at + tl.arange(0, _TILE))[:, None] == centres[None, :], predictions[None, :], 0)
        else:
            signs = _near(at, centres, reach)
        errors, losses = _errors(hidden, outputs, signs.to(tl.float32), losses)
        pull = tl.dot(tl.trans(errors.to(tl.float16)), outputs, pull)
        _emit(sums, travel, targets, vocabulary, tl.dot(errors.to(tl.float16), hidden), sums_stride, dim)

    if CBOW:
        shares = (pull * share[:, None]).to(tl.float16)
        for at in range(left, right, _TILE):
            inputs = _tile(record + _TOKENS, at, right)
            _emit(sums, travel, inputs, 0, tl.dot(_near(at, centres, reach), shares), sums_stride, dim)
    else:
        _emit(sums, travel, own, 0, pull, sums_stride, dim)
    tl.store(tally, tl.sum(losses))
    tl.store(tally + 1, tl.sum(predictions).to(tl.float32))


@triton.jit
def _tile(tokens, at, end):
    positions = at + tl.arange(0, _TILE)
    return tl.load(tokens + positions, positions < end, _NONE)


@triton.jit
def _near(at, centres, reach):
    """1 where a token of the tile is in a centre's window."""
    distance = (at + tl.arange(0, _TILE))[:, None] - centres[None, :]
    near = (distance >= -(reach & 0xFFFF)[None, :]) & (distance <= (reach >> 16)[None, :]) & (distance != 0)
    return near.to(tl.float16)


@triton.jit
def _same(tokens, others):
    return (tokens[:, None] >> 1) == (others[None, :] >> 1)


@triton.jit
def _rows(halves, tokens, first_row, stride, WIDTH: tl.constexpr):
    columns = tl.arange(0, WIDTH)[None, :]
    starts = (first_row + (tokens >> 1)).to(tl.int64)[:, None] * stride
    return tl.load(halves + starts + columns, (tokens >= 0)[:, None] & (columns < stride), 0.0)


@triton.jit
def _errors(hidden, outputs, signs, losses):
    """As `logistic_errors`."""
    scores = tl.dot(outputs, tl.trans(hidden))
    margins = tl.where(signs < 0, -scores, scores)
    small = tl.exp(-tl.abs(margins))
    losses += tl.abs(signs) * (tl.log(1 + small) + tl.maximum(-margins, 0.0))
    return signs * tl.where(margins < 0, 1.0, small) / (1 + small), losses


@triton.jit
def _emit(sums, travel, tokens, first_row, gradients, sums_stride, dim):
    """Add each learning token's gradient, and its length, to those of its row."""
    rows, learns, columns = first_row + (tokens >> 1), (tokens & 1) == 1, tl.arange(0, gradients.shape[1])[None, :]
    numbers = sums + rows.to(tl.int64)[:, None] * sums_stride + columns
    tl.atomic_add(numbers, (gradients * _ONE).to(tl.int64), learns[:, None] & (columns < dim), sem="relaxed")
    lengths = (tl.sqrt(tl.sum(gradients * gradients, 1)) * _ONE).to(tl.int64)
    tl.atomic_add(travel + rows, lengths + 1, learns, sem="relaxed")


@triton.jit(do_not_specialize=_PLAIN_NUMBERS)
def apply_gradients(
    halves, sums, travel, chunks, round_number, negatives_at, reaches_at, record_size, vocabulary, stride,
    table, pace, WIDTH: tl.constexpr, ROWS: tl.constexpr,
):  # fmt: skip
    """Move rows as the processor's `apply_gradients` does, and clear their sums.

    The grid is a round's chunks by the rows that a record names: each token's and negative's output, then each
    token's input. Many name the same row, and the one that takes its travel moves it.
    """
    record = chunks + (round_number * tl.num_programs(0) + tl.program_id(0)) * record_size
    places, columns = _TOKENS + tl.program_id(1) * ROWS + tl.arange(0, ROWS), tl.arange(0, WIDTH)[None, :]
    is_input = places >= reaches_at
    places = tl.where(is_input, places - reaches_at + _TOKENS, places)
    tokens = tl.load(record + places, ~is_input | (places < negatives_at), _NONE)
    rows, learns = (tokens >> 1) + tl.where(is_input, 0, vocabulary), (tokens & 1) == 1
    rates = tl.load(record + _RATE).to(tl.float32, bitcast=True) * tl.load(pace + rows, learns, 0.0)
    lengths = tl.where(learns, tl.atomic_xchg(travel + rows, 0, learns, sem="relaxed"), 0)
    steps = tl.minimum(rates / _ONE, _REACH / tl.maximum(lengths, 1).to(tl.float32))
    numbers, taken = rows.to(tl.int64)[:, None] * stride + columns, (lengths > 0)[:, None] & (columns < stride)
    moved = tl.load(table + numbers, taken) + steps[:, None] * tl.load(sums + numbers, taken).to(tl.float32)
    tl.debug_barrier()  # Triton does not promise that the thread which clears a sum is the one that read it
    tl.store(table + numbers, moved, taken)
    tl.store(halves + numbers, moved.to(tl.float16), taken)
    tl.store(sums + numbers, 0, taken)
