"""Negative sampling as skip-gram and CBOW share it.

word2vec draws fresh negatives for every prediction. Here a block of neighbouring words shares a few,
weighted so that the expected gradient is unchanged, and the work becomes small dense products.

Few negatives make a noisy gradient. Most of that noise is the gap between their mean row and the mean row
of all negatives, so a control variate removes it: the table keeps a running mean, and each gradient gets the
gap times a typical error. Its expectation is zero, and it is worth 1.5 points on analogies.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.simd.hashing import scramble
from wordkin.simd.jit import inline, keep_loops_rolled, part
from wordkin.simd.logistic import logistic_errors
from wordkin.simd.memory import aligned_zeros, among_eight, fill_eight, prefetch
from wordkin.simd.rows import LANES, TILE_COLUMNS, dot_tile
from wordkin.training.engine.sums import NO_RUN, Batch, Run, emit, plan_gradient, write_sums
from wordkin.training.engine.update import Gradients, Weights, prefetch_row
from wordkin.training.word2vec.sampling import Sampler, Windows, draw_negative, gather_windows

BLOCK = 32

Pair = tuple[int, int]
"""Where two rows start in the table."""


class Workspace(NamedTuple):
    """One thread's scratch arrays for a chunk."""

    vocabulary: int
    windows: Windows
    negatives: NDArray[np.int32]
    """For each block, `shared` words and an unused place, to match `outputs`."""
    negatives_learn: NDArray[np.bool_]
    inputs: NDArray[np.int64]
    """Where each token's input row starts in the table."""
    outputs: NDArray[np.int64]
    """The same for each block's negatives and gap and then, from len(negatives) on, the tokens' output rows."""
    scores: NDArray[np.float32]
    """A block's rows of shared + 1 scores, then the objective's own. Errors replace them."""
    signs: NDArray[np.float32]
    """How much each score counts: above zero for an observed pair, below for a negative."""
    gap_factors: NDArray[np.float32]
    batch: Batch
    scratch: int
    own_rows: NDArray[np.int64]
    """Where this thread's scratch rows start in the table: one for the gap, the others for the objective."""
    shared: int
    """How many negatives a block has: a multiple of TILE_COLUMNS."""
    share_weight: float
    """How many of word2vec's negatives each shared one stands for."""
    typical_error: float


def negative_entries(span: int, shared: int) -> int:
    """The most gradient rows that a chunk's negatives and running mean need."""
    return -(-span // BLOCK) * (shared + 1)


@inline
def own_scores_start(shared: int) -> int:
    return BLOCK * (shared + 1) + LANES  # `weigh_negatives` spills a little


def new_workspace(
    vocabulary: int, span: int, radius: int, negative: int, shared: int, own_scores: int, scratch: NDArray[np.int64]
) -> Workspace:
    drawn = negative_entries(span, shared)
    tokens = span + 4 * radius + 2 * BLOCK  # tiles and prefetches read past the end
    scores = own_scores_start(shared) + own_scores + LANES
    return Workspace(
        vocabulary=vocabulary,
        windows=Windows.zeros(tokens),
        negatives=np.zeros(drawn + LANES, np.int32),
        negatives_learn=np.zeros(drawn, np.bool_),
        inputs=np.zeros(tokens, np.int64),
        outputs=np.zeros(drawn + LANES + shared + tokens, np.int64),
        scores=aligned_zeros(scores, np.float32),
        signs=aligned_zeros(scores, np.float32),
        gap_factors=np.array([1 / shared] * shared + [-1], np.float32),
        batch=Batch.zeros(tokens + shared),
        scratch=int(scratch[0]),
        own_rows=scratch[1:],
        shared=shared,
        share_weight=negative / shared,
        typical_error=0.75 / (negative + 1),
    )


@part
def load_chunk(weights: Weights, sampler: Sampler, chunk: int, space: Workspace) -> tuple[int, int, int, int]:
    """Draw the chunk's windows and negatives and locate their rows. Returns what `gather_windows` does."""
    keep_loops_rolled()
    vocabulary, stride, places = space.vocabulary, weights.stride, len(space.negatives)
    _prefetch_draws(sampler, chunk, places)
    first, last, end, radius = gather_windows(sampler, chunk, space.windows)
    for i in range(end):
        start = space.windows.words[i] * stride
        space.inputs[i], space.outputs[np.uint64(places + i)] = start, start + vocabulary * stride
    for drawn in range(0, -((first - last) // BLOCK) * (space.shared + 1), space.shared + 1):
        for j in range(drawn, drawn + space.shared):
            word, space.negatives_learn[np.uint64(j)] = draw_negative(sampler, chunk * places + j)
            space.negatives[np.uint64(j)], space.outputs[np.uint64(j)] = word, (vocabulary + word) * stride
            prefetch(weights.values, (vocabulary + word) * stride)
    for i in range(end):  # so that their pages are looked up together
        prefetch(weights.values, space.inputs[i])
        prefetch(weights.values, space.inputs[i] + vocabulary * stride)
    for j in range(space.shared):
        prefetch_row(weights, space.outputs[j])
    for i in range(min(first + BLOCK + radius, end)):
        prefetch_row(weights, space.inputs[i])
        prefetch_row(weights, space.inputs[i] + vocabulary * stride)
    return first, last, end, radius


@inline
def _prefetch_draws(sampler: Sampler, chunk: int, places: int) -> None:
    """What `gather_windows` and `draw_negative` will look up."""
    for position in range(chunk * sampler.span - 16, (chunk + 1) * sampler.span + 16, 16):
        prefetch(sampler.ids, position)
    for j in range(places - LANES):
        share = scramble(sampler.noise_key, chunk * places + j) >> np.uint64(32)
        prefetch(sampler.noise, 2 * np.int64(share * np.uint64(len(sampler.noise)) >> np.uint64(32)))


@inline
def measure_gap(weights: Weights, space: Workspace, drawn: int, gradients: Gradients, entry: int) -> int:
    """Put the gap of the block's negatives, which start at `drawn`, after them. It is also the mean's gradient."""
    mean_row, last = 2 * space.vocabulary, np.uint64(drawn + space.shared)
    space.outputs[last] = mean_row * weights.stride
    batch, outputs = space.batch, space.outputs
    plan_gradient(batch, 0, mean_row, True, (drawn, space.shared + 1, 0), NO_RUN)
    write_sums(weights, space.scratch, batch, 1, outputs, space.gap_factors, (1,), (outputs, 0, 0))
    entry = emit(weights, gradients, entry, batch, 1, outputs, space.gap_factors, (1,), (outputs, 0, 0))
    space.outputs[last] = space.scratch
    return entry


@inline
def score_negatives(
    weights: Weights, space: Workspace, pair: Pair, row: int, drawn: int, next_pair: Pair, next_outputs: Pair
) -> None:
    """Score two hidden rows, the block's `row`-th and the next, against the block's negatives."""
    step = space.shared + 1
    for j in range(0, space.shared, TILE_COLUMNS):
        places = row * step + j, (row + 1) * step + j
        soon = next_pair if j else next_outputs
        dot_tile(space.scores, places, weights.values, pair, space.outputs, drawn + j, weights.width, soon)


@inline
def weigh_negatives(space: Workspace, row: int, predictions: int) -> None:
    sign = np.float32(-predictions * space.share_weight)
    at = row * (space.shared + 1)
    for j in range(0, space.shared, LANES):
        fill_eight(space.signs, at + j, sign)  # what spills into the next row is overwritten in its turn
    space.signs[np.uint64(at + space.shared)] = 0


@inline
def skip_target(space: Workspace, drawn: int, target: int, rows: tuple[int, int], own_row: int) -> None:
    """A negative equal to the word being predicted does not count, for the range of rows that predict it."""
    for group in range(0, space.shared, LANES):
        if among_eight(space.negatives, drawn + group, target):
            drawn_words = space.negatives[drawn : drawn + space.shared]
            _discount(space.signs, drawn_words, group, target, rows, own_row, np.float32(space.share_weight))


@part
def _discount(
    signs: NDArray[np.float32], words: NDArray[np.int32], group: int,
    target: int, rows: tuple[int, int], own_row: int, weight: np.float32,
) -> None:  # fmt: skip
    keep_loops_rolled()
    for j in range(group, min(group + LANES, len(words))):
        if words[j] == target:
            for row in range(*rows):
                if row != own_row:
                    at = row * (len(words) + 1) + j
                    signs[at] = min(signs[at] + weight, np.float32(0))


@inline
def negative_errors(space: Workspace) -> float:
    """Turn the block's scores against its negatives into errors, and return their loss."""
    return logistic_errors(space.scores, space.signs, 0, BLOCK * (space.shared + 1))  # type: ignore[no-any-return]


@inline
def negatives_run(space: Workspace, row: int, drawn: int, predictions: int) -> Run:
    """The negatives' part of the gradient of the block's `row`-th hidden row, as a run over `outputs`."""
    at = row * (space.shared + 1)
    space.scores[np.uint64(at + space.shared)] = predictions * space.share_weight * space.shared * space.typical_error
    return drawn, space.shared + 1, at


@inline
def emit_negatives(
    weights: Weights, space: Workspace, hidden: NDArray[np.int64], rows: tuple[int, int], drawn: int,
    gradients: Gradients, entry: int,
) -> int:  # fmt: skip
    """Record the gradients of the block's negatives. Its hidden rows start at hidden[rows[0] : rows[1]]."""
    step, count = space.shared + 1, 0
    for j in range(space.shared):
        at, run = np.uint64(drawn + j), (rows[0], rows[1] - rows[0], j)
        row = space.vocabulary + space.negatives[at]
        count = plan_gradient(space.batch, count, row, space.negatives_learn[at], run, NO_RUN)
    soon = space.outputs, drawn + step, space.shared
    return emit(weights, gradients, entry, space.batch, count, hidden, space.scores, (step,), soon)
