"""The first pass over a corpus: from a stream of text or token lists to blocks of piece numbers."""

import functools
import itertools
import numbers
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError
from wordkin.parallel import in_background
from wordkin.text.decoding import BLOCK, bounded_lines, utf8
from wordkin.text.lexicon import Bytes, Counted, Lexicon, padded
from wordkin.text.reading import Item, Reading
from wordkin.text.scanner import TOKEN_GAP, TOKENS_END, cut, roles_for
from wordkin.text.splitting import Splitter

LONGEST_WORD = 1 << 24  # bytes
_PARCEL = 1 << 24  # characters for another machine; the more, the fewer different pieces to merge for each token
_MIXED = "The corpus mixes strings with token lists. Give every line in the same form."

Spread = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]
"""Like `map`, on other machines."""


def number_pieces(
    items: Iterator[Item], reading: Reading, lexicon: Lexicon, spread: Spread | None = None
) -> tuple[Splitter, Iterator[NDArray[np.int32]]]:
    """How the text is split, and its pieces' numbers in `lexicon`. The empty piece is a line end."""
    scan = _scan if spread is None else functools.partial(_scan_elsewhere, spread)
    first = next(items, "")
    items = itertools.chain([first], items)
    if not isinstance(first, str):
        return Splitter("whitespace"), scan(_token_blocks(items), "tokens", False, lexicon)
    if callable(reading.split):
        splitter = Splitter("custom", reading.keep_case)
        lines = _split_lines(bounded_lines(_text_blocks(items)), reading.split, splitter)
        return splitter, scan(_token_blocks(lines), "tokens", False, lexicon)
    splitter = Splitter("words", reading.keep_case) if reading.split == "words" else Splitter("whitespace")
    lower = reading.split == "words" and not reading.keep_case
    return splitter, scan(_text_blocks(items), reading.split, lower, lexicon)


def _scan(blocks: Iterable[str], split: str, lower: bool, lexicon: Lexicon) -> Iterator[NDArray[np.int32]]:
    """Python reads and decodes the next block while a second thread, free of the GIL, numbers this one."""
    unfinished = b""

    def number(block: bytes) -> NDArray[np.int32]:
        nonlocal unfinished
        block = unfinished + block
        data, edges, unfinished = _finished_pieces(block, split, lower)
        if len(unfinished) > LONGEST_WORD:
            raise WordkinError(
                f"A word that starts {unfinished[:30]!r} is over {LONGEST_WORD:,} bytes long. Remove embedded data."
            )
        return lexicon.add(data, edges)

    encoded = map(utf8, blocks)
    yield number(next(encoded, b""))  # compile here, where Ctrl-C is heard
    yield from in_background(number, encoded, 1)


def _finished_pieces(block: bytes, split: str, lower: bool) -> tuple[Bytes, NDArray[np.int32], bytes]:
    """What a lexicon takes, and the last piece if the next block may go on with it."""
    data, edges = padded(block), np.empty(2 * len(block) + 2, np.int32)
    count = cut(data, len(block), roles_for(split), lower, edges)
    return data, edges[: count - count % 2], block[edges[count - 1] :] if count % 2 else b""


def _scan_elsewhere(
    spread: Spread, blocks: Iterable[str], split: str, lower: bool, lexicon: Lexicon
) -> Iterator[NDArray[np.int32]]:
    """Each parcel is counted in a lexicon of its own. Merged in order, these give the numbers that `_scan` does."""
    for counted, local in spread(functools.partial(_count_parcel, split, lower), _parcels(blocks, split)):
        yield lexicon.absorb(counted).take(local)


def _parcels(blocks: Iterable[str], split: str) -> Iterator[list[str]]:
    """Runs of blocks that no piece reaches across."""
    parcel, size, gap = [], 0, TOKEN_GAP if split == "tokens" else " "
    for block in blocks:
        parcel.append(block)
        size += len(block)
        if size >= _PARCEL:
            unfinished = _finished_pieces(utf8(block), split, False)[2].decode()
            if len(unfinished) < len(block) or size > _PARCEL + 2 * LONGEST_WORD:  # which `_scan` then refuses
                yield [*parcel[:-1], block.removesuffix(unfinished) + gap]
                parcel, size = [unfinished], 0
    yield parcel


def _count_parcel(split: str, lower: bool, blocks: list[str]) -> tuple[Counted, NDArray[np.int32]]:
    lexicon = Lexicon()
    local = np.concatenate(list(_scan(blocks, split, lower, lexicon)))
    return lexicon.counted(), local


def _joined(parts: Iterable[str]) -> Iterator[str]:
    """Short parts gathered, and long ones divided, into blocks of about the same size."""
    batch, size = [], 0
    for part in parts:
        batch.append(part)
        size += len(part)
        if size >= BLOCK:
            text, batch, size = "".join(batch), [], 0
            yield from (text[start : start + 4 * BLOCK] for start in range(0, len(text), 4 * BLOCK))
    yield "".join(batch)


def _text_blocks(items: Iterable[Item]) -> Iterator[str]:
    def checked(item: Item) -> str:
        if not isinstance(item, str):
            raise WordkinError(_MIXED)
        return item

    return _joined(map(checked, items))


def _token_blocks(items: Iterable[Item]) -> Iterator[str]:
    def line(tokens: Item) -> str:
        if isinstance(tokens, str):
            raise WordkinError(_MIXED)
        try:
            text = TOKEN_GAP.join(tokens)
        except TypeError:
            text = TOKEN_GAP.join(map(_token_text, tokens))
        if TOKENS_END in text or text.count(TOKEN_GAP) > max(len(tokens) - 1, 0):
            raise WordkinError(f"A token in {tokens[:10]!r} holds the control character U+0000 or U+0001. Remove it.")
        return text + TOKENS_END

    return _joined(map(line, items))


def _token_text(token: Any) -> str:
    if not isinstance(token, str | numbers.Integral):
        raise WordkinError(f"The token {token!r:.60} is a {type(token).__name__}. Tokens are strings or whole numbers.")
    return str(token)


def _split_lines(lines: Iterable[str], split: Callable[[str], Iterable[str]], splitter: Splitter) -> Iterator[Item]:
    for line in lines:
        tokens = split(line)
        if isinstance(tokens, str) or not isinstance(tokens, Iterable):
            raise WordkinError(
                f"The split function returned a {type(tokens).__name__}. It must return a list of tokens."
            )
        yield [splitter.normalise(token) for token in map(_token_text, tokens) if not token.isspace()]
