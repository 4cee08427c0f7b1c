"""Rated word pairs from MEN, WordSim-353, SimLex-999, a spreadsheet's export or a Python list."""

import functools
import math
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordkin.data import MEN
from wordkin.errors import WordkinError, counted, listed, note
from wordkin.measure.lists import EMPTY, Numbers, Row, Sheet, distinct, note_title, numbered, read_sheet
from wordkin.output import PathLike
from wordkin.text.paths import Source, find_sources

PairSource = PathLike | Iterable[Sequence[Any]] | None
Column = str | int

_NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d{1,2})? ?%?", re.IGNORECASE)
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "?"}
_WORD_NAME = re.compile(r"(word|wort|mot|term|item|w)[ _-]?[12ab]|(first|second)([ _]word)?", re.IGNORECASE)
_SCORE_NAME = re.compile(
    r"simlex999|human \(mean\)|((mean|average|gold|human)[ _]?)?(score|rating|sim|similarity|relatedness)|mean|average",
    re.IGNORECASE,
)
_NUMBERED_HEADER = re.compile(r"word ?1 word ?2 .* ", re.IGNORECASE)
_INDEX_NAME = re.compile(r"|#|id|index|no\.?|nr\.?|row|pair[ _]?id|unnamed: 0", re.IGNORECASE)


@dataclass(frozen=True)
class Pairs:
    name: str
    column: str | None
    """The header of the scores, if they have one."""
    words: list[str]
    places: Numbers
    """For each pair, those of its two words in `words`."""
    ratings: NDArray[np.float64]

    def rows(self) -> list[tuple[str, str, float]]:
        numbers = zip(self.places.tolist(), self.ratings.tolist(), strict=True)
        return [(self.words[first], self.words[second], rating) for (first, second), rating in numbers]


def read_pairs(pairs: PairSource, column: Column | None, words: Sequence[Column] | str | None, encoding: str) -> Pairs:
    if pairs is None:
        return _men() if column is None and words is None else _from_file(Source(MEN), "MEN", column, words, "utf-8")
    if isinstance(pairs, str | os.PathLike):
        source, *more = find_sources([pairs])
        if more:
            raise WordkinError(f"{pairs} is {1 + len(more):,} files. Name the one with the rated pairs.")
        return _from_file(source, str(source), column, words, encoding)
    given, ratings = [], []
    for number, item in enumerate(pairs, 1):
        try:
            first, second, rating = item
            sound = isinstance(first, str) and isinstance(second, str) and math.isfinite(rating)
        except (TypeError, ValueError):
            sound = False
        if not sound:
            raise WordkinError(f"Pair {number}: expected two words and a number, found {item!r:.80}.")
        given += [first, second]
        ratings.append(float(rating))
    spelt, places = numbered(given)
    return Pairs("the list", None, spelt, places.reshape(-1, 2), np.array(ratings))


@functools.cache
def _men() -> Pairs:
    return _from_file(Source(MEN), "MEN", None, None, "utf-8")


def _from_file(
    source: Source, name: str, column: Column | None, words: Sequence[Column] | str | None, encoding: str
) -> Pairs:
    layout = _Layout(source, read_sheet(source, encoding, 3))
    chosen = None if column is None else layout.find(column)
    first, second = layout.word_columns(words, chosen)
    score, sheet = layout.score_column({first, second}) if chosen is None else chosen, layout.body
    pairs, ratings = np.column_stack([sheet.column(first), sheet.column(second)]), sheet.column(score)
    rated = layout.is_number[ratings]
    faulty = (sheet.widths > layout.width) | (pairs == EMPTY).any(axis=1) | ~(rated | layout.is_missing[ratings])
    if faulty.any():
        raise _faulty_row(source, sheet.row(faulty.argmax()), layout.width)
    if unrated := sheet.lines[~rated].tolist():
        note(f"{source}: left out {counted(len(unrated), 'pair')} with no score, on line {listed(unrated)}.")
    used, places = distinct(pairs[rated])
    header, values = layout.names[score] if score < len(layout.names) else None, _values(source, sheet[rated], score)
    return Pairs(name, header, sheet.spelt(used), places, values)


def _faulty_row(source: Source, row: Row, width: int) -> WordkinError:
    line, cells = row
    if len(cells) > width:
        return WordkinError(
            f"{source}, line {line}: {counted(len(cells), 'cell')}, where other lines have {width}. "
            "Put quotation marks around a cell that holds the separator."
        )
    return WordkinError(
        f"{source}, line {line}: expected two words and a score, but found {' '.join(cells)!r:.80}. "
        "Correct the line, or start it with '# '."
    )


def _values(source: Source, sheet: Sheet, column: int) -> NDArray[np.float64]:
    used, places = distinct(sheet.column(column))
    texts = sheet.spelt(used)
    marked = np.array([[mark in text for text in texts] for mark in ".,"], bool)[:, places]
    if marked.any(axis=1).all():
        line, cells = sheet.row(marked.argmax(axis=1).max())
        raise WordkinError(f"{source}, line {line}: the scores mix '.' and ',', as in {cells[column]}. Use only one.")
    return np.array([float(text.replace(",", ".").replace("−", "-").rstrip("%")) for text in texts])[places]


class _Layout:
    """Where a sheet's header is, and what its columns hold."""

    def __init__(self, source: Source, sheet: Sheet) -> None:
        self._source = source
        start = next((place for place in range(len(sheet)) if _is_rated(sheet.row(place)[1])), None)
        if start is None:
            line = f", line {sheet.lines[0]}" if len(sheet) else ""
            raise WordkinError(f"{source}{line}: found no rated pairs. Write two words and a score, as in: cat dog 7.5")
        self.width, top = sheet[start:].usual_width(), sheet.head(start)
        full = [i for i, (_, cells) in enumerate(top) if len(cells) >= self.width]
        named = [i for i in full if any(map(_WORD_NAME.fullmatch, top[i][1]))]
        header = next((i for i in named + full if top[i][1][-1].lower() not in _MISSING), None)
        note_title(source, top[:header])
        self._line, self.names = (int(sheet.lines[start]), []) if header is None else top[header]
        self.body, self.width = sheet[start if header is None else header + 1 :], max(self.width, len(self.names))
        self.is_number = sheet.where(_NUMBER.fullmatch)
        self.is_missing = sheet.where(lambda text: text.lower() in _MISSING)
        self._numeric = [i for i in range(self.width) if self._mostly_numbers(i)]

    def find(self, column: Column) -> int:
        """By its name, or else by its number from 1."""
        wanted = str(column).strip().casefold()
        named = [i for i, name in enumerate(self.names) if name.casefold() == wanted]
        if len(named) == 1 and isinstance(column, str):
            return named[0]
        if wanted.isdecimal() and 1 <= int(wanted) <= self.width:
            return int(wanted) - 1
        raise self._unclear(f"no single column is called {column!r:.60}. Give a name or a number", range(self.width))

    def word_columns(self, words: Sequence[Column] | str | None, score: int | None) -> tuple[int, int]:
        if words is not None:
            found = [self.find(column) for column in (words.split(",") if isinstance(words, str) else words)]
        else:
            others = [i for i in range(self.width) if i != score and self.body.column(i).any()]
            named = [i for i in others if self.names and _WORD_NAME.fullmatch(self._name(i))]
            text = [i for i in others if i not in self._numeric]
            item_ids = [0, 1] if self.width == 3 and 2 in self._numeric else []
            found = next((columns for columns in (named, text, item_ids) if len(columns) == 2), [])
        if len(set(found)) != 2 or len(found) != 2:
            raise self._unclear("which two columns hold the words? Name them, as in --words 1,2", range(self.width))
        return found[0], found[1]

    def score_column(self, words: set[int]) -> int:
        numeric = [i for i in self._numeric if i not in words]
        numeric = [i for i in numeric if not self._is_index(i, min(words))] or numeric
        if len(numeric) == 1:
            return numeric[0]
        if len(named := [i for i in numeric if _SCORE_NAME.fullmatch(self._name(i))]) == 1:
            return named[0]
        raise self._unclear("the score column is ambiguous. Choose it with --column", numeric or range(self.width))

    def _is_index(self, column: int, first_word: int) -> bool:
        if self.names:
            return bool(_INDEX_NAME.fullmatch(self._name(column)))
        counting = ([str(n) for n in range(start, start + len(self.body))] for start in (0, 1))
        return column < first_word and self._cells(column) in counting

    def _name(self, column: int) -> str:
        return self.names[column] if column < len(self.names) else ""

    def _cells(self, column: int) -> list[str]:
        return self.body.spelt(self.body.column(column))

    def _mostly_numbers(self, column: int) -> bool:
        cells = self.body.column(column)
        return bool(2 * self.is_number[cells].sum() >= max((~self.is_missing[cells]).sum(), 1))

    def _unclear(self, problem: str, columns: Iterable[int]) -> WordkinError:
        shown = [f"{i + 1} ({self._name(i) or next(filter(None, self._cells(i)), ''):.40})" for i in columns]
        return WordkinError(f"{self._source}, line {self._line}: {problem}. Columns: {listed(shown, 20)}.")


def _is_rated(cells: list[str]) -> bool:
    """A header may have numbers in it too: WordSim-353 names its raters so."""
    return len(cells) > 2 and any(map(_NUMBER.fullmatch, cells)) and not _NUMBERED_HEADER.match(" ".join(cells))
