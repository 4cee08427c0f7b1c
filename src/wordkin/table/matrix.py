"""A table's numbers: read-only, and checked against a file's checksums as they are first read."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from wordkin.errors import WordkinError

CHECKED_BLOCK = 1 << 20  # bytes


class Matrix:
    def __init__(self, values: NDArray[np.float32]) -> None:
        self._values = values.view()
        self._values.flags.writeable = False
        self.shape = values.shape

    def whole(self) -> NDArray[np.float32]:
        return self._values

    def rows(self, ids: Sequence[int]) -> NDArray[np.float32]:
        return self._values[list(ids)]


class StoredMatrix(Matrix):
    """Mapped from a file. One look-up reads one block, however large the file is."""

    def __init__(self, values: NDArray[np.float32], sums: NDArray[np.uint64], damage: WordkinError) -> None:
        super().__init__(values)
        self._sums, self._damage, self._unchecked = sums, damage, set(range(len(sums)))

    def whole(self) -> NDArray[np.float32]:
        self._check(sorted(self._unchecked))
        return super().whole()

    def rows(self, ids: Sequence[int]) -> NDArray[np.float32]:
        size = self._values.strides[0]
        for row in ids if self._unchecked else ():
            self._check(range(row * size // CHECKED_BLOCK, ((row + 1) * size - 1) // CHECKED_BLOCK + 1))
        return super().rows(ids)

    def _check(self, blocks: Sequence[int]) -> None:
        for block in blocks:
            if block in self._unchecked and _checksum(self._values, block) != self._sums[block]:
                raise self._damage
            self._unchecked.discard(block)


def checksums(values: NDArray[Any]) -> NDArray[np.uint64]:
    return np.array([_checksum(values, block) for block in range(block_count(values))], np.uint64)


def block_count(values: NDArray[Any]) -> int:
    return -(-values.nbytes // CHECKED_BLOCK)


def _checksum(values: NDArray[Any], block: int) -> int:
    data = values.reshape(-1).view(np.uint8)
    return xxhash.xxh3_64_intdigest(data[block * CHECKED_BLOCK : (block + 1) * CHECKED_BLOCK].data)
