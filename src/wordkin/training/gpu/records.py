"""Chunks as the GPU reads them: a row of int32 for each, filled by the sampler that the processor trains with."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.simd.jit import kernel
from wordkin.training.word2vec.negatives import BLOCK, Workspace, negative_entries
from wordkin.training.word2vec.sampling import Sampler, Windows, draw_negative, gather_windows

FIRST, LAST, END, RADIUS, RATE, TOKENS = range(6)
"""A record starts with what `gather_windows` returns, then the round's rate as float32, then the tokens."""
NONE = -2
"""A token or negative is 2 * word, plus 1 if its rows learn. This one is no word."""


class Layout(NamedTuple):
    """Where a record's later parts start, and where it ends."""

    negatives: int
    """For each block, its shared negatives and then their running mean, as the word after the last."""
    reaches: int
    """For each token, how far its window goes to the left, plus 65,536 times how far to the right."""
    size: int

    @classmethod
    def of(cls, span: int, window: int, shared: int) -> "Layout":
        tokens, drawn = span + 2 * window, negative_entries(span, shared)
        return cls(TOKENS + tokens, TOKENS + tokens + drawn, TOKENS + 2 * tokens + drawn)


def fill_records(
    sampler: Sampler, space: Workspace, chunks: NDArray[np.int64], rates: NDArray[np.float64], layout: Layout,
    records: NDArray[np.int32],
) -> None:  # fmt: skip
    """`rates` has one for each chunk, and any further records become empty chunks. `space` is only measured."""
    records[len(chunks) :] = 0
    records[: len(chunks), RATE].view(np.float32)[:] = rates
    _fill(sampler, chunks, space.shared, len(space.negatives), Windows.zeros(layout.negatives), layout, records)


@kernel
def _fill(
    sampler: Sampler, chunks: NDArray[np.int64], shared: int, draws: int, windows: Windows, layout: Layout,
    records: NDArray[np.int32],
) -> None:  # fmt: skip
    for number, chunk in enumerate(chunks):
        first, last, end, radius = gather_windows(sampler, chunk, windows)
        last = last if radius > 0 else first
        record = records[number]
        record[FIRST], record[LAST], record[END], record[RADIUS] = first, last, end, radius
        tokens, negatives, reaches = record[TOKENS:], record[layout.negatives :], record[layout.reaches :]
        for i in range(layout.reaches - TOKENS):
            tokens[i] = NONE
        for i in range(end):
            tokens[i] = 2 * windows.words[i] + windows.learns[i]
            reaches[i] = i - windows.low[i] + ((windows.high[i] - 1 - i) << 16)
        for drawn in range(0, -((first - last) // BLOCK) * (shared + 1), shared + 1):
            for j in range(drawn, drawn + shared):
                word, learns = draw_negative(sampler, chunk * draws + j)
                negatives[np.uint64(j)] = 2 * word + learns
            negatives[drawn + shared] = 2 * len(sampler.noise) + 1
