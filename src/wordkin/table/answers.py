"""What a table's queries return."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import counted, listed
from wordkin.results import Grid, Identifier, Layout, Records, Result, plain
from wordkin.table.hits import (
    CheckedHit,
    Hit,
    are_checked,
    check_cells,
    check_header,
    check_notes,
    record_columns,
    record_rows,
)
from wordkin.table.uncertainty import Spread

_SHOWN_NUMBERS = 6
_SHOWN_QUERIES = 20

Item = TypeVar("Item")


@dataclass(frozen=True)
class Votes:
    agreeing: int
    runs: int
    lacking: int

    def __str__(self) -> str:
        lacking = f", and {self.lacking} had no vector for a word" * bool(self.lacking)
        return f"{self.agreeing} of the {self.runs} runs agree{lacking}."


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
        rows = [(rank, hit.word, hit.score, *check_cells(hit)) for rank, hit in enumerate(self.hits, 1)]
        grid = Grid(rows, ("", f"nearest to {self.query}", "cosine", *check_header(self.hits)))
        return [grid, *check_notes(self.hits), *map(str, self.composed)]

    def records(self) -> Records:
        return record_columns(self.hits), record_rows(self.hits)


@dataclass(frozen=True, repr=False)
class NeighbourLists(_Listing[Neighbours]):
    """A sequence with the neighbours of each query."""

    lists: tuple[Neighbours, ...]

    def _items(self) -> tuple[Neighbours, ...]:
        return self.lists

    def layout(self) -> Layout:
        def named(hit: Hit) -> str:
            return f"{hit.word} {hit.in_top_ten}/{hit.spread.runs}" if isinstance(hit, CheckedHit) else hit.word

        rows = [
            (near.query + " (composed)" * bool(near.composed), listed([named(hit) for hit in near], 10))
            for near in self.lists[:_SHOWN_QUERIES]
        ]
        rest = len(self.lists) - len(rows)
        title = "nearest" + ", and the runs that have each in their top ten" * are_checked(self._all_hits())
        return [Grid(rows, ("query", title)), *[f"And {rest:,} more."] * bool(rest)]

    def records(self) -> Records:
        columns = ("number", "query", *record_columns(self._all_hits()))
        rows = [(number, near.query, *row) for number, near in enumerate(self.lists) for row in record_rows(near.hits)]
        return columns, [(*row, *[None] * (len(columns) - len(row))) for row in rows]

    def _all_hits(self) -> list[Hit]:
        return [hit for near in self.lists for hit in near.hits[:1]]


@dataclass(frozen=True, repr=False)
class OddOneOut(Result):
    word: str
    hits: tuple[Hit, ...]
    """Each word's cosine with the group's mean direction, lowest first."""
    composed: tuple[Composed, ...] = ()
    votes: Votes | None = None

    def layout(self) -> Layout:
        grid = Grid([(hit.word, hit.score) for hit in self.hits], ("word", "cosine with the mean"))
        return [f"The odd one out is {self.word!r}. {self.votes or ''}".rstrip(), grid, *map(str, self.composed)]

    def records(self) -> Records:
        return record_columns(self.hits), record_rows(self.hits)


@dataclass(frozen=True, repr=False)
class Cosine(Result):
    first: str
    second: str
    score: float
    composed: tuple[Composed, ...] = ()
    spread: Spread | None = None

    def layout(self) -> Layout:
        text = f"The cosine of {self.first!r} and {self.second!r} is {self.score:.3f}."
        return [f"{text} {self.spread.sentence()}" if self.spread else text, *map(str, self.composed)]

    def records(self) -> Records:
        fields = {"first": self.first, "second": self.second, "score": self.score, "composed": plain(self.composed)}
        fields |= plain(self.spread) or {}
        return list(fields), [list(fields.values())]


@dataclass(frozen=True, repr=False)
class Analogy(Result):
    """Two rankings, because the famous answer often wins only when the input words are forbidden."""

    expression: str
    inputs: tuple[str, ...]
    excluded: tuple[Hit, ...]
    allowed: tuple[Hit, ...]
    composed: tuple[Composed, ...] = ()

    def layout(self) -> Layout:
        figures = ("cosine", *check_header(self.allowed))

        def cells(hit: Hit | None) -> tuple[object, ...]:
            if hit is None:
                return (None,) * (1 + len(figures))
            return hit.word + " *" * (hit.word in self.inputs), hit.score, *check_cells(hit)

        pairs = itertools.zip_longest(self.excluded, self.allowed)
        rows = [(rank, *cells(left), "", *cells(right)) for rank, (left, right) in enumerate(pairs, 1)]
        grid = Grid(rows, ("", "inputs excluded", *figures, "", "inputs allowed", *figures))
        if not self.excluded or self.excluded[0].word == self.allowed[0].word:
            verdict = "* is an input word." + " The first answer is the same under both rules." * bool(self.excluded)
        else:
            verdict = f"* is an input word. {self.excluded[0].word!r} comes first only when the inputs are excluded."
        return [
            self.expression,
            grid,
            verdict,
            *check_notes([*self.excluded, *self.allowed]),
            *map(str, self.composed),
        ]

    def records(self) -> Records:
        rules = {"excluded": self.excluded, "allowed": self.allowed}
        return ("inputs", *record_columns(self.allowed)), [
            (rule, *row) for rule in rules for row in record_rows(rules[rule])
        ]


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
