"""What lets a reader judge a difference: a word's neighbours, and real lines that show its use."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import collected_notes
from wordkin.measure.change.groups import Groups
from wordkin.measure.change.procrustes import Rows, unit
from wordkin.measure.change.uses import Uses
from wordkin.measure.concordance import excerpts
from wordkin.measure.concordance.excerpts import Excerpt
from wordkin.measure.concordance.texts import line_texts
from wordkin.table.table import Table
from wordkin.text.paths import STANDARD_INPUT, Source

NEIGHBOURS = 8
EXAMPLES = 2
_NEIGHBOUR_COUNT = 10  # the vectors of rarer words are mostly noise
_FEWEST_CANDIDATES = 100


def neighbours(table: Table, directions: Rows, aims: Rows, own: Iterable[str]) -> list[tuple[str, ...]]:
    """For each aim, the nearest of a table's words, leaving out the word that the aim stands for."""
    assert table.counts is not None
    enough = max(int(np.count_nonzero(table.counts >= _NEIGHBOUR_COUNT)), _FEWEST_CANDIDATES)
    usable = np.asarray(aims.any(axis=1))
    candidates = Table(table.words[:enough], directions[:enough])
    found = iter(candidates.nearest_many(aims[usable], NEIGHBOURS + 1) if usable.any() else ())
    return [
        tuple([hit.word for hit in next(found) if hit.word != word][:NEIGHBOURS]) if has_direction else ()
        for word, has_direction in zip(own, usable, strict=True)
    ]


def telling_uses(uses: Uses, word: int, groups: Groups) -> list[list[int]]:
    """For each group, the positions of uses that are like its others and unlike the rest, from different documents."""
    positions, documents, contexts = uses.one_by_one(word)
    chosen: list[list[int]] = [[] for _ in groups.names]
    if not len(positions):
        return chosen
    _, inverse, repeats = np.unique(documents, return_inverse=True, return_counts=True)
    directions, weights = unit(contexts), 1 / repeats[inverse]
    of_use, usual = groups.of_document[documents], np.average(directions, axis=0, weights=weights)
    for group in np.unique(of_use).tolist():
        own = np.flatnonzero(of_use == group)
        typical = np.average(directions[own], axis=0, weights=weights[own])
        ranked = own[np.argsort(-(directions[own] @ (typical - 0.8 * usual)), kind="stable")]
        firsts = np.sort(np.unique(documents[ranked], return_index=True)[1])
        chosen[group] = positions[ranked[firsts[:EXAMPLES]]].tolist()
    return chosen


def quote(groups: Groups, positions: list[int]) -> dict[int, Excerpt]:
    """The real text around each position. For so few, one more reading takes less than a concordance's index."""
    corpus, lines = groups.corpus, groups.documents.lines
    at = np.searchsorted(lines.ends, positions, side="right")
    texts, starts, names = _texts(groups, set(at.tolist())), lines.starts, list(lines.outline.files)
    quoted = {}
    for position, line, file, number in zip(positions, at, *lines.places(at), strict=True):
        first, end = int(starts[line]), int(lines.ends[line]) - 1
        if (text := texts.get(int(line))) is None:
            first, end = max(first, position - 20), min(end, position + 20)
            text = _bytes(" ".join(corpus.words[word] for word in corpus.ids[first:end]))
        start = max(first, position - excerpts.NEIGHBOURS)
        near = [corpus.words[word] for word in corpus.ids[start : min(end, position + excerpts.NEIGHBOURS + 1)]]
        span = excerpts.locate(text, near, position - start, (position - first) / (end - first))
        quoted[position] = excerpts.excerpt(text, [span], names[file], int(number))
    return quoted


def _texts(groups: Groups, wanted: set[int]) -> dict[int, NDArray[np.uint8]]:
    """Nothing if the text came through a pipe, which cannot be read twice."""
    sources = groups.text if isinstance(groups.text[0], Source) else []
    if not wanted or any(source.path == STANDARD_INPUT or not source.path.is_file() for source in sources):
        return {}
    with collected_notes():  # the first reading made them
        texts = line_texts(groups.text, groups.reading, groups.documents.lines, bool(sources))
        return {line: _bytes(text) for line, text in zip(range(max(wanted) + 1), texts, strict=False) if line in wanted}


def _bytes(text: str) -> NDArray[np.uint8]:
    return np.frombuffer(text.encode("utf-8", "replace"), np.uint8)
