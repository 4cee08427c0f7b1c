"""A table's numbers: read-only, and checked against a file's checksums as they are first read."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from wordkin.errors import WordkinError

CHECKED_BLOCK = 1 << 20  # bytes

Rows = Sequence[int] | NDArray[np.integer[Any]]


class Matrix:
    def __init__(self, values: NDArray[np.float32]) -> None:
        self._values = read_only(values)
        self.shape = values.shape

    def whole(self) -> NDArray[np.float32]:
        return self.first(self.shape[0])

    def first(self, count: int) -> NDArray[np.float32]:
        return self._values[:count]

    def row(self, row: int) -> NDArray[np.float32]:
        """A copy."""
        return self._values[row].copy()  # type: ignore[no-any-return]

    def rows(self, ids: Rows) -> NDArray[np.float32]:
        """A copy of these rows."""
        return self._values[np.asarray(ids, np.intp)]

    def part(self, ids: Rows) -> "Matrix":
        """Just these rows. The first so many need no copy."""
        return Matrix(self.first(len(ids)) if np.array_equal(ids, np.arange(len(ids))) else self.rows(ids))

    def __reduce__(self) -> tuple[Any, ...]:
        return Matrix, (self.whole(),)


class StoredMatrix(Matrix):
    """Mapped from a file. One look-up reads one block, however large the file is."""

    def __init__(self, values: NDArray[np.float32], sums: NDArray[np.uint64], damage: str) -> None:
        super().__init__(values)
        self._sums, self._damage, self._checked = sums, damage, bytearray(len(sums))

    def first(self, count: int) -> NDArray[np.float32]:
        if 0 in self._checked:
            self._check(range(block_count(self._values[:count])))
        return super().first(count)

    def row(self, row: int) -> NDArray[np.float32]:
        if 0 in self._checked:
            self._check_row(row)
        return Matrix.row(self, row)

    def rows(self, ids: Rows) -> NDArray[np.float32]:
        for row in map(int, ids) if 0 in self._checked else ():
            self._check_row(row)
        return super().rows(ids)

    def _check_row(self, row: int) -> None:
        size = self._values.strides[0]
        first, last = row * size // CHECKED_BLOCK, ((row + 1) * size - 1) // CHECKED_BLOCK
        if first < last or not self._checked[first]:
            self._check(range(first, last + 1))

    def _check(self, blocks: Iterable[int]) -> None:
        for block in blocks:
            if not self._checked[block] and _checksum(self._values, block) != self._sums[block]:
                raise WordkinError(self._damage)
            self._checked[block] = True


def read_only(values: NDArray[Any]) -> NDArray[Any]:
    """A view that cannot be made writeable again, as one with only its flag cleared could."""
    return np.asarray(values.data.toreadonly())


def spans(rows: int, dim: int, numbers: int = 1 << 17) -> Iterator[slice]:
    """Runs of rows with about this many numbers each, so that work on a large matrix needs little memory."""
    step = max(1, numbers // dim)
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def checksums(values: NDArray[Any]) -> NDArray[np.uint64]:
    return np.array([_checksum(values, block) for block in range(block_count(values))], np.uint64)


def block_count(values: NDArray[Any]) -> int:
    return -(-values.nbytes // CHECKED_BLOCK)


def _checksum(values: NDArray[Any], block: int) -> int:
    data = values.reshape(-1).view(np.uint8)
    return xxhash.xxh3_64_intdigest(data[block * CHECKED_BLOCK : (block + 1) * CHECKED_BLOCK].data)
