"""One field of each record, from JSON Lines, a JSON array or a spreadsheet's CSV."""

import csv
import itertools
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from wordkin.errors import WordkinError, counted, listed, note
from wordkin.text.decoding import bounded_lines
from wordkin.text.json_stream import json_records
from wordkin.text.paths import Source

RECORD_KINDS = {".jsonl", ".ndjson", ".json", ".csv", ".tsv"}
EVERY_CELL = "*"
DELIMITERS = "\t;,|"
LONGEST_RECORD = 50_000_000  # characters; a long novel has 3 million
_HEAD_LINES = 200  # where a header and a few rows are looked for
_LONGEST_CELL = 2**31 - 1

Value = str | list[Any]
Record = tuple[int, Value, tuple[str, ...]]
"""The line that it starts on, its text or tokens, and the values of any other fields that were asked for."""


def read_field(
    source: Source, blocks: Iterator[str], field: str | None, others: Sequence[str] = ()
) -> Iterator[Record]:
    """The records in order. Those with nothing in `field` are counted and reported."""
    first = next(blocks, "")
    is_json = "json" in source.kind if source.kind in RECORD_KINDS else first.lstrip().startswith(("{", "["))
    empty = 0
    for record in (_json_values if is_json else _csv_values)(source, itertools.chain([first], blocks), field, others):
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


def _json_values(source: Source, blocks: Iterator[str], field: str | None, others: Sequence[str]) -> Iterator[Record]:
    first_record, found, unseen = None, False, set(others)
    for line, record in json_records(source, blocks, LONGEST_RECORD):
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


def read_rows(
    source: Source, lines: Iterable[str], delimiter: str, quoted: bool = True
) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with the line that it starts on."""
    start, size = 1, 0

    def bounded() -> Iterator[str]:
        nonlocal size
        for line in lines:
            if (size := size + len(line) + 1) > LONGEST_RECORD + 1:
                raise WordkinError(
                    f"{source}, line {start}: this record is over {LONGEST_RECORD:,} characters long. "
                    "Look there for a quotation mark that is never closed."
                )
            yield line + "\n"

    csv.field_size_limit(_LONGEST_CELL)
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    rows = csv.reader(bounded(), delimiter=delimiter, quoting=quoting, skipinitialspace=delimiter != "\t", strict=True)
    try:
        for row in rows:
            if any(cell.strip() for cell in row):
                yield start, row
            start, size = rows.line_num + 1, 0
    except csv.Error as error:
        raise WordkinError(
            f'{source}, line {start}: the quotation marks do not match ({error}). Inside a quoted cell, write " as "".'
        ) from error


def _csv_values(source: Source, blocks: Iterator[str], field: str | None, others: Sequence[str]) -> Iterator[Record]:
    rest = bounded_lines(blocks, source, LONGEST_RECORD)
    head = list(itertools.islice(rest, _HEAD_LINES))
    lines = itertools.chain(head, rest)
    if not any(map(str.strip, head)):
        if any(map(str.strip, rest)):
            raise WordkinError(
                f"{source} starts with {_HEAD_LINES} empty lines, where the header should be. Remove them."
            )
        return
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
