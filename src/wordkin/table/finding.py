"""From what a user types to a row, or to a vector composed of several rows."""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import UnknownWordError
from wordkin.table.answers import Composed
from wordkin.table.contents import Contents
from wordkin.table.pieces import Tokenizer
from wordkin.table.spelling import unknown_word
from wordkin.table.words import is_storable
from wordkin.text.phrases import JOINER

_PADDING = " \t\r\n"  # other white space can be all that tells two tokens apart


class Found(NamedTuple):
    name: str
    vector: NDArray[np.float32]
    rows: tuple[int, ...] = ()
    """The table's rows that the vector came from."""
    composed: Composed | None = None


class Finder:
    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        # Look-ups come in loops, so the usual one takes few calls: without a tokenizer, a word's own spelling wins.
        self._as_spelled = contents.words.find if contents.tokenizer is None else lambda _: None

    def word_row(self, word: str) -> int | None:
        """The one row that stands for the word in running text."""
        words = self._contents.words
        row = words.find(word)
        if self._tokenizer is None:
            row = words.find(self._normalised(word)) if row is None else row
            return (
                words.find(JOINER.join(self._normalised(word).split()))
                if row is None and self._contents.phrases
                else row
            )
        rows = [self._piece_row(piece) for piece in self._word_pieces(word)]
        if len(rows) == 1 and rows[0] is not None:
            return rows[0]
        return row if row is not None and self._tokenizer.is_marked(word) else None

    def row(self, word: str) -> int | None:
        """As `word_row`, and failing that a piece that only continues words."""
        if not isinstance(word, str):
            raise UnknownWordError(f"Words are strings, and {word!r:.60} is not. Item IDs are too: use str().")
        if (row := self._as_spelled(word)) is not None:
            return row
        if (row := self.word_row(word)) is not None or self._tokenizer is None:
            return row
        row = self._contents.words.find(word)
        return None if row is None or self._tokenizer.is_false_friend(word) else row

    def find(self, word: str) -> Found | None:
        if (row := self.row(word)) is None:
            return self.compose(word)
        return self.at(row)

    def require(self, word: str) -> Found:
        if (found := self.find(word)) is None:
            raise unknown_word(word, self._contents)
        return found

    def at(self, row: int) -> Found:
        return Found(self._contents.words[row], self._contents.vectors.row(row), (row,))

    def split(self, text: str) -> list[tuple[str, Found | None]]:
        """The tokens of a text, each with its vector if it has one."""
        words = self._contents.words
        if self._tokenizer is not None:
            tokens = self._tokenizer.pieces(text)
        else:
            tokens = [text] if words.find(text) is not None else self._contents.splitter.words(text)
            tokens = self._contents.phrases.join(tokens) if self._contents.phrases else tokens
        rows = map(words.find, tokens)
        return [
            (token, self._from_ngrams(token) if row is None else self.at(row))
            for token, row in zip(tokens, rows, strict=True)
        ]

    @functools.cached_property
    def _tokenizer(self) -> Tokenizer | None:
        return None if self._contents.tokenizer is None else Tokenizer(self._contents.tokenizer)

    def _normalised(self, word: str) -> str:
        return self._contents.splitter.normalise(word.strip(_PADDING))

    def _word_pieces(self, word: str) -> list[str]:
        word = word.strip(_PADDING)
        usable = word and is_storable(word, "strict")
        return self._tokenizer.word_pieces(word) if self._tokenizer and usable else []

    def _piece_row(self, piece: str) -> int | None:
        return None if self._tokenizer and piece == self._tokenizer.unknown else self._contents.words.find(piece)

    def compose(self, word: str) -> Found | None:
        """For a word that has no row."""
        word = self._normalised(word)
        pieces = self._word_pieces(word)
        rows = [self._piece_row(piece) for piece in pieces]
        known = tuple(row for row in rows if row is not None)
        # A lone space piece says nothing about the word.
        if not any(self._contents.words[row].strip("Ġ▁") for row in known):
            return self._from_ngrams(word)
        used = tuple(self._contents.words[row] for row in known)
        missing = tuple(piece for piece, row in zip(pieces, rows, strict=True) if row is None)
        return Found(word, mean_of(self._contents.vectors.rows(known)), known, Composed(word, used, missing))

    def _from_ngrams(self, word: str) -> Found | None:
        subwords = self._contents.subwords
        if subwords is None or not word or not is_storable(word) or not len(rows := subwords.rows_of_one(word)):
            return None
        return Found(word, mean_of(subwords.vectors.rows(rows)), composed=Composed(word, ngrams=len(rows)))


def mean_of(rows: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(rows.sum(axis=0, dtype=np.float64) / len(rows), np.float32)
