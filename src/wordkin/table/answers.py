"""What a table's queries return."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import counted, listed
from wordkin.results import Grid, Identifier, Layout, Records, Result

_SHOWN_NUMBERS = 6
_SHOWN_QUERIES = 20

Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class Hit:
    word: str
    score: float


@dataclass(frozen=True)
class Composed:
    """A word with no row of its own, whose vector is the mean of its pieces' or its n-grams' rows."""

    word: str
    pieces: tuple[str, ...] = ()
    missing_pieces: tuple[str, ...] = ()
    ngrams: int = 0

    def __str__(self) -> str:
        parts = " ".join(self.pieces) or counted(self.ngrams, "character n-gram")
        without = f", without {' '.join(self.missing_pieces)}, which the table lacks" * bool(self.missing_pieces)
        return f"{self.word!r} has no row of its own. It is composed as the mean of {parts}{without}."


class _Listing(Result, Sequence[Item]):
    def _items(self) -> tuple[Item, ...]:
        raise NotImplementedError

    def __len__(self) -> int:
        return len(self._items())

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Item]: ...
    def __getitem__(self, index: int | slice) -> Item | Sequence[Item]:
        return self._items()[index]


@dataclass(frozen=True, repr=False)
class Neighbours(_Listing[Hit]):
    """A sequence of hits, nearest first."""

    query: str
    hits: tuple[Hit, ...]
    composed: tuple[Composed, ...] = ()

    def _items(self) -> tuple[Hit, ...]:
        return self.hits

    def layout(self) -> Layout:
        return [Grid(_ranked(self.hits), ("", f"nearest to {self.query}", "cosine")), *map(str, self.composed)]

    def records(self) -> Records:
        return ("rank", "word", "score"), _ranked(self.hits)


@dataclass(frozen=True, repr=False)
class NeighbourLists(_Listing[Neighbours]):
    """A sequence with the neighbours of each query."""

    lists: tuple[Neighbours, ...]

    def _items(self) -> tuple[Neighbours, ...]:
        return self.lists

    def layout(self) -> Layout:
        rows = [
            (near.query + " (composed)" * bool(near.composed), listed([hit.word for hit in near], 10))
            for near in self.lists[:_SHOWN_QUERIES]
        ]
        rest = len(self.lists) - len(rows)
        return [Grid(rows, ("query", "nearest")), *[f"And {rest:,} more."] * bool(rest)]

    def records(self) -> Records:
        rows = [(number, near.query, *row) for number, near in enumerate(self.lists) for row in _ranked(near.hits)]
        return ("number", "query", "rank", "word", "score"), rows


@dataclass(frozen=True, repr=False)
class OddOneOut(Result):
    word: str
    hits: tuple[Hit, ...]
    """Each word's cosine with the group's mean direction, lowest first."""
    composed: tuple[Composed, ...] = ()

    def layout(self) -> Layout:
        grid = Grid([(hit.word, hit.score) for hit in self.hits], ("word", "cosine with the mean"))
        return [f"The odd one out is {self.word!r}.", grid, *map(str, self.composed)]

    def records(self) -> Records:
        return ("rank", "word", "score"), _ranked(self.hits)


@dataclass(frozen=True, repr=False)
class Cosine(Result):
    first: str
    second: str
    score: float
    composed: tuple[Composed, ...] = ()

    def layout(self) -> Layout:
        return [f"The cosine of {self.first!r} and {self.second!r} is {self.score:.3f}.", *map(str, self.composed)]


@dataclass(frozen=True, repr=False)
class Analogy(Result):
    """Two rankings, because the famous answer often wins only when the input words are forbidden."""

    expression: str
    inputs: tuple[str, ...]
    excluded: tuple[Hit, ...]
    allowed: tuple[Hit, ...]
    composed: tuple[Composed, ...] = ()

    def layout(self) -> Layout:
        def cells(hit: Hit | None) -> tuple[str | None, float | None]:
            return (None, None) if hit is None else (hit.word + " *" * (hit.word in self.inputs), hit.score)

        pairs = itertools.zip_longest(self.excluded, self.allowed)
        rows = [(rank, *cells(left), "", *cells(right)) for rank, (left, right) in enumerate(pairs, 1)]
        grid = Grid(rows, ("", "inputs excluded", "cosine", "", "inputs allowed", "cosine"))
        if not self.excluded or self.excluded[0] == self.allowed[0]:
            verdict = "* is an input word." + " The first answer is the same under both rules." * bool(self.excluded)
        else:
            verdict = f"* is an input word. {self.excluded[0].word!r} comes first only when the inputs are excluded."
        return [self.expression, grid, verdict, *map(str, self.composed)]

    def records(self) -> Records:
        rules = {"excluded": self.excluded, "allowed": self.allowed}
        return ("inputs", "rank", "word", "score"), [(rule, *row) for rule in rules for row in _ranked(rules[rule])]


@dataclass(frozen=True, repr=False)
class Lookup(Result):
    """A text's tokens, their IDs and their rows. An unknown token has None for both; a composed one has no ID."""

    tokens: tuple[str, ...]
    ids: tuple[int | None, ...]
    rows: tuple[NDArray[np.float32] | None, ...]
    words: int
    dim: int
    parameters: int
    composed: tuple[Composed, ...] = ()

    def layout(self) -> Layout:
        def preview(row: NDArray[np.float32] | None) -> str:
            if row is None:
                return "not in the table"
            return " ".join(f"{value:6.3f}" for value in row[:_SHOWN_NUMBERS]) + " …" * (len(row) > _SHOWN_NUMBERS)

        ids = [None if number is None else Identifier(number) for number in self.ids]
        grid = Grid(list(zip(self.tokens, ids, map(preview, self.rows), strict=True)), ("token", "ID", "row"))
        return [grid, *map(str, self.composed), f"The table has {table_size(self.words, self.dim)}."]

    def records(self) -> Records:
        return ("token", "id", "row"), list(zip(self.tokens, self.ids, self.rows, strict=True))


def table_size(words: int, dim: int) -> str:
    return f"{counted(words, 'word')} × {counted(dim, 'dimension')} = {counted(words * dim, 'parameter')}"


def _ranked(hits: Sequence[Hit]) -> list[tuple[int, str, float]]:
    return [(rank, hit.word, hit.score) for rank, hit in enumerate(hits, 1)]
