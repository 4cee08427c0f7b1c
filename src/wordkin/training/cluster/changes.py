"""What shards exchange: the change in each row that they touched, and the rule that makes one change of several."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.parallel import in_order
from wordkin.simd.jit import inline, kernel
from wordkin.simd.memory import prefetch
from wordkin.simd.rows import LANES, dot

Rows = NDArray[np.float32]
"""A table's trained rows, with their padding."""

_ROWS_IN_TASK = 1 << 15
_AHEAD = 4
_HALF = np.uint32(16)
_TINY = np.float32(1e-30)


class Changes(NamedTuple):
    rows: NDArray[np.int32]
    """In rising order."""
    values: NDArray[np.uint16]
    """As bfloat16, which halves the traffic. A change is far noisier than that."""

    @property
    def nbytes(self) -> int:
        return self.rows.nbytes + self.values.nbytes


def take_back(table: Rows, agreed: Rows, rows: NDArray[np.int32], dim: int, threads: int) -> Changes:
    """How far these rows of `table` have moved from `agreed`. They are put back there."""
    values = np.empty((len(rows), dim), np.uint16)
    _in_parts(lambda part: _take_back(table, agreed, rows[part], values[part]), len(rows), threads)
    return Changes(rows, values)


def add_to(table: Rows, changes: Changes, threads: int) -> None:
    rows, values = (_read_only(array) for array in changes)
    _in_parts(lambda part: _add(table, rows[part], values[part]), len(rows), threads)


def combine(shards: Sequence[Changes], threads: int) -> Changes:
    """One change for each row, from each shard's in shard order."""
    rows, values = (np.concatenate(arrays) for arrays in zip(*shards, strict=True))
    order = np.argsort(rows, kind="stable")
    bounds = np.flatnonzero(np.diff(rows[order], prepend=-1, append=-1))
    combined = Changes(rows[order[bounds[:-1]]], np.empty((len(bounds[1:]), values.shape[1]), np.uint16))

    def work(part: slice) -> None:
        room = np.zeros(len(shards) * (values.shape[1] + LANES), np.float32)
        _combine(values, order, bounds[part.start :], room, combined.values[part])

    _in_parts(work, len(combined.rows), threads)
    return combined


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Arrays from another machine are read-only, and Numba would compile once for them and once for ours."""
    view = array.view()
    view.flags.writeable = False
    return view


def _in_parts(work: Callable[[slice], None], rows: int, threads: int) -> None:
    list(in_order(work, (slice(first, first + _ROWS_IN_TASK) for first in range(0, rows, _ROWS_IN_TASK)), threads))


@inline
def shortened(value: np.float32) -> np.uint16:
    return np.uint16((np.float32(value).view(np.uint32) + np.uint32(0x8000)) >> _HALF)


@inline
def widened(value: np.uint16) -> np.float32:
    return np.uint32(np.uint32(value) << _HALF).view(np.float32)


@inline
def _prefetch_row(table: Rows, row: int) -> None:
    for column in range(0, table.shape[1], 16):
        prefetch(table, row * table.shape[1] + column)


@kernel
def _take_back(table: Rows, agreed: Rows, rows: NDArray[np.int32], out: NDArray[np.uint16]) -> None:
    for i, row in enumerate(rows):
        _prefetch_row(table, rows[min(i + _AHEAD, len(rows) - 1)])
        _prefetch_row(agreed, rows[min(i + _AHEAD, len(rows) - 1)])
        now, before, change = table[row], agreed[row], out[i]
        for column in range(len(change)):
            change[column] = shortened(now[column] - before[column])
            now[column] = before[column]


@kernel
def _add(table: Rows, rows: NDArray[np.int32], values: NDArray[np.uint16]) -> None:
    for i, row in enumerate(rows):
        _prefetch_row(table, rows[min(i + _AHEAD, len(rows) - 1)])
        target, change = table[row], values[i]
        for column in range(len(change)):
            target[column] += widened(change[column])


@kernel
def _combine(
    values: NDArray[np.uint16], order: NDArray[np.int64], bounds: NDArray[np.int64],
    room: NDArray[np.float32], out: NDArray[np.uint16],
) -> None:  # fmt: skip
    """Adaptive summation (Maleki and others 2021), in a tree over the shards that touched the row.

    Of two changes, each loses half of its part along the other. So changes in different directions add up, as they
    would have one after the other, while two shards that found the same correction do not make it twice.
    """
    dim = out.shape[1]
    width = -(-dim // LANES)
    stride = width * LANES
    for i in range(len(out)):
        first, count = bounds[i], bounds[i + 1] - bounds[i]
        for j in range(count):
            prefetch(values, order[min(first + j + _AHEAD, len(order) - 1)] * dim)
            change, target = values[order[first + j]], room[j * stride : j * stride + dim]
            for column in range(dim):
                target[column] = widened(change[column])
        step = stride
        while step < count * stride:
            left = 0
            while left + step < count * stride:
                _add_adaptively(room, left, left + step, width)
                left += 2 * step
            step *= 2
        result = out[i]
        for column in range(dim):
            result[column] = shortened(room[column])


@inline
def _add_adaptively(room: NDArray[np.float32], left: int, right: int, width: int) -> None:
    overlap, one = np.float32(0.5) * dot(room, left, right, width), np.float32(1)
    own = one - overlap / (dot(room, left, left, width) + _TINY)
    other = one - overlap / (dot(room, right, right, width) + _TINY)
    target, source = room[left : left + width * LANES], room[right : right + width * LANES]
    for column in range(len(target)):
        target[column] = own * target[column] + other * source[column]
