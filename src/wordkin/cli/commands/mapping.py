"""The command that draws a table."""

import wordkin
from wordkin.cli.opening import open_table
from wordkin.cli.options import ENCODING, JSON, MODEL, NOT_NEGATIVE, POSITIVE, command, option
from wordkin.cli.saving import files_among
from wordkin.cli.terminal import progress_display, say, show
from wordkin.errors import WordkinError
from wordkin.measure.maps import DEFAULT_WORDS, map_format
from wordkin.output import check_output

_LIST = "a file, or words with commas between."


@command(
    MODEL,
    option(
        "-o --output --csv --html --figure outputs",
        "The ending decides: .html, .svg, .png, .pdf, .csv or .json. May be repeated.",
        metavar="FILE",
        multiple=True,
    ),
    option("--place", f"Mark these and link their neighbours: {_LIST}", metavar="WORDS", multiple=True),
    option("--limit", "Map the N most frequent words.", type=POSITIVE, metavar="N", show_default=f"{DEFAULT_WORDS:,}"),
    option("--words", f"Map only these: {_LIST}", metavar="WORDS"),
    option("--title", "A heading for the picture.", default="", show_default=False),
    option("--seed", "Another seed gives another map, as valid as the first.", type=NOT_NEGATIVE, default=1),
    ENCODING,
    JSON,
    name="map",
)
def draw_map(
    model: str, outputs: tuple[str, ...], place: tuple[str, ...], limit: int | None, words: str | None, title: str,
    seed: int, encoding: str, as_json: bool,
) -> None:  # fmt: skip
    """Draw the words on a plane, and say how much that distorts them."""
    from wordkin.measure.wordlists import file_of, read_words

    if words is not None and limit:
        raise WordkinError("--words and --limit both say which words to map. Give one of them.")
    for path in outputs:
        map_format(path)
        check_output(path, [model, *files_among(words, *place)])
    chosen = limit or DEFAULT_WORDS if words is None else read_words(words, "--words", encoding)
    table, marked = open_table(model), []
    for given in place:  # a token may itself hold a comma or a space
        marked += [given] if given in table and not file_of(given) else read_words(given, "--place", encoding)
    for word in marked:
        table[word]  # an unknown word is refused before the long part
    with progress_display() as report:
        made = wordkin.word_map(table, chosen, seed=seed, progress=report)
    summary = made.summary(marked)
    for path in outputs:
        made.save(path, marked, title=title)
        say(f"Wrote {path}.")
    show(summary, as_json)
    if not outputs and not as_json:
        say("For the picture, add -o map.html (or .svg, .png, .pdf).")
