"""Encodes in compiled code. Nearly all words repeat, so each different word is merged once and then copied."""

import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from wordkin.bpe.batch import GROUP, Batch, Ids
from wordkin.bpe.kernels.masks import WINDOW
from wordkin.bpe.kernels.merging import Room, Rules, merge_word, room_for, rules_for
from wordkin.bpe.kernels.scanner import TEXT_END, Pattern, compiled_pattern, cut, join_texts
from wordkin.bpe.kernels.word_cache import (
    IN_SLOT,
    WordCache,
    copy_from_slot,
    empty_cache,
    find,
    is_full_after,
    keep,
    look_ahead,
)
from wordkin.bpe.merging import Merges
from wordkin.parallel import in_order
from wordkin.simd.jit import bound, kernel
from wordkin.text.decoding import utf8
from wordkin.text.lexicon import Bytes, piece_at

Longs = NDArray[np.int64]
Answer = TypeVar("Answer")

_BATCH = 128  # words whose slots are fetched together
_SMALLEST_DESK, _LARGEST_KEPT_DESK = 1 << 12, 8 * GROUP  # bytes of text
_FEW_SLOTS, _MANY_SLOTS = 1 << 16, 1 << 20  # 2 and 32 MB; a full cache starts again
_SIZE, _WRITTEN, _CACHE_IS_FULL = range(3)
_END = bytes([TEXT_END])


class _Papers(NamedTuple):
    data: Bytes
    edges: NDArray[np.int32]
    keys: Longs
    room: Room
    ids: Ids
    ends: Longs
    numbers: Longs


class _Desk:
    """One thread's memory, with the kernel bound to it, so that a call costs less than a microsecond."""

    def __init__(self, size: int, pattern: Pattern, rules: Rules, cache: WordCache) -> None:
        self.size, self.cache = size, cache
        papers = _Papers(
            np.zeros(size + WINDOW, np.uint8),
            np.empty(2 * size + 1, np.int32),
            np.empty((_BATCH, 3), np.int64),
            room_for(size),
            np.empty(size + IN_SLOT, np.int32),
            np.empty(size + 1, np.int64),
            np.zeros(3, np.int64),
        )
        self.data, self.ids, self.ends = papers.data.data, papers.ids.data, papers.ends.data
        self.numbers, self.run = papers.numbers.data, bound(_encode, pattern, rules, cache, papers)


class Encoder:
    def __init__(self, byte_ids: Sequence[int], merges: Merges, pattern: str) -> None:
        self._pattern, self._rules = compiled_pattern(pattern), rules_for(byte_ids, merges)
        self._cache = self._first_cache = empty_cache(_FEW_SLOTS)
        self._idle = [self._new_desk(0)]  # compiles on this thread, where Ctrl-C is heard

    def encode_one(self, text: str) -> list[int]:
        return self._answer(utf8(text) + _END, _as_list)

    def encode(self, texts: Sequence[str], sizes: Longs, threads: int) -> Batch:
        """`sizes` are the texts' lengths."""
        if (total := int(sizes.sum()) + len(sizes)) < GROUP:
            return self._encode_block(texts)
        if self._cache is self._first_cache:
            self._cache = empty_cache(_MANY_SLOTS)
        starts = np.flatnonzero(np.diff((sizes + 1).cumsum() // GROUP, prepend=-1)).tolist()
        blocks = (texts[start:end] for start, end in itertools.pairwise([*starts, len(texts)]))
        return Batch.joined(in_order(self._encode_block, blocks, threads), total // 2)

    def _encode_block(self, texts: Sequence[str]) -> Batch:
        return self._answer(
            join_texts(texts),
            lambda desk, count: Batch(np.array(desk.ids[:count]), np.array(desk.ends[: len(texts) + 1])),
        )

    def _answer(self, block: bytes, copy_out: Callable[[_Desk, int], Answer]) -> Answer:
        """Encode joined texts at a desk that no other thread has."""
        size = len(block)
        try:
            desk = self._idle.pop()
        except IndexError:
            desk = self._new_desk(size)
        if desk.size < size or desk.cache is not self._cache:
            desk = self._new_desk(size)
        numbers = desk.numbers
        desk.data[:size], numbers[_SIZE] = block, size
        desk.run()
        answer = copy_out(desk, numbers[_WRITTEN])
        if numbers[_CACHE_IS_FULL] and desk.cache is self._cache:
            self._cache = empty_cache(_MANY_SLOTS)
        elif desk.size <= _LARGEST_KEPT_DESK:
            self._idle.append(desk)
        return answer

    def _new_desk(self, size: int) -> _Desk:
        size = max(size, _SMALLEST_DESK, min(2 * size, _LARGEST_KEPT_DESK))
        return _Desk(size, self._pattern, self._rules, self._cache)


def _as_list(desk: _Desk, count: int) -> list[int]:
    return desk.ids[:count].tolist()


@kernel
def _encode(pattern: Pattern, rules: Rules, cache: WordCache, papers: _Papers) -> None:
    """Write the IDs of the joined texts in `papers.data`, and where each text ends among them."""
    data, edges, keys, room, ids, ends, numbers = papers
    words = cut(data, numbers[_SIZE], pattern, edges) // 2
    written = texts = added = ends[0] = 0
    for first in range(0, words, _BATCH):
        batch = min(_BATCH, words - first)
        for i in range(batch):
            keys[i, 0], keys[i, 1], keys[i, 2] = look_ahead(cache, data, *piece_at(edges, first + i))
        for i in range(batch):
            count = copy_from_slot(cache, keys[i, 0], keys[i, 1], keys[i, 2], ids, written)
            if not count:
                start, length = piece_at(edges, first + i)
                if data[start] == TEXT_END:
                    texts += 1
                    ends[texts] = written
                else:
                    key, word = (keys[i, 0], keys[i, 1], keys[i, 2]), data[start : start + length]
                    count, free = find(cache, key, word, ids[written:])
                    if not count:
                        count = merge_word(rules, word, room, ids[written:])
                        keep(cache, key[0], key[1], free, word, ids[written:], count)
                        added += 1
            written += count
    numbers[_WRITTEN], numbers[_CACHE_IS_FULL] = written, is_full_after(cache, added)
