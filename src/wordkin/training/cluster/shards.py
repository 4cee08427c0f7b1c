"""What each shard of a corpus holds, and what a worker does with the shards that it is given."""

import dataclasses
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.scratch import Mapped, Scratch
from wordkin.text.corpus import Corpus
from wordkin.text.vocabulary import LINE_END
from wordkin.training.cluster.changes import Changes, Rows, add_to, take_back
from wordkin.training.settings import Settings
from wordkin.training.trainer import Stretch
from wordkin.training.word2vec.plan import Plan
from wordkin.training.word2vec.trainer import Word2VecTrainer

_HANDS_IN_SHARD = 4096
_SHORTEST_HAND, _LONGEST_HAND, _BLOCK = 256, 1 << 16, 1 << 22  # IDs

Tally = tuple[float, float]
"""A stretch's loss and number of predictions."""


@dataclass(frozen=True)
class Job:
    """All that a worker needs to know, but for its shards' text and the table."""

    corpus: Corpus
    """With the words and counts of the whole, and no IDs."""
    settings: Settings
    plan: Plan
    pace: NDArray[np.float32]

    @property
    def shards(self) -> int:
        return self.plan.shards


class Exchange(NamedTuple):
    epoch: int
    turn: int


def deal(ids: Mapped, shard: int, shards: int) -> Iterator[NDArray[np.int32]]:
    """A shard's text, in blocks. Lines are dealt like cards, a few at a time, so every shard sees each topic."""
    values, line_end = ids.values, np.array([LINE_END], np.int32)
    usual = min(max(len(values) // (_HANDS_IN_SHARD * shards), _SHORTEST_HAND), _LONGEST_HAND)
    hand = min(usual, max(len(values) // (16 * shards), 16))

    def edge(near: int) -> int:
        """The start of the next line, unless that is far."""
        ends = np.flatnonzero(values[near - 1 : near - 1 + min(hand // 2, 1024)] < 0)
        return near + int(ends[0]) if near and len(ends) else near

    starts, at_once = range(shard * hand, len(values), shards * hand), _BLOCK // hand
    for first in range(0, len(starts), at_once):
        hands = (values[edge(start) : edge(start + hand)] for start in starts[first : first + at_once])
        yield np.concatenate([part for each in hands for part in (each, line_end)])
        ids.release_pages()


class Worker:
    """Trains its shards one after another, each from the table that all workers agree on.

    Nothing that it returns depends on which other shards it holds, or on its threads.
    """

    def __init__(self, job: Job, threads: int) -> None:
        self._job, self.threads = job, threads
        self._text = Scratch("the shards of the corpus")
        self._places: dict[int, slice] = {}
        self._taken = 0

    def close(self) -> None:
        self._text.close()

    def take(self, block: NDArray[np.int32]) -> None:
        self._text.append(block)

    def end_shard(self, shard: int) -> None:
        """The blocks taken since the last shard are this one's."""
        self._places[shard] = slice(self._taken, self._text.size // 4)
        # The trainer sizes its buffers by the chunks of the whole file, so each shard must start one.
        self._text.append(np.full(-(self._text.size // 4) % self._job.plan.span, LINE_END, np.int32))
        self._taken = self._text.size // 4

    def start(self, table: Rows, exchange: Exchange) -> None:
        """Go on from `table`, with this exchange as the next."""
        job, ids = self._job, self._text.mapped(np.int32)
        self._trainer = Word2VecTrainer(
            dataclasses.replace(job.corpus, mapped=ids), job.settings, job.plan, self.threads
        )
        self._trainer.engine.weights.pace[:] = job.pace
        self._table, self._agreed = self._trainer.engine.weights.trained_rows(), table.copy()
        self._table[:] = table
        self._ids = ids
        self._turns = {shard: self._turns_from(shard, exchange) for shard in self._places}

    def train(self) -> tuple[list[Tally], dict[int, Changes]]:
        """Take every shard up to the next exchange."""
        engine, dim, tallies, changes = self._trainer.on_threads, self._job.settings.dim, [(0.0, 0.0)], {}
        for shard, turns in self._turns.items():
            for stretch in next(turns):
                losses, predictions = engine.run(stretch.objective, stretch.order, stretch.rates, lambda _: None).T
                tallies.append((math.fsum(losses), math.fsum(predictions)))
            changes[shard] = take_back(self._table, self._agreed, engine.take_touched(), dim, self.threads)
        return tallies, changes

    def agree(self, *combined: Changes) -> None:
        for changes, table in itertools.product(combined, (self._table, self._agreed)):
            add_to(table, changes, self.threads)

    def _turns_from(self, shard: int, exchange: Exchange) -> Iterator[list[Stretch]]:
        epochs = (self._turns_in(shard, epoch) for epoch in range(exchange.epoch, self._job.plan.epochs))
        return itertools.islice(itertools.chain.from_iterable(epochs), exchange.turn, None)

    def _turns_in(self, shard: int, epoch: int) -> Iterator[list[Stretch]]:
        """The shard's stretches of an epoch, cut into one list for each exchange."""
        ids = dataclasses.replace(self._ids, values=self._ids.values[self._places[shard]])
        plan, stretches, rest = self._job.plan, self._trainer.shard_stretches(ids, shard, epoch), None
        for start, stop in itertools.pairwise(plan.exchanges_at(epoch, -(-len(ids.values) // plan.span))):
            wanted, taken = stop - start, []
            while wanted:
                head, rest = _cut(rest or next(stretches), wanted)
                taken.append(head)
                wanted -= len(head.order)
            yield taken


def _cut(stretch: Stretch, chunks: int) -> tuple[Stretch, Stretch | None]:
    if chunks >= len(stretch.order):
        return stretch, None
    objective, order, (first, last) = stretch.objective, stretch.order, stretch.rates
    middle = first + (last - first) * chunks / len(order)
    return Stretch(objective, order[:chunks], (first, middle)), Stretch(objective, order[chunks:], (middle, last))
