"""Subword skip-gram, as in fastText: a word's input is the mean of its own row and its n-grams' rows, and
each of those rows gets the whole gradient."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.simd.jit import keep_loops_rolled, kernel, part
from wordkin.simd.rows import combine
from wordkin.training.engine.update import Gradients, Weights, prefetch_row, repeat_gradient
from wordkin.training.word2vec import negatives
from wordkin.training.word2vec.negatives import Workspace
from wordkin.training.word2vec.sampling import Sampler
from wordkin.training.word2vec.skipgram import pair_gradients


class Members(NamedTuple):
    """Word i is made of rows[bounds[i] : bounds[i + 1]], its own first."""

    bounds: NDArray[np.int64]
    rows: NDArray[np.int32]
    starts: NDArray[np.int64]
    """Where each of `rows` starts in the table."""
    shares: NDArray[np.float32]
    """One over each word's number of rows."""


@part
def compose(weights: Weights, members: Members, word: int, at: int) -> None:
    """Write the word's vector to the row that starts at `at`."""
    run = ((members.bounds[word], members.bounds[word + 1] - members.bounds[word], word, 0),)
    combine(weights.values, at, weights.values, members.starts, members.shares, run, weights.width, at)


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
        for i in range(first, last):
            following = words[i + 1]
            for start in members.starts[members.bounds[following] : members.bounds[following + 1]]:
                prefetch_row(weights, start)
            space.inputs[i] = space.own_rows[i - first]
            compose(weights, members, words[i], space.inputs[i])
        written, loss, predictions = pair_gradients(weights, space, (first, last, end, radius), gradients, entry)
        free = written
        for source in range(entry, written):
            word = gradients.rows[source]
            if word < space.vocabulary:
                for row in members.rows[members.bounds[word] + 1 : members.bounds[word + 1]]:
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


@kernel
def compose_all(weights: Weights, members: Members) -> None:
    """Replace each word's own row by its vector."""
    for word in range(len(members.shares)):
        compose(weights, members, word, word * weights.stride)
