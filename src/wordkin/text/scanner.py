"""Cuts UTF-8 bytes into pieces at the speed of memory.

The scanner only cuts where the splitter certainly would. Nearly all pieces repeat, so the splitter's exact
rules then run once for each different piece instead of once for each token.
"""

import functools
import sys
from collections.abc import Sequence

import numpy as np
import regex
from numpy.typing import NDArray

from wordkin.simd.jit import inline, kernel
from wordkin.simd.memory import lowest_bit
from wordkin.text.splitting import IN_WORDS, UNSPACED

Roles = NDArray[np.uint8]
"""What each code point does to a piece."""

GAP, INSIDE, STARTS, LINE_END = 0, 1, 2, 3
TOKEN_GAP, TOKENS_END = "\0", "\1"  # what separates prepared tokens, which may hold spaces and line feeds
_ASSIGNED = (range(0xD800), range(0xE000, 0x40000), range(0xE0000, 0xE0200))


@functools.cache
def roles_for(split: str) -> Roles:
    """`split` is words, whitespace or tokens."""
    roles = np.full(sys.maxunicode + 1, GAP if split == "words" else INSIDE, np.uint8)
    if split == "tokens":
        roles[ord(TOKEN_GAP)], roles[ord(TOKENS_END)] = GAP, LINE_END
        return roles
    rules = [(IN_WORDS, INSIDE), (UNSPACED, STARTS)] if split == "words" else [(r"[\s\x1c-\x1f]", GAP)]
    assign_roles(roles, rules)
    roles[ord("\n")] = roles[ord("\r")] = LINE_END
    return roles


def assign_roles(roles: Roles, rules: Sequence[tuple[str, int]]) -> None:
    """Give each character the role of the last character class that holds it."""
    for codes in _ASSIGNED:
        characters = np.arange(codes.start, codes.stop, dtype="<u4").tobytes().decode("utf-32-le")
        for pattern, role in rules:
            for run in regex.finditer(pattern + "+", characters, regex.V1):
                roles[codes.start + run.start() : codes.start + run.end()] = role


@inline
def character_at(data: NDArray[np.uint8], at: int) -> tuple[int, int]:
    """The code point that starts at data[at], and its length in bytes."""
    code, length = int(data[np.uint64(at)]), 1
    if code >= 0x80:
        length = 2 + (code >= 0xE0) + (code >= 0xF0)
        code &= 0x7F >> length
        for i in range(at + 1, at + length):
            code = (code << 6) | (data[i] & 0x3F)
    return code, length


@kernel
def cut(data: NDArray[np.uint8], size: int, roles: Roles, lower: bool, edges: NDArray[np.int32]) -> int:
    """Write the start and end of each piece of data[:size] to `edges`, and return how many numbers that took.

    A line end is an empty piece. An odd count means that the last piece runs to the end, and may go on in the
    next block. With `lower`, ASCII letters are lower-cased in place.
    """
    if lower:
        for i in range(size):
            data[i] += np.uint8(np.uint8(data[i] - 65) < 26) << np.uint8(5)
    count, at, inside = np.uint64(0), 0, np.uint64(0)
    while at < size:
        # Plain ASCII, up to 64 bytes at a time: a bit mask finds where words end, which no branch could predict.
        bits, run, most = np.uint64(0), 0, min(size - at, 64)
        while run < most and data[np.uint64(at + run)] < 0x80 and roles[data[np.uint64(at + run)]] <= INSIDE:
            bits |= np.uint64(roles[data[np.uint64(at + run)]]) << np.uint64(run)
            run += 1
        if run:
            flips = (bits ^ ((bits << np.uint64(1)) | inside)) & (~np.uint64(0) >> np.uint64(64 - run))
            while flips:
                edges[count] = at + lowest_bit(flips)
                flips &= flips - np.uint64(1)
                count += np.uint64(1)
            at, inside = at + run, bits >> np.uint64(run - 1)
            continue
        code, length = character_at(data, at)
        role = np.uint64(roles[np.uint64(code)])
        edges[count] = at
        if role <= INSIDE:
            count += role ^ inside
            inside = role
        else:
            count += inside
            edges[count] = edges[count + np.uint64(1)] = at
            inside = np.uint64(role == STARTS)
            count += np.uint64(2) - inside
        at += length
    return np.int64(count)  # type: ignore[return-value]
