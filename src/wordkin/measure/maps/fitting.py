"""t-SNE in stages, the most frequent words first, so that a picture comes early and no point of it ever moves.

Each stage pins the words of the stages before it and lets openTSNE arrange the rest around them. A sample of rarer
words takes part too and is then dropped, which leaves room for the subjects that they stand for.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordkin.measure.maps.neighbours import Nearest, Points, Rows, Vectors, nearest_among, nearest_others, units
from wordkin.measure.maps.placing import DECIMALS, SPREAD, among_neighbours, spacing
from wordkin.measure.maps.sketch import sketch
from wordkin.progress import Progress, Reporter

FEWEST_FOR_TSNE = 10
STAGES = (250, 2_000, 8_000)
_FITTED_PER_PINNED = 3
_NEIGHBOURS, _PERPLEXITY = 20, 8
_GUIDES = 5  # earlier words that say where a new one starts
_GUESS_FROM = 25_000  # new words: for more, a search for guides is slow and makes a map no better
_SKETCH_STEPS = ((40, 4), (80, 1))  # how many, and by how much attraction is exaggerated
_ONLY_STEPS = ((60, 4), (140, 1))
_LATER_STEPS = ((15, 3), (60, 1))
_GRID_FROM = 10_000  # words: below this, Barnes-Hut is faster than interpolation


def fit_in_stages(vectors: Vectors, seed: int, report: Reporter) -> Iterator[tuple[Points, Nearest | None]]:
    """The places of ever more of the first rows, and at last of all, which come with their neighbours."""
    size, random = len(vectors), np.random.default_rng(seed)
    if size < FEWEST_FOR_TSNE:
        yield np.round(_principal_plane(vectors) * SPREAD, DECIMALS), nearest_others(vectors, _NEIGHBOURS)
        return
    pinned = points = np.empty((0, 2))
    rows: Rows = np.arange(0, dtype=np.int32)
    for count in [*(count for count in STAGES if count * _FITTED_PER_PINNED < size), size]:
        earlier, rows = rows, _with_sample(size, count, random)
        fitted = vectors[rows] if count < size else vectors
        nearest = nearest_others(fitted, min(_NEIGHBOURS, len(fitted) - 1), report)
        jitter = random.normal(size=(len(fitted) - len(pinned), 2))
        if len(pinned):
            new = slice(len(pinned), None)
            guides = _guides(vectors, earlier, rows[new], Nearest(rows[nearest.rows[new]], nearest.cosines[new]))
            start = np.vstack([pinned, among_neighbours(points, guides) + 0.3 * spacing(len(fitted)) * jitter])
            points = _arrange(start / spacing(len(fitted)), nearest, len(pinned), report) * spacing(len(fitted))
        else:
            # Rounding hides the last bits of the linear algebra, which vary with its threads and which t-SNE magnifies.
            start = 1e-4 * (np.round(_principal_plane(fitted), 3) + 0.1 * jitter)
            points = sketch(start, nearest, _SKETCH_STEPS) if count < size else _arrange(start, nearest, 0, report)
            points *= SPREAD / points.std()
        pinned = np.vstack([pinned, np.round(points[len(pinned) : count], DECIMALS)])
        yield pinned, nearest if count == size else None


def _with_sample(size: int, count: int, random: np.random.Generator) -> Rows:
    later = random.choice(size - count, count * (_FITTED_PER_PINNED - 1) * (count < size), replace=False)
    return np.append(np.arange(count), count + np.sort(later)).astype(np.int32)


def _guides(vectors: Vectors, earlier: Rows, new: Rows, nearest: Nearest) -> Nearest:
    """Each new row's nearest among the earlier ones, by their places there. Most have some among their `nearest`."""
    if len(new) < _GUESS_FROM:
        return nearest_among(vectors[earlier], vectors[new], _GUIDES)
    places = np.full(len(vectors), -1, np.int32)
    places[earlier] = np.arange(len(earlier))
    found = places[nearest.rows]
    first = np.argsort(found < 0, axis=1, kind="stable")[:, :_GUIDES]
    rows, cosines = np.take_along_axis(found, first, axis=1), np.take_along_axis(nearest.cosines, first, axis=1)
    cosines[rows < 0] = -np.inf  # no pull
    rows = np.where(rows < 0, rows[:, :1], rows)
    alone = rows[:, 0] < 0
    rows[alone], cosines[alone] = nearest_among(vectors[earlier], vectors[new[alone]], _GUIDES)
    return Nearest(rows, cosines)


def _principal_plane(vectors: Vectors) -> Points:
    """The directions' first two principal components, each turned so that the first word is not on its minus side."""
    centred = units(vectors)
    centred -= centred.mean(axis=0)
    left, sizes, _ = np.linalg.svd(centred, full_matrices=False)
    plane = np.zeros((len(vectors), 2))
    plane[:, : len(sizes)] = left[:, :2] * sizes[:2]
    return np.asarray(plane * np.where(plane[0] < 0, -1, 1) / max(plane.std(), 1e-6))


def _arrange(start: Points, nearest: Nearest, pinned: int, report: Reporter) -> Points:
    """One thread, because sums over several would differ from run to run."""
    from openTSNE import affinity, nearest_neighbors, tsne  # over a second, which a map from the cache never pays

    distances = np.sqrt(np.maximum(2 - 2 * nearest.cosines.astype(np.float64), 0))
    index = nearest_neighbors.PrecomputedNeighbors(nearest.rows, distances)
    affinities = affinity.PerplexityBasedNN(knn_index=index, perplexity=min(_PERPLEXITY, index.k / 2.5))
    divergence = tsne.kl_divergence_bh if len(start) < _GRID_FROM else tsne.kl_divergence_fft
    steps = _LATER_STEPS if pinned else _ONLY_STEPS
    done, total = 0, sum(count + 1 for count, _ in steps)

    def objective(*arguments: Any, **options: Any) -> tuple[float, NDArray[np.float64]]:
        nonlocal done
        report(Progress(f"arranging {len(start):,} words", done := done + 1, total, "steps"))
        error, gradient = divergence(*arguments, **options)
        gradient[:pinned] = 0
        return error, gradient

    speed = {"theta": 0.8, "ints_in_interval": 2, "min_num_intervals": 20}
    embedding = tsne.TSNEEmbedding(start, affinities, negative_gradient_method=objective, max_step_norm=5, **speed)
    for count, exaggeration in steps:
        embedding.optimize(count, exaggeration=exaggeration, momentum=0.8, inplace=True)
    points = np.array(embedding)
    return points + (start[0] - points[0]) if pinned else points  # openTSNE keeps the mean at zero
