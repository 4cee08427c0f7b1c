"""The shards' workers on a Ray cluster: one on each machine, with all of its cores.

In an exchange each worker combines a share of the rows, and sends the result to all the others. So the machine that
runs the command is no bottleneck: it only listens in, to keep the table from which a lost worker's shards start again.
"""

import contextlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import note
from wordkin.parallel import taken_ahead
from wordkin.scratch import Mapped
from wordkin.training.cluster.changes import Changes, Rows, combine
from wordkin.training.cluster.session import MOST_RETRIES, Cluster
from wordkin.training.cluster.shards import Exchange, Job, Tally, Worker, deal


class _Actor(Worker):
    def train_for(self, workers: int) -> list[Any]:
        """The shards' tallies, and then their changes divided by who is to combine them."""
        tallies, changes = self.train()
        return [
            tallies,
            *({shard: _share(each, i, workers) for shard, each in changes.items()} for i in range(workers)),
        ]

    def combine(self, *workers: dict[int, Changes]) -> Changes:
        changes = {shard: each for worker in workers for shard, each in worker.items()}
        return combine([changes[shard] for shard in sorted(changes)], self.threads)

    def ping(self) -> None:
        pass


def _share(changes: Changes, share: int, shares: int) -> Changes:
    chosen: NDArray[np.bool_] = changes.rows % shares == share
    return Changes(changes.rows[chosen], changes.values[chosen])


@dataclass
class _Member:
    actor: Any
    cores: int
    shards: list[int] = field(default_factory=list)


class Crew:
    def __init__(self, cluster: Cluster, job: Job, ids: Mapped) -> None:
        self._cluster, self._ray, self._job, self._ids = cluster, cluster.ray, job, ids
        self._members: dict[str, _Member] = {}
        self._in_step = False
        self._agreeing: list[Any] = []
        errors = self._ray.exceptions
        self._losses = (
            errors.RayActorError,
            errors.ActorUnschedulableError,
            errors.ObjectLostError,
            errors.OutOfMemoryError,
        )

    def close(self) -> None:
        while self._members:
            self._ray.kill(self._members.popitem()[1].actor)

    def exchange(self, exchange: Exchange, table: Rows) -> tuple[list[Tally], list[Changes]]:
        """Train every shard from `table`. If a worker is lost, the exchange is done again, to the same bits."""
        for attempt in range(MOST_RETRIES + 1):
            try:
                if not self._in_step:
                    self._gather()
                    self._start(table, exchange)
                return self._exchange()
            except self._ray.exceptions.RayError as error:
                if attempt == MOST_RETRIES or not isinstance(getattr(error, "cause", None) or error, self._losses):
                    raise
                if not attempt:
                    note("A worker was lost. Its shards go on from the last exchange, so the result is unchanged.")
                self._in_step = False
        raise AssertionError

    def _exchange(self) -> tuple[list[Tally], list[Changes]]:
        actors = [member.actor for member in self._members.values()]
        trained = [actor.train_for.options(num_returns=1 + len(actors)).remote(len(actors)) for actor in actors]
        combined = [actor.combine.remote(*(each[1 + i] for each in trained)) for i, actor in enumerate(actors)]
        # A worker that missed the last agreement has trained on the wrong table, and must not go unnoticed.
        earlier, self._agreeing = self._agreeing, [actor.agree.remote(*combined) for actor in actors]
        self._ray.get(earlier)
        tallies = [tally for each in self._ray.get([each[0] for each in trained]) for tally in each]
        return tallies, self._ray.get(combined)

    def _gather(self) -> None:
        """Keep the workers that still answer, add one on each free machine, and hand out the shards with no home."""
        for machine, member in list(self._members.items()):
            with contextlib.suppress(*self._losses):
                self._ray.get(member.actor.ping.remote())
                if member.shards:
                    continue
            self._ray.kill(self._members.pop(machine).actor)
        homeless = set(range(self._job.shards)).difference(*(member.shards for member in self._members.values()))
        free = {machine: cores for machine, cores in self._cluster.machines().items() if machine not in self._members}
        chosen = sorted(free, key=lambda machine: -free[machine])[: len(homeless)]
        self._cluster.check_versions(chosen)
        job = self._ray.put(self._job)
        for machine in chosen:
            placed = self._ray.remote(_Actor).options(
                num_cpus=free[machine], scheduling_strategy=self._cluster.only_on(machine)
            )
            self._members[machine] = _Member(placed.remote(job, free[machine]), free[machine])
        for shard in sorted(homeless):
            member = min(
                self._members.values(), key=lambda each: (bool(each.shards), (len(each.shards) + 1) / each.cores)
            )
            self._send(shard, member.actor)
            member.shards.append(shard)

    def _send(self, shard: int, actor: Any) -> None:
        for sent in taken_ahead(map(actor.take.remote, deal(self._ids, shard, self._job.shards)), 2):
            self._ray.get(sent)
        self._ray.get(actor.end_shard.remote(shard))

    def _start(self, table: Rows, exchange: Exchange) -> None:
        sent, self._agreeing = self._ray.put(table), []
        self._ray.get([member.actor.start.remote(sent, exchange) for member in self._members.values()])
        self._in_step = True
