"""Commands that give the evidence behind a cosine, and measure association."""

from typing import Annotated

from typer import Argument, Option, Typer

import wordkin
from wordkin.cli.options import AsJson, Encoding, Field, Model, Unit
from wordkin.cli.saving import CsvFile, FigureFile, HtmlFile, Saving
from wordkin.cli.terminal import progress_display, show
from wordkin.text.paths import find_sources

app = Typer()


@app.command()
def why(
    model: Model,
    first: Annotated[str, Argument(metavar="A")],
    second: Annotated[str, Argument(metavar="B")],
    corpus: Annotated[
        list[str],
        Option("--corpus", metavar="CORPUS", help="The training text: a file, folder or glob. More names may follow."),
    ],
    more: Annotated[list[str] | None, Argument(metavar="", hidden=True)] = None,
    k: Annotated[int, Option("-k", "--top", min=1, help="How many context words to list, of each kind.")] = 8,
    lines: Annotated[int, Option(min=1, help="How many real lines to show for each.")] = 1,
    window: Annotated[int | None, Option(min=1, help="How far context reaches.", show_default="the model's")] = None,
    document: Annotated[
        str, Option(metavar="auto|file|section|line|FIELD", help="What counts as one document.")
    ] = "auto",
    field: Field = None,
    encoding: Encoding = "utf-8",
    unit: Unit = "auto",
    split: Annotated[
        str, Option(metavar="words|whitespace", help="Only for a model that does not record how its text was split.")
    ] = "words",
    csv: CsvFile = None,
    html: HtmlFile = None,
    figure: FigureFile = None,
    as_json: AsJson = False,
) -> None:
    """Show the contexts that two words share and those that set them apart, with real lines."""
    sources = find_sources([*corpus, *(more or [])])
    saving = Saving(csv, html, figure).check([model, *sources])
    reading = {"document": document, "field": field, "encoding": encoding, "unit": unit, "split": split}
    with progress_display() as report:
        result = wordkin.why(model, first, second, sources, k=k, lines=lines, window=window, progress=report, **reading)
    saving.write(result)
    show(result, as_json)
