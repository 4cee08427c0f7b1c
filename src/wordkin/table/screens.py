"""The fast first pass of a search, which leaves a few candidates with proven bounds on their cosines."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

TILE = 1 << 20  # pairs of query and row that are screened at once
_SAMPLE = 1 << 14


class Candidates(NamedTuple):
    queries: NDArray[np.intp]
    rows: NDArray[np.intp]
    low: NDArray[np.float32]
    high: NDArray[np.float32]

    def only(self, chosen: NDArray[np.bool_] | NDArray[np.intp]) -> "Candidates":
        return Candidates(self.queries[chosen], self.rows[chosen], self.low[chosen], self.high[chosen])


def joined(parts: list[Candidates]) -> Candidates:
    return parts[0] if len(parts) == 1 else Candidates(*map(np.concatenate, zip(*parts, strict=True)))


def within_reach(low: NDArray[np.float32], high: NDArray[np.float32], k: int) -> NDArray[np.intp]:
    """The places that may be among the k best. `low` is used up."""
    if len(low) < k:
        return np.arange(len(low))
    low.partition(-k)
    return (high >= max(low[-k], -3)).nonzero()[0]


class FullScreen:
    """A float32 product, whose rounding error is at most dim × 2^-24 of the row's length, in any order of summing."""

    def __init__(self, vectors: NDArray[np.float32]) -> None:
        self._vectors = vectors
        with np.errstate(over="ignore"):
            squares = np.einsum("ij,ij->i", vectors, vectors)
        extreme = ~((squares > 1e-25) & (squares < 1e25))  # float32 may overflow or underflow on these
        self._scales = 1 / np.sqrt(np.where(extreme, np.float32(1), squares))
        self._extreme = np.flatnonzero(extreme)
        self._fixed = np.array([2 if vectors[row].any() else -np.inf for row in self._extreme], np.float32)
        self._error = np.float32((vectors.shape[1] + 8) * 2.0**-23)
        self._slack = np.where(extreme, np.float32(4), 2 * self._error)

    def scan(self, directions: NDArray[np.float64], k: int, rows: range) -> Iterator[Candidates]:
        """Every row that may be among a query's k best. A row of zeros never is."""
        queries = directions.astype(np.float32)
        best = np.full((len(queries), k), -3, np.float32)  # lower bounds that k rows are known to reach
        floors, step, update_at = best[:, :1], max(TILE // len(queries), 2 * k), 0
        for tile, start in enumerate(rows[::step]):
            high = self._upper_bounds(queries, start, min(start + step, rows.stop))
            slack = self._slack[start : start + high.shape[1]]
            if tile == update_at:  # ever more rarely, as this costs more than the rest
                sample = slice(max(_SAMPLE, 2 * k))
                best = np.partition(np.hstack([best, high[:, sample] - slack[sample]]), -k)[:, -k:]
                floors, update_at = best[:, :1], tile + 1 + tile // 4
            places = np.flatnonzero(high >= floors)
            which, columns = np.divmod(places, high.shape[1])
            chosen = high.reshape(-1)[places]
            yield Candidates(which, columns + start, chosen - slack[columns], chosen)

    def scan_for_one(self, directions: NDArray[np.float64], k: int, rows: int) -> NDArray[np.intp]:
        """The same rows, rising, for a single query among the first `rows`."""
        [high] = self._upper_bounds(directions.astype(np.float32), 0, rows)
        return within_reach(high - self._slack[:rows], high, k)

    def _upper_bounds(self, queries: NDArray[np.float32], start: int, stop: int) -> NDArray[np.float32]:
        with np.errstate(all="ignore"):
            bounds = queries @ self._vectors[start:stop].T
            bounds *= self._scales[start:stop]
            bounds += self._error
        if len(self._extreme):
            among = slice(*np.searchsorted(self._extreme, (start, stop)))
            bounds[:, self._extreme[among] - start] = self._fixed[among]
        return bounds
