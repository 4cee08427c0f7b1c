"""The wordkin command: arguments in, results out. Each command imports what it needs only when it runs."""

import contextlib
import gc
import io
import os
import sys
import warnings
from typing import Annotated

import typer

from wordkin import __version__
from wordkin.cli.menu import Menu
from wordkin.cli.terminal import say, show_warning
from wordkin.errors import WordkinError, WordkinWarning

app = typer.Typer(
    cls=Menu, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"wordkin {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Text to word vectors, with the evidence for how far to trust them. Start with: wordkin demo"""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    warnings.showwarning = show_warning
    warnings.simplefilter("always", WordkinWarning)
    try:
        app(prog_name="wordkin", windows_expand_args=False)  # or a * or % in a user's text would be expanded
    except WordkinError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}.")
    except MemoryError:
        _fail("Out of memory. Close other programs, or ask for a smaller table.")
    finally:
        gc.freeze()  # or the exit waits while every object of Numba or torch is searched for cycles


def _fail(message: str) -> None:
    say(f"Error: {message}")
    with contextlib.suppress(OSError, ValueError):  # output that could not be written must not be tried again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(2)
