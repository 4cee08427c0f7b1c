"""The real text behind each line of an encoded corpus."""

import dataclasses
from collections.abc import Iterator

from wordkin.text.outline import Lines
from wordkin.text.passages import Passage, read_passages
from wordkin.text.reading import Reading, Text


def line_texts(text: Text, reading: Reading, lines: Lines, from_files: bool) -> Iterator[str]:
    """The text of each encoded line. Plain files are read as they stand, so that a word's own line can be told."""
    plain_files = from_files and reading.field is None
    names, (files, numbers) = list(lines.outline.files), lines.places()
    starts: Iterator[object] = map(int, lines.numbers)
    if plain_files:
        reading = dataclasses.replace(reading, unit="line")
        starts = ((names[file], int(number)) for file, number in zip(files, numbers, strict=True))
    parts: list[str] = []
    start, last = next(starts), Passage("", None, 0, 0)
    for passage in read_passages(text, reading, lines.outline.fields):
        if start == ((passage.file, passage.line) if plain_files else passage.number):
            if parts:
                yield "".join(parts)
            parts, start, last = [passage.text], next(starts, None), passage
        elif plain_files and passage.file == last.file and any(map(str.isalnum, passage.text)):
            parts += ["\n" * max(passage.line - last.line, 1), passage.text]
            last = passage
    yield "".join(parts)
