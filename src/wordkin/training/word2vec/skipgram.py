"""Skip-gram: each word predicts every word in its window."""

from typing import NamedTuple

import numpy as np

from wordkin.simd.jit import inline, keep_loops_rolled, part
from wordkin.simd.logistic import logistic_errors
from wordkin.simd.memory import fill_eight
from wordkin.simd.rows import LANES, TILE_COLUMNS, dot_tile
from wordkin.training.engine.update import Gradients, Weights, emit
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
            dot_tile(space.scores, (at, at + band), weights.values, pair, space.outputs, column, weights.width)
        negatives.score_negatives(weights, space, pair, i - start, drawn)

    for at in range(region, region + size, LANES):
        fill_eight(space.signs, at, 0)
    predictions = 0
    for i in range(start, start + BLOCK):
        left, right = (low[np.uint64(i)], high[np.uint64(i)]) if i < stop else (i, i + 1)
        for c in range(left, right):
            space.signs[np.uint64(origin + i * band + c)] = 1
        space.signs[np.uint64(origin + i * band + i)] = 0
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
    inputs, outputs, scores = space.inputs, space.outputs, space.scores
    contexts, band = len(space.negatives), _band(radius)
    # Token i's score for token c is at origin + i * band + c: a band of the full matrix, with no gaps.
    origin = negatives.own_scores_start(space.shared) + radius - first * (band + 1)
    loss, predictions, drawn, settled = 0.0, 0, 0, 0
    for start in range(first, last if radius > 0 else first, BLOCK):
        stop = min(start + BLOCK, last)
        block_loss, block_predictions = _block_errors(weights, space, start, stop, drawn, radius, origin)
        loss, predictions = loss + block_loss, predictions + block_predictions
        entry = negatives.measure_gap(weights, space, drawn, gradients, entry)
        for i in range(start, stop):
            at = np.uint64(i)
            window = contexts + low[at], high[at] - low[at], origin + i * band + low[at], 1
            runs = window, negatives.negatives_run(space, i - start, drawn, high[at] - low[at] - 1)
            soon = inputs[np.uint64(i + BLOCK)]
            entry = emit(weights, gradients, entry, words[at], learns[at], outputs, scores, runs, soon)
        entry = negatives.emit_negatives(weights, space, inputs, (start, stop), drawn, gradients, entry)
        # An output row's gradient waits until every token that predicts it has its errors.
        ready = end if stop == last else max(stop - radius, settled)
        for c in range(settled, ready):
            at = np.uint64(c)
            left, row = max(low[at], first), space.vocabulary + words[at]
            run = ((left, min(high[at], last) - left, origin + left * band + c, band),)
            soon = outputs[np.uint64(contexts + c + 2 * radius + BLOCK)]
            entry = emit(weights, gradients, entry, row, learns[at], inputs, scores, run, soon)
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
