"""Finds pairs of words that belong together, and joins them on the stream of IDs."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.progress import Progress, Reporter
from wordkin.scratch import Scratch
from wordkin.simd.jit import kernel
from wordkin.text.corpus import Corpus, recount
from wordkin.text.phrases import JOINER, Pair
from wordkin.text.pieces import Spread

_COUNTED = 1 << 23  # IDs at a time
_JOINED = 1 << 18
_MOST_PARTS = 2048
_MIX = 0x2545F4914F6CDD1D
_UNMIX = np.uint64(pow(_MIX, -1, 2**64)).astype(np.int64)
_SPILLED = np.dtype([("hash", np.int64), ("count", np.int32)])

_Counts = tuple[NDArray[np.int64], NDArray[np.int64]]
"""Different pairs, as left << 32 | right, and how often each occurs."""


class _Joins(NamedTuple):
    starts: NDArray[np.int64]
    """Word i joins the words rights[starts[i] : starts[i + 1]], which are in rising order."""
    rights: NDArray[np.int32]
    results: NDArray[np.int32]


def find_pairs(
    corpus: Corpus, scorer: str, threshold: float, min_count: int, report: Reporter, spread: Spread = map
) -> list[Pair]:
    """The neighbouring pairs that score above the threshold, most frequent first.

    The scores are those of gensim's `Phrases`, so the corpus must still have its rare words.
    """

    def passing(pairs: _Counts, different: int) -> _Counts:
        keys, counts = pairs
        apart = corpus.counts[keys >> 32].astype(np.float64) * corpus.counts[keys & 0xFFFFFFFF]
        if scorer == "npmi":
            scores = np.log(counts / apart * corpus.account.tokens_kept) / -np.log(counts / corpus.account.tokens_kept)
        else:
            scores = (counts - min_count) / apart * (len(corpus.words) + different)
        return keys[scores > threshold], counts[scores > threshold]

    hopeful, different = [], 0
    for (keys, counts), at_most in _count_pairs(corpus, report, spread):
        different += len(keys)
        hopeful.append(passing((keys[counts >= min_count], counts[counts >= min_count]), at_most))
    keys, counts = map(np.concatenate, zip(*(passing(pairs, different) for pairs in hopeful), strict=True))
    keys = keys[np.lexsort((keys, -counts))]
    lefts, rights = (keys >> 32).tolist(), (keys & 0xFFFFFFFF).tolist()
    return [(corpus.words[left], corpus.words[right]) for left, right in zip(lefts, rights, strict=True)]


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


def _count_pairs(corpus: Corpus, report: Reporter, spread: Spread) -> Iterator[tuple[_Counts, int]]:
    """The different pairs, a part at a time, each with a bound on how many there are in all.

    A large corpus has too many to hold. So each block's counts go to disk, in order of a hash that can be undone, and
    a part is the same range of hashes from every block.
    """
    blocks = -(-len(corpus.ids) // _COUNTED)
    parts = min(2 * blocks, _MOST_PARTS)
    firsts = np.array([2**64 * part // parts - 2**63 for part in range(parts)], np.int64)
    bounds = np.empty((blocks, parts + 1), np.int64)
    with Scratch("the counts of word pairs") as spill:
        for block, counted in enumerate(spread(_count_block, corpus.mapped.blocks(_COUNTED, overlap=1))):
            start = spill.append(counted) // _SPILLED.itemsize
            bounds[block] = start + np.append(np.searchsorted(counted["hash"], firsts), len(counted))
            spill.foresee((block + 1) / blocks)
            report(Progress("finding phrases", min((block + 1) * _COUNTED, len(corpus.ids)), len(corpus.ids)))
        for part in range(parts):
            ranges = bounds[:, part : part + 2].tolist()
            some = np.concatenate([spill.read(low * _SPILLED.itemsize, high - low, _SPILLED) for low, high in ranges])
            order = np.argsort(some["hash"], kind="stable")  # merges the sorted runs
            hashes = some["hash"][order]
            starts = _run_starts(hashes)
            counts = np.add.reduceat(some["count"][order], starts, dtype=np.int64)
            yield (hashes[starts] * _UNMIX, counts), int(bounds[-1, -1])
            report(Progress("scoring phrases", part + 1, parts, "parts"))


def _count_block(ids: NDArray[np.int32]) -> NDArray[np.void]:
    pairs = ids[:-1].astype(np.int64)
    pairs <<= 32
    pairs |= ids[1:]  # a line end on either side makes the key negative
    pairs = pairs[pairs >= 0]
    pairs *= _MIX
    pairs.sort()
    starts = _run_starts(pairs)
    counted = np.empty(len(starts), _SPILLED)
    counted["hash"], counted["count"] = pairs[starts], np.diff(starts, append=len(pairs))
    return counted


def _run_starts(values: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.flatnonzero(np.append(True, values[1:] != values[:-1])[: len(values)])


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
