"""From text to a tokenizer."""

import itertools
import numbers
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from wordkin.bpe.alphabet import ALPHABET, BYTES, spell
from wordkin.bpe.batch import GROUP, gathered
from wordkin.bpe.bytelevel import MOST_TOKENS
from wordkin.bpe.document import HISTORY, UNKNOWN, describe
from wordkin.bpe.files import from_document
from wordkin.bpe.patterns import check_pattern, in_blocks, special_finder, stretches
from wordkin.bpe.tokenizer import Tokenizer, check_text
from wordkin.errors import WordkinError, counted, note
from wordkin.machine import usable_threads
from wordkin.progress import Progress, Reporter, silent
from wordkin.text.reading import Reading, Text, read_items

LEVELS = ("byte", "character")


def train(
    text: Text,
    vocab_size: int = 32_000,
    *,
    level: str = "byte",
    pattern: str = "default",
    special_tokens: Iterable[str] = (),
    allow_special: bool = False,
    min_count: int = 1,
    field: str | None = None,
    encoding: str = "utf-8",
    threads: int | None = None,
    progress: Reporter = silent,
) -> Tokenizer:
    """Learn merges until there are `vocab_size` tokens, counting the alphabet and the special tokens.

    `text` is whatever `wordkin.train` takes. The result depends neither on `threads` nor on the order of the texts.
    With `allow_special`, a special token in the text ends a word and is not learned from.
    """
    check_pattern(pattern)
    specials = _checked_specials(special_tokens, level)
    _check_number("vocab-size", vocab_size, 256 + len(specials) if level == "byte" else 2, MOST_TOKENS)
    _check_number("min-count", min_count, 1, 10**12)
    texts = _texts(text, Reading(field=field, encoding=encoding), specials if allow_special else ())

    from wordkin.bpe.kernels.counting import count_words
    from wordkin.bpe.kernels.learning import learn
    from wordkin.simd.jit import announce_compiling

    with announce_compiling(progress):
        data, bounds, counts = count_words(gathered(texts, GROUP), pattern, usable_threads(threads), progress)
        if not len(counts):
            raise WordkinError("The corpus holds no text. Check that it is the right file, and that it is not empty.")
        tokens, symbols, bounds = _as_bytes(data, bounds) if level == "byte" else _as_characters(data, bounds)
        _check_number("vocab-size", vocab_size, len(tokens) + len(specials), MOST_TOKENS)
        wanted = int(vocab_size) - len(tokens) - len(specials)
        merges, merge_counts, lengths = [], [], [int(np.diff(bounds) @ counts)]
        for block in learn(symbols, bounds, counts, len(tokens), wanted, min_count):
            for left, right, count, saved in zip(*block.T.tolist(), strict=True):
                merges.append((tokens[left], tokens[right]))
                tokens.append(tokens[left] + tokens[right])
                merge_counts.append(count)
                lengths.append(lengths[-1] - saved)
            progress(Progress("merging", len(merges), wanted, "merges"))
    _check_distinct(specials, tokens, level)
    if len(merges) < wanted:
        reason = "every word is one token" if min_count == 1 else f"no other pair occurs {min_count:,} times"
        note(f"Stopped at {counted(len(tokens) + len(specials), 'token')} of the {vocab_size:,} asked for: {reason}.")
    vocab = {token: number for number, token in enumerate([*tokens, *specials])}
    document = describe(vocab, merges, pattern, specials, level == "byte")
    document["model"][HISTORY] = {"counts": merge_counts, "lengths": lengths}
    return from_document(document)


def _texts(text: Text, reading: Reading, specials: Sequence[str]) -> Iterator[str]:
    """The corpus in parts that no word reaches across."""

    def blocks() -> Iterator[str]:
        for item in read_items(text, reading, verbatim=True):
            if isinstance(item, str):
                yield from in_blocks(item) if len(item) > 4 * GROUP else [item]
            else:
                yield from (" ".join(map(str, item)), "")

    for is_text, document in itertools.groupby(blocks(), bool):
        for stretch in stretches(document, specials) if is_text else ():
            yield from special_finder(tuple(specials)).split(stretch)[::2] if specials else [stretch]


_Symbols = tuple[list[str], NDArray[np.int32], NDArray[np.int64]]
"""The alphabet, the words' symbols as indexes into it, and the words' bounds among those."""


def _as_bytes(data: NDArray[np.uint8], bounds: NDArray[np.int64]) -> _Symbols:
    ids = bytes.maketrans(BYTES, bytes(range(256)))
    return list(ALPHABET), np.frombuffer(data.tobytes().translate(ids), np.uint8).astype(np.int32), bounds


def _as_characters(data: NDArray[np.uint8], bounds: NDArray[np.int64]) -> _Symbols:
    codes = np.frombuffer(data.tobytes().decode().encode("utf-32-le"), "<u4")
    is_used = np.bincount(codes) > 0
    characters_before = np.append(0, (data & 0xC0 != 0x80).cumsum())
    return (
        list(map(chr, np.flatnonzero(is_used))),
        (is_used.cumsum(dtype=np.int32) - 1)[codes],
        characters_before[bounds],
    )


def _checked_specials(special_tokens: Iterable[str], level: str) -> list[str]:
    if level not in LEVELS:
        raise WordkinError(f"--level must be one of {', '.join(LEVELS)}, not {level!r}.")
    specials = [special_tokens] if isinstance(special_tokens, str) else list(special_tokens)
    for token in specials:
        if not isinstance(token, str) or not token:
            raise WordkinError(f"A special token must be some text, such as <|endoftext|>, not {token!r}.")
        check_text(token)
    return list(dict.fromkeys(specials + [UNKNOWN] * (level == "character")))


def _check_distinct(specials: list[str], tokens: list[str], level: str) -> None:
    learned = set(tokens) if specials else ()
    for token in specials:
        if token in learned or (level == "byte" and spell(token.encode()) in learned):
            raise WordkinError(f"The special token {token!r} is an ordinary token too. Write it as in <|{token}|>.")


def _check_number(option: str, value: object, least: int, most: int) -> None:
    if not isinstance(value, numbers.Integral) or not least <= int(value) <= most:
        reason = " The alphabet and the special tokens count towards it." if option == "vocab-size" else ""
        raise WordkinError(f"--{option} must be a whole number from {least:,} to {most:,}, not {value!r}.{reason}")
