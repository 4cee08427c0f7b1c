"""Subword skip-gram, as in fastText: a word's input is the mean of its own row and its n-grams' rows, and
each of those rows gets the whole gradient. The commonest n-grams get it only now and then."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.simd.hashing import scramble
from wordkin.simd.jit import inline, keep_loops_rolled, kernel, part
from wordkin.simd.memory import prefetch
from wordkin.training.engine.sums import NO_RUN, Batch, plan_sum, write_sums
from wordkin.training.engine.update import Gradients, Weights, repeat_gradient
from wordkin.training.word2vec import negatives
from wordkin.training.word2vec.negatives import Workspace
from wordkin.training.word2vec.sampling import Sampler, chances_of
from wordkin.training.word2vec.skipgram import pair_gradients


class Members(NamedTuple):
    """Word i is made of rows[bounds[i] : bounds[i + 1]], its own first and its commonest n-gram last."""

    bounds: NDArray[np.int64]
    rows: NDArray[np.int32]
    starts: NDArray[np.int64]
    """Where each of `rows` starts in the table."""
    shares: NDArray[np.float32]
    """One over each word's number of rows."""
    first_row: int
    learn: NDArray[np.uint64]
    """For the n-grams' rows, from `first_row` on, the chances out of 2^32 that a gradient reaches them."""


@part
def compose(weights: Weights, members: Members, batch: Batch, word: int, at: int) -> None:
    """Write the word's vector to the row that starts at `at`."""
    plan_sum(batch, 0, (members.bounds[word], members.bounds[word + 1] - members.bounds[word], word), NO_RUN)
    write_sums(weights, at, batch, 1, members.starts, members.shares, (0,), (members.starts, 0, 0))


@inline
def _prefetch_members(members: Members, words: NDArray[np.int32]) -> None:
    for word in words:
        prefetch(members.bounds, word)
    for word in words:
        for at in range(members.bounds[word], members.bounds[word + 1] + 7, 8):
            prefetch(members.starts, at)
            prefetch(members.rows, at)


class Subword(NamedTuple):
    sampler: Sampler
    members: Members

    @staticmethod
    @part
    def chunk_gradients(
        objective: "Subword", weights: Weights, space: Workspace, chunk: int, gradients: Gradients, entry: int
    ) -> tuple[int, float, int]:
        keep_loops_rolled()
        first, last, end, radius = negatives.load_chunk(weights, objective.sampler, chunk, space)
        members, words = objective.members, space.windows.words
        _prefetch_members(members, words[first:last])
        for i in range(first, last):
            following = words[i + 1]
            for start in members.starts[members.bounds[following] : members.bounds[following + 1]]:
                prefetch(weights.values, start)
            space.inputs[i] = space.own_rows[i - first]
            compose(weights, members, space.batch, words[i], space.inputs[i])
        written, loss, predictions = pair_gradients(weights, space, (first, last, end, radius), gradients, entry)
        free, key = written, scramble(objective.sampler.keep_key, ~chunk)
        for source in range(entry, written):
            word = gradients.rows[source]
            if word < space.vocabulary:
                luck, key = key >> np.uint64(32), scramble(key, 1)
                for row in members.rows[members.bounds[word] + 1 : members.bounds[word + 1]]:
                    if luck >= chances_of(members.learn, row - members.first_row):
                        break
                    free = repeat_gradient(gradients, source, free, row)
        return free, loss, predictions


@kernel
def most_members_in_chunk(ids: NDArray[np.int32], span: int, bounds: NDArray[np.int64]) -> int:
    most = 0
    for start in range(0, len(ids), span):
        total = 0
        for word in ids[start : start + span]:
            total += bounds[word + 1] - bounds[word] if word >= 0 else 0
        most = max(most, total)
    return most


def compose_all(weights: Weights, members: Members) -> None:
    """Replace each word's own row by its vector."""
    _compose_all(weights, members, Batch.zeros(1))


@kernel
def _compose_all(weights: Weights, members: Members, batch: Batch) -> None:
    for word in range(len(members.shares)):
        compose(weights, members, batch, word, word * weights.stride)
