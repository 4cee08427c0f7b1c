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


def on_one_document(corpus: Concordance, pair: Sequence[Company]) -> Reliance | None:
    """For the document whose loss costs most, among those that give most. None if there is only one."""
    if corpus.index.about["documents"] < 2:
        return None
    shared = _shared([company.tally for company in pair])
    candidates = set()
    for company in pair:
        given = np.bincount(company.documents, company.credits(shared))
        candidates |= set(np.argsort(-given, kind="stable")[:_CANDIDATES].tolist())
    tried = (_without(corpus, pair, [one.documents == document for one in pair]) for document in sorted(candidates))
    return max(filter(None, tried), key=lambda reliance: reliance.loss, default=None)


def on_boilerplate(corpus: Concordance, pair: Sequence[Company]) -> Reliance | None:
    """With each repeated run of words counted once. None if nothing is repeated."""
    return _without(corpus, pair, [company.repeats for company in pair])


def _without(corpus: Concordance, pair: Sequence[Company], dropped: Sequence[Mask]) -> Reliance | None:
    shared = _shared([company.tally for company in pair])
    if not shared.any() or not any(mask.any() for mask in dropped):
        return None
    left = _shared([company.tally_of(~mask) for company, mask in zip(pair, dropped, strict=True)])
    loss = max(0.0, 1 - float(left.sum() / shared.sum()))
    positions = np.concatenate([company.positions[mask] for company, mask in zip(pair, dropped, strict=True)])
    credits = np.concatenate([company.credits(shared)[mask] for company, mask in zip(pair, dropped, strict=True)])
    example = corpus.excerpt([int(positions[credits.argmax()])])
    return Reliance(loss, loss >= DECISIVE, tuple(int(mask.sum()) for mask in dropped), example)


def _shared(tallies: Sequence[Tally]) -> Floats:
    """Its sum is the overlap."""
    first, second = tallies
    return np.minimum(first.weights(), second.weights())
