"""Distance-weighted co-occurrence counts, made a block of rows at a time and spilled to disk.

Words are dealt into blocks like cards, so every block has its share of frequent and rare ones. The matrix is
symmetric, and a cell is counted once, in the row of its rarer word. Weights are integers: their sums do not
depend on how the corpus was divided, and so neither does the result on --memory.
"""

import functools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.parallel import in_order
from wordkin.progress import Progress, Reporter
from wordkin.scratch import Scratch
from wordkin.simd.jit import inline, keep_loops_rolled, kernel
from wordkin.simd.memory import prefetch
from wordkin.text.corpus import Corpus

ONE = 2**28  # the weight of two neighbours
_ROWS_IN_BLOCK = 600  # a tile's four sets of rows then take about a megabyte at 100 dimensions
_MOST_BLOCKS = 512
MOST_WORDS = _MOST_BLOCKS << 16
USUAL_MEMORY = 1_200_000_000
_BYTES_FOR_TOKEN = 64  # of a segment: its IDs and positions, and the cells that its blocks yield meanwhile
_BUFFER = 1 << 18  # cells
_AHEAD = 8

Pairs = NDArray[np.int64]
"""Rows of (key, weight). A key has the column's block, the row's place in its block and the column's, 16 bits each."""


class _Segment(NamedTuple):
    ids: NDArray[np.int32]
    start: int
    positions: NDArray[np.int32]
    """From `start`, grouped by word."""
    ends: NDArray[np.int64]
    """Where each word's group ends."""
    weights: NDArray[np.int64]
    """By distance."""
    blocks: int


def block_count(words: int) -> int:
    """Even, so that blocks pair off."""
    return min(2 * (words // (2 * _ROWS_IN_BLOCK) + 1), _MOST_BLOCKS)


def count_blocks(corpus: Corpus, window: int, memory: int, threads: int, report: Reporter) -> Iterator[Pairs]:
    """Each block's cells in order of key. Uses about `memory` bytes."""
    words, size = len(corpus.words), len(corpus.ids)
    blocks, length = block_count(words), min(max(memory // _BYTES_FOR_TOKEN, 1), 2**30)
    distances = np.arange(1, min(window, corpus.longest_line) + 1)
    weights = (ONE + distances // 2) // distances
    places: list[list[tuple[int, int]]] = [[] for _ in range(blocks)]

    with Scratch("the co-occurrence counts") as spill:
        for start in range(0, size, length):
            stop = min(start + length, size)
            segment = _Segment(
                corpus.ids, start, np.empty(stop - start, np.int32), np.zeros(words, np.int64), weights, blocks
            )
            _group_positions(segment)
            _count_block(segment, words)  # no row: only compiles, here where Ctrl-C is heard
            for block, pairs in enumerate(in_order(functools.partial(_count_block, segment), range(blocks), threads)):
                places[block].append((spill.append(pairs), pairs.size))
                report(Progress("counting", start + (stop - start) * (block + 1) // blocks, size))
            spill.foresee(stop / size)
            corpus.mapped.release_pages(above=memory // 4)
        parts = (np.concatenate([spill.read(*place, np.int64) for place in of_block]) for of_block in places)
        for done, pairs in enumerate(in_order(_merged, parts, threads), 1):
            yield pairs
            report(Progress("merging", done, blocks, "blocks"))


def _merged(parts: NDArray[np.int64]) -> Pairs:
    keys, weights = parts[::2], parts[1::2]
    order = np.argsort(keys)
    keys = keys[order]
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    return np.stack([keys[firsts], np.add.reduceat(weights[order], firsts)], axis=1)


def _count_block(segment: _Segment, block: int) -> Pairs:
    words, word = len(segment.ends), block
    parts: list[Pairs] = []
    sums, touched = np.zeros(words + 1, np.int64), np.empty(words + 1, np.int32)
    while word < words or not parts:
        out = np.empty((words + _BUFFER, 2), np.int64)
        word, filled = _count_rows(segment, word, sums, touched, out)
        parts.append(out[:filled])
    return np.concatenate(parts)


@kernel
def _group_positions(segment: _Segment) -> None:
    """A counting sort."""
    ids, ends = segment.ids[segment.start : segment.start + len(segment.positions)], segment.ends
    for word in ids:
        if 0 <= word < len(ends) - 1:
            ends[word + 1] += 1
    for word in range(1, len(ends)):
        ends[word] += ends[word - 1]
    for position, word in enumerate(ids):
        if word >= 0:
            segment.positions[ends[word]] = position
            ends[word] += 1


@kernel
def _count_rows(
    segment: _Segment, word: int, sums: NDArray[np.int64], touched: NDArray[np.int32], out: Pairs
) -> tuple[int, int]:
    """Count the block's rows from `word` on, while `out` has room. Returns the next word and the cells written."""
    keep_loops_rolled()
    ids, words, filled = segment.ids, len(segment.ends), 0
    sums[words] = 1  # where rarer words' weights go; never zero, so never listed
    while word < words and filled + words <= len(out):
        count = 0
        for i in range(segment.ends[word - 1] if word else 0, segment.ends[word]):
            soon = segment.start + segment.positions[min(i + _AHEAD, len(segment.positions) - 1)]
            for line in (-16, 0, 16):
                prefetch(ids, soon + line)
            centre = segment.start + segment.positions[i]
            count = _add_side(segment, word, centre, -1, centre, sums, touched, count)
            count = _add_side(segment, word, centre, 1, len(ids) - 1 - centre, sums, touched, count)
        for other in touched[:count]:
            place, block = divmod(other, segment.blocks)
            out[filled, 0], out[filled, 1] = block << 32 | (word // segment.blocks) << 16 | place, sums[other]
            sums[other] = 0
            filled += 1
        sums[words] = 1
        word += segment.blocks
    return word, filled


@inline
def _add_side(
    segment: _Segment, word: int, centre: int, step: int, room: int,
    sums: NDArray[np.int64], touched: NDArray[np.int32], count: int,
) -> int:  # fmt: skip
    for distance in range(min(len(segment.weights), room)):
        other = segment.ids[np.uint64(centre + step * (distance + 1))]
        if other < 0:
            break
        column = np.uint64(other if other <= word else len(segment.ends))
        touched[np.uint64(count)] = column
        count += sums[column] == 0
        sums[column] += segment.weights[distance]
    return count
