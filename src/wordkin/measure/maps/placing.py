"""Where a further word goes on a finished map. Only its own neighbours have a say."""

import numpy as np

from wordkin.measure.maps.neighbours import Nearest, Points

SPREAD = 10
"""The standard deviation of a map's coordinates, roughly. The unit means nothing."""
DECIMALS = 4

_SHARPNESS = 10  # a neighbour whose cosine is 0.1 lower pulls 1/e as hard
_REACH = 2  # in spacings
_STEPS = 4


def spacing(words: int) -> float:
    """The length on the map of t-SNE's own unit. Left to itself, a t-SNE of more words spreads wider, about so."""
    return float(SPREAD / (0.9 * words**0.35))


def among_neighbours(points: Points, nearest: Nearest) -> Points:
    """For each query, the middle of the thickest knot of its neighbours.

    Their plain mean would put a word with two senses in the empty land between them.
    """
    places, reach = points[nearest.rows], _REACH * spacing(len(points))
    weights = np.exp(_SHARPNESS * (nearest.cosines - nearest.cosines[:, :1]), dtype=np.float64)

    def pulls(at: Points) -> Points:
        return np.asarray(weights / (1 + np.square((places - at[:, None]) / reach).sum(axis=2)))

    crowds = [pulls(places[:, column]).sum(axis=1) for column in range(places.shape[1])]
    at = places[np.arange(len(places)), np.argmax(crowds, axis=0)]
    for _ in range(_STEPS):
        pull = pulls(at)
        at = (places * pull[:, :, None]).sum(axis=1) / pull.sum(axis=1, keepdims=True)
    return np.asarray(at)
