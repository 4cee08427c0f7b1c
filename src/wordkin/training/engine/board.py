"""How threads share the tasks of synchronous rounds.

Tasks are numbered: each round has its gradient tasks, then its update tasks. A thread takes the next number
only once that task may start, so a thread that the system has put to sleep while waiting holds nobody up,
and any one thread can finish the run alone.
"""

import numpy as np
from numpy.typing import NDArray

from wordkin.simd.jit import inline, part
from wordkin.simd.memory import aligned_zeros, atomic_add, atomic_read, atomic_replace

Board = NDArray[np.int64]

NONE_READY = -1
_TAKEN, _FINISHED, _PARTS = 0, 1, 8  # from _PARTS on: for how many rounds each part has been taken
_PATIENCE = 400_000  # looks at the board, a few hundred microseconds, before giving the core away


def new_board(tasks_in_round: int) -> Board:
    return aligned_zeros(_PARTS + tasks_in_round, np.int64)


def finished(board: Board) -> int:
    return int(board[_FINISHED])


@part
def take_task(board: Board, gradient_tasks: int, update_tasks: int, total: int) -> int:
    """The number of a task that this thread must now do, or NONE_READY."""
    task = opens_at = -1
    for _ in range(_PATIENCE):
        latest = atomic_read(board, _TAKEN)
        if latest >= total:
            break
        if latest != task:
            task = latest
            place = task % (gradient_tasks + update_tasks)
            opens_at = task - (place if place < gradient_tasks else place - gradient_tasks)
        if atomic_read(board, _FINISHED) >= opens_at and atomic_replace(board, _TAKEN, task, task + 1):
            return task
    return NONE_READY


@inline
def take_part(board: Board, round_number: int, first: int, count: int, preferred: int) -> int:
    """Which of `count` parts, chunks or shares of the rows, the holder of a task must do: the first free one from
    `preferred` on. A thread thus mostly does the same parts in each round, and their memory is still in its cache."""
    at = preferred
    while atomic_read(board, _PARTS + first + at) != round_number or not atomic_replace(
        board, _PARTS + first + at, round_number, round_number + 1
    ):
        at = at + 1 if at + 1 < count else 0
    return at


@inline
def finish_task(board: Board) -> None:
    atomic_add(board, _FINISHED, 1)
