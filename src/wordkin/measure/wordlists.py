"""A user's list of words: typed with commas between, in a file, or a list in Python."""

import contextlib
import json
import os
import re
from collections.abc import Iterable, Sequence

from wordkin.errors import WordkinError, listed, note
from wordkin.measure.lists import Row, note_title, read_lines
from wordkin.output import PathLike, expanded
from wordkin.text.paths import STANDARD_INPUT, Source
from wordkin.text.records import read_rows

WordList = PathLike | Iterable[str]

MOST_WORDS = 100_000
_MARKS = "\t;,|"
_TYPED_MARKS = re.compile("[,;\t\n，、،]")
_HEADERS = {"word", "words", "term", "terms", "token", "tokens"}
_HEAD_ROWS = 5
_RULE = re.compile(r"[|:\s]*-{3}[-|:\s]*")
_BULLET = re.compile(r"\s*([-*+•]|\d{1,6}[.)])[ \t]+(?=\S)")
_TOTAL = re.compile(r"(Grand )?Total:?|(GRAND )?TOTAL:?")
_NUMBER = re.compile(r"[-+]?[\d.,]+%?")


def read_words(given: WordList, what: str = "The word list", encoding: str = "utf-8") -> list[str]:
    """The words in order, each once. A string names a file, or else is words with commas or spaces between."""
    if source := file_of(given):
        if isinstance(given, str) and given.isalnum():
            note(f"{what}: read the file called {given}. For the word itself, put a comma after it.")
        words = _from_file(source, encoding)
    elif isinstance(given, str):
        words = [word.strip() for word in _TYPED_MARKS.split(given)] if _TYPED_MARKS.search(given) else given.split()
    else:
        words = list(given) if isinstance(given, Iterable) else [given]  # type: ignore[list-item]
        if odd := [word for word in words if not isinstance(word, str)]:
            raise WordkinError(f"{what} holds {odd[0]!r:.60}, which is not a string. Convert item IDs with str().")
    words = [word for word in words if word]
    if not words:
        raise WordkinError(f"{source or what} has no words. Give them with commas between, or in a file, one a line.")
    if len(words) > MOST_WORDS:
        raise WordkinError(f"{source or what} has {len(words):,} words, and a list may have {MOST_WORDS:,}. Split it.")
    distinct = list(dict.fromkeys(words))
    if len(distinct) < len(words):
        note(f"{source or what} repeats {len(words) - len(distinct):,} of its words. Each counts once.")
    return distinct


def file_of(given: WordList | None) -> Source | None:
    """The file that a list names, if it does. A name such as words.txt is never taken for a word."""
    if not isinstance(given, str | os.PathLike):
        return None
    source = Source(expanded(given))
    named = not isinstance(given, str) or source.kind in (".txt", ".csv", ".tsv") or source.path == STANDARD_INPUT
    return source if named or os.path.isfile(source) else None  # noqa: PTH113 (pathlib refuses long names)


def _from_file(source: Source, encoding: str) -> list[str]:
    lines = _without_markdown(read_lines(source, encoding, "a word list"))
    text = "\n".join(lines)
    if text.lstrip().startswith("["):
        with contextlib.suppress(ValueError, RecursionError):  # [CLS] is a word
            return [str(word).strip() for word in json.loads(text)]
    mark = max(_MARKS, key=text.count)
    quoted = source.kind == ".csv" or all(line.count('"') % 2 == 0 for line in lines)
    rows = [(line, [cell.strip() for cell in cells]) for line, cells in read_rows(source, lines, mark, quoted)]
    if len(rows) == 1 and len(rows[0][1]) == 1 and mark not in text:
        return rows[0][1][0].split()
    rows = _without_total(source, rows)
    for place, (line, cells) in enumerate(rows[: min(_HEAD_ROWS, len(rows) - 1)]):
        columns = [column for column, cell in enumerate(cells) if cell.lower() in _HEADERS]
        # Further down a plain list, "term" is just one of its words.
        if columns and (_is_table(source, rows) or all(" " in above[0] for _, above in rows[:place])):
            note_title(source, rows[:place])
            note(f"{source}, line {line}: took {cells[columns[0]]!r} for a header, and read the words under it.")
            return [word for _, below in rows[place + 1 :] for word in below[columns[0] : columns[0] + 1]]
    if _is_table(source, rows):
        line, cells = next(row for row in rows if _filled(row) > 1)
        raise WordkinError(
            f"{source}, line {line}: there are several columns ({listed([repr(cell[:40]) for cell in cells])}). "
            "Head the one to read with 'word', or save it alone."
        )
    return [cell for _, cells in rows for cell in cells]


def _without_markdown(lines: list[str]) -> list[str]:
    """A list pasted from notes or a chat. Marks are bullets only if every line has one, but for a first."""
    lines = ["" if _RULE.fullmatch(line) else line for line in lines]
    filled = [line for line in lines if line.strip()]
    if len(filled) < 2 or not all(map(_BULLET.match, filled[1:])) or _NUMBER.fullmatch(filled[-1].split()[-1]):
        return lines
    return [line[bullet.end() :] if (bullet := _BULLET.match(line)) else line for line in lines]


def _without_total(source: Source, rows: list[Row]) -> list[Row]:
    """A spreadsheet's last row. In one column, Total is a word if the others have capitals too."""
    if len(rows) < 3 or not _TOTAL.fullmatch(label := next(filter(None, rows[-1][1]))):
        return rows
    if not _is_table(source, rows) and any(cells[0][:1].isupper() for _, cells in rows[1:-1]):
        return rows
    note(f"{source}, line {rows[-1][0]}: took {label!r} for a sheet's total. For the word, write it in lower case.")
    return rows[:-1]


def _is_table(source: Source, rows: Sequence[Row]) -> bool:
    """As opposed to a list with commas that runs over several lines."""
    wide = [row[1] for row in rows if _filled(row) > 1]
    numbers = (all(map(_NUMBER.fullmatch, column)) for column in zip(*wide[1:], strict=False))
    return len(wide) > 1 and (source.kind in (".csv", ".tsv") or any(numbers))


def _filled(row: Row) -> int:
    return sum(map(bool, row[1]))
