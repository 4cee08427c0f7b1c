"""Error bars for a model: the same training again, on documents drawn with replacement."""

import dataclasses
import itertools
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError, counted, note
from wordkin.simd.hashing import draws
from wordkin.table.contents import Contents
from wordkin.table.matrix import Matrix
from wordkin.table.runs import Replica, Resampling, Runs
from wordkin.table.stability import stability
from wordkin.table.table import Table
from wordkin.text.corpus import Corpus
from wordkin.text.documents import Documents, find_documents
from wordkin.training.batch import Job
from wordkin.training.checkpoint import Keeper
from wordkin.training.settings import choose_settings

MOST_RUNS = 1000
_FEW_DOCUMENTS = 10
_OWN_STREAM = np.uint64(0x5EED_B007)  # so that no replica shares a draw with the model


def check_runs(runs: object, document: str, continuing: bool) -> None:
    if not (isinstance(runs, int | np.integer) and (runs == 0 or 2 <= runs <= MOST_RUNS)):
        raise WordkinError(f"--runs must be a whole number from 2 to {MOST_RUNS:,}, not {runs!r}. Ten is usual.")
    if runs and continuing:
        raise WordkinError("--runs draws from the whole corpus, so it cannot go with --from. Train on both texts.")
    if not runs and document != "auto":
        raise WordkinError("--document has no effect without --runs. Leave it out.")


def documents_to_draw(corpus: Corpus, document: str) -> Documents:
    documents = find_documents(corpus, document)
    different = len(documents) - len(documents.copies)
    if different < 2:
        raise WordkinError(
            f"--runs draws documents at random, and the corpus has only one: {documents.meaning}. "
            "Choose smaller ones with --document, or give more text."
        )
    if different < _FEW_DOCUMENTS:
        note(f"With only {counted(different, 'different document')} to draw from, the intervals will be too narrow.")
    if document == "auto" and 2 < len(documents.lines.outline.parts) < len(documents):
        note(
            f"The files or records are too few, or too unequal, to draw from, so a document is {documents.meaning}. "
            "The intervals then hold for these very texts, and say nothing of others like them."
        )
    if copies := documents.about_copies():
        note(f"The corpus has {copies}. Copies are drawn together, so that they do not pass for more evidence.")
    return documents


def bootstrap(documents: Documents, key: np.uint64) -> NDArray[np.int64]:
    """As many different documents as there are, with replacement, each with all its copies."""
    originals = np.unique(documents.originals)
    drawn = originals[draws(key, len(originals)) % np.uint64(len(originals))]
    return np.repeat(np.arange(len(documents)), np.bincount(drawn, minlength=len(documents))[documents.originals])


def replica_jobs(model: Contents, documents: Documents, runs: int, keeper: Callable[[int], Keeper | None]) -> list[Job]:
    """The model's settings, automatic choices included, but no shards. A longer list begins with a shorter one."""
    assert model.origin
    settings = choose_settings(**{**model.origin.settings, "shards": 1})
    keys = draws(np.uint64(settings.seed) ^ _OWN_STREAM, 2 * runs).reshape(runs, 2)
    return [
        Job(bootstrap(documents, key), dataclasses.replace(settings, seed=int(seed)), keeper=keeper(run))
        for run, (key, seed) in enumerate(keys, 1)
    ]


def with_replicas(model: Contents, documents: Documents, document: str, tables: Iterable[Table]) -> Contents:
    rows = dict(zip(model.words.all, itertools.count()))

    def replica(table: Table) -> Replica:
        own = np.array([rows[word] for word in table.words])
        counts = np.zeros(len(rows), np.int64)
        counts[own] = np.asarray(table.counts)
        return Replica(counts, Matrix(table.vectors[np.argsort(own)]))

    replicas = tuple(map(replica, tables))
    resampling = Resampling(documents.meaning, len(documents), len(documents.copies))
    bands = stability(dataclasses.replace(model, runs=Runs(replicas, resampling)))
    assert model.origin
    settings = {**model.origin.settings, "runs": len(replicas), "document": document}
    runs = Runs(replicas, dataclasses.replace(resampling, stability=bands))
    return dataclasses.replace(model, origin=dataclasses.replace(model.origin, settings=settings), runs=runs)
