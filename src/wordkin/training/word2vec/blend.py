"""Skip-gram and CBOW, each for half of the vector.

Much of what one model gets wrong is its own accident. Two that learn differently seldom share it, so their joined
vectors score well above one model that is trained for as long as both.
"""

import dataclasses
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from wordkin.simd.hashing import draws
from wordkin.text.corpus import Corpus
from wordkin.training.settings import Settings
from wordkin.training.trainer import Rows, Stretch
from wordkin.training.word2vec.plan import Plan
from wordkin.training.word2vec.trainer import Word2VecTrainer

_CBOW_RATE = 2  # times skip-gram's
_CBOW_INPUT_PACE = 8  # for any number of epochs
_CENTRED_ON = 30_000  # words; the rare ones all lean one way, and would draw the mean to them


class BlendTrainer:
    def __init__(self, corpus: Corpus, settings: Settings, plan: Plan, threads: int, holdout: Corpus | None) -> None:
        half, other_seed = settings.dim // 2, int(draws(np.uint64(settings.seed), 1)[0])
        halves = (
            dataclasses.replace(settings, method="skipgram", dim=settings.dim - half),
            dataclasses.replace(settings, method="cbow", dim=half, rate=_CBOW_RATE * settings.rate, seed=other_seed),
        )
        plans = plan, dataclasses.replace(plan, input_pace=_CBOW_INPUT_PACE)
        skipgram, _ = self._members = [
            Word2VecTrainer(corpus, *half, threads, holdout) for half in zip(halves, plans, strict=True)
        ]
        self.settings = dataclasses.replace(settings, epochs=plan.epochs, sample=plan.sample)
        self.engine, self.chunks, self.tokens_subsampled = skipgram.engine, 2 * plan.chunks, skipgram.tokens_subsampled

    @property
    def state(self) -> dict[str, NDArray[np.float32]]:
        return {member.settings.method: member.state["table"] for member in self._members}

    def stretches(self, epoch: int) -> Iterator[Stretch]:
        for member in self._members:
            self.engine = member.engine
            yield from member.stretches(epoch)

    def holdout_stretches(self) -> Iterator[Stretch]:
        for member in self._members:
            self.engine = member.engine
            yield from member.holdout_stretches()

    def check(self, losses: list[float], predictions: int) -> None:
        self._members[0].check(losses, predictions)

    def rows(self) -> Rows:
        return Rows(np.hstack([_centred_units(member.rows().vectors) for member in self._members]), None)


def _centred_units(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Of equal length, so that the cosine of two joined vectors is the mean of the halves' cosines."""
    vectors -= vectors[:_CENTRED_ON].mean(axis=0, dtype=np.float64).astype(np.float32)
    lengths = np.sqrt(2 * np.square(vectors).sum(axis=1, keepdims=True))
    np.divide(vectors, lengths, out=vectors, where=lengths > 0)
    return vectors
