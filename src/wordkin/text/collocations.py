"""Finds pairs of words that belong together, and joins them on the stream of IDs."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.progress import Progress, Reporter
from wordkin.simd.jit import kernel
from wordkin.text.corpus import Corpus, recount
from wordkin.text.phrases import JOINER, Pair

_COUNTED = 1 << 23  # IDs at a time
_JOINED = 1 << 18


class _Joins(NamedTuple):
    starts: NDArray[np.int64]
    """Word i joins the words rights[starts[i] : starts[i + 1]], which are in rising order."""
    rights: NDArray[np.int32]
    results: NDArray[np.int32]


def find_pairs(corpus: Corpus, scorer: str, threshold: float, min_count: int, report: Reporter) -> list[Pair]:
    """The neighbouring pairs that score above the threshold, most frequent first.

    The scores are those of gensim's `Phrases`, so the corpus must still have its rare words.
    """
    keys, counts = _count_pairs(corpus, report)
    different = len(corpus.words) + len(keys)
    keys, counts = keys[counts >= min_count], counts[counts >= min_count]
    lefts, rights = keys >> 32, keys & 0xFFFFFFFF
    apart, tokens = corpus.counts[lefts].astype(np.float64) * corpus.counts[rights], corpus.account.tokens_kept
    if scorer == "npmi":
        scores = np.log(counts / apart * tokens) / -np.log(counts / tokens)
    else:
        scores = (counts - min_count) / apart * different
    found = np.flatnonzero(scores > threshold)
    found = found[np.argsort(-counts[found], kind="stable")]
    words = corpus.words
    return [
        (words[left], words[right]) for left, right in zip(lefts[found].tolist(), rights[found].tolist(), strict=True)
    ]


def join_pairs(corpus: Corpus, pairs: Iterable[Pair], min_count: int) -> Corpus:
    """The corpus with each pair as one word, and without the words that then come fewer than `min_count` times."""
    ids, words = dict(zip(corpus.words, itertools.count())), len(corpus.words)
    present = [(left, right) for left, right in pairs if left in ids and right in ids]
    rules = sorted((ids[left], ids[right], ids.setdefault(left + JOINER + right, len(ids))) for left, right in present)
    lefts, rights, results = np.array(rules, np.int32).reshape(-1, 3).T.copy()
    joins = _Joins(np.searchsorted(lefts, np.arange(words + 1)), rights, results)

    def blocks() -> Iterator[NDArray[np.int32]]:
        position, out = 0, np.empty(_JOINED, np.int32)
        while position < len(corpus.ids):
            position, written = _join(corpus.ids, position, joins, out)
            yield out[:written]
            corpus.mapped.release_pages()

    return recount(blocks(), list(ids), corpus.splitter, min_count, corpus.lines)


def _count_pairs(corpus: Corpus, report: Reporter) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Each different pair as left << 32 | right, in rising order, and how often it occurs."""
    keys = counts = np.zeros(0, np.int64)
    for start in range(0, len(corpus.ids), _COUNTED):
        ids = corpus.ids[start : start + _COUNTED + 1]
        pairs = ids[:-1].astype(np.int64)
        pairs <<= 32
        pairs |= ids[1:]  # a line end on either side makes the key negative
        pairs.sort()
        pairs = pairs[np.searchsorted(pairs, 0) :]
        merged = np.empty(len(keys) + len(pairs), np.int64), np.empty(len(keys) + len(pairs), np.int64)
        size = _merge(keys, counts, pairs, *merged)
        keys, counts = merged[0][:size], merged[1][:size]
        corpus.mapped.release_pages()
        report(Progress("finding phrases", start + len(ids), len(corpus.ids)))
    return keys, counts


@kernel
def _merge(
    old_keys: NDArray[np.int64], old_counts: NDArray[np.int64], more: NDArray[np.int64],
    keys: NDArray[np.int64], counts: NDArray[np.int64],
) -> int:  # fmt: skip
    """Add sorted keys, which may repeat, to sorted counts. Returns how many different keys there now are."""
    old = new = size = 0
    while old < len(old_keys) or new < len(more):
        if new == len(more) or (old < len(old_keys) and old_keys[old] <= more[new]):
            key, count = old_keys[old], old_counts[old]
            old += 1
        else:
            key, count = more[new], 0
        while new < len(more) and more[new] == key:
            new, count = new + 1, count + 1
        keys[size], counts[size] = key, count
        size += 1
    return size


@kernel
def _join(ids: NDArray[np.int32], position: int, joins: _Joins, out: NDArray[np.int32]) -> tuple[int, int]:
    """Fill `out` from ids[position:]. Returns the next position and how many IDs were written."""
    written = 0
    while position < len(ids) and written < len(out):
        word = ids[position]
        position += 1
        if word >= 0:  # so a line end is still to come
            low, high = joins.starts[word], joins.starts[word + 1]
            while high - low > 1:
                middle = (low + high) >> 1
                low, high = (middle, high) if joins.rights[middle] <= ids[position] else (low, middle)
            if low < high and joins.rights[low] == ids[position]:
                word = joins.results[low]
                position += 1
        out[written] = word
        written += 1
    return position, written
