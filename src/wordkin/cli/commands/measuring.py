"""Commands that put a table to a test."""

from typing import Annotated

from typer import Argument, Option, Typer

import wordkin
from wordkin.cli.options import AsJson, Encoding, Model, Threads
from wordkin.cli.saving import CsvFile, HtmlFile, Saving
from wordkin.cli.terminal import progress_display, show
from wordkin.errors import WordkinError
from wordkin.measure import CUTOFF
from wordkin.measure.analogies.methods import EXTRAS
from wordkin.output import PathLike
from wordkin.text.paths import find_sources

app = Typer()

Against = Annotated[
    list[str] | None,
    Option(metavar="MODEL", help="Compare with this model, on what both can answer. May be repeated."),
]
Cutoff = Annotated[
    int, Option("--cutoff", "--limit", min=0, help="Only this many of the table's first words take part; 0 means all.")
]
MatchCase = Annotated[bool, Option("--match-case", help="Tell Paris from paris.")]


@app.command()
def audit(
    model: Model,
    questions: Annotated[
        str | None,
        Argument(metavar="QUESTIONS", help="A file or folder of analogies.", show_default="the Google set"),
    ] = None,
    against: Against = None,
    also: Annotated[
        list[str] | None, Option(metavar="|".join([*EXTRAS, "all"]), help="Further methods, with commas between.")
    ] = None,
    cutoff: Cutoff = CUTOFF,
    match_case: MatchCase = False,
    csv: CsvFile = None,
    html: HtmlFile = None,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Show how much of an analogy score is arithmetic, and how much is the rulebook."""
    saving = Saving(csv, html).check(_inputs([model, *(against or [])], questions))
    with progress_display() as report:
        result = wordkin.audit(
            [model, *against] if against else model,
            questions,
            cutoff=cutoff,
            match_case=match_case,
            also=also or (),
            encoding=encoding,
            threads=threads,
            progress=report,
        )
    saving.write(result)
    show(result, as_json)


@app.command()
def score(
    model: Model,
    pairs: Annotated[
        str | None, Argument(metavar="PAIRS", help="A file with two words and a rating a line.", show_default="MEN")
    ] = None,
    column: Annotated[str | None, Option(help="The ratings' column, by name or by number from 1.")] = None,
    words: Annotated[str | None, Option(metavar="A,B", help="The two words' columns.")] = None,
    against: Against = None,
    cutoff: Cutoff = CUTOFF,
    match_case: MatchCase = False,
    csv: CsvFile = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Correlate a table's cosines with ratings of word pairs."""
    saving = Saving(csv).check(_inputs([model, *(against or [])], pairs))
    models = [model, *against] if against else model
    options = {"column": column, "words": words, "cutoff": cutoff, "match_case": match_case, "encoding": encoding}
    result = wordkin.score(models, pairs, **options)
    saving.write(result)
    show(result, as_json)


def _inputs(models: list[str], test_set: str | None) -> list[PathLike]:
    if test_set and test_set.lower().endswith((".wordkin", ".bin", ".vec", ".safetensors")):
        raise WordkinError(f"{test_set} looks like a model. To compare models, write --against {test_set}.")
    return [*models, *find_sources([test_set] if test_set else [])]
