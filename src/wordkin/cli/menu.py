"""The list of commands. Only the module of the one that is asked for is loaded, which keeps a query quick."""

import contextlib
import importlib
import io
import os
import sys
import warnings

import click

from wordkin import __version__
from wordkin.cli.terminal import say, show_warning
from wordkin.errors import WordkinError, WordkinWarning

# Under each heading of the help, the modules of cli/commands and their commands.
MENU = {
    "Start here": {"training": ["demo"], "serving": ["serve"]},
    "From text to vectors": {"training": ["train"], "encode": ["encode"], "bpe": ["bpe"]},
    "Ask a table": {
        "queries": ["info", "lookup", "near", "analogy", "cosine", "odd"],
        "mapping": ["map"],
        "convert": ["convert"],
    },
    "Weigh the evidence": {
        "measuring": ["audit", "score"],
        "evidence": ["why", "axis", "weat"],
        "shifting": ["shift", "align"],
    },
    "Words in their sentences": {"context": ["senses", "compare", "search", "distill"], "probing": ["charlm", "probe"]},
}
MODULE_OF = {name: module for modules in MENU.values() for module, names in modules.items() for name in names}


class Menu(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(MODULE_OF)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in MODULE_OF:
            raise click.NoSuchCommand(cmd_name, possibilities=MODULE_OF, ctx=ctx)
        module = importlib.import_module(f"wordkin.cli.commands.{MODULE_OF[cmd_name]}")
        return {each.name: each for each in vars(module).values() if isinstance(each, click.Command)}[cmd_name]

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, MODULE_OF))
        for heading, modules in MENU.items():
            names = [name for names in modules.values() for name in names]
            with formatter.section(heading):
                formatter.write_dl([(n.ljust(width), self.get_command(ctx, n).get_short_help_str(200)) for n in names])


@click.group("wordkin", cls=Menu, context_settings={"show_default": True})
@click.version_option(__version__, message="wordkin %(version)s", help="Show the version.")
def app() -> None:
    """Text to word vectors, with the evidence for how far to trust them. Start with: wordkin demo"""


def run() -> None:
    """Run the command line. A mistake ends in one message and status 2."""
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


def _fail(message: str) -> None:
    say(f"Error: {message}")
    with contextlib.suppress(OSError, ValueError):  # output that could not be written must not be tried again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(2)
