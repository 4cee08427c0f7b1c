"""A user's list of words, as far as a table and its runs have them."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError, counted, listed, note
from wordkin.measure.wordlists import WordList, file_of, read_words
from wordkin.table.answers import Composed
from wordkin.table.finding import Finder
from wordkin.table.table import Table
from wordkin.table.uncertainty import Spread

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class WordSet:
    name: str
    """Its file's name, or its first words."""
    words: tuple[str, ...]
    """Those that were used, as the table spells them."""
    missing: tuple[str, ...]
    composed: tuple[Composed, ...]
    lacking: dict[str, int]
    """For a word that some runs have no vector for, how many."""

    def shortfalls(self) -> list[str]:
        """Every word that did not take part as itself, in sentences."""
        lacking = ", ".join(f"{word} ({runs})" for word, runs in self.lacking.items())
        return [
            *[f"Not in the table, and left out of “{self.name}”: {', '.join(self.missing)}."] * bool(self.missing),
            *map(str, self.composed),
            *[f"Left out of some runs, which have no vector for them: {lacking}."] * bool(lacking),
        ]

    def described(self, role: str) -> str:
        """For a methods paragraph."""
        missing = f" ({counted(len(self.missing), 'more word')} had no vector: {', '.join(self.missing)})"
        composed = f" (composed from pieces: {', '.join(part.word for part in self.composed)})"
        return f"{role}: {', '.join(self.words)}{missing * bool(self.missing)}{composed * bool(self.composed)}."


@dataclass(frozen=True)
class Placed:
    word: str
    score: float
    count: int | None
    """In the training text, where that is known."""
    spread: Spread | None


def choose_set(table: Table, given: WordList, role: str, encoding: str) -> WordSet:
    asked, finder = read_words(given, role, encoding), Finder(table.contents)
    found = {word: part for word in asked if (part := finder.find(word)) and part.vector.any()}
    missing, words = [word for word in asked if word not in found], [part.name for part in found.values()]
    if not found:
        raise WordkinError(f"{role} has no word that is in the table: {listed([repr(word) for word in missing])}.")
    if missing:
        note(f"{role}: left out {counted(len(missing), 'word')} that the table lacks: {listed(missing)}.")
    distinct = tuple(dict.fromkeys(words))
    if len(distinct) < len(words):
        note(f"{role} has {counted(len(words) - len(distinct), 'word')} twice, in two spellings. Each counts once.")
    absent = sum((np.isnan(directions(run, distinct)[:, 0]) for run in table.runs), np.zeros(len(distinct), int))
    source = file_of(given)
    return WordSet(
        source.path.name.partition(".")[0] or str(source)
        if source
        else ", ".join(distinct[:2]) + "…" * (len(distinct) > 2),
        distinct,
        tuple(missing),
        tuple(dict.fromkeys(part.composed for part in found.values() if part.composed)),
        {word: runs for word, runs in zip(distinct, absent.tolist(), strict=True) if runs},
    )


def refuse_overlap(first: WordSet, second: WordSet, roles: str) -> None:
    if both := sorted(set(first.words) & set(second.words)):
        raise WordkinError(f"Both {roles} have {listed([repr(word) for word in both])}. Keep each word in one of them.")


def directions(table: Table, words: Sequence[str]) -> Floats:
    """A unit vector for each word, or NaN where the table has none."""
    finder, vectors = Finder(table.contents), np.zeros((len(words), table.dim))
    rows = {place: row for place, word in enumerate(words) if (row := finder.row(word)) is not None}
    if rows:
        vectors[list(rows)] = table.contents.vectors.rows(list(rows.values()))
    for place in set(range(len(words))) - rows.keys():
        if composed := finder.find(words[place]):
            vectors[place] = composed.vector
    with np.errstate(invalid="ignore"):
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def contrast(table: Table, first: WordSet, second: WordSet) -> Floats:
    """The mean direction of one set minus the other's, from the words that the table has. NaN if it has none of one."""

    def mean(words: Sequence[str]) -> Floats:
        vectors = directions(table, words)
        known = vectors[~np.isnan(vectors[:, 0])]
        return np.asarray(known.mean(axis=0) if len(known) else vectors[0])

    return mean(first.words) - mean(second.words)


def placed(table: Table, words: Sequence[str], scores: Floats, spreads: Sequence[Spread | None]) -> list[Placed]:
    counts, rows = table.counts, map(Finder(table.contents).row, words)
    return [
        Placed(word, score, None if counts is None or row is None else int(counts[row]), spread)
        for word, score, row, spread in zip(words, scores.tolist(), rows, spreads, strict=True)
    ]


def record(table_has_runs: bool, word: str, one: Placed | None) -> dict[str, Any]:
    """A row for a spreadsheet. A missing word has one too."""
    names = [field.name for field in fields(Spread)] * table_has_runs
    figures = astuple(one.spread) if one and one.spread else [None] * len(names)
    about = {"word": word, "missing": one is None, "score": one and one.score, "count": one and one.count}
    return about | dict(zip(names, figures, strict=True))
