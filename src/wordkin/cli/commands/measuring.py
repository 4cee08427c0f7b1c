"""Commands that put a table to a test."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import wordkin
from wordkin.cli.options import AsJson, Encoding, Model, Threads
from wordkin.cli.terminal import progress_display, say, show
from wordkin.errors import WordkinError
from wordkin.measure import CUTOFF
from wordkin.measure.analogies.methods import EXTRAS
from wordkin.output import check_output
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
Sheet = Annotated[str | None, Option("--csv", metavar="FILE", help="Also write every item's outcome.")]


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
    html: Annotated[str | None, Option(metavar="FILE", help="Also write a report with charts.")] = None,
    sheet: Sheet = None,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Show how much of an analogy score is arithmetic, and how much is the rulebook."""
    _check_files([model, *(against or [])], questions, [html, sheet])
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
    for path, save in ((html, result.save_html), (sheet, result.save_csv)):
        if path:
            save(path)
            say(f"Wrote {path}.")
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
    sheet: Sheet = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Correlate a table's cosines with ratings of word pairs."""
    _check_files([model, *(against or [])], pairs, [sheet])
    models = [model, *against] if against else model
    options = {"column": column, "words": words, "cutoff": cutoff, "match_case": match_case, "encoding": encoding}
    result = wordkin.score(models, pairs, **options)
    if sheet:
        result.save_csv(sheet)
        say(f"Wrote {sheet}.")
    show(result, as_json)


def _check_files(models: list[str], test_set: str | None, outputs: list[str | None]) -> None:
    if test_set and test_set.lower().endswith((".wordkin", ".bin", ".vec", ".safetensors")):
        raise WordkinError(f"{test_set} looks like a model. To compare models, write --against {test_set}.")
    paths = [path for path in outputs if path]
    if len({Path(path).resolve() for path in paths}) < len(paths):
        raise WordkinError(f"--html and --csv both name {paths[0]}. Give each its own file.")
    for path in paths:
        check_output(path, [*models, *find_sources([test_set] if test_set else [])])
