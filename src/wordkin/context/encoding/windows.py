"""Covering a text of any length with windows that a model can read."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wordkin.context.encoding.pieces import Ints, Pieces


class Window(NamedTuple):
    ids: Ints
    rows: Ints
    """The tokens whose vectors are taken from this window."""
    places: Ints
    """Where each of those stands among the text's wanted tokens."""


def windows_of(pieces: Pieces, wanted: Ints, size: int, causal: bool) -> list[Window]:
    """The windows that hold the wanted tokens, which ascend. Special tokens are in every window."""
    own = pieces.own
    if len(pieces.ids) <= size:
        windows = [Window(pieces.ids, wanted, np.arange(len(wanted)))]
    else:
        windows = []
        before, after = (int(place) for place in np.searchsorted(wanted, [own.start, own.stop]))
        lead, body, trail = np.split(pieces.ids, [own.start, own.stop])
        for read, served in _stretches(len(own), size - len(lead) - len(trail), causal):
            first, past = np.searchsorted(wanted, [own.start + served.start, own.start + served.stop])
            rows = [wanted[:before], wanted[first:past] - read.start, wanted[after:] - len(own) + len(read)]
            places = np.r_[:before, first:past, after : len(wanted)]
            ids = np.concatenate([lead, body[read.start : read.stop], trail])
            windows.append(Window(ids, np.concatenate(rows), places))
    needed = [window for window in windows if len(window.rows)]
    return [window._replace(ids=window.ids[: window.rows[-1] + 1]) for window in needed] if causal else needed


def _stretches(length: int, room: int, causal: bool) -> Iterator[tuple[range, range]]:
    """The tokens that each window reads, and those that it serves: the ones with the most context there."""
    if causal:
        overlap = room // 2
        starts = list(range(0, length - overlap, room - overlap))
        borders = [start + overlap for start in starts[1:]]
    else:
        overlap = room // 4
        count = -(-(length - overlap) // (room - overlap))
        room = overlap - (-(length - overlap) // count)  # equal windows, and no longer than they need be
        starts = [(length - room) * number // (count - 1) for number in range(count)]
        borders = [(earlier + room + later) // 2 for earlier, later in itertools.pairwise(starts)]
    for start, (first, past) in zip(starts, itertools.pairwise([0, *borders, length]), strict=True):
        yield range(start, min(start + room, length)), range(first, past)
