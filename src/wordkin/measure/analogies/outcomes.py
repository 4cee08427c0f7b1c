"""What happened to each question."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordkin.measure.analogies.matching import Match
from wordkin.measure.candidates import UNKNOWN


class Outcomes:
    """Arrays run over the questions that were asked, and are keyed by method."""

    def __init__(self, match: Match, chosen: NDArray[np.intp]) -> None:
        self.match, self.chosen = match, chosen
        self.rows: dict[str, NDArray[np.int32]] = {}
        self.right: dict[str, NDArray[np.bool_]] = {}
        self.ranks: dict[str, NDArray[np.float64]] = {}
        self._words, (self._owners, self._answers) = match.words(chosen), match.answers(chosen)

    def record(self, method: str, rows: NDArray[np.int32], backwards: bool = False) -> None:
        """A negative row means that the method gave no answer."""
        self.rows[method] = rows
        labels = self._labels(method)
        hits = self._answers == labels[self._owners]
        self.right[method] = labels == self._words[2] if backwards else self._any_answer(hits)

    def record_ranks(self, method: str, ranks: NDArray[np.float64]) -> None:
        """Ties count against the right answer, unless it was the one returned."""
        self.ranks[method] = np.where(self.right[method], 1, np.maximum(ranks, 2))
        self.right[f"{method}_top10"] = self.ranks[method] <= 10

    @functools.cached_property
    def returned(self) -> NDArray[np.intp]:
        """What 3CosAdd gives with inputs allowed: 0 for a right answer, then b, a′, a and any other word."""
        a, a2, b, _ = self._words == self._labels("add_allowed")
        return np.select([self.right["add_allowed"], b, a2, a], [0, 1, 2, 3], 4)

    def impossible(self) -> NDArray[np.bool_]:
        """Questions whose right answers are all among their inputs."""
        return ~self._any_answer((self._answers != self._words[:3, self._owners]).all(axis=0))

    def records(self) -> Iterator[dict[str, Any]]:
        """One for every question of the set, in its order."""
        questions, words = self.match.questions, self.match.candidates.words
        missing = {questions.words[word] for word in np.flatnonzero(self.match.labels == UNKNOWN)}
        columns: dict[str, list[Any]] = {}
        for method, rows in self.rows.items():
            columns[method] = [words[row] if row >= 0 else None for row in rows.tolist()]
            columns[f"{method}_right"] = self.right[method].tolist()
            if method in self.ranks:
                columns[f"{method}_rank"] = [int(r) if r < np.inf else None for r in self.ranks[method].tolist()]
        results, asked, blank = zip(*columns.values(), strict=True), set(self.chosen.tolist()), [None] * len(columns)
        numbers = zip(questions.category.tolist(), questions.example.tolist(), questions.asked.tolist(), strict=True)
        for number, (category, example, pair) in enumerate(numbers):
            (a, a2, *_), (b, *answers) = questions.pairs[example], questions.pairs[pair]
            yield {
                "category": questions.categories[category].name,
                "kind": questions.categories[category].kind,
                "a": a,
                "a_prime": a2,
                "b": b,
                "expected": "/".join(answers),
                "answered": number in asked,
                "unknown": "/".join(word for word in dict.fromkeys((a, a2, b, *answers)) if word in missing),
                **dict(zip(columns, next(results) if number in asked else blank, strict=True)),
            }

    def _labels(self, method: str) -> NDArray[np.int32]:
        return np.where(self.rows[method] >= 0, self.match.candidates.labels[self.rows[method]], UNKNOWN)

    def _any_answer(self, marks: NDArray[np.bool_]) -> NDArray[np.bool_]:
        return np.bincount(self._owners[marks], minlength=len(self.chosen)) > 0
