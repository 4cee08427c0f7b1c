"""Everything that a table holds. File formats read and write this, and `Table` answers questions from it."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError
from wordkin.table.matrix import Matrix
from wordkin.table.origin import Distillation, Origin
from wordkin.table.runs import Runs
from wordkin.table.subwords import Subwords
from wordkin.table.words import ChosenWords, ListedWords, Words
from wordkin.text.phrases import Phrases
from wordkin.text.splitting import Splitter


@dataclass(frozen=True)
class Contents:
    words: Words
    vectors: Matrix
    counts: NDArray[np.int64] | None = None
    contexts: Matrix | None = None
    splitter: Splitter = field(default_factory=Splitter)
    origin: Origin | None = None
    tokenizer: str | None = None
    """The text of a tokenizer.json. The words are then its tokens, or some of them, in any order."""
    subwords: Subwords | None = None
    """Rows for character n-grams. `vectors` already has them averaged in; they serve unseen words."""
    phrases: Phrases | None = None
    runs: Runs | None = None
    distilled: Distillation | None = None
    format: str | None = None
    """The kind of file that this was read from, unless it was a .wordkin file."""
    oddities: tuple[str, ...] = ()
    """What was odd about that file, and what was done about it."""

    def __post_init__(self) -> None:
        shape, rows = self.vectors.shape, len(self.words)
        if len(shape) != 2 or shape[0] != rows or 0 in shape:
            raise WordkinError(
                f"A table needs one row of numbers for each word: found {rows:,} words and shape {shape}."
            )
        if self.contexts is not None and self.contexts.shape != shape:
            raise WordkinError(f"The context vectors have shape {self.contexts.shape}, not {shape}.")
        if self.counts is not None and self.counts.shape != (rows,):
            raise WordkinError(
                f"A table needs one count for each word: found {rows:,} words and shape {self.counts.shape}."
            )
        if self.subwords is not None and self.subwords.vectors.shape[1:] != shape[1:]:
            raise WordkinError(f"The n-gram vectors have shape {self.subwords.vectors.shape}; the words' is {shape}.")
        for replica in self.runs.replicas if self.runs else ():
            if replica.counts.shape != (rows,) or replica.vectors.shape != (np.count_nonzero(replica.counts), shape[1]):
                raise WordkinError(f"A run has vectors of shape {replica.vectors.shape}, which do not fit its counts.")

    @functools.cached_property
    def replicas(self) -> tuple["Contents", ...]:
        """Each run as a table of the words that it has."""
        return tuple(
            Contents(
                ChosenWords(self.words, np.flatnonzero(replica.counts)),
                replica.vectors,
                replica.counts[replica.counts > 0],
                splitter=self.splitter,
                tokenizer=self.tokenizer,
                phrases=self.phrases,
            )
            for replica in (self.runs.replicas if self.runs else ())
        )

    @property
    def trained_rows(self) -> int:
        """How many rows a search covers. Those of a tokenizer's rare tokens come last, and were only made up."""
        made_up = self.tokenizer is not None and self.origin is not None and self.origin.growth is None
        return min(len(self.words), self.origin.corpus.words_kept) if made_up and self.origin else len(self.words)

    def only(self, rows: Sequence[int]) -> "Contents":
        """The same table with just these rows."""
        return replace(
            self,
            words=ListedWords(self.words[row] for row in rows),
            vectors=self.vectors.part(rows),
            counts=None if self.counts is None else self.counts[np.asarray(rows)],
            contexts=self.contexts and self.contexts.part(rows),
            runs=self.runs and self.runs.only(rows),
        )

    def first(self, limit: int | None) -> "Contents":
        return self if limit is None or limit >= len(self.words) else self.only(range(limit))
