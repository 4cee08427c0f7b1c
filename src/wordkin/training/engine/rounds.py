"""The round engine: threads compute gradients from a frozen table, then add them in a fixed order.

An objective is a named tuple whose class has a compiled
`chunk_gradients(objective, weights, space, chunk, gradients, entry) -> (next entry, loss, predictions)`.
"""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.simd.hashing import draws
from wordkin.simd.jit import kernel, method
from wordkin.training.engine.board import NONE_READY, Board, finish_task, finished, new_board, take_part, take_task
from wordkin.training.engine.update import NOBODY, Gradients, Ledger, Weights, apply_gradients

REACH = 1.0  # how far a row may move in one round
_CHUNKS_IN_EXTENT = 512
_EXTENTS_IN_STRETCH = 256
_SECONDS_IN_CALL = 0.05  # between chances for Ctrl-C and the progress bar
_MOST_FIRST_TASKS = 32  # in a run's first call: the run before, such as a holdout's, may have had quicker ones

_chunk_gradients = method("chunk_gradients")


class _Stretch(NamedTuple):
    order: NDArray[np.int64]
    rates: NDArray[np.float64]
    tallies: NDArray[np.float64]
    board: Board
    shares: int


@kernel
def _work(
    objective: Any, weights: Weights, gradients: Gradients, stretch: _Stretch,
    thread: int, space: Any, ledger: Ledger, most_tasks: int,
) -> bool:  # fmt: skip
    """Do up to `most_tasks` tasks, and say whether there were that many to do."""
    chunks, shares, board = len(gradients.ends), stretch.shares, stretch.board
    for _ in range(most_tasks):
        task = take_task(board, chunks, shares, len(stretch.rates) * (chunks + shares))
        if task == NONE_READY:
            return False
        round_number, turn = divmod(task, chunks + shares)
        if turn < chunks:
            place = take_part(board, round_number, 0, chunks, thread * chunks // shares)
            index, end = round_number * chunks + place, place * gradients.capacity
            if index < len(stretch.order):
                end, loss, count = _chunk_gradients(objective, weights, space, stretch.order[index], gradients, end)
                stretch.tallies[index, 0], stretch.tallies[index, 1] = loss, count
            gradients.ends[place], gradients.authors[place] = end, thread
        else:
            share = take_part(board, round_number, chunks, shares, thread)
            apply_gradients(weights, gradients, ledger, share, shares, stretch.rates[round_number], REACH)
        finish_task(board)
    return True


@dataclass
class Engine:
    """A table and the buffers to train it, with a thread for each of the objective's workspaces."""

    weights: Weights
    gradients: Gradients
    spaces: Sequence[Any]

    def __post_init__(self) -> None:
        self._ledgers = [Ledger.zeros(self.weights, self.gradients) for _ in self.spaces]
        self._tasks_in_call = [1 for _ in self.spaces]

    def run(
        self, objective: Any, order: NDArray[np.int64], rates: tuple[float, float], advance: Callable[[float], None]
    ) -> NDArray[np.float64]:
        """Train on the chunks in `order`, with the rate falling from rates[0] to rates[1].

        Returns each chunk's loss and number of predictions. `advance` hears what share of the work is done.
        """
        threads, chunks = len(self.spaces), len(self.gradients.ends)
        schedule = falling_rates(rates, rounds := -(-len(order) // chunks))
        stretch = _Stretch(order, schedule, np.zeros((len(order), 2)), new_board(chunks + threads), threads)
        tasks, stop = rounds * (chunks + threads), threading.Event()

        def work(thread: int, most_tasks: int) -> bool:
            space, ledger = self.spaces[thread], self._ledgers[thread]
            return _work(objective, self.weights, self.gradients, stretch, thread, space, ledger, most_tasks)

        def keep_working(thread: int) -> None:
            self._tasks_in_call[thread] = min(self._tasks_in_call[thread], _MOST_FIRST_TASKS)
            try:
                while finished(stretch.board) < tasks and not stop.is_set():
                    started = time.perf_counter()
                    if not work(thread, self._tasks_in_call[thread]):
                        time.sleep(1e-5)  # the thread that everyone waits for may need this core
                    elif time.perf_counter() - started < _SECONDS_IN_CALL / 2:
                        self._tasks_in_call[thread] *= 2
                    if thread == 0:
                        advance(finished(stretch.board) / tasks)
            finally:
                stop.set()

        work(0, 0)  # compile here, where Ctrl-C is heard
        with ThreadPoolExecutor(threads) as pool:
            helpers = [pool.submit(keep_working, thread) for thread in range(1, threads)]
            keep_working(0)
        for helper in helpers:
            helper.result()
        return stretch.tallies

    def take_touched(self) -> NDArray[np.int32]:
        """In rising order, every row that may have changed since this was last asked."""
        touched = np.zeros(len(self.weights.pace), np.bool_)
        for ledger in self._ledgers:
            touched |= ledger.owners != NOBODY
            ledger.owners.fill(NOBODY)
        return np.flatnonzero(touched).astype(np.int32)


def falling_rates(rates: tuple[float, float], rounds: int) -> NDArray[np.float64]:
    return rates[0] + (rates[1] - rates[0]) * (np.arange(rounds) / rounds)


def shuffled_stretches(chunks: int, key: np.uint64) -> Iterator[NDArray[np.int64]]:
    """Every chunk once, in shuffled stretches.

    A stretch takes long extents from all over the corpus and shuffles their chunks. A corpus that does not fit
    in memory is then read in large pieces, about 100 MB at a time.
    """
    extents = -(-chunks // _CHUNKS_IN_EXTENT)
    stretches = -(-extents // _EXTENTS_IN_STRETCH)
    extent_key, *chunk_keys = draws(key, 1 + stretches)
    for chosen, chunk_key in zip(
        np.array_split(np.argsort(draws(extent_key, extents)), stretches), chunk_keys, strict=True
    ):
        numbers = (chosen[:, None] * _CHUNKS_IN_EXTENT + np.arange(_CHUNKS_IN_EXTENT)).ravel()
        numbers = numbers[numbers < chunks]
        yield numbers[np.argsort(draws(chunk_key, len(numbers)))]
