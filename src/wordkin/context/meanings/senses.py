"""A word's senses in a corpus, its nearest uses, and its cosine in two sentences layer by layer."""

import collections
import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from wordkin.context.encoding.encoder import Encoder
from wordkin.context.encoding.loading import Model, as_encoder
from wordkin.context.encoding.pieces import Floats, Span
from wordkin.context.encoding.pooling import unit as unit_length
from wordkin.context.meanings.grouping import MOST_SENSES, centres, group_uses
from wordkin.context.meanings.records import Given, LayerCosine, Sense, Senses, Use
from wordkin.context.meanings.uses import Place, Sought
from wordkin.context.words import WORDS
from wordkin.errors import UnknownWordError, WordkinError, note
from wordkin.output import PathLike
from wordkin.progress import Reporter, silent
from wordkin.table.files import load
from wordkin.table.hits import Hit
from wordkin.table.queries import at_least_one
from wordkin.table.table import Table
from wordkin.text.reading import Reading, Text

USES, MOST_USES = 500, 10_000
_TYPICAL, _KEYWORDS, _NEIGHBOURS = 3, 6, 10


@dataclass(frozen=True, repr=False)
class EncodedSenses(Senses):
    """It keeps the uses' vectors, so that more sentences can be asked about without reading the corpus again."""

    _encoder: Encoder
    _sought: Sought
    _vectors: Floats

    @property
    def vectors(self) -> Floats:
        """A row of length 1 for each of `uses`."""
        return self._vectors

    def with_sentences(self, sentences: str | Sequence[str], k: int = 5) -> "EncodedSenses":
        """The same senses, with each sentence's `k` nearest uses and, for two sentences, their cosine by layer."""
        marked = [self._sought.in_sentence(sentence) for sentence in _as_list(sentences)]
        return self._with(marked, at_least_one(k, "k"))

    def _with(self, marked: list[tuple[str, Span]], k: int) -> "EncodedSenses":
        encoder, given = self._encoder, []
        vectors = unit_length(encoder.vectors([text for text, _ in marked], [span for _, span in marked], None))
        for (text, span), vector in zip(marked, vectors[:, self.layer], strict=True):
            cosines, sense = np.einsum("ij,j->i", self._vectors, vector).clip(-1, 1), None
            distinct: dict[tuple[str, Span], Use] = {}
            for row in np.argsort(-cosines, kind="stable").tolist():
                use = self.uses[row]
                if len(distinct) < k:
                    distinct.setdefault((use.sentence, use.span), replace(use, cosine=float(cosines[row])))
            if self.uses:
                labels = np.array([use.sense - 1 for use in self.uses])
                sense = int((centres(self._vectors, labels) @ vector).argmax()) + 1
            given.append(Given(text, span, tuple(encoder.pieces(text, span)), sense, tuple(distinct.values())))
        by_layer = (vectors[0] * vectors[1]).sum(axis=1).clip(-1, 1).tolist() if len(marked) == 2 else []
        layers = tuple(LayerCosine(layer, cosine, encoder.baselines[layer]) for layer, cosine in enumerate(by_layer))
        return replace(self, given=tuple(given), layers=layers)


def senses(
    model: Model,
    word: str | Sequence[str],
    corpus: Text | None = None,
    *,
    sentences: str | Sequence[str] = (),
    layer: int = -1,
    count: int | None = None,
    uses: int = USES,
    k: int = 5,
    table: Table | PathLike | None = None,
    seed: int = 1,
    keep_case: bool = False,
    field: str | None = None,
    encoding: str = "utf-8",
    unit: str = "auto",
    progress: Reporter = silent,
) -> EncodedSenses:
    """Group up to `uses` occurrences into `count` senses, or as many as there seem to be.

    Each of `sentences` gets its `k` nearest uses. Two also get their cosine at every layer, which needs no corpus.
    Static neighbours come from `table`, or else from the model's own input rows.
    """
    sought, k = Sought(word, keep_case), at_least_one(k, "k")
    marked = [sought.in_sentence(sentence) for sentence in _as_list(sentences)]
    if corpus is None and len(marked) != 2:
        raise WordkinError("Give a corpus to find the word in, or two sentences (--sentence) to compare it in.")
    if at_least_one(uses, "--uses") > MOST_USES or at_least_one(1 if count is None else count, "--count") > MOST_SENSES:
        raise WordkinError(f"--uses can be at most {MOST_USES:,}, and --count at most {MOST_SENSES}.")
    encoder, reading = as_encoder(model), Reading(field=field, encoding=encoding, unit=unit)
    (layer,) = encoder.layer_numbers(layer)
    static = _static_neighbours(encoder, sought.forms[0], table)
    places, found = ([], 0) if corpus is None else sought.in_corpus(corpus, reading, uses, seed, progress)
    texts, spans = [place[0] for place in places], [place[1] for place in places]
    vectors = unit_length(encoder.vectors(texts, spans, layer, bulk=True, progress=progress))
    if encoder.network.causal:
        note(f"{encoder.name} sees only what comes before a word, so what follows cannot tell its senses apart.")
    baseline = encoder.baselines[layer]
    grouped = _grouped(places, vectors, baseline, count, sought) if places else ((), ())
    result = EncodedSenses(
        sought.name, encoder.name, layer, baseline, found, *grouped, (), (), *static, encoder, sought, vectors
    )
    return result._with(marked, k)


def _as_list(sentences: str | Sequence[str]) -> Sequence[str]:
    return [sentences] if isinstance(sentences, str) else sentences


def _grouped(
    places: list[Place], vectors: Floats, baseline: float, count: int | None, sought: Sought
) -> tuple[tuple[Sense, ...], tuple[Use, ...]]:
    """A sentence that is repeated counts towards its sense's share, but is grouped once: its copies are no sense."""
    first_of: dict[tuple[str, Span], int] = {}
    distinct, inverse = np.unique([first_of.setdefault(p[:2], n) for n, p in enumerate(places)], return_inverse=True)
    labels = group_uses(vectors[distinct], baseline, count)[inverse]
    labels = np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]
    closeness = np.einsum("ij,ij->i", vectors, centres(vectors, labels)[labels]).clip(-1, 1)
    uses = tuple(Use(*place, int(labels[n]) + 1, float(closeness[n])) for n, place in enumerate(places))
    own = set(" ".join(sought.forms).split())
    bags = {row: set(WORDS.words(places[row][0])) - own for row in distinct.tolist()}
    found = []
    for label, size in enumerate(np.bincount(labels).tolist()):
        inside, outside = distinct[labels[distinct] == label], distinct[labels[distinct] != label]
        total, members = vectors[inside].sum(axis=0, dtype=np.float64), len(inside)
        within = float(total @ total - members) / (members * (members - 1)) if members > 1 else None
        between = float(total @ vectors[outside].mean(axis=0)) / members if len(outside) else None
        keywords = _keywords([bags[row] for row in inside.tolist()], [bags[row] for row in outside.tolist()])
        typical = tuple(uses[row] for row in inside[np.argsort(-closeness[inside], kind="stable")[:_TYPICAL]])
        found.append(Sense(label + 1, size, size / len(places), within, between, keywords, typical))
    return tuple(found), uses


def _keywords(inside: list[set[str]], outside: list[set[str]]) -> tuple[str, ...]:
    here, there = (collections.Counter(word for bag in bags for word in bag) for bags in (inside, outside))
    ratios = {word: here[word] / len(inside) * (len(outside) + 1) / (there[word] + 1) for word in here if outside}
    telling = [word for word in ratios if here[word] >= 3 and ratios[word] >= 3]
    return tuple(sorted(telling, key=lambda word: (-here[word] * math.log(ratios[word]), word))[:_KEYWORDS])


def _static_neighbours(
    encoder: Encoder, word: str, table: Table | PathLike | None
) -> tuple[tuple[Hit, ...], str | None]:
    if table is not None:
        try:
            hits = (table if isinstance(table, Table) else load(table)).nearest(word, _NEIGHBOURS).hits
        except UnknownWordError as error:
            note(f"There are no static neighbours: {error}")
            return (), None
        return hits, "the table" if isinstance(table, Table) else os.fspath(table)
    (pieces,) = encoder.tokenizer.split([f"a {word}"])
    first, past = pieces.covering([(2, 2 + len(word))])[0]
    if past - first != 1 or pieces.ids[first] == encoder.tokenizer.unknown:
        return (), None
    rows = encoder.network.input_rows()
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows)).clip(1e-12)
    cosines = np.einsum("ij,j->i", rows, rows[pieces.ids[first]]) / lengths / lengths[pieces.ids[first]]
    best = [row for row in np.argsort(-cosines)[: _NEIGHBOURS + 1].tolist() if row != pieces.ids[first]]
    hits = tuple(Hit(encoder.tokenizer.name(row), float(cosines[row])) for row in best[:_NEIGHBOURS])
    return hits, "the model's own input table"
