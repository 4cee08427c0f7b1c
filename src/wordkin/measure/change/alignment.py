"""Turning one table into another's space, so that their vectors can be compared."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from wordkin.errors import WordkinError, counted, listed, note
from wordkin.measure.change.procrustes import MOST_ANCHORS, Numbers, Rows, likeness, rotation, unit
from wordkin.measure.reports.sheets import Itemised
from wordkin.measure.wordlists import WordList, read_words
from wordkin.output import PathLike
from wordkin.results import Grid, Layout
from wordkin.table.files import load
from wordkin.table.matrix import Matrix
from wordkin.table.queries import at_least_one
from wordkin.table.table import Table

COMPARED = 20_000


@dataclass(frozen=True, slots=True)
class Match:
    word: str
    cosine: float
    overlap: float


@dataclass(frozen=True, repr=False)
class Alignment(Itemised):
    shared: int
    anchors: int
    fit: float
    """The anchors' mean cosine after the rotation."""
    words: tuple[Match, ...]
    """The most frequent shared words, least alike first."""
    _table: Table
    _rotation: Rows
    _top: int

    @property
    def table(self) -> Table:
        """Every word of the first table, in the second's space. Its own cosines are as they were."""
        return self._table

    @property
    def rotation(self) -> Rows:
        """The aligned vectors are `vectors @ rotation`."""
        return self._rotation

    def layout(self) -> Layout:
        rows = [(match.word, match.cosine, match.overlap) for match in self.words[: self._top]]
        return [
            f"The tables share {counted(self.shared, 'word')}. Aligned on {self.anchors:,} of them, whose mean cosine "
            f"is then {self.fit:.3f}.",
            Grid(rows, (f"least alike of {len(self.words):,}", "cosine", "overlap")),
            "Two tables cannot tell change from noise, which is greatest for rare words. wordkin shift can.",
        ]

    def outcomes(self) -> Iterator[dict[str, Any]]:
        return map(dataclasses.asdict, self.words)


def align(
    model: Table | PathLike, onto: Table | PathLike, *, anchors: WordList | None = None, compare: int = COMPARED,
    top: int = 20,
) -> Alignment:  # fmt: skip
    """Rotate `model` so that its words lie closest to the same words of `onto`, by orthogonal Procrustes.

    `anchors` are the words to fit on, by default the 5,000 most frequent that both have. The `compare` most frequent
    are then compared.
    """
    compare, top = at_least_one(compare, "--compare"), at_least_one(top, "--top")
    source, target = (table if isinstance(table, Table) else load(table) for table in (model, onto))
    if source.dim > target.dim:
        raise WordkinError(
            f"A table of {source.dim} dimensions cannot be turned into one of {target.dim} without loss. Swap the two."
        )
    shared = _shared(source, target)
    chosen = shared[:MOST_ANCHORS] if anchors is None else _anchors(source, target, read_words(anchors, "--anchors"))
    if min(len(shared), len(chosen)) < 2:
        raise WordkinError(
            f"The tables have {counted(min(len(shared), len(chosen)), 'word')} to align on. They must spell words "
            f"alike: the first starts {listed(source.words[:5])}, and the second {listed(target.words[:5])}."
        )
    if len(chosen) < 5 * source.dim:
        note(
            f"Only {len(chosen):,} anchors for {source.dim} dimensions: the rotation can fit their noise, so they will "
            "look more alike than they are."
        )

    def directions(pairs: Numbers) -> tuple[Rows, Rows]:
        return unit(source.contents.vectors.rows(pairs[:, 0])), unit(target.contents.vectors.rows(pairs[:, 1]))

    first, second = directions(chosen)
    turn = rotation(first, second)
    fit = float((first @ turn * second).sum(axis=1).mean())
    first, second = directions(shared[:compare])
    alike = likeness(first @ turn, second, np.arange(len(first)))
    words = tuple(
        Match(source.contents.words[shared[place, 0]], float(alike.cosine[place]), float(alike.overlap[place]))
        for place in np.argsort(alike.cosine, kind="stable")
    )
    return Alignment(len(shared), len(chosen), fit, words, _rotated(source, turn), turn, top)


def _shared(source: Table, target: Table) -> Numbers:
    """Both rows of each word that has a direction in both tables, by its later place in them: its lower frequency."""
    rows = {word: row for row, word in enumerate(target.words[: target.contents.trained_rows])}
    own = enumerate(source.words[: source.contents.trained_rows])
    pairs = np.array([(row, rows[word]) for row, word in own if word in rows], np.int64).reshape(-1, 2)
    directed = [np.asarray(table.vectors.any(axis=1)) for table in (source, target)]
    pairs = pairs[directed[0][pairs[:, 0]] & directed[1][pairs[:, 1]]]
    return pairs[np.argsort(pairs.max(axis=1), kind="stable")]


def _anchors(source: Table, target: Table, words: list[str]) -> Numbers:
    rows = {word: (source.find(word), target.find(word)) for word in words}
    if missing := [word for word, pair in rows.items() if None in pair]:
        note(f"Left out {counted(len(missing), 'anchor')} that one of the tables lacks: {listed(missing)}.")
    return np.array([pair for pair in rows.values() if None not in pair], np.int64).reshape(-1, 2)


def _rotated(table: Table, turn: Rows) -> Table:
    def turned(matrix: Matrix) -> Matrix:
        return Matrix(matrix.whole() @ turn)

    contents, subwords, runs = table.contents, table.contents.subwords, table.contents.runs
    if runs:
        replicas = (dataclasses.replace(replica, vectors=turned(replica.vectors)) for replica in runs.replicas)
        runs = dataclasses.replace(runs, replicas=tuple(replicas))
    return Table.from_contents(
        dataclasses.replace(
            contents,
            vectors=turned(contents.vectors),
            contexts=contents.contexts and turned(contents.contexts),
            subwords=subwords and dataclasses.replace(subwords, vectors=turned(subwords.vectors)),
            runs=runs,
        )
    )
