"""From a file, compressed or not, to blocks of text with plain line ends."""

import codecs
import contextlib
import io
import re
import sys
from collections.abc import Iterable, Iterator
from typing import IO, Any, cast

from xopen import xopen

from wordkin.errors import WordkinError
from wordkin.text.encodings import encoding_of, refuse_if_utf8, remedy_for
from wordkin.text.paths import STANDARD_INPUT, Source

BLOCK = 1 << 18  # bytes or characters: small enough to stay in the processor's cache from one step to the next
LONGEST_LINE = 250_000_000  # characters, where a line is held whole; text8, which is one line, has 100 million
_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_CONTROL = re.compile("[\0-\x08\x0e-\x1a]")
_DOCUMENTS = (b"%PDF-", b"PK\x03\x04", b"{\\rtf", b"\x89PNG", b"\xff\xd8\xff", b"\xd0\xcf\x11\xe0")
KEPT_ABOUT = "wordkin-corpus.json"


class NotTextError(WordkinError):
    """A file that is not plain text in any encoding."""


@contextlib.contextmanager
def open_bytes(source: Source) -> Iterator[io.BufferedReader]:
    """Open a file for reading, undoing gzip, bzip2, xz or zstd. Failures inside the block name the file."""
    try:
        with contextlib.ExitStack() as stack:
            raw = sys.stdin.buffer if source.path == STANDARD_INPUT else stack.enter_context(source.path.open("rb"))
            # With threads, xopen may run an outside program in place of a library.
            unpacked = stack.enter_context(xopen(cast(IO[bytes], raw), "rb", threads=0))
            yield (
                unpacked if isinstance(unpacked, io.BufferedReader) else io.BufferedReader(cast(io.RawIOBase, unpacked))
            )
    except Exception as error:
        # Each decompression library has error classes of its own.
        unpacking = any(name in type(error).__module__ for name in ("isal", "igzip", "zlib", "lzma", "zstd"))
        if isinstance(error, OSError) and error.strerror:
            raise WordkinError(f"Cannot read {source}: {error.strerror}.") from error
        if isinstance(error, OSError | EOFError) or unpacking:
            raise WordkinError(f"{source} is damaged or cut off ({error}). Fetch or compress it again.") from error
        raise


def read_blocks(
    source: Source, encoding: str = "utf-8", *, keep_line_ends: bool = False, keep_all: bool = False
) -> Iterator[str]:
    """The file's text, in blocks that may end anywhere. A byte-order mark overrides `encoding`.

    `keep_all` is for text that must come back byte for byte: UTF-8's byte-order mark stays, and NUL is a character.
    """
    with open_bytes(source) as file:
        head = file.peek(4096)[:4096]
        marked = next((name for mark, name in _MARKS.items() if head.startswith(mark)), None)
        given, encoding = encoding, marked or encoding_of(source, encoding)
        if keep_all:
            encoding = encoding.removesuffix("-sig")
        elif is_kept(head):
            raise NotTextError(
                f"{source} is an encoded corpus. Only wordkin train takes one, unpacked, as its only corpus and "
                "without --tokenizer. Give the text itself."
            )
        elif head.startswith(_DOCUMENTS) or _is_binary(head.decode(encoding, "replace")):
            raise NotTextError(
                f"{source}, line 1: this is not plain text. Export it as text first; "
                "if it is UTF-16 with no byte-order mark, pass --encoding utf-16-le."
            )
        decoder: Any = codecs.getincrementaldecoder(encoding)()
        if not (keep_line_ends or keep_all):
            decoder = io.IncrementalNewlineDecoder(decoder, translate=True)
        line, data, unproven = 1, b"not the end", not (marked or keep_all)
        try:
            while data:
                data = file.read(BLOCK)
                if unproven and not data.isascii():
                    unproven = False
                    refuse_if_utf8(source, given, data)
                if block := decoder.decode(data, final=not data):
                    line += block.count("\n")
                    yield block
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                line += error.object[: error.start].decode(encoding, "replace").count("\n")
            name = encoding.removesuffix("-sig").upper()
            raise WordkinError(f"{source}, line {line}: this is not valid {name}. {remedy_for(source)}") from error


def is_kept(head: bytes) -> bool:
    """Whether these first bytes are an encoded corpus's: a zip file with this as its first member."""
    return head.startswith(b"PK\x03\x04") and head[30:].startswith(KEPT_ABOUT.encode())


def _is_binary(sample: str) -> bool:
    """Real text has a stray control character now and then, but not many."""
    return len(_CONTROL.findall(sample)) > 1 + len(sample) / 50


def utf8(block: str) -> bytes:
    try:
        return block.encode()
    except UnicodeEncodeError as error:
        near = block[max(error.start - 20, 0) : error.end]
        raise WordkinError(f"The text has half of a surrogate pair, after {near!a}. Repair or remove it.") from error


def lines_of(blocks: Iterable[str], longest: int = sys.maxsize) -> Iterator[str]:
    """Whole lines, without their ends. It may stop within one that is over `longest`: the caller must refuse that."""
    unfinished: list[str] = []
    held = 0
    for block in blocks:
        *whole, rest = block.split("\n")
        if whole:
            whole[0], unfinished, held = "".join([*unfinished, whole[0]]), [], 0
            yield from whole
        unfinished.append(rest)
        if (held := held + len(rest)) > longest:
            break
    if last := "".join(unfinished):
        yield last


def bounded_lines(blocks: Iterable[str], source: Source | None = None, longest: int | None = None) -> Iterator[str]:
    """Like `lines_of`, but a line that is too long is refused."""
    longest = longest or LONGEST_LINE
    for number, line in enumerate(lines_of(blocks, longest), 1):
        if len(line) > longest:
            place = f"{source}, line {number}: this line" if source else f"The line that starts {line[:40]!r}"
            raise WordkinError(f"{place} is over {longest:,} characters long. Divide it with line breaks.")
        yield line
