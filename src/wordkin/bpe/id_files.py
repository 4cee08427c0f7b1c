"""Token IDs outside Python: as numbers in text, in JSON, or in NumPy's .npy file."""

import io
import itertools
import re
import string
import sys
from collections.abc import Iterable, Iterator

import numpy as np

from wordkin.bpe.batch import Batch, Ids
from wordkin.errors import WordkinError
from wordkin.machine import installed_memory
from wordkin.output import PathLike, replacing
from wordkin.text.decoding import open_bytes, read_blocks
from wordkin.text.json_stream import json_records
from wordkin.text.paths import Source

_SEPARATORS = str.maketrans(dict.fromkeys(",;[]()", " "))
_PLAIN = str.maketrans("", "", string.digits + string.whitespace)
_AS_ZEROS, _ELEVEN_DIGITS = str.maketrans(string.digits, "0" * 10), "0" * 11
_NOT_AN_ID = re.compile(r"(?<!\S)(?![0-9]{1,10}(?!\S))\S{1,40}")
_BLOCK = 1 << 16  # IDs
_LINE_END = -1
_BYTES_FOR_JSON = 20  # of memory, for each character of a record that is being decoded


def format_ids(batches: Iterable[Batch], by_line: bool) -> Iterator[str]:
    """The IDs with spaces between: on one line, or on a line for each text."""
    gap = ""
    for batch in batches:
        if by_line:
            yield _spelled(np.insert(batch.ids, batch.bounds[1:], _LINE_END)).replace(" \n", "\n")
        elif len(batch.ids):
            yield gap + _spelled(batch.ids)[:-1]
            gap = " "
    yield "" if by_line else "\n"


def _spelled(ids: Ids) -> str:
    """Each ID and a space. A column of digits at a time is several times as fast as Python's own formatting."""
    width, rest = len(str(ids.max(initial=0))), ids
    text = np.full((len(ids), width + 1), ord(" "), np.uint8)
    for column in reversed(range(width)):
        higher = rest // 10
        text[:, column] = (rest - 10 * higher + ord("0")) * (rest >= (column < width - 1))  # NUL for a leading zero
        rest = higher
    text[ids == _LINE_END, -1] = ord("\n")
    return text.tobytes().translate(None, b"\0").decode()


def write_npy(batches: Iterable[Batch], path: PathLike) -> int:
    """Write all the IDs as one array of int32, without holding them. Returns how many there were."""
    count = 0
    with replacing(path) as draft, draft.open("wb") as file:
        _write_header(file, count)
        for batch in batches:
            file.write(batch.ids.astype("<i4", copy=False).data)
            count += len(batch.ids)
        file.seek(0)
        _write_header(file, count)  # NumPy leaves room in it for a longer shape
    return count


def _write_header(file: io.BufferedWriter, count: int) -> None:
    np.lib.format.write_array_header_1_0(file, {"descr": "<i4", "fortran_order": False, "shape": (count,)})


def read_ids(source: Source) -> Iterator[Iterable[int]]:
    """Blocks of IDs, from whatever `wordkin bpe encode` writes."""
    return _from_npy(source) if source.kind == ".npy" else parse_ids(read_blocks(source), str(source))


def parse_ids(blocks: Iterable[str], name: str) -> Iterator[Iterable[int]]:
    blocks = iter(blocks)
    first = next(blocks, "")
    parse = _from_json if re.match(r"[\s\[]*\{", first) else _from_numbers
    return parse(filter(None, itertools.chain([first], blocks)), name)


def _from_numbers(blocks: Iterable[str], name: str) -> Iterator[Iterable[int]]:
    unfinished, line = "", 1
    for block in itertools.chain(blocks, [" "]):
        text = unfinished + block.translate(_SEPARATORS)
        whole = text.rstrip(string.digits)
        unfinished = text[len(whole) :]
        is_plain = text.isascii() and not text.translate(_PLAIN)
        if (not is_plain or _ELEVEN_DIGITS in text.translate(_AS_ZEROS)) and (wrong := _NOT_AN_ID.search(text)):
            line += text.count("\n", 0, wrong.start())
            raise WordkinError(
                f"{name}, line {line}: {wrong[0]!r} is not a token ID. Give whole numbers, as in 15496 995, or a file."
            )
        line += text.count("\n")
        if whole.strip():
            yield np.fromstring(whole if is_plain else " ".join(whole.split()), np.int64, sep=" ")


def _from_json(blocks: Iterable[str], name: str) -> Iterator[Iterable[int]]:
    longest = int(min(installed_memory() / _BYTES_FOR_JSON, sys.maxsize))
    for line, record in json_records(name, iter(blocks), longest):
        ids = record.get("ids") if isinstance(record, dict) else None
        if not isinstance(ids, list) or not set(map(type, ids)) <= {int}:
            raise WordkinError(f'{name}, line {line}: expected JSON such as {{"ids": [15496, 995]}}.')
        yield ids


def _from_npy(source: Source) -> Iterator[Iterable[int]]:
    with open_bytes(source) as file:
        try:
            is_first_version = np.lib.format.read_magic(file) == (1, 0)
            shape, by_column, dtype = np.lib.format.read_array_header_1_0(file)
        except Exception as error:  # NumPy's header parser raises many kinds
            raise WordkinError(f"{source} is not a NumPy array. Write it again with numpy.save.") from error
        if not is_first_version or by_column or dtype.kind not in "iu":
            raise WordkinError(f"{source} must hold whole numbers in row order, and has {dtype}. Convert it.")
        for left in range(int(np.prod(shape)), 0, -_BLOCK):
            data = file.read(size := min(left, _BLOCK) * dtype.itemsize)
            if len(data) < size:
                raise WordkinError(f"{source} is cut off. Write it again.")
            yield np.frombuffer(data, dtype)
