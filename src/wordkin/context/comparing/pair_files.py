"""Pairs of texts, from a spreadsheet's export, JSON Lines or a Python list."""

import collections
import contextlib
import json
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from wordkin.errors import WordkinError, counted, listed, note
from wordkin.output import PathLike
from wordkin.text.decoding import lines_of, read_blocks
from wordkin.text.paths import Source, find_sources
from wordkin.text.reading import Reading
from wordkin.text.records import DELIMITERS, read_rows

MOST_LINES, LONGEST_LINE = 1_000_000, 10_000_000
_HEAD_LINES, _TITLE_LINES = 200, 8
_TEXT = r"(?:text|sentence|sent|question|string|s|q)[ _-]?"
_FIRST = re.compile(rf"{_TEXT}[1a]|first|left|premise|cand(idate)?|prediction|hyp", re.IGNORECASE)
_SECOND = re.compile(rf"{_TEXT}[2b]|second|right|ref(erence)?", re.IGNORECASE)
_EITHER = re.compile("hypothesis|source|target|a|b", re.IGNORECASE)

Row = tuple[int, list[str]]


class Pair(NamedTuple):
    line: int
    first: str
    second: str


def listed_pairs(pairs: Iterable[Sequence[str]]) -> list[Pair]:
    found = []
    for number, pair in enumerate(pairs, 1):
        texts = list(pair) if isinstance(pair, Iterable) and not isinstance(pair, str | dict) else []
        if len(texts) != 2 or not all(isinstance(text, str) for text in texts):
            raise WordkinError(f"Pair {number}: expected two strings, found {pair!r:.80}.")
        found.append(Pair(number, texts[0].strip(), texts[1].strip()))
    if not found:
        raise WordkinError("There are no pairs to compare.")
    return found


def read_pairs(path: PathLike, columns: Sequence[str | int] | str | None, encoding: str) -> list[Pair]:
    """`columns` are two names, or numbers from 1. A cell may be empty, but not missing."""
    source, *more = find_sources([path])
    if more:
        raise WordkinError(f"{path} is {1 + len(more):,} files. Name the one with the pairs.")
    lines = []
    for line in lines_of(read_blocks(source, Reading(encoding=encoding).encoding), LONGEST_LINE):
        lines.append(line)
        if len(line) > LONGEST_LINE:
            raise WordkinError(f"{source}, line {len(lines)}: over {LONGEST_LINE:,} characters. Put one pair a line.")
        if len(lines) > MOST_LINES:
            raise WordkinError(f"{source} has over {MOST_LINES:,} lines. Split it, or check that it is the right file.")
    wanted = [str(name).strip() for name in (columns.split(",") if isinstance(columns, str) else columns or ())]
    if len(wanted) not in (0, 2):
        raise WordkinError(f"--columns takes two names or numbers, as in --columns 2,3, not {columns!r:.80}.")
    is_json = "json" in source.kind or next(filter(str.strip, lines), "").lstrip().startswith('{"')
    names, rows = _json_rows(source, lines) if is_json else _sheet_rows(source, lines, wanted)
    if not rows:
        raise WordkinError(f"{source}, line 1: found no pairs. Put two texts on each line, with a tab between them.")
    first, second = _text_columns(source, names, rows, wanted)
    for number, cells in rows:
        if len(cells) <= max(first, second):
            raise WordkinError(f"{source}, line {number}: a text is missing. An empty one still needs its separator.")
    return [Pair(number, cells[first].strip(), cells[second].strip()) for number, cells in rows]


def _json_rows(source: Source, lines: list[str]) -> tuple[list[str], list[Row]]:
    records = []
    for number, line in enumerate(lines, 1):
        try:
            records += [(number, dict(json.loads(line).items()))] if line.strip() else []
        except (ValueError, AttributeError, RecursionError) as error:
            raise WordkinError(
                f'{source}, line {number}: expected one JSON object a line, as in {{"first": "…", "second": "…"}}.'
            ) from error
    names = list(dict.fromkeys(name for _, record in records[:_HEAD_LINES] for name in record))
    return names, [
        (n, ["" if record.get(name) is None else str(record[name]) for name in names]) for n, record in records
    ]


def _sheet_rows(source: Source, lines: list[str], wanted: list[str]) -> tuple[list[str], list[Row]]:
    if lines and re.fullmatch("sep=.", lines[0]):  # a hint for Excel
        lines = ["", *lines[1:]]
    delimiter = _delimiter(source, lines[:_HEAD_LINES])
    if (width := _usual_width(source, lines[:_HEAD_LINES], delimiter)[1]) < 2:
        return [], []
    rows, names = _cells(source, lines, delimiter), []
    for place, (number, cells) in enumerate(rows[:_TITLE_LINES]):
        heads, below = [cell.strip() for cell in cells], [row for _, row in rows[place + 1 : _HEAD_LINES]]
        if below and _names_texts([cell.strip() for cell in below[0]], wanted) and not _names_texts(heads, wanted):
            continue
        if (known := _names_texts(heads, wanted)) or (len(heads) == width and _unlike(heads, below)):
            if place or not known:
                note(f"{source}: took line {number} for the header. Pairs are read from below it.")
            names, rows, width = heads, rows[place + 1 :], len(heads)
            break
        if len(heads) == width and sum(map(bool, heads)) > 1 and all(map(str.isdecimal, wanted)):
            break  # the first pair
    for number, cells in rows if delimiter != "\t" or width == 2 else ():
        if any(cell.strip() for cell in cells[width:]):
            raise WordkinError(
                f"{source}, line {number}: {counted(len(cells), 'cell')}, where other lines have {width}. "
                f"Put quotation marks around text that holds {delimiter!r}."
            )
    return names, rows


def _delimiter(source: Source, head: list[str]) -> str:
    """Sentences hold commas and semicolons of their own, but not the same number in every line."""
    for mark in DELIMITERS:
        if any(_names_texts([cell.strip(' "') for cell in line.split(mark)]) for line in head[:_TITLE_LINES]):
            return mark
    if 2 * sum("\t" in line for line in head) > sum(map(bool, head)):
        return "\t"
    return max(DELIMITERS, key=lambda mark: (_usual_width(source, head, mark)[0], -"".join(head).count(f"{mark} ")))


def _cells(source: Source, lines: list[str], delimiter: str) -> list[Row]:
    """Tab-separated files are often written with no quoting, and a text may then start with a quotation mark."""
    if delimiter != "\t":
        return list(read_rows(source, lines, delimiter))
    with contextlib.suppress(WordkinError):
        rows = list(read_rows(source, lines, delimiter))
        if not any("\t" in cell for _, cells in rows for cell in cells):
            return rows
    return list(read_rows(source, lines, delimiter, quoted=False))


def _usual_width(source: Source, head: list[str], delimiter: str) -> tuple[int, int]:
    """How many rows have the commonest number of cells above one, and that number."""
    widths: collections.Counter[int] = collections.Counter()
    with contextlib.suppress(WordkinError):  # the last row may be cut off
        for _, cells in read_rows(source, head, delimiter, quoted=delimiter != "\t"):
            widths[len(cells)] += len(cells) > 1
    return max(((rows, width) for width, rows in widths.items() if rows), key=lambda fit: fit[0], default=(0, 0))


def _names_texts(cells: list[str], wanted: Sequence[str] = ()) -> bool:
    if names := {name.casefold() for name in wanted if not name.isdecimal()}:
        return names <= {cell.casefold() for cell in cells}
    return sum(any(kind.fullmatch(cell) for kind in (_FIRST, _SECOND, _EITHER)) for cell in cells) >= 2


def _unlike(heads: list[str], below: list[list[str]]) -> bool:
    """A header of unknown names has a word above a column of numbers, or single words above nothing but sentences."""
    if len(below) < 2 or any(map(_is_number, heads)):
        return False
    columns = zip(heads, zip(*below, strict=False), strict=False)
    return any(head and all(map(_is_number, cells)) for head, cells in columns) or (
        all(head.isidentifier() for head in heads) and all(sum(" " in c.strip() for c in row) >= 2 for row in below)
    )


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+]?[\d.,]*\d", cell.strip()))


def _text_columns(source: Source, names: list[str], rows: list[Row], wanted: list[str]) -> list[int]:
    width = len(names) or min(len(cells) for _, cells in rows[:_HEAD_LINES])
    held = [[cells[n].strip() for _, cells in rows[:_HEAD_LINES] if n < len(cells)] for n in range(max(width, 2))]
    if wanted:
        numbers = {str(n + 1): n for n in range(len(held))} | {name.casefold(): n for n, name in enumerate(names)}
        choices = [[numbers[name.casefold()] for name in wanted if name.casefold() in numbers]]
    else:
        filled = [n for n, cells in enumerate(held) if any(cells)]
        choices = [
            [n for kind in (_FIRST, _EITHER, _SECOND) for n, name in enumerate(names) if kind.fullmatch(name)],
            list(range(len(held))),
            [n for n in filled if not all(_is_number(cell) for cell in held[n] if cell)],
            [n for n in filled if 2 * sum(" " in cell for cell in held[n]) > len(held[n])],
        ]
    if found := next((choice for choice in choices if len(choice) == 2), None):
        return found
    shown = [f"{n + 1} ({(names[n:] or cells or [''])[0]:.30})" for n, cells in enumerate(held)]
    raise WordkinError(
        f"{source}, line {rows[0][0]}: which two columns hold the texts? Name them, as in --columns 1,2. "
        f"Columns: {listed(shown, 20)}."
    )
