"""Commands that compare corpora, and tables made from them."""

from typing import Any

import wordkin
from wordkin.cli.options import (
    CLUSTER,
    CORPORA,
    DOCUMENT,
    JSON,
    MODEL,
    READING_WORDS,
    THREADS,
    argument,
    command,
    flag,
    option,
    output,
    top,
)
from wordkin.cli.saving import CSV, SAVING, Saving, files_among
from wordkin.cli.terminal import progress_display, say, show
from wordkin.errors import WordkinError
from wordkin.measure.change import CONTROLS, VECTORS
from wordkin.output import check_output, expanded
from wordkin.text.paths import find_sources
from wordkin.training.settings import DEFAULTS

_AS_TRAIN = "As for train."
_TOP = top(20, keyword="top")


@command(
    CORPORA,
    option("--words", "Follow these across the groups: a file, or words with commas.", metavar="LIST"),
    option("--toward", "Also follow their cosines to these words.", metavar="LIST"),
    option("--by", "Group records by this field, such as a year.", metavar="FIELD"),
    option("--span", "Join --by's numbers in runs: 10 makes decades.", type=int, metavar="N"),
    option("--groups", "Only these groups, in this order.", metavar="A,B"),
    DOCUMENT,
    option("--controls", "How often to deal the documents again and train.", metavar="N", default=CONTROLS),
    option("--vectors", "How --words get their vectors.", metavar="|".join(VECTORS), default="auto"),
    _TOP,
    *SAVING,
    option("--method", _AS_TRAIN, metavar="|".join(DEFAULTS)),
    *(option(name, _AS_TRAIN, type=int) for name in ("--dim", "--window", "--min-count", "--epochs", "--seed")),
    flag("--phrases", _AS_TRAIN, default=None),
    option("--device", _AS_TRAIN, metavar="cpu|cuda"),
    CLUSTER,
    THREADS,
    *READING_WORDS,
    JSON,
)
def shift(corpora: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Rank the words whose use differs between two corpora by more than chance, or follow words across many."""
    saving = Saving.taken_from(options, [*find_sources(corpora), *files_among(options["words"], options["toward"])])
    with progress_display() as report:
        result = wordkin.shift(*corpora, progress=report, **options)
    try:  # neither a file that cannot be written nor a closed pipe may lose the work
        saving.write(result)
    finally:
        show(result, as_json)


@command(
    MODEL,
    argument("onto", "ONTO", "The table whose space to turn it into."),
    output("MODEL", "Write the turned table.", required=False),
    option("--anchors", "The words to fit on.", metavar="LIST", show_default="the 5,000 most frequent"),
    option("--compare", "How many of the most frequent words to compare.", metavar="N", default=20_000),
    _TOP,
    CSV,
    JSON,
)
def align(model: str, onto: str, output: str | None, csv: str | None, as_json: bool, **options: Any) -> None:
    """Rotate one table into another's space, and list the words that are then least alike."""
    inputs = [model, onto, *files_among(options["anchors"])]
    saving = Saving(csv).check(inputs)
    if output:
        check_output(output, inputs)
        if csv and expanded(csv).resolve() == expanded(output).resolve():
            raise WordkinError(f"--csv and --output both name {csv}. Give each its own file.")
    result = wordkin.align(model, onto, **options)
    if output:
        result.table.save(output)
        say(f"Wrote {output}.")
    saving.write(result)
    show(result, as_json)
