"""A text as a model's tokens, and which of them a span of characters covers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Span = tuple[int, int]
"""Characters `text[start:end]`."""


@dataclass(frozen=True)
class Pieces:
    text: str
    ids: Ints
    offsets: Ints
    """Each token's start and end in the text, with shape (tokens, 2)."""
    lead: int = 0
    """How many tokens at the start, such as [CLS], are not the text's own. Every window repeats them."""
    trail: int = 0
    """The same at the end."""

    @property
    def own(self) -> range:
        return range(self.lead, len(self.ids) - self.trail)

    def covering(self, spans: Sequence[Span]) -> Ints:
        """For each span, the first token that overlaps it and the one past the last. They are equal if none does."""
        starts, ends = self.offsets[self.own.start : self.own.stop].T
        wanted = np.array([self._trimmed(*span) for span in spans], np.int64).reshape(-1, 2)
        first = np.searchsorted(np.maximum.accumulate(ends), wanted[:, 0], side="right")
        past = np.searchsorted(np.maximum.accumulate(starts), wanted[:, 1], side="left")
        return np.stack([first, np.maximum(first, past)], axis=1, dtype=np.int64) + np.int64(self.lead)

    def _trimmed(self, start: int, end: int) -> Span:
        """Some tokenizers count a space as part of the next word, which a span that ends in one must not take in."""
        part = self.text[start:end]
        return (start + len(part) - len(part.lstrip()), start + len(part.rstrip())) if part.strip() else (start, end)


class Tokenizer(Protocol):
    unknown: int | None
    """The ID that stands for whatever the model has no token for."""

    def split(self, texts: Sequence[str], prompt: str = "") -> list[Pieces]:
        """Each text in full. A prompt's tokens go before it, and count as `lead`."""

    def name(self, token: int) -> str:
        """How the token with this ID is written."""
