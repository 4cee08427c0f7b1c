"""The real text behind each line of an encoded corpus."""

import dataclasses
import functools
from collections.abc import Iterator

from wordkin.text.decoding import read_blocks
from wordkin.text.outline import Lines
from wordkin.text.passages import Passage, read_passages
from wordkin.text.reading import Reading, Text, files_of
from wordkin.text.wrapping import is_hard_wrapped


def line_texts(text: Text, reading: Reading, lines: Lines, from_files: bool) -> Iterator[str]:
    """The text of each encoded line. Plain files are read as they stand, so that a word's own line can be told."""
    plain_files, by_line = from_files and reading.field is None, dataclasses.replace(reading, unit="line")
    sources = {str(source): source for source in files_of(text)} if plain_files else {}

    @functools.cache
    def has_paragraphs(file: str | None) -> bool:
        """Otherwise a line that starts no encoded one kept no word, and has nothing to do with the one before."""
        if not (plain_files and file):
            return False
        if reading.unit != "auto":
            return reading.unit == "paragraph"
        return reading.split != "whitespace" and is_hard_wrapped(next(read_blocks(sources[file], reading.encoding)))

    names, (files, numbers) = list(lines.outline.files), lines.places()
    starts: Iterator[object] = map(int, lines.numbers)
    if plain_files:
        starts = ((names[file], int(number)) for file, number in zip(files, numbers, strict=True))
    parts: list[str] = []
    start, last = next(starts), Passage("", None, 0, 0)
    for passage in read_passages(text, by_line if plain_files else reading, lines.outline.fields):
        if start == ((passage.file, passage.line) if plain_files else passage.number):
            if parts:
                yield "".join(parts)
            parts, start, last = [passage.text], next(starts, None), passage
        elif passage.file == last.file and has_paragraphs(passage.file) and any(map(str.isalnum, passage.text)):
            parts += ["\n" * max(passage.line - last.line, 1), passage.text]
            last = passage
    yield "".join(parts)
