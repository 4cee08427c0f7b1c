"""Binary records that are a word, a byte that ends it, and a fixed number of bytes."""

import io
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

_LONGEST_WORD = 1 << 16


class CutOffError(Exception):
    def __init__(self, word: bytes, offset: int) -> None:
        self.word, self.offset = word, offset


def read_records(
    file: io.BufferedReader, end: bytes, size: int, most: int | None
) -> Iterator[tuple[bytes, NDArray[np.uint8]]]:
    """Batches of words, joined with their ends, and their bytes with shape (words, size). Nothing more is read."""
    record = re.compile(rb"([^%b]*%b).{%d}|.+" % (re.escape(end), re.escape(end), size), re.DOTALL)
    offset = 0
    while most != 0 and (data := file.peek()):
        words = list(filter(None, record.findall(data)))[:most]
        if words:
            file.read(sum(map(len, words)) + size * len(words))
        else:  # this record runs past the buffer
            words = [_read_word(file, end)]
            data = words[0] + file.read(size)
            if not data.strip(b"\r\n"):
                return
            if not words[0].endswith(end) or len(data) < len(words[0]) + size:
                raise CutOffError(words[0].removesuffix(end), offset)
        ends = np.cumsum(np.fromiter(map(len, words), np.intp, len(words)) + size)
        windows: NDArray[Any] = np.ndarray(len(data) - size + 1, f"V{size}", data, strides=(1,))
        yield b"".join(words), windows[ends - size].view(np.uint8).reshape(-1, size)
        offset += int(ends[-1])
        most = None if most is None else most - len(words)


def _read_word(file: io.BufferedReader, end: bytes) -> bytes:
    word = bytearray()
    while not word.endswith(end) and len(word) < _LONGEST_WORD and (byte := file.read(1)):
        word += byte
    return bytes(word)
