"""Spearman's correlation, with each item's part in its error."""

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]


def spearman(first: Values, second: Values) -> tuple[float, Values]:
    """Ties share their mean rank. The errors are the influence function, which counts an item's effect on all ranks."""
    ties = [np.unique(values, return_inverse=True)[1] for values in (first, second)]
    ranks = [1 - _weight_above(tie, np.ones(len(tie))) for tie in ties]
    x, y = ((rank - rank.mean()) / rank.std() for rank in ranks)
    rho = float(np.clip(np.mean(x * y), -1, 1))
    influence = x * y - rho * (x * x + y * y) / 2
    influence += _weight_above(ties[0], y - rho * x) / ranks[0].std()
    influence += _weight_above(ties[1], x - rho * y) / ranks[1].std()
    return rho, (influence - influence.mean()) / len(x)


def _weight_above(places: NDArray[np.intp], weights: Values) -> Values:
    """For each item, the weight of the higher items and half that of the equal ones, over the number of items."""
    sums = np.bincount(places, weights)
    above: Values = (sums.sum() - np.cumsum(sums) + sums / 2)[places] / len(places)
    return above
