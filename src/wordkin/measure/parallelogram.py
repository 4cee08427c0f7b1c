"""An analogy as a picture that does not flatter it.

Three points always lie in one plane, so the inputs and their sum are drawn exactly. The answers lie off that plane:
each is drawn as its shadow, and says how far off it is.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError
from wordkin.results import Grid, Layout, Result
from wordkin.table.expression import parse_expression
from wordkin.table.table import Table

_FLAT = 1e-6


@dataclass(frozen=True)
class Point:
    word: str
    x: float
    y: float
    off_plane: float
    from_sum: float
    """The true distance, in all dimensions."""


@dataclass(frozen=True, repr=False)
class Parallelogram(Result):
    """For "king - man + woman" the corners are man, king, the sum and woman. Every word's vector has length 1."""

    corners: tuple[Point, ...]
    answers: tuple[Point, ...]

    def layout(self) -> Layout:
        rows = [(one.word, one.x, one.y, one.off_plane, one.from_sum) for one in self.corners + self.answers]
        return [Grid(rows, ("word", "x", "y", "off the plane", "from the sum"))]


def parallelogram(table: Table, expression: str, answers: Iterable[str] = ()) -> Parallelogram:
    """Lay out "b - a + c" and some `answers`, with a at the origin and b along the x axis."""
    terms = parse_expression(expression, table.__contains__)
    if sorted(sign for sign, _ in terms) != [-1, 1, 1]:
        raise WordkinError("A parallelogram takes two words added and one taken away, as in: king - man + woman.")
    names = [word for _, word in sorted(terms, key=lambda term: term[0])]
    origin, start, end = (_unit(table, word) for word in names)
    total = start - origin + end
    axes, sides = np.linalg.qr(np.stack([start - origin, end - origin], axis=1))
    if len(sides) < 2 or np.abs(np.diag(sides)).min() < _FLAT:
        raise WordkinError("These three words do not span a plane, so there is no parallelogram to draw.")
    axes = axes * np.sign(np.diag(sides))

    def point(word: str, vector: NDArray[np.float64]) -> Point:
        x, y = place = (vector - origin) @ axes
        off_plane, from_sum = np.linalg.norm([vector - origin - axes @ place, vector - total], axis=1)
        return Point(word, float(x), float(y), float(off_plane), float(from_sum))

    corners = point(names[0], origin), point(names[1], start), point("the sum", total), point(names[2], end)
    # An answer is spelled as in the table, where a tokenizer's Queen is not the ĠQueen that typing it would mean.
    shadows = (point(word, _unit(table, word, table.contents.words.find(word))) for word in answers)
    return Parallelogram(corners, tuple(shadows))


def _unit(table: Table, word: str, row: int | None = None) -> NDArray[np.float64]:
    vector = (table[word] if row is None else table.contents.vectors.rows([row])[0]).astype(np.float64)
    if not vector.any():
        raise WordkinError(f"The vector of {word!r} is zero, so it has no direction.")
    return np.asarray(vector / np.linalg.norm(vector))
