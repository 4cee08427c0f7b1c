"""From a few controls to p-values. Arrays have a column for each word, and a row for the real split, then for each
control. NaN marks a word that a split could not score."""

import numpy as np

from wordkin.measure.change.procrustes import Floats, Numbers
from wordkin.measure.change.uses import Tally

FALSE_DISCOVERIES = 0.05
_MOST_BANDS = 4
_WORDS_IN_BAND = 250
_SPREAD_PRIOR = 8  # how many of a word's own controls the spread of words like it is worth


def traits(tally: Tally) -> Floats:
    """What makes a word's score noisy, on each side: few uses, and their crowding into few documents."""
    counts = np.maximum(tally.counts, 1).astype(np.float64)
    sizes = np.vstack([counts, counts**2 / np.maximum(tally.squares, 1)])  # Kish's effective number of documents
    return np.vstack([np.ones(sizes.shape[1]), np.log(sizes), sizes**-0.5]).T


def against_controls(scores: Floats, traits: Floats) -> tuple[Floats, Floats]:
    """Each score standardised, and what was expected of each word in the real split.

    The controls give the level and spread of words with like traits, and a word's own controls adjust both. No control
    helps to adjust its own score, so that it stands just as the real one does.
    """
    control = np.isfinite(scores)
    control[0] = False
    if not control.any():
        return np.full_like(scores, np.nan), np.full(scores.shape[1], np.nan)

    def fitted(values: Floats) -> Floats:
        fit = traits @ np.linalg.lstsq(traits[control], values[control], rcond=1e-6)[0]
        return np.asarray(fit.clip(fit[control].min(), fit[control].max()))

    def of_others(values: Floats) -> Floats:
        own = np.where(control, values, 0)
        return np.asarray(own.sum(axis=0) - own)

    usual = fitted(scores)
    errors = scores - usual
    others, total = of_others(np.ones_like(scores)), of_others(errors)
    excess = errors - total / (others + 1)
    spread = np.exp(fitted(np.log(np.abs(excess) + 0.2 * np.abs(excess[control]).mean() + 1e-6)))
    spread *= max(float(np.std((excess / spread)[control])), 1e-3)
    own = np.maximum(of_others(errors**2) - total**2 / np.maximum(others, 1), 0) * (1 + 1 / np.maximum(others, 1))
    variance = (_SPREAD_PRIOR * spread**2 + own) / (_SPREAD_PRIOR + np.maximum(others - 1, 0))
    return excess / np.sqrt(variance), (scores - excess)[0]


def pooled_p(scores: Floats, frequencies: Numbers) -> Floats:
    """For each word, the share of the standardised control scores in its frequency band that reach its real one."""
    p = np.ones(scores.shape[1])
    bands = min(max(len(p) // _WORDS_IN_BAND, 1), _MOST_BANDS)
    for band in np.array_split(np.argsort(frequencies, kind="stable"), bands):
        pool, real = scores[1:, band].ravel(), scores[0, band]
        pool = np.sort(pool[np.isfinite(pool)])
        reaching = len(pool) - np.searchsorted(pool, real)
        p[band] = np.where(np.isfinite(real), (1 + reaching) / (1 + len(pool)), 1)
    return p


def q_values(p: Floats) -> Floats:
    """The lowest rate of false discoveries at which each would be called one (Benjamini and Hochberg 1995)."""
    order = np.argsort(-p, kind="stable")
    q = np.empty(len(p))
    q[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return q
