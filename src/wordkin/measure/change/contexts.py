"""Whether a word's contexts differ between two sets of documents. It needs no training, so it can re-deal often."""

import numpy as np
from numpy.typing import NDArray

from wordkin.measure.change.kernels import deal_sums
from wordkin.measure.change.procrustes import Floats, Rows

FEWEST_DOCUMENTS = 3
"""That a word must be in, on each side."""


def redealt_sums(rows: Rows, hand: int, deals: int, key: np.uint64) -> Rows:
    sums = np.zeros((deals, rows.shape[1]), np.float32)
    deal_sums(rows, hand, key, np.arange(len(rows)), sums)
    return sums


def gaps(contexts: Rows, second: NDArray[np.bool_], deals: int, key: np.uint64) -> Floats | None:
    """The distance between the sides' mean contexts: for the real sides, then for each re-deal of the documents.

    Each side's own spread sets the scale, as in Welch's test, since long documents give steadier contexts than short
    ones. The cube root makes the squared distance nearly normal (Wilson and Hilferty 1931).
    """
    smaller = second if 2 * second.sum() <= len(second) else ~second
    few, many = int(smaller.sum()), int((~smaller).sum())
    if few < FEWEST_DOCUMENTS:
        return None
    rows = np.empty((len(contexts), contexts.shape[1] + 1), np.float32)
    rows[:, :-1] = contexts - contexts.mean(axis=0)
    rows[:, -1] = np.einsum("ij,ij->i", rows[:, :-1], rows[:, :-1])
    if not (total := float(rows[:, -1].sum())) > 1e-9 * len(rows):  # every document has the same context
        return np.zeros(1 + deals)
    sums = np.vstack([rows[smaller].sum(axis=0), redealt_sums(rows, few, deals, key)])
    squared = np.einsum("ij,ij->i", sums[:, :-1], sums[:, :-1]) * (1 / few + 1 / many) ** 2
    expected = sums[:, -1] / few**2 + (total - sums[:, -1]) / many**2
    return np.asarray(np.cbrt(squared / expected), np.float64)


def standardised(scores: Floats) -> Floats:
    """The first score in standard deviations from the others, and each of those from the rest of them."""
    errors, others = scores - scores[1:].mean(), len(scores) - 1
    squares = errors[1:] @ errors[1:]
    least = 1e-6  # variance: re-deals of a few like documents may all score the same, up to rounding
    left_out = errors * others / (others - 1)
    result: Floats = left_out / np.sqrt(np.maximum((squares - errors * left_out) / (others - 2), least))
    result[0] = errors[0] / np.sqrt(max(squares / (others - 1), least))
    return result
