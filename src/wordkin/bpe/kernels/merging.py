"""Applies merges to one word, in compiled code."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.bpe.batch import Ids
from wordkin.bpe.merging import Merges
from wordkin.simd.jit import inline, kernel, part
from wordkin.text.lexicon import Bytes

Longs = NDArray[np.int64]

_BITS = 20  # of an ID or a rank
_NO_RANK = (1 << _BITS) - 1
_LEAST_LEAVES = 16
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Rules(NamedTuple):
    byte_ids: Ids
    byte_ranks: Ids
    """The rank of each pair of bytes."""
    slots: Longs
    """Open addressing, with -1 where free. A slot has a left ID, a right ID and their rank."""
    made: Ids
    """The ID that the merge of each rank makes."""


class Room(NamedTuple):
    links: Ids
    """For each place in the word: its ID, the next place and the previous one."""
    tree: Longs


def rules_for(byte_ids: Sequence[int], merges: Merges) -> Rules:
    slots = np.full(1 << (4 * len(merges.made) + 1).bit_length(), -1, np.int64)
    rules = Rules(np.array(byte_ids, np.int32), np.empty(1 << 16, np.int32), slots, np.array(merges.made, np.int32))
    _fill_rules(np.array(merges.lefts, np.int64) << _BITS | np.array(merges.rights, np.int64), rules)
    return rules


def room_for(longest: int) -> Room:
    return Room(np.empty((longest + 1, 3), np.int32), np.empty(2 * (longest + _LEAST_LEAVES), np.int64))


@inline
def _slot_of(slots: Longs, pair: int) -> np.uint64:
    mask = np.uint64(len(slots) - 1)
    slot = (np.uint64(pair) * _MIX >> np.uint64(40)) & mask
    while (slots[slot] >= 0) & (slots[slot] >> _BITS != pair):
        slot = (slot + np.uint64(1)) & mask
    return slot


@kernel
def _fill_rules(pairs: Longs, rules: Rules) -> None:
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


@part
def merge_word(rules: Rules, word: Bytes, room: Room, ids: Ids) -> int:
    """Write a word's IDs, and return how many there are.

    The bids are the leaves of a tournament tree, so a word of any length takes n log n steps.
    """
    (byte_ids, byte_ranks, slots, made), (links, tree), size = rules, room, len(word)
    no_bid = _NO_RANK << 32
    leaves = max(size, _LEAST_LEAVES)  # the same depth for nearly all words, so that no loop's end is a surprise
    for place in range(_LEAST_LEAVES):
        tree[_LEAST_LEAVES + place] = no_bid
    for place in range(size):
        byte, following = np.int64(word[place]), word[np.uint64(min(place + 1, size - 1))]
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
    place = 0
    for i in range(tokens):
        ids[i], place = links[place, 0], links[place, 1]
    return tokens
