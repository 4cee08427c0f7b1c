"""Many models from one encoded corpus, each on its own choice of documents."""

import collections
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import collected_notes
from wordkin.progress import Progress, Reporter, silent
from wordkin.table.table import Table
from wordkin.text.corpus import Corpus
from wordkin.text.documents import Documents, subset
from wordkin.training.checkpoint import Keeper
from wordkin.training.fitting import train_corpus
from wordkin.training.settings import Settings

_SIDE_BY_SIDE = 4e9  # bytes that the models in training may take together
_SECONDS_IN_WAIT = 0.1


@dataclass(frozen=True)
class Job:
    documents: NDArray[np.int64]
    """A document that is listed twice counts twice."""
    settings: Settings
    min_count: int = 1
    keeper: Keeper | None = None


class _StoppedError(Exception):
    pass


def train_job(
    corpus: Corpus, documents: Documents, job: Job, threads: int, report: Reporter = silent, memory: int | None = None
) -> Table:
    with collected_notes():  # they would repeat for every model
        chosen = subset(corpus, documents, job.documents, job.min_count)
        return train_corpus(chosen, job.settings, threads, report, memory=memory, keeper=job.keeper)


def train_jobs(
    corpus: Corpus, documents: Documents, jobs: Sequence[Job], threads: int, report: Reporter = silent,
    memory: int | None = None, name: str = "run",
) -> Iterator[Table]:  # fmt: skip
    """Each job's table, in order. A thread for each model is faster than all on one, and gives the same bits."""
    workers = min(threads, len(jobs), _most_at_once(corpus, jobs[0].settings))
    shares, stop = [0.0] * len(jobs), threading.Event()

    def work(number: int) -> Table:
        def advance(progress: Progress) -> None:
            if stop.is_set():
                raise _StoppedError
            if progress.stage == "training" and progress.total:
                shares[number] = progress.done / progress.total

        together = min(workers, len(jobs) - number // workers * workers)  # the last few share the idle threads
        return train_job(corpus, documents, jobs[number], threads // together, advance, memory)

    def progress(milestone: str | None = None) -> None:
        report(Progress(f"training {name}s", round(100 * sum(shares) / len(jobs)), 100, "%", milestone))

    with ThreadPoolExecutor(workers) as pool:
        running: collections.deque[Future[Table]] = collections.deque()
        try:
            for number in range(len(jobs)):
                while len(running) <= workers and number + len(running) < len(jobs):
                    running.append(pool.submit(work, number + len(running)))
                while wait([running[0]], _SECONDS_IN_WAIT).not_done:
                    progress()
                table, shares[number] = running.popleft().result(), 1
                progress(f"{name} {number + 1} of {len(jobs)}")
                yield table
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)


def _most_at_once(corpus: Corpus, settings: Settings) -> int:
    if settings.method == "glove" or settings.device != "cpu":  # one run takes the whole memory budget, or the GPU
        return 1
    rows = len(corpus.words) * (24 if settings.method == "subword" else 4)
    return max(int(_SIDE_BY_SIDE / (4 * rows * settings.dim)), 1)
