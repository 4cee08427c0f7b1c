"""From text to a table, in one call."""

import dataclasses
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordkin import bpe
from wordkin.bpe.corpus import encode_pieces, rows_for_rare
from wordkin.errors import WordkinError, listed
from wordkin.machine import usable_threads
from wordkin.output import PathLike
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


def train(
    text: Text,
    *,
    tokenizer: bpe.Tokenizer | PathLike | None = None,
    threads: int | None = None,
    progress: Reporter = silent,
    **options: Any,
) -> Table:
    """Train word vectors. The same text and options give the same bits, whatever `threads` is.

    `text` is a file, folder or glob, a list of them, or an iterable of strings or of token lists.
    `options` are the command's, as keywords: the fields of `Settings` and of `Reading`.
    With `tokenizer`, or the name of one, the vectors are those of its pieces, and the table keeps it.
    """
    reading, settings = _sort_options(options)
    threads = usable_threads(threads)
    if tokenizer is not None and not isinstance(tokenizer, bpe.Tokenizer):
        tokenizer = bpe.load(tokenizer)
    with announce_compiling(progress):
        if tokenizer is None:
            corpus = encode(text, reading, settings.min_count, progress)
        else:
            corpus, rare = encode_pieces(text, reading, tokenizer, settings.min_count, threads, progress)
        plan = make_plan(corpus, settings)
        trained = train_word2vec(corpus, settings, plan, threads, progress)
    used = dataclasses.replace(settings, epochs=plan.epochs, sample=plan.sample, rate=plan.rate)
    skipped = corpus.account.tokens_kept - round(float(plan.kept_counts.cumsum()[-1]))
    origin = Origin(dataclasses.asdict(used), corpus.account, skipped, trained.losses)
    words, vectors, contexts = ListedWords(corpus.words), Matrix(trained.vectors), Matrix(trained.contexts)
    contents = Contents(words, vectors, corpus.counts, contexts, corpus.splitter, origin)
    if tokenizer is not None:
        contents = _with_every_token(contents, corpus.counts, tokenizer, rare)
    return Table.from_contents(contents)


def _with_every_token(
    contents: Contents, counts: NDArray[np.int64], tokenizer: bpe.Tokenizer, rare: dict[str, int]
) -> Contents:
    """Any word may be split into any of the tokens, so the rare ones get rows too, after those that were trained."""
    trained, vectors = contents.words.all, contents.vectors.whole()
    added = rows_for_rare(list(rare), trained, vectors, tokenizer)
    return dataclasses.replace(
        contents,
        words=ListedWords([*trained, *rare]),
        vectors=Matrix(np.concatenate([vectors, added])),
        counts=np.array([*counts, *rare.values()], np.int64),
        contexts=contents.contexts and Matrix(np.concatenate([contents.contexts.whole(), np.zeros_like(added)])),
        tokenizer=tokenizer.to_json(),
    )


def _sort_options(options: dict[str, Any]) -> tuple[Reading, Settings]:
    for_reading, for_training = ([field.name for field in dataclasses.fields(kind)] for kind in (Reading, Settings))
    if unknown := sorted(set(options) - {*for_reading, *for_training}):
        known = ", ".join([*for_training, *for_reading, "tokenizer", "threads", "progress"])
        raise WordkinError(f"train has no option called {listed(unknown)}. Its options are {known}.")
    reading = Reading(**{name: options[name] for name in for_reading if name in options})
    return reading, Settings(**{name: options[name] for name in for_training if name in options})
