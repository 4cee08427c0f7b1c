"""Each word's vector, averaged over its contexts (Bommasani, Davis and Cardie 2020)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordkin.context.encoding.encoder import Encoder, Layers
from wordkin.context.encoding.pieces import Floats, Ints, Span
from wordkin.context.words import WORDS, words_in
from wordkin.machine import require_memory
from wordkin.progress import Progress, Reporter, silent
from wordkin.text.splitting import Splitter


@dataclass(frozen=True)
class Occurrences:
    """Where some words stand in some texts. It depends on no model, so several can be given the same."""

    words: tuple[str, ...]
    found: Ints
    """How often each word occurs in all the texts."""
    texts: list[str]
    """Only those that hold a chosen occurrence."""
    spans: list[list[Span]]
    rows: list[list[int]]
    """For each text, which word each of its spans is."""


@dataclass(frozen=True)
class Averages:
    vectors: Floats
    """With shape (layers, words, dim). Zeros for a word with no context."""
    contexts: Ints
    """How many occurrences each word's vector is the mean of."""


def find_occurrences(
    texts: Sequence[str],
    words: Sequence[str],
    most: int | None = None,
    *,
    seed: int = 1,
    splitter: Splitter = WORDS,
    progress: Reporter = silent,
) -> Occurrences:
    """Up to `most` occurrences of each word, which is written as `splitter` normalises it.

    All words take their first ones in the same shuffled order of the texts, so that they share texts where they can.
    """
    row_of, found = {word: row for row, word in enumerate(words)}, [0] * len(words)
    chosen: list[tuple[str, list[Span], list[int]]] = []
    for done, number in enumerate(np.random.default_rng(seed).permutation(len(texts)).tolist()):
        places = {}
        for place, word in enumerate(splitter.words(texts[number])):
            if (row := row_of.get(word)) is not None:
                found[row] += 1
                if most is None or found[row] <= most:
                    places[place] = row
        if places:
            located = words_in(texts[number], splitter)
            chosen.append((texts[number], [located[place][1] for place in places], list(places.values())))
        if done % 1000 == 0:
            progress(Progress("finding words", done, len(texts), "texts"))
    kept, spans, rows = ([entry[column] for entry in chosen] for column in range(3))
    return Occurrences(tuple(words), np.array(found, np.int64), kept, spans, rows)  # type: ignore[arg-type]


def average_words(
    encoder: Encoder, occurrences: Occurrences, layers: Layers = None, *, progress: Reporter = silent
) -> Averages:
    """One pass over a text serves all its words, at all the layers."""
    numbers, size = encoder.layer_numbers(layers), len(occurrences.words)
    require_memory(12 * size * len(numbers) * encoder.dim, "Averaging", "Ask for fewer words or layers.")
    sums, contexts = np.zeros((size, len(numbers), encoder.dim)), np.zeros(size, np.int64)
    states = encoder.span_states(occurrences.texts, occurrences.spans, numbers, bulk=True, progress=progress)
    for text, vectors in states:
        for row, vector in zip(occurrences.rows[text], vectors, strict=True):
            if not np.isnan(vector[0, 0]):
                sums[row] += vector
                contexts[row] += 1
    sums /= np.maximum(contexts, 1)[:, None, None]
    return Averages(np.ascontiguousarray(sums.transpose(1, 0, 2), np.float32), contexts)
