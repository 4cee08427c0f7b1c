"""Vectors as text: word2vec and fastText .vec with a header, GloVe without, and the Projector's rows without words."""

import contextlib
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError, counted
from wordkin.machine import usable_threads
from wordkin.parallel import in_order
from wordkin.table.contents import Contents
from wordkin.table.formats.decimals import parse_rows
from wordkin.table.formats.gathering import GrowingMatrix, check_count, decode_words, gather
from wordkin.table.formats.lines import Lines, first_lines, line_blocks
from wordkin.table.formats.opening import Opened
from wordkin.table.words import from_bytes

HEADER = re.compile(rb"\s*(\d{1,30})[ \t]+(\d{1,30})\s*")
SAMPLE = 20  # lines that tell a file's layout
_MOST_THREADS = 4  # more would wait for the interpreter's lock
_NUMBERS_IN_A_WORD = 2  # a token that ends in more is two rows run together


@dataclass(frozen=True)
class Shape:
    declared: int | None
    dim: int
    separator: bytes
    has_words: bool = True


def read(opened: Opened, limit: int | None) -> Contents:
    shape = shape_of(opened)
    words, vectors = read_rows(opened, shape, limit)
    return gather(opened.name, "GloVe text" if shape.declared is None else "word2vec text", words, vectors)


def shape_of(opened: Opened) -> Shape:
    lines = first_lines(opened.head, SAMPLE)
    header = HEADER.fullmatch(lines[0])
    rows = lines[1:] if header else lines
    found = [trailing_numbers(row) for row in rows]
    separator = b"\t" if rows and rows[-1].rstrip().rfind(b"\t") > rows[-1].rstrip().rfind(b" ") else b" "
    if not header:
        return Shape(None, usual(found), separator)
    if found and min(found) > int(header[2]):
        raise WordkinError(
            f"{opened.name}, line 1: the header declares {counted(int(header[2]), 'dimension')}, but the rows hold "
            f"{usual(found):,} numbers. Correct the header, or remove it."
        )
    return Shape(int(header[1]), int(header[2]), separator)


def usual(counts: list[int]) -> int:
    """The commonest count. In a tie the larger wins: a short row is then refused, not a long one misread."""
    tally = Counter(filter(None, counts))
    return max(tally, key=lambda count: (tally[count], count), default=0)


def trailing_numbers(line: bytes) -> int:
    """How many numbers end the line, after a word."""
    fields = line.split()
    numbers = sum(1 for _ in itertools.takewhile(is_number, reversed(fields)))
    return numbers - (numbers == len(fields) and not line[:1].isspace())


def is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def read_rows(opened: Opened, shape: Shape, limit: int | None) -> tuple[list[str], NDArray[np.float32]]:
    def parse(lines: Lines) -> tuple[list[bytes], NDArray[np.float32]]:
        with contextlib.suppress(ValueError):
            return _parse_regular(lines, shape)
        return _parse_carefully(opened.name, lines, shape)

    expected = shape.declared and min(shape.declared, limit or shape.declared)
    matrix = GrowingMatrix(opened, shape.dim, expected, opened.size and opened.size // (2 * shape.dim + 1))
    words: list[str] = []
    blocks = _row_blocks(opened, shape.declared is not None, limit)
    for tokens, vectors in in_order(parse, blocks, usable_threads(_MOST_THREADS)):
        words += decode_words(tokens)
        matrix.add(vectors)
    check_count(opened.name, shape.declared, matrix.rows, limit)
    return words, matrix.finish()


def _row_blocks(opened: Opened, has_header: bool, limit: int | None) -> Iterator[Lines]:
    skip = int(has_header)
    for numbers, texts in line_blocks(opened):
        wanted, skip = slice(skip, None if limit is None else skip + limit), 0
        if rows := texts[wanted]:
            yield Lines(numbers[wanted], rows)
        if limit is not None and not (limit := limit - len(rows)):
            return


def _parse_regular(lines: Lines, shape: Shape) -> tuple[list[bytes], NDArray[np.float32]]:
    if not shape.has_words:
        return [], parse_rows([line.strip() for line in lines.texts], shape.dim, shape.separator)
    words, _, rows = zip(*[line.partition(shape.separator) for line in lines.texts], strict=True)
    return list(words), parse_rows([row.rstrip() for row in rows], shape.dim, shape.separator)


def _parse_carefully(name: str, lines: Lines, shape: Shape) -> tuple[list[bytes], NDArray[np.float32]]:
    """For words with spaces, uneven spacing, and faults."""
    words, rows = [], []
    for number, line in zip(*lines, strict=True):
        if (split := _split(line.rstrip(), shape)) is None:
            raise _bad_row(name, number, line, shape)
        words.append(split[0])
        rows.append(split[1])
    try:
        return words * shape.has_words, parse_rows(rows, shape.dim, b" ")
    except ValueError:
        place = next(place for place, row in enumerate(rows) if not all(map(is_number, row.split())))
        raise _bad_row(name, lines.numbers[place], lines.texts[place], shape) from None


def _split(line: bytes, shape: Shape) -> tuple[bytes, bytes] | None:
    """The last `dim` fields are the vector, and what stands before their separator is the word."""
    start, *rest = line.rsplit(None, shape.dim - 1)
    first = start.rsplit(None, 1)[-1]
    before, row = start[: -len(first)], b" ".join([first, *rest])
    if len(rest) < shape.dim - 1:
        return None
    if not shape.has_words:
        return None if before.strip() else (b"", row)
    if not before or trailing_numbers(before) > _NUMBERS_IN_A_WORD:
        return None
    in_columns = len(before) + len(row) < len(line)  # then the spaces around the word are padding too
    return (before.strip() if in_columns and before.strip() else before[:-1]), row


def _bad_row(name: str, number: int, line: bytes, shape: Shape) -> WordkinError:
    fields = line.split()
    odd = next((field for field in reversed(fields[shape.has_words :]) if not is_number(field)), None)
    if odd is None:
        problem = f"expected {counted(shape.dim, 'number')}, found {len(fields) - shape.has_words:,}"
    else:
        problem = f"expected {counted(shape.dim, 'number')}, and {from_bytes(odd)!r:.40} is not one"
    if odd and is_number(odd.replace(b",", b".")):
        remedy = "Write numbers with a decimal point, not a comma."
    elif not line.endswith(b"\n"):
        remedy = "The file looks cut off: fetch it again."
    else:
        remedy = "Correct or remove that line."
    return WordkinError(f"{name}, line {number}: {problem}. {remedy}")
