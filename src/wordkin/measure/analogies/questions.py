"""A set of analogy questions, a : a′ :: b : ?, as numbers that point into its distinct words and pairs."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError
from wordkin.measure.candidates import spread

MOST_QUESTIONS = 1_000_000
KINDS = ("semantic", "syntactic")

Pair = tuple[str, ...]
"""A word, and then its answers. The first answer is the one that offsets use."""


@dataclass(frozen=True)
class Category:
    name: str
    kind: str | None
    examples: list[tuple[Pair, Pair]]
    """Questions that were written out."""
    pairs: list[Pair]
    """Pairs of which each is asked with every other as its example."""


class Questions:
    def __init__(self, name: str, categories: Iterable[Category]) -> None:
        self.name = name
        self.categories = [category for category in categories if _size(category)]
        sizes = [_size(category) for category in self.categories]
        if not sizes:
            raise WordkinError(
                f"{name} holds no questions. Write four words on a line, as in: man woman king queen. "
                "Or write at least two pairs, one on a line."
            )
        if sum(sizes) > MOST_QUESTIONS:
            raise WordkinError(
                f"{name} makes {sum(sizes):,} questions, and the limit is {MOST_QUESTIONS:,}. "
                "Split it into smaller categories or files."
            )
        numbers: dict[Pair, int] = {}
        asked = []
        for category in self.categories:
            couples = itertools.chain(category.examples, itertools.permutations(category.pairs, 2))
            asked += [numbers.setdefault(pair, len(numbers)) for couple in couples for pair in couple]
        self.pairs = list(numbers)
        self.example, self.asked = np.array(asked, np.int32).reshape(-1, 2).T
        self.category = np.repeat(np.arange(len(sizes)), sizes)

        words: dict[str, int] = {}
        self._members = np.array([words.setdefault(word, len(words)) for pair in self.pairs for word in pair], np.int32)
        self.words = list(words)
        self._sizes = np.array([len(pair) for pair in self.pairs])
        self._starts = np.cumsum(self._sizes) - self._sizes
        self.source, self.target = self._members[self._starts], self._members[self._starts + 1]

    def __len__(self) -> int:
        return len(self.category)

    def answers(self, pairs: NDArray[np.integer]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Every answer of each of `pairs`: the pair's position in `pairs`, and the word."""
        positions, places = spread(self._starts[pairs] + 1, self._sizes[pairs] - 1)
        return positions, self._members[places]

    def shared_pairs(self) -> NDArray[np.int64]:
        """Each question's two pairs, where good : better and better : good count as the same one."""
        low, high = np.sort([self.source, self.target], axis=0).astype(np.int64)
        keys = low * len(self.words) + high
        return np.column_stack([keys[self.example], keys[self.asked]])


def _size(category: Category) -> int:
    return len(category.examples) + len(category.pairs) * (len(category.pairs) - 1)
