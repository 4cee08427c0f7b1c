"""The IDs of the words met so far, in one table that every thread reads and adds to without a lock.

A slot is written once. A thread claims it, fills it, and then publishes it by writing the second half of the key.
A word that finds no room is not kept, so the cache changes only the speed.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.bpe.batch import Ids
from wordkin.simd.jit import inline
from wordkin.simd.memory import aligned_zeros, atomic_add, atomic_read, atomic_replace, copy_four, prefetch
from wordkin.text.lexicon import HELD, PADDING, Bytes, key_of, same_rest

Longs = NDArray[np.int64]

IN_SLOT = 4  # IDs; they are always copied this many at a time, to spare branches on the count
_PLACES_FOR_SLOT = 8
_MOST_TRIES = 16
_COUNT_SHIFT = 61  # a key leaves the top three bits of its tail free
_CLAIMED = 31 << 56  # no key has this length
_WORDS, _PLACES = range(2)


class WordCache(NamedTuple):
    slots: Longs
    """Four numbers each: the key's head, its tail under the count of IDs, and the IDs.

    A count of 0 means that the word or its IDs are too long. The slot then has its place below, length and count.
    """
    slot_ids: Ids
    """The same memory."""
    text: Bytes
    ids: Ids
    used: Longs


def empty_cache(size: int) -> WordCache:
    """With `size` slots, a power of two."""
    slots, places = aligned_zeros(4 * size, np.int64), _PLACES_FOR_SLOT * size
    text, ids = np.empty(places + PADDING, np.uint8), np.empty(places + IN_SLOT, np.int32)
    return WordCache(slots, slots.view(np.int32), text, ids, np.zeros(2, np.int64))


@inline
def _places(cache: WordCache) -> int:
    return len(cache.ids) - IN_SLOT


@inline
def is_full_after(cache: WordCache, added: int) -> bool:
    """Count the words that a thread has added. Counting each at once would make threads fight over the number."""
    crowded = 3 * (atomic_add(cache.used, _WORDS, added) + added) > 2 * (len(cache.slots) // 4)
    return crowded or atomic_read(cache.used, _PLACES) > _places(cache)  # type: ignore[no-any-return]


@inline
def look_ahead(cache: WordCache, data: Bytes, start: int, length: int) -> tuple[int, int, int]:
    """The word's key and first slot, which is fetched meanwhile."""
    head, tail, mixed = key_of(data, start, length)
    slot = 4 * np.int64(mixed) & len(cache.slots) - 1
    prefetch(cache.slots, slot)
    return np.int64(head), np.int64(tail), slot  # type: ignore[return-value]


@inline
def copy_from_slot(cache: WordCache, head: int, tail: int, slot: int, ids: Ids, at: int) -> int:
    """Write the word's IDs and return their count, if this slot has them. Otherwise 0."""
    marked = atomic_read(cache.slots, slot + 1)
    copy_four(ids, at, cache.slot_ids, 2 * slot + 4)
    differs = (cache.slots[np.uint64(slot)] ^ head) | (marked ^ tail) << 64 - _COUNT_SHIFT
    return 0 if differs else marked >> _COUNT_SHIFT & 7


@inline
def find(cache: WordCache, key: tuple[int, int, int], word: Bytes, ids: Ids) -> tuple[int, int]:
    """Write the word's IDs and return their count. For a new word, return 0, and a free slot or -1."""
    (head, tail, slot), slots = key, cache.slots
    for _ in range(_MOST_TRIES):
        marked = atomic_read(slots, slot + 1)
        if not marked:
            return 0, slot
        count = copy_from_slot(cache, head, tail, slot, ids, 0)
        if count:
            return count, -1
        if marked == tail and slots[slot] == head:
            place, length, count = slots[slot + 2], slots[slot + 3] >> 32, slots[slot + 3] & 0xFFFFFFFF
            if same_rest(word, 0, len(word), cache.text, place, place + length):
                for i in range(0, count, IN_SLOT):
                    copy_four(ids, i, cache.ids, place + i)
                return count, -1
        slot = slot + 4 & len(slots) - 1
    return 0, -1


@inline
def keep(cache: WordCache, head: int, tail: int, slot: int, word: Bytes, ids: Ids, count: int) -> None:
    slots = cache.slots
    if slot < 0 or len(word) > _places(cache) >> 4 or not atomic_replace(slots, slot + 1, 0, _CLAIMED):
        return
    if len(word) <= HELD and count <= IN_SLOT:
        for i in range(IN_SLOT):
            cache.slot_ids[np.uint64(2 * slot + 4 + i)] = ids[i]
        tail |= count << _COUNT_SHIFT
    else:
        place = atomic_add(cache.used, _PLACES, len(word))
        if place + len(word) > _places(cache):
            return
        for i in range(len(word)):
            cache.text[np.uint64(place + i)] = word[i]
        for i in range(count):
            cache.ids[np.uint64(place + i)] = ids[i]
        slots[slot + 2], slots[slot + 3] = place, len(word) << 32 | count
    slots[slot] = head
    atomic_replace(slots, slot + 1, _CLAIMED, tail)
