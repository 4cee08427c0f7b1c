"""One vector for each word, and the questions that can be asked of them."""

import functools
from collections.abc import Collection, Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wordkin.errors import UnknownWordError, WordkinError
from wordkin.output import PathLike
from wordkin.table.answers import Analogy, Hit, Lookup, Neighbours
from wordkin.table.contents import Contents
from wordkin.table.expression import format_expression, parse_expression
from wordkin.table.formats import native
from wordkin.table.info import Info, describe
from wordkin.table.matrix import Matrix
from wordkin.table.origin import Origin
from wordkin.table.search import Search, best_rows
from wordkin.table.spelling import unknown_word
from wordkin.table.words import ListedWords


class Table:
    """An immutable table of word vectors. A word in a query gets the same normalisation as the training text."""

    def __init__(self, words: Iterable[str], vectors: ArrayLike, counts: ArrayLike | None = None) -> None:
        """Make a table from a copy of `vectors`, which has one row for each word."""
        matrix = np.array(vectors, np.float32, order="C")
        if not np.isfinite(matrix).all():
            raise WordkinError("The vectors hold NaN or infinite values. Remove those rows or replace the values.")
        self._contents = Contents(
            ListedWords(words), Matrix(matrix), None if counts is None else np.array(counts, np.int64)
        )

    @classmethod
    def from_contents(cls, contents: Contents) -> "Table":
        """For trainers and file readers, whose arrays need no copy and no second check."""
        table = cls.__new__(cls)
        table._contents = contents
        return table

    @property
    def words(self) -> tuple[str, ...]:
        return self._contents.words.all

    @property
    def vectors(self) -> NDArray[np.float32]:
        """Read-only, with shape (words, dim)."""
        return self._contents.vectors.whole()

    @property
    def counts(self) -> NDArray[np.int64] | None:
        """How often each word occurred in the training text, where that is known."""
        return self._contents.counts

    @property
    def contexts(self) -> NDArray[np.float32] | None:
        """Each word's output row from training, where that was kept."""
        return None if self._contents.contexts is None else self._contents.contexts.whole()

    @property
    def origin(self) -> Origin | None:
        """The settings, the account of the corpus and the losses, for a table that wordkin trained."""
        return self._contents.origin

    @property
    def dim(self) -> int:
        return int(self._contents.vectors.shape[1])

    def __len__(self) -> int:
        return len(self._contents.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.find(word) is not None

    def __getitem__(self, word: str) -> NDArray[np.float32]:
        row: NDArray[np.float32] = self._contents.vectors.rows([self.id(word)])[0]
        return row

    def __repr__(self) -> str:
        return f"<wordkin.Table: {len(self):,} words × {self.dim}>"

    def find(self, word: str) -> int | None:
        """The word's row, or None."""
        words = self._contents.words
        row = words.find(word)
        return words.find(self._contents.splitter.normalise(word.strip())) if row is None else row

    def id(self, word: str) -> int:
        """The word's row. An unknown word raises `UnknownWordError`, a `KeyError` with spelling suggestions."""
        if not isinstance(word, str):
            raise UnknownWordError(f"Words are strings, and {word!r:.60} is not. Item IDs are too: use str().")
        if (row := self.find(word)) is None:
            raise unknown_word(word, self._contents)
        return row

    def info(self) -> Info:
        return describe(self._contents)

    def lookup(self, text: str) -> Lookup:
        """Split `text` as the training text was split, and give each token's ID and row."""
        tokens = self._contents.splitter.words(text)
        if not tokens:
            raise WordkinError(f"{text!r} holds no words to look up.")
        ids = [self._contents.words.find(token) for token in tokens]
        rows = [None if row is None else self._contents.vectors.rows([row])[0] for row in ids]
        return Lookup(tuple(tokens), tuple(ids), tuple(rows), len(self), self.dim, len(self) * self.dim)

    def nearest(self, word: str, k: int = 10) -> Neighbours:
        """The `k` other words with the highest cosine."""
        row = self.id(word)
        scores = self._search.cosines(self._direction(row))
        return Neighbours(self._contents.words[row], self._hits(scores, k, {row}))

    def analogy(self, expression: str, k: int = 10) -> Analogy:
        """The words nearest to a sum of unit vectors such as "king - man + woman", without and with its inputs."""
        terms = [(sign, self.id(word)) for sign, word in parse_expression(expression, self.__contains__)]
        named = [(sign, self._contents.words[row]) for sign, row in terms]
        total = np.sum([sign * self._direction(row) for sign, row in terms], axis=0)
        if (length := np.linalg.norm(total)) < 1e-6:
            raise WordkinError(f"{expression!r} sums to zero, which has no direction and so no neighbours.")
        scores = self._search.cosines(total / length)
        excluded, allowed = self._hits(scores, k, {row for _, row in terms}), self._hits(scores, k, ())
        return Analogy(format_expression(named), tuple(word for _, word in named), excluded, allowed)

    def save(self, path: PathLike) -> None:
        """Write a .wordkin file. Any earlier file stays whole until the new one is complete."""
        native.write(self._contents, path)

    @functools.cached_property
    def _search(self) -> Search:
        return Search(self.vectors)

    def _direction(self, row: int) -> NDArray[np.float32]:
        vector: NDArray[np.float32] = self._contents.vectors.rows([row])[0]
        if not vector.any():
            raise WordkinError(
                f"The vector of {self._contents.words[row]!r} is zero, so it has no direction and no neighbours."
            )
        return vector / np.linalg.norm(vector)

    def _hits(self, scores: NDArray[np.float32], k: int, excluded: Collection[int]) -> tuple[Hit, ...]:
        if k < 1:
            raise WordkinError(f"k must be 1 or more, not {k}.")
        return tuple(Hit(self._contents.words[row], float(scores[row])) for row in best_rows(scores, k, excluded))
