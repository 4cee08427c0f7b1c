"""The command that keeps an encoded corpus."""

from typing import Annotated

from typer import Option, Typer

import wordkin
from wordkin.cli.options import AsJson, Cluster, Corpora, Encoding, Field, KeepCase, Split, Unit
from wordkin.cli.terminal import progress_display, show
from wordkin.text.paths import find_sources

app = Typer()


@app.command()
def encode(
    corpora: Corpora,
    output: Annotated[str, Option("-o", "--output", metavar="FILE", help="Such as news.corpus.")],
    document: Annotated[str, Option(metavar="FIELD", help="Keep this field too, for train's --document.")] = "auto",
    cluster: Cluster = None,
    field: Field = None,
    encoding: Encoding = "utf-8",
    unit: Unit = "auto",
    split: Split = "words",
    keep_case: KeepCase = False,
    as_json: AsJson = False,
) -> None:
    """Read a large text once, into a file that train takes in its place."""
    options = {name: value for name, value in locals().items() if name not in ("corpora", "as_json")}
    with progress_display() as report:
        result = wordkin.encode(find_sources(corpora), progress=report, **options)
    show(result, as_json)
