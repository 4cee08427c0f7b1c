"""One field of each record, from JSON Lines, a JSON array or a spreadsheet's CSV."""

import csv
import itertools
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from wordkin.errors import WordkinError, counted, listed, note
from wordkin.text.paths import Source

RECORD_KINDS = {".jsonl", ".ndjson", ".json", ".csv", ".tsv"}
EVERY_CELL = "*"
DELIMITERS = "\t;,|"
_HEAD_LINES = 200  # where a header and a few rows are looked for
_LONGEST_CELL = 2**31 - 1

_ELEMENT = re.compile(r"[^\s,]")

Value = str | list[Any]
Record = tuple[int, Value, tuple[str, ...]]
"""The line that it starts on, its text or tokens, and the values of any other fields that were asked for."""


def read_field(source: Source, lines: Iterator[str], field: str | None, others: Sequence[str] = ()) -> Iterator[Record]:
    """The records in order. Those with nothing in `field` are counted and reported."""
    head = list(itertools.islice(lines, _HEAD_LINES))
    first = next((line.strip() for line in head if line.strip()), "")
    if not first:
        return
    everything = itertools.chain(head, lines)
    is_json = "json" in source.kind if source.kind in RECORD_KINDS else first.startswith(("{", "["))
    empty = 0
    for record in (_json_values if is_json else _csv_values)(source, everything, head, field, others):
        if record[1]:
            yield record
        else:
            empty += 1
    if empty:
        note(f"{source}: {counted(empty, 'record')} had nothing in {field!r}.")


def _no_such_field(source: Source, line: int, field: str | None, names: Iterable[str], extra: str = "") -> WordkinError:
    problem = "this file holds records" if field is None else f"there is no field {field!r}"
    found = listed([repr(name[:40]) for name in names], 20)
    return WordkinError(
        f"{source}, line {line}: {problem}. Name the one with the text, using --field. Found: {found}.{extra}"
    )


def _no_such_other(source: Source, line: int, field: str, names: Iterable[str]) -> WordkinError:
    found = listed([repr(name[:40]) for name in names], 20)
    return WordkinError(f"{source}, line {line}: there is no field {field!r} to group records by. Found: {found}.")


def _position(names: list[str], field: str | None) -> int | None:
    """An exact match, or else the only one that differs just in case or padding."""
    if field is None or field in names:
        return None if field is None else names.index(field)
    close = [i for i, name in enumerate(names) if name.strip().casefold() == field.strip().casefold()]
    return close[0] if len(close) == 1 else None


def _json_values(
    source: Source, lines: Iterator[str], head: list[str], field: str | None, others: Sequence[str]
) -> Iterator[Record]:
    first = next(line.strip() for line in head if line.strip())
    first_record, found, unseen = None, False, set(others)
    for line, record in _json_records(
        source, lines, whole=first in ("[", "{") or (first[0], first[-1]) in (("[", ","), ("[", "{"))
    ):
        if not isinstance(record, dict):
            raise WordkinError(f'{source}, line {line}: expected a JSON object, as in {{"text": "…"}}.')
        first_record = first_record or (line, field, record)
        if field is None:
            break
        position = _position(names := list(record), field)
        value, found = None if position is None else record[names[position]], found or position is not None
        if isinstance(value, dict):
            raise WordkinError(f"{source}, line {line}: {field!r} holds an object. Name a field with text or tokens.")
        labels = []
        for other in others:
            if (position := _position(names, other)) is not None:
                unseen.discard(other)
            labels.append("" if position is None else _json_text(record[names[position]]).strip())
        yield line, value if isinstance(value, list) else _json_text(value), tuple(labels)
    if first_record and not found:
        raise _no_such_field(source, *first_record)
    if first_record and unseen:
        raise _no_such_other(source, first_record[0], min(unseen), first_record[2])


def _json_text(value: object) -> str:
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)


def _json_records(source: Source, lines: Iterator[str], whole: bool) -> Iterator[tuple[int, Any]]:
    for number, text in [(1, "\n".join(lines))] if whole else enumerate(lines, 1):
        try:
            value = json.loads(text) if text.strip() else []
        except (ValueError, RecursionError) as error:
            line, reason = number + getattr(error, "lineno", 1) - 1, getattr(error, "msg", "too deep or too long")
            raise WordkinError(
                f"{source}, line {line}: this is not valid JSON ({reason}). Put one whole object on each line."
            ) from error
        records = value if isinstance(value, list) else [value]
        starts = _element_lines(text) if whole and records is value else itertools.repeat(number)
        yield from ((line, record) for record, line in zip(records, starts, strict=False))


def _element_lines(array: str) -> Iterator[int]:
    """The line on which each element of a valid JSON array starts."""
    decoder, line, start, end = json.JSONDecoder(), 1, 0, array.index("[") + 1
    while found := _ELEMENT.search(array, end):
        line, start = line + array.count("\n", start, found.start()), found.start()
        yield line
        end = decoder.raw_decode(array, start)[1]


def read_rows(
    source: Source, lines: Iterable[str], delimiter: str, quoted: bool = True
) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with the line that it starts on."""
    csv.field_size_limit(_LONGEST_CELL)
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    padded = delimiter != "\t"
    rows = csv.reader(
        (line + "\n" for line in lines), delimiter=delimiter, quoting=quoting, skipinitialspace=padded, strict=True
    )
    start = 1
    try:
        for row in rows:
            if any(cell.strip() for cell in row):
                yield start, row
            start = rows.line_num + 1
    except csv.Error as error:
        raise WordkinError(
            f'{source}, line {start}: the quotation marks do not match ({error}). Inside a quoted cell, write " as "".'
        ) from error


def _csv_values(
    source: Source, lines: Iterator[str], head: list[str], field: str | None, others: Sequence[str]
) -> Iterator[Record]:
    if field == EVERY_CELL and others:
        raise WordkinError(f"--field '{EVERY_CELL}' is for a table with no header, so it has no field {others[0]!r}.")
    if field == EVERY_CELL:
        delimiter = max(DELIMITERS, key="".join(head).count)
        yield from ((line, " ".join(row), ()) for line, row in read_rows(source, lines, delimiter))
        return
    header_line, delimiter, names = _find_header(source, head, field)
    columns = [_position(names, field) or 0]
    for other in others:
        if (column := _position(names, other)) is None:
            raise _no_such_other(source, header_line, other, names)
        columns.append(column)
    if any(line.strip(DELIMITERS + " ") for line in head[: header_line - 1]):
        note(f"{source}: the header is on line {header_line}; what stands above it was not read.")
    # Tab-separated files are often written with no quoting at all, and then a cell may start with a quotation mark.
    quoted = delimiter != "\t" or not any(_has_stray_quote(line) for line in head)
    body = itertools.chain([""] * header_line, itertools.islice(lines, header_line, None))
    for line, row in read_rows(source, body, delimiter, quoted):
        if any(cell.strip() for cell in row[len(names) :]):
            raise WordkinError(
                f"{source}, line {line}: {counted(len(row), 'cell')}, but the header has {len(names)}. "
                f"Put quotation marks around text that holds {delimiter!r}."
            )
        text, *labels = (row[column].strip() if column < len(row) else "" for column in columns)
        yield line, text, tuple(labels)


def _find_header(source: Source, head: list[str], field: str | None) -> tuple[int, str, list[str]]:
    """The first line with a cell named `field`, with its delimiter and its cells."""
    candidates = []
    for number, line in enumerate(head, 1):
        splits = [
            (mark, next(csv.reader([line[:100_000]], delimiter=mark, skipinitialspace=True), [])) for mark in ",\t;|"
        ]
        splits.sort(key=lambda split: -len(split[1]))
        candidates.append((number, *splits[0]))
        for delimiter, names in splits:
            if _position(names, field) is not None:
                alone = "\t" if source.kind == ".tsv" else delimiter
                return number, delimiter if len(names) > 1 else alone, names
    filled = [candidate for candidate in candidates if candidate[2]]
    number, _, names = next((candidate for candidate in filled[:5] if len(candidate[2]) > 2), filled[0])
    raise _no_such_field(source, number, field, names, f" With no header, --field '{EVERY_CELL}' reads every cell.")


def _has_stray_quote(line: str) -> bool:
    """A cell that starts with a quotation mark and goes on after the closing one."""
    return any(cell.startswith('"') and '"' in cell[1:].replace('""', "").rstrip('"') for cell in line.split("\t"))
