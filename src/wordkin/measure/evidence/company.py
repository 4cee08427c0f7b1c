"""The words around each occurrence of a word, and how much more often they come there than by chance."""

import functools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordkin.measure.concordance.concordance import Concordance, sample, scattered
from wordkin.measure.concordance.index import Numbers

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

SMOOTHING = 2
"""Added to both counts of a ratio, so that a few chance meetings with a rare word do not lead."""
REPEATED_RUN = 6
"""So many words in a row, seen before, are boilerplate."""

_MOST_CELLS = 1 << 19  # occurrences × the width of a window
_MIX = np.int64(0x1E3779B97F4A7C15)


@dataclass(frozen=True)
class Tally:
    """By word of the model's vocabulary: how often it stands in a window, and how often chance would put it there."""

    found: Floats
    expected: Floats

    @functools.cached_property
    def total(self) -> float:
        return max(float(self.found.sum()), 1)

    def ratios(self, baseline: Floats | None = None) -> Floats:
        """Against chance, or against `baseline` where that is more."""
        expected = self.expected if baseline is None else np.maximum(self.expected, baseline)
        return (self.found + SMOOTHING) / (expected + SMOOTHING)

    def beyond(self, baseline: Floats) -> Mask:
        """Two standard deviations above a Poisson count with that mean."""
        return np.asarray(self.found > baseline + 2 * np.sqrt(baseline))

    def weights(self) -> Floats:
        """Each word's part of the information that the company holds."""
        return self.found / self.total * np.log2(np.maximum(self.ratios(), 1))


class Company:
    def __init__(self, corpus: Concordance, word: str, window: int, ignored: list[int]) -> None:
        """`ignored` are words that do not count as company. Nor do those too rare for the model."""
        index, reach = corpus.index, max(window, REPEATED_RUN - 1)
        every = corpus.positions(word)
        self.count, positions = len(every), sample(every, _MOST_CELLS // (2 * reach))
        self.positions, lines = positions, corpus.lines_at(positions)
        self.documents = index.documents[lines]
        offsets = np.arange(-reach, reach + 1)
        places = positions[:, None] + offsets
        inside = (places >= index.line_starts[lines, None]) & (places < index.line_starts[lines + 1, None])
        self._around = np.where(inside, index.ids.take(places, mode="clip"), -1)

        self._chance = corpus.counts[: corpus.account.words_kept].astype(np.float64)
        self._chance[[word for word in ignored if word < len(self._chance)]] = 0
        self._chance /= max(self._chance.sum(), 1)
        self.offsets = offsets[(offsets != 0) & (abs(offsets) <= window)]
        near = self._around.take(self.offsets + reach, axis=1)
        self.near = np.where((near >= len(self._chance)) | np.isin(near, ignored), -1, near)
        """A row for each occurrence, with the word at each of `offsets`, or -1."""
        self.tally = self._tally(self._count(self.near))

    def tally_without(self, dropped: Mask) -> Tally:
        return self._tally(self.tally.found - self._count(self.near[dropped]))

    def credits(self, weights: Floats) -> Floats:
        """Shares each word's weight among the occurrences that it stands near."""
        return np.asarray(np.append(weights / np.maximum(self.tally.found, 1), 0)[self.near].sum(axis=1))

    def meetings(self, word: int) -> tuple[Numbers, Numbers]:
        """The occurrences with the word near, and its offset from each. Boilerplate and distance come last."""
        rows, columns = np.divmod(np.flatnonzero(self.near.ravel() == word), len(self.offsets))
        offsets, cut_short = self.offsets[columns], (self._around[rows] < 0).sum(axis=1) > REPEATED_RUN
        order = np.lexsort((scattered(self.positions[rows]), abs(offsets), cut_short, self.repeats[rows]))
        return rows[order], offsets[order]

    @functools.cached_property
    def repeats(self) -> Mask:
        """Whether each occurrence is in a run of words, or a shorter whole line, that an earlier one was in."""
        middle = self._around.shape[1] // 2
        words = self._around[:, middle - REPEATED_RUN + 1 : middle + REPEATED_RUN].T.astype(np.int64)
        sizes = (words >= 0).sum(axis=0)
        runs = [words[start : start + REPEATED_RUN] for start in range(REPEATED_RUN)]
        repeats = _seen_before(words, (sizes > 1) & (sizes < REPEATED_RUN))
        for run in runs:
            repeats |= _seen_before(run, (run[0] >= 0) & (run[-1] >= 0))
        return repeats

    def _count(self, near: NDArray[np.int32]) -> Floats:
        return np.bincount(near.ravel() + 1, minlength=len(self._chance) + 1)[1:].astype(np.float64)

    def _tally(self, found: Floats) -> Tally:
        return Tally(found, found.sum() * self._chance)


def _seen_before(columns: Numbers, wanted: Mask) -> Mask:
    keys = np.zeros(np.count_nonzero(wanted), np.int64)
    for words in columns:
        keys = (keys ^ (keys >> 32) ^ words[wanted]) * _MIX
    seen = wanted.copy()
    seen[np.flatnonzero(wanted)[np.unique(keys, return_index=True)[1]]] = False
    return seen
