"""Commands that ask a table something."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

import wordkin
from wordkin.cli.options import AsJson, Limit, Model, Top
from wordkin.cli.saving import CsvFile, FigureFile, HtmlFile, Saving
from wordkin.cli.terminal import show
from wordkin.output import expanded

if TYPE_CHECKING:
    from wordkin.measure.reports.answers import Answer

app = Typer()

Within = Annotated[
    str | None,
    Option(
        metavar="N|WORDS",
        help="Choose among the N most frequent words, or these: with commas between, or a file with one on each line.",
    ),
]


@app.command()
def info(model: Model, limit: Limit = None, as_json: AsJson = False) -> None:
    """Show what a table holds, how it was made and what is odd about it."""
    show(wordkin.load(model, limit).info(), as_json)


@app.command()
def lookup(
    model: Model,
    text: Annotated[list[str], Argument(metavar="TEXT", help="It is split as the training text was.")],
    limit: Limit = None,
    as_json: AsJson = False,
) -> None:
    """Show a text's tokens, their IDs and their rows."""
    show(wordkin.load(model, limit).lookup(" ".join(text)), as_json)


@app.command()
def near(
    model: Model,
    words: Annotated[list[str], Argument(metavar="WORD...", help="One word or several, or an expression.")],
    k: Top = 10,
    within: Within = None,
    limit: Limit = None,
    csv: CsvFile = None,
    html: HtmlFile = None,
    figure: FigureFile = None,
    as_json: AsJson = False,
) -> None:
    """List a word's nearest neighbours."""
    saving = _checked(Saving(csv, html, figure), model, within)
    choices, table = _choices(within), wordkin.load(model, limit)
    single = len(words) == 1 or {"+", "-"} & set(words[1:-1])
    answer = (
        table.nearest(" ".join(words), k, within=choices) if single else table.nearest_many(words, k, within=choices)
    )
    _save(saving, table, answer, limit, within)
    show(answer, as_json)


@app.command()
def analogy(
    model: Model,
    expression: Annotated[list[str], Argument(metavar="EXPRESSION", help='Such as "king - man + woman".')],
    k: Top = 10,
    within: Within = None,
    limit: Limit = None,
    csv: CsvFile = None,
    html: HtmlFile = None,
    figure: FigureFile = None,
    as_json: AsJson = False,
) -> None:
    """Do word arithmetic, with the input words excluded and with them allowed."""
    saving = _checked(Saving(csv, html, figure), model, within)
    choices, table = _choices(within), wordkin.load(model, limit)
    answer = table.analogy(" ".join(expression), k, within=choices)
    _save(saving, table, answer, limit, within)
    show(answer, as_json)


@app.command()
def cosine(
    model: Model,
    first: Annotated[str, Argument(metavar="A", help="A word, or an expression.")],
    second: Annotated[str, Argument(metavar="B", help="Another.")],
    limit: Limit = None,
    csv: CsvFile = None,
    html: HtmlFile = None,
    figure: FigureFile = None,
    as_json: AsJson = False,
) -> None:
    """Give the cosine of two words."""
    saving, table = _checked(Saving(csv, html, figure), model), wordkin.load(model, limit)
    answer = table.similarity(first, second)
    _save(saving, table, answer)
    show(answer, as_json)


@app.command()
def odd(
    model: Model,
    words: Annotated[list[str], Argument(metavar="WORD...", help="Three or more.")],
    limit: Limit = None,
    as_json: AsJson = False,
) -> None:
    """Pick the odd one out of three or more words."""
    show(wordkin.load(model, limit).odd_one_out(words), as_json)


def _checked(saving: Saving, *inputs: str | None) -> Saving:
    return saving.check(filter(None, inputs))


def _save(
    saving: Saving, table: "wordkin.Table", answer: "Answer", limit: int | None = None, within: str | None = None
) -> None:
    if saving:
        among = [f"the table's first {limit:,} words"] if limit else []
        if within:
            among.append(f"the {int(within):,} most frequent words" if within.isdecimal() else f"the words of {within}")
        saving.write(wordkin.report(table, answer, " and to ".join(among)))


def _choices(within: str | None) -> int | list[str] | None:
    if within is None or within.isdecimal():
        return None if within is None else int(within)
    from wordkin.measure.wordlists import file_of, read_words
    from wordkin.text.decoding import lines_of, read_blocks
    from wordkin.text.paths import Source

    if "," in within and not file_of(within):
        return read_words(within, "--within")
    # Each line is one token as it stands, since a tokenizer's may hold commas and spaces.
    return [line for line in lines_of(read_blocks(Source(expanded(within)))) if line.strip(" \t")]
