"""Applies merges to one short word in plain Python, which is quicker than a call to compiled code."""

import collections
import functools
import itertools
from collections.abc import Sequence

_NO_RANK = 2**30 - 1  # Python compares numbers below 2^30 fastest
_NO_RANKS = itertools.repeat(_NO_RANK)


class Merges:
    def __init__(self, lefts: Sequence[int] = (), rights: Sequence[int] = (), made: Sequence[int] = ()) -> None:
        """The merge of rank r joins the IDs lefts[r] and rights[r] into made[r]."""
        self.lefts, self.rights, self.made = list(lefts), list(rights), list(made)

    @functools.cached_property
    def _ranks(self) -> dict[int, dict[int, int]]:
        ranks: dict[int, dict[int, int]] = collections.defaultdict(dict)
        for rank, (left, right) in enumerate(zip(self.lefts, self.rights, strict=True)):
            ranks[left][right] = rank
        return ranks

    def add(self, left: int, right: int, made: int) -> None:
        self._ranks[left][right] = len(self.made)
        self.lefts.append(left)
        self.rights.append(right)
        self.made.append(made)

    def apply(self, ids: list[int]) -> list[int]:
        """Keep applying the earliest merge that fits, at its leftmost place."""
        ranks, made = self._ranks, self.made
        ids.append(-1)  # merges with nothing, so the last token needs no case of its own
        bids = list(map(dict.get, map(ranks.__getitem__, ids), ids[1:], _NO_RANKS))
        while (best := min(bids)) != _NO_RANK:
            place = bids.index(best)
            del ids[place], bids[place]
            ids[place] = token = made[best]
            bids[place] = ranks[token].get(ids[place + 1], _NO_RANK)
            if place:
                bids[place - 1] = ranks[ids[place - 1]].get(token, _NO_RANK)
        ids.pop()
        return ids
