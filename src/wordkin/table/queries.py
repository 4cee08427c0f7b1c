"""Questions about direction: cosines, neighbours, word arithmetic and the odd one out."""

import functools
import math
import operator
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wordkin.errors import WordkinError, counted, listed, note
from wordkin.table.answers import Analogy, Composed, Cosine, Neighbours, OddOneOut
from wordkin.table.contents import Contents
from wordkin.table.expression import format_expression, parse_expression
from wordkin.table.finding import Finder, Found
from wordkin.table.hits import Hit
from wordkin.table.search import Search, cosines
from wordkin.table.words import PackedWords

Item = TypeVar("Item")
Query = str | ArrayLike
Within = int | Iterable[str] | None

_OPERATOR = re.compile(r"\S\s+[-+−–]\s+\S")  # without its spaces, an unknown "e-mail" would become e minus mail


class Aim(NamedTuple):
    name: str
    direction: NDArray[np.float64]
    parts: Sequence[Found] = ()

    @property
    def rows(self) -> set[int]:
        return {row for part in self.parts for row in part.rows}

    @property
    def composed(self) -> tuple[Composed, ...]:
        return tuple([part.composed for part in self.parts if part.composed])

    def cosine(self, other: "Aim") -> float:
        return float(np.float32(self.direction.dot(other.direction)))


class Queries:
    def __init__(self, contents: Contents, finder: Finder) -> None:
        self.contents, self.finder = contents, finder

    def cosine(self, first: Query, second: Query) -> Cosine:
        a, b = self.aim(first), self.aim(second)
        return Cosine(a.name, b.name, a.cosine(b), a.composed + b.composed)

    def nearest(self, queries: Iterable[Query], k: int, within: Within) -> list[Neighbours]:
        aims = [self.aim(query) for query in queries]
        return [
            Neighbours(aim.name, self.hits(ranked, k, aim.rows), aim.composed)
            for aim, ranked in zip(aims, self.ranked(aims, k, within), strict=True)
        ]

    def analogy(self, expression: str, k: int, within: Within) -> Analogy:
        aim = self.sum(expression)
        [ranked] = self.ranked([aim], k, within)
        inputs = tuple(name for part in aim.parts for name in (part.composed and part.composed.pieces) or [part.name])
        return Analogy(aim.name, inputs, self.hits(ranked, k, aim.rows), self.hits(ranked, k, set()), aim.composed)

    def odd_one_out(self, words: Iterable[str]) -> OddOneOut:
        parts = [self.finder.require(word) for word in many(words)]
        if len(parts) < 3:
            raise WordkinError(f"An odd one out takes three words or more, not {len(parts)}.")
        centre = _unit_sum(map(_direction, parts), "The mean of these words")
        scores = cosines(np.array([part.vector for part in parts]), centre[None]).tolist()
        hits = tuple(sorted(map(Hit, [part.name for part in parts], scores), key=operator.attrgetter("score")))
        return OddOneOut(hits[0].word, hits, Aim("", centre, parts).composed)

    def warm_up(self) -> None:
        if isinstance(self.contents.words, PackedWords):
            self.contents.words.build_index()
        self._search.warm_up()

    @functools.cached_property
    def _search(self) -> Search:
        return Search(self.contents.vectors.whole())

    def aim(self, query: Query) -> Aim:
        if isinstance(query, str):
            if _OPERATOR.search(query) and self.finder.row(query) is None:
                return self.sum(query)
            found = self.finder.require(query)
            return Aim(found.name, _direction(found), [found])
        if isinstance(query, int | np.integer):
            raise WordkinError(f'A query is a string or a vector. For the item with this ID, ask for "{query}".')
        dim = self.contents.vectors.shape[1]
        if isinstance(query, list | tuple) and any(isinstance(part, str) for part in query):
            raise WordkinError("For several queries, use nearest_many. For a sum, write it as in: king - man + woman.")
        vector = as_numbers(query, np.float64)
        if vector.shape != (dim,):
            raise WordkinError(
                f"A query is a string or a vector of {counted(dim, 'number')}, not something of shape {vector.shape}. "
                "For several queries, use nearest_many."
            )
        return Aim("the vector", _unit(vector / (np.abs(vector).max() or 1), "The query vector"))

    def sum(self, expression: str) -> Aim:
        terms = parse_expression(expression, lambda word: self.finder.row(word) is not None)
        signed = [(sign, self.finder.require(word)) for sign, word in terms]
        direction = _unit_sum([sign * _direction(part) for sign, part in signed], f"The sum {expression!r}")
        name = format_expression([(sign, part.name) for sign, part in signed])
        return Aim(name, direction, [part for _, part in signed])

    def ranked(self, aims: list[Aim], k: int, within: Within) -> list[list[tuple[int, float]]]:
        """The best rows for each aim, with enough to spare for leaving out its inputs."""
        wanted = at_least_one(k, "k") + max((len(aim.rows) for aim in aims), default=0)
        directions, size = np.array([aim.direction for aim in aims]), len(self.contents.words)
        if not isinstance(within, Iterable):
            rows = self.contents.trained_rows if within is None else min(size, at_least_one(within, "within"))
            return self._search.best(directions, wanted, rows)
        chosen = sorted(known_rows(self.finder, within))
        found = Search(self.contents.vectors.rows(chosen)).best(directions, wanted, len(chosen))
        return [[(chosen[row], score) for row, score in ranked] for ranked in found]

    def hits(self, ranked: list[tuple[int, float]], k: int, excluded: set[int]) -> tuple[Hit, ...]:
        words = self.contents.words
        return tuple([Hit(words[row], score) for row, score in ranked if row not in excluded][:k])

    def scores(self, aim: Aim, words: Sequence[str]) -> NDArray[np.float64]:
        """The cosine of each of these very words, or NaN where there is no such row."""
        rows = [self.contents.words.find(word) for word in words]
        vectors = self.contents.vectors.rows([row or 0 for row in rows])
        found = cosines(vectors, aim.direction[None]).astype(np.float64)
        return np.where([row is not None for row in rows], found, np.nan)


def known_rows(finder: Finder, words: Iterable[str]) -> list[int]:
    """The rows of a word list, each once and in its order. Words without a row are reported."""
    rows = {word: finder.row(word) for word in many(words)}
    missing = [repr(word) for word, row in rows.items() if row is None]
    if len(missing) == len(rows):
        raise WordkinError(f"None of the listed words is in the table: {listed(missing) or 'the list is empty'}.")
    if missing:
        note(f"Left out {counted(len(missing), 'listed word')} that the table lacks: {listed(missing)}.")
    return list(dict.fromkeys(row for row in rows.values() if row is not None))


def many(words: Iterable[Item]) -> Iterable[Item]:
    if isinstance(words, str):
        raise WordkinError(f"Expected a list of words, not the single string {words!r:.60}.")
    return words


def at_least_one(number: int, name: str) -> int:
    if isinstance(number, bool) or not hasattr(number, "__index__") or number < 1:
        raise WordkinError(f"{name} must be a whole number, 1 or more, not {number!r}.")
    return operator.index(number)


def as_numbers(values: ArrayLike, dtype: type[np.floating[Any]]) -> NDArray[Any]:
    """A finite copy."""
    try:
        with np.errstate(over="ignore"):
            numbers = np.asarray(values).astype(dtype, order="C")
    except (ValueError, TypeError) as error:
        raise WordkinError(f"Vectors must be numbers, in rows of equal length ({error}).") from error
    if numbers.size and not (np.isfinite(numbers.min()) and np.isfinite(numbers.max())):
        raise WordkinError("The vectors hold NaN or infinite values. Remove those rows or replace the values.")
    return numbers


def _direction(found: Found) -> NDArray[np.float64]:
    return _unit(found.vector.astype(np.float64), f"The vector of {found.name!r}")


def _unit_sum(directions: Iterable[NDArray[np.float64]], name: str) -> NDArray[np.float64]:
    """What is left when they cancel is rounding, and counts as zero."""
    total = functools.reduce(np.add, directions)
    return _unit(total * (np.abs(total).max() > 1e-6), name)


def _unit(vector: NDArray[np.float64], name: str) -> NDArray[np.float64]:
    """Its numbers must lie within float32's range, so that their squares neither overflow nor vanish."""
    if not (length := math.sqrt(vector.dot(vector))) > 0:
        raise WordkinError(f"{name} is zero, so it has no direction and no neighbours.")
    return vector / length
