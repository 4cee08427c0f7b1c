"""A copy of the table with one byte for each number, which rules out nearly all rows at a quarter of the cost.

A unit row u is held as s × codes + e, and a unit query q as t × codes + f. By Cauchy-Schwarz, u·q is at most
s × t × (the codes' product) + |e| + |f| (1 + |e|), and both |e| and |f| are measured. The product is summed in
segments of up to 32 numbers, whose codes are scaled to a length under 181, so that no segment's sum leaves 16 bits.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.machine import usable_threads
from wordkin.parallel import in_order
from wordkin.simd.jit import inline, kernel, part
from wordkin.simd.memory import aligned_zeros, lowest_bit
from wordkin.table.kernels.panels import GROUP, PANEL, TERMS, loose_sum, screen_group, screen_one
from wordkin.table.matrix import spans
from wordkin.table.screens import TILE, Candidates, joined, within_reach

_SEGMENT_PAIRS = 16
_SEGMENT_LENGTH = 178  # rounding 32 numbers adds under 3
_LARGEST_CODE = 127
_CACHED_CODES = 1 << 17  # bytes
_ROUNDING = 1e-5  # covers the float32 arithmetic of a bound
_MARGIN = np.float32(3e-7)  # covers the rounding of a float64 cosine to float32
_BLUNT_SHARE = 0.1


class _Copy(NamedTuple):
    vectors: NDArray[np.float32]
    lengths: NDArray[np.float64]
    codes: NDArray[np.uint8]
    scales: NDArray[np.float32]
    errors: NDArray[np.float32]
    segments: int
    pairs: int
    """In each segment."""
    shift: int
    """Each segment's sum loses this many bits, so that their total fits 16 bits too."""


class _Block(NamedTuple):
    directions: NDArray[np.float64]
    entries: NDArray[np.int32]
    terms: NDArray[np.float32]
    errors: NDArray[np.float64]
    best: NDArray[np.float64]
    """For each query, a heap of its k best cosines so far."""
    masks: NDArray[np.uint32]
    found: NDArray[np.intp]
    scores: NDArray[np.float32]


class NarrowScreen:
    def __init__(self, vectors: NDArray[np.float32]) -> None:
        rows, dim = vectors.shape
        padded, segments = -(-rows // PANEL) * PANEL, -(-dim // (2 * _SEGMENT_PAIRS))
        pairs = -(-dim // (2 * segments))
        self._width, self._screened, self._scored = 2 * pairs * segments, 0, 0
        codes, errors = aligned_zeros(padded * self._width, np.uint8), np.full(padded, -np.inf, np.float32)
        arrays = vectors, np.zeros(rows), codes, np.zeros(padded, np.float32), errors
        self._copy = _Copy(*arrays, segments, pairs, segments.bit_length())

        def encode(span: slice) -> None:
            _encode(self._copy, span.start, span.stop, np.zeros(self._width), np.zeros(self._width, np.uint8))

        encode(slice(0, 0))  # compile here, where Ctrl-C is heard
        list(self.scan(np.eye(1, dim), 1, range(1)))
        list(in_order(encode, spans(rows, dim, 1 << 22), usable_threads(None)))

    @property
    def is_blunt(self) -> bool:
        """Whether the rows have turned out so alike that the full product is the faster screen."""
        return self._scored > TILE + _BLUNT_SHARE * self._screened

    def scan(self, directions: NDArray[np.float64], k: int, rows: range) -> Iterator[Candidates]:
        """Every row that may be among a query's k best. A row of zeros never is."""
        count, step = len(directions), max(1, TILE // len(directions) // PANEL) * PANEL
        room, best = count * min(step, len(rows)), np.full((count, k), -2.0)
        outputs = np.zeros(GROUP, np.uint32), np.empty((room, 2), np.intp), np.empty(room, np.float32)
        block = _Block(np.array(directions, order="C"), *self._encode_queries(directions), best, *outputs)
        cached = max(1, _CACHED_CODES // (PANEL * self._width)) * PANEL
        for start in rows[::step]:
            stop = min(start + step, rows.stop)
            found, scored = _scan(self._copy, block, start, stop, cached)
            self._screened, self._scored = self._screened + count * (stop - start), self._scored + scored
            queries, chosen = block.found[:found].T.copy()
            yield Candidates(queries, chosen, block.scores[:found] - _MARGIN, block.scores[:found] + _MARGIN)

    def scan_for_one(self, directions: NDArray[np.float64], k: int, rows: int) -> NDArray[np.intp]:
        """The same rows, rising, for a single query among the first `rows`."""
        found = joined(list(self.scan(directions, k, range(rows))))
        return found.rows[within_reach(found.low, found.high, k)]

    def _encode_queries(
        self, directions: NDArray[np.float64]
    ) -> tuple[NDArray[np.int32], NDArray[np.float32], NDArray[np.float64]]:
        count = len(directions)
        padded = np.zeros((count, self._copy.segments, 2 * self._copy.pairs))
        padded.reshape(count, -1)[:, : directions.shape[1]] = directions
        longest = np.sqrt(np.einsum("qsi,qsi->qs", padded, padded).max(axis=1))
        # The processor saturates a pair's sum at 16 bits, and a row's code can be 255.
        widest = (np.abs(padded[..., ::2]) + np.abs(padded[..., 1::2])).max(axis=(1, 2))
        scales = np.maximum(longest / _SEGMENT_LENGTH, widest / _LARGEST_CODE)
        padded /= scales[:, None, None]
        codes = np.rint(padded)
        padded -= codes
        errors = np.sqrt(np.einsum("qsi,qsi->q", padded, padded)) * scales + _ROUNDING
        undoing = (-128 * codes.sum(axis=2, keepdims=True)).astype(np.int64).astype(np.int16)
        entries = np.concatenate([undoing, codes.astype(np.int8).view(np.int16)], axis=2).repeat(2, axis=2)
        terms = np.stack([scales * 2**self._copy.shift, 1 + errors, np.full(count, -3)], axis=1)
        return entries.view(np.int32), terms.astype(np.float32), errors


@kernel
def _encode(copy: _Copy, start: int, stop: int, wide: NDArray[np.float64], scratch: NDArray[np.uint8]) -> None:
    pairs, packed = scratch.view(np.uint16), copy.codes.view(np.uint16)
    for row in range(start, stop):
        vector, top, squares, longest = copy.vectors[row], np.int32(0), 0.0, 0.0
        bits = vector.view(np.int32)  # sizes compare as their bits do, and integer maxima vectorise
        for column in range(len(vector)):
            wide[column] = vector[column]
            top = max(top, np.int32(bits[column] & 0x7FFFFFFF))
        if top == 0:
            continue
        for segment in range(copy.segments):
            numbers = wide[2 * segment * copy.pairs : 2 * (segment + 1) * copy.pairs]
            square = _dot(numbers, numbers)
            squares, longest = squares + square, max(longest, square)
        factor = min(_SEGMENT_LENGTH / math.sqrt(longest), _LARGEST_CODE / np.float64(np.int32(top).view(np.float32)))
        residue = 0.0
        for column in range(len(wide)):
            scaled = wide[column] * factor
            code = np.rint(scaled)
            scratch[column] = np.int32(code) + 128
            residue = loose_sum(residue, (scaled - code) * (scaled - code))
        first = (row - row % PANEL) * len(pairs) + row % PANEL
        for pair in range(len(pairs)):
            packed[np.uint64(first + pair * PANEL)] = pairs[pair]
        copy.lengths[row] = math.sqrt(squares)
        copy.scales[row] = 1 / (factor * copy.lengths[row])
        copy.errors[row] = math.sqrt(residue) / (factor * copy.lengths[row])


@kernel
def _scan(copy: _Copy, block: _Block, start: int, stop: int, cached: int) -> tuple[int, int]:
    """How many candidates were found, and how many rows scored. All queries pass over `cached` rows at a time."""
    count, found, scored = len(block.directions), 0, 0
    arrays = (copy.codes, copy.scales, copy.errors, block.entries, block.terms, block.masks)
    for first in range(start - start % PANEL, stop, cached):
        query = 0
        while query < count:
            size = GROUP if query + GROUP <= count else 1
            for panel in range(first, min(first + cached, stop), PANEL):
                if size == GROUP:
                    screen_group(arrays, (panel, query, copy.segments, copy.pairs, copy.shift))
                else:
                    screen_one(arrays, (panel, query, copy.segments, copy.pairs, copy.shift))
                for member in range(size):
                    mask = np.int64(block.masks[member])
                    while mask:
                        row = panel + lowest_bit(np.uint64(mask))
                        mask &= mask - 1
                        if start <= row < stop:
                            found += _score(copy, block, query + member, row, found)
                            scored += 1
            query += size
    return found, scored


@inline
def _dot(left: NDArray[np.floating], right: NDArray[np.float64]) -> float:
    total = 0.0
    for column in range(len(left)):
        total = loose_sum(total, left[column] * right[column])
    return total


@part
def _score(copy: _Copy, block: _Block, query: int, row: int, place: int) -> int:
    """Note the row as a candidate at `place` if it reaches the query's k-th best, and say whether it did."""
    heap, score = block.best[query], _dot(copy.vectors[row], block.directions[query]) / copy.lengths[row]
    if score < heap[0] - _MARGIN:
        return 0
    block.found[place, 0], block.found[place, 1], block.scores[place] = query, row, score
    if score > heap[0]:
        hole, child = 0, 1
        while child < len(heap):
            child += child + 1 < len(heap) and heap[child + 1] < heap[child]
            if heap[child] >= score:
                break
            heap[hole] = heap[child]
            hole, child = child, 2 * child + 1
        heap[hole] = score
        block.terms[query, TERMS - 1] = heap[0] - block.errors[query]
    return 1
