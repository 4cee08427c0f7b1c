"""The table under training, the buffer of gradient rows, and the step that adds one to the other."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.simd.jit import inline, keep_loops_rolled, part
from wordkin.simd.memory import CACHE_LINE, aligned_zeros, lowest_bit, prefetch, prefetch_to_write
from wordkin.simd.rows import LANES, add_packed

MOST_THREADS = NOBODY = 255  # a row's owner is one byte
_AHEAD = 8  # rows between a prefetch and its use
_TOUCHED = 32  # rows whose pages are looked up together
_FLOATS_IN_LINE = CACHE_LINE // 4


class Weights(NamedTuple):
    """All trained rows in one flat array, each padded with zeros to whole cache lines."""

    values: NDArray[np.float32]
    """The threads' scratch rows follow the trained ones, so that one offset can name either."""
    stride: int
    width: int
    pace: NDArray[np.float32]
    """Each trained row's multiple of the learning rate."""
    busy: NDArray[np.int64]
    """The rows that most rounds touch."""

    @classmethod
    def zeros(cls, dim: int, pace: NDArray[np.float32], busy: NDArray[np.int64], scratch_rows: int) -> "Weights":
        stride = row_stride(dim)
        return cls(aligned_zeros((len(pace) + scratch_rows) * stride, np.float32), stride, -(-dim // LANES), pace, busy)

    def trained_rows(self) -> NDArray[np.float32]:
        """A view, with the padding."""
        return self.values[: len(self.pace) * self.stride].reshape(-1, self.stride)


class Gradients(NamedTuple):
    """One round's gradient rows, packed. The round's i-th chunk fills entries from i * capacity on."""

    values: NDArray[np.uint16]
    stride: int
    rows: NDArray[np.int32]
    lengths: NDArray[np.float32]
    """Or, below zero, how far back the entry is whose values and length this one repeats."""
    capacity: int
    ends: NDArray[np.int64]
    authors: NDArray[np.int64]
    """For each chunk, where its entries end and which thread wrote them."""

    @classmethod
    def zeros(cls, dim: int, chunks: int, capacity: int) -> "Gradients":
        entries, stride = chunks * capacity, 2 * row_stride(-(-dim // 2))
        per_entry = np.zeros(entries, np.int32), np.zeros(entries, np.float32)
        per_chunk = np.zeros(chunks, np.int64), np.zeros(chunks, np.int64)
        return cls(aligned_zeros(entries * stride, np.uint16), stride, *per_entry, capacity, *per_chunk)


class Ledger(NamedTuple):
    """One thread's scratch arrays for an update."""

    owners: NDArray[np.uint8]
    """Who last updated each row, or NOBODY."""
    travel: NDArray[np.float32]
    """For each row, the summed length of its gradients in this round."""
    entries: NDArray[np.int32]
    rows: NDArray[np.int32]
    steps: NDArray[np.float32]

    @classmethod
    def zeros(cls, weights: Weights, gradients: Gradients) -> "Ledger":
        rows, entries = len(weights.pace), len(gradients.rows) + 2 * _TOUCHED
        per_entry = np.zeros(entries, np.int32), np.zeros(entries, np.int32), np.zeros(entries, np.float32)
        return cls(np.full(rows, NOBODY, np.uint8), np.zeros(rows, np.float32), *per_entry)


def row_stride(dim: int) -> int:
    return -(-dim // _FLOATS_IN_LINE) * _FLOATS_IN_LINE


@inline
def prefetch_row(weights: Weights, start: int) -> None:
    for column in range(0, weights.stride, _FLOATS_IN_LINE):
        prefetch(weights.values, start + column)


@inline
def repeat_gradient(gradients: Gradients, source: int, entry: int, row: int) -> int:
    """Give `row` the gradient of an earlier entry of the chunk, without a copy. Returns the next entry."""
    gradients.rows[np.uint64(entry)], gradients.lengths[np.uint64(entry)] = row, source - entry
    return entry + 1


@part
def apply_gradients(
    weights: Weights, gradients: Gradients, ledger: Ledger, share: int, shares: int, rate: float, reach: float
) -> None:
    """Add the gradients of one share of the rows, in buffer order.

    A row's steps shrink until their lengths sum to at most `reach`. A frequent word has many gradients in a
    round, all computed from the same frozen row, and would overshoot otherwise.
    """
    keep_loops_rolled()
    count = _list_share(weights, gradients, ledger, share, shares)
    rows, entries, steps, travel = ledger.rows, ledger.entries, ledger.steps, ledger.travel
    for i in range(count):
        travel[np.uint32(rows[i])] += steps[i]
    for i in range(count):
        row = np.uint32(rows[i])
        steps[i] = min(np.float32(rate) * weights.pace[row], np.float32(reach) / travel[row])
    for i in range(count):
        travel[np.uint32(rows[i])] = 0
    for i in range(count):
        if i % _TOUCHED == 0:  # a prefetch waits for its page to be looked up; side by side, they wait together
            for later in range(i + _TOUCHED, i + 2 * _TOUCHED):
                prefetch_to_write(weights.values, rows[np.uint64(later)] * weights.stride)
        soon = rows[np.uint64(i + _AHEAD)] * weights.stride, entries[np.uint64(i + _AHEAD)] * gradients.stride
        at, start = rows[i] * weights.stride, entries[i] * gradients.stride
        add_packed(weights.values, at, steps[i], gradients.values, start, weights.width, soon)


@part
def _list_share(weights: Weights, gradients: Gradients, ledger: Ledger, share: int, shares: int) -> int:
    """Copy the share's entries, rows and lengths to the ledger, and count them.

    Who adds a row's gradients cannot change the result, so it is chosen for speed: the last thread that
    wrote one, which has the row and most likely its only gradient in its cache. Busy rows are dealt evenly.
    """
    keep_loops_rolled()
    rows, owners = gradients.rows, ledger.owners
    for chunk in range(len(gradients.ends)):  # other cores wrote these, and fetching them one by one is slow
        for entry in range(chunk * gradients.capacity, gradients.ends[chunk], _FLOATS_IN_LINE):
            prefetch(rows, entry)
            prefetch(gradients.lengths, entry)
    for chunk in range(len(gradients.ends)):
        author = gradients.authors[chunk]
        for entry in range(chunk * gradients.capacity, gradients.ends[chunk]):
            owners[np.uint32(rows[np.uint64(entry)])] = author
    turn = 0
    for row in weights.busy:
        owners[np.uint64(row)] = turn
        turn = turn + 1 if turn + 1 < shares else 0
    count = np.uint64(0)
    for chunk in range(len(gradients.ends)):
        for base in range(chunk * gradients.capacity, gradients.ends[chunk], 64):
            # A bit mask in place of a branch: the processor could not predict one.
            owned = np.uint64(0)
            for i in range(min(64, gradients.ends[chunk] - base)):
                owned |= np.uint64(owners[np.uint32(rows[np.uint64(base + i)])] == share) << np.uint64(i)
            while owned:
                at = np.uint64(base + lowest_bit(owned))
                owned &= owned - np.uint64(1)
                row, length = rows[at], gradients.lengths[at]
                prefetch(ledger.travel, row)
                prefetch(weights.pace, row)
                if length < 0:
                    at -= np.uint64(-length)
                    length = gradients.lengths[at]
                ledger.entries[count], ledger.rows[count], ledger.steps[count] = at, row, length
                count += np.uint64(1)
    return np.int64(count)  # type: ignore[return-value]
