"""A set of analogy questions, a : a′ :: b : ?, as numbers that point into its distinct words and pairs."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError
from wordkin.measure.candidates import spread
from wordkin.measure.lists import Numbers, distinct, numbered

MOST_QUESTIONS = 1_000_000
KINDS = ("semantic", "syntactic")

Pair = tuple[str, ...]
"""A word, and then its answers. The first answer is the one that offsets use."""


@dataclass(frozen=True)
class Category:
    name: str
    kind: str | None
    pairs: list[Pair]
    """The other fields point into these, which the categories of one file share."""
    written: Numbers
    """For each question that was written out: its example, and the pair that it asks for."""
    crossed: Numbers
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
            others = np.argwhere(~np.eye(len(category.crossed), dtype=bool))
            used, places = distinct(np.append(category.written, category.crossed[others]))
            own = [numbers.setdefault(category.pairs[pair], len(numbers)) for pair in used.tolist()]
            asked.append(np.array(own, np.int32)[places])
        self.pairs = list(numbers)
        self.example, self.asked = np.concatenate(asked).reshape(-1, 2).T
        self.category = np.repeat(np.arange(len(sizes)), sizes)

        self.words, self._members = numbered(word for pair in self.pairs for word in pair)
        self._sizes = np.array([len(pair) for pair in self.pairs])
        self._starts = np.cumsum(self._sizes) - self._sizes
        self.source, self.target = self._members[self._starts], self._members[self._starts + 1]

    def __len__(self) -> int:
        return len(self.category)

    def answers(self, pairs: NDArray[np.integer]) -> tuple[NDArray[np.int32], Numbers]:
        """Every answer of each of `pairs`: the pair's position in `pairs`, and the word."""
        positions, places = spread(self._starts[pairs] + 1, self._sizes[pairs] - 1)
        return positions, self._members[places]

    def shared_pairs(self, chosen: Numbers) -> NDArray[np.int64]:
        """Each chosen question's two pairs, where good : better and better : good count as the same one."""
        low, high = np.sort([self.source, self.target], axis=0).astype(np.int64)
        keys = low * len(self.words) + high
        return np.column_stack([keys[self.example[chosen]], keys[self.asked[chosen]]])


def _size(category: Category) -> int:
    return len(category.written) + len(category.crossed) * (len(category.crossed) - 1)
