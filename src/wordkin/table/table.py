"""One vector for each word, and the questions that can be asked of them."""

import dataclasses
import functools
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wordkin.errors import WordkinError, counted, listed, note
from wordkin.output import PathLike
from wordkin.results import data_frame
from wordkin.table.answers import Analogy, Cosine, Lookup, NeighbourLists, Neighbours, OddOneOut
from wordkin.table.checking import CheckedQueries
from wordkin.table.contents import Contents
from wordkin.table.finding import Finder, mean_of
from wordkin.table.formats import native
from wordkin.table.formats.naming import NATIVE, kind_to_write
from wordkin.table.info import Info, describe
from wordkin.table.layout import Arrangement, Vocabulary, arrange, embedding, ordered
from wordkin.table.matrix import Matrix, read_only
from wordkin.table.origin import Origin
from wordkin.table.queries import Queries, Query, Within, as_numbers, at_least_one, known_rows, many
from wordkin.table.spelling import unknown_word
from wordkin.table.uncertainty import Spread, spread
from wordkin.table.words import ListedWords


class Table:
    """An immutable table of word vectors. A word in a query gets the same normalisation as the training text."""

    def __init__(self, words: Iterable[str], vectors: ArrayLike, counts: ArrayLike | None = None) -> None:
        """Make a table from a copy of `vectors`, which has one row for each word."""
        matrix = Matrix(as_numbers(vectors, np.float32))
        self._hold(Contents(ListedWords(many(words)), matrix, None if counts is None else np.array(counts, np.int64)))

    @classmethod
    def from_contents(cls, contents: Contents) -> "Table":
        """For trainers and file readers, whose arrays need no copy and no second check."""
        table = cls.__new__(cls)
        table._hold(contents)
        return table

    @classmethod
    def from_torch(cls, words: Vocabulary, weights: Any) -> "Table":
        """Make a table from an `nn.Embedding` or a tensor. `words` is a list, or a dict from word to ID."""
        return cls(ordered(words), getattr(weights, "weight", weights).detach().cpu().float().numpy())

    def _hold(self, contents: Contents) -> None:
        self._contents, self._finder = contents, Finder(contents)
        self._queries = (CheckedQueries if contents.runs else Queries)(contents, self._finder)

    def __reduce__(self) -> tuple[Any, ...]:
        return Table.from_contents, (self._contents,)

    @property
    def contents(self) -> Contents:
        """For code that makes one table from another."""
        return self._contents

    @property
    def phrases(self) -> tuple[str, ...]:
        """What `phrases=True` joined into single words, most frequent first."""
        return self._contents.phrases.all() if self._contents.phrases else ()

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
        return None if self._contents.counts is None else read_only(self._contents.counts)

    @property
    def contexts(self) -> NDArray[np.float32] | None:
        """Each word's output row from training, where that was kept."""
        return None if self._contents.contexts is None else self._contents.contexts.whole()

    @property
    def origin(self) -> Origin | None:
        """The settings, the account of the corpus and the losses, for a table that wordkin trained."""
        return self._contents.origin

    @functools.cached_property
    def runs(self) -> tuple["Table", ...]:
        """The replicas that `runs=N` trained. Each has axes of its own, and only the words of its documents."""
        return tuple(map(Table.from_contents, self._contents.replicas))

    @property
    def dim(self) -> int:
        return int(self._contents.vectors.shape[1])

    def __len__(self) -> int:
        return len(self._contents.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        """Whether the word has a row of its own."""
        return isinstance(word, str) and self._finder.row(word) is not None

    def __getitem__(self, word: str) -> NDArray[np.float32]:
        """A copy of the word's vector. A table with a tokenizer or with n-grams composes one for an unseen word."""
        if (row := self._finder.row(word)) is not None:
            return self._contents.vectors.row(row)
        if (found := self._finder.compose(word)) is None:
            raise unknown_word(word, self._contents)
        return found.vector

    def __repr__(self) -> str:
        return f"<wordkin.Table: {len(self):,} words × {self.dim}>"

    def find(self, word: str) -> int | None:
        """The word's own row, or None. With a tokenizer, "dog" finds `Ġdog`, and a word of several pieces None."""
        return self._finder.word_row(word)

    def id(self, word: str) -> int:
        """The word's row. An unknown word raises `UnknownWordError`, a `KeyError` with spelling suggestions."""
        if (row := self._finder.row(word)) is None:
            raise unknown_word(word, self._contents)
        return row

    def info(self) -> Info:
        return describe(self._contents)

    def lookup(self, text: str) -> Lookup:
        """Split `text` as the training text was split, and give each token's ID and row."""
        if not (split := self._finder.split(text)):
            raise WordkinError(f"{text!r} holds no words to look up.")
        tokens, found = zip(*split, strict=True)
        ids = tuple(part.rows[0] if part and part.rows else None for part in found)
        composed = tuple(part.composed for part in found if part and part.composed)
        rows = tuple(part and part.vector for part in found)
        return Lookup(tokens, ids, rows, len(self), self.dim, len(self) * self.dim, composed)

    def mean(self, text: str) -> NDArray[np.float32]:
        """The mean of the vectors of a text's tokens. Unknown ones are left out and reported."""
        split = self._finder.split(text)
        if not (known := [part.vector for _, part in split if part]):
            raise WordkinError(f"The table has none of the words of {text!r:.200}, so it has no direction.")
        if unknown := [repr(token) for token, part in split if part is None]:
            note(f"Left out {counted(len(unknown), 'word')} that the table lacks: {listed(unknown)}.")
        return mean_of(np.array(known))

    def cosine(self, first: Query, second: Query) -> float:
        """The cosine of two words, vectors or expressions."""
        return self._queries.aim(first).cosine(self._queries.aim(second))

    def similarity(self, first: Query, second: Query) -> Cosine:
        """The cosine as a result, which also has its interval over any runs, and says which words were composed."""
        return self._queries.cosine(first, second)

    def nearest(self, query: Query, k: int = 10, *, within: Within = None) -> Neighbours:
        """The `k` other words with the highest cosine to a word, a vector or an expression.

        `within` is a list of words to choose from, or a number N for the first N, which are the most frequent.
        """
        return self._queries.nearest([query], k, within)[0]

    def nearest_many(self, queries: Iterable[Query], k: int = 10, *, within: Within = None) -> NeighbourLists:
        """What `nearest` gives for each query, or each row of a matrix, and many times faster."""
        return NeighbourLists(tuple(self._queries.nearest(many(queries), k, within)))

    def analogy(self, expression: str, k: int = 10, *, within: Within = None) -> Analogy:
        """The words nearest to a sum of unit vectors such as "king - man + woman", without and with its inputs."""
        return self._queries.analogy(expression, k, within)

    def odd_one_out(self, words: Iterable[str]) -> OddOneOut:
        """The word that is furthest from the mean direction of them all."""
        return self._queries.odd_one_out(words)

    def warm_up(self) -> "Table":
        """Get ready for many queries now, so that none has to wait while a large table changes to its faster search."""
        self._queries.warm_up()
        return self

    def spread(self, measure: Callable[["Table"], float]) -> Spread:
        """The 90% interval of any figure, from what `measure` gives on each run. A run that lacks a word is counted."""
        if (found := spread(self, measure)) is None:
            raise WordkinError("This table has no runs, and so no intervals. Train it with --runs 10.")
        return found

    def without_runs(self) -> "Table":
        """The model alone, which is smaller to save and quicker to ask."""
        return Table.from_contents(dataclasses.replace(self._contents, runs=None)) if self._contents.runs else self

    def subset(self, words: int | Iterable[str]) -> "Table":
        """A table of just these words, in their order, or of the first N. Unknown words are left out and reported."""
        if isinstance(words, Iterable):
            return Table.from_contents(self._contents.only(known_rows(self._finder, words)))
        return Table.from_contents(self._contents.first(at_least_one(words, "The number of words")))

    def arrange(self, vocabulary: Vocabulary) -> Arrangement:
        """One row for each word of your own vocabulary, a list or a dict from word to ID, with the coverage."""
        return arrange(self._finder, self._contents.vectors, vocabulary)

    def to_torch(self, freeze: bool = True) -> Any:
        """A `torch.nn.Embedding` with a copy of the vectors. `id` gives a word's index."""
        return embedding(self.vectors, freeze)

    def to_frame(self) -> Any:
        """A pandas DataFrame with a copy of the vectors, indexed by word."""
        return data_frame(self.vectors.copy(), index=list(self.words))

    def save(self, path: PathLike, format: str | None = None) -> None:
        """Write a file. Any earlier one stays whole until the new one is complete.

        `format` is wordkin, word2vec-text, word2vec-binary, glove or projector. By default .txt and .vec are
        word2vec text, .bin is word2vec binary, .tsv is for the Projector, and anything else is a .wordkin file.
        """
        if (kind := kind_to_write(Path(path), format)) == NATIVE:
            native.write(self._contents, path)
        else:
            from wordkin.table.formats import writing

            writing.write(self._contents, Path(path), kind)
