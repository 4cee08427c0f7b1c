"""Commands that give the evidence behind a cosine, and measure association."""

from typing import Annotated

from typer import Argument, Option, Typer

import wordkin
from wordkin.cli.options import AsJson, Encoding, Field, Limit, Model, Unit
from wordkin.cli.saving import CsvFile, FigureFile, HtmlFile, Saving
from wordkin.cli.terminal import progress_display, show
from wordkin.errors import WordkinError
from wordkin.output import PathLike
from wordkin.text.paths import find_sources

app = Typer()

_LIST = "with commas between, or a file of them."


@app.command()
def why(
    model: Model,
    first: Annotated[str, Argument(metavar="A", help="A word.")],
    second: Annotated[str, Argument(metavar="B", help="The word to compare it with.")],
    corpus: Annotated[
        list[str] | None,
        Option("--corpus", metavar="CORPUS", help="The training text: a file, folder or glob."),
    ] = None,
    more: Annotated[
        list[str] | None,
        Argument(metavar="CORPUS", help="The same without --corpus, or further files after it.", show_default=False),
    ] = None,
    k: Annotated[int, Option("-k", "--top", min=1, help="How many context words to list, of each kind.")] = 8,
    lines: Annotated[int, Option(min=1, help="How many real lines to show for each.")] = 1,
    window: Annotated[int | None, Option(min=1, help="How far context reaches.", show_default="the model's")] = None,
    document: Annotated[
        str | None,
        Option(
            metavar="auto|file|section|line|FIELD",
            help="What counts as one document.",
            show_default="the model's, or auto",
        ),
    ] = None,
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
    if not (sources := find_sources([*(corpus or []), *(more or [])])):
        raise WordkinError("A model does not hold its text. Name what it was trained on, with --corpus.")
    saving = Saving(csv, html, figure).check([model, *sources])
    reading = {"document": document, "field": field, "encoding": encoding, "unit": unit, "split": split}
    with progress_display() as report:
        result = wordkin.why(model, first, second, sources, k=k, lines=lines, window=window, progress=report, **reading)
    saving.write(result)
    show(result, as_json)


@app.command()
def axis(
    model: Model,
    positive: Annotated[str, Option(metavar="WORDS", help=f"One pole's words, {_LIST}")],
    negative: Annotated[str, Option(metavar="WORDS", help="The other pole's.")],
    words: Annotated[
        list[str] | None,
        Argument(metavar="WORD", help="The words to place, or a file of them.", show_default=False),
    ] = None,
    k: Annotated[int, Option("-k", "--top", min=1, help="With no words, how many to find at each end.")] = 10,
    within: Annotated[int | None, Option(min=1, metavar="N", help="Find them among the N most frequent.")] = None,
    encoding: Encoding = "utf-8",
    limit: Limit = None,
    csv: CsvFile = None,
    html: HtmlFile = None,
    figure: FigureFile = None,
    as_json: AsJson = False,
) -> None:
    """Place words on a scale between two sets of pole words."""
    asked = ",".join(words) if words else None
    saving = Saving(csv, html, figure).check(_inputs(model, asked, positive, negative))
    table = wordkin.load(model, limit)
    result = wordkin.axis(table, asked, positive=positive, negative=negative, k=k, within=within, encoding=encoding)
    saving.write(result)
    show(result, as_json)


@app.command()
def weat(
    model: Model,
    x: Annotated[str, Argument(metavar="X", help=f"Target words, {_LIST}")],
    y: Annotated[str, Argument(metavar="Y", help="The targets to compare them with.")],
    a: Annotated[str, Argument(metavar="A", help="Attribute words that X is expected to lean to.")],
    b: Annotated[str, Argument(metavar="B", help="Those that Y is expected to lean to.")],
    permutations: Annotated[int, Option(min=1, help="The most divisions of the targets to try.")] = 100_000,
    seed: Annotated[int, Option(min=0, help="For drawing them, if there are more.")] = 1,
    encoding: Encoding = "utf-8",
    limit: Limit = None,
    csv: CsvFile = None,
    html: HtmlFile = None,
    figure: FigureFile = None,
    as_json: AsJson = False,
) -> None:
    """Test whether X leans to A, and Y to B: an effect size and a permutation p-value."""
    saving = Saving(csv, html, figure).check(_inputs(model, x, y, a, b))
    result = wordkin.weat(
        wordkin.load(model, limit), x, y, a, b, permutations=permutations, seed=seed, encoding=encoding
    )
    saving.write(result)
    show(result, as_json)


def _inputs(model: str, *lists: str | None) -> list[PathLike]:
    from wordkin.measure.wordlists import file_of

    return [model, *filter(None, map(file_of, lists))]
