"""Commands that give the evidence behind a cosine, and measure association."""

from typing import Any

import wordkin
from wordkin.cli.opening import open_table
from wordkin.cli.options import (
    ENCODING,
    JSON,
    LIMIT,
    MODEL,
    NOT_NEGATIVE,
    POSITIVE,
    READING_LINES,
    argument,
    command,
    option,
    top,
)
from wordkin.cli.saving import SAVING, Saving, files_among
from wordkin.cli.terminal import progress_display, show
from wordkin.errors import WordkinError
from wordkin.text.paths import find_sources

_LIST = "with commas between, or a file of them."
_ASSOCIATING = (ENCODING, LIMIT, *SAVING, JSON)


@command(
    MODEL,
    argument("first", "A", "A word."),
    argument("second", "B", "The word to compare it with."),
    argument("more", "[CORPUS]...", "The same without --corpus, or further files after it."),
    option("--corpus", "The training text: a file, folder or glob.", metavar="CORPUS", multiple=True),
    top(8, "How many context words to list, of each kind."),
    option("--lines", "How many real lines to show for each.", type=POSITIVE, default=1),
    option("--window", "How far context reaches.", type=POSITIVE, show_default="the model's"),
    option(
        "--document",
        "What counts as one document.",
        metavar="auto|file|section|line|FIELD",
        show_default="the model's, or auto",
    ),
    *READING_LINES,
    option(
        "--split",
        "Only for a model that does not record how its text was split.",
        metavar="words|whitespace",
        default="words",
    ),
    *SAVING,
    JSON,
)
def why(
    model: str, first: str, second: str, corpus: tuple[str, ...], more: tuple[str, ...], as_json: bool, **options: Any
) -> None:
    """Show the contexts that two words share and those that set them apart, with real lines."""
    if not (sources := find_sources(corpus + more)):
        raise WordkinError("A model does not hold its text. Name what it was trained on, with --corpus.")
    saving = Saving.taken_from(options, [model, *sources])
    with progress_display() as report:
        result = wordkin.why(model, first, second, sources, progress=report, **options)
    saving.write(result)
    show(result, as_json)


@command(
    MODEL,
    argument("words", "[WORD]...", "The words to place, or a file of them."),
    option("--positive", f"One pole's words, {_LIST}", metavar="WORDS", required=True),
    option("--negative", "The other pole's.", metavar="WORDS", required=True),
    top(10, "With no words, how many to find at each end."),
    option("--within", "Find them among the N most frequent.", type=POSITIVE, metavar="N"),
    *_ASSOCIATING,
)
def axis(model: str, words: tuple[str, ...], limit: int | None, as_json: bool, **options: Any) -> None:
    """Place words on a scale between two sets of pole words."""
    asked = ",".join(words) if words else None
    saving = Saving.taken_from(options, [model, *files_among(asked, options["positive"], options["negative"])])
    result = wordkin.axis(open_table(model, limit), asked, **options)
    saving.write(result)
    show(result, as_json)


@command(
    MODEL,
    argument("x", "X", f"Target words, {_LIST}"),
    argument("y", "Y", "The targets to compare them with."),
    argument("a", "A", "Attribute words that X is expected to lean to."),
    argument("b", "B", "Those that Y is expected to lean to."),
    option("--permutations", "The most divisions of the targets to try.", type=POSITIVE, default=100_000),
    option("--seed", "For drawing them, if there are more.", type=NOT_NEGATIVE, default=1),
    *_ASSOCIATING,
)
def weat(model: str, x: str, y: str, a: str, b: str, limit: int | None, as_json: bool, **options: Any) -> None:
    """Test whether X leans to A, and Y to B: an effect size and a permutation p-value."""
    saving = Saving.taken_from(options, [model, *files_among(x, y, a, b)])
    result = wordkin.weat(open_table(model, limit), x, y, a, b, **options)
    saving.write(result)
    show(result, as_json)
