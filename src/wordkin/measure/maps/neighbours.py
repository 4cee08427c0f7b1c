"""True neighbours as arrays, from the table's own exact search."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.progress import Progress, Reporter, silent
from wordkin.table.matrix import spans
from wordkin.table.search import Search

Vectors = NDArray[np.float32]
Rows = NDArray[np.int32]
Points = NDArray[np.float64]

_AT_ONCE = 5_040  # a search answers in Python objects, which are large
_MANY_PAIRS = 10**8  # so many repay loading the compiled search before the first query


class Nearest(NamedTuple):
    """One row for each query, nearest first."""

    rows: Rows
    cosines: NDArray[np.float32]

    def first(self, k: int) -> "Nearest":
        return Nearest(self.rows[:, :k], self.cosines[:, :k])


def units(vectors: Vectors) -> NDArray[np.float64]:
    wide = vectors.astype(np.float64)
    return np.asarray(wide / np.sqrt(np.einsum("ij,ij->i", wide, wide))[:, None])


def nearest_among(candidates: Vectors, queries: Vectors, k: int, report: Reporter = silent) -> Nearest:
    search, k = Search(candidates), min(k, len(candidates))
    if len(candidates) * len(queries) > _MANY_PAIRS:
        search.warm_up()
    found = Nearest(np.empty((len(queries), k), np.int32), np.empty((len(queries), k), np.float32))
    for span in spans(len(queries), 1, _AT_ONCE):
        report(Progress("finding neighbours", span.start, len(queries)))
        ranked = search.best(units(queries[span]), k, len(candidates))
        found.rows[span] = [[row for row, _ in hits] for hits in ranked]
        found.cosines[span] = [[cosine for _, cosine in hits] for hits in ranked]
    return found


def nearest_others(vectors: Vectors, k: int, report: Reporter = silent) -> Nearest:
    """Each row's k nearest, itself aside."""
    found = nearest_among(vectors, vectors, k + 1, report)
    others = other_than_itself(found.rows)
    return Nearest(found.rows[others].reshape(len(vectors), -1), found.cosines[others].reshape(len(vectors), -1))


def other_than_itself(rows: NDArray[np.int32]) -> NDArray[np.bool_]:
    """Marks all but one entry of each row. Among exact copies a word may not come first, or may not come at all."""
    others: NDArray[np.bool_] = rows != np.arange(len(rows))[:, None]
    others[others.all(axis=1), -1] = False
    return others
