"""Applies merges to one short word in plain Python, which needs no compiler to be loaded."""

import itertools
import sys
from collections.abc import Mapping, Sequence

_NO_RANK = sys.maxsize


def merge_word(ids: list[int], ranks: Mapping[tuple[int, int], int], made: Sequence[int]) -> list[int]:
    """Keep applying the earliest merge that fits, at its leftmost place. Merge r makes the ID made[r]."""
    rank_of = ranks.get
    bids = [*map(rank_of, itertools.pairwise(ids), itertools.repeat(_NO_RANK)), _NO_RANK]
    while (best := min(bids)) != _NO_RANK:
        place = bids.index(best)
        del ids[place], bids[place]
        ids[place] = token = made[best]
        if place:
            bids[place - 1] = rank_of((ids[place - 1], token), _NO_RANK)
        if place + 1 < len(ids):
            bids[place] = rank_of((token, ids[place + 1]), _NO_RANK)
    return ids
