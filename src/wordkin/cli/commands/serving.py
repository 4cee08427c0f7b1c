"""The command that opens the workbench."""

import sys
import threading
from typing import Annotated

from typer import Argument, Option, Typer

from wordkin.cli.options import Encoding, Field
from wordkin.cli.terminal import say

app = Typer()


@app.command()
def serve(
    models: Annotated[
        list[str] | None,
        Argument(metavar="[MODEL...]", help="Vector files, models' folders, hf:NAME, character models or tokenizers."),
    ] = None,
    corpora: Annotated[
        list[str] | None,
        Option(
            "--corpus", metavar="CORPUS", help="A file, folder or glob to quote, search and train on. May be repeated."
        ),
    ] = None,
    field: Field = None,
    encoding: Encoding = "utf-8",
    port: Annotated[
        int | None,
        Option(min=0, max=65535, metavar="N", help="0 takes any free port.  [default: 8765, or the next free]"),
    ] = None,
    no_open: Annotated[bool, Option("--no-open", help="Do not open a browser.")] = False,
) -> None:
    """Open the workbench: a local page that shows every step, on your own text and models."""
    import webbrowser

    from wordkin.text.reading import Reading
    from wordkin.web import server

    def ready(address: str) -> None:
        sys.stdout.write(f"{address}\n")
        sys.stdout.flush()
        say("The workbench is at that address, for this computer only. Ctrl-C stops it.")
        if not no_open:  # some browsers do not return until they are closed
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    given, usual = vars(Reading(field=field, encoding=encoding)), vars(Reading())
    reading = {name: value for name, value in given.items() if value != usual[name]}
    server.serve(models or [], corpora or [], reading, port, ready)
