"""word2vec's binary format."""

import codecs
import re

from wordkin.errors import WordkinError
from wordkin.table.contents import Contents
from wordkin.table.formats.gathering import GrowingMatrix, check_count, gather, how_to_load
from wordkin.table.formats.opening import Opened
from wordkin.table.formats.records import CutOffError, read_records
from wordkin.table.formats.text import HEADER, trailing_numbers
from wordkin.table.words import from_bytes

_CONTROL = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_LOOKED_AT = 1 << 12


def is_binary(head: bytes) -> bool:
    """Text has the same header, so the rows decide. A faulty text file must still count as text."""
    first, _, body = head.partition(b"\n")
    if not (header := HEADER.fullmatch(first)):
        return False
    row = body.lstrip(b"\r\n").partition(b"\n")[0]
    numbers, dim = trailing_numbers(row) if row.strip() else 0, int(header[2])
    if numbers >= min(dim, 8):
        return False
    # After a short row of numbers, later words may hold any bytes. Only the first vector's place tells.
    sample = body.partition(b" ")[2][: min(4 * dim, _LOOKED_AT) if numbers else _LOOKED_AT]
    decoded = codecs.getincrementaldecoder("utf-8")("replace").decode(sample, final=len(sample) < _LOOKED_AT)
    return bool(_CONTROL.search(sample)) or (numbers < 2 and "\ufffd" in decoded)


def read(opened: Opened, limit: int | None) -> Contents:
    header = opened.file.readline()
    declared, dim = map(int, header.split())
    room = opened.size and opened.size // (4 * dim + 1)
    matrix = GrowingMatrix(opened, dim, min(declared, limit or declared), room)
    batches = []
    try:
        for batch, data in read_records(opened.file, b" ", 4 * dim, limit):
            batches.append(batch)
            matrix.add(data.view("<f4"))
    except CutOffError as cut:
        word = from_bytes(cut.word.lstrip(b"\n"))
        start = len(header) + cut.offset + cut.word.startswith(b"\n")
        raise WordkinError(
            f"{opened.name}: record {matrix.rows + 1:,} of {declared:,}, the word {word!r:.60} at byte {start:,}, "
            f"has no whole vector. The file looks cut off: fetch it again. {how_to_load(matrix.rows)}".strip()
        ) from None
    check_count(opened.name, declared, matrix.rows, limit)
    text = from_bytes(b"".join(batches))
    # The C program ends each vector with a line feed, and gensim does not. There, one may belong to the word.
    separator = " \n" if 2 * text.count(" \n") >= matrix.rows else " "
    return gather(opened.name, "word2vec binary", text.replace(separator, " ").split(" ")[:-1], matrix.finish())
