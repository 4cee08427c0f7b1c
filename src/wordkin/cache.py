"""Data that can be made again, kept between runs. A cache that is damaged, full or missing only costs time."""

import contextlib
import json
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import xxhash
from numpy.typing import NDArray

from wordkin.errors import WordkinError, note
from wordkin.output import expanded
from wordkin.tensors import MALFORMED, map_file, mapped_tensor, read_header, save_tensors

MOST_BYTES = 4 << 30
MOST_DAYS = 30
"""Beside its two latest files, each purpose keeps this much. A file is kept for this long after its last use."""

_KEY = "wordkin-cache"
_TYPES = {"F64": "<f8", "F32": "<f4", "I64": "<i8", "I32": "<i4", "U32": "<u4", "U8": "u1", "BOOL": "?"}
_BLOCK, _CHECKED_BLOCKS = 1 << 16, 128

Arrays = dict[str, NDArray[Any]]
Made = TypeVar("Made")


def own_cache() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("wordkin", appauthor=False)


def cache_folder(purpose: str) -> Path:
    """A folder that only this user can read, since an index holds their text. Deleting it loses nothing."""
    folder = expanded(os.environ.get("WORDKIN_CACHE") or own_cache()) / purpose
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise WordkinError(f"Cannot use {folder}: {error.strerror}. Set WORDKIN_CACHE to another folder.") from error
    return folder


@dataclass(frozen=True)
class Entry:
    """One file of arrays, with some JSON about them. It is only ever replaced whole, so readers need no lock."""

    purpose: str
    name: str
    folder: Path | None = None
    """Instead of the purpose's. Other files may live there, so it is never pruned."""

    def read(self, is_use: bool = True) -> tuple[Arrays, Any] | None:
        """The arrays are memory-mapped. None if the entry is missing or damaged. A use keeps it from being pruned."""
        try:
            data = map_file(path := self._path())
            header, start = read_header(data)
            kept = json.loads(header.pop("__metadata__")[_KEY])
            arrays = {name: mapped_tensor(data, start, part, _TYPES[part["dtype"]]) for name, part in header.items()}
            if kept["checksum"] != _checksum(arrays, kept["about"]):
                return None
        except (OSError, *MALFORMED):
            return None
        if is_use:
            _mark_used(path)
        return arrays, kept["about"]

    def write(self, arrays: Arrays, about: Any = None, *, what: str | None = None, prune: bool = True) -> bool:
        """Whether it was kept. If not, a note says so of `what`. Without `prune`, no other entry is removed."""
        arrays = {name: np.ascontiguousarray(values) for name, values in arrays.items()}
        try:
            path = self._path()
            if self.folder:
                self.folder.mkdir(parents=True, exist_ok=True)
            elif prune:
                _make_room(path)
            save_tensors(path, arrays, _KEY, {"about": about, "checksum": _checksum(arrays, about)})
        except (OSError, WordkinError) as error:
            if what:
                cause = error.__cause__
                reason = getattr(cause, "strerror", None) or cause or error
                note(f"{what} was not kept for next time: {reason}. WORDKIN_CACHE can name another cache folder.")
            return False
        return True

    def make_room(self) -> None:
        """Prune the other entries, after a write without `prune`."""
        _make_room(self._path())

    def remove(self) -> None:
        with contextlib.suppress(OSError, WordkinError):  # Windows keeps a file that is in use
            self._path().unlink()

    def _path(self) -> Path:
        return (self.folder or cache_folder(self.purpose)) / self.name


def entries(purpose: str, prefix: str) -> list[Entry]:
    try:
        return [Entry(purpose, path.name) for path in sorted(cache_folder(purpose).glob(f"{prefix}*"))]
    except WordkinError:
        return []


def made_once(path: Path, make: Callable[[], object], load: Callable[[Path], Made]) -> Made:
    """Open a file in a cache folder that has a format of its own. If `load` refuses it, `make` writes it first."""
    with contextlib.suppress(WordkinError):
        found = load(path)
        _mark_used(path)
        return found
    _make_room(path)
    make()
    return load(path)


def _mark_used(path: Path) -> None:
    with contextlib.suppress(OSError):
        os.utime(path)


def _make_room(newest: Path) -> None:
    """The longest unused go first. Hidden names are drafts, which their writers look after."""
    states, total = {}, 0
    for path in newest.parent.glob("[!.]*"):
        with contextlib.suppress(OSError):  # another process may be doing the same
            states[path] = path.stat()
    for place, path in enumerate(sorted(states.keys() - {newest}, key=lambda path: -states[path].st_mtime)):
        total += states[path].st_size if place else 0  # or two large corpora would keep pushing each other out
        if total > MOST_BYTES or time.time() - states[path].st_mtime > MOST_DAYS * 86_400:
            with contextlib.suppress(OSError):
                path.unlink()


def _checksum(arrays: Arrays, about: Any) -> str:
    """Of an array over 8 MB, evenly spaced blocks: opening an index must not take as long as reading it."""
    layout = [(name, values.dtype.str, values.shape) for name, values in sorted(arrays.items())]
    digest = xxhash.xxh3_64(json.dumps([about, layout]).encode())
    for name in sorted(arrays):
        data = arrays[name].reshape(-1).view(np.uint8)
        for start in range(0, len(data), max(_BLOCK, len(data) // _CHECKED_BLOCKS)):
            digest.update(data[start : start + _BLOCK].data)
    return digest.hexdigest()
