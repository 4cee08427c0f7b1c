"""Bytes as visible characters: GPT-2's spelling, which tokenizer files use, and ours for people."""

import re

import numpy as np
from numpy.typing import NDArray

_VISIBLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_HIDDEN = [byte for byte in range(256) if byte not in _VISIBLE]

BYTES = bytes(_VISIBLE + _HIDDEN)
"""The byte of each of the first 256 IDs."""
ALPHABET = "".join(map(chr, [*_VISIBLE, *range(256, 256 + len(_HIDDEN))]))
"""The character that stands for each of those."""

_TO_CHARACTERS = dict(zip(BYTES, ALPHABET, strict=True))
_TO_BYTES = dict(zip(map(ord, ALPHABET), BYTES, strict=True))
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
is_spelled = re.compile(f"[{re.escape(ALPHABET)}]*").fullmatch


def spell(data: bytes) -> str:
    return data.decode("latin-1").translate(_TO_CHARACTERS)


def unspell(token: str) -> bytes:
    return token.translate(_TO_BYTES).encode("latin-1")


def unspell_long(tokens: str) -> NDArray[np.uint8]:
    """Like `unspell`, and ten times as fast on a whole vocabulary."""
    table = np.zeros(max(_TO_BYTES) + 1, np.uint8)
    table[list(_TO_BYTES)] = list(BYTES)
    return table.take(np.frombuffer(tokens.encode("utf-16-le"), "<u2"))


def readable(data: bytes) -> str:
    """The text, with each byte that is no whole character written as <C3>."""
    return _STRAY_BYTE.sub(lambda stray: f"<{ord(stray[0]) - 0xDC00:02X}>", data.decode("utf-8", "surrogateescape"))
