"""A static table from a transformer: each word's mean vector in a corpus."""

import collections
import itertools
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from wordkin.context.averaging import average_words, find_occurrences
from wordkin.context.encoding.encoder import Encoder
from wordkin.context.encoding.loading import Model, as_encoder
from wordkin.context.encoding.pooling import unit as unit_length
from wordkin.context.words import split_sentences
from wordkin.errors import WordkinError, counted, listed, note
from wordkin.hub import PREFIX
from wordkin.progress import Progress, Reporter, silent
from wordkin.table.contents import Contents
from wordkin.table.matrix import Matrix
from wordkin.table.origin import Distillation
from wordkin.table.queries import at_least_one
from wordkin.table.table import Table
from wordkin.table.words import ListedWords
from wordkin.text.passages import read_passages
from wordkin.text.reading import Reading, Text
from wordkin.text.splitting import Splitter

CONTEXTS = 50
MIN_COUNT = 5
_MANY_SENTENCES = 20_000


def usual_layer(encoder: Encoder) -> int:
    """A quarter of the way up, where averaged vectors match people's ratings best (Bommasani and others 2020)."""
    return max(1, encoder.depth // 4)


def distill(model: Model, corpus: Text, *, layer: int | None = None, **options: Any) -> Table:
    """The table of one layer. The options are those of `distill_layers`."""
    encoder = as_encoder(model)
    (table,) = distill_layers(encoder, corpus, [usual_layer(encoder) if layer is None else layer], **options).values()
    return table


def distill_layers(
    model: Model,
    corpus: Text,
    layers: Iterable[int] | None = None,
    *,
    contexts: int = CONTEXTS,
    min_count: int = MIN_COUNT,
    words: int | None = None,
    seed: int = 1,
    keep_case: bool = False,
    field: str | None = None,
    encoding: str = "utf-8",
    unit: str = "auto",
    progress: Reporter = silent,
) -> dict[int, Table]:
    """A table for each of the layers, or for all, from one pass.

    A word's vector is the mean of up to `contexts` occurrences, drawn at random. `words` keeps the most frequent.
    """
    contexts, min_count = at_least_one(contexts, "--contexts"), at_least_one(min_count, "--min-count")
    words = None if words is None else at_least_one(words, "--words")
    encoder, splitter = as_encoder(model), Splitter("words", keep_case)
    numbers = list(dict.fromkeys(encoder.layer_numbers(layers)))
    sentences: list[str] = []
    counts: collections.Counter[str] = collections.Counter()
    for passage in read_passages(corpus, Reading(field=field, encoding=encoding, unit=unit)):
        for sentence in split_sentences(passage.text):
            sentences.append(sentence)
            counts.update(splitter.words(sentence))
            if len(sentences) % 1000 == 1:
                progress(Progress("reading", len(sentences), unit="sentences"))
    frequent = sorted((word for word in counts if counts[word] >= min_count), key=lambda word: (-counts[word], word))
    if not frequent:
        raise WordkinError(f"No word occurs {counted(min_count, 'time')}. Lower --min-count, or give more text.")
    if len(frequent[:words]) < len(counts):
        rule = f"seen under {counted(min_count, 'time')} (--min-count)" if frequent[:words] == frequent else "(--words)"
        note(f"Left out the rarest {len(counts) - len(frequent[:words]):,} of {len(counts):,} words {rule}.")
    found = find_occurrences(sentences, frequent[:words], contexts, seed=seed, splitter=splitter, progress=progress)
    del sentences
    if len(found.texts) > _MANY_SENTENCES:
        note(f"The model has {len(found.texts):,} sentences to read. Fewer --contexts or --words make it quicker.")
    averages = average_words(encoder, found, numbers, progress=progress)
    kept = (averages.contexts > 0) & _is_known(encoder, found.words)
    if not kept.any():
        raise WordkinError(f"{encoder.name} knows none of the corpus's words. Choose a model for its language.")
    if lost := [repr(word) for word in itertools.compress(found.words, ~kept)]:
        note(f"Left out {counted(len(lost), 'word')} that the model has no token for: {listed(lost)}.")
    names = ListedWords(itertools.compress(found.words, kept))
    source, tables = encoder.name if encoder.name.startswith(PREFIX) else Path(encoder.name).resolve().name, {}
    for layer, vectors in zip(numbers, averages.vectors, strict=True):
        made = Distillation(source, encoder.digest, layer, contexts, min_count, int(seed))
        contents = Contents(names, Matrix(vectors[kept]), found.found[kept], splitter=splitter, distilled=made)
        tables[layer] = Table.from_contents(contents)
    return tables


def table_baseline(table: Table) -> float:
    """The mean cosine of two of its words. Averaging leaves what all words share, so it is well above zero."""
    total, size = unit_length(table.vectors).sum(axis=0, dtype=np.float64), len(table)
    return float(total @ total - size) / max(size * (size - 1), 1)


def _is_known(encoder: Encoder, words: tuple[str, ...]) -> np.ndarray:
    """Words that are read as [UNK] would all get much the same vector."""
    split = encoder.tokenizer.split(words)
    return np.array([bool((p.ids[p.own.start : p.own.stop] != encoder.tokenizer.unknown).any()) for p in split])
