"""The part of a table that takes part in a test, under a case rule and a vocabulary cut-off."""

import itertools
import os
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError, counted, note
from wordkin.output import PathLike
from wordkin.table.files import load
from wordkin.table.table import Table

UNKNOWN = -1
_ROWS_AT_ONCE = 4096
_MANY_BORROWED = 0.1
_MARKS_WITHIN = 2000  # rows

Model = Table | PathLike
Models = Sequence[Model] | Mapping[str, Model]


@dataclass(frozen=True)
class Rules:
    """What a score depends on besides the vectors."""

    case: str
    """'ignored' or 'matched'."""
    cutoff: int | None
    words: int
    cut: bool
    """Whether the table has more words than took part."""

    def __str__(self) -> str:
        cutoff = f"cut-off {self.cutoff:,}" if self.cutoff else "no cut-off"
        return f"{'the first' if self.cut else 'all'} {counted(self.words, 'word')} ({cutoff}), case {self.case}"


class Candidates:
    """Rows that differ only in case are one word. Its label is the earliest of them, which supplies its vector.

    Where a tokenizer has both Ġking and king, the first is the word and the second is another spelling of it.
    """

    def __init__(self, name: str, model: Model, cutoff: int | None, match_case: bool) -> None:
        if cutoff is not None and (not isinstance(cutoff, int | np.integer) or cutoff < 0):
            raise WordkinError(f"--cutoff must be a number of words, or 0 for all, not {cutoff!r}.")
        cutoff = int(cutoff) if cutoff else None
        table = model if isinstance(model, Table) else load(model, limit=cutoff and cutoff + 1)  # one more shows a cut
        self.words, self._vectors = table.words[:cutoff], table.vectors[:cutoff]
        self.rules = Rules("matched" if match_case else "ignored", cutoff, len(self), len(table) > len(self))
        self._name, self._table, self._match_case = name, table, match_case
        self._first: dict[str, int] = {}
        self._fold = str if match_case else str.upper
        self.mark = self._word_mark()
        """What a subword table puts before a token that starts a word, if anything."""
        if self.mark:
            keys = [self._fold(token.removeprefix(self.mark)) for token in self.words]
            for row, token in enumerate(self.words):
                if token.startswith(self.mark):
                    self._first.setdefault(keys[row], row)
            labels = map(self._first.get, keys, itertools.count())
        else:
            labels = map(self._first.setdefault, map(self._fold, self.words), itertools.count())
        self.labels = np.fromiter(labels, np.int32, len(self))

    def __len__(self) -> int:
        return len(self.words)

    def runs(self) -> Iterator["Candidates"]:
        """Those of the same words that each of the table's runs has."""
        for run in self._table.subset(len(self)).runs if self._table.runs else ():
            yield Candidates(self._name, run, None, self._match_case)

    def find(self, words: Sequence[str]) -> NDArray[np.int32]:
        """Each word's label. A word whose vector is zero has no direction, and is as good as UNKNOWN."""
        labels = np.array([self._label(word) for word in words], np.int32)
        known = np.flatnonzero(labels != UNKNOWN)
        if len(empty := known[~self._vectors[labels[known]].any(axis=1)]):
            note(f"{self._name}: {counted(len(empty), 'word')} counted as unknown, for a vector of zeros.")
            labels[empty] = UNKNOWN
        if not self._match_case and len(self._first) < len(self):
            used = zip(words, labels.tolist(), strict=True)
            self._note_borrowed([(word, self.words[label]) for word, label in used if label != UNKNOWN])
        return labels

    def units(self, rows: NDArray[np.integer] | slice) -> NDArray[np.float32]:
        """The rows at length 1. A row of zeros becomes NaN, which loses every comparison."""
        vectors = self._vectors[rows]
        lengths = np.sqrt(np.square(vectors, dtype=np.float64).sum(axis=1, keepdims=True))
        with np.errstate(invalid="ignore"):
            units: NDArray[np.float32] = np.divide(vectors, lengths, dtype=np.float32)
        return units

    def cosines(self, left: NDArray[np.int32], right: NDArray[np.int32]) -> NDArray[np.float32]:
        """Between rows left[i] and right[i]."""
        steps = [slice(start, start + _ROWS_AT_ONCE) for start in range(0, len(left), _ROWS_AT_ONCE)]
        return np.concatenate([np.vecdot(self.units(left[step]), self.units(right[step])) for step in steps])

    def spellings(self, labels: NDArray[np.int32]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Every row of every word in `labels`: the word's position in `labels`, and the row."""
        order = np.argsort(self.labels, kind="stable")
        sizes = np.bincount(self.labels)
        positions, places = spread((np.cumsum(sizes) - sizes)[labels], sizes[labels])
        return positions, order[places].astype(np.int32)

    def _note_borrowed(self, used: list[tuple[str, str]]) -> None:
        """The earliest spelling is the usual one only in a table that is sorted by frequency."""
        own = set(self.words)
        borrowed = [pair for pair in used if self.mark + pair[0] != pair[1] and self.mark + pair[0] in own]
        if len(borrowed) > _MANY_BORROWED * len(used):
            word, earlier = borrowed[0]
            note(
                f"{self._name}: {len(borrowed):,} of {counted(len(used), 'word')} take their vector from an earlier "
                f"row in another case, as {word!r:.40} does from {earlier!r:.40}. That is the usual rule; "
                "--match-case uses their own."
            )

    def _word_mark(self) -> str:
        marked = ((row, token) for row, token in enumerate(self.words[:_MARKS_WITHIN]) if token.startswith(("Ġ", "▁")))
        return next((token[0] for row, token in marked if self._table.find(token[1:]) == row), "")

    def _label(self, word: str) -> int:
        if word.isascii() and word.isalnum() and self._table.contents.tokenizer is None:  # only its case can differ
            return self._first.get(self._fold(word), UNKNOWN)
        composed = unicodedata.normalize("NFC", word)
        for form in (word, composed, composed.replace(" ", "_")):
            if (label := self._first.get(self._fold(form))) is not None:
                return label
        row = None if self._match_case and not self.mark else self._table.find(word)
        return UNKNOWN if row is None or row >= len(self) else int(self.labels[row])


def spread(starts: NDArray[np.integer], sizes: NDArray[np.integer]) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """Lay ranges end to end: for each number in them, which range it is from, and the number."""
    owners = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    return owners, np.arange(len(owners)) + (starts - (np.cumsum(sizes) - sizes))[owners]


def commonest_first(words: Sequence[str], places: NDArray[np.integer]) -> tuple[str, ...]:
    """The words at some places, each once."""
    counts = np.bincount(places)
    return tuple(words[word] for word in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist())


def is_one(models: Model | Models) -> bool:
    return isinstance(models, Table | str | os.PathLike)


def named_candidates(models: Model | Models, cutoff: int | None, match_case: bool) -> dict[str, Candidates]:
    """A model is called by its key, else by its path, else by its place in the list."""
    if not isinstance(models, Mapping):
        given = list(models) if isinstance(models, list | tuple) else [models]
        names = [str(m) if isinstance(m, str | os.PathLike) else f"table {i}" for i, m in enumerate(given, 1)]
        names = [f"{name} ({i})" if names.count(name) > 1 else name for i, name in enumerate(names, 1)]
        models = dict(zip(names, given, strict=True))  # type: ignore[arg-type]
    if not models or not all(map(is_one, models.values())):
        raise WordkinError("Give a wordkin.Table or its path, or a list or dict of them.")
    return {str(name): Candidates(str(name), model, cutoff, match_case) for name, model in models.items()}
