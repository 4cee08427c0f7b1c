"""Character n-grams, found and hashed as fastText does it, and the vectors that they give to any word."""

import array
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError
from wordkin.table.matrix import Matrix
from wordkin.table.words import to_bytes

LONGEST_NGRAM = 64
_FNV_START, _FNV_PRIME = 2166136261, 16777619
_CHARACTER = re.compile(rb"[^\x80-\xbf][\x80-\xbf]*")
_BATCH = 8192  # words

Ragged = tuple[NDArray[np.int64], NDArray[np.int32]]
"""(starts, values): word i has values[starts[i] : starts[i + 1]]."""


def ngram_buckets(words: Sequence[str], min_n: int, max_n: int, buckets: int) -> Ragged:
    """The bucket of each n-gram of each word, repeats included, in fastText's order."""
    batches = [_hash_ngrams(words[start : start + _BATCH], min_n, max_n) for start in range(0, len(words), _BATCH)]
    sizes, hashes = (np.concatenate(parts) for parts in zip(*batches, strict=True))
    return np.concatenate([[0], np.cumsum(sizes)]), (hashes % np.uint32(buckets)).astype(np.int32)


@dataclass(frozen=True)
class Subwords:
    min_n: int
    max_n: int
    buckets: int
    kept: NDArray[np.int32] | None
    """The buckets that have a row, in rising order, or None if all do."""
    vectors: Matrix

    def __post_init__(self) -> None:
        if not (0 <= self.min_n <= self.max_n <= LONGEST_NGRAM and 0 < self.buckets < 2**31):
            raise WordkinError(f"N-grams of {self.min_n} to {self.max_n} in {self.buckets} buckets are not possible.")
        if self.vectors.shape[0] != (self.buckets if self.kept is None else len(self.kept)):
            raise WordkinError(f"The n-gram vectors have shape {self.vectors.shape}, not one row for each bucket.")

    def rows_of(self, words: Sequence[str]) -> Ragged:
        """Each word's rows of `vectors`. An n-gram whose bucket has no row is left out."""
        starts, buckets = ngram_buckets(words, self.min_n, self.max_n, self.buckets)
        if self.kept is None:
            return starts, buckets
        rows, held = _places_among(self.kept, buckets)
        return np.concatenate([[0], np.cumsum(held)])[starts], rows.astype(np.int32)

    def rows_of_one(self, word: str) -> NDArray[np.integer]:
        """What `rows_of` gives one word, several times as fast."""
        buckets = np.array([each % self.buckets for each in _hash_one(word, self.min_n, self.max_n)], np.int32)
        return buckets if self.kept is None else _places_among(self.kept, buckets)[0]

    def average_into(self, own: NDArray[np.float32], words: Sequence[str]) -> None:
        """Replace each word's own row by the mean of that and its n-grams' rows, which is the word's vector."""
        from scipy.sparse import csr_array

        ngrams = self.vectors.whole()
        for first in range(0, len(words), _BATCH):
            starts, rows = self.rows_of(words[first : first + _BATCH])
            choice = csr_array((np.ones(len(rows), np.float32), rows, starts), (len(starts) - 1, len(ngrams)))
            own[first : first + _BATCH] += choice @ ngrams
            own[first : first + _BATCH] /= (np.diff(starts) + 1).astype(np.float32)[:, None]


def _places_among(kept: NDArray[np.int32], buckets: NDArray[np.int32]) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """The places of those buckets that are kept, and which they are."""
    places = kept.searchsorted(buckets)
    held = kept.take(places, mode="clip") == buckets if len(kept) else np.zeros(len(buckets), bool)
    return places[held], held


def _hash_one(word: str, min_n: int, max_n: int) -> list[int]:
    characters = [array.array("b", each).tolist() for each in _CHARACTER.findall(b"<" + to_bytes(word) + b">")]
    hashes = []
    for start in range(len(characters)):
        state, grown = _FNV_START, []
        for character in characters[start : start + max_n]:
            for byte in character:
                state = (state ^ byte) * _FNV_PRIME & 0xFFFFFFFF
            grown.append(state)
        hashes += grown[max(min_n - 1, 0) :]
    return hashes[1:-1] if min_n <= 1 else hashes  # a bracket alone is no n-gram


def _hash_ngrams(words: Sequence[str], min_n: int, max_n: int) -> tuple[NDArray[np.intp], NDArray[np.uint32]]:
    """How many n-grams each word has, and their FNV-1a hashes. All n-grams grow together, a character a step."""
    wrapped = [b"<" + to_bytes(word) + b">" for word in words]
    data = np.frombuffer(b"".join(wrapped), np.int8)  # fastText extends the sign of each byte
    places = np.flatnonzero(data >= -64)  # of characters: the other bytes continue one
    widths = np.diff(places, append=len(data))
    bounds = np.searchsorted(places, np.cumsum([0, *map(len, wrapped)]))
    left = np.repeat(bounds[1:], np.diff(bounds)) - np.arange(len(places))
    hashes, state = np.empty((len(places), max_n), np.uint32), np.full(len(places), _FNV_START, np.uint32)
    for n in range(min(max_n, len(places))):
        growing = state[: len(places) - n]
        growing ^= data[places[n:]].astype(np.uint32)
        growing *= _FNV_PRIME
        wide, byte = np.flatnonzero(widths[n:] > 1), 1
        while len(wide):
            growing[wide] = (growing[wide] ^ data[places[wide + n] + byte].astype(np.uint32)) * _FNV_PRIME
            byte += 1
            wide = wide[widths[wide + n] > byte]
        hashes[:, n] = state
    lengths = np.arange(1, max_n + 1)
    wanted = (lengths >= min_n) & (lengths <= left[:, None])
    wanted[bounds[:-1], :1] = wanted[bounds[1:] - 1, :1] = False  # a bracket alone is no n-gram
    return np.add.reduceat(wanted.sum(axis=1), bounds[:-1]), hashes[wanted]
