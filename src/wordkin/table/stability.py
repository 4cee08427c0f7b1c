"""How steady a table's neighbours are, by how often a word came."""

import itertools

import numpy as np
from numpy.typing import NDArray

from wordkin.table.contents import Contents
from wordkin.table.hits import TOP
from wordkin.table.runs import Band
from wordkin.table.search import Search

_EDGES = (1, 3, 5, 10, 30, 100, 300, 1_000, 10_000, 2**62)
_SAMPLE = 60  # words in a band, which gives its share to about 0.02


def stability(contents: Contents) -> tuple[Band, ...]:
    assert contents.counts is not None and contents.runs
    counts = contents.counts[: contents.trained_rows]
    members = [np.flatnonzero((counts >= low) & (counts < high)) for low, high in itertools.pairwise(_EDGES)]
    members = [rows for rows in members if len(rows)]
    samples = [rows[np.unique(np.linspace(0, len(rows) - 1, _SAMPLE).astype(int))] for rows in members]
    sample = np.concatenate(samples)
    own = _neighbours(contents, sample, np.arange(len(counts)))
    kept, lacking = [], []
    for run, replica in zip(contents.replicas, contents.runs.replicas, strict=True):
        theirs = _neighbours(run, sample, np.flatnonzero(replica.counts))
        kept.append([len(own[row] & theirs.get(row, set())) / max(len(own[row]), 1) for row in sample.tolist()])
        lacking.append(replica.counts[sample] == 0)
    ends = np.cumsum([len(rows) for rows in samples])[:-1]
    shares = (np.split(np.array(figures), ends, axis=1) for figures in (kept, lacking))
    return tuple(
        Band(
            int(counts[rows].min()),
            int(counts[rows].max()),
            len(rows),
            *(round(float(part.mean()), 4) for part in parts),
        )
        for rows, *parts in zip(members, *shares, strict=True)
    )


def _neighbours(contents: Contents, sample: NDArray[np.intp], rows: NDArray[np.intp]) -> dict[int, set[int]]:
    """By the rows of the whole table, of which `contents` has `rows`."""
    known = sample[np.isin(sample, rows)]
    vectors = contents.vectors.rows(np.searchsorted(rows, known)).astype(np.float64)
    directions = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    found = Search(contents.vectors.whole()).best(directions, TOP + 1, len(rows)) if len(known) else []
    return {
        word: {int(rows[row]) for row, _ in ranked} - {word} for word, ranked in zip(known.tolist(), found, strict=True)
    }
