"""The command that draws a table."""

from typing import Annotated

from typer import Option, Typer

import wordkin
from wordkin.cli.options import AsJson, Encoding, Model
from wordkin.cli.terminal import progress_display, say, show
from wordkin.errors import WordkinError
from wordkin.measure.maps import DEFAULT_WORDS, map_format
from wordkin.output import check_output

app = Typer()


@app.command("map")
def draw_map(
    model: Model,
    outputs: Annotated[
        list[str] | None,
        Option(
            *("-o", "--output", "--csv", "--html", "--figure"),
            metavar="FILE",
            help="The ending decides: .html, .svg, .png, .pdf, .csv or .json. May be repeated.",
        ),
    ] = None,
    place: Annotated[
        list[str] | None,
        Option(metavar="WORDS", help="Mark these and link their neighbours: a file, or words with commas between."),
    ] = None,
    limit: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Map the N most frequent words.", show_default=f"{DEFAULT_WORDS:,}"),
    ] = None,
    words: Annotated[
        str | None, Option("--words", metavar="WORDS", help="Map only these: a file, or words with commas between.")
    ] = None,
    title: Annotated[str, Option(help="A heading for the picture.", show_default=False)] = "",
    seed: Annotated[int, Option(min=0, help="Another seed gives another map, as valid as the first.")] = 1,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Draw the words on a plane, and say how much that distorts them."""
    from wordkin.measure.wordlists import file_of, read_words

    if words is not None and limit:
        raise WordkinError("--words and --limit both say which words to map. Give one of them.")
    for path in outputs or []:
        map_format(path)
        check_output(path, [model, *filter(None, map(file_of, [words, *(place or [])]))])
    chosen = limit or DEFAULT_WORDS if words is None else read_words(words, "--words", encoding)
    table, marked = wordkin.load(model), []
    for given in place or []:  # a token may itself hold a comma or a space
        marked += [given] if given in table and not file_of(given) else read_words(given, "--place", encoding)
    for word in marked:
        table[word]  # an unknown word is refused before the long part
    with progress_display() as report:
        made = wordkin.word_map(table, chosen, seed=seed, progress=report)
    summary = made.summary(marked)
    for path in outputs or []:
        made.save(path, marked, title=title)
        say(f"Wrote {path}.")
    show(summary, as_json)
    if not outputs and not as_json:
        say("For the picture, add -o map.html (or .svg, .png, .pdf).")
