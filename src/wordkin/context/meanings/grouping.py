"""Grouping a word's uses into senses, and choosing how many there are.

Ward's method first cuts the uses into more groups than there should be senses. The two that are least apart are then
joined, until every two are clearly further from each other than their own members are. Unlike a silhouette, this can
say that there is one sense.
"""

import numpy as np
from numpy.typing import NDArray

from wordkin.context.encoding.pieces import Floats, Ints
from wordkin.context.encoding.pooling import unit

MOST_SENSES = 12
# Both were set on 14 words in Wikipedia, with DistilBERT and MiniLM.
_FURTHER, _LESS_ALIKE = 1.4, 0.6
_SMALLEST_SHARE = 0.05
_USES_IN_A_FIRST_GROUP = 3


def group_uses(vectors: Floats, baseline: float, count: int | None = None) -> Ints:
    """Each use's group, in no order. `baseline` is the cosine of unrelated words."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    size, directions = len(vectors), unit(vectors)
    if size == 1 or count == 1:
        return np.zeros(size, np.int64)
    tree = linkage(np.sqrt(squareform(1 - directions @ directions.T, checks=False).clip(0)), "ward")
    labels = _renumbered(fcluster(tree, count or np.clip(size // _USES_IN_A_FIRST_GROUP, 2, MOST_SENSES), "maxclust"))
    smallest = 1 if count else max(2 if size < 12 else 3, _SMALLEST_SHARE * size)
    while count is None and labels.any():
        apart, sizes = _apartness(directions, labels, baseline), np.bincount(labels)
        if sizes.min() < smallest:
            apart[np.arange(len(sizes)) != sizes.argmin()] = np.inf
        elif apart.min() > 1 + 1 / size:  # a few uses fall apart by chance
            break
        one, other = np.unravel_index(apart.argmin(), apart.shape)
        labels = _renumbered(np.where(labels == one, other, labels))
    # A tree's early cuts are final, so each use now goes to the group that it is nearest to.
    settled: Ints = (directions @ centres(vectors, labels).T).argmax(axis=1)
    return settled if np.bincount(settled, minlength=labels.max() + 1).min() >= smallest else labels


def centres(vectors: Floats, labels: Ints) -> Floats:
    return unit(_sums(unit(vectors), labels).astype(np.float32))


def _sums(directions: Floats, labels: Ints) -> NDArray[np.float64]:
    return np.asarray(np.eye(labels.max() + 1)[labels].T @ directions)


def _renumbered(labels: Ints) -> Ints:
    return np.unique(labels, return_inverse=True)[1].astype(np.int64)


def _apartness(directions: Floats, labels: Ints, baseline: float) -> NDArray[np.float64]:
    """Above 1 for two groups that are different senses, by either of two signs.

    Tight groups are much further from each other than within. Loose ones share little of their cosine above the
    baseline.
    """
    sums, sizes = _sums(directions, labels), np.bincount(labels)
    between = 1 - sums @ sums.T / np.outer(sizes, sizes)
    scatter, free = np.diag(between) * sizes, sizes - 1
    within = np.add.outer(scatter, scatter) / np.maximum(np.add.outer(free, free), 1)
    apart: NDArray[np.float64] = np.maximum(
        between / within.clip(1e-5) / _FURTHER,
        _LESS_ALIKE * (1 - within - baseline) / (1 - between - baseline).clip(1e-5),
    )
    np.fill_diagonal(apart, np.inf)
    return apart
