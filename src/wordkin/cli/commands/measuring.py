"""Commands that put a table to a test."""

from typing import Any

import wordkin
from wordkin.cli.options import ENCODING, JSON, MODEL, NOT_NEGATIVE, THREADS, argument, command, flag, option
from wordkin.cli.saving import CSV, HTML, Saving
from wordkin.cli.terminal import progress_display, show
from wordkin.errors import WordkinError
from wordkin.measure import CUTOFF
from wordkin.measure.analogies.methods import EXTRAS
from wordkin.output import PathLike
from wordkin.text.paths import find_sources

_AGAINST = option(
    "--against", "Compare with this model, on what both can answer. May be repeated.", metavar="MODEL", multiple=True
)
_MATCHING = (
    option(
        "--cutoff --limit",
        "Only this many of the table's first words take part; 0 means all.",
        type=NOT_NEGATIVE,
        default=CUTOFF,
    ),
    flag("--match-case", "Tell Paris from paris."),
)


@command(
    MODEL,
    argument("questions", "[QUESTIONS]", "A file or folder of analogies.  [default: (the Google set)]"),
    _AGAINST,
    option("--also", "Further methods, with commas between.", metavar="|".join([*EXTRAS, "all"]), multiple=True),
    *_MATCHING,
    CSV,
    HTML,
    ENCODING,
    THREADS,
    JSON,
)
def audit(model: str, questions: str | None, against: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Show how much of an analogy score is arithmetic, and how much is the rulebook."""
    saving = Saving.taken_from(options, _inputs([model, *against], questions))
    with progress_display() as report:
        result = wordkin.audit([model, *against] if against else model, questions, progress=report, **options)
    saving.write(result)
    show(result, as_json)


@command(
    MODEL,
    argument("pairs", "[PAIRS]", "A file with two words and a rating a line.  [default: (MEN)]"),
    option("--column", "The ratings' column, by name or by number from 1."),
    option("--words", "The two words' columns.", metavar="A,B"),
    _AGAINST,
    *_MATCHING,
    CSV,
    ENCODING,
    JSON,
)
def score(model: str, pairs: str | None, against: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Correlate a table's cosines with ratings of word pairs."""
    saving = Saving.taken_from(options, _inputs([model, *against], pairs))
    result = wordkin.score([model, *against] if against else model, pairs, **options)
    saving.write(result)
    show(result, as_json)


def _inputs(models: list[str], test_set: str | None) -> list[PathLike]:
    if test_set and test_set.lower().endswith((".wordkin", ".bin", ".vec", ".safetensors")):
        raise WordkinError(f"{test_set} looks like a model. To compare models, write --against {test_set}.")
    return [*models, *find_sources([test_set] if test_set else [])]
