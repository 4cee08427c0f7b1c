"""95% intervals for items that are not independent, because each is made of two parts that other items share.

An analogy question is two word pairs, and a rated pair is two words. Errors of items with a part in common may
be correlated, so all their products enter the variance: the dyadic estimator of Fafchamps and Gubert (2007).
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordkin.table.uncertainty import student

Interval = tuple[float, float]
_Z = 1.959964


@dataclass(frozen=True)
class Difference:
    """One model's figure minus another's, on the same items."""

    value: float
    interval: Interval

    @property
    def clear(self) -> bool:
        return self.interval[0] > 0 or self.interval[1] < 0

    def verdict(self) -> str:
        return "a clear difference" if self.clear else "which this test set cannot tell from no difference"


class Dyads:
    def __init__(self, parts: NDArray[np.integer]) -> None:
        """`parts` has a row for each item, with the numbers of its two parts."""
        distinct, numbered = np.unique(parts, return_inverse=True)
        self._low, self._high = np.sort(numbered.reshape(-1, 2), axis=1).T.copy()
        self._two_parts = self._low != self._high
        twins, self._twins = np.unique(self._low * len(distinct) + self._high, return_inverse=True)
        self._parts, self._units = len(distinct), min(len(distinct), len(twins))

    def margin(self, errors: NDArray[np.float64]) -> float:
        """Half the width of the interval for a figure whose error is the sum of `errors`, one for each item."""
        if self._units < 2:
            return math.inf
        split = errors * self._two_parts
        by_part = np.bincount(self._low, errors, self._parts) + np.bincount(self._high, split, self._parts)
        # Items that share both parts were counted twice. Sharing is never taken to make a figure more certain.
        variance = np.square(by_part).sum() - np.square(np.bincount(self._twins, split)).sum()
        variance = max(variance, np.square(np.bincount(self._twins, errors)).sum())
        # Errors are measured from the sample's own mean, which hides about 4 / parts of the variance.
        return student(self._units - 1, 0.95) * math.sqrt(variance * (1 + 4 / self._units))

    def share_interval(self, share: float, errors: NDArray[np.float64]) -> Interval:
        """Wilson's interval, for the number of independent items that would be as uncertain as these."""
        margin = self.margin(errors)
        items = _Z**2 * share * (1 - share) / margin**2 if 1e-12 < margin < math.inf else self._units
        pull = _Z**2 / min(items, len(errors))
        centre, reach = share + pull / 2, math.sqrt(pull * share * (1 - share) + pull**2 / 4)
        return max(0.0, min(share, (centre - reach) / (1 + pull))), min(1.0, max(share, (centre + reach) / (1 + pull)))

    def difference(self, value: float, errors: NDArray[np.float64], most: float) -> Difference:
        margin = self.margin(errors)
        return Difference(value, (max(value - margin, -most), min(value + margin, most)))


def span(interval: Interval, form: str = ".3f") -> str:
    return f"{interval[0]:{form}} to {interval[1]:{form}}"
