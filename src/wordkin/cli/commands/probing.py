"""The character transformer, and word arithmetic put to any model."""

import time
from typing import Annotated

from typer import Argument, Option, Typer

import wordkin
from wordkin.cli.options import AsJson, Corpora, Device, Encoding, Field, Top, Unit
from wordkin.cli.terminal import progress_display, say, show
from wordkin.text.paths import find_sources

app = Typer()


@app.command()
def charlm(
    corpora: Corpora,
    output: Annotated[str, Option("-o", "--output", metavar="MODEL", help="The file to write, such as plays.charlm.")],
    updates: Annotated[int, Option(help="How many steps to take.")] = 1500,
    batch: Annotated[int, Option(help="Each step reads this many times 128 characters.")] = 2,
    rate: Annotated[float, Option(help="The peak learning rate.")] = 0.0012,
    seed: Annotated[int, Option(help="Another seed gives another, equally good, model.")] = 1,
    threads: Annotated[int, Option(help="More help with a large batch, and may change the rounding.")] = 1,
    device: Device = "cpu",
    field: Field = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Train a small transformer to predict the next character. The last tenth of the text is held out."""
    options = {name: value for name, value in locals().items() if name not in ("corpora", "as_json")}
    started = time.perf_counter()
    with progress_display() as report:
        model = wordkin.charlm(find_sources(corpora), progress=report, **options)
    show(model.info, as_json)
    say(f"Wrote {output} in {time.perf_counter() - started:.1f} s.")


@app.command()
def probe(
    models: Annotated[
        list[str], Argument(metavar="MODEL...", help="Character models, vector files, models' folders or hf:NAME.")
    ],
    corpus: Annotated[str, Argument(help="A text file, folder or quoted glob to take the words' contexts from.")],
    expression: Annotated[str, Argument(help='Such as "king - man + woman".')],
    expect: Annotated[str, Option(metavar="WORD", help="The answer to look for.")],
    candidates: Annotated[int, Option(help="How many frequent words the answer is chosen from.")] = 1000,
    contexts: Annotated[int, Option(help="The most occurrences of each word to average.")] = 20,
    k: Top = 10,
    seed: Annotated[int, Option(help="Draws the occurrences.")] = 1,
    device: Device = "cpu",
    field: Field = None,
    encoding: Encoding = "utf-8",
    unit: Unit = "auto",
    as_json: AsJson = False,
) -> None:
    """Try word arithmetic at every layer of every model, on held-out text, and show every result."""
    options = {name: value for name, value in locals().items() if name != "as_json"}
    with progress_display() as report:
        result = wordkin.probe(progress=report, **options)
    show(result, as_json)
