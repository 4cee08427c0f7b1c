"""Temporary files for what need not fit in memory. They have no name, so even a crash leaves nothing behind."""

import mmap
import tempfile
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from wordkin.errors import WordkinError

RESIDENT = 1 << 28  # bytes of a file that may simply stay in memory


@dataclass(frozen=True)
class Mapped:
    values: NDArray[Any]
    _mapping: mmap.mmap

    def release_pages(self, above: int = RESIDENT) -> None:
        """Let the system take back what has been read, if the file is larger than `above` bytes."""
        if len(self._mapping) > above and hasattr(mmap, "MADV_DONTNEED"):
            self._mapping.madvise(mmap.MADV_DONTNEED)


class Scratch:
    def __init__(self, purpose: str) -> None:
        self._purpose, self.size = purpose, 0
        self._file = tempfile.TemporaryFile(prefix="wordkin-", buffering=0)  # noqa: SIM115

    def __enter__(self) -> "Scratch":
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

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
                f"Cannot keep {self._purpose} in {tempfile.gettempdir()}: {error.strerror}. Free some space, or set "
                "TMPDIR to a folder on a larger disk."
            ) from error
        return start

    def read(self, start: int, most: int, dtype: DTypeLike) -> NDArray[Any]:
        self._file.seek(start)
        return np.fromfile(self._file, dtype, min(most, (self.size - start) // np.dtype(dtype).itemsize))

    def mapped(self, dtype: DTypeLike) -> Mapped:
        """Read-only, and valid after the file is closed."""
        mapping = mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ)
        return Mapped(np.frombuffer(mapping, dtype), mapping)
