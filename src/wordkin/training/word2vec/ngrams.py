"""Where a vocabulary's character n-grams live in the table under training."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordkin.table.matrix import Matrix
from wordkin.table.subwords import Subwords, ngram_buckets
from wordkin.training.settings import Settings
from wordkin.training.word2vec.subword import Members


@dataclass(frozen=True)
class Ngrams:
    settings: Settings
    buckets: NDArray[np.int32]
    """Those that the vocabulary uses, in rising order. Only they get rows, from `first_row` on."""
    first_row: int
    members: Members

    @classmethod
    def of(cls, words: list[str], settings: Settings, first_row: int, stride: int) -> "Ngrams":
        starts, each = ngram_buckets(words, settings.min_n, settings.max_n, settings.buckets)
        buckets, places = np.unique(each, return_inverse=True)
        rows = np.insert(first_row + places, starts[:-1], np.arange(len(words)))
        bounds = starts + np.arange(len(starts))
        shares = (1 / np.diff(bounds)).astype(np.float32)
        return cls(settings, buckets, first_row, Members(bounds, rows.astype(np.int32), rows * stride, shares))

    def totals(self, per_word: NDArray[np.float64]) -> NDArray[np.float64]:
        """For each n-gram row, the sum over the words that hold it."""
        repeated = np.repeat(per_word, np.diff(self.members.bounds))
        return np.bincount(self.members.rows, repeated, self.first_row)[self.first_row :].astype(np.float64)

    def stored(self, table: NDArray[np.float32]) -> Subwords:
        vectors = Matrix(table[self.first_row : self.first_row + len(self.buckets)].copy())
        return Subwords(self.settings.min_n, self.settings.max_n, self.settings.buckets, self.buckets, vectors)
