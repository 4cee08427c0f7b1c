"""Sets GloVe up on the round engine."""

import dataclasses
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError, counted, note
from wordkin.machine import require_memory
from wordkin.progress import Reporter
from wordkin.scratch import Mapped, Scratch
from wordkin.simd.hashing import draws, fill_uniform
from wordkin.simd.memory import aligned_zeros
from wordkin.text.corpus import Corpus
from wordkin.training.engine.rounds import Engine
from wordkin.training.engine.update import MOST_THREADS, Gradients, Weights, row_stride
from wordkin.training.epochs import diverged
from wordkin.training.glove.counting import MOST_WORDS, USUAL_MEMORY, block_count, count_blocks
from wordkin.training.glove.tiles import CELL, Glove, fill_cells, tournament
from wordkin.training.settings import Settings
from wordkin.training.trainer import Rows, Stretch, epochs_for

_STRETCH = 1 << 26  # bytes of cells
_FIXED_MEMORY = 400_000_000  # the interpreter, the compiler, and a stretch of cells
_START_SPREAD = 0.5


class GloveTrainer:
    tokens_subsampled = 0

    def __init__(
        self,
        corpus: Corpus,
        settings: Settings,
        threads: int,
        memory: int | None,
        report: Reporter,
        holdout: Corpus | None = None,
    ) -> None:
        self.settings = dataclasses.replace(
            settings, epochs=settings.epochs or epochs_for(corpus.account.tokens_kept, settings.method)
        )
        words = len(corpus.words)
        self._blocks, self._spare = block_count(words), spare_memory(words, settings.dim, memory)
        self._block_rows = -(-words // self._blocks // 16) * 16  # whole cache lines of biases
        self._rounds, rows = tournament(self._blocks), 2 * self._blocks * self._block_rows
        self._rows = np.arange(words) % self._blocks * self._block_rows + np.arange(words) // self._blocks
        self.chunks = self._rounds.size

        self._cells = self._count(corpus, 1.0, threads, report)
        self._holdout = None
        if holdout is not None:  # scaled to the counts that a text of the training text's size would have
            self._holdout = self._count(
                holdout, corpus.account.tokens_kept / holdout.account.tokens_kept, threads, report
            )

        weights = Weights.zeros(settings.dim, np.ones(rows, np.float32), np.zeros(0, np.int64), 0)
        spaces = [None] * min(threads, self._blocks // 2, MOST_THREADS)
        self.engine = Engine(weights, Gradients.zeros(settings.dim, self._blocks // 2, 0), spaces)
        self.state: dict[str, NDArray[Any]] = {"table": weights.values}
        self.state |= {name: aligned_zeros(rows, np.float32) for name in ("biases", "squares")}
        self.table = weights.values.reshape(rows, -1)[:, : settings.dim]
        start_key, *self._keys = draws(np.uint64(settings.seed), 1 + (self.settings.epochs or 0))
        fill_uniform(start_key, _START_SPREAD / settings.dim, self.table)

    def stretches(self, epoch: int) -> Iterator[Stretch]:
        shuffled = self._rounds[np.argsort(draws(self._keys[epoch], len(self._rounds)))]
        return self._pass_over(*self._cells, shuffled, self.settings.rate)

    def holdout_stretches(self) -> Iterator[Stretch]:
        return self._pass_over(*self._holdout, self._rounds, 0.0) if self._holdout else iter(())

    def check(self, losses: list[float], predictions: int) -> None:
        if losses[-1] > 2 * losses[0] or not np.isfinite(self.table).all():
            raise diverged(len(losses), self.settings.rate)
        if np.abs(self.table).mean() < _START_SPREAD / self.settings.dim * 1.05 / 2 and predictions > 1000:
            raise WordkinError(
                "Training learned nothing: the vectors are as they started. Raise --epochs or --rate, or lower --x-max."
            )
        if 2 * (cells := predictions // len(losses)) < len(self._rows) * self.settings.dim:
            note(
                f"GloVe learns only from words that meet, and {counted(cells, 'count')} are too few to fix these "
                "vectors, which stay partly random. Use --method skipgram, a lower --dim or more text."
            )

    def rows(self) -> Rows:
        contexts = self.table[len(self.table) // 2 + self._rows]
        return Rows(self.table[self._rows] + contexts, contexts)

    def _count(self, corpus: Corpus, scale: float, threads: int, report: Reporter) -> tuple[Mapped, NDArray[np.int64]]:
        sizes: list[NDArray[np.int64]] = []
        with Scratch("the co-occurrence counts") as file:
            for pairs in count_blocks(corpus, self.settings.window, self._spare, threads, report):
                cells = np.empty(len(pairs), CELL)
                fill_cells(pairs, scale, self.settings.x_max, cells)
                file.append(cells)
                if len(sizes) >= self._blocks // 16:  # enough to judge by
                    file.foresee((len(sizes) + 1) / self._blocks)
                sizes.append(np.bincount(pairs[:, 0] >> 32, minlength=self._blocks))
            bounds = np.append(0, np.cumsum(sizes))
            if not bounds[-1]:
                raise WordkinError("No line has two words that reach --min-count, and windows stay within a line.")
            corpus.mapped.release_pages(above=0)
            return file.mapped(CELL), bounds

    def _pass_over(
        self, cells: Mapped, bounds: NDArray[np.int64], rounds: NDArray[np.int64], rate: float
    ) -> Iterator[Stretch]:
        objective = Glove(
            cells.values, bounds, self._blocks, self._block_rows, self.state["biases"], self.state["squares"], rate
        )
        for some in np.array_split(rounds, min(-(-cells.values.nbytes // _STRETCH), len(rounds))):
            yield Stretch(objective, some.ravel())
            cells.release_pages(above=self._spare)


def spare_memory(words: int, dim: int, memory: int | None) -> int:
    """What the budget leaves for counts, after the table and its finished copy."""
    if words > MOST_WORDS:
        raise WordkinError(f"GloVe takes up to {MOST_WORDS:,} words, and the corpus has {words:,}. Raise --min-count.")
    needed = _FIXED_MEMORY + 5 * 4 * words * row_stride(dim)
    purpose = f"GloVe on {counted(words, 'word')}"
    require_memory(needed, purpose, "Lower --dim, or raise --min-count.")
    if memory is None:
        return USUAL_MEMORY
    if memory < needed:
        raise WordkinError(
            f"{purpose} needs --memory {-(-needed // 10**8) / 10} (GB) or more. Raise it, or --min-count."
        )
    return max(memory - needed, 1 << 25)
