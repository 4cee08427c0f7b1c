"""Tensors that stay in their safetensors file. The library would copy each one, and gives NumPy no bfloat16."""

import json
import mmap
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordkin.output import PathLike, replacing

MALFORMED = (ValueError, KeyError, IndexError, TypeError, AttributeError, OverflowError, RecursionError)
"""What following a header can raise, if it is not as the format says."""
_LARGEST_HEADER = 100_000_000


def map_file(path: Path) -> mmap.mmap:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def read_header(data: mmap.mmap | bytes) -> tuple[dict[str, Any], int]:
    """The header, and where the tensors start."""
    start = 8 + int.from_bytes(data[:8], "little")
    return dict(json.loads(data[8 : min(start, _LARGEST_HEADER)])), start


def mapped_tensor(data: mmap.mmap | bytes, start: int, entry: dict[str, Any], dtype: str) -> NDArray[Any]:
    begin, end = entry["data_offsets"]
    if not 0 <= begin <= end:
        raise ValueError("a tensor ends before it begins")
    return np.frombuffer(data, np.uint8, end - begin, start + begin).view(dtype).reshape(entry["shape"])


def save_tensors(path: PathLike, tensors: dict[str, NDArray[Any]], key: str, about: dict[str, Any]) -> None:
    """All metadata goes under one key: the library writes several in an order that changes from run to run."""
    from safetensors import SafetensorError
    from safetensors.numpy import save_file

    with replacing(path) as draft:
        try:
            save_file(tensors, draft, metadata={key: json.dumps(about)})
        except SafetensorError as error:
            raise OSError(str(error).rpartition("I/O error: ")[2].partition(" (os error")[0]) from error
