"""Which tokens, windows and negatives a chunk of the corpus trains on. Every draw is a hash of its position."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.simd.hashing import scramble
from wordkin.simd.jit import inline, keep_loops_rolled, kernel, part
from wordkin.simd.memory import lowest_bit

_ALWAYS = 2**32
_HIGH, _LOW = np.uint64(32), np.uint64(_ALWAYS - 1)


class Sampler(NamedTuple):
    """One epoch's view of the corpus."""

    ids: NDArray[np.int32]
    span: int
    """Corpus positions in a chunk."""
    keep: NDArray[np.uint64]
    """Chances out of 2^32 that subsampling keeps each of the most frequent words; the last serves the rest."""
    learn: NDArray[np.uint64]
    """Likewise, that an occurrence is kept and also changes the word's own rows. See `Plan.learn`."""
    noise: NDArray[np.uint32]
    """Walker's alias table: for each word, its chances out of 2^32 and the word drawn otherwise."""
    window: int
    epoch: int
    radius_key: np.uint64
    keep_key: np.uint64
    noise_key: np.uint64


class Windows(NamedTuple):
    """A chunk's kept tokens, between those of its neighbours that its windows reach."""

    words: NDArray[np.int32]
    learns: NDArray[np.bool_]
    lines: NDArray[np.int32]
    low: NDArray[np.int64]
    high: NDArray[np.int64]
    """Token i's window is words[low[i] : high[i]], itself included."""

    @classmethod
    def zeros(cls, size: int) -> "Windows":
        words, lines = np.zeros((2, size), np.int32)
        low, high = np.zeros((2, size), np.int64)
        return cls(words, np.zeros(size, np.bool_), lines, low, high)


def keep_chances(counts: NDArray[np.int64], sample: float) -> NDArray[np.float64]:
    """The chance that subsampling keeps each word, as in the original word2vec program."""
    if sample == 0:
        return np.ones(len(counts))
    rarity = sample * counts.sum() / counts
    return np.asarray(np.minimum(np.sqrt(rarity) + rarity, 1.0))


def chance_table(chances: NDArray[np.float64]) -> NDArray[np.uint64]:
    """Words come most frequent first, so only a short head needs entries, and those stay in the cache."""
    head = np.flatnonzero(chances < 1).max(initial=-1) + 1
    return np.append(chances[:head] * _ALWAYS, _ALWAYS).astype(np.uint64)


def portable_power(values: NDArray[np.float64], exponent: float) -> NDArray[np.float32]:
    """Rounding to float32 hides the last bit, in which the power functions of different processors disagree."""
    return np.power(values, exponent).astype(np.float32)


def noise_weights(counts: NDArray[np.int64], exponent: float) -> NDArray[np.float64]:
    """The chance of drawing each word as a negative."""
    weights = portable_power(counts / counts.max(), exponent).astype(np.float64)
    return weights / math.fsum(weights)


def noise_table(weights: NDArray[np.float64]) -> NDArray[np.uint32]:
    table = np.empty((len(weights), 2), np.uint32)
    _fill_alias_table(weights * len(weights), np.empty(len(weights), np.int64), table)
    return table


@kernel
def _fill_alias_table(shares: NDArray[np.float64], queue: NDArray[np.int64], table: NDArray[np.uint32]) -> None:
    """Vose's method. `queue` holds words below the mean share at its front and the others at its back."""
    small, large = 0, len(shares)
    for word in range(len(shares)):
        table[word, 0], table[word, 1] = 0, word
        if shares[word] < 1:
            queue[small] = word
            small += 1
        else:
            large -= 1
            queue[large] = word
    while small > 0 and large < len(shares):
        word, donor = queue[small - 1], queue[large]
        table[word, 0], table[word, 1] = shares[word] * _ALWAYS, donor
        shares[donor] = max(shares[donor] + shares[word] - 1, 0.0)
        if shares[donor] < 1:
            queue[small - 1] = donor
            large += 1
        else:
            small -= 1


@inline
def chances_of(table: NDArray[np.uint64], word: int) -> np.uint64:
    return table[min(np.uint64(np.uint32(word)), np.uint64(len(table) - 1))]  # type: ignore[no-any-return]


@inline
def draw_negative(sampler: Sampler, position: int) -> tuple[int, bool]:
    """A word from the noise distribution, and whether this draw changes its row."""
    bits = scramble(sampler.noise_key, position)
    column = ((bits >> _HIGH) * np.uint64(len(sampler.noise))) >> _HIGH
    other = sampler.noise[column, 1]
    word = int(np.uint32(column) if (bits & _LOW) < sampler.noise[column, 0] else other)
    luck = ((scramble(bits, 1) >> _HIGH) * chances_of(sampler.keep, word)) >> _HIGH
    return word, bool(luck < chances_of(sampler.learn, word))


@inline
def _passes(sampler: Sampler, table: NDArray[np.uint64], position: int | np.uint64) -> bool:
    return bool((scramble(sampler.keep_key, position) >> _HIGH) < chances_of(table, sampler.ids[position]))


@inline
def _is_kept(sampler: Sampler, position: int | np.uint64) -> bool:
    return _passes(sampler, sampler.keep, position)


@inline
def _place(sampler: Sampler, position: np.uint64, windows: Windows, at: np.uint64, line: int) -> None:
    windows.words[at], windows.lines[at] = sampler.ids[position], line
    windows.learns[at] = _passes(sampler, sampler.learn, position)


@part
def gather_windows(sampler: Sampler, chunk: int, windows: Windows) -> tuple[int, int, int, int]:
    """Fill `windows`, and return (first, last, end, radius).

    Tokens first to last are the chunk's own; those before and after, up to end, are context only. word2vec
    draws a radius for each token. Here a chunk shares one, which keeps its loops regular, and takes each
    radius in turn as the epochs pass.
    """
    keep_loops_rolled()
    ids, lines = sampler.ids, windows.lines
    turn = int(np.uint32(scramble(sampler.radius_key, chunk))) + sampler.epoch
    radius = 1 + turn % sampler.window
    start = chunk * sampler.span
    stop = min(start + sampler.span, len(ids))

    position, first = start, 0
    while first < radius and position > 0 and ids[position - 1] >= 0:
        position -= 1
        first += _is_kept(sampler, position)
    end = line = 0
    for base in range(position, stop, 64):
        kept = np.uint64(0)
        for i in range(min(64, stop - base)):
            kept |= np.uint64(_is_kept(sampler, np.uint64(base + i))) << np.uint64(i)
        while kept:
            at = np.uint64(base + lowest_bit(kept))
            kept &= kept - np.uint64(1)
            if ids[at] < 0:
                line += 1
            else:
                _place(sampler, at, windows, np.uint64(end), line)
                end += 1
    last, position = end, stop
    while end - last < radius and position < len(ids) and ids[position] >= 0:
        _place(sampler, np.uint64(position), windows, np.uint64(end), line)
        end += _is_kept(sampler, position)
        position += 1

    line_start = longest = 0
    while line_start < end:
        line_end = line_start + 1
        while line_end < end and lines[line_end] == lines[line_start]:
            line_end += 1
        for i in range(line_start, line_end):
            windows.low[np.uint64(i)] = max(i - radius, line_start)
            windows.high[np.uint64(i)] = min(i + radius + 1, line_end)
        longest = max(longest, line_end - line_start)
        line_start = line_end
    return first, last, end, min(radius, longest - 1)
