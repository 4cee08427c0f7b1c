"""The split patterns as a scanner over UTF-8 bytes."""

import functools
import sys
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.bpe.kernels.masks import WINDOW, bytes_between
from wordkin.bpe.patterns import NEWER
from wordkin.simd.jit import inline, kernel, part
from wordkin.simd.memory import lowest_bit
from wordkin.text.decoding import utf8
from wordkin.text.lexicon import Bytes, Lexicon, padded
from wordkin.text.scanner import Roles, assign_roles, character_at

TEXT_END = 0xFF  # follows each text, as a word of its own; UTF-8 never uses it

_OTHER, _LETTER, _MARK, _NUMBER, _SPACE, _NEWLINE, _END = (1 << bit for bit in range(7))
_STYLES = {"default": 0, "gpt2": 1, "cl100k": 2}
_DEFAULT, _, _CL100K = _STYLES.values()


class Pattern(NamedTuple):
    kinds: Roles
    style: int


def compiled_pattern(name: str) -> Pattern:
    return Pattern(_kinds(), _STYLES[name])


def join_texts(texts: Iterable[str]) -> bytes:
    try:
        return bytes([TEXT_END]).join([*map(str.encode, texts), b""])
    except UnicodeEncodeError as error:
        return utf8(error.object)  # raises, with the place and the remedy


def number_words(block: bytes, pattern: str, lexicon: Lexicon) -> NDArray[np.int32]:
    """Split joined texts, count their words in `lexicon`, and return the words' numbers there."""
    data, edges = padded(block, WINDOW), np.empty(2 * len(block) + 1, np.int32)
    return lexicon.add(data, edges[: _cut(data, len(block), compiled_pattern(pattern), edges)])


@functools.cache
def _kinds() -> Roles:
    kinds = np.full(sys.maxunicode + 1, _OTHER, np.uint8)
    rules = [(r"\p{L}", _LETTER), (r"\p{N}", _NUMBER), (r"\p{M}", _MARK), (r"\s", _SPACE)]
    assign_roles(kinds, rules)
    for first, last in NEWER:
        kinds[first : last + 1] = _OTHER
    kinds[[0x200C, 0x200D]], kinds[[ord("\r"), ord("\n")]] = _MARK, _NEWLINE
    return kinds


@kernel
def _cut(data: Bytes, size: int, pattern: Pattern, edges: NDArray[np.int32]) -> int:
    return cut(data, size, pattern, edges)


@part
def cut(data: Bytes, size: int, pattern: Pattern, edges: NDArray[np.int32]) -> int:
    """Write each word's start and end to `edges`, and return how many numbers that took."""
    kinds, style = pattern
    in_words = _LETTER | _MARK if style == _DEFAULT else _LETTER
    at = count = edges[0] = 0
    while at < size:
        ends, window = _plain_ends(data, at, style == _CL100K), at
        if not ends:
            at = _word_end(data, at, kinds, in_words, style == _CL100K)
            edges[np.uint64(count + 1)] = edges[np.uint64(count + 2)] = at
            count += 2
        while ends:
            at = window + lowest_bit(np.uint64(ends))
            edges[np.uint64(count + 1)] = edges[np.uint64(count + 2)] = at
            count += 2
            ends &= ends - 1
    return count


@inline
def _plain_ends(data: Bytes, at: int, cl100k: bool) -> int:
    """A bit for each place where a word ends, from the word at `at` up to the first byte that needs the full rules."""
    letters = bytes_between(data, at, 65, 90) | bytes_between(data, at, 97, 122)
    digits, spaces = bytes_between(data, at, 48, 57), bytes_between(data, at, 32, 32)
    white = spaces | bytes_between(data, at, 9, 13)
    hard = ~(letters | spaces) if cl100k else bytes_between(data, at, 128, 255) | bytes_between(data, at, 39, 39)
    hard |= -1 << (WINDOW - 1)
    changes = (letters ^ letters << 1) | (digits ^ digits << 1) | (white ^ white << 1)
    after_a_space = spaces << 1 & ~white
    last_white = white & ~(white >> 1) & ~(hard >> 1)
    before_hard = (hard & -hard) - 1
    return (changes & ~after_a_space | last_white) & before_hard & ~1  # type: ignore[no-any-return]


@inline
def _kind_at(data: Bytes, at: int, kinds: Roles) -> tuple[int, int]:
    if data[np.uint64(at)] == TEXT_END:
        return _END, 1
    code, length = character_at(data, at)
    return np.int64(kinds[np.uint64(code)]), length  # type: ignore[return-value]


@part
def _skip(data: Bytes, at: int, kinds: Roles, wanted: int) -> int:
    while True:
        kind, length = _kind_at(data, at, kinds)
        if not kind & wanted:
            return at
        at += length


@inline
def _word_end(data: Bytes, at: int, kinds: Roles, in_words: int, cl100k: bool) -> int:
    """Where the word that starts at `at` ends."""
    if data[at] == TEXT_END:
        return at + 1
    ending = _contraction(data[at + 1], data[at + 2], cl100k) if data[at] == 39 else 0
    if ending:
        return at + 1 + ending
    body = at + (data[at] == 32)
    kind, length = _kind_at(data, body, kinds)
    if kind == _LETTER:
        return _skip(data, body, kinds, in_words)
    if cl100k and body == at:
        if kind == _NUMBER:
            for _ in range(3):
                kind, length = _kind_at(data, at, kinds)
                at += length * (kind == _NUMBER)
            return at
        if kind != _NEWLINE and _kind_at(data, at + length, kinds)[0] == _LETTER:
            return _skip(data, at + length, kinds, in_words)
    if kind == _NUMBER and not cl100k:
        return _skip(data, body, kinds, kind)
    if kind & (_OTHER | _MARK):
        end = _skip(data, body, kinds, np.int64(_OTHER | _MARK))  # type: ignore[arg-type]
        return _skip(data, end, kinds, np.int64(_NEWLINE)) if cl100k else end  # type: ignore[arg-type]
    return _spaces_end(data, at, kinds, cl100k)


@inline
def _contraction(first: int, second: int, any_case: bool) -> int:
    """How many bytes after an apostrophe spell s, t, m, d, ll, re or ve."""
    if any_case:
        if first == 0xC5 and second == 0xBF:  # the long s
            return 2
        first, second = first | 32, second | 32
    if first == 115 or first == 116 or first == 109 or first == 100:
        return 1
    return 2 * ((first == 108 and second == 108) or ((first == 114 or first == 118) and second == 101))


@inline
def _spaces_end(data: Bytes, start: int, kinds: Roles, cl100k: bool) -> int:
    at = last = line_start = start
    kind, length = _kind_at(data, at, kinds)
    while kind & (_SPACE | _NEWLINE):
        last, at = at, at + length
        if kind == _NEWLINE:
            line_start = at
        kind, length = _kind_at(data, at, kinds)
    if kind == _END or last == start:
        return at
    return line_start if cl100k and line_start > start else last
