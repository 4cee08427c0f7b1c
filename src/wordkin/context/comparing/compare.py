"""Two texts word by word, or many pairs by their scores."""

import collections
import math
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple

import numpy as np

from wordkin.context.comparing.pair_files import listed_pairs, read_pairs
from wordkin.context.comparing.readings import Reader, TableReader, reader_for
from wordkin.context.comparing.records import BertScore, Comparison, Match, Method, PairScore, PairScores, Word
from wordkin.context.comparing.scores import baseline, bert_score, cosine
from wordkin.context.encoding.batches import runs_of
from wordkin.context.encoding.loading import Model
from wordkin.context.encoding.pieces import Floats
from wordkin.context.encoding.pooling import unit
from wordkin.context.static import open_model
from wordkin.context.words import WORDS
from wordkin.errors import WordkinError, counted, listed, note
from wordkin.output import PathLike
from wordkin.progress import Progress, Reporter, silent
from wordkin.table.table import Table

_MOST_WORD_PAIRS = 4_000_000
_CHARACTERS_AT_ONCE = 200_000  # their tokens' vectors are held together


def compare(model: Model | Table, first: str, second: str, *, layer: int | None = None) -> Comparison:
    """The cosine of two texts, their BERTScore, and each pair of words' cosine and contribution."""
    (pair,) = listed_pairs([(first, second)])
    texts, reader = [pair.first, pair.second], reader_for(open_model(model), layer)
    rows, columns = map(reader.words, texts)
    if len(rows) * len(columns) > _MOST_WORD_PAIRS:
        raise WordkinError(
            f"These texts make {len(rows) * len(columns):,} pairs of words, and the limit is {_MOST_WORD_PAIRS:,}. "
            "For the scores without the matrices, give them with --pairs."
        )
    about = pair.first, pair.second, _method(reader), _unknown(reader, texts)
    one, other = reader.read(texts, bulk=False)
    if one is None or other is None:
        return Comparison(*about)
    similarities = reader.dot_products(unit(_by_word(one.vectors, rows)), unit(_by_word(other.vectors, columns)))
    similarities = similarities.clip(-1, 1)
    contributions = shared = None
    if one.shares is not None and other.shares is not None:
        contributions = reader.dot_products(_by_word(one.shares, rows), _by_word(other.shares, columns))
        shared = float(contributions[_same_words(rows, columns)].sum())
    return Comparison(
        *about,
        cosine=cosine(one, other),
        bertscore=bert_score(reader, one, other),
        first_words=tuple(rows),
        second_words=tuple(columns),
        similarities=similarities,
        contributions=contributions,
        shared=shared,
        first_matches=_matches(similarities, rows, columns),
        second_matches=_matches(similarities.T, columns, rows),
    )


def compare_pairs(
    model: Model | Table,
    pairs: PathLike | Iterable[Sequence[str]],
    *,
    layer: int | None = None,
    idf: bool = False,
    columns: Sequence[str | int] | str | None = None,
    encoding: str = "utf-8",
    progress: Reporter = silent,
) -> PairScores:
    """The cosine and BERTScore of each pair in a file or a list. `idf` weighs tokens by rarity in the second texts."""
    found = read_pairs(pairs, columns, encoding) if isinstance(pairs, str | os.PathLike) else listed_pairs(pairs)
    reader, scores = reader_for(open_model(model), layer), []
    weight = _rarity(reader, [pair.second for pair in found]) if idf else None
    progress(Progress("comparing", 0, len(found), "pairs"))
    for run in runs_of([len(pair.first) + len(pair.second) for pair in found], _CHARACTERS_AT_ONCE):
        chunk = found[run]
        texts = list(dict.fromkeys(text for pair in chunk for text in (pair.first, pair.second)))
        read = dict(zip(texts, reader.read(texts, bulk=True), strict=True))
        for pair in chunk:
            one, other = read[pair.first], read[pair.second]
            figures = (cosine(one, other), bert_score(reader, one, other, weight)) if one and other else (None, None)
            scores.append(PairScore(*pair, *figures))
        progress(Progress("comparing", len(scores), len(found), "pairs"))
    if isinstance(reader, TableReader) and (unknown := _unknown(reader, [t for pair in found for t in pair[1:]])):
        note(f"Left out {counted(len(unknown), 'word')} that the table lacks: {listed([repr(w) for w in unknown])}.")
    cosines = [score.cosine for score in scores if score.cosine is not None]
    berts = [astuple(score.bertscore) for score in scores if score.bertscore]
    means = float(np.mean(cosines)) if cosines else None, BertScore(*np.mean(berts, axis=0).tolist()) if berts else None
    return PairScores(_method(reader), idf, tuple(scores), len(scores) - len(cosines), *means)


def _method(reader: Reader) -> Method:
    return Method(reader.pooling.describe(), reader.sentence_layer, reader.word_layer, baseline(reader))


def _unknown(reader: Reader, texts: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(word for text in texts for word in reader.unknown(text)))


def _by_word(vectors: Floats, words: list[Word]) -> Floats:
    """The sum of each word's tokens."""
    return np.add.reduceat(vectors, np.cumsum([0, *(len(word.pieces) for word in words[:-1])]))


def _same_words(rows: list[Word], columns: list[Word]) -> np.ndarray:
    one, other = (np.array([WORDS.normalise(word.text) for word in words], object) for words in (rows, columns))
    return np.asarray((one[:, None] == other) & np.array([[word.kind == "word"] for word in rows]))


def _matches(cosines: Floats, words: list[Word], others: list[Word]) -> tuple[Match, ...]:
    kind = "word" if any(other.kind == "word" for other in others) else "mark"
    best = np.where([other.kind == kind for other in others], cosines, -np.inf).argmax(axis=1).tolist()
    return tuple(Match(n, best[n], float(cosines[n, best[n]])) for n, word in enumerate(words) if word.kind == "word")


def _rarity(reader: Reader, references: list[str]) -> Callable[[str | int], float]:
    counts = collections.Counter(token for text in references for token in set(reader.tokens(text)))
    return lambda token: math.log((len(references) + 1) / (counts[token] + 1))
