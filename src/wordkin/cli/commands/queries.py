"""Commands that ask a table something."""

from typing import Annotated

from typer import Argument, Typer

import wordkin
from wordkin.cli.options import AsJson, Model, Top
from wordkin.cli.terminal import show

app = Typer()


@app.command()
def info(model: Model, as_json: AsJson = False) -> None:
    """Show what a table holds and how it was made."""
    show(wordkin.load(model).info(), as_json)


@app.command()
def lookup(model: Model, text: Annotated[list[str], Argument(metavar="TEXT")], as_json: AsJson = False) -> None:
    """Show a text's tokens, their IDs and their rows."""
    show(wordkin.load(model).lookup(" ".join(text)), as_json)


@app.command()
def near(model: Model, word: Annotated[str, Argument(metavar="WORD")], k: Top = 10, as_json: AsJson = False) -> None:
    """List a word's nearest neighbours."""
    show(wordkin.load(model).nearest(word, k), as_json)


@app.command()
def analogy(
    model: Model,
    expression: Annotated[list[str], Argument(metavar="EXPRESSION", help='Such as "king - man + woman".')],
    k: Top = 10,
    as_json: AsJson = False,
) -> None:
    """Do word arithmetic, with the input words excluded and with them allowed."""
    show(wordkin.load(model).analogy(" ".join(expression), k), as_json)
