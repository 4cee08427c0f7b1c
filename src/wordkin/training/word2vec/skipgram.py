"""Skip-gram: each word predicts every word in its window."""

from typing import NamedTuple

import numpy as np

from wordkin.simd.jit import inline, keep_loops_rolled, part
from wordkin.simd.logistic import logistic_errors
from wordkin.simd.memory import mark_eight
from wordkin.simd.rows import LANES, TILE_COLUMNS, dot_tile
from wordkin.training.engine.sums import NO_RUN, emit, plan_gradient
from wordkin.training.engine.update import Gradients, Weights
from wordkin.training.word2vec import negatives
from wordkin.training.word2vec.negatives import BLOCK, Workspace
from wordkin.training.word2vec.sampling import Sampler

_DRAWS_FOR_EACH_SHARED = 3.75  # at the defaults, 8 shared negatives match the quality of word2vec's 30 a word
_MOST_SHARED = 64


@inline
def _band(radius: int) -> int:
    """How many tokens the windows of two neighbours span, in whole tiles."""
    return -(-(2 * radius + 2) // TILE_COLUMNS) * TILE_COLUMNS


@part
def _block_errors(
    weights: Weights, space: Workspace, start: int, stop: int, drawn: int, radius: int, origin: int
) -> tuple[float, int]:
    """Leave the errors of tokens `start` to `stop` in the scores. Returns their loss and number of predictions."""
    keep_loops_rolled()
    words, low, high = space.windows.words, space.windows.low, space.windows.high
    band, contexts = _band(radius), len(space.negatives)
    region, size = origin + start * (band + 1) - radius, BLOCK * (band + 1)
    for i in range(start, stop, 2):
        pair = space.inputs[np.uint64(i)], space.inputs[np.uint64(i + 1)]
        for c in range(i - radius, i - radius + band, TILE_COLUMNS):
            at, column = origin + i * band + c, contexts + max(c, -TILE_COLUMNS)
            dot_tile(space.scores, (at, at + band), weights.values, pair, space.outputs, column, weights.width, ())
        next_pair = space.inputs[np.uint64(i + 2)], space.inputs[np.uint64(i + 3)]
        beyond = contexts + i - radius + band
        next_outputs = space.outputs[np.uint64(beyond)], space.outputs[np.uint64(beyond + 1)]
        negatives.score_negatives(weights, space, pair, i - start, drawn, next_pair, next_outputs)

    predictions = 0
    for i in range(start, start + BLOCK):
        left, right = (low[np.uint64(i)], high[np.uint64(i)]) if i < stop else (i, i + 1)
        for c in range(i - radius, i - radius + band + 1, LANES):  # what spills over is overwritten in its turn
            mark_eight(space.signs, origin + i * band + c, left - c, right - c, i - c)
        negatives.weigh_negatives(space, i - start, right - left - 1)
        predictions += right - left - 1
    for c in range(low[start], high[stop - 1]):
        predictors = max(low[np.uint64(c)], start) - start, min(high[np.uint64(c)], stop) - start
        negatives.skip_target(space, drawn, words[np.uint64(c)], predictors, c - start)
    return negatives.negative_errors(space) + logistic_errors(space.scores, space.signs, region, size), predictions


@part
def pair_gradients(
    weights: Weights, space: Workspace, chunk: tuple[int, int, int, int], gradients: Gradients, entry: int
) -> tuple[int, float, int]:
    """The gradients of a chunk that `load_chunk` has loaded and described."""
    keep_loops_rolled()
    first, last, end, radius = chunk
    words, learns, _, low, high = space.windows
    inputs, outputs, scores, batch = space.inputs, space.outputs, space.scores, space.batch
    contexts, band = len(space.negatives), _band(radius)
    # Token i's score for token c is at origin + i * band + c: a band of the full matrix, with no gaps.
    origin = negatives.own_scores_start(space.shared) + radius - first * (band + 1)
    loss, predictions, drawn, settled = 0.0, 0, 0, 0
    for start in range(first, last if radius > 0 else first, BLOCK):
        stop = min(start + BLOCK, last)
        block_loss, block_predictions = _block_errors(weights, space, start, stop, drawn, radius, origin)
        loss, predictions = loss + block_loss, predictions + block_predictions
        entry = negatives.measure_gap(weights, space, drawn, gradients, entry)
        count = 0
        for i in range(start, stop):
            at = np.uint64(i)
            window = contexts + low[at], high[at] - low[at], origin + i * band + low[at]
            noise = negatives.negatives_run(space, i - start, drawn, high[at] - low[at] - 1)
            count = plan_gradient(batch, count, words[at], learns[at], window, noise)
        soon = outputs, contexts + stop + radius, min(end - stop - radius, BLOCK)
        entry = emit(weights, gradients, entry, batch, count, outputs, scores, (1, 1), soon)
        entry = negatives.emit_negatives(weights, space, inputs, (start, stop), drawn, gradients, entry)
        # An output row's gradient waits until every token that predicts it has its errors.
        ready, count = end if stop == last else max(stop - radius, settled), 0
        for c in range(settled, ready):
            at = np.uint64(c)
            left = max(low[at], first)
            run = left, min(high[at], last) - left, origin + left * band + c
            count = plan_gradient(batch, count, space.vocabulary + words[at], learns[at], run, NO_RUN)
        soon = inputs, stop, min(last - stop, BLOCK)
        entry = emit(weights, gradients, entry, batch, count, inputs, scores, (band,), soon)
        settled, drawn = ready, drawn + space.shared + 1
    return entry, loss, predictions


class SkipGram(NamedTuple):
    sampler: Sampler

    @staticmethod
    @part
    def chunk_gradients(
        objective: "SkipGram", weights: Weights, space: Workspace, chunk: int, gradients: Gradients, entry: int
    ) -> tuple[int, float, int]:
        loaded = negatives.load_chunk(weights, objective.sampler, chunk, space)
        return pair_gradients(weights, space, loaded, gradients, entry)

    @staticmethod
    def shared_negatives(negative: int, mean_window: float) -> float:
        """A word with more predictions needs more negatives for the same noise."""
        return max(min(negative * mean_window / _DRAWS_FOR_EACH_SHARED, _MOST_SHARED), negative)

    @staticmethod
    def own_scores(span: int, radius: int) -> int:
        return (span + BLOCK) * (2 * radius + 2 + TILE_COLUMNS)
