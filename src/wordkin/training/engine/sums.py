"""Weighted sums of the table's rows, which is what every gradient is. They are planned singly and done in batches."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.simd.jit import inline
from wordkin.simd.memory import aligned_zeros, prefetch_to_write
from wordkin.simd.rows import LANES, PLAN, combine, length
from wordkin.training.engine.update import Gradients, Weights

Run = tuple[int, int, int]
"""(first, size, place): the rows sources[first : first + size], with the factors from `place` on."""
Soon = tuple[NDArray[np.int64], int, int]
"""(starts, first, count): the rows to prefetch."""

NO_RUN = (0, 0, 0)
_ENTRIES_AHEAD = 32


class Batch(NamedTuple):
    """One thread's plans. See `combine`."""

    plans: NDArray[np.int64]
    squares: NDArray[np.float32]
    rows: NDArray[np.int32]
    """Whose gradient each sum is."""

    @classmethod
    def zeros(cls, size: int) -> "Batch":
        return cls(np.zeros(PLAN * size, np.int64), aligned_zeros(LANES * size, np.float32), np.zeros(size, np.int32))


@inline
def plan_sum(batch: Batch, number: int, run: Run, second_run: Run) -> None:
    at, plans = np.uint64(PLAN * number), batch.plans
    plans[at], plans[at + np.uint64(1)], plans[at + np.uint64(2)] = run
    plans[at + np.uint64(3)], plans[at + np.uint64(4)], plans[at + np.uint64(5)] = second_run


@inline
def plan_gradient(batch: Batch, count: int, row: int, learns: bool, run: Run, second_run: Run) -> int:
    """Add a gradient of `row`, if it `learns`, to the `count` that are planned. Returns how many there are then."""
    plan_sum(batch, count, run, second_run)
    batch.rows[np.uint64(count)] = row
    return count + learns


@inline
def write_sums(
    weights: Weights, start: int, batch: Batch, count: int,
    sources: NDArray[np.int64], factors: NDArray[np.float32], steps: tuple[int, ...], soon: Soon,
) -> None:  # fmt: skip
    """Put the planned sums in the table's rows from `start` on. `steps` has each run's distance between factors."""
    out = weights.values, start, weights.stride, weights.width
    combine(out, weights.values, sources, factors, (batch.plans, batch.squares, count), steps, soon)


@inline
def emit(
    weights: Weights, gradients: Gradients, entry: int, batch: Batch, count: int,
    sources: NDArray[np.int64], factors: NDArray[np.float32], steps: tuple[int, ...], soon: Soon,
) -> int:  # fmt: skip
    """Like `write_sums`, for planned gradients. Returns the next entry."""
    for ahead in (_ENTRIES_AHEAD // 2, _ENTRIES_AHEAD):
        prefetch_to_write(gradients.rows, entry + ahead)
        prefetch_to_write(gradients.lengths, entry + ahead)
    out = gradients.values, entry * gradients.stride, gradients.stride, weights.width
    combine(out, weights.values, sources, factors, (batch.plans, batch.squares, count), steps, soon)
    for i in range(count):
        at = np.uint64(entry + i)
        gradients.rows[at], gradients.lengths[at] = batch.rows[i], length(batch.squares, i)
    return entry + count
