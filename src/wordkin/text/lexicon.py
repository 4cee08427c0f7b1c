"""Numbers and counts byte strings, in a hash table that compiled code can use."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError
from wordkin.simd.jit import inline, kernel
from wordkin.simd.memory import load_eight_bytes, prefetch

Bytes = NDArray[np.uint8]

PADDING = 8  # bytes that must be readable after the last piece
MOST_PIECES = 2**31 - 1
_AHEAD = 16
_ABSORBED = 1 << 16  # pieces at a time
_MIX = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


class _Store(NamedTuple):
    slots: NDArray[np.uint64]
    """Open addressing. A slot has a piece's first eight bytes, then its length and its number plus one."""
    text: Bytes
    offsets: NDArray[np.int64]
    counts: NDArray[np.int64]


class Lexicon:
    """Gives each different piece the next free number. Memory follows the different pieces, not the text."""

    def __init__(self) -> None:
        self._size = 0
        self._store = _Store(
            np.zeros((2, 2), np.uint64), np.zeros(0, np.uint8), np.zeros(1, np.int64), np.zeros(0, np.int64)
        )

    def __len__(self) -> int:
        return self._size

    @property
    def counts(self) -> NDArray[np.int64]:
        return self._store.counts[: self._size]

    @property
    def offsets(self) -> NDArray[np.int64]:
        """Piece i is text[offsets[i] : offsets[i + 1]]."""
        return self._store.offsets[: self._size + 1]

    @property
    def text(self) -> Bytes:
        return self._store.text[: self.offsets[-1]]

    def add(self, data: Bytes, edges: NDArray[np.int32]) -> NDArray[np.int32]:
        """Count the pieces data[edges[2i] : edges[2i + 1]] and return their numbers. `data` needs PADDING."""
        numbers = np.empty(len(edges) // 2, np.int32)
        self._reserve(len(numbers), len(data))
        self._size = _add(
            self._store, self._size, data, edges, np.zeros((len(numbers) + _AHEAD, 2), np.uint64), numbers
        )
        return numbers

    def add_all(self, pieces: Sequence[bytes]) -> NDArray[np.int32]:
        ends = np.cumsum([0, *map(len, pieces)], dtype=np.int32)
        return self.add(padded(b"".join(pieces)), np.repeat(ends, 2)[1:-1])

    def absorb(self, other: "Lexicon") -> None:
        """Add another lexicon's pieces, with their counts."""
        for first in range(0, len(other), _ABSORBED):
            ends = other.offsets[first : first + _ABSORBED + 1]
            data = padded(other.text[ends[0] : ends[-1]].tobytes())
            numbers = self.add(data, np.repeat(ends - ends[0], 2)[1:-1].astype(np.int32))
            self.counts[numbers] += other.counts[first : first + _ABSORBED] - 1

    def pieces(self, numbers: NDArray[np.integer]) -> Iterable[bytes]:
        text, starts, ends = self.text.tobytes(), self.offsets[numbers].tolist(), self.offsets[numbers + 1].tolist()
        return [text[start:end] for start, end in zip(starts, ends, strict=True)]

    def _reserve(self, pieces: int, size: int) -> None:
        (slots, text, offsets, counts), most = self._store, self._size + pieces
        if most > MOST_PIECES:
            raise WordkinError(
                f"The text has over {MOST_PIECES:,} different tokens. Remove IDs and other one-off strings."
            )
        if 2 * most > len(slots):
            slots = np.zeros((1 << (3 * most).bit_length(), 2), np.uint64)
            _move_slots(self._store, slots)
        text = at_least(text, int(offsets[self._size]) + size + PADDING)
        self._store = _Store(slots, text, at_least(offsets, most + 1), at_least(counts, most))


def padded(data: bytes) -> Bytes:
    """A writable copy that the scanner and the lexicon can read eight bytes at a time."""
    array = np.zeros(len(data) + PADDING, np.uint8)
    array[: len(data)] = np.frombuffer(data, np.uint8)
    return array


def at_least(array: NDArray[Any], size: int) -> NDArray[Any]:
    if len(array) >= size:
        return array
    larger = np.zeros(2 * size, array.dtype)
    larger[: len(array)] = array
    return larger


@inline
def _eight(data: Bytes, at: int, remaining: int) -> np.uint64:
    """Up to eight bytes from `at`, with zeros in place of those past `remaining`."""
    bits = np.uint64(4 * min(remaining, 8))  # two shifts, because one of 64 is undefined
    return load_eight_bytes(data, at) & (((np.uint64(1) << bits) << bits) - np.uint64(1))  # type: ignore[no-any-return]


@inline
def _hash(data: Bytes, start: int, length: Any) -> np.uint64:
    mixed = _eight(data, start, length) * _MIX
    for skip in range(8, length, 8):
        mixed = (mixed ^ (mixed >> _HALF) ^ _eight(data, start + skip, length - skip)) * _MIX
    return ((mixed ^ (mixed >> _HALF)) * _MIX) >> _HALF


@inline
def _same_tail(data: Bytes, start: int, text: Bytes, other: int, length: int) -> bool:
    for skip in range(8, length, 8):
        if _eight(data, start + skip, length - skip) != _eight(text, other + skip, length - skip):
            return False
    return True


@kernel
def _add(
    store: _Store,
    size: int,
    data: Bytes,
    edges: NDArray[np.int32],
    keys: NDArray[np.uint64],
    numbers: NDArray[np.int32],
) -> int:
    slots, text, offsets, counts = store
    mask = np.uint64(len(slots) - 1)
    for i in range(len(numbers)):
        start, length = edges[2 * i], edges[2 * i + 1] - edges[2 * i]
        keys[i, 0], keys[i, 1] = _eight(data, start, length), _hash(data, start, length) & mask
    for i in range(len(numbers)):
        prefetch(slots, 2 * np.int64(keys[i + _AHEAD, 1]))
        start, length, head, slot = edges[2 * i], edges[2 * i + 1] - edges[2 * i], keys[i, 0], keys[i, 1]
        while True:
            entry = slots[slot, 1]
            number = np.int64(np.uint32(entry)) - 1
            if slots[slot, 0] == head and entry >> _HALF == np.uint64(length) and entry != 0:
                if length <= 8 or _same_tail(data, start, text, offsets[number], length):
                    break
            elif entry == 0:
                number, size = size, size + 1  # type: ignore[assignment]
                slots[slot, 0], slots[slot, 1] = head, (np.uint64(length) << _HALF) | np.uint64(size)
                for j in range(length):
                    text[offsets[number] + j] = data[start + j]
                offsets[size] = offsets[number] + length
                break
            slot = (slot + np.uint64(1)) & mask
        numbers[i] = number
    for number in numbers:
        counts[np.uint32(number)] += 1
    return size


@kernel
def _move_slots(store: _Store, larger: NDArray[np.uint64]) -> None:
    mask = np.uint64(len(larger) - 1)
    for old in range(len(store.slots)):
        entry = store.slots[old, 1]
        if entry != 0:
            slot = _hash(store.text, store.offsets[np.int64(np.uint32(entry)) - 1], np.int64(entry >> _HALF)) & mask
            while larger[slot, 1] != 0:
                slot = (slot + np.uint64(1)) & mask
            larger[slot, 0], larger[slot, 1] = store.slots[old, 0], entry
