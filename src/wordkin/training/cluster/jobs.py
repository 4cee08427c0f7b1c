"""Replicas and controls on a cluster: each is a whole model, trained by one worker."""

import functools
from collections.abc import Iterator, Sequence

from wordkin.errors import collected_notes
from wordkin.progress import Progress, Reporter, silent
from wordkin.table.table import Table
from wordkin.text.corpus import Corpus
from wordkin.text.documents import Documents, subset
from wordkin.training.batch import Job, train_jobs
from wordkin.training.cluster.session import Cluster
from wordkin.training.fitting import train_corpus
from wordkin.training.settings import Settings


def train_jobs_on(
    cluster: Cluster | None, corpus: Corpus, documents: Documents, jobs: Sequence[Job], threads: int,
    report: Reporter = silent, memory: int | None = None, name: str = "run",
) -> Iterator[Table]:  # fmt: skip
    """The tables that `train_jobs` gives. Workers cannot see this machine's disk, so they keep no checkpoints."""
    if cluster is None:
        yield from train_jobs(corpus, documents, jobs, threads, report, memory, name)
        return
    report(Progress(f"training {name}s", 0, len(jobs), f"{name}s"))
    chosen = ((subset(corpus, documents, job.documents, job.min_count), job.settings) for job in jobs)
    for done, table in enumerate(cluster.map_corpora(functools.partial(_train, memory), chosen, len(jobs)), 1):
        report(Progress(f"training {name}s", done, len(jobs), f"{name}s", f"{name} {done} of {len(jobs)}"))
        yield table


def _train(memory: int | None, corpus: Corpus, settings: Settings, threads: int) -> Table:
    with collected_notes():  # they would repeat for every model
        return train_corpus(corpus, settings, threads, memory=memory)
