"""From text to a table, in one call."""

import dataclasses
from typing import Any

from wordkin.errors import WordkinError, listed
from wordkin.machine import usable_threads
from wordkin.progress import Reporter, silent
from wordkin.simd.jit import announce_compiling
from wordkin.table.contents import Contents
from wordkin.table.matrix import Matrix
from wordkin.table.origin import Origin
from wordkin.table.table import Table
from wordkin.table.words import ListedWords
from wordkin.text.corpus import encode
from wordkin.text.reading import Reading, Text
from wordkin.training.plan import make_plan
from wordkin.training.settings import Settings
from wordkin.training.word2vec import train_word2vec


def train(text: Text, *, threads: int | None = None, progress: Reporter = silent, **options: Any) -> Table:
    """Train word vectors. The same text and options give the same bits, whatever `threads` is.

    `text` is a file, folder or glob, a list of them, or an iterable of strings or of token lists.
    `options` are the command's, as keywords: the fields of `Settings` and of `Reading`.
    """
    reading, settings = _sort_options(options)
    threads = usable_threads(threads)
    with announce_compiling(progress):
        corpus = encode(text, reading, settings.min_count, progress)
        plan = make_plan(corpus, settings)
        trained = train_word2vec(corpus, settings, plan, threads, progress)
    used = dataclasses.replace(settings, epochs=plan.epochs, sample=plan.sample, rate=plan.rate)
    skipped = corpus.account.tokens_kept - round(float(plan.kept_counts.cumsum()[-1]))
    origin = Origin(dataclasses.asdict(used), corpus.account, skipped, trained.losses)
    words, vectors, contexts = ListedWords(corpus.words), Matrix(trained.vectors), Matrix(trained.contexts)
    return Table.from_contents(Contents(words, vectors, corpus.counts, contexts, corpus.splitter, origin))


def _sort_options(options: dict[str, Any]) -> tuple[Reading, Settings]:
    for_reading, for_training = ([field.name for field in dataclasses.fields(kind)] for kind in (Reading, Settings))
    if unknown := sorted(set(options) - {*for_reading, *for_training}):
        known = ", ".join([*for_training, *for_reading, "threads", "progress"])
        raise WordkinError(f"train has no option called {listed(unknown)}. Its options are {known}.")
    reading = Reading(**{name: options[name] for name in for_reading if name in options})
    return reading, Settings(**{name: options[name] for name in for_training if name in options})
