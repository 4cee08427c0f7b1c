"""The cosine and BERTScore (Zhang and others 2020) of two texts, and what unrelated texts get."""

from collections.abc import Callable

import numpy as np

from wordkin.context.comparing.readings import EncoderReader, Read, Reader
from wordkin.context.comparing.records import Baseline, BertScore
from wordkin.context.encoding import unrelated
from wordkin.context.encoding.pieces import Floats
from wordkin.context.encoding.pooling import unit
from wordkin.context.encoding.threads import dot_products
from wordkin.table.matrix import spans


def cosine(first: Read, second: Read) -> float:
    return min(max(float(first.sentence @ second.sentence), -1.0), 1.0)


def bert_score(
    reader: Reader, candidate: Read, reference: Read, weight: Callable[[str | int], float] | None = None
) -> BertScore | None:
    """Special tokens weigh nothing, but can be another token's best match. None if all tokens weigh nothing."""
    rows, columns = unit(candidate.vectors), unit(reference.vectors)
    best_in_row, best_in_column = np.empty(len(rows), np.float32), np.full(len(columns), -1, np.float32)
    for span in spans(len(rows), len(columns), 1 << 22):
        cosines = reader.dot_products(rows[span], columns)
        best_in_row[span], best_in_column = cosines.max(axis=1), np.maximum(best_in_column, cosines.max(axis=0))
    means = []
    for read, best in ((candidate, best_in_row), (reference, best_in_column)):
        weights = np.array([weight(read.tokens[token]) for token in read.own]) if weight else np.ones(len(read.own))
        if not weights.any():
            return None
        means.append(min(float(best[read.own.start : read.own.stop] @ weights / weights.sum()), 1.0))
    precision, recall = means
    return BertScore(
        precision, recall, 2 * precision * recall / (precision + recall) if precision * recall > 0 else 0.0
    )


def baseline(reader: Reader) -> Baseline | None:
    """None for a static table, which may be in any language, or of things that are not words."""
    if not isinstance(reader, EncoderReader):
        return None

    def work_out() -> list[float]:
        reads = list(filter(None, reader.read(unrelated.SENTENCES, bulk=False)))
        words = unrelated.word_cosine(reader.split(unrelated.SENTENCES), [read.vectors for read in reads])
        sentences, pairs = np.array([read.sentence for read in reads]), np.triu_indices(len(reads), 1)
        return [words, *(float(each[pairs].mean()) for each in (dot_products(sentences, sentences), _every_f1(reads)))]

    key = reader.model.digest, "sentences", reader.word_layer, reader.sentence_layer
    return Baseline(*unrelated.remembered(key, work_out))


def _every_f1(reads: list[Read]) -> Floats:
    """`bert_score`'s F1 for all pairs of some short texts, from one product."""
    tokens = unit(np.concatenate([read.vectors for read in reads]))
    starts = np.cumsum([0, *(len(read.vectors) for read in reads[:-1])])
    best = np.split(np.maximum.reduceat(dot_products(tokens, tokens), starts, axis=1), starts[1:])
    precision = np.array([rows[read.own].mean(axis=0) for rows, read in zip(best, reads, strict=True)])
    product = precision * precision.T
    return np.asarray(np.divide(2 * product, precision + precision.T, out=np.zeros_like(product), where=product > 0))
