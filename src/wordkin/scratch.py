"""Temporary files for what need not fit in memory. They have no name, so even a crash leaves nothing behind."""

import mmap
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from wordkin.errors import WordkinError
from wordkin.machine import require_disk

RESIDENT = 1 << 28  # bytes of a file that may simply stay in memory
_REMEDY = "Free some space, or set TMPDIR to a folder on a larger disk."


@dataclass(frozen=True)
class Mapped:
    values: NDArray[Any]
    _mapping: mmap.mmap | None = None

    def release_pages(self, above: int = RESIDENT) -> None:
        """Let the system take back what has been read, if the file is larger than `above` bytes."""
        if self._mapping and len(self._mapping) > above and hasattr(mmap, "MADV_DONTNEED"):
            self._mapping.madvise(mmap.MADV_DONTNEED)

    def blocks(self, size: int, overlap: int = 0) -> Iterator[NDArray[Any]]:
        """One pass over the values, which leaves none of a large file in memory."""
        for start in range(0, len(self.values), size):
            yield self.values[start : start + size + overlap]
            self.release_pages()


def require_scratch(size: float, purpose: str) -> None:
    require_disk(size, tempfile.gettempdir(), purpose, _REMEDY)


class Scratch:
    def __init__(self, purpose: str) -> None:
        self._purpose, self.size = purpose, 0
        self._file = tempfile.TemporaryFile(prefix="wordkin-", buffering=0)  # noqa: SIM115

    def __enter__(self) -> "Scratch":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._file.close()

    def foresee(self, share_written: float) -> None:
        """Refuse now if the rest, at the rate so far, cannot fit."""
        require_scratch(self.size * (1 / share_written - 1), f"Keeping the rest of {self._purpose}")

    def append(self, values: NDArray[Any]) -> int:
        """Returns the byte at which the values start."""
        start, data = self.size, values.reshape(-1).view(np.uint8).data
        self.size += len(data)
        try:
            self._file.seek(start)
            while data:
                data = data[self._file.write(data) :]
        except OSError as error:
            raise WordkinError(
                f"Cannot keep {self._purpose} in {tempfile.gettempdir()}: {error.strerror}. {_REMEDY}"
            ) from error
        return start

    def read(self, start: int, most: int, dtype: DTypeLike) -> NDArray[Any]:
        self._file.seek(start)
        return np.fromfile(self._file, dtype, min(most, (self.size - start) // np.dtype(dtype).itemsize))

    def mapped(self, dtype: DTypeLike) -> Mapped:
        """Read-only, and valid after the file is closed."""
        mapping = mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ)
        return Mapped(np.frombuffer(mapping, dtype), mapping)
