"""Passages' vectors, kept between runs.

A vector is found by the hash of its text, in whichever file has it. Files are written whole and never changed, so
a run can be stopped at any moment, and several can share the folder without a lock.
"""

import secrets
from collections.abc import Iterator

import numpy as np
import xxhash
from numpy.typing import NDArray

from wordkin.cache import Arrays, Entry, entries
from wordkin.context.encoding.pieces import Floats
from wordkin.table.matrix import spans

VERSION = 1
"""Raise it when the files change, or the vector that a text gets."""
_PURPOSE = "search"


def digest(*parts: object) -> str:
    return xxhash.xxh3_128_hexdigest(ascii(parts).encode())


def text_keys(texts: list[bytes]) -> NDArray[np.bytes_]:
    return np.frombuffer(b"".join(map(xxhash.xxh3_128_digest, texts)), "S16")


class Store:
    def __init__(self, model: str, corpus: str) -> None:
        """`model` stands for all that a vector depends on; `corpus` for a corpus's names, whatever it holds today."""
        self._prefix = f"{digest(VERSION, model)[:16]}-"
        self._own = f"{self._prefix}{corpus[:16]}-"

    def open(self, state: str) -> Arrays | None:
        return kept[0] if (kept := self._entry(state).read()) else None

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
        part: Arrays = {"keys": keys.view(np.uint8), "vectors": vectors}
        self._entry(f"part-{secrets.token_hex(8)}").write(part, prune=False)

    def keep(self, state: str, arrays: Arrays) -> None:
        """It replaces this corpus's earlier files, and any other that holds no vector of its own."""
        entry, keys = self._entry(state), arrays["keys"].view("S16")
        if not entry.write(arrays, what="The search index", prune=False):
            return
        contained = [
            other for other, held in self._files() if other != entry and np.isin(held["keys"].view("S16"), keys).all()
        ]
        for other in {*contained, *entries(_PURPOSE, self._own)} - {entry}:
            other.remove()
        entry.make_room()

    def _entry(self, name: str) -> Entry:
        return Entry(_PURPOSE, f"{self._own}{name}.safetensors")

    def _files(self) -> Iterator[tuple[Entry, Arrays]]:
        for entry in entries(_PURPOSE, self._prefix):
            if kept := entry.read(is_use=False):
                yield entry, kept[0]
