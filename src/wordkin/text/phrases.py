"""The phrases that a model was trained with, and how they apply to a query."""

import functools
import json
from collections.abc import Sequence
from dataclasses import dataclass

JOINER = "_"

Pair = tuple[str, str]


@dataclass(frozen=True)
class Phrases:
    text: str
    """JSON: for each pass, the pairs that it joins, most frequent first. Parsed only when a query needs it."""

    @classmethod
    def of(cls, passes: Sequence[Sequence[Pair]]) -> "Phrases":
        return cls(json.dumps(passes, ensure_ascii=False, separators=(",", ":")))

    @functools.cached_property
    def passes(self) -> list[dict[Pair, str]]:
        return [{(left, right): left + JOINER + right for left, right in pairs} for pairs in json.loads(self.text)]

    def all(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(phrase for pairs in self.passes for phrase in pairs.values()))

    def join(self, words: list[str]) -> list[str]:
        """From the left, as in the training text."""
        for pairs in self.passes if len(words) > 1 else ():
            joined: list[str] = []
            free = False  # whether the last word may still start a phrase
            for word in words:
                if free := not (free and (joined[-1], word) in pairs):
                    joined.append(word)
                else:
                    joined[-1] = pairs[joined[-1], word]
            words = joined
        return words
