"""Learns merges from counted words, touching only the places where a merged pair stands.

The different words lie end to end, one cell for each symbol. A token is written in its first and last cell, so its
neighbours are one step away. A pair arises only in the merge that makes the newer of its two tokens. All its places
are therefore filed at that moment, and its count can only fall afterwards. So no count is kept up to date: the pair
at the top of the heap is recounted, and merged if it has lost nothing.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError
from wordkin.machine import require_memory
from wordkin.simd.jit import inline, kernel, part
from wordkin.simd.memory import prefetch

Longs = NDArray[np.int64]
Places = NDArray[np.int32]

_MOST_CELLS = 2**31 - 1
_BYTES_PER_CELL = 30
_TOKEN_BITS = 21
_NO_TOKEN = (1 << _TOKEN_BITS) - 1
_AHEAD = 24
_MERGES_PER_CALL = 1000
_COUNT, _PAIR, _START, _STOP = range(4)
_HEAP_SIZE, _PLACES_USED, _LEAST_COUNT = range(3)


class _State(NamedTuple):
    cells: Longs
    """The word's count, above the bits of a token."""
    lengths: Longs
    """Each token's length in cells."""
    places: Places
    """The cells where pairs start. Each pair has a slice, in rising order."""
    heap: Longs
    """A row for each pair: its count when last counted, its two tokens, and its slice of `places`."""
    met: Longs
    """Scratch: the cell beside each place of a token, and that place."""
    tallies: Longs
    """Scratch: the count and the number of places beside each neighbouring token."""
    neighbours: Longs
    numbers: Longs


def learn(
    symbols: NDArray[np.int32], bounds: Longs, counts: Longs, alphabet: int, merges: int, min_count: int
) -> Iterator[Longs]:
    """Yield blocks of merges: the left token, the right one, their count, and how many tokens the corpus lost.

    Word i is symbols[bounds[i] : bounds[i + 1]], all below `alphabet`. Merge i makes the token `alphabet` + i.
    """
    remedy = "Train on a sample of the text, or remove IDs and other one-off strings."
    if (size := len(symbols) + len(bounds)) > _MOST_CELLS:
        raise WordkinError(f"The corpus's different words come to over {_MOST_CELLS:,} symbols. {remedy}")
    require_memory(size * _BYTES_PER_CELL, "Learning merges from this corpus", remedy)
    tokens = alphabet + merges
    state = _State(
        np.empty(size, np.int64),
        np.ones(tokens, np.int64),
        np.zeros(3 * size + _AHEAD, np.int32),  # each merged place removes a token and files two pairs at most
        np.empty((min(size, alphabet**2) + 8 * tokens, 4), np.int64),
        np.empty((size, 2), np.int64),
        np.zeros((tokens, 2), np.int64),
        np.empty(tokens + 1, np.int64),
        np.array([0, 0, min_count], np.int64),
    )
    _lay_out(state, symbols, bounds, counts, np.empty(len(symbols), np.int32), np.zeros(alphabet + 2, np.int64))
    token = alphabet
    while token < tokens and state.numbers[_HEAP_SIZE]:
        if len(state.heap) < state.numbers[_HEAP_SIZE] + 4 * tokens:
            larger = np.empty((2 * len(state.heap), 4), np.int64)
            larger[: len(state.heap)] = state.heap
            state = state._replace(heap=larger)
        block = np.empty((min(_MERGES_PER_CALL, tokens - token), 4), np.int64)
        made = _merge_best(state, token, block)
        token += made
        yield block[:made]


@kernel
def _lay_out(
    state: _State, symbols: NDArray[np.int32], bounds: Longs, counts: Longs, by_symbol: Places, starts: Longs
) -> None:
    """Fill the cells, with a gap around each word, and file the pairs of single symbols by a counting sort."""
    for symbol in symbols:
        starts[np.uint64(symbol + 2)] += 1
    for i in range(1, len(starts)):
        starts[i] += starts[i - 1]
    state.cells[0] = _NO_TOKEN
    for word in range(len(counts)):
        for i in range(bounds[word], bounds[word + 1]):
            place, symbol = i + word + 1, symbols[np.uint64(i)]
            state.cells[np.uint64(place)] = counts[word] << _TOKEN_BITS | symbol
            by_symbol[np.uint64(starts[np.uint64(symbol + 1)])] = place
            starts[np.uint64(symbol + 1)] += 1
        state.cells[bounds[word + 1] + word + 1] = _NO_TOKEN
    for symbol in range(len(starts) - 2):
        _file_pairs(state, by_symbol, starts[symbol], starts[symbol + 1], symbol, state.lengths[symbol])


@kernel
def _merge_best(state: _State, first_token: int, out: Longs) -> int:
    """Fill `out` with merges, or stop early when the heap is empty or nearly full. Returns how many were made."""
    heap, numbers, lengths = state.heap, state.numbers, state.lengths
    made = 0
    while made < len(out) and 0 < numbers[_HEAP_SIZE] <= len(heap) - 2 * len(lengths):
        pair, start, token = heap[0, _PAIR], heap[0, _START], first_token + made
        left, right = pair >> _TOKEN_BITS, pair & _NO_TOKEN
        count, stop = _recount(state, start, heap[0, _STOP], left, right)
        is_best = count == heap[0, _COUNT]
        if is_best or count < numbers[_LEAST_COUNT]:
            last = numbers[_HEAP_SIZE] = numbers[_HEAP_SIZE] - 1
            _sink(heap, last, heap[last, _COUNT], heap[last, _PAIR], heap[last, _START], heap[last, _STOP])
        else:
            _sink(heap, numbers[_HEAP_SIZE], count, pair, start, stop)
        if is_best:
            lengths[token] = lengths[left] + lengths[right]
            saved, stop = _join(state, start, stop, left, token)
            for side in range(2):
                _file_pairs(state, state.places, start, stop, token, lengths[token] if side else -1)
            out[made, 0], out[made, 1], out[made, 2], out[made, 3] = left, right, count, saved
            made += 1
    return made


@inline
def _recount(state: _State, start: int, stop: int, left: int, right: int) -> tuple[int, int]:
    """Drop the places that the pair has left. Returns its count and the new end of its slice."""
    cells, places, skip = state.cells, state.places, state.lengths[left]
    count, kept = 0, start
    for i in range(start, start + _AHEAD):  # most lists are so short that their first misses are most of the cost
        prefetch(cells, np.int64(places[i]))
    for i in range(start, stop):
        prefetch(cells, np.int64(places[np.uint64(i + _AHEAD)]))
        place = places[np.uint64(i)]
        cell, following = cells[np.uint64(place)], cells[np.uint64(place + skip)]
        stands = (cell & _NO_TOKEN == left) & (following & _NO_TOKEN == right)
        places[np.uint64(kept)] = place
        kept += stands
        count += (cell >> _TOKEN_BITS) * stands
    return count, kept


@inline
def _join(state: _State, start: int, stop: int, left: int, token: int) -> tuple[int, int]:
    """Write the token, left to right. Returns how often, and the end of the slice that now holds its places."""
    cells, places, skip, length = state.cells, state.places, state.lengths[left], state.lengths[token]
    saved, kept = 0, start
    for i in range(start, stop):
        prefetch(cells, np.int64(places[i + _AHEAD]))
        place = places[i]
        cell = cells[place]
        if cell & _NO_TOKEN == left:  # in a run such as aaa, the previous place has taken this one
            cells[place + skip - 1] = cells[place + skip] = _NO_TOKEN
            cells[place] = cells[place + length - 1] = cell - left + token
            places[kept] = place
            kept += 1
            saved += cell >> _TOKEN_BITS
    return saved, kept


@part
def _file_pairs(state: _State, found: Places, start: int, stop: int, token: int, step: int) -> None:
    """File the pairs that `token`, at found[start:stop], makes with whatever stands `step` cells away."""
    cells, lengths, places, heap, met, tallies, neighbours, numbers = state
    ignored = token if step < 0 else _NO_TOKEN  # a token beside itself is one pair, not two
    beside = 0
    for i in range(start, stop):  # no branch here or below on what the neighbour is: it could not be predicted
        prefetch(cells, np.int64(found[np.uint64(min(i + _AHEAD, stop - 1))]))
        place = found[np.uint64(i)]
        cell = cells[np.uint64(place + step)]
        met[np.uint64(beside), 0], met[np.uint64(beside), 1] = cell, place
        beside += (cell & _NO_TOKEN != _NO_TOKEN) & (cell & _NO_TOKEN != ignored)
    different = 0
    for i in range(beside):
        other = np.uint64(met[i, 0] & _NO_TOKEN)
        neighbours[np.uint64(different)] = other
        different += tallies[other, 1] == 0
        tallies[other, 0] += met[i, 0] >> _TOKEN_BITS
        tallies[other, 1] += 1
    for other in neighbours[:different]:
        first = numbers[_PLACES_USED]
        numbers[_PLACES_USED] += tallies[other, 1]
        if tallies[other, 0] >= numbers[_LEAST_COUNT]:
            pair = other << _TOKEN_BITS | token if step < 0 else token << _TOKEN_BITS | other
            _rise(heap, numbers[_HEAP_SIZE], tallies[other, 0], pair, first, numbers[_PLACES_USED])
            numbers[_HEAP_SIZE] += 1
        tallies[other, 1] = first
    for i in range(beside):
        other = np.uint64(met[i, 0] & _NO_TOKEN)
        places[np.uint64(tallies[other, 1])] = met[i, 1] - lengths[other] * (step < 0)
        tallies[other, 1] += 1
    for other in neighbours[:different]:
        tallies[other, 0] = tallies[other, 1] = 0


@inline
def _beats(heap: Longs, row: int, count: int, pair: int) -> bool:
    """The tie rule: among equal counts, the lowest left ID wins, and then the lowest right ID."""
    return heap[row, _COUNT] > count or (heap[row, _COUNT] == count and heap[row, _PAIR] < pair)  # type: ignore[no-any-return]


@inline
def _put(heap: Longs, row: int, count: int, pair: int, start: int, stop: int) -> None:
    heap[row, _COUNT], heap[row, _PAIR], heap[row, _START], heap[row, _STOP] = count, pair, start, stop


@inline
def _rise(heap: Longs, row: int, count: int, pair: int, start: int, stop: int) -> None:
    while row and not _beats(heap, (row - 1) >> 1, count, pair):
        above = (row - 1) >> 1
        _put(heap, row, heap[above, _COUNT], heap[above, _PAIR], heap[above, _START], heap[above, _STOP])
        row = above
    _put(heap, row, count, pair, start, stop)


@part
def _sink(heap: Longs, size: int, count: int, pair: int, start: int, stop: int) -> None:
    """Replace the top row."""
    row = 0
    while 2 * row + 1 < size:
        below = 2 * row + 1
        below += below + 1 < size and _beats(heap, below + 1, heap[below, _COUNT], heap[below, _PAIR])
        if not _beats(heap, below, count, pair):
            break
        _put(heap, row, heap[below, _COUNT], heap[below, _PAIR], heap[below, _START], heap[below, _STOP])
        row = below
    _put(heap, row, count, pair, start, stop)
