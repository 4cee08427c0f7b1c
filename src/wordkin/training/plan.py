"""The choices that follow from the corpus: epochs, round size, and each word's pace. None follows the machine."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordkin.text.corpus import Corpus
from wordkin.training.sampling import keep_chances, portable_power
from wordkin.training.settings import Settings

_RATES = {"skipgram": 0.025, "cbow": 0.075}
_TOKENS_IN_CHUNK = 128  # after subsampling
_ENOUGH_UPDATES = 15_000
_ENOUGH_SHARE = 0.00025  # of all updates, so that a larger corpus still trains every word further
_ORDINARY_UPDATES = 1500  # a word trained this often moves at the stated rate
_PACE_EXPONENT = 0.25
_PACE_LIMITS = (0.1, 4.0)


@dataclass(frozen=True)
class Plan:
    epochs: int
    sample: float
    rate: float
    keep: NDArray[np.float64]
    """The chance that subsampling keeps each word."""
    kept_counts: NDArray[np.float64]
    """How often an epoch is expected to meet each word."""
    learn: NDArray[np.float64]
    """The share of each word's gradients that is computed. The few hundred commonest words make up half of the
    text and have far more than they need; they still serve as context for the others every time."""
    window: int
    """The stated window, unless every line is shorter."""
    span: int
    """Corpus positions in a chunk."""
    chunks: int
    """Chunks in an epoch."""
    chunks_in_round: int

    def paces(self) -> NDArray[np.float32]:
        """Each word's multiple of the rate. A rare word must get there in a few steps, while a frequent one
        only gathers noise from long ones: AdaGrad's effect, known in advance from the counts."""
        paces = portable_power(_ORDINARY_UPDATES / (self.kept_counts * self.learn * self.epochs), _PACE_EXPONENT)
        return np.clip(paces, *_PACE_LIMITS)

    def busy_words(self) -> NDArray[np.int64]:
        """The words that an average round meets."""
        return np.flatnonzero(self.kept_counts * self.learn * self.chunks_in_round >= self.chunks)


def make_plan(corpus: Corpus, settings: Settings) -> Plan:
    tokens = corpus.account.tokens_kept
    # In a tiny vocabulary every word is frequent, and the usual threshold would throw most of the text away.
    sample = max(0.001, 1 / len(corpus.words)) if settings.sample is None else settings.sample
    keep = keep_chances(corpus.counts, sample)
    kept_counts = keep * corpus.counts
    kept_share = math.fsum(kept_counts) / len(corpus.ids)
    span = int(min(_TOKENS_IN_CHUNK / kept_share, 8 * _TOKENS_IN_CHUNK, max(len(corpus.ids) / 64, 16)))
    chunks = -(-len(corpus.ids) // span)
    epochs = settings.epochs or min(max(round(5 * math.sqrt(10_000_000 / tokens)), 5), 200)
    enough = max(_ENOUGH_UPDATES / epochs, _ENOUGH_SHARE * kept_share * len(corpus.ids))
    return Plan(
        epochs=epochs,
        sample=sample,
        rate=settings.rate or _RATES[settings.method],
        keep=keep,
        kept_counts=kept_counts,
        learn=np.minimum(enough / kept_counts, 1),
        window=max(min(settings.window, corpus.longest_line - 1), 1),
        span=span,
        chunks=chunks,
        # Gradients in one round are blind to each other, so a round must be a small part of the corpus.
        chunks_in_round=max(min(chunks // 128, 32), min(chunks // 4096, 512), 1),
    )
