"""View 6: one word in two sentences layer by layer, its senses in a corpus, and the probe."""

import itertools
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import wordkin
from wordkin.cache import cache_folder, made_once
from wordkin.errors import WordkinError
from wordkin.progress import Reporter
from wordkin.web import offers
from wordkin.web.calls import Call
from wordkin.web.encoders import check_lengths, encoder, files_in_python, opening_line, table_or_encoder
from wordkin.web.recipes import Name, command, python
from wordkin.web.views import View, within

if TYPE_CHECKING:
    from wordkin.context.encoding.encoder import Encoder

view = View(
    6,
    "Context",
    "A word changes with its sentence",
    "A table gives “grave” one row, whether it is a tomb or a manner. A transformer starts from such a row and "
    "redraws it at each layer, from the words around it. So two uses can drift apart, and many uses sort into "
    "senses.",
)

SEEDS = 3
_SHOWN_NUMBERS = 48


@view.endpoint
def layers(call: Call, model: str, word: str, first: str, second: str) -> dict[str, Any]:
    check_lengths("senses", word, first, second)
    opened, sentences = encoder(call, model), [first, second]
    call.recipe(
        [opening_line(opened, call.shown(model)), python("wordkin.senses", Name("model"), word, sentences=sentences)],
        [command("senses", call.shown(model), word, sentence=sentences)],
    )
    key = ("layers", model, word, first, second)
    return call.job(key, "Reading the sentences", lambda _: _by_layer(opened, word, sentences), keep=32)


@view.endpoint
def senses(
    call: Call, model: str, corpus: str, word: str, first: str, second: str, count: int | None
) -> dict[str, Any]:
    check_lengths("senses", word, first, second)
    opened, text, sentences = encoder(call, model), call.bench.corpus(corpus), [first, second]
    options: dict[str, Any] = {"count": count, **text.reading}
    found = call.job(
        ("senses", model, corpus, word, count),
        f"Reading the uses of “{word}”",
        lambda report: wordkin.senses(opened, word, text.files, progress=report, **options),
    )
    line = python("wordkin.senses", Name("model"), word, files_in_python(text), sentences=sentences, **options)
    call.recipe(
        [opening_line(opened, call.shown(model)), line],
        [command("senses", call.shown(model), word, *text.shown_as, sentence=sentences, **options)],
    )
    return found.with_sentences(sentences).to_dict() | {"uses": len(found.uses)}


@view.endpoint
def probe(call: Call, models: list[str], seeds: int, corpus: str, expression: str, expect: str) -> dict[str, Any]:
    """`seeds` is how many character models of the bundled text to add."""
    check_lengths("probe", expression, expect)
    text, names = call.bench.corpus(corpus), list(dict.fromkeys(models))
    numbers = range(1, within("The number of seeds", seeds, 0, SEEDS) + 1)
    if not names and not seeds:
        raise WordkinError("Choose at least one model.")
    opened = [table_or_encoder(call, name) for name in names]  # any questions come before the long wait
    subjects: list[Any] = [*(_character_model(call, seed) for seed in numbers), *opened]
    result = call.job(
        ("probe", tuple(names), seeds, corpus, expression, expect),
        "Averaging each word over its contexts",
        lambda report: wordkin.probe(subjects, text.files, expression, expect=expect, progress=report, **text.reading),
    )
    bundled, trained = offers.bundled_corpus().shown_as[0], {f"seed{seed}.charlm": seed for seed in numbers}
    shown = [*trained, *map(call.shown, names)]
    call.recipe(
        [
            *(python("wordkin.charlm", bundled, file, seed=seed) for file, seed in trained.items()),
            python("wordkin.probe", shown, files_in_python(text), expression, expect=expect, **text.reading),
        ],
        [
            *(command("charlm", bundled, o=file, seed=seed) for file, seed in trained.items()),
            command("probe", *shown, *text.shown_as, expression, expect=expect, **text.reading),
        ],
    )
    labels = ["Characters"] * seeds + [call.bench.model(name).label for name in names]
    owners = itertools.accumulate(model.run is None for model in result.models)  # replicas follow their table
    return result.to_dict() | {"labels": [labels[owner - 1] for owner in owners]}


def character_file(seed: int) -> Path:
    return cache_folder("workbench") / f"shakespeare-{wordkin.__version__}-seed{seed}.charlm"


def _character_model(call: Call, seed: int) -> "Encoder":
    """Trained the first time, and kept."""

    def make(report: Reporter) -> "Encoder":
        text, path = offers.bundled_corpus().files, character_file(seed)
        return made_once(path, lambda: wordkin.charlm(text, path, seed=seed, progress=report), wordkin.load_encoder)

    call.require_context()
    return call.job(("characters", seed), f"Training a character model on Shakespeare, seed {seed}", make)


def _by_layer(model: "Encoder", word: str, sentences: list[str]) -> dict[str, Any]:
    found = wordkin.senses(model, word, sentences=sentences)
    texts, spans = [given.sentence for given in found.given], [given.span for given in found.given]
    rows = []
    for pieces, span in zip(model.tokenizer.split(texts), spans, strict=True):
        first, past = pieces.covering([span])[0]
        rows.append(model.network.input_rows()[pieces.ids[first:past]].mean(axis=0))
    # Each sentence's static row, then its layers. Their sizes differ so much that each level gets a scale of its own.
    levels = np.concatenate([np.array(rows)[:, None], model.vectors(texts, spans, None)], axis=1)[..., :_SHOWN_NUMBERS]
    limits = np.quantile(np.abs(levels), 0.95, axis=(0, 2))
    strips = [{"vectors": levels[:, level], "limit": limit} for level, limit in enumerate(limits)]
    return found.to_dict() | {"strips": strips, "dim": model.dim, "causal": model.network.causal}
