"""Numbers and counts byte strings, in a hash table that compiled code can use."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError, listed
from wordkin.machine import installed_memory
from wordkin.simd.jit import inline, kernel
from wordkin.simd.memory import load_eight_bytes, prefetch

Bytes = NDArray[np.uint8]

PADDING = 16  # bytes that must be readable after the last piece
MOST_PIECES = 1_000_000_000  # a hash has 32 bits, and the slots are at most half full
_BYTES_FOR_PIECE, _BYTES_FOR_BYTE = 400, 8  # at the peak, when the pieces have become Python's strings too
_BATCH = 256  # pieces whose slots are fetched together
HELD = 15  # bytes of a piece that its slot holds
_ABSORBED, _ABSORBED_BYTES = 1 << 16, 1 << 26  # at a time
_MIX = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_LONG = np.uint64(HELD + 1 << 56)
_HEAD_MASKS = np.array([256 ** min(length, 8) - 1 for length in range(HELD + 2)], np.uint64)
_TAIL_MASKS = np.array([256 ** min(max(length - 8, 0), 7) - 1 for length in range(HELD + 2)], np.uint64)


class _Store(NamedTuple):
    slots: NDArray[np.uint64]
    """Open addressing. A slot has a piece's key, in two halves, and its number plus one."""
    text: Bytes
    offsets: NDArray[np.int64]
    counts: NDArray[np.int64]


class Counted(NamedTuple):
    """A lexicon without its hash table, to be sent to another machine."""

    text: Bytes
    offsets: NDArray[np.int64]
    counts: NDArray[np.int64]


class Lexicon:
    """Gives each different piece the next free number. Memory follows the different pieces, not the text."""

    def __init__(self) -> None:
        self._size = 0
        self._store = _Store(
            np.zeros((2, 3), np.uint64), np.zeros(0, np.uint8), np.zeros(1, np.int64), np.zeros(0, np.int64)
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
        self._size = _add(self._store, self._size, data, edges, np.empty((_BATCH, 3), np.uint64), numbers)
        require_room(self)
        return numbers

    def add_all(self, pieces: Sequence[bytes]) -> NDArray[np.int32]:
        return self._add_joined(np.frombuffer(b"".join(pieces), np.uint8), np.cumsum([0, *map(len, pieces)]))

    def absorb(self, other: "Lexicon | Counted") -> NDArray[np.int32]:
        """Add another lexicon's pieces, with their counts. Returns their numbers here."""
        numbers = self._add_joined(other.text, other.offsets)
        self.counts[numbers] += other.counts - 1
        return numbers

    def counted(self) -> Counted:
        return Counted(self.text, self.offsets, self.counts)

    def pieces(self, numbers: NDArray[np.integer]) -> Iterable[bytes]:
        text, starts, ends = self.text.data, self.offsets[numbers].tolist(), self.offsets[numbers + 1].tolist()
        return [text[start:end].tobytes() for start, end in zip(starts, ends, strict=True)]

    def _add_joined(self, text: Bytes, offsets: NDArray[np.int64]) -> NDArray[np.int32]:
        """A part at a time, because edges have 32 bits."""
        numbers, first = np.empty(len(offsets) - 1, np.int32), 0
        while first < len(numbers):
            fitting = int(np.searchsorted(offsets, offsets[first] + _ABSORBED_BYTES))
            ends = offsets[first : min(max(fitting, first + 2), first + _ABSORBED + 1)]
            data, edges = padded(text[ends[0] : ends[-1]].tobytes()), np.repeat(ends - ends[0], 2)[1:-1]
            numbers[first : first + len(ends) - 1] = self.add(data, edges.astype(np.int32))
            first += len(ends) - 1
        return numbers

    def _reserve(self, pieces: int, size: int) -> None:
        (slots, text, offsets, counts), most = self._store, self._size + pieces
        if 2 * most > len(slots):
            slots = np.zeros((1 << (3 * most).bit_length(), 3), np.uint64)
            _fill_slots(slots, text, self.offsets)
        text = at_least(text, int(offsets[self._size]) + size + PADDING)
        self._store = _Store(slots, text, at_least(offsets, most + 1), at_least(counts, most))


def require_room(*lexicons: Lexicon) -> None:
    """Stop a flood of different pieces while there is still memory to say so. The first lexicon gives examples."""
    pieces, size = sum(map(len, lexicons)), sum(len(lexicon.text) for lexicon in lexicons)
    memory = installed_memory()
    if pieces > MOST_PIECES or pieces * _BYTES_FOR_PIECE + size * _BYTES_FOR_BYTE > memory:
        latest = lexicons[0].pieces(np.arange(max(len(lexicons[0]) - 3, 0), len(lexicons[0])))
        bound = "wordkin takes" if pieces > MOST_PIECES else f"fit in this machine's {memory / 1e9:,.1f} GB of memory"
        raise WordkinError(
            f"The text has reached {pieces:,} different tokens, which is more than {bound}. The latest are "
            f"{listed([repr(piece[:40].decode(errors='replace')) for piece in latest])}. "
            "Remove IDs, hashes and other one-off strings."
        )


def padded(data: bytes, padding: int = PADDING) -> Bytes:
    """A writable copy that the scanner and the lexicon can read many bytes at a time."""
    array = np.zeros(len(data) + padding, np.uint8)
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
    return load_eight_bytes(data, at) & _HEAD_MASKS[np.uint64(min(remaining, 8))]  # type: ignore[no-any-return]


@inline
def key_of(data: Bytes, start: int, length: int) -> tuple[np.uint64, np.uint64, np.uint64]:
    """The first HELD bytes and the length, in two halves, and a hash. Most pieces take no branch here."""
    held = np.uint64(min(length, HELD + 1))
    head = load_eight_bytes(data, start) & _HEAD_MASKS[held]
    tail = load_eight_bytes(data, start + 8) & _TAIL_MASKS[held] | held << np.uint64(56)
    mixed = head * _MIX
    mixed = (mixed ^ (mixed >> _HALF) ^ tail) * _MIX
    for skip in range(HELD, length, 8):
        mixed = (mixed ^ (mixed >> _HALF) ^ _eight(data, start + skip, length - skip)) * _MIX
    return head, tail, ((mixed ^ (mixed >> _HALF)) * _MIX) >> _HALF


@inline
def same_rest(data: Bytes, start: int, length: int, text: Bytes, other: int, other_end: int) -> bool:
    if other_end - other != length:
        return False
    for skip in range(HELD, length, 8):
        if _eight(data, start + skip, length - skip) != _eight(text, other + skip, length - skip):
            return False
    return True


@inline
def piece_at(edges: NDArray[np.int32], i: int) -> tuple[int, int]:
    start = edges[np.uint64(2 * i)]
    return start, edges[np.uint64(2 * i + 1)] - start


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
    for first in range(0, len(numbers), _BATCH):
        batch = numbers[first : first + _BATCH]
        for i in range(len(batch)):
            start, length = piece_at(edges, first + i)
            head, tail, mixed = key_of(data, start, length)
            keys[i, 0], keys[i, 1], keys[i, 2] = head, tail, mixed & mask
            prefetch(slots, 3 * np.int64(mixed & mask))
            prefetch(slots, 3 * np.int64(mixed & mask) + 2)
        for i in range(len(batch)):
            head, tail, slot = keys[i, 0], keys[i, 1], keys[i, 2]
            number = np.int64(slots[slot, 2]) - 1
            if (slots[slot, 0] ^ head) | (slots[slot, 1] ^ tail) or tail >= _LONG or number < 0:
                start, length = piece_at(edges, first + i)
                while number >= 0:
                    is_alike = slots[slot, 0] == head and slots[slot, 1] == tail
                    if is_alike and (
                        length <= HELD or same_rest(data, start, length, text, offsets[number], offsets[number + 1])
                    ):
                        break
                    slot = (slot + np.uint64(1)) & mask
                    number = np.int64(slots[slot, 2]) - 1
                if number < 0:
                    number, size = size, size + 1  # type: ignore[assignment]
                    slots[slot, 0], slots[slot, 1], slots[slot, 2] = head, tail, size
                    used = offsets[number]
                    for j in range(length):
                        text[np.uint64(used + j)] = data[np.uint64(start + j)]
                    offsets[size] = used + length
            batch[i] = number
        for i in range(len(batch)):
            counts[np.uint32(batch[i])] += 1
    return size


@kernel
def _fill_slots(slots: NDArray[np.uint64], text: Bytes, offsets: NDArray[np.int64]) -> None:
    """In order of first appearance, so that frequent pieces get the slot where their search begins."""
    mask, size = np.uint64(len(slots) - 1), len(offsets) - 1
    for number in range(size):
        head, tail, mixed = key_of(text, offsets[number], offsets[number + 1] - offsets[number])
        slot = mixed & mask
        while slots[slot, 2]:
            slot = (slot + np.uint64(1)) & mask
        slots[slot, 0], slots[slot, 1], slots[slot, 2] = head, tail, number + 1
