"""Commands that compare corpora, and tables made from them."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import wordkin
from wordkin.cli.options import (
    AsJson,
    Cluster,
    Corpora,
    Document,
    Encoding,
    Field,
    KeepCase,
    Model,
    Split,
    Threads,
    Top,
    Unit,
)
from wordkin.cli.saving import CsvFile, FigureFile, HtmlFile, Saving
from wordkin.cli.terminal import progress_display, say, show
from wordkin.errors import WordkinError
from wordkin.measure.change import CONTROLS, VECTORS
from wordkin.output import PathLike, check_output
from wordkin.text.paths import find_sources
from wordkin.training.settings import DEFAULTS

app = Typer()

AsTrain = Annotated[int | None, Option(help="As for train.", show_default=False)]


@app.command()
def shift(
    corpora: Corpora,
    words: Annotated[
        str | None, Option(metavar="LIST", help="Follow these across the groups: a file, or words with commas.")
    ] = None,
    toward: Annotated[str | None, Option(metavar="LIST", help="Also follow their cosines to these words.")] = None,
    by: Annotated[str | None, Option(metavar="FIELD", help="Group records by this field, such as a year.")] = None,
    span: Annotated[int | None, Option(metavar="N", help="Join --by's numbers in runs: 10 makes decades.")] = None,
    groups: Annotated[str | None, Option(metavar="A,B", help="Only these groups, in this order.")] = None,
    document: Document = "auto",
    controls: Annotated[int, Option(metavar="N", help="How often to deal the documents again and train.")] = CONTROLS,
    vectors: Annotated[str, Option(metavar="|".join(VECTORS), help="How --words get their vectors.")] = "auto",
    top: Top = 20,
    csv: CsvFile = None,
    html: HtmlFile = None,
    figure: FigureFile = None,
    method: Annotated[str | None, Option(metavar="|".join(DEFAULTS), help="As for train.")] = None,
    dim: AsTrain = None,
    window: AsTrain = None,
    min_count: AsTrain = None,
    epochs: AsTrain = None,
    seed: AsTrain = None,
    phrases: Annotated[bool | None, Option("--phrases", help="As for train.")] = None,
    device: Annotated[str | None, Option(metavar="cpu|cuda", help="As for train.")] = None,
    cluster: Cluster = None,
    threads: Threads = None,
    field: Field = None,
    encoding: Encoding = "utf-8",
    unit: Unit = "auto",
    split: Split = "words",
    keep_case: KeepCase = False,
    as_json: AsJson = False,
) -> None:
    """Rank the words whose use differs between two corpora by more than chance, or follow words across many."""
    options = {name: value for name, value in locals().items() if name not in _NOT_FOR_THE_LIBRARY}
    from wordkin.measure.wordlists import file_of

    saving = Saving(csv, html, figure).check([*find_sources(corpora), *filter(None, map(file_of, (words, toward)))])
    with progress_display() as report:
        result = wordkin.shift(*corpora, progress=report, **options)
    try:  # neither a file that cannot be written nor a closed pipe may lose the work
        saving.write(result)
    finally:
        show(result, as_json)


_NOT_FOR_THE_LIBRARY = ("corpora", "csv", "html", "figure", "as_json")


@app.command()
def align(
    model: Model,
    onto: Annotated[str, Argument(metavar="ONTO", help="The table whose space to turn it into.")],
    output: Annotated[str | None, Option("-o", "--output", metavar="MODEL", help="Write the turned table.")] = None,
    anchors: Annotated[
        str | None, Option(metavar="LIST", help="The words to fit on.", show_default="the 5,000 most frequent")
    ] = None,
    compare: Annotated[int, Option(metavar="N", help="How many of the most frequent words to compare.")] = 20_000,
    top: Top = 20,
    csv: CsvFile = None,
    as_json: AsJson = False,
) -> None:
    """Rotate one table into another's space, and list the words that are then least alike."""
    from wordkin.measure.wordlists import file_of

    inputs: list[PathLike] = [model, onto, *filter(None, [file_of(anchors)])]
    saving = Saving(csv).check(inputs)
    if output:
        check_output(output, inputs)
        if csv and Path(csv).resolve() == Path(output).resolve():
            raise WordkinError(f"--csv and --output both name {csv}. Give each its own file.")
    result = wordkin.align(model, onto, anchors=anchors, compare=compare, top=top)
    if output:
        result.table.save(output)
        say(f"Wrote {output}.")
    saving.write(result)
    show(result, as_json)
