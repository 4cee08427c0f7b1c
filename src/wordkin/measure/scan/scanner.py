"""One pass over a table answers every query. Threads take tiles of rows, so memory does not grow with the table."""

import itertools
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import ArrayLike

from wordkin.measure.candidates import Candidates
from wordkin.measure.scan import kernels
from wordkin.measure.scan.kernels import BAND, PANEL, TILE, Floats, Ints, Leaders, Queries
from wordkin.progress import Progress, Reporter

NO_ROW = -1


def make_queries(
    formula: int, probes: Sequence[ArrayLike], banned: Sequence[ArrayLike], shifts: ArrayLike = 0
) -> Queries:
    """From three columns of probes and three of banned words. No bar is set yet."""
    columns = [np.column_stack(np.broadcast_arrays(*three)).astype(np.int32) for three in (probes, banned)]
    count = len(columns[0])
    return Queries(
        formula, columns[0], np.full(count, shifts, np.float32), columns[1], np.full(count, np.inf, np.float32)
    )


class Scanner:
    def __init__(self, candidates: Candidates, probes: Floats) -> None:
        self._candidates = candidates
        self._probes = np.pad(probes.astype(np.float32), ((0, -len(probes) % BAND), (0, 0)))

    def scores(self, queries: Queries, owners: Ints, rows: Ints) -> Floats:
        """The score of rows[i] for query owners[i]."""
        distinct, chosen = np.unique(rows, return_inverse=True)
        out, units = np.empty(len(rows), np.float32), self._candidates.units(distinct)
        kernels.score_chosen(out, queries, self._probes, owners.astype(np.int32), units, chosen.astype(np.int32))
        return out

    def leaders(self, batches: Sequence[Queries], threads: int, report: Reporter) -> list[Leaders]:
        size, stop = len(self._candidates), threading.Event()
        starts = itertools.count(0, TILE)

        def work(reporting: bool) -> list[Leaders]:
            found = [_no_leaders(len(queries.probes)) for queries in batches]
            cosines = _aligned(len(self._probes))
            try:
                while (start := next(starts)) < size and not stop.is_set():
                    self._scan(found, batches, cosines, start)
                    if reporting:
                        report(Progress("scoring", start, size))
            except BaseException:
                stop.set()
                raise
            return found

        # Compile here, where Ctrl-C is heard.
        nothing = make_queries(kernels.SUM, ([], [], []), ([], [], []))
        self._scan([_no_leaders(0)], [nothing], _aligned(len(self._probes)), 0)
        with ThreadPoolExecutor(threads) as pool:
            helpers = [pool.submit(work, False) for _ in range(1, min(threads, -(-size // TILE)))]
            found = work(True)
        for helper in helpers:
            found = list(map(_merged, found, helper.result()))
        return found

    def _scan(self, found: list[Leaders], batches: Sequence[Queries], cosines: Floats, start: int) -> None:
        units = self._candidates.units(slice(start, start + TILE))
        if len(units) < TILE:
            units = np.pad(units, ((0, TILE - len(units)), (0, 0)), constant_values=np.nan)
        panels = np.ascontiguousarray(units.reshape(TILE // PANEL, PANEL, -1).transpose(0, 2, 1))
        kernels.fill_cosines(cosines, self._probes, panels)
        highs, lows = np.fmax.reduce(cosines, axis=1), np.fmin.reduce(cosines, axis=1)
        for leaders, queries in zip(found, batches, strict=True):
            kernels.scan_tile(leaders, queries, cosines, highs, lows, self._candidates.labels, start)


def _aligned(probes: int) -> Floats:
    """Room for a tile's cosines, starting on a cache line: loads that straddle two run at half speed."""
    room = np.empty(probes * TILE + 16, np.float32)
    skip = -room.ctypes.data % 64 // 4
    return room[skip : skip + probes * TILE].reshape(probes, TILE)


def _no_leaders(count: int) -> Leaders:
    scores, rows = np.full((count, 2), -np.inf, np.float32), np.full((count, 2), NO_ROW, np.int32)
    return Leaders(scores, rows, np.zeros(count, np.int32))


def _merged(one: Leaders, other: Leaders) -> Leaders:
    ahead = (one.scores > other.scores) | ((one.scores == other.scores) & (one.rows < other.rows))
    scores, rows = np.where(ahead, one.scores, other.scores), np.where(ahead, one.rows, other.rows)
    return Leaders(scores, rows, one.reached + other.reached)
