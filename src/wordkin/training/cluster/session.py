"""A Ray cluster as the rest of wordkin sees it: something that maps a function over items, in order."""

import contextlib
import dataclasses
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from types import ModuleType
from typing import Any, TypeVar

import numpy as np

from wordkin import __version__
from wordkin.errors import WordkinError, collected_notes, note
from wordkin.machine import usable_threads
from wordkin.parallel import taken_ahead
from wordkin.scratch import Mapped, Scratch
from wordkin.text.corpus import Corpus

Item = TypeVar("Item")
Output = TypeVar("Output")

MOST_RETRIES = 5
_IDS_IN_PARCEL = 1 << 24
_MOST_READERS = 64  # this machine cannot feed more


@dataclass(frozen=True)
class Cluster:
    ray: ModuleType
    threads: int | None
    """The most cores to use on each machine."""

    def machines(self) -> dict[str, int]:
        """The cores of each live node that has any, by Ray's name for it."""
        cores = {node["NodeID"]: int(node["Resources"].get("CPU", 0)) for node in self.ray.nodes() if node["Alive"]}
        if not any(cores.values()):
            raise WordkinError("No machine of the cluster offers a core. Add one with `ray start --address`.")
        return {name: min(count, self.threads or count) for name, count in sorted(cores.items()) if count}

    def only_on(self, machine: str) -> Any:
        return self.ray.util.scheduling_strategies.NodeAffinitySchedulingStrategy(machine, soft=False)

    def check_versions(self, machines: Iterable[str]) -> None:
        """Another release may train to other bits."""

        def describe() -> tuple[str, str | None]:  # sent whole, so it runs where wordkin is missing too
            import importlib.util
            import platform

            found = importlib.util.find_spec("wordkin") and importlib.import_module("wordkin")
            return platform.node(), getattr(found, "__version__", None)

        ask = self.ray.remote(describe)
        for answer in [ask.options(num_cpus=0, scheduling_strategy=self.only_on(name)).remote() for name in machines]:
            with contextlib.suppress(self.ray.exceptions.TaskUnschedulableError):  # it has just left
                host, version = self.ray.get(answer)
                if version != __version__:
                    raise WordkinError(
                        f"The cluster's machine {host} has {f'wordkin {version}' if version else 'no wordkin'}, and "
                        f'this one has {__version__}. On each machine: pip install "wordkin[cluster]=={__version__}"'
                    )

    def map(self, work: Callable[[Item], Output], items: Iterable[Item]) -> Iterator[Output]:
        """Like `map`, a core to an item. Ray repeats what a lost worker was doing."""
        return self._in_order(work, items, 1, 2 * min(sum(self.machines().values()), _MOST_READERS))

    def map_corpora(
        self, work: Callable[[Corpus, Item, int], Output], jobs: Iterable[tuple[Corpus, Item]], count: int
    ) -> Iterator[Output]:
        """`work(corpus, item, threads)` for each of `count` jobs. Every corpus is sent; no folder is shared."""
        cores = self.machines().values()
        threads = min(max(sum(cores) // max(count, 1), 1), *cores)
        parcels = ((work, *self._packed(corpus), item, threads) for corpus, item in jobs)
        return self._in_order(_with_corpus, parcels, threads, sum(each // threads for each in cores) + 1)

    def _packed(self, corpus: Corpus) -> tuple[Corpus, list[Any]]:
        return without_ids(corpus), [self.ray.put(block) for block in corpus.mapped.blocks(_IDS_IN_PARCEL)]

    def _in_order(
        self, work: Callable[[Any], Output], items: Iterable[Any], cores: int, ahead: int
    ) -> Iterator[Output]:
        task = self.ray.remote(_run).options(num_cpus=cores, max_retries=MOST_RETRIES, scheduling_strategy="SPREAD")
        for job in taken_ahead((task.remote(work, item, __version__) for item in items), ahead - 1):
            output, notes = self.ray.get(job)
            for message in notes:
                note(message)
            yield output


@contextlib.contextmanager
def connect(address: str | None, threads: int | None) -> Iterator[Cluster | None]:
    """The cluster at `address`, or a new one on this machine for "local". With no address there is none."""
    if address is None:
        yield None
        return
    from wordkin.training.cluster.joining import joined

    with joined(address, usable_threads(threads)) as ray:
        cluster = Cluster(ray, None if threads == -1 else threads)
        try:
            cluster.check_versions(cluster.machines())
            yield cluster
        except ray.exceptions.RayError as error:
            if isinstance(cause := getattr(error, "cause", None), WordkinError):
                raise WordkinError(f"On the cluster: {cause}") from error
            if isinstance(error, ray.exceptions.RayTaskError):
                raise
            raise WordkinError(f"The cluster kept losing workers; check their memory. Ray says: {error}") from error


def without_ids(corpus: Corpus) -> Corpus:
    """Small enough to send in one piece, and all that training needs but for the IDs themselves."""
    return Corpus(
        corpus.words, corpus.counts, Mapped(np.zeros(0, np.int32)), corpus.longest_line, corpus.splitter, corpus.account
    )


def _run(work: Callable[[Item], Output], item: Item, version: str) -> tuple[Output, list[str]]:
    """On a worker. Its notes go back with the result."""
    if version != __version__:  # a machine that joined after the check
        raise WordkinError(f"A machine has wordkin {__version__}, not {version}. Install the same release on each.")
    with collected_notes() as notes:
        return work(item), notes


def _with_corpus(parcel: tuple[Callable[[Corpus, Item, int], Output], Corpus, list[Any], Item, int]) -> Output:
    import ray

    work, corpus, blocks, item, threads = parcel
    with Scratch("the encoded corpus") as ids:
        for block in blocks:
            ids.append(ray.get(block))
        mapped = ids.mapped(np.int32)
    return work(dataclasses.replace(corpus, mapped=mapped, counts=corpus.counts.copy()), item, threads)
