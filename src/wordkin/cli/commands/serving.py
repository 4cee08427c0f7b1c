"""The command that opens the workbench."""

import sys
import threading

from wordkin.cli.options import READING_TEXT, Whole, argument, command, flag, option
from wordkin.cli.terminal import say


@command(
    argument("models", "[MODEL]...", "Vector files, models' folders, hf:NAME, character models or tokenizers."),
    option(
        "--corpus corpora",
        "A file, folder or glob to quote, search and train on. May be repeated.",
        metavar="CORPUS",
        multiple=True,
    ),
    *READING_TEXT,
    option("--port", "0 takes any free port.  [default: 8765, or the next free]", type=Whole(0, 65535), metavar="N"),
    flag("--no-open", "Do not open a browser."),
)
def serve(
    models: tuple[str, ...], corpora: tuple[str, ...], field: str | None, encoding: str, port: int | None, no_open: bool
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
    server.serve(models, corpora, reading, port, ready)
