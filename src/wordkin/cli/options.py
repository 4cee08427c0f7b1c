"""Arguments and options that several commands share."""

from typing import Annotated

from typer import Argument, Option

Model = Annotated[str, Argument(metavar="MODEL", help="A vector file in any format, a model's folder, or hf:NAME.")]
Limit = Annotated[int | None, Option(min=1, metavar="N", help="Read only the first N words.", show_default=False)]
AsJson = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Top = Annotated[int, Option("-k", "--top", min=1, help="How many words to list.")]
Threads = Annotated[int | None, Option(help="Changes the speed, never the result.", show_default="all cores")]

Corpora = Annotated[
    list[str],
    Argument(metavar="CORPUS...", help="Text files, folders or globs, plain or compressed; - is standard input."),
]
Field = Annotated[
    str | None,
    Option(help="The field or column with the text, in JSON Lines or CSV. For a log of events: 'item by session'."),
]
Encoding = Annotated[
    str, Option(help="For files with no byte-order mark. For only some files or folders: de=latin-1,old.txt=cp1251.")
]
Unit = Annotated[
    str,
    Option(
        metavar="auto|line|paragraph",
        help="What a window stays within. auto is line, or paragraph in hard-wrapped prose.",
    ),
]
Split = Annotated[
    str, Option(metavar="words|whitespace", help="whitespace takes prepared tokens or item IDs as they are.")
]
KeepCase = Annotated[bool, Option("--keep-case", help="Do not lower-case words.")]
Device = Annotated[str, Option(help="Where a transformer runs: cpu, or a GPU such as cuda, cuda:1 or mps.")]
Document = Annotated[
    str,
    Option(
        metavar="auto|file|section|line|FIELD",
        help="What is drawn at random as one unit. auto is a file or record; with under ten of those, the text "
        "between blank lines; failing that, a line.",
    ),
]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS|local", help="Spread the work over a Ray cluster. The result is the same.")
]
