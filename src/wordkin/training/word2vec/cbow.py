"""CBOW: the mean of a window predicts the word at its centre.

word2vec and gensim hand every word in the window the whole gradient of that mean. Here each gets its true
share (İrsoy, Benton and Stratos 2021), which is why the default rate is higher.
"""

from typing import NamedTuple

import numpy as np

from wordkin.simd.jit import inline, keep_loops_rolled, part
from wordkin.simd.logistic import logistic_errors
from wordkin.simd.memory import fill_eight
from wordkin.simd.rows import TILE_COLUMNS, dot_tile
from wordkin.training.engine.sums import NO_RUN, emit, plan_gradient, plan_sum, write_sums
from wordkin.training.engine.update import Gradients, Weights
from wordkin.training.word2vec import negatives
from wordkin.training.word2vec.negatives import BLOCK, Workspace
from wordkin.training.word2vec.sampling import Sampler

_TARGET_SCORES = BLOCK * TILE_COLUMNS


@inline
def _target_score(space: Workspace, row: int) -> int:
    """Where the block's `row`-th mean has its score for its own word: on the diagonal of a tile."""
    return negatives.own_scores_start(space.shared) + row * TILE_COLUMNS + row % 2


@inline
def _shares(space: Workspace) -> int:
    """Where the scores hold, for each token, one over the number of words in its window."""
    return negatives.own_scores_start(space.shared) + _TARGET_SCORES


@part
def _block_errors(
    weights: Weights, space: Workspace, start: int, stop: int, last: int, drawn: int
) -> tuple[float, int]:
    """Put the window means of tokens `start` to `stop` in the first own rows, and their errors in the scores."""
    keep_loops_rolled()
    words, low, high = space.windows.words, space.windows.low, space.windows.high
    table, means, scores = weights.values, space.own_rows, space.scores
    region, targets = negatives.own_scores_start(space.shared), len(space.negatives)
    for i in range(start, stop):
        left, right, share = low[np.uint64(i)], high[np.uint64(i)], _shares(space) + i
        scores[np.uint64(share)] = np.float32(1) / np.float32(max(right - left - 1, 1))
        plan_sum(space.batch, i - start, (left, i - left, share), (i + 1, right - i - 1, share))
    soon = space.outputs, targets + start + BLOCK, min(last - stop, BLOCK)
    write_sums(weights, means[0], space.batch, stop - start, space.inputs, scores, (0, 0), soon)
    for row in range(0, stop - start, 2):
        pair, at = (means[np.uint64(row)], means[np.uint64(row + 1)]), region + row * TILE_COLUMNS
        target = targets + start + row
        dot_tile(scores, (at, at + TILE_COLUMNS), table, pair, space.outputs, target, weights.width, ())
        next_pair = pair[0] + 2 * weights.stride, pair[1] + 2 * weights.stride
        next_outputs = space.outputs[np.uint64(target + 4)], space.outputs[np.uint64(target + 5)]
        negatives.score_negatives(weights, space, pair, row, drawn, next_pair, next_outputs)

    for row in range(0, BLOCK, 2):
        fill_eight(space.signs, region + row * TILE_COLUMNS, 0)
    predictions = 0
    for row in range(BLOCK):
        i = start + row
        predicts = int(i < stop and high[i] - low[i] > 1)
        space.signs[np.uint64(_target_score(space, row))] = predicts
        negatives.weigh_negatives(space, row, predicts)
        negatives.skip_target(space, drawn, words[i], (row, row + predicts), -1)
        predictions += predicts
    return negatives.negative_errors(space) + logistic_errors(scores, space.signs, region, _TARGET_SCORES), predictions


class Cbow(NamedTuple):
    sampler: Sampler

    @staticmethod
    @part
    def chunk_gradients(
        objective: "Cbow", weights: Weights, space: Workspace, chunk: int, gradients: Gradients, entry: int
    ) -> tuple[int, float, int]:
        keep_loops_rolled()
        first, last, end, radius = negatives.load_chunk(weights, objective.sampler, chunk, space)
        words, learns, _, low, high = space.windows
        outputs, scores, own, batch = space.outputs, space.scores, space.own_rows, space.batch
        targets = len(space.negatives)
        pulls = BLOCK - first  # own[pulls + i] holds the gradient of token i's window mean
        loss, predictions, drawn, settled = 0.0, 0, 0, 0
        for start in range(first, last if radius > 0 else first, BLOCK):
            stop = min(start + BLOCK, last)
            block_loss, block_predictions = _block_errors(weights, space, start, stop, last, drawn)
            loss, predictions = loss + block_loss, predictions + block_predictions
            entry = negatives.measure_gap(weights, space, drawn, gradients, entry)
            for i in range(start, stop):
                row, predicts = i - start, int(high[np.uint64(i)] - low[np.uint64(i)] > 1)
                noise = negatives.negatives_run(space, row, drawn, predicts)
                plan_sum(batch, row, (targets + i, 1, _target_score(space, row)), noise)
            soon = space.inputs, stop + radius, min(end - stop - radius, BLOCK)
            write_sums(weights, own[pulls + start], batch, stop - start, outputs, scores, (1, 1), soon)
            count, nothing = 0, (own, 0, 0)
            for i in range(start, stop):
                at, run = np.uint64(i), (i - start, 1, _target_score(space, i - start))
                count = plan_gradient(batch, count, space.vocabulary + words[at], learns[at], run, NO_RUN)
            entry = emit(weights, gradients, entry, batch, count, own, scores, (1,), nothing)
            entry = negatives.emit_negatives(weights, space, own, (0, stop - start), drawn, gradients, entry)
            # An input row's gradient waits until every window that holds it has its own.
            ready, count = end if stop == last else max(stop - radius, settled), 0
            for c in range(settled, ready):
                at = np.uint64(c)
                left, right = max(low[at], first), min(high[at], last)
                after = max(c + 1, left)
                earlier = pulls + left, max(min(c, right) - left, 0), _shares(space) + left
                later = pulls + after, max(right - after, 0), _shares(space) + after
                count = plan_gradient(batch, count, words[at], learns[at], earlier, later)
            entry = emit(weights, gradients, entry, batch, count, own, scores, (1, 1), nothing)
            settled, drawn = ready, drawn + space.shared + 1
        return entry, loss, predictions

    @staticmethod
    def shared_negatives(negative: int, mean_window: float) -> float:
        """Four would be enough for each mean, but too few output rows would be drawn for the same quality."""
        return max(negative, 8)

    @staticmethod
    def own_scores(span: int, radius: int) -> int:
        return _TARGET_SCORES + span + radius
