"""Encodes long texts. Nearly all words repeat, so each different word is merged once and then copied."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.bpe.batch import GROUP, Batch, Ids
from wordkin.bpe.kernels.scanner import TEXT_END, join_texts, number_words
from wordkin.bpe.kernels.workers import in_order
from wordkin.bpe.merging import Merges
from wordkin.simd.jit import inline, kernel
from wordkin.simd.memory import prefetch
from wordkin.text.lexicon import Bytes, Lexicon, at_least

Longs = NDArray[np.int64]

_BITS = 20  # of an ID or a rank
_NO_RANK = (1 << _BITS) - 1
_MOST_CACHED = 1 << 24  # bytes of different words; a full cache starts again
_ROOM = 1 << 21  # IDs allocated at a time: enough for NumPy to ask for huge pages
_LEAST_LEAVES = 16
_AHEAD = 16
_MIX = np.uint64(0x9E3779B97F4A7C15)


class _Rules(NamedTuple):
    byte_ids: Ids
    byte_ranks: Ids
    """The rank of each pair of bytes."""
    slots: Longs
    """Open addressing, with -1 where free. A slot has a left ID, a right ID and their rank."""
    made: Ids
    """The ID that the merge of each rank makes."""


class _Cache:
    """The words seen so far. A word's entry holds its length in the lowest two bits, and up to three IDs above them.

    A length of 0 means that the rest is a place in `long_words`, where the true length stands before the IDs.
    """

    def __init__(self) -> None:
        self.room = np.empty(0, np.int32)
        self.clear()

    def clear(self) -> None:
        self.lexicon = Lexicon()
        self.entries, self.long_words, self.used = np.zeros(0, np.int64), np.zeros(0, np.int32), 0


class Encoder:
    def __init__(self, byte_ids: Sequence[int], merges: Merges, pattern: str) -> None:
        slots = np.full(1 << (4 * len(merges.made) + 1).bit_length(), -1, np.int64)
        made = np.array(merges.made, np.int32)
        self._rules = _Rules(np.array(byte_ids, np.int32), np.empty(1 << 16, np.int32), slots, made)
        _fill_rules(np.array(merges.lefts, np.int64) << _BITS | np.array(merges.rights, np.int64), self._rules)
        self._pattern = pattern
        self._idle: list[_Cache] = []

    def encode(self, texts: Sequence[str], sizes: Longs, threads: int) -> Batch:
        """`sizes` are the texts' lengths."""
        if sizes.sum() < GROUP:
            starts, threads = [0], 1
        else:
            starts = np.flatnonzero(np.diff((sizes + 1).cumsum() // GROUP, prepend=-1)).tolist()
        blocks = (texts[start:end] for start, end in itertools.pairwise([*starts, len(texts)]))
        return Batch.joined(in_order(self._encode_block, blocks, self._idle, _Cache, threads))

    def _encode_block(self, cache: _Cache, texts: Sequence[str]) -> Batch:
        block = join_texts(texts)
        if len(cache.lexicon.text) > _MOST_CACHED:
            cache.clear()
        lexicon, known = cache.lexicon, len(cache.lexicon)
        numbers = number_words(block, self._pattern, lexicon)
        if len(lexicon) > known:
            bounds = lexicon.offsets[known:]
            cache.entries = at_least(cache.entries, len(lexicon))
            cache.long_words = at_least(cache.long_words, cache.used + 2 * int(bounds[-1] - bounds[0]))
            longest = int(np.diff(bounds).max())
            links, tree = np.empty((longest + 1, 3), np.int32), np.empty(2 * (longest + _LEAST_LEAVES), np.int64)
            cache.used = _merge_words(
                self._rules, lexicon.text, bounds, cache.entries[known:], cache.long_words, cache.used, links, tree
            )
        if len(cache.room) < len(block) + 2:
            cache.room = np.empty(len(block) + _ROOM, np.int32)
        ends = np.empty(len(texts) + 1, np.int64)
        _copy_words(numbers, cache.entries, cache.long_words, cache.room, ends)
        ids, cache.room = cache.room[: ends[-1]], cache.room[ends[-1] :]
        return Batch(ids, ends)


@inline
def _slot_of(slots: Longs, pair: int) -> np.uint64:
    mask = np.uint64(len(slots) - 1)
    slot = (np.uint64(pair) * _MIX >> np.uint64(40)) & mask
    while (slots[slot] >= 0) & (slots[slot] >> _BITS != pair):
        slot = (slot + np.uint64(1)) & mask
    return slot


@kernel
def _fill_rules(pairs: Longs, rules: _Rules) -> None:
    byte_ids, byte_ranks, slots, _ = rules
    for rank in range(len(pairs)):
        slots[_slot_of(slots, pairs[rank])] = pairs[rank] << _BITS | rank
    for i in range(len(byte_ranks)):
        byte_ranks[i] = slots[_slot_of(slots, np.int64(byte_ids[i >> 8]) << _BITS | byte_ids[i & 255])] & _NO_RANK


@inline
def _bid(slots: Longs, left: int, right: int, place: int) -> int:
    """The pair's rank and then its place, so that the lowest bid is the next merge. A free slot gives _NO_RANK."""
    return (slots[_slot_of(slots, np.int64(left) << _BITS | right)] & _NO_RANK) << 32 | place  # type: ignore[no-any-return, arg-type]


@inline
def _change_bid(tree: Longs, leaf: int, bid: int) -> None:
    node = np.uint64(leaf)
    tree[node] = bid
    while node > 1:
        bid = min(bid, tree[node ^ np.uint64(1)])
        node >>= np.uint64(1)
        tree[node] = bid


@inline
def _merge_word(rules: _Rules, text: Bytes, start: int, size: int, links: Ids, tree: Longs) -> int:
    """Leave a word's tokens in `links`, as rows of ID, next place and previous place. Returns how many there are.

    The bids are the leaves of a tournament tree, so a word of any length takes n log n steps.
    """
    byte_ids, byte_ranks, slots, made = rules
    no_bid = _NO_RANK << 32
    leaves = max(size, _LEAST_LEAVES)  # the same depth for nearly all words, so that no loop's end is a surprise
    for place in range(_LEAST_LEAVES):
        tree[_LEAST_LEAVES + place] = no_bid
    for place in range(size):
        byte, following = np.int64(text[np.uint64(start + place)]), text[np.uint64(start + min(place + 1, size - 1))]
        links[place, 0], links[place, 1], links[place, 2] = byte_ids[byte], place + 1, place - 1
        tree[np.uint64(leaves + place)] = np.int64(byte_ranks[np.uint64(byte << 8 | following)]) << 32 | place
    tree[leaves + size - 1] = no_bid
    for node in range(leaves - 1, 0, -1):
        tree[node] = min(tree[2 * node], tree[2 * node + 1])
    tokens = size
    while tree[1] < no_bid:
        place, token = tree[1] & 0xFFFFFFFF, made[tree[1] >> 32]
        taken, before = links[place, 1], links[place, 2]
        after = links[taken, 1]
        forward = _bid(slots, token, links[after, 0], place) if after < size else no_bid
        if before >= 0:
            _change_bid(tree, leaves + before, _bid(slots, links[before, 0], token, before))
        links[place, 0], links[place, 1], links[after, 2] = token, after, place
        _change_bid(tree, leaves + taken, no_bid)
        _change_bid(tree, leaves + place, forward)
        tokens -= 1
    return tokens


@kernel
def _merge_words(
    rules: _Rules, text: Bytes, bounds: Longs, entries: Longs, long_words: Ids, used: int, links: Ids, tree: Longs
) -> int:
    """Write the entries of new words. Returns how much of `long_words` is used."""
    for word in range(len(bounds) - 1):
        start = bounds[word]
        tokens = (
            0 if text[start] == TEXT_END else _merge_word(rules, text, start, bounds[word + 1] - start, links, tree)
        )
        entry, place = tokens, 0
        for i in range(tokens):
            long_words[used + 1 + i] = links[place, 0]
            entry |= np.int64(links[place, 0]) << (2 + _BITS * min(i, 2))  # type: ignore[assignment]
            place = links[place, 1]
        if not 0 < tokens <= 3:
            entry, long_words[used] = used << 2, tokens
            used += 1 + tokens
        entries[word] = entry
    return used


@kernel
def _copy_words(numbers: Ids, entries: Longs, long_words: Ids, ids: Ids, ends: Longs) -> None:
    """Write the words' IDs, and where each text ends."""
    written = texts = ends[0] = 0
    for i in range(len(numbers)):
        prefetch(entries, np.int64(numbers[min(i + _AHEAD, len(numbers) - 1)]))
        entry = entries[np.uint32(numbers[i])]
        if entry & 3:
            for j in range(3):  # always three, to spare a branch on the length
                ids[np.uint64(written + j)] = entry >> (2 + _BITS * j) & _NO_RANK
            written += entry & 3
        elif long_words[entry >> 2]:
            tokens = long_words[entry >> 2]
            for j in range(tokens):
                ids[np.uint64(written + j)] = long_words[np.uint64((entry >> 2) + 1 + j)]
            written += tokens
        else:
            texts += 1
            ends[texts] = written
