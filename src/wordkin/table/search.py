"""The exact nearest rows by cosine.

A fast pass gives each row an upper bound on its cosine. Only the rows that their bound leaves in the running are
scored, in float64. So the answer does not depend on the fast pass, the batch, the processor or the threads.
"""

import threading
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from wordkin.machine import usable_threads
from wordkin.table.matrix import spans
from wordkin.table.parallel import in_order

_QUERY_BLOCK = 510
_TILE = 1 << 20  # bounds held at once by a thread
_ROW_STEP = 256  # runs of rows start at multiples of this
_MOST_CANDIDATES = 1 << 19
# The narrow copy needs the compiler, which takes as long to load as scanning a billion numbers or two.
_NARROW_AFTER, _NARROW_FROM = 10**9, 1 << 21


class Screen(Protocol):
    slack: NDArray[np.float32]
    """How far each row's bound can lie above its cosine."""

    def bounds(self, directions: NDArray[np.float64], start: int, stop: int) -> NDArray[np.float32]:
        """Upper bounds with shape (directions, rows); minus infinity for a row of zeros."""


class Candidates(NamedTuple):
    queries: NDArray[np.intp]
    rows: NDArray[np.intp]
    low: NDArray[np.float32]
    high: NDArray[np.float32]

    def only(self, chosen: NDArray[np.bool_] | NDArray[np.intp]) -> "Candidates":
        return Candidates(self.queries[chosen], self.rows[chosen], self.low[chosen], self.high[chosen])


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
        self.slack = np.where(extreme, np.float32(4), 2 * self._error)

    def bounds(self, directions: NDArray[np.float64], start: int, stop: int) -> NDArray[np.float32]:
        with np.errstate(all="ignore"):
            bounds = directions.astype(np.float32) @ self._vectors[start:stop].T
            bounds *= self._scales[start:stop]
            bounds += self._error
        among = slice(*np.searchsorted(self._extreme, (start, stop)))
        bounds[:, self._extreme[among] - start] = self._fixed[among]
        return bounds


class Search:
    def __init__(self, vectors: NDArray[np.float32]) -> None:
        self._vectors, self._scanned, self._lock = vectors, 0.0, threading.Lock()
        self._screen: Screen | None = None

    def best(self, directions: NDArray[np.float64], k: int, rows: int) -> list[list[tuple[int, float]]]:
        """For each unit vector, the k best of the first `rows` rows and their cosines. Ties go to the earlier row."""
        screen = self._choose_screen(len(directions), rows)
        k = min(k, rows)
        blocks = spans(len(directions), 1, min(_QUERY_BLOCK, _MOST_CANDIDATES // (8 * k)))
        threads = 1 if isinstance(screen, FullScreen) else usable_threads(None)  # the product has threads of its own
        found = in_order(lambda block: self._best_of_block(screen, directions[block], k, rows), blocks, threads)
        return [hits for block in found for hits in block]

    def _choose_screen(self, queries: int, rows: int) -> Screen:
        size = self._vectors.size
        with self._lock:
            self._scanned += rows * self._vectors.shape[1] * (1 + queries / 100)  # a batch reads each row once
            repaid = size >= _NARROW_FROM and self._scanned > _NARROW_AFTER + 4 * size
            if repaid and isinstance(self._screen, FullScreen | None):
                from wordkin.table.kernels.narrow import NarrowScreen

                self._screen = NarrowScreen(self._vectors)
            self._screen = self._screen or FullScreen(self._vectors)
            return self._screen

    def _best_of_block(
        self, screen: Screen, directions: NDArray[np.float64], k: int, rows: int
    ) -> list[list[tuple[int, float]]]:
        count = len(directions)
        floors = np.full(count, -3, np.float32)  # k rows are known to reach each query's floor
        held: list[Candidates] = []
        step = -(-max(_TILE // count, 2 * k) // _ROW_STEP) * _ROW_STEP
        prune_at = 4 * step
        for start in range(0, rows, step):
            bounds = screen.bounds(directions, start, min(start + step, rows))
            if start == 0 and bounds.shape[1] >= k:
                sample = min(bounds.shape[1], max(1 << 14, 2 * k))
                lows = bounds[:, :sample] - screen.slack[:sample]
                floors = np.maximum(floors, np.partition(lows, -k)[:, -k])
            places = np.flatnonzero(bounds >= floors[:, None])
            queries, columns = np.divmod(places, bounds.shape[1])
            high = bounds.reshape(-1)[places]
            held.append(Candidates(queries, columns + start, high - screen.slack[columns + start], high))
            if start + step >= min(prune_at, rows) or sum(len(part.rows) for part in held) > _MOST_CANDIDATES:
                held, prune_at = [_prune(held, floors, k)], 3 * (start + step)
                if len(held[0].rows) > _MOST_CANDIDATES // 2:  # so many rows are alike that bounds cannot part them
                    held = [self._settle(held[0], directions, k)]
        best = self._settle(held[0], directions, k)
        hits = list(zip(best.rows.tolist(), best.high.tolist(), strict=True))
        ends = np.searchsorted(best.queries, np.arange(count + 1)).tolist()
        return [hits[ends[query] : ends[query + 1]] for query in range(count)]

    def _settle(self, candidates: Candidates, directions: NDArray[np.float64], k: int) -> Candidates:
        """Each query's k best, in order, with their cosines as both bounds."""
        queries, rows = candidates[:2]
        scores = np.empty(len(rows), np.float32)
        for span in spans(len(rows), directions.shape[1], 1 << 15):
            scores[span] = cosines(self._vectors[rows[span]], directions[queries[span]])
        ranked = Candidates(queries, rows, scores, scores).only(np.lexsort((rows, -scores, queries)))
        return ranked.only(_ranks(ranked.queries) < k)


def cosines(vectors: NDArray[np.float32], directions: NDArray[np.float64]) -> NDArray[np.float32]:
    """Row by row. Rounding to float32 at the end lets rows that differ only in length tie."""
    wide = vectors.astype(np.float64)
    exact = np.einsum("ij,ij->i", wide, directions) / np.sqrt(np.einsum("ij,ij->i", wide, wide))
    return np.asarray(exact, np.float32)


def _prune(parts: list[Candidates], floors: NDArray[np.float32], k: int) -> Candidates:
    """Raise the floors to each query's k-th best lower bound, and drop what cannot reach them."""
    joined = Candidates(*map(np.concatenate, zip(*parts, strict=True)))
    order = np.argsort(joined.queries * 16.0 - joined.low)  # by query, then by falling bound, in one fast sort
    kth = order[_ranks(joined.queries[order]) == k - 1]
    np.maximum.at(floors, joined.queries[kth], joined.low[kth] - np.float32(1e-7))
    return joined.only(joined.high >= floors[joined.queries])


def _ranks(queries: NDArray[np.intp]) -> NDArray[np.intp]:
    """Each entry's place among those of its query, for sorted `queries`."""
    sizes = np.bincount(queries)
    return np.arange(len(queries)) - (np.cumsum(sizes) - sizes)[queries]
