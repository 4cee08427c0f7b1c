"""The exact nearest rows by cosine.

A screen bounds each row's cosine cheaply. Only the rows that their bounds leave in the running are scored, in
float64. So the answer does not depend on the screen, the batch or the threads.
"""

import functools
import itertools
import threading
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from wordkin.machine import usable_threads
from wordkin.parallel import in_order
from wordkin.table.matrix import spans
from wordkin.table.screens import Candidates, FullScreen, joined

if TYPE_CHECKING:
    from wordkin.table.kernels.narrow import NarrowScreen

_QUERY_BLOCK = 420
_MOST_CANDIDATES = 1 << 19
_NARROW_AFTER = 10**9  # numbers scanned: a few queries must not wait for the copy, nor for its kernels to compile
_NARROW_FROM = 1 << 21  # numbers: a smaller table stays in the processor's cache
_NARROW_DIM = 4096  # beyond this its 16-bit sums could overflow
_NARROW_ROWS_PER_HIT = 100
_THREAD_NUMBERS = 1 << 23  # a shorter scan is over before a thread has started

Ranked = list[tuple[int, float]]


class Search:
    def __init__(self, vectors: NDArray[np.float32]) -> None:
        self._vectors, self._scanned, self._lock = vectors, 0.0, threading.Lock()
        self._narrow: NarrowScreen | None = None

    def best(self, directions: NDArray[np.float64], k: int, rows: int) -> list[Ranked]:
        """For each unit vector, the k best of the first `rows` rows and their cosines. Ties go to the earlier row."""
        k = min(k, rows)
        narrow = self._narrow_if_repaid(len(directions), k, rows)
        if len(directions) == 1 and rows * self._vectors.shape[1] < _THREAD_NUMBERS:
            return [self._best_for_one(narrow or self._full, directions, k, rows)]
        blocks = list(spans(len(directions), 1, min(_QUERY_BLOCK, _MOST_CANDIDATES // (8 * k))))
        threads = usable_threads(None) if narrow else 1  # the full product has threads of its own
        shares = min(threads, 1 + rows * self._vectors.shape[1] // _THREAD_NUMBERS) if len(blocks) == 1 else 1

        def search(block: slice) -> list[Ranked]:
            screen = narrow if narrow and not narrow.is_blunt else self._full
            parts = [range(part.start, part.stop) for part in spans(rows, 1, -(-rows // shares))]
            found = in_order(lambda part: self._sift(screen, directions[block], k, part), parts, len(parts))
            best = self._settle(_prune(list(found), k), directions[block], k)
            hits = list(zip(best.rows.tolist(), best.high.tolist(), strict=True))
            ends = np.searchsorted(best.queries, np.arange(block.stop - block.start + 1)).tolist()
            return [hits[start:end] for start, end in itertools.pairwise(ends)]

        return [ranked for block in in_order(search, blocks, threads) for ranked in block]

    def warm_up(self) -> None:
        """Do now what some later query would have to wait for."""
        rows, dim = self._vectors.shape
        if self._suits_narrow(1, rows):
            self._build_narrow()
        self.best(np.full((1, dim), dim**-0.5), 1, rows)

    @functools.cached_property
    def _full(self) -> FullScreen:
        return FullScreen(self._vectors)

    def _suits_narrow(self, k: int, rows: int) -> bool:
        size, dim = self._vectors.size, self._vectors.shape[1]
        return size >= _NARROW_FROM and dim <= _NARROW_DIM and k * _NARROW_ROWS_PER_HIT <= rows

    def _build_narrow(self) -> None:
        from wordkin.table.kernels.narrow import NarrowScreen

        with self._lock:
            self._narrow = self._narrow or NarrowScreen(self._vectors)

    def _narrow_if_repaid(self, queries: int, k: int, rows: int) -> "NarrowScreen | None":
        """While one thread builds it, the others do without."""
        size, dim = self._vectors.size, self._vectors.shape[1]
        if not self._suits_narrow(k, rows):
            return None
        self._scanned += rows * dim * (1 + queries / 50)  # a batch reads each row once
        if self._narrow is None and self._scanned > _NARROW_AFTER + 4 * size and not self._lock.locked():
            self._build_narrow()
        return None if self._narrow is None or self._narrow.is_blunt else self._narrow

    def _best_for_one(
        self, screen: "FullScreen | NarrowScreen", directions: NDArray[np.float64], k: int, rows: int
    ) -> Ranked:
        """On a small table, keeping the queries of a batch apart would take longer than the scan."""
        found = screen.scan_for_one(directions, k, rows)
        scores = cosines(self._vectors.take(found, axis=0), directions)
        order = (-scores).argsort(kind="stable")[:k]
        return list(zip(found[order].tolist(), scores[order].tolist(), strict=True))

    def _sift(
        self, screen: "FullScreen | NarrowScreen", directions: NDArray[np.float64], k: int, rows: range
    ) -> Candidates:
        """A screen's candidates, in bounded memory."""
        held: list[Candidates] = []
        size = 0
        for found in screen.scan(directions, k, rows):
            held.append(found)
            if (size := size + len(found.rows)) > _MOST_CANDIDATES:
                left = _prune(held, k)
                if len(left.rows) > _MOST_CANDIDATES // 2:  # so many rows are alike that bounds cannot part them
                    left = self._settle(left, directions, k)
                held, size = [left], len(left.rows)
        return joined(held)

    def _settle(self, candidates: Candidates, directions: NDArray[np.float64], k: int) -> Candidates:
        """Each query's k best, in order, with their cosines as both bounds."""
        queries, rows = candidates[:2]
        scores = np.empty(len(rows), np.float32)
        for span in spans(len(rows), directions.shape[1], 1 << 15):
            scores[span] = cosines(self._vectors[rows[span]], directions[queries[span]])
        ranked = Candidates(queries, rows, scores, scores).only(np.lexsort((rows, -scores, queries)))
        return ranked.only(_ranks(ranked.queries) < k)


def cosines(vectors: NDArray[np.float32], directions: NDArray[np.float64]) -> NDArray[np.float32]:
    """Row by row, or all with one direction. Rounding to float32 lets rows that differ only in length tie."""
    wide = vectors.astype(np.float64)
    exact = np.einsum("ij,ij->i", wide, directions) / np.sqrt(np.einsum("ij,ij->i", wide, wide))
    return np.asarray(exact, np.float32)


def _prune(parts: list[Candidates], k: int) -> Candidates:
    """Drop what cannot reach its query's k-th best lower bound."""
    found = joined(parts)
    order = np.argsort(found.queries * 16.0 - found.low)  # by query, then by falling bound, in one fast sort
    kth = order[_ranks(found.queries[order]) == k - 1]
    floors = np.full(found.queries.max(initial=0) + 1, -np.inf)
    floors[found.queries[kth]] = found.low[kth] - 1e-7
    return found.only(found.high >= floors[found.queries])


def _ranks(queries: NDArray[np.intp]) -> NDArray[np.intp]:
    """Each entry's place among those of its query, for sorted `queries`."""
    sizes = np.bincount(queries)
    return np.arange(len(queries)) - (np.cumsum(sizes) - sizes)[queries]
