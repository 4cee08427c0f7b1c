"""A table's words, held as strings or still packed as in a file."""

import bisect
import functools
import itertools
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError

_SEARCHES_BEFORE_INDEX = 200  # from here on, a dictionary is likely to repay the time that it takes to build


def to_bytes(word: str) -> bytes:
    """Bytes that are not UTF-8 live in strings as lone surrogates, so every token survives unchanged."""
    return word.encode("utf-8", "surrogateescape")


def from_bytes(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def is_storable(word: str, errors: str = "surrogateescape") -> bool:
    """Whether the word has bytes that read back as the same word."""
    try:
        return from_bytes(word.encode("utf-8", errors)) == word
    except UnicodeEncodeError:
        return False


def encode_all(words: Iterable[str]) -> list[bytes]:
    words = list(words)
    if not is_storable(" ".join(words)):
        odd = next(word for word in words if not is_storable(word))
        raise WordkinError(f"{odd!r:.200} holds surrogate characters that no file can store. Rename that word.")
    return [to_bytes(word) for word in words]


class RepeatedWordError(WordkinError):
    """A table has one row for each word."""


class ListedWords:
    def __init__(self, words: Iterable[str]) -> None:
        self.all = tuple(words)
        if set(map(type, self.all)) - {str}:
            if odd := [word for word in self.all if not isinstance(word, str)]:
                raise WordkinError(f"Words must be strings, and {odd[0]!r:.60} is not. Convert them with str().")
            self.all = tuple(map(str, self.all))
        self._ids = dict(zip(self.all, itertools.count()))
        if len(self._ids) < len(self.all):
            word, times = Counter(self.all).most_common(1)[0]
            raise RepeatedWordError(f"{word!r} is listed {times} times. A table has one row for each word.")

    def __len__(self) -> int:
        return len(self.all)

    def __getitem__(self, row: int) -> str:
        return self.all[row]

    def find(self, word: str) -> int | None:
        return self._ids.get(word)


@dataclass
class PackedWords:
    """Answers a few look-ups by binary search, so that opening a table costs the same at any size."""

    text: bytes
    offsets: NDArray[np.int64]
    order: NDArray[np.int32]
    """The rows, sorted by their words' bytes."""
    _searches: int = 0
    _ids: dict[str, int] | None = None

    @classmethod
    def pack(cls, words: Iterable[str]) -> "PackedWords":
        encoded = encode_all(words)
        order = sorted(range(len(encoded)), key=encoded.__getitem__)
        return cls(b"".join(encoded), np.cumsum([0, *map(len, encoded)], dtype=np.int64), np.array(order, np.int32))

    @functools.cached_property
    def all(self) -> tuple[str, ...]:
        if b"\0" in self.text:
            return tuple(map(self.__getitem__, range(len(self))))
        parted = np.insert(np.frombuffer(self.text, np.uint8), self.offsets[1:-1], 0)
        return tuple(from_bytes(parted.tobytes()).split("\0"))  # over twice as fast

    def __len__(self) -> int:
        return len(self.order)

    def __getitem__(self, row: int) -> str:
        return from_bytes(self._bytes(row)) if self._ids is None else self.all[row]

    def find(self, word: str) -> int | None:
        if self._ids is not None:
            return self._ids.get(word)
        self._searches += 1
        if self._searches > _SEARCHES_BEFORE_INDEX + len(self) // 100:
            self.build_index()
        try:
            wanted = to_bytes(word)
        except UnicodeEncodeError:
            return None
        place = bisect.bisect_left(self.order, wanted, key=self._bytes)
        return int(self.order[place]) if place < len(self) and self[self.order[place]] == word else None

    def build_index(self) -> None:
        self._ids = self._ids or dict(zip(self.all, itertools.count()))

    def _bytes(self, row: int) -> bytes:
        return self.text[self.offsets.item(row) : self.offsets.item(row + 1)]


@dataclass
class ChosenWords:
    """Some of another table's words, in its order."""

    source: "Words"
    rows: NDArray[np.intp]

    @functools.cached_property
    def all(self) -> tuple[str, ...]:
        return tuple(map(self.source.all.__getitem__, self.rows.tolist()))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, row: int) -> str:
        return self.source[self.rows.item(row)]

    def find(self, word: str) -> int | None:
        if (row := self.source.find(word)) is None:
            return None
        place = int(self.rows.searchsorted(row))
        return place if place < len(self) and self.rows[place] == row else None


Words = ListedWords | PackedWords | ChosenWords
