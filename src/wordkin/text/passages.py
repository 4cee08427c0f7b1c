"""A corpus's real text, line by line, with the place of each."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wordkin.text.decoding import bounded_lines
from wordkin.text.outline import Outline
from wordkin.text.reading import Reading, Text, read_items


class Passage(NamedTuple):
    """What a training window stays within: a line, an unwrapped paragraph, or a line of a record."""

    text: str
    file: str | None
    """None for text that came from Python."""
    line: int
    """Where it starts in the file, or where its record does; for text from Python, the item's number. From 1."""
    number: int
    """Its place among all the corpus's lines, blank ones included."""
    fields: tuple[str, ...] = ()


def read_passages(text: Text, reading: Reading, fields: Sequence[str] = ()) -> Iterator[Passage]:
    """Every passage that is not blank, in order."""
    outline = Outline(fields)
    for number, line in enumerate(plain_lines(text, reading, outline)):
        if line:
            start, file, first, values = outline.latest
            yield Passage(line, file, first + (number - start if values is None else 0), number, values or ())


def plain_lines(text: Text, reading: Reading, outline: Outline | None) -> Iterator[str]:
    """Every line, without the space around it. A list of tokens is joined with spaces."""
    items = read_items(text, reading, outline=outline)
    blocks = (item if isinstance(item, str) else " ".join(map(str, item)).replace("\n", " ") + "\n" for item in items)
    return map(str.strip, bounded_lines(blocks))
