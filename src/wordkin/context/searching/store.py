"""Passages' vectors, kept between runs in one folder for each model.

A vector is found by the hash of its text, in whichever file has it. Files are written whole and never changed, so
a run can be stopped at any moment, and several can share the folder without a lock.
"""

import contextlib
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from wordkin.cache import cache_folder
from wordkin.context.encoding.pieces import Floats
from wordkin.table.formats.tensors import MALFORMED, map_file, mapped_tensor, read_header, save_tensors
from wordkin.table.matrix import spans

VERSION = 1
"""Raise it when the files change, or the vector that a text gets."""
_TYPES = {"F32": "<f4", "I64": "<i8", "U8": "u1"}

Arrays = dict[str, NDArray[Any]]


def digest(*parts: object) -> str:
    return xxhash.xxh3_128_hexdigest(ascii(parts).encode())


def text_keys(texts: list[bytes]) -> NDArray[np.bytes_]:
    return np.frombuffer(b"".join(map(xxhash.xxh3_128_digest, texts)), "S16")


class Store:
    def __init__(self, model: str, corpus: str) -> None:
        """`model` stands for all that a vector depends on; `corpus` for a corpus's names, whatever it holds today."""
        self._folder, self._prefix = cache_folder("search"), f"{digest(VERSION, model)[:16]}-"
        self._own = f"{self._prefix}{corpus[:16]}-"

    def open(self, state: str) -> Arrays | None:
        return _read(self._folder / f"{self._own}{state}.safetensors")

    def fill(self, keys: NDArray[np.bytes_], vectors: Floats) -> NDArray[np.bool_]:
        """Copy in the vectors that are kept anywhere, and say which those were."""
        known = np.zeros(len(keys), bool)
        for _, arrays in self._files():
            held = arrays["keys"].view("S16")
            order = np.argsort(held)
            rows = order[np.searchsorted(held, keys, sorter=order).clip(max=len(held) - 1)]
            found = np.flatnonzero((held[rows] == keys) & ~known)
            for span in spans(len(found), vectors.shape[1]):
                vectors[found[span]] = arrays["vectors"][rows[found[span]]]
            known[found] = True
        return known

    def keep_part(self, keys: NDArray[np.bytes_], vectors: Floats) -> None:
        self._write(f"part-{secrets.token_hex(8)}", {"keys": keys.view(np.uint8), "vectors": vectors})

    def keep(self, state: str, arrays: Arrays) -> None:
        """It replaces this corpus's earlier files, and any other that holds no vector of its own."""
        path, keys = self._write(state, arrays), arrays["keys"].view("S16")
        contained = [
            other for other, held in self._files() if other != path and np.isin(held["keys"].view("S16"), keys).all()
        ]
        for other in {*contained, *self._folder.glob(f"{self._own}*")} - {path}:
            with contextlib.suppress(OSError):  # Windows refuses while another search reads it
                other.unlink()

    def _write(self, name: str, arrays: Arrays) -> Path:
        path = self._folder / f"{self._own}{name}.safetensors"
        save_tensors(path, arrays, "wordkin-index", {"version": VERSION})
        return path

    def _files(self) -> Iterator[tuple[Path, Arrays]]:
        for path in sorted(self._folder.glob(f"{self._prefix}*")):
            if arrays := _read(path):
                yield path, arrays


def _read(path: Path) -> Arrays | None:
    """None if the file is gone or cut off: what it held is then made again."""
    try:
        data = map_file(path)
        header, start = read_header(data)
        del header["__metadata__"]
        arrays = {name: mapped_tensor(data, start, entry, _TYPES[entry["dtype"]]) for name, entry in header.items()}
        return arrays if len(arrays["keys"]) == 16 * len(arrays["vectors"]) > 0 else None
    except (OSError, *MALFORMED):
        return None
