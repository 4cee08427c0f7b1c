"""Commands that train."""

import time
from typing import Any

import click

import wordkin
from wordkin.cli.options import CLUSTER, CORPORA, DOCUMENT, JSON, READING_WORDS, THREADS, command, flag, option, output
from wordkin.cli.terminal import progress_display, say, show
from wordkin.output import check_output
from wordkin.text.paths import find_sources
from wordkin.training.settings import DEFAULTS, PHRASE_THRESHOLDS, PRESETS


def _setting(name: str, kind: type, text: str, automatic: str = "") -> click.Option:
    """An option whose default follows the method, as the help text then says."""
    key = name.removeprefix("--").replace("-", "_")
    values = {method: defaults[key] for method, defaults in DEFAULTS.items() if key in defaults}
    usual = next(iter(values.values()))
    others = "".join(f"; {method} {value:g}" for method, value in values.items() if value != usual)
    return option(name, f"{text}  [default: {automatic or f'{usual:,}{others}'}]", type=kind)


@command(
    CORPORA,
    output("MODEL", "A .wordkin file, or .txt or .bin for word2vec."),
    option("--method", "[default: skipgram]", metavar="|".join(DEFAULTS)),
    option("--preset", "Better vectors, if you can wait.", metavar="|".join(PRESETS)),
    _setting("--dim", int, "Numbers in each vector."),
    _setting("--window", int, "How many words to each side count as context."),
    _setting("--negative", int, "Negative samples for each prediction."),
    _setting("--negative-exponent", float, "Negatives are drawn by count to this power. For items, try 0 or -0.5."),
    _setting("--min-count", int, "Leave out words seen fewer times."),
    _setting("--epochs", int, "Passes over the text.", "5; glove 15; more for a small corpus"),
    _setting("--sample", float, "Thin out words above this frequency; 0 keeps all.", "0.001; subword, blend 0.0001"),
    _setting("--rate", float, "The starting learning rate."),
    _setting("--seed", int, "Another seed gives another, equally good, model."),
    option("--runs", "Also train N replicas, for error bars.", metavar="N", default=0, show_default=False),
    DOCUMENT,
    _setting("--x-max", float, "glove: counts from here on have full weight."),
    option("--memory", "glove: the most to use.  [default: the table, and 1.6GB]", metavar="SIZE"),
    _setting("--min-n", int, "subword: the shortest n-gram."),
    _setting("--max-n", int, "subword: the longest n-gram."),
    _setting("--buckets", int, "subword: n-grams are hashed into this many."),
    flag("--phrases", "Join pairs such as new york into one word.", default=None),
    option("--phrase-scorer", "[default: mikolov]", metavar="|".join(PHRASE_THRESHOLDS)),
    option("--phrase-threshold", "Higher finds fewer.  [default: 10; npmi 0.5]", type=float),
    option("--phrase-passes", "Two find up to four words.  [default: 1]", type=int),
    option("--tokenizer", "Train vectors for the pieces of this tokenizer.json, or of hf:NAME.", metavar="FILE"),
    option("--from from_model", "Train this model further.", metavar="MODEL"),
    option("--holdout", "Also report the loss on this text.", metavar="CORPUS", multiple=True),
    flag("--resume", "Go on from the checkpoint beside the output."),
    option("--checkpoint-every", "[default: to suit the run]", type=float, metavar="SECONDS"),
    option("--device", "cuda trains on an NVIDIA GPU, and cuda:1 on the second.", metavar="cpu|cuda"),
    CLUSTER,
    option("--shards", "Train on N parts of the text at once, such as one for each machine.", metavar="N", default=1),
    THREADS,
    *READING_WORDS,
    JSON,
)
def train(corpora: tuple[str, ...], holdout: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Train word vectors on text."""
    started = time.perf_counter()
    sources, unseen = find_sources(corpora), find_sources(holdout)
    with progress_display() as report:
        table = wordkin.train(sources, holdout=unseen or None, progress=report, **options)
    show(table.info(), as_json)
    say(f"Wrote {options['output']} in {time.perf_counter() - started:.1f} s.")


@command(output("MODEL", "Also keep the model in this file.", required=False), JSON)
def demo(output: str | None, as_json: bool) -> None:
    """Train on bundled Shakespeare, and ask it about kings and queens."""
    from wordkin.demo import run_demo

    if output:
        check_output(output)
    with progress_display() as report:
        table, result = run_demo(report)
    if output:
        table.save(output)
    show(result, as_json)
