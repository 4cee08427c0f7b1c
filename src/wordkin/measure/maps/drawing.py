"""The numbers of one map, the measuring of its distortion, and the cache that keeps them."""

from typing import Any, NamedTuple

import numpy as np
import xxhash
from numpy.typing import NDArray

from wordkin.cache import Entry
from wordkin.measure.maps.neighbours import Nearest, Points, Vectors, nearest_others, other_than_itself, units
from wordkin.measure.similarity.spearman import spearman
from wordkin.table.matrix import spans

_METHOD = 3  # raise this whenever the same vectors would give other numbers
_NEIGHBOURS = 10
_PAIRS = 20_000
_FEW = 500  # points, whose every distance takes less time than importing SciPy


class Drawing(NamedTuple):
    points: Points
    neighbours: NDArray[np.int32]
    cosines: NDArray[np.float32]
    kept: NDArray[np.bool_]
    """Whether each true neighbour is also among as many nearest points."""
    correlation: float


def measured(vectors: Vectors, points: Points, nearest: Nearest | None = None) -> Drawing:
    # Among a dozen words, any picture would keep nearly all of ten neighbours.
    k = min(_NEIGHBOURS, (len(points) + 1) // 3)
    true, close = (nearest or nearest_others(vectors, k)).first(k), _closest(points, k + 1)
    close = close[other_than_itself(close)].reshape(len(points), k)
    kept = np.asarray((true.rows[:, :, None] == close[:, None, :]).any(axis=2))
    return Drawing(points, *true, kept, _correlation(vectors, points))


def _closest(points: Points, k: int) -> NDArray[Any]:
    if len(points) <= _FEW:
        return np.argsort(np.square(points[:, None] - points).sum(axis=2), axis=1, kind="stable")[:, :k]
    from scipy.spatial import KDTree

    return np.asarray(KDTree(points).query(points, range(1, k + 1))[1])


def _correlation(vectors: Vectors, points: Points) -> float:
    """Spearman's, between cosine and closeness on the map, over all pairs or a fixed sample of them."""
    if (size := len(points)) < 3:
        return np.nan
    if size * (size - 1) // 2 <= _PAIRS:
        left, right = np.triu_indices(size, 1)
    else:
        random = np.random.default_rng(0)
        left = random.integers(size, size=_PAIRS)
        right = (left + random.integers(1, size, size=_PAIRS)) % size
    parts = spans(len(left), vectors.shape[1])
    cosines = [np.einsum("ij,ij->i", units(vectors[left[part]]), units(vectors[right[part]])) for part in parts]
    with np.errstate(invalid="ignore", divide="ignore"):  # equal cosines have no ranking
        return spearman(np.concatenate(cosines).round(6), -np.hypot(*(points[left] - points[right]).T))[0]


class Cached:
    """The place in the cache for the map of these vectors. It holds no words, and a map can do without it."""

    def __init__(self, vectors: Vectors, seed: int) -> None:
        digest = xxhash.xxh3_128(f"{_METHOD} {seed} {vectors.shape}".encode())
        digest.update(np.ascontiguousarray(vectors).data)
        self._entry = Entry("maps", f"{digest.hexdigest()}.map")

    def read(self) -> Drawing | None:
        return Drawing(**kept[0], correlation=kept[1]) if (kept := self._entry.read()) else None

    def write(self, drawing: Drawing) -> None:
        arrays = drawing._asdict()
        self._entry.write(arrays, float(arrays.pop("correlation")), what="The map")
