"""Where a vocabulary's character n-grams live in the table under training."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordkin.table.matrix import Matrix
from wordkin.table.subwords import Subwords, ngram_buckets
from wordkin.training.settings import Settings
from wordkin.training.word2vec.sampling import chance_table, portable_power
from wordkin.training.word2vec.subword import Members

# A common n-gram gets only a sample of its gradients. Fewer than these would lose analogies.
_ENOUGH_UPDATES = 15_000
_ENOUGH_SHARE = 0.0003  # of all the words' updates, if that is more
_MAKING_UP = 0.25  # its steps are longer by this power of what it misses; making up for all of it adds too much noise


@dataclass(frozen=True)
class Ngrams:
    settings: Settings
    buckets: NDArray[np.int32]
    """Those that the vocabulary uses, most trained first. Only they get rows, from `first_row` on."""
    updates: NDArray[np.float64]
    """How often the whole run is expected to change each."""
    pace: NDArray[np.float32]
    members: Members

    @classmethod
    def of(cls, words: list[str], settings: Settings, updates: NDArray[np.float64], stride: int) -> "Ngrams":
        """`updates` are the words'. The rows follow the words' inputs and outputs, and the negatives' mean."""
        starts, each = ngram_buckets(words, settings.min_n, settings.max_n, settings.buckets)
        owners, first_row = np.repeat(np.arange(len(words)), np.diff(starts)), 2 * len(words) + 1
        buckets, places = np.unique(each, return_inverse=True)
        totals = np.bincount(places, updates[owners], len(buckets)).astype(np.float64)
        order = np.argsort(-totals, kind="stable")
        ranks = np.argsort(order)[places]
        ranks = -np.sort((owners << 32) - ranks) & 0xFFFFFFFF  # within each word, the least trained first
        rows = np.insert(first_row + ranks, starts[:-1], np.arange(len(words)))
        bounds = starts + np.arange(len(starts))
        shares = (1 / np.diff(bounds)).astype(np.float32)
        chances = np.minimum(max(_ENOUGH_UPDATES, _ENOUGH_SHARE * math.fsum(updates)) / totals[order], 1)
        members = Members(bounds, rows.astype(np.int32), rows * stride, shares, first_row, chance_table(chances))
        pace = portable_power(chances, -_MAKING_UP)
        return cls(settings, buckets[order], totals[order] * chances, pace, members)

    def stored(self, table: NDArray[np.float32]) -> Subwords:
        order = np.argsort(self.buckets)
        vectors = Matrix(table[self.members.first_row + order])
        return Subwords(self.settings.min_n, self.settings.max_n, self.settings.buckets, self.buckets[order], vectors)
