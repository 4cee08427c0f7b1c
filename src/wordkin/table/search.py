"""Nearest rows by cosine."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray


class Search:
    def __init__(self, vectors: NDArray[np.float32]) -> None:
        self._vectors = vectors
        self._lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))

    def cosines(self, direction: NDArray[np.float32]) -> NDArray[np.float32]:
        """Every row's cosine with a unit vector. A row of zeros has none, and gets minus infinity."""
        scores = np.full(len(self._vectors), -np.inf, np.float32)
        np.divide(self._vectors @ direction, self._lengths, out=scores, where=self._lengths > 0)
        return scores


def best_rows(scores: NDArray[np.float32], k: int, excluded: Collection[int] = ()) -> list[int]:
    """The k highest finite scores' rows. Ties go to the earlier row."""
    wanted = min(k + len(excluded), len(scores))
    candidates = np.flatnonzero((scores >= np.partition(scores, -wanted)[-wanted]) & np.isfinite(scores))
    ranked = candidates[np.argsort(-scores[candidates], kind="stable")[:wanted]].tolist()
    return [row for row in ranked if row not in excluded][:k]
