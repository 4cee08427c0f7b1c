"""One model trained over shards, as a trainer that the epoch loop can run, pause and resume like any other.

Every shard starts from the same table, trains on its next part of the text, and reports how the rows that it touched
have moved. Those changes are combined row by row and added to the table, and that is one exchange.
"""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordkin.machine import require_memory
from wordkin.scratch import Mapped
from wordkin.text.corpus import Corpus
from wordkin.training.cluster import changes
from wordkin.training.cluster.crew import Crew
from wordkin.training.cluster.session import Cluster, without_ids
from wordkin.training.cluster.shards import Exchange, Job, Tally, Worker, deal
from wordkin.training.continuing import Earlier
from wordkin.training.engine.rounds import Engine
from wordkin.training.settings import Settings
from wordkin.training.trainer import Rows, Stretch
from wordkin.training.word2vec.plan import Plan
from wordkin.training.word2vec.trainer import Word2VecTrainer


class _Alone:
    """A crew of one, in this process."""

    def __init__(self, job: Job, ids: Mapped, threads: int) -> None:
        self._worker, self._started = Worker(job, threads), False
        for shard in range(job.shards):
            for block in deal(ids, shard, job.shards):
                self._worker.take(block)
            self._worker.end_shard(shard)

    def close(self) -> None:
        self._worker.close()

    def exchange(self, exchange: Exchange, table: changes.Rows) -> tuple[list[Tally], list[changes.Changes]]:
        if not self._started:
            self._worker.start(table, exchange)
            self._started = True
        tallies, moved = self._worker.train()
        combined = changes.combine(list(moved.values()), self._worker.threads)
        self._worker.agree(combined)
        return tallies, [combined]


class _Exchanging(Engine):
    """The table of this process only follows the workers'."""

    def __init__(self, own: Engine, crew: _Alone | Crew) -> None:
        super().__init__(own.weights, own.gradients, own.spaces)
        self._crew = crew

    def run(
        self, objective: Any, order: NDArray[np.int64], rates: tuple[float, float], advance: Callable[[float], None]
    ) -> NDArray[np.float64]:
        if not isinstance(objective, Exchange):  # the holdout text
            return super().run(objective, order, rates, advance)
        table = self.weights.trained_rows()
        tallies, combined = self._crew.exchange(objective, table)
        for each in combined:
            changes.add_to(table, each, len(self.spaces))
        advance(1)
        return np.array(tallies)


class ShardedTrainer(Word2VecTrainer):
    """Each of its stretches is an exchange."""

    def __init__(
        self, corpus: Corpus, settings: Settings, plan: Plan, threads: int,
        holdout: Corpus | None, earlier: Earlier | None, cluster: Cluster | None,
    ) -> None:  # fmt: skip
        super().__init__(corpus, settings, plan, threads, holdout, earlier)
        job = Job(without_ids(corpus), self.settings, plan, self.engine.weights.pace)
        if cluster is None:  # three tables, and every shard's changes twice over at half the size
            size = (3 + plan.shards) * self.state["table"].nbytes
            require_memory(size, f"Training {plan.shards} shards on one machine", "Give fewer, or a --cluster.")
        self._crew = _Alone(job, corpus.mapped, threads) if cluster is None else Crew(cluster, job, corpus.mapped)
        self.engine = _Exchanging(self.on_threads, self._crew)

    def stretches(self, epoch: int) -> Iterator[Stretch]:
        for turn, (start, stop) in enumerate(itertools.pairwise(self._plan.exchanges_at(epoch, self.chunks))):
            # Only the order's length is used. It is never zero, so that a checkpoint's position names one exchange.
            yield Stretch(Exchange(epoch, turn), np.broadcast_to(np.int64(0), stop - start))

    def rows(self) -> Rows:
        self._crew.close()  # its cores are wanted for the replicas
        return super().rows()
