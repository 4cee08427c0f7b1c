"""The first pass over a corpus: from a stream of text or token lists to blocks of piece numbers."""

import itertools
import numbers
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError
from wordkin.text.decoding import BLOCK, lines_of, utf8
from wordkin.text.lexicon import Lexicon, padded
from wordkin.text.reading import Item, Reading
from wordkin.text.scanner import TOKEN_GAP, TOKENS_END, cut, roles_for
from wordkin.text.splitting import Splitter

LONGEST_WORD = 1 << 24  # bytes
_MIXED = "The corpus mixes strings with token lists. Give every line in the same form."


def number_pieces(
    items: Iterator[Item], reading: Reading, lexicon: Lexicon
) -> tuple[Splitter, Iterator[NDArray[np.int32]]]:
    """How the text is split, and its pieces' numbers in `lexicon`. The empty piece is a line end."""
    first = next(items, "")
    items = itertools.chain([first], items)
    if not isinstance(first, str):
        return Splitter("whitespace"), _scan(_token_blocks(items), "tokens", False, lexicon)
    if callable(reading.split):
        splitter = Splitter("custom", reading.keep_case)
        lines = _split_lines(lines_of(_text_blocks(items)), reading.split, splitter)
        return splitter, _scan(_token_blocks(lines), "tokens", False, lexicon)
    splitter = Splitter("words", reading.keep_case) if reading.split == "words" else Splitter("whitespace")
    lower = reading.split == "words" and not reading.keep_case
    return splitter, _scan(_text_blocks(items), reading.split, lower, lexicon)


def _scan(blocks: Iterable[str], split: str, lower: bool, lexicon: Lexicon) -> Iterator[NDArray[np.int32]]:
    """Python reads and decodes the next block while a second thread, free of the GIL, numbers this one."""
    unfinished = b""

    def number(block: bytes) -> NDArray[np.int32]:
        nonlocal unfinished
        block = unfinished + block
        data, edges = padded(block), np.empty(2 * len(block) + 2, np.int32)
        count = cut(data, len(block), roles_for(split), lower, edges)
        unfinished = block[edges[count - 1] :] if count % 2 else b""
        if len(unfinished) > LONGEST_WORD:
            raise WordkinError(
                f"A word that starts {unfinished[:30]!r} is over {LONGEST_WORD:,} bytes long. Remove embedded data."
            )
        return lexicon.add(data, edges[: count - count % 2])

    encoded = map(utf8, blocks)
    yield number(next(encoded, b""))  # compile here, where Ctrl-C is heard
    with ThreadPoolExecutor(1) as scanner:
        waiting = []
        for block in encoded:
            waiting.append(scanner.submit(number, block))
            if len(waiting) > 4:
                yield waiting.pop(0).result()
        yield from (job.result() for job in waiting)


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
