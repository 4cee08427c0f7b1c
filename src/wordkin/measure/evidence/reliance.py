"""Whether the company that two words share would outlast the loss of one document, or of repeated text."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordkin.measure.concordance.concordance import Concordance
from wordkin.measure.concordance.excerpts import Excerpt
from wordkin.measure.evidence.company import Company, Floats, Mask, Tally

DECISIVE = 0.5
_CANDIDATES = 2  # documents tried for each word


@dataclass(frozen=True)
class Reliance:
    """What happens when some text is left out."""

    loss: float
    """The share of the two words' overlap that goes with it."""
    decisive: bool
    occurrences: tuple[int, ...]
    """Of each word, in that text."""
    example: Excerpt


class Overlap:
    """What two words' company has in common: for each context word, the smaller of its two weights."""

    def __init__(self, corpus: Concordance, pair: Sequence[Company]) -> None:
        self._corpus, self._pair = corpus, pair
        self._shared = _shared([company.tally for company in pair])
        self._credits = [company.credits(self._shared) for company in pair]

    def on_one_document(self) -> Reliance | None:
        """For the document whose loss costs most, among those that give most. None if there is only one."""
        if self._corpus.index.about["documents"] < 2:
            return None
        candidates = set()
        for company, credits in zip(self._pair, self._credits, strict=True):
            documents, which = np.unique(company.documents, return_inverse=True)
            candidates |= set(documents[np.argsort(-np.bincount(which, credits), kind="stable")[:_CANDIDATES]].tolist())
        tried = (self._without([one.documents == document for one in self._pair]) for document in sorted(candidates))
        return max(filter(None, tried), key=lambda reliance: reliance.loss, default=None)

    def on_boilerplate(self) -> Reliance | None:
        """With each repeated run of words counted once. None if nothing is repeated."""
        return self._without([company.repeats for company in self._pair])

    def _without(self, dropped: Sequence[Mask]) -> Reliance | None:
        if not self._shared.any() or not any(mask.any() for mask in dropped):
            return None
        left = _shared([company.tally_without(mask) for company, mask in zip(self._pair, dropped, strict=True)])
        loss = max(0.0, 1 - float(left.sum() / self._shared.sum()))
        gone = np.concatenate(dropped)
        positions = np.concatenate([company.positions for company in self._pair])[gone]
        example = self._corpus.excerpt([int(positions[np.concatenate(self._credits)[gone].argmax()])])
        return Reliance(loss, loss >= DECISIVE, tuple(int(mask.sum()) for mask in dropped), example)


def _shared(tallies: Sequence[Tally]) -> Floats:
    first, second = tallies
    return np.minimum(first.weights(), second.weights())
