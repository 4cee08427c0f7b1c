"""What a concordance is made of, and the cache that keeps it between runs."""

import contextlib
import json
import os
import time
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from wordkin import __version__
from wordkin.cache import cache_folder
from wordkin.errors import WordkinError
from wordkin.table.formats.tensors import MALFORMED, map_file, mapped_tensor, read_header, save_tensors
from wordkin.text.paths import Source

MOST_BYTES = 4 << 30
MOST_DAYS = 30
"""Beside the newest index, the cache keeps this much, for this long after its last use."""

_VERSION = 1
_KEY = "concordance"
_TYPES = {"I64": "<i8", "I32": "<i4", "U32": "<u4", "U8": "u1"}

Numbers = NDArray[np.int64]
Positions = NDArray[np.integer]


@dataclass(frozen=True)
class Index:
    """Every token is here, however rare. Words are numbered from the most frequent."""

    about: dict[str, Any]
    ids: NDArray[np.int32]
    """-1 ends each line."""
    positions: Positions
    """Offsets into `ids`, by word. Word i has positions[word_starts[i] : word_starts[i + 1]], which rise."""
    word_starts: Numbers
    word_text: NDArray[np.uint8]
    word_offsets: Numbers
    word_order: NDArray[np.int32]
    """These three make `PackedWords`."""
    line_starts: Numbers
    """Offsets into `ids`, with its length last."""
    text: NDArray[np.uint8]
    """A line feed stands wherever an unwrapped paragraph had one."""
    text_starts: Numbers
    files: NDArray[np.int32]
    """For each line, which of the corpus's files it is in; -1 for text from Python."""
    line_numbers: Numbers
    documents: NDArray[np.int32]


_ARRAYS = [field.name for field in fields(Index)[1:]]


def place_for(sources: list[Source], identity: list[Any]) -> Path:
    """One place for each set of files and way of reading them, so that a changed corpus replaces its old index."""
    key = json.dumps([[str(source.path.resolve()) for source in sources], identity])
    return cache_folder("concordances") / f"{xxhash.xxh3_128_hexdigest(key.encode())}.index"


def stamp_of(sources: list[Source]) -> str:
    """Changes whenever a file does, or the code that reads it."""
    states = [(s.st_size, s.st_mtime_ns, s.st_ctime_ns, s.st_ino) for s in (source.path.stat() for source in sources)]
    return xxhash.xxh3_128_hexdigest(json.dumps([_VERSION, __version__, states]).encode())


def fetch(path: Path, stamp: str) -> Index | None:
    """The kept index, memory-mapped, unless it is missing, damaged or out of date."""
    try:
        data = map_file(path)
        header, start = read_header(data)
        about = json.loads(header["__metadata__"][_KEY])
        if about["stamp"] != stamp:
            return None
        arrays = [mapped_tensor(data, start, header[name], _TYPES[header[name]["dtype"]]) for name in _ARRAYS]
    except (OSError, *MALFORMED):
        return None
    with contextlib.suppress(OSError):
        os.utime(path)
    return Index(about, *arrays)


def keep(path: Path, stamp: str, index: Index) -> None:
    arrays = {name: getattr(index, name) for name in _ARRAYS}
    _make_room(path)
    try:
        save_tensors(path, arrays, _KEY, index.about | {"stamp": stamp})
    except WordkinError as error:
        raise WordkinError(f"{error} To keep the corpus's index elsewhere, set WORDKIN_CACHE to a folder.") from error


def _make_room(newest: Path) -> None:
    """The longest unused go first. So do drafts that a killed process left."""
    states = {}
    for path in newest.parent.iterdir():
        with contextlib.suppress(OSError):  # another process may be doing the same
            states[path] = path.stat()
    total = 0
    for path in sorted(states.keys() - {newest}, key=lambda path: -states[path].st_mtime):
        days, finished = (time.time() - states[path].st_mtime) / 86_400, path.suffix == newest.suffix
        total += states[path].st_size * finished
        if (total > MOST_BYTES or days > MOST_DAYS) if finished else days > 1:
            with contextlib.suppress(OSError):  # Windows keeps a file that is in use
                path.unlink()
