"""From a table to its map: which words take part, and whether the cache has them already."""

import os
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError, counted, listed, note
from wordkin.measure.maps import DEFAULT_WORDS, MOST_WORDS
from wordkin.measure.maps.drawing import Cached, measured
from wordkin.measure.maps.fitting import FEWEST_FOR_TSNE, fit_in_stages
from wordkin.measure.maps.neighbours import Vectors
from wordkin.measure.maps.wordmap import WordMap
from wordkin.measure.wordlists import WordList, read_words
from wordkin.output import PathLike
from wordkin.progress import Reporter, silent
from wordkin.table.files import load
from wordkin.table.finding import Finder
from wordkin.table.queries import at_least_one, known_rows
from wordkin.table.table import Table


def word_map(
    model: Table | PathLike, words: int | WordList = DEFAULT_WORDS, *, seed: int = 1, progress: Reporter = silent
) -> WordMap:
    """A map of the table's most frequent `words`, or of a list of words. Any other word can be placed on it.

    The same table, words and seed give the same map, which is kept in the cache folder.
    """
    table = model if isinstance(model, Table) else load(model)
    [(made, _)] = growing_map(table, words, seed, progress, early=False)
    return made


def growing_map(
    table: Table, words: int | WordList = DEFAULT_WORDS, seed: int = 1, progress: Reporter = silent, early: bool = True
) -> Iterator[tuple[WordMap, int]]:
    """Maps of ever more of the words, each with the size that the last will have. Their own words never move.

    Without `early`, only the last.
    """
    if isinstance(seed, bool) or not isinstance(seed, int | np.integer) or seed < 0:
        raise WordkinError(f"The seed must be a whole number, 0 or more, not {seed!r}.")
    seed = int(seed)
    rows, vectors = _with_direction(table, _chosen(table, words))
    if len(rows) < FEWEST_FOR_TSNE:
        note(f"t-SNE needs {FEWEST_FOR_TSNE} words or more, so this map of {counted(len(rows), 'word')} is a PCA.")
    cached = Cached(vectors, seed)
    if (drawing := cached.read()) is not None:
        yield WordMap(table, rows, vectors, drawing, seed), len(rows)
        return
    for points, nearest in fit_in_stages(vectors, seed, progress):
        if (count := len(points)) < len(rows) and not early:
            continue
        drawing = measured(vectors[:count], points, nearest)
        if count == len(rows):
            cached.write(drawing)
        yield WordMap(table, rows[:count], vectors[:count], drawing, seed), len(rows)


def _chosen(table: Table, words: int | WordList) -> NDArray[np.intp]:
    """Most frequent first. Without counts that is the table's order, and the order of a list never matters."""
    if isinstance(words, Iterable | os.PathLike):
        rows = np.sort(known_rows(Finder(table.contents), read_words(words)))
        size = len(rows)
    else:
        rows, size = np.arange(table.contents.trained_rows), at_least_one(words, "The number of words")
    if min(size, len(rows)) > MOST_WORDS:
        raise WordkinError(f"A map holds at most {MOST_WORDS:,} words. Ask for fewer; any other can be placed on it.")
    return rows[:size] if table.counts is None else rows[np.argsort(-table.counts[rows], kind="stable")[:size]]


def _with_direction(table: Table, rows: NDArray[np.intp]) -> tuple[NDArray[np.intp], Vectors]:
    matrix = table.contents.vectors
    vectors = matrix.first(len(rows)) if np.array_equal(rows, np.arange(len(rows))) else matrix.rows(rows)
    if (usable := vectors.any(axis=1)).all():
        return rows, vectors
    if not usable.any():
        raise WordkinError("Every one of these words has a vector of zeros, so there is nothing to map.")
    empty = [repr(table.contents.words[row]) for row in rows[~usable].tolist()]
    note(f"Left off the map {counted(len(empty), 'word')} with a vector of zeros: {listed(empty)}.")
    return rows[usable], vectors[usable]
