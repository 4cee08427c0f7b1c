"""Commands that ask a table something."""

from typing import TYPE_CHECKING, Any

import wordkin
from wordkin.cli.opening import open_table
from wordkin.cli.options import JSON, LIMIT, MODEL, argument, command, option, top
from wordkin.cli.saving import SAVING, Saving
from wordkin.cli.terminal import show
from wordkin.errors import WordkinError
from wordkin.output import expanded

if TYPE_CHECKING:
    from wordkin.measure.reports.answers import Answer

MOST_CHOICES, MOST_CHARACTERS = 10_000_000, 200_000_000  # of a --within file

_WITHIN = option(
    "--within",
    "Choose among the N most frequent words, or these: with commas between, or a file with one on each line.",
    metavar="N|WORDS",
)
_SEARCHING = (top(), _WITHIN, LIMIT, *SAVING, JSON)


@command(MODEL, LIMIT, JSON)
def info(model: str, limit: int | None, as_json: bool) -> None:
    """Show what a table holds, how it was made and what is odd about it."""
    show(open_table(model, limit).info(), as_json)


@command(MODEL, argument("text", "TEXT...", "It is split as the training text was."), LIMIT, JSON)
def lookup(model: str, text: tuple[str, ...], limit: int | None, as_json: bool) -> None:
    """Show a text's tokens, their IDs and their rows."""
    show(open_table(model, limit).lookup(" ".join(text)), as_json)


@command(MODEL, argument("words", "WORD...", "One word or several, or an expression."), *_SEARCHING)
def near(
    model: str, words: tuple[str, ...], k: int, within: str | None, limit: int | None, as_json: bool, **files: Any
) -> None:
    """List a word's nearest neighbours."""
    saving = Saving.taken_from(files, [model, within])
    choices, table = _choices(within), open_table(model, limit)
    single = len(words) == 1 or {"+", "-"} & set(words[1:-1])
    answer = (
        table.nearest(" ".join(words), k, within=choices) if single else table.nearest_many(words, k, within=choices)
    )
    _save(saving, table, answer, limit, within)
    show(answer, as_json)


@command(MODEL, argument("terms", "EXPRESSION...", 'Such as "king - man + woman".'), *_SEARCHING)
def analogy(
    model: str, terms: tuple[str, ...], k: int, within: str | None, limit: int | None, as_json: bool, **files: Any
) -> None:
    """Do word arithmetic, with the input words excluded and with them allowed."""
    saving = Saving.taken_from(files, [model, within])
    choices, table = _choices(within), open_table(model, limit)
    answer = table.analogy(" ".join(terms), k, within=choices)
    _save(saving, table, answer, limit, within)
    show(answer, as_json)


@command(
    MODEL,
    argument("first", "A", "A word, or an expression."),
    argument("second", "B", "Another."),
    LIMIT,
    *SAVING,
    JSON,
)
def cosine(model: str, first: str, second: str, limit: int | None, as_json: bool, **files: Any) -> None:
    """Give the cosine of two words."""
    saving, table = Saving.taken_from(files, [model]), open_table(model, limit)
    answer = table.similarity(first, second)
    _save(saving, table, answer)
    show(answer, as_json)


@command(MODEL, argument("words", "WORD...", "Three or more."), LIMIT, JSON)
def odd(model: str, words: tuple[str, ...], limit: int | None, as_json: bool) -> None:
    """Pick the odd one out of three or more words."""
    show(open_table(model, limit).odd_one_out(words), as_json)


def _save(
    saving: Saving, table: "wordkin.Table", answer: "Answer", limit: int | None = None, within: str | None = None
) -> None:
    if saving:
        among = [f"the table's first {limit:,} words"] if limit else []
        if within:
            among.append(f"the {int(within):,} most frequent words" if within.isdecimal() else f"the words of {within}")
        saving.write(wordkin.report(table, answer, " and to ".join(among)))


def _choices(within: str | None) -> int | list[str] | None:
    if within is None or within.isdecimal():
        return None if within is None else int(within)
    from wordkin.measure.wordlists import file_of, read_words
    from wordkin.text.decoding import lines_of, read_blocks
    from wordkin.text.paths import Source

    if "," in within and not file_of(within):
        return read_words(within, "--within")
    blocks, lines, size = [], 0, 0
    for block in read_blocks(source := Source(expanded(within))):
        blocks.append(block)
        lines, size = lines + block.count("\n"), size + len(block)
        if lines > MOST_CHOICES or size > MOST_CHARACTERS:
            raise WordkinError(
                f"{source} is too long for --within, which takes {MOST_CHOICES:,} lines and {MOST_CHARACTERS:,} "
                "characters. Give a list of words, one on each line."
            )
    # Each line is one token as it stands, since a tokenizer's may hold commas and spaces.
    return [line for line in lines_of(blocks) if line.strip(" \t")]
