"""Tables for the real groups and for controls, whose documents are dealt at random into groups of the same sizes."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from wordkin.measure.change.groups import Groups
from wordkin.measure.change.procrustes import MOST_ANCHORS, Numbers, Rows, centred
from wordkin.progress import Progress, Reporter
from wordkin.simd.hashing import draws
from wordkin.table.table import Table
from wordkin.training.batch import Job
from wordkin.training.cluster.jobs import train_jobs_on
from wordkin.training.cluster.session import Cluster
from wordkin.training.fitting import train_corpus
from wordkin.training.settings import Settings
from wordkin.training.trainer import epochs_for

DEALS, SAMPLES, REDEALS = range(3)  # what random keys are for


@dataclass(frozen=True)
class Vectors:
    """A table that was trained on some of the corpus's documents."""

    table: Table
    rows: Numbers
    """For each word of the whole corpus, its row, or -1."""


@dataclass(frozen=True)
class Study:
    groups: Groups
    settings: Settings
    controls: int
    threads: int
    report: Reporter
    cluster: Cluster | None = None

    def keys(self, purpose: int, count: int) -> list[np.uint64]:
        return list(draws(draws(np.uint64(self.settings.seed), 3)[purpose], count))

    def deals(self) -> list[Numbers]:
        """Each document's group: as it really is, then in each control."""
        real, tokens = self.groups.of_document, self.groups.documents.tokens
        return [real, *(deal(real, tokens, key) for key in self.keys(DEALS, self.controls))]

    def whole(self) -> tuple[Table, Rows]:
        """The table of all the text, which knows nothing of the groups, and its centred directions."""
        table = train_corpus(self.groups.corpus, self._settings(0), self.threads, self._without_epochs)
        return table, centred(table.vectors, slice(MOST_ANCHORS))

    def train(self, deals: Sequence[Numbers]) -> Iterator[Vectors]:
        """For each deal, each group's table. Real and control ones differ only in their documents and seeds."""
        corpus, groups = self.groups.corpus, range(len(self.groups.names))
        jobs = [
            Job(np.flatnonzero(of_document == group), self._settings(number), self.settings.min_count)
            for number, (of_document, group) in enumerate(itertools.product(deals, groups), 1)
        ]
        documents = self.groups.documents
        for table in train_jobs_on(self.cluster, corpus, documents, jobs, self.threads, self.report, name="table"):
            rows = dict(zip(table.words, itertools.count()))
            yield Vectors(table, np.array([rows.get(word, -1) for word in corpus.words]))

    def _settings(self, run: int) -> Settings:
        epochs = self.settings.epochs or epochs_for(self.groups.corpus.account.tokens_kept, self.settings.method)
        return dataclasses.replace(self.settings, epochs=epochs, seed=(self.settings.seed + run) % 2**64)

    def _without_epochs(self, progress: Progress) -> None:
        self.report(dataclasses.replace(progress, milestone=None))


def deal(of_document: Numbers, tokens: Numbers, key: np.uint64) -> Numbers:
    """Shuffle the documents, and cut where each group has most nearly its number of words, but never none."""
    taking_part = np.flatnonzero(of_document >= 0)
    order = taking_part[np.argsort(draws(key, len(taking_part)))]
    sizes = np.bincount(of_document[taking_part], tokens[taking_part])
    middles, steps = tokens[order].cumsum() - tokens[order] / 2, np.arange(1, len(sizes))
    cuts = np.searchsorted(middles, sizes.cumsum()[:-1])
    cuts = np.maximum.accumulate(cuts - steps).clip(0, len(order) - len(sizes)) + steps
    dealt = np.full(len(of_document), -1)
    dealt[order] = np.searchsorted(cuts, np.arange(len(order)), side="right")
    return dealt
