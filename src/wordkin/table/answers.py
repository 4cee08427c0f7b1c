"""What a table's queries return."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import overload

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import counted
from wordkin.results import Grid, Layout, Result

_SHOWN_NUMBERS = 6


@dataclass(frozen=True)
class Hit:
    word: str
    score: float


@dataclass(frozen=True, repr=False)
class Neighbours(Result, Sequence[Hit]):
    """A sequence of hits, nearest first."""

    query: str
    hits: tuple[Hit, ...]

    def __len__(self) -> int:
        return len(self.hits)

    @overload
    def __getitem__(self, index: int) -> Hit: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Hit]: ...
    def __getitem__(self, index: int | slice) -> Hit | Sequence[Hit]:
        return self.hits[index]

    def layout(self) -> Layout:
        rows = [(rank, hit.word, hit.score) for rank, hit in enumerate(self.hits, 1)]
        return [Grid(rows, ("", f"nearest to {self.query}", "cosine"))]


@dataclass(frozen=True, repr=False)
class Analogy(Result):
    """Two rankings, because the famous answer often wins only when the input words are forbidden."""

    expression: str
    inputs: tuple[str, ...]
    excluded: tuple[Hit, ...]
    allowed: tuple[Hit, ...]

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
        return [self.expression, grid, verdict]


@dataclass(frozen=True, repr=False)
class Lookup(Result):
    """A text's tokens, their IDs and their rows. An unknown token has None for both."""

    tokens: tuple[str, ...]
    ids: tuple[int | None, ...]
    rows: tuple[NDArray[np.float32] | None, ...]
    words: int
    dim: int
    parameters: int

    def layout(self) -> Layout:
        def preview(row: NDArray[np.float32] | None) -> str:
            if row is None:
                return "not in the table"
            return " ".join(f"{value:6.3f}" for value in row[:_SHOWN_NUMBERS]) + " …" * (len(row) > _SHOWN_NUMBERS)

        grid = Grid(list(zip(self.tokens, self.ids, map(preview, self.rows), strict=True)), ("token", "ID", "row"))
        return [grid, f"The table has {table_size(self.words, self.dim)}."]


def table_size(words: int, dim: int) -> str:
    return f"{counted(words, 'word')} × {counted(dim, 'dimension')} = {counted(words * dim, 'parameter')}"
