"""Passes over the encoded corpus, document by document, and the sums that test one word's contexts."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.simd.hashing import scramble
from wordkin.simd.jit import inline, kernel

Numbers = NDArray[np.int64]
Rows = NDArray[np.float32]

COUNT, SQUARES, DOCUMENTS = range(3)


class Walk(NamedTuple):
    """Lines to go through. Those of one document come together."""

    ids: NDArray[np.int32]
    starts: Numbers
    ends: Numbers
    """Of each line's words, without its LINE_END."""
    documents: Numbers
    groups: Numbers
    slots: Numbers
    """Each word's place among the wanted ones, or -1."""


@inline
def _times_seen(latest: Numbers, slot: int, document: int) -> int:
    """Count one more use. `latest` has each word's last document, and its uses there."""
    latest[slot, 1] = latest[slot, 1] + 1 if latest[slot, 0] == document else 1
    latest[slot, 0] = document
    return latest[slot, 1]  # type: ignore[no-any-return]


@kernel
def tally(walk: Walk, latest: Numbers, out: Numbers) -> None:
    """For each group and word: its COUNT, the sum of the SQUARES of its counts in documents, and its DOCUMENTS."""
    for line in range(len(walk.starts)):
        document, group = walk.documents[line], walk.groups[line]
        for word in walk.ids[walk.starts[line] : walk.ends[line]]:
            slot = walk.slots[word]
            if slot >= 0:
                times = _times_seen(latest, slot, document)
                out[group, slot, COUNT] += 1
                out[group, slot, SQUARES] += 2 * times - 1
                out[group, slot, DOCUMENTS] += times == 1


@kernel
def collect(
    walk: Walk, latest: Numbers, chances: NDArray[np.float64], most: Numbers, key: np.uint64, cursors: Numbers,
    positions: Numbers, documents: NDArray[np.int32],
) -> None:  # fmt: skip
    """Each word's first `most` uses in a random share of its documents. With no room for them, only count them."""
    for line in range(len(walk.starts)):
        document, group = walk.documents[line], walk.groups[line]
        for position in range(walk.starts[line], walk.ends[line]):
            slot = walk.slots[walk.ids[position]]
            if slot < 0:
                continue
            draw = np.int64(scramble(key, document * len(most) + slot) >> np.uint64(11))
            if draw < chances[group, slot] * 2.0**53 and _times_seen(latest, slot, document) <= most[slot]:
                if len(positions):
                    positions[cursors[slot]], documents[cursors[slot]] = position, document
                cursors[slot] += 1


@kernel
def mean_contexts(
    ids: NDArray[np.int32], positions: Numbers, bounds: Numbers, rows: Rows, window: int, out: Rows
) -> None:
    """For each run of positions, the mean row of the other words within the window. Nearer words weigh more."""
    for run in range(len(bounds) - 1):
        mean, weights = out[run], 0
        for position in positions[bounds[run] : bounds[run + 1]]:
            for step in (-1, 1):
                for distance in range(1, window + 1):
                    at = position + step * distance
                    if at < 0 or ids[at] < 0:
                        break
                    if ids[at] != ids[position]:
                        row, weight = rows[ids[at]], np.float32(window + 1 - distance)
                        weights += window + 1 - distance
                        for i in range(len(mean)):
                            mean[np.uint64(i)] += weight * row[np.uint64(i)]
        share = np.float32(1 / max(weights, 1))
        for i in range(len(mean)):
            mean[np.uint64(i)] *= share


@kernel
def deal_sums(rows: Rows, hand: int, key: np.uint64, order: Numbers, out: Rows) -> None:
    """Each row of `out` gets the sum of a random `hand` of rows: the start of a Fisher-Yates shuffle of `order`."""
    for deal in range(len(out)):
        total = out[deal]
        for card in range(hand):
            bits = scramble(key, deal * hand + card) >> np.uint64(32)
            other = card + np.int64((bits * np.uint64(len(order) - card)) >> np.uint64(32))
            order[card], order[other] = order[other], order[card]
        for card in range(hand):
            row = rows[order[card]]
            for i in range(len(total)):
                total[np.uint64(i)] += row[np.uint64(i)]
