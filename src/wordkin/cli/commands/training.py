"""Commands that train."""

import time
from typing import Annotated

from typer import Option, Typer

import wordkin
from wordkin.cli.options import AsJson, Corpora, Encoding, Field, KeepCase, Split, Threads, Unit
from wordkin.cli.terminal import progress_display, say, show
from wordkin.output import check_output
from wordkin.text.paths import find_sources
from wordkin.training.settings import METHODS, Settings

app = Typer()


@app.command()
def train(
    corpora: Corpora,
    output: Annotated[str, Option("-o", "--output", metavar="MODEL", help="The .wordkin file to write.")],
    method: Annotated[str, Option(metavar="|".join(METHODS))] = Settings.method,
    dim: Annotated[int, Option(help="Numbers in each vector.")] = Settings.dim,
    window: Annotated[int, Option(help="How many words to each side count as context.")] = Settings.window,
    negative: Annotated[int, Option(help="Negative samples for each prediction.")] = Settings.negative,
    negative_exponent: Annotated[
        float, Option(help="Negatives are drawn by count to this power. For items, try 0 or -0.5.")
    ] = Settings.negative_exponent,
    min_count: Annotated[int, Option(help="Leave out words seen fewer times.")] = Settings.min_count,
    epochs: Annotated[
        int | None, Option(help="Passes over the text.", show_default="5, more for a small corpus")
    ] = None,
    sample: Annotated[
        float | None,
        Option(
            help="Thin out words above this frequency; 0 keeps all.", show_default="0.001, more for a tiny vocabulary"
        ),
    ] = None,
    rate: Annotated[float | None, Option(help="The starting learning rate.", show_default="to suit the method")] = None,
    seed: int = Settings.seed,
    threads: Threads = None,
    field: Field = None,
    encoding: Encoding = "utf-8",
    unit: Unit = "auto",
    split: Split = "words",
    keep_case: KeepCase = False,
    tokenizer: Annotated[
        str | None, Option(metavar="FILE", help="Train vectors for the pieces of this tokenizer.json, or of hf:NAME.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Train word vectors on text."""
    options = {name: value for name, value in locals().items() if name not in ("corpora", "output", "as_json")}
    started = time.perf_counter()
    sources = find_sources(corpora)
    check_output(output, [source.path for source in sources if source.named or source.kind != ".wordkin"])
    check_output(output, [tokenizer] if tokenizer else [])
    with progress_display() as report:
        table = wordkin.train(sources, progress=report, **options)
    table.save(output)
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
