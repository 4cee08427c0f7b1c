"""À la carte vectors (Khodak et al. 2018): a word's mean context, through a linear map that frequent words teach."""

import numpy as np

from wordkin.measure.change.dealing import SAMPLES, Study
from wordkin.measure.change.procrustes import MOST_ANCHORS, Rows
from wordkin.measure.change.uses import Uses
from wordkin.simd.hashing import draws

_RIDGE = 0.01  # of the contexts' mean variance. A small corpus has hardly more words than dimensions.


def fit_transform(study: Study, directions: Rows, rows: Rows) -> Rows:
    """The matrix that takes the mean of a word's context `rows` closest to its own direction, weighted by log count."""
    groups = study.groups
    words = np.arange(min(len(directions), MOST_ANCHORS))
    everything = np.zeros(len(groups.documents), np.int64)
    uses = Uses(groups, everything, words, rows, study.settings.window, *study.keys(SAMPLES, 1))
    means = np.array([uses.by_document(word)[1].mean(axis=0) for word in range(len(words))], np.float64)
    weighted = means.T * np.log1p(groups.corpus.counts[words])
    moments = weighted @ means
    moments += (_RIDGE * moments.diagonal().mean() + 1e-12) * np.eye(len(moments))
    return np.asarray(np.linalg.solve(moments, weighted @ directions[words]), np.float32)


def resampled_sums(vectors: Rows, samples: int, key: np.uint64) -> Rows:
    """For each of several samples of the documents, drawn with replacement, the sum of their vectors."""
    size = len(vectors)
    drawn = (draws(key, samples * size) % np.uint64(size)).astype(np.int64) + np.arange(samples).repeat(size) * size
    times = np.bincount(drawn, minlength=samples * size).reshape(samples, size)
    return np.asarray(times.astype(np.float32) @ vectors)
