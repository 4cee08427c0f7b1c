"""Commands that train."""

import time
from typing import Annotated, Any

from typer import Option, Typer

import wordkin
from wordkin.cli.options import AsJson, Cluster, Corpora, Document, Encoding, Field, KeepCase, Split, Threads, Unit
from wordkin.cli.terminal import progress_display, say, show
from wordkin.output import check_output
from wordkin.text.paths import find_sources
from wordkin.training.settings import DEFAULTS, PHRASE_THRESHOLDS, PRESETS

app = Typer()


def _setting(name: str, text: str, automatic: str = "") -> Any:
    """An option whose default follows the method, as the help text then says."""
    values = {method: defaults[name] for method, defaults in DEFAULTS.items() if name in defaults}
    usual = next(iter(values.values()))
    others = "".join(f"; {method} {value:g}" for method, value in values.items() if value != usual)
    return Option(help=f"{text}  [default: {automatic or f'{usual:,}{others}'}]")


@app.command()
def train(
    corpora: Corpora,
    output: Annotated[
        str, Option("-o", "--output", metavar="MODEL", help="A .wordkin file, or .txt or .bin for word2vec.")
    ],
    method: Annotated[str | None, Option(metavar="|".join(DEFAULTS), help="[default: skipgram]")] = None,
    preset: Annotated[str | None, Option(metavar="|".join(PRESETS), help="Better vectors, if you can wait.")] = None,
    dim: Annotated[int | None, _setting("dim", "Numbers in each vector.")] = None,
    window: Annotated[int | None, _setting("window", "How many words to each side count as context.")] = None,
    negative: Annotated[int | None, _setting("negative", "Negative samples for each prediction.")] = None,
    negative_exponent: Annotated[
        float | None,
        _setting("negative_exponent", "Negatives are drawn by count to this power. For items, try 0 or -0.5."),
    ] = None,
    min_count: Annotated[int | None, _setting("min_count", "Leave out words seen fewer times.")] = None,
    epochs: Annotated[
        int | None, _setting("epochs", "Passes over the text.", "5; glove 15; more for a small corpus")
    ] = None,
    sample: Annotated[
        float | None,
        _setting("sample", "Thin out words above this frequency; 0 keeps all.", "0.001; subword, blend 0.0001"),
    ] = None,
    rate: Annotated[float | None, _setting("rate", "The starting learning rate.")] = None,
    seed: Annotated[int | None, _setting("seed", "Another seed gives another, equally good, model.")] = None,
    runs: Annotated[int, Option(metavar="N", help="Also train N replicas, for error bars.", show_default=False)] = 0,
    document: Document = "auto",
    x_max: Annotated[float | None, _setting("x_max", "glove: counts from here on have full weight.")] = None,
    memory: Annotated[
        str | None, Option(metavar="SIZE", help="glove: the most to use.  [default: the table, and 1.6GB]")
    ] = None,
    min_n: Annotated[int | None, _setting("min_n", "subword: the shortest n-gram.")] = None,
    max_n: Annotated[int | None, _setting("max_n", "subword: the longest n-gram.")] = None,
    buckets: Annotated[int | None, _setting("buckets", "subword: n-grams are hashed into this many.")] = None,
    phrases: Annotated[bool | None, Option("--phrases", help="Join pairs such as new york into one word.")] = None,
    phrase_scorer: Annotated[str | None, Option(metavar="|".join(PHRASE_THRESHOLDS), help="[default: mikolov]")] = None,
    phrase_threshold: Annotated[float | None, Option(help="Higher finds fewer.  [default: 10; npmi 0.5]")] = None,
    phrase_passes: Annotated[int | None, Option(help="Two find up to four words.  [default: 1]")] = None,
    tokenizer: Annotated[
        str | None, Option(metavar="FILE", help="Train vectors for the pieces of this tokenizer.json, or of hf:NAME.")
    ] = None,
    from_model: Annotated[str | None, Option("--from", metavar="MODEL", help="Train this model further.")] = None,
    holdout: Annotated[list[str] | None, Option(metavar="CORPUS", help="Also report the loss on this text.")] = None,
    resume: Annotated[bool, Option("--resume", help="Go on from the checkpoint beside the output.")] = False,
    checkpoint_every: Annotated[float | None, Option(metavar="SECONDS", help="[default: to suit the run]")] = None,
    device: Annotated[
        str | None, Option(metavar="cpu|cuda", help="cuda trains on an NVIDIA GPU, and cuda:1 on the second.")
    ] = None,
    cluster: Cluster = None,
    shards: Annotated[
        int, Option(metavar="N", help="Train on N parts of the text at once, such as one for each machine.")
    ] = 1,
    threads: Threads = None,
    field: Field = None,
    encoding: Encoding = "utf-8",
    unit: Unit = "auto",
    split: Split = "words",
    keep_case: KeepCase = False,
    as_json: AsJson = False,
) -> None:
    """Train word vectors on text."""
    options = {name: value for name, value in locals().items() if name not in ("corpora", "holdout", "as_json")}
    started = time.perf_counter()
    sources, unseen = find_sources(corpora), find_sources(holdout or [])
    with progress_display() as report:
        table = wordkin.train(sources, holdout=unseen or None, progress=report, **options)
    show(table.info(), as_json)
    say(f"Wrote {output} in {time.perf_counter() - started:.1f} s.")


@app.command()
def demo(
    output: Annotated[
        str | None, Option("-o", "--output", metavar="MODEL", help="Also keep the model in this file.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Train on bundled Shakespeare, and ask it about kings and queens."""
    from wordkin.demo import run_demo

    if output:
        check_output(output)
    with progress_display() as report:
        table, result = run_demo(report)
    if output:
        table.save(output)
    show(result, as_json)
