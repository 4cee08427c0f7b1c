"""The choices that follow from the corpus: epochs, round size, and each word's pace. None follows the machine."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError
from wordkin.text.corpus import Corpus
from wordkin.training.settings import Settings
from wordkin.training.trainer import epochs_for
from wordkin.training.word2vec.sampling import keep_chances, portable_power

_USUAL_SAMPLES = {"skipgram": 0.001, "cbow": 0.001, "subword": 0.0001, "blend": 0.0001}
_TOKENS_IN_CHUNK = 128  # after subsampling
_ENOUGH_UPDATES = 15_000
_ENOUGH_SHARE = 0.00025  # of all updates, so that a larger corpus still trains every word further
_ORDINARY_UPDATES = 1500  # a row trained this often moves at the stated rate
_PACE_EXPONENT = 0.25
_PACE_LIMITS = (0.1, 4.0)
_EXCHANGES = 400
_FEWEST_CHUNKS_IN_SHARD = 16


@dataclass(frozen=True)
class Plan:
    epochs: int
    sample: float
    keep: NDArray[np.float64]
    """The chance that subsampling keeps each word."""
    learn: NDArray[np.float64]
    """The share of each word's gradients that is computed. The few hundred commonest words make up half of the
    text and have far more than they need; they still serve as context for the others every time."""
    updates: NDArray[np.float64]
    """How often the whole run is expected to change each word."""
    window: int
    """The stated window, unless every line is shorter."""
    span: int
    """Corpus positions in a chunk."""
    chunks: int
    """Chunks in an epoch."""
    chunks_in_round: int
    shards: int
    exchanges: int
    """Between shards, in the whole run, unless the corpus is too small for so many."""
    input_pace: float
    """How many times as fast as its output row a word's input row moves."""

    @property
    def rounds(self) -> float:
        return self.epochs * self.chunks / self.chunks_in_round

    def exchanges_at(self, epoch: int, chunks: int) -> list[int]:
        """How many of an epoch's `chunks` are done at its start and at each exchange.

        Exchange k comes when the square of k's share of the run is done: rows move fastest at first, while the
        rate is high.
        """
        first, last = math.sqrt(epoch), math.sqrt(epoch + 1)
        count = math.ceil(self.exchanges * (last - first) / math.sqrt(self.epochs))
        count = min(count, self.chunks // self.shards // 2)  # which every shard has
        roots = (first + (last - first) * k / count for k in range(count))
        done = (max(round((root * root - epoch) * (chunks - count)), 0) for root in roots)
        return [*(each + k for k, each in enumerate(done)), chunks]  # at least one chunk lies between any two


def make_plan(corpus: Corpus, settings: Settings) -> Plan:
    # In a tiny vocabulary every word is frequent, and the usual threshold would throw most of the text away.
    usual = max(_USUAL_SAMPLES[settings.method], 1 / len(corpus.words))
    sample = usual if settings.sample is None else settings.sample
    epochs = settings.epochs or epochs_for(corpus.account.tokens_kept, settings.method)
    keep = keep_chances(corpus.counts, sample)
    kept, positions = keep * corpus.counts, len(corpus.ids)
    kept_tokens = math.fsum(kept)
    if kept_tokens * epochs < len(corpus.words):
        raise WordkinError(f"--sample {sample:g} keeps too few words to train on. Raise it, or leave it out.")
    enough = max(_ENOUGH_UPDATES, _ENOUGH_SHARE * kept_tokens * epochs)
    learn = np.minimum(enough / (kept * epochs), 1)
    span = int(min(_TOKENS_IN_CHUNK * min(positions / kept_tokens, 8), max(positions / 64, 16)))
    chunks = -(-positions // span)
    shards = settings.shards
    in_shard = chunks // shards
    if shards > 1 and in_shard < _FEWEST_CHUNKS_IN_SHARD:
        most = max(chunks // _FEWEST_CHUNKS_IN_SHARD, 1)
        raise WordkinError(f"The corpus is too small for --shards {shards}. Give at most {most}, or leave it out.")
    return Plan(
        epochs=epochs,
        sample=sample,
        keep=keep,
        learn=learn,
        updates=kept * learn * epochs,
        window=max(min(settings.window, corpus.longest_line - 1), 1),
        span=span,
        chunks=chunks,
        # Gradients in one round are blind to each other, so a round must be a small part of the corpus.
        chunks_in_round=max(min(in_shard // 128, 32), min(in_shard // 4096, 512), 1),
        shards=shards,
        exchanges=_EXCHANGES,
        input_pace=_cbow_input_pace(epochs) if settings.method == "cbow" else 1,
    )


def paces(updates: NDArray[np.float64]) -> NDArray[np.float32]:
    """Each row's multiple of the rate. A rare word must get there in a few steps, while a frequent one only
    gathers noise from long ones: AdaGrad's effect, known in advance from the counts."""
    return np.clip(portable_power(_ORDINARY_UPDATES / updates, _PACE_EXPONENT), *_PACE_LIMITS)


def _cbow_input_pace(epochs: int) -> float:
    """A word gets only its share of a window's gradient, so in few epochs the outputs' rate is too slow for it.
    In many, a faster one would only fit a small corpus's accidents."""
    return min(max(20 / epochs, 1), 4)
