"""Methods that look at all of a category's pairs together. Vectors here are unit rows, one for each pair."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.floating]

_SOURCE_COPIES = 4
_SHUFFLES = 50
_MOST_COMPARED = 500  # pairs; consistency takes time with their square, and is settled long before this
_MOST_STEPS = 500


@dataclass(frozen=True)
class Consistency:
    """Fournier, Dupoux and Dunbar 2020."""

    ocs: float
    """The mean cosine between two offsets of a relation."""
    pcs: float
    """How well that cosine tells true pairs from shuffled ones. Chance is 0.5."""


def mean_offsets(sources: Vectors, targets: Vectors, others: NDArray[np.bool_]) -> Vectors:
    """3CosAvg's offset for each pair, where others[i] marks the pairs that pair i may learn from."""
    offsets: Vectors = others @ (targets - sources) / others.sum(axis=1, keepdims=True)
    return offsets


def classifiers(sources: Vectors, targets: Vectors, noise: Vectors, others: NDArray[np.bool_]) -> Vectors:
    """LRCos's logistic regression for each pair: its weights, and then its bias.

    As in Vecto, targets are positive, four copies of the sources and one random word a pair are negative, the
    classes are balanced and the weights carry a penalty of ½‖w‖².
    """
    examples = np.concatenate([targets, sources, noise], dtype=np.float64)
    # The weights lie in the examples' span, which for a small category is narrower than the table.
    basis = np.linalg.qr(examples.T)[0]
    features = np.column_stack([examples @ basis, np.ones(len(examples))])
    positive = np.repeat([1.0, 0.0, 0.0], len(sources))
    half = (_SOURCE_COPIES + 2) / 2
    balance = np.array([1, _SOURCE_COPIES / (_SOURCE_COPIES + 1), 1 / (_SOURCE_COPIES + 1)]) * half
    weights = np.tile(others, 3) * np.repeat(balance, len(sources))
    penalty = np.append(np.ones(basis.shape[1]), 0)
    # All the fits step together under one bound on their curvature (Böhning and Lindsay 1988).
    step = np.linalg.inv((features.T * weights.max(axis=0)) @ features / 4 + np.diag(penalty))
    fits = np.zeros((len(others), features.shape[1]))
    for _ in range(_MOST_STEPS):
        chances = 1 / (1 + np.exp(-fits @ features.T))
        change = ((weights * (positive - chances)) @ features - penalty * fits) @ step
        fits += change
        if np.abs(change).max() < 1e-5:
            break
    return np.column_stack([fits[:, :-1] @ basis.T, fits[:, -1]])


def consistency(units: Vectors, pairs: NDArray[np.integer], random: np.random.Generator) -> Consistency | None:
    """`pairs` holds distinct rows of (source, target), as positions in `units`."""
    pairs = pairs[(units[pairs[:, 0]] != units[pairs[:, 1]]).any(axis=1)]
    if len(pairs) < 3:
        return None
    sources, targets = random.permutation(pairs)[:_MOST_COMPARED].T
    is_true = np.isin(sources[:, None] * len(units) + targets, pairs[:, 0] * len(units) + pairs[:, 1])
    barred = is_true | (sources[:, None] == targets)
    true, areas = np.sort(_offset_cosines(units[targets] - units[sources])), []
    for _ in range(_SHUFFLES):
        kept, partners = _shuffle(barred, random)
        if len(false := _offset_cosines(units[targets[partners]] - units[sources[kept]])):
            beaten = np.searchsorted(true, false, "left") + np.searchsorted(true, false, "right")
            areas.append(1 - beaten.mean() / 2 / len(true))
    return Consistency(float(true.mean()), float(np.mean(areas)) if areas else np.nan)


def _shuffle(barred: NDArray[np.bool_], random: np.random.Generator) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """A random matching that avoids true pairs. Where one target serves most sources, some are left unmatched."""
    from scipy.optimize import linear_sum_assignment

    rows, columns = linear_sum_assignment(random.random(barred.shape) + barred * len(barred))
    allowed = ~barred[rows, columns]
    return rows[allowed], columns[allowed]


def _offset_cosines(offsets: Vectors) -> Vectors:
    lengths = np.linalg.norm(offsets, axis=1)
    directions = offsets[lengths > 0] / lengths[lengths > 0, None]
    cosines: Vectors = directions @ directions.T
    return cosines[np.triu_indices(len(directions), 1)]
