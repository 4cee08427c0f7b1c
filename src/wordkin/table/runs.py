"""A table's replicas: the same training on documents drawn with replacement."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from wordkin.table.matrix import Matrix, Rows


@dataclass(frozen=True)
class Replica:
    counts: NDArray[np.int64]
    """How often each of the table's words came in this run's documents."""
    vectors: Matrix
    """A row for each word that came at all, in the table's order."""

    def only(self, rows: Rows) -> "Replica":
        counts = self.counts[np.asarray(rows)]
        places = (np.cumsum(self.counts > 0) - 1)[np.asarray(rows)[counts > 0]]
        return Replica(counts, self.vectors.part(places))


@dataclass(frozen=True)
class Band:
    """How steady the words are that came from `least` to `most` times."""

    least: int
    most: int
    words: int
    kept: float
    """The mean share of a word's ten neighbours that a run also has among its ten. Zero if it lacks the word."""
    lacking: float
    """The mean share of the runs that lack a word."""


@dataclass(frozen=True)
class Resampling:
    document: str
    """What one document is."""
    documents: int
    duplicates: int
    stability: tuple[Band, ...] = ()


@dataclass(frozen=True)
class Runs:
    replicas: tuple[Replica, ...]
    resampling: Resampling

    def only(self, rows: Rows) -> "Runs | None":
        """A run that has none of these words has no table, and so goes."""
        left = [replica for replica in self.replicas if replica.counts[np.asarray(rows)].any()]
        return replace(self, replicas=tuple(replica.only(rows) for replica in left)) if left else None
