"""The command that writes a table in another format."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import wordkin
from wordkin.cli.options import Limit, Model
from wordkin.cli.terminal import say
from wordkin.errors import counted
from wordkin.output import check_output, expanded
from wordkin.table.formats.naming import KINDS, NATIVE, kind_to_write

app = Typer()


@app.command()
def convert(
    model: Model,
    output: Annotated[str, Argument(metavar="OUT", help="Add .gz, .bz2, .xz or .zst to compress it.")],
    to: Annotated[
        str | None, Option(metavar="FORMAT", help=", ".join(KINDS), show_default="by OUT's ending: .txt, .bin, .tsv")
    ] = None,
    labels: Annotated[str | None, Option(metavar="FILE", help="The words, if MODEL holds only numbers.")] = None,
    limit: Limit = None,
) -> None:
    """Write a table in another format. As .wordkin, it opens at once."""
    from wordkin.table.formats.projector import words_beside, words_name

    kind, path = kind_to_write(Path(output), to), Path(output)
    outputs = [output, *([str(path.with_name(words_name(path.name)))] if kind == "projector" else [])]
    words = labels or (words_beside(expanded(model)) if ".tsv" in model.lower() else None)
    for name in outputs:
        check_output(name, [model, str(words)] if words else [model])
    table = wordkin.load(model, limit, labels=labels)
    table.save(output, kind)
    extent = "" if kind == NATIVE or table.counts is None else " That format holds no counts or other extras."
    say(f"Wrote {counted(len(table), 'word')} × {table.dim} to {' and '.join(outputs)} as {kind}.{extent}")
