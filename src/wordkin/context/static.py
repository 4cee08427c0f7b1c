"""A static table where a transformer could stand: a text's vector is the mean of its words'. It needs no torch."""

import functools
import itertools
import json
import os
import weakref
from collections.abc import Sequence

import numpy as np
import xxhash

from wordkin.context.encoding.encoder import Encoder
from wordkin.context.encoding.loading import Model, as_encoder, is_encoder
from wordkin.context.encoding.pieces import Floats
from wordkin.context.encoding.pooling import unit
from wordkin.context.words import WORDS
from wordkin.results import plain
from wordkin.table.contents import Contents
from wordkin.table.files import load
from wordkin.table.finding import Finder
from wordkin.table.pieces import Tokenizer
from wordkin.table.table import Table
from wordkin.text.splitting import Splitter

_CASED_WORDS = Splitter("words", keep_case=True)
_HALF_WEIGHT_FREQUENCY = 1e-3  # Arora, Liang and Ma 2017


class StaticModel:
    def __init__(self, contents: Contents) -> None:
        self._contents, self._finder = contents, Finder(contents)
        self._tokenizer = None if contents.tokenizer is None else Tokenizer(contents.tokenizer)
        self._row = contents.words.find
        self.sentence_dim = int(contents.vectors.shape[1])

    def tokens(self, text: str) -> list[str]:
        if self._tokenizer is not None:
            return self._tokenizer.pieces(text) if text.strip() else []
        words = self._contents.splitter.words(text)
        if self._contents.splitter.split == "whitespace":
            words = [part for word in words for part in self._as_held(word)]
        return self._contents.phrases.join(words) if self._contents.phrases else words

    def vector(self, token: str) -> Floats | None:
        """None for a token with no direction."""
        if self._tokenizer is not None and token == self._tokenizer.unknown:
            return None
        if (row := self._row(token)) is None:
            found = self._finder.find(token) if self._contents.subwords else None
        else:
            found = self._finder.at(row)
        return found.vector if found and found.vector.any() else None

    def embed(self, texts: Sequence[str]) -> Floats:
        """For search: of length 1, and where counts are known, with frequent words weighing less."""
        numbers: dict[str, int] = {}

        @functools.cache
        def numbered(text: str) -> list[int]:
            return [numbers.setdefault(token, len(numbers)) for token in self.tokens(text)]

        if self._tokenizer is None and not self._contents.phrases:  # what stands between spaces is then split only once
            split = [list(itertools.chain.from_iterable(map(numbered, text.split()))) for text in texts]
        else:
            split = list(map(numbered, texts))
        rows = np.array([-1 if (row := self._row(token)) is None else row for token in numbers], np.int64)
        table = self._contents.vectors.rows(rows.clip(0)) * self._weights[rows, None]
        for token, number in numbers.items():
            if rows[number] < 0 or (self._tokenizer is not None and token == self._tokenizer.unknown):
                table[number] = 0 if (vector := self.vector(token)) is None else vector
        vectors = np.zeros((len(texts), self.sentence_dim), np.float32)
        for vector, tokens in zip(vectors, split, strict=True):
            table.take(tokens, axis=0).sum(axis=0, out=vector)
        return unit(vectors)

    @functools.cached_property
    def digest(self) -> str:
        contents, subwords = self._contents, self._contents.subwords
        about = [contents.words.all, plain(contents.splitter), contents.tokenizer, plain(contents.phrases)]
        digest = xxhash.xxh3_128(json.dumps([about, subwords and (subwords.min_n, subwords.max_n)]).encode())
        for values in (contents.vectors.whole(), self._weights, *([subwords.vectors.whole()] if subwords else [])):
            digest.update(np.ascontiguousarray(values).data)
        return digest.hexdigest()

    @functools.cached_property
    def _weights(self) -> Floats:
        counts = self._contents.counts
        shares = np.zeros(len(self._contents.words)) if counts is None else counts / max(counts.sum(), 1)
        return (_HALF_WEIGHT_FREQUENCY / (_HALF_WEIGHT_FREQUENCY + shares)).astype(np.float32)

    def _as_held(self, token: str) -> list[str]:
        """A file from elsewhere does not say how its text was split, so try without punctuation, then capitals."""
        if self._row(token) is not None:
            return [token]
        return [WORDS.normalise(word) if self._row(word) is None else word for word in _CASED_WORDS.words(token)]


_OPENED: weakref.WeakKeyDictionary[Table, StaticModel] = weakref.WeakKeyDictionary()


def open_model(model: Model | Table) -> Encoder | StaticModel:
    """Whichever of the two this is, or names."""
    if isinstance(model, str | os.PathLike) and not is_encoder(model):
        model = load(model)
    if not isinstance(model, Table):
        return as_encoder(model)
    return _OPENED.get(model) or _OPENED.setdefault(model, StaticModel(model.contents))
