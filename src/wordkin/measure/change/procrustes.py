"""Two sets of vectors for the same words: the rotation between them, and how alike each word's two vectors are."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordkin.table.matrix import spans

Rows = NDArray[np.float32]
Numbers = NDArray[np.int64]
Floats = NDArray[np.float64]

MOST_ANCHORS = 5000
MOST_CANDIDATES = 2000
"""A word's neighbours are sought among this many of the first anchors."""
_NEIGHBOURHOOD = 0.1  # of the candidates. Neighbourhoods of 2% and 0.5% missed more swapped words.


@dataclass(frozen=True)
class Likeness:
    cosine: Floats
    overlap: Floats
    """The share of a word's nearest frequent words that its two vectors have in common (Gonen et al. 2020)."""
    neighbourhood: int


def unit(rows: Rows) -> Rows:
    """A row of zeros stays so."""
    lengths = np.linalg.norm(rows, axis=-1, keepdims=True)
    return np.asarray(rows / np.where(lengths > 0, lengths, 1), np.float32)


def centred(rows: Rows, anchors: Numbers | slice) -> Rows:
    """Unit rows without the direction that all share, which says more about a corpus's size than about any word."""
    directions = unit(rows)
    return unit(directions - directions[anchors].mean(axis=0))


def rotation(source: Rows, target: Rows) -> Rows:
    """The orthogonal R that brings `source @ R` closest to `target` (Schönemann 1966)."""
    left, _, right = np.linalg.svd(source.T.astype(np.float64) @ target, full_matrices=False)
    return np.asarray(left @ right, np.float32)


def likeness(first: Rows, second: Rows, anchors: Numbers) -> Likeness:
    """For unit rows of the same words, already in one space."""
    anchors = anchors[:MOST_CANDIDATES]
    size = max(round(_NEIGHBOURHOOD * len(anchors)), 1)
    column = np.full(len(first), -1)
    column[anchors] = np.arange(len(anchors))
    candidates = first[anchors].T, second[anchors].T

    def nearest(rows: Rows, among: Rows, own: Numbers) -> NDArray[np.bool_]:
        cosines = rows @ among
        cosines[own >= 0, own[own >= 0]] = -np.inf
        return np.asarray(cosines >= np.partition(cosines, -size, axis=1)[:, -size, None])

    shared = np.empty(len(first))
    for span in spans(len(first), len(anchors), 1 << 20):
        both = nearest(first[span], candidates[0], column[span]) & nearest(second[span], candidates[1], column[span])
        shared[span] = np.count_nonzero(both, axis=1)
    cosines = np.einsum("ij,ij->i", first, second).astype(np.float64)
    return Likeness(cosines.clip(-1, 1), np.minimum(shared / size, 1), size)
