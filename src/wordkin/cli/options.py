"""How commands declare their arguments and options, and those that several share.

A command's function names the ones that it uses itself, and hands the rest to the library as keywords.
"""

from collections.abc import Callable
from typing import Any

import click


class Whole(click.IntRange):
    name = "integer"  # or a mistyped number is "not a valid integer range"


NOT_NEGATIVE, POSITIVE = Whole(min=0), Whole(min=1)
_VALUES = {"text": "<str>", "integer": "<int>", "float": "<float>"}


def command(*params: click.Parameter, name: str | None = None) -> Callable[[Callable[..., None]], click.Command]:
    return click.command(name, params=list(params))


def argument(name: str, metavar: str, help: str | None = None) -> click.Argument:
    """As in a usage line, [X] may be left out, and X... may be several."""
    return click.Argument([name], "[" not in metavar, help, metavar=metavar, nargs=-1 if "..." in metavar else 1)


def option(names: str, help: str, **settings: Any) -> click.Option:
    """`names` has spaces between. One with no dash is the keyword, where that differs from the long name."""
    made = click.Option(names.split(), help=help, **settings)
    made.metavar = made.metavar or _VALUES.get(made.type.name)
    return made


def flag(names: str, help: str, default: bool | None = False) -> click.Option:
    return option(names, help, is_flag=True, default=default)


def output(metavar: str, help: str, required: bool = True) -> click.Option:
    return option("-o --output", help, metavar=metavar, required=required)


def top(default: int = 10, help: str = "How many words to list.", keyword: str = "k") -> click.Option:
    return option(f"-k --top {keyword}", help, type=POSITIVE, default=default)


MODEL = argument("model", "MODEL", "A vector file in any format, a model's folder, or hf:NAME.")
LIMIT = option("--limit", "Read only the first N words.", type=POSITIVE, metavar="N")
JSON = flag("--json as_json", "Print the result as JSON.")
THREADS = option("--threads", "Changes the speed, never the result.", type=int, show_default="all cores")
DEVICE = option("--device", "Where a transformer runs: cpu, or a GPU such as cuda, cuda:1 or mps.", default="cpu")
CLUSTER = option("--cluster", "Spread the work over a Ray cluster. The result is the same.", metavar="ADDRESS|local")

CORPORA = argument("corpora", "CORPUS...", "Text files, folders or globs, plain or compressed; - is standard input.")
DOCUMENT = option(
    "--document",
    "What is drawn at random as one unit. auto is a file or record; with under ten of those, the text between blank "
    "lines; failing that, a line.",
    metavar="auto|file|section|line|FIELD",
    default="auto",
)
ENCODING = option(
    "--encoding",
    "For files with no byte-order mark. For only some files or folders: de=latin-1,old.txt=cp1251.",
    default="utf-8",
)
KEEP_CASE = flag("--keep-case", "Do not lower-case words.")

# How a corpus is read: as characters, as lines of them, or all the way to words.
READING_TEXT = (
    option(
        "--field", "The field or column with the text, in JSON Lines or CSV. For a log of events: 'item by session'."
    ),
    ENCODING,
)
READING_LINES = (
    *READING_TEXT,
    option(
        "--unit",
        "What a window stays within. auto is line, or paragraph in hard-wrapped prose.",
        metavar="auto|line|paragraph",
        default="auto",
    ),
)
READING_WORDS = (
    *READING_LINES,
    option(
        "--split",
        "whitespace takes prepared tokens or item IDs as they are.",
        metavar="words|whitespace",
        default="words",
    ),
    KEEP_CASE,
)
