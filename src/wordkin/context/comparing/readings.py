"""What a model makes of a text: a vector for each token, and one for the whole."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordkin.context.comparing.records import Word
from wordkin.context.encoding.encoder import Encoder, is_readable
from wordkin.context.encoding.pieces import Floats, Pieces
from wordkin.context.encoding.pooling import Pooling, unit
from wordkin.context.encoding.threads import dot_products
from wordkin.context.static import StaticModel
from wordkin.errors import WordkinError
from wordkin.text.splitting import word_spans

# The layers that the bert-score package uses, by the last part of a model's name
_SCORING_LAYERS = {
    "distilbert-base-uncased": 5,
    "distilbert-base-multilingual-cased": 5,
    "distilroberta-base": 5,
    "bert-base-uncased": 9,
    "bert-base-multilingual-cased": 9,
    "bert-base-chinese": 8,
    "bert-large-uncased": 18,
    "roberta-base": 10,
    "roberta-large": 17,
    "xlm-roberta-base": 9,
    "xlm-roberta-large": 17,
}


@dataclass(frozen=True)
class Read:
    tokens: Sequence[str | int]
    own: range
    """The tokens that are the text's, and not special."""
    vectors: Floats
    """Each token's, at the layer at which words are matched."""
    sentence: Floats
    """Of length 1."""
    shares: Floats | None
    """Each token's part of `sentence`, where that is their sum and this was asked for."""


class TableReader:
    word_layer = sentence_layer = None
    pooling = Pooling()
    dot_products = staticmethod(np.inner)

    def __init__(self, model: StaticModel) -> None:
        self.model = model

    def read(self, texts: Sequence[str], bulk: bool) -> list[Read | None]:
        return [self._read(text) for text in texts]

    def tokens(self, text: str) -> Sequence[str | int]:
        return self.model.tokens(text)

    def words(self, text: str) -> list[Word]:
        return [Word(token, "word", (token,)) for token in self._known(text)[0]]

    def unknown(self, text: str) -> list[str]:
        return [token for token in self.model.tokens(text) if self.model.vector(token) is None]

    def _known(self, text: str) -> tuple[list[str], Floats]:
        found = [(token, row) for token in self.model.tokens(text) if (row := self.model.vector(token)) is not None]
        return [token for token, _ in found], np.array([row for _, row in found], np.float32)

    def _read(self, text: str) -> Read | None:
        tokens, vectors = self._known(text)
        if not (total := vectors.sum(axis=0)).any():
            return None
        return Read(tokens, range(len(tokens)), vectors, unit(total), vectors / np.linalg.norm(total))


class EncoderReader:
    dot_products = staticmethod(dot_products)

    def __init__(self, model: Encoder, layer: int | None) -> None:
        """A chosen layer serves for everything. Otherwise each figure is at the layer where others report it."""
        self.model = model
        name = re.split(r"[/\\:]", model.name.partition("@")[0].rstrip("/\\"))[-1]
        (self.sentence_layer,) = model.layer_numbers(-1 if layer is None else layer)
        self.word_layer = (
            min(_SCORING_LAYERS.get(name, model.depth), model.depth) if layer is None else self.sentence_layer
        )
        self.pooling = model.pooling_at(self.sentence_layer)

    def read(self, texts: Sequence[str], bulk: bool) -> list[Read | None]:
        split = self.split(texts)
        wanted = [np.arange(len(pieces.ids) if is_readable(pieces) else 0) for pieces in split]
        found: list[Read | None] = [None] * len(texts)
        layers = sorted({self.word_layer, self.sentence_layer})
        for number, states in self.model.token_states(split, wanted, layers, bulk):
            pieces, shares = split[number], None
            pooled = self.pooling.pooled_tokens(pieces)
            sentence = unit(self.pooling.pool(states[-1, pooled[0] : pooled[-1] + 1], pooled))
            if self.pooling.is_mean and not bulk:
                shares = np.zeros_like(states[-1])
                shares[pooled] = states[-1, pooled] / np.linalg.norm(states[-1, pooled].sum(axis=0))
            found[number] = Read(pieces.ids.tolist(), pieces.own, states[0].copy(), sentence, shares)
        return found

    def tokens(self, text: str) -> Sequence[str | int]:
        return list(self.split([text])[0].ids.tolist())

    def words(self, text: str) -> list[Word]:
        """Every token belongs to exactly one, in order. Words that share a token are joined."""
        (pieces,) = self.split([text])
        names = [self.model.tokenizer.name(token) for token in pieces.ids.tolist()]
        extents, in_word = pieces.offsets.copy(), np.zeros(len(names), bool)
        spans = word_spans(text)
        for (start, end), (first, past) in zip(spans, pieces.covering(spans).tolist(), strict=True):
            extents[first:past, 0] = np.where(in_word[first:past], extents[first:past, 0], start)
            extents[first:past, 1], in_word[first:past] = np.maximum(extents[first:past, 1], end), True
        groups: list[list[int]] = []
        for token in pieces.own:
            if groups and extents[token, 0] < extents[groups[-1], 1].max():
                groups[-1].append(token)
            else:
                groups.append([token])
        words = [Word(name, "special", (name,)) for name in names[: pieces.lead]]
        for group in groups:
            start, end = int(extents[group, 0].min()), int(extents[group, 1].max())
            kind = "word" if in_word[group].any() else "mark"
            words.append(Word(text[start:end].strip() or "␣", kind, tuple(names[t] for t in group), (start, end)))
        return words + [Word(name, "special", (name,)) for name in names[pieces.own.stop :]]

    def unknown(self, text: str) -> list[str]:
        (pieces,) = self.split([text])
        return [text[start:end] for start, end in pieces.offsets[pieces.ids == self.model.tokenizer.unknown].tolist()]

    def split(self, texts: Sequence[str]) -> list[Pieces]:
        return self.model.tokenizer.split(texts, self.pooling.prompts.get("text", ""))


Reader = TableReader | EncoderReader


def reader_for(model: Encoder | StaticModel, layer: int | None) -> Reader:
    if isinstance(model, Encoder):
        return EncoderReader(model, layer)
    if layer is not None:
        raise WordkinError("A static table has no layers. Leave out --layer.")
    return TableReader(model)
