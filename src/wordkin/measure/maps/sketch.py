"""The first stage of a large map. Importing openTSNE takes several times as long as this exact t-SNE of a few words."""

import numpy as np

from wordkin.measure.maps.neighbours import Nearest, Points

_FALL = 3  # attraction falls by 1/e over this many ranks, which makes a perplexity of 8
_MOMENTUM, _LONGEST_STEP = 0.8, 5


def sketch(start: Points, nearest: Nearest, steps: tuple[tuple[int, int], ...]) -> Points:
    """`steps` says how many to take at each exaggeration. No sum goes through BLAS, whose threads would vary it."""
    size, weights = len(start), np.exp(-np.arange(nearest.rows.shape[1]) / _FALL)
    wanted = np.zeros((size, size), np.float32)
    np.put_along_axis(wanted, nearest.rows, weights / weights.sum(), axis=1)
    wanted = (wanted + wanted.T) / (2 * size)
    axes = np.array(start.T, np.float32, order="C")
    velocity = np.zeros_like(axes)
    for count, exaggeration in steps:
        attraction = exaggeration * wanted
        for _ in range(count):
            apart = axes[:, :, None] - axes[:, None, :]
            closeness = 1 / (1 + np.einsum("aij,aij->ij", apart, apart))
            pull = (attraction - closeness / (closeness.sum() - size)) * closeness
            velocity = _MOMENTUM * velocity - 2 * size / exaggeration * np.einsum("ij,aij->ai", pull, apart)
            axes += velocity.clip(-_LONGEST_STEP, _LONGEST_STEP)
    return np.asarray(axes.T - axes.mean(axis=1), np.float64)
