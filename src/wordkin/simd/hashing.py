"""Random numbers as a function of a key and a position, so that no thread has a stream of its own."""

import numpy as np
from numpy.typing import NDArray

from wordkin.simd.jit import inline, kernel


@inline
def scramble(key: np.uint64, position: int | np.uint64) -> np.uint64:
    """Element `position` of the SplitMix64 sequence that starts at `key` (Steele, Lea and Flood 2014)."""
    x = np.uint64(key) + np.uint64(position) * np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


@kernel
def _fill_draws(key: np.uint64, out: NDArray[np.uint64]) -> None:
    for position in range(len(out)):
        out[position] = scramble(key, position)


def draws(key: np.uint64, count: int) -> NDArray[np.uint64]:
    """The first `count` numbers of a key's sequence. Unlike NumPy's generators, it is the same in every release."""
    out = np.empty(count, np.uint64)
    _fill_draws(key, out)
    return out


@kernel
def fill_uniform(key: np.uint64, spread: float, out: NDArray[np.float32]) -> None:
    """Fill a matrix with numbers between -spread and spread."""
    for row in range(out.shape[0]):
        for column in range(out.shape[1]):
            bits = scramble(key, row * out.shape[1] + column) >> np.uint64(40)
            out[row, column] = (np.int64(bits) / 2**23 - 1) * spread
