"""Where words occur, in how many documents, and what stands around them there."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordkin.measure.change import kernels
from wordkin.measure.change.groups import Groups
from wordkin.measure.change.procrustes import Numbers, Rows

_MOST_DOCUMENTS = 500  # for a word in a group. More would only make trifles significant.
_USES_IN_DOCUMENT = 16
_USES_IN_ALL = 4000  # a word in few documents may take this many from them, if that is more
_COMMON = 1e-3  # context words above this frequency weigh less, as in subsampling


@dataclass(frozen=True)
class Tally:
    """Each array has a row for each group and a column for each word."""

    counts: Numbers
    squares: Numbers
    documents: Numbers


def tally(groups: Groups, of_document: Numbers, words: Numbers) -> Tally:
    """`of_document` gives each document's group, or -1."""
    out = np.zeros((len(groups.names), len(words), 3), np.int64)
    kernels.tally(_walk(groups, of_document, words), _unseen(words), out)
    groups.corpus.mapped.release_pages()
    return Tally(out[..., kernels.COUNT], out[..., kernels.SQUARES], out[..., kernels.DOCUMENTS])


def context_rows(directions: Rows, counts: Numbers) -> Rows:
    """What each word adds to the contexts that it is part of."""
    weights = np.sqrt(np.minimum(_COMMON * counts.sum() / counts, 1))
    return np.asarray(directions * weights[:, None], np.float32)


class Uses:
    """A sample of the uses of some words. A word is asked for by its place among them."""

    def __init__(self, groups: Groups, of_document: Numbers, words: Numbers, rows: Rows, window: int, key: np.uint64):
        self._ids, self._rows, self._window = groups.corpus.ids, rows, min(window, groups.corpus.longest_line)
        self.tally = tally(groups, of_document, words)
        spread = np.maximum(self.tally.documents, 1)
        most = np.maximum(_USES_IN_ALL // spread.sum(axis=0), _USES_IN_DOCUMENT)
        walk, sizes = _walk(groups, of_document, words), np.zeros(len(words), np.int64)

        def collect(cursors: Numbers, room: int) -> tuple[Numbers, NDArray[np.int32]]:
            found = np.empty(room, np.int64), np.empty(room, np.int32)
            kernels.collect(walk, _unseen(words), _MOST_DOCUMENTS / spread, most, key, cursors, *found)
            return found

        collect(sizes, 0)
        self._bounds = np.append(0, sizes.cumsum())
        self._positions, self._documents = collect(self._bounds[:-1].copy(), int(self._bounds[-1]))

    def by_document(self, word: int) -> tuple[NDArray[np.int32], Rows]:
        """Documents, and the word's mean context in each. A document counts once, however often it repeats a word."""
        positions, documents = self._of(word)
        firsts = np.flatnonzero(np.diff(documents, prepend=-1))
        return documents[firsts], self._contexts(positions, np.append(firsts, len(positions)))

    def one_by_one(self, word: int) -> tuple[Numbers, NDArray[np.int32], Rows]:
        """Each use's position in the corpus, its document and its context."""
        positions, documents = self._of(word)
        return positions, documents, self._contexts(positions, np.arange(len(positions) + 1))

    def _of(self, word: int) -> tuple[Numbers, NDArray[np.int32]]:
        span = slice(self._bounds[word], self._bounds[word + 1])
        return self._positions[span], self._documents[span]

    def _contexts(self, positions: Numbers, bounds: Numbers) -> Rows:
        out = np.zeros((len(bounds) - 1, self._rows.shape[1]), np.float32)
        kernels.mean_contexts(self._ids, positions, bounds, self._rows, self._window, out)
        return out


def _walk(groups: Groups, of_document: Numbers, words: Numbers) -> kernels.Walk:
    of_line, lines = groups.documents.of_line, groups.documents.lines
    order = np.argsort(of_line, kind="stable")
    order = order[of_document[of_line[order]] >= 0]
    slots = np.full(len(groups.corpus.words), -1)
    slots[words] = np.arange(len(words))
    documents = of_line[order]
    return kernels.Walk(
        groups.corpus.ids, lines.starts[order], lines.ends[order] - 1, documents, of_document[documents], slots
    )


def _unseen(words: Numbers) -> Numbers:
    return np.full((len(words), 2), -1)
