"""Rows from someone else's file become a table here, under the same rules for every format."""

import itertools
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError, counted, listed, note
from wordkin.machine import require_memory
from wordkin.progress import Progress
from wordkin.table.contents import Contents
from wordkin.table.formats.opening import Opened
from wordkin.table.matrix import Matrix, spans
from wordkin.table.words import ListedWords, RepeatedWordError, is_storable

MOST_DIMENSIONS = 32_768
_REPORTED_FROM = 5_000_000  # numbers: fewer are read before anyone could see a bar
_ENDS_IN_NUMBER = re.compile(r"[ \t][-+]?\d[\d.]*(e[-+]?\d+)?$", re.ASCII)


class GrowingMatrix:
    """A header's word is never enough to allocate memory on: the file must be large enough too."""

    def __init__(self, opened: Opened, dim: int, expected: int | None, room: int | None) -> None:
        """`room` is the most rows that the file's size allows, if that is known."""
        if not 0 < dim <= MOST_DIMENSIONS:
            raise WordkinError(
                f"{opened.name}, line 1: vectors of {dim:,} numbers cannot be read; the limit is 1 to "
                f"{MOST_DIMENSIONS:,}. Check that the file is whole and that its header is right."
            )
        self._opened, self._expected, self.dim, self.rows = opened, expected or 0, dim, 0
        reserved = expected if expected and room and expected <= room else 0
        self._require(reserved)
        self._values = np.empty((reserved, dim), np.float32)

    def add(self, vectors: NDArray[np.float32]) -> None:
        needed = self.rows + len(vectors)
        if needed > len(self._values):
            size = needed + needed // 16
            self._resize(min(size, self._expected) if needed <= self._expected else size)
        self._values[self.rows : needed] = vectors
        self.rows = needed
        if needed * self.dim > _REPORTED_FROM:
            self._opened.report(Progress("reading", needed, self._expected or None, "rows"))

    def finish(self) -> NDArray[np.float32]:
        self._resize(self.rows)
        return self._values

    def _resize(self, rows: int) -> None:
        self._require(rows)
        self._values.resize((rows, self.dim), refcheck=False)  # in place: the system moves pages and copies nothing

    def _require(self, rows: int) -> None:
        require_memory(
            4 * rows * self.dim, f"Reading {self._opened.name}", "Read only the most frequent words with --limit."
        )


def check_count(name: str, declared: int | None, found: int, limit: int | None) -> None:
    if not found:
        claim = f" Its header declares {counted(declared, 'word')}, so it looks cut off." if declared else ""
        raise WordkinError(f"{name} holds no vectors.{claim} Fetch or write it again.")
    if declared is not None and found not in (declared, limit):
        cause = "If the download was cut short, fetch it again. " * (found < declared)
        raise WordkinError(
            f"{name}, line 1: the header declares {counted(declared, 'word')}, but the file holds {found:,}. "
            f"{cause}{how_to_load(found)}"
        )


def how_to_load(found: int) -> str:
    return f"To load what is there, pass --limit {found} (in Python, limit={found})." if found else ""


def decode_words(words: Sequence[bytes]) -> list[str]:
    return [word.decode("utf-8", "surrogateescape") for word in words]


def gather(
    name: str,
    kind: str,
    words: list[str],
    vectors: NDArray[np.float32],
    counts: NDArray[np.int64] | None = None,
    **rest: Any,
) -> Contents:
    """Leave out what a table cannot hold, and report it. `vectors` is used up."""
    keep, losses = np.ones(len(words), bool), []
    for span in spans(*vectors.shape):
        if not (finite := np.isfinite(vectors[span])).all():
            keep[span] = finite.all(axis=1)
    if broken := [repr(words[row]) for row in np.flatnonzero(~keep).tolist()]:
        losses.append(f"Left out {counted(len(broken), 'row')} with NaN or infinite values: {listed(broken)}.")
    if len(broken) == len(words):
        raise WordkinError(f"Every row of {name} holds NaN or infinite values. Train or export the vectors again.")
    try:
        listing = ListedWords(itertools.compress(words, keep) if broken else words)
    except RepeatedWordError:
        repeats = _drop_repeats(words, keep)
        listing = ListedWords(itertools.compress(words, keep))
        losses.append(f"Left out {counted(len(repeats), 'duplicate')}, keeping the first row of: {listed(repeats)}.")
    if losses:
        rows = np.flatnonzero(keep)
        for span in spans(len(rows), vectors.shape[1]):
            vectors[span] = vectors[rows[span]]
        vectors, counts = vectors[: len(rows)], None if counts is None else counts[rows]
    doubts, curiosities = _odd_words(listing.all, split_at_spaces=kind.endswith("text"))
    for message in losses + doubts:
        note(f"{name}: {message}")
    oddities = (*rest.pop("oddities", ()), *losses, *doubts, *curiosities)
    return Contents(listing, Matrix(vectors), counts, format=kind, oddities=oddities, **rest)


def _drop_repeats(words: list[str], keep: NDArray[np.bool_]) -> list[str]:
    seen, repeats = set(), []
    for row in np.flatnonzero(keep).tolist():
        if words[row] in seen:
            keep[row] = False
            repeats.append(repr(words[row]))
        seen.add(words[row])
    return repeats


def _odd_words(words: Sequence[str], split_at_spaces: bool) -> tuple[list[str], list[str]]:
    """What may be a misreading, and what is only unusual."""

    def report(found: list[str], what: str) -> list[str]:
        return [f"{counted(len(found), 'word')} {what}: {listed([f'{word!r:.60}' for word in found])}."] * bool(found)

    joined = "\0".join(words)
    spaced = [word for word in words if word.split() != [word]] if len(f"\0{joined}\0".split(None, 1)) > 1 else []
    foreign = [] if is_storable(joined, "strict") else [word for word in words if not is_storable(word, "strict")]
    doubtful = [word for word in spaced if split_at_spaces and _ENDS_IN_NUMBER.search(word)]
    return (
        report(doubtful, "ending in a number, which may be one number too many in the row"),
        report(spaced, "with white space") + report(foreign, "with bytes that are not UTF-8, kept as they are"),
    )
