"""Sets skip-gram, CBOW and subword up on the round engine."""

import dataclasses
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError, counted, note
from wordkin.machine import require_memory
from wordkin.scratch import Mapped
from wordkin.simd.hashing import draws, fill_uniform
from wordkin.simd.rows import TILE_COLUMNS
from wordkin.text.corpus import Corpus
from wordkin.training.continuing import Earlier
from wordkin.training.engine.rounds import Engine, shuffled_stretches
from wordkin.training.engine.update import MOST_THREADS, Gradients, Weights, row_stride
from wordkin.training.epochs import diverged
from wordkin.training.settings import Settings
from wordkin.training.trainer import Rows, Runner, Stretch
from wordkin.training.word2vec.cbow import Cbow
from wordkin.training.word2vec.negatives import BLOCK, negative_entries, new_workspace
from wordkin.training.word2vec.ngrams import Ngrams
from wordkin.training.word2vec.plan import Plan, paces
from wordkin.training.word2vec.sampling import Sampler, chance_table, noise_table, noise_weights
from wordkin.training.word2vec.skipgram import SkipGram
from wordkin.training.word2vec.subword import Subword, compose_all, most_members_in_chunk

_START_SPREAD = 3.0  # input rows start within ± this / dim; word2vec's 0.5 spends the first rounds just growing
_MEAN_FOLLOWS = 0.3  # how much of its distance the negatives' running mean covers in one of the first rounds


class Word2VecTrainer:
    """The table's rows are the words' inputs, their outputs, the negatives' running mean, then any n-grams."""

    def __init__(
        self,
        corpus: Corpus,
        settings: Settings,
        plan: Plan,
        threads: int,
        holdout: Corpus | None = None,
        earlier: Earlier | None = None,
    ) -> None:
        self.settings = dataclasses.replace(settings, epochs=plan.epochs, sample=plan.sample)
        self.chunks = plan.chunks
        self.tokens_subsampled = round(math.fsum((1 - plan.keep) * corpus.counts))
        self._corpus, self._holdout, self._plan, self._words = corpus, holdout, plan, len(corpus.words)
        self._ngrams = None
        if settings.method == "subword":
            self._ngrams = Ngrams.of(corpus.words, settings, plan.updates, row_stride(settings.dim))
        past_counts = np.zeros(self._words) if earlier is None else earlier.counts_of(corpus.words)
        self._new_words = int(np.count_nonzero(past_counts == 0))
        own_threads = min(threads, plan.chunks_in_round, MOST_THREADS) if settings.device == "cpu" else 1
        self.on_threads = self._new_engine(own_threads, past_counts * plan.updates / corpus.counts)
        self.engine: Runner = self.on_threads
        if settings.device != "cpu":
            from wordkin.training.gpu.engine import GpuEngine

            self.engine = GpuEngine(self.on_threads.weights, settings, plan, self.on_threads.spaces[0], threads)
        noise = noise_weights(corpus.counts, settings.negative_exponent)
        self._tables = chance_table(plan.keep), chance_table(plan.keep * plan.learn), noise_table(noise)
        start_key, self._radius_key, self._holdout_key, *self._keys = draws(np.uint64(settings.seed), 3 + plan.epochs)
        self._start(start_key, noise, earlier)

    @property
    def state(self) -> dict[str, NDArray[Any]]:
        return {"table": self.engine.weights.trained_rows().reshape(-1)}

    @property
    def table(self) -> NDArray[np.float32]:
        return self.engine.weights.trained_rows()[:, : self.settings.dim]

    def stretches(self, epoch: int) -> Iterator[Stretch]:
        return self._falling(self._corpus.mapped, epoch, self._keys[epoch])

    def shard_stretches(self, ids: Mapped, shard: int, epoch: int) -> Iterator[Stretch]:
        """An epoch over one shard of the corpus, with draws of its own."""
        return self._falling(ids, epoch, draws(self._keys[epoch], 4 + shard)[-1])

    def holdout_stretches(self) -> Iterator[Stretch]:
        if self._holdout is not None:
            yield from (Stretch(*each) for each in self._pass_over(self._holdout.mapped, 0, self._holdout_key))

    def check(self, losses: list[float], predictions: int) -> None:
        if predictions < self._new_words:
            raise WordkinError(
                f"Training met only {counted(predictions, 'word')} with a neighbour, too few for "
                f"{counted(self._new_words, 'vector')}. Windows stay within a line, so lines need several words that "
                "reach --min-count; a very small --sample also removes most words."
            )
        left = losses[-1] / ((1 + self.settings.negative) * math.log(2))  # of an untrained table's loss
        if left > (1.05 if predictions > 1000 else 10):
            raise diverged(len(losses), self.settings.rate)
        remedy = "Leave --epochs, --rate and --sample to wordkin, or give it more text."
        if left > 0.99 and predictions > 1000:
            raise WordkinError(f"Training learned nothing: the loss fell by under 1%. {remedy}")
        if (left > 0.9 and self._new_words) or predictions < 20 * self._new_words:
            note(f"Training was too short, so the new vectors are still mostly random. {remedy}")

    def rows(self) -> Rows:
        self._corpus.mapped.release_pages(above=0)  # makes room for the copies
        subwords = None
        if self._ngrams:
            compose_all(self.engine.weights, self._ngrams.members)
            subwords = self._ngrams.stored(self.table)
        return Rows(self.table[: self._words].copy(), self.table[self._words : 2 * self._words].copy(), subwords)

    def _falling(self, ids: Mapped, epoch: int, key: np.uint64) -> Iterator[Stretch]:
        chunks = -(-len(ids.values) // self._plan.span)
        done, total, rate = epoch * chunks, self._plan.epochs * chunks, self.settings.rate
        for objective, order in self._pass_over(ids, epoch, key):
            yield Stretch(objective, order, (rate * (1 - done / total), rate * (1 - (done + len(order)) / total)))
            done += len(order)

    def _pass_over(self, ids: Mapped, epoch: int, key: np.uint64) -> Iterator[tuple[Any, NDArray[np.int64]]]:
        plan, (keep_key, noise_key, order_key) = self._plan, draws(key, 3)
        sampler = Sampler(
            ids.values, plan.span, *self._tables, plan.window, epoch, self._radius_key, keep_key, noise_key
        )
        objective = Subword(sampler, self._ngrams.members) if self._ngrams else self._kind(sampler)
        for order in shuffled_stretches(-(-len(ids.values) // plan.span), order_key):
            yield objective, order
            ids.release_pages()

    @property
    def _kind(self) -> type[SkipGram | Cbow]:
        return Cbow if self.settings.method == "cbow" else SkipGram

    def _new_engine(self, threads: int, past_updates: NDArray[np.float64]) -> Engine:
        settings, plan, words, stride = self.settings, self._plan, self._words, row_stride(self.settings.dim)
        wanted = self._kind.shared_negatives(settings.negative, plan.window + 1)
        wanted *= 2 if self._ngrams else 1  # beside the n-grams' cost, less noise is nearly free
        shared = max(round(wanted / TILE_COLUMNS), 1) * TILE_COLUMNS
        capacity = 2 * (plan.span + plan.window) + negative_entries(plan.span, shared)
        if self._ngrams:
            corpora, bounds = filter(None, (self._corpus, self._holdout)), self._ngrams.members.bounds
            capacity += max(most_members_in_chunk(corpus.ids, plan.span, bounds) for corpus in corpora)
        own_scores, scratch_rows = self._kind.own_scores(plan.span, plan.window), 1 + BLOCK + plan.span

        word_paces, ngrams = paces(plan.updates + past_updates), np.zeros(0)
        input_paces = word_paces * plan.input_pace
        if self._ngrams:  # a word's rows all move together, as in fastText
            input_paces, ngrams = np.ones(words, np.float32), self._ngrams.updates
        pace = np.concatenate(
            [input_paces, word_paces, [1], self._ngrams.pace if self._ngrams else []], dtype=np.float32
        )
        pace[2 * words] = _MEAN_FOLLOWS / (settings.rate * plan.chunks_in_round * -(-plan.span // BLOCK))
        floats = (2 * len(pace) + plan.chunks_in_round * capacity) * stride + 2 * threads * own_scores
        remedy = "Lower --dim or --window, or raise --min-count."
        require_memory(4 * floats, f"Training {counted(words, 'word')}", remedy)
        busy = np.flatnonzero(np.r_[plan.updates, plan.updates, math.inf, ngrams] >= plan.rounds)
        weights = Weights.zeros(settings.dim, pace, busy, threads * scratch_rows)
        scratch = (len(pace) + np.arange(threads * scratch_rows).reshape(threads, -1)) * stride
        spaces = [
            new_workspace(words, plan.span, plan.window, settings.negative, shared, own_scores, rows)
            for rows in scratch
        ]
        return Engine(weights, Gradients.zeros(settings.dim, plan.chunks_in_round, capacity), spaces)

    def _start(self, key: np.uint64, noise: NDArray[np.float64], earlier: Earlier | None) -> None:
        words, spread = self._words, _START_SPREAD / max(self.settings.dim, 10)
        inputs, outputs, ngrams = self.table[:words], self.table[words : 2 * words], self.table[2 * words + 1 :]
        for rows, rows_key in zip((inputs, ngrams), draws(key, 2), strict=True):
            fill_uniform(rows_key, spread, rows)
        if earlier is not None:
            earlier.copy_rows(self._corpus.words, inputs, outputs)
            if self._ngrams:
                earlier.copy_ngrams(self._ngrams.buckets, ngrams)
            self.table[2 * words] = (outputs * noise[:, None]).sum(axis=0)
