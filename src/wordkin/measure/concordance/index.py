"""What a concordance is made of, and the cache that keeps it between runs."""

import json
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from wordkin import __version__
from wordkin.cache import Entry
from wordkin.text.paths import Source

_VERSION = 1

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


def place_for(sources: list[Source], identity: list[Any]) -> Entry:
    """One place for each set of files and way of reading them, so that a changed corpus replaces its old index."""
    key = json.dumps([[str(source.path.resolve()) for source in sources], identity])
    return Entry("concordances", f"{xxhash.xxh3_128_hexdigest(key.encode())}.index")


def stamp_of(sources: list[Source]) -> str:
    """Changes whenever a file does, or the code that reads it."""
    states = [(s.st_size, s.st_mtime_ns, s.st_ctime_ns, s.st_ino) for s in (source.path.stat() for source in sources)]
    return xxhash.xxh3_128_hexdigest(json.dumps([_VERSION, __version__, states]).encode())


def fetch(entry: Entry, stamp: str) -> Index | None:
    """The kept index, memory-mapped, unless it is missing, damaged or out of date."""
    kept = entry.read()
    return Index(kept[1], **kept[0]) if kept and kept[1]["stamp"] == stamp else None


def keep(entry: Entry, stamp: str, index: Index) -> None:
    arrays = {name: getattr(index, name) for name in _ARRAYS}
    entry.write(arrays, index.about | {"stamp": stamp}, what="The corpus's index")
