"""The lines of a vector file, as bytes. Only a line feed ends one, whatever else a token holds."""

import codecs
import io
from collections.abc import Generator
from typing import IO, Any, NamedTuple

from wordkin.errors import WordkinError
from wordkin.table.formats.opening import Opened
from wordkin.table.words import to_bytes

_BLOCK = 1 << 19
_LONGEST_LINE = 1 << 24


class Lines(NamedTuple):
    numbers: list[int]
    texts: list[bytes]


def recoding(head: bytes) -> str | None:
    """The encoding to read a file in first, if it is UTF-16 or its lines end in a lone carriage return."""
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and b"\0" in head:
        return "utf-16"
    return "utf-8" if b"\r" in head and b"\n" not in head else None


def first_lines(head: bytes, most: int) -> list[bytes]:
    """The first lines that are not empty."""
    if encoding := recoding(head):
        head = head.decode(encoding, "replace").replace("\r", "\n").encode()
    lines = head.removeprefix(codecs.BOM_UTF8).lstrip(b"\r\n").split(b"\n", 4 * most)
    return [line for line in lines[: 4 * most] if line.strip()][:most]


def line_blocks(opened: Opened) -> Generator[Lines, None, None]:
    """Runs of the lines that are not empty, with their ends."""
    encoding = recoding(opened.head)
    file: IO[Any] = io.TextIOWrapper(opened.file, encoding, "surrogateescape") if encoding else opened.file
    number = 1
    try:
        while block := file.read(_BLOCK):
            block += (rest := file.readline(_LONGEST_LINE))
            block = to_bytes(block) if encoding else block
            lines = io.BytesIO(block.removeprefix(codecs.BOM_UTF8) if number == 1 else block).readlines()
            if len(rest) == _LONGEST_LINE:
                raise WordkinError(
                    f"{opened.name}, line {number + len(lines) - 1}: the line is over {_LONGEST_LINE >> 20} MB long. "
                    "A vector file has one word and its numbers on each line."
                )
            filled = [place for place, line in enumerate(lines) if not line.isspace()]
            if filled:
                yield Lines([number + place for place in filled], [lines[place] for place in filled])
            number += len(lines)
    except UnicodeError as error:
        raise WordkinError(f"{opened.name} starts as UTF-16 but does not go on so. Save it as UTF-8.") from error
    finally:
        if isinstance(file, io.TextIOWrapper) and not opened.file.closed:
            file.detach()
