"""Encoding files exactly as they are, in bounded memory."""

import itertools
from collections.abc import Iterable, Iterator

from wordkin.bpe.batch import GROUP, Batch, gathered
from wordkin.bpe.tokenizer import Tokenizer
from wordkin.text.decoding import lines_of, read_blocks
from wordkin.text.paths import Source
from wordkin.text.reading import Reading


def read_exactly(sources: Iterable[Source], encoding: str) -> Iterator[Iterable[str]]:
    """Each file's blocks, with nothing changed, added or left out."""
    encoding = Reading(encoding=encoding).encoding  # checks the name
    return (read_blocks(source, encoding, keep_all=True) for source in sources)


def lines_with_ends(blocks: Iterable[str]) -> Iterator[str]:
    lines = lines_of(itertools.chain(blocks, ["\n"]))
    previous = next(lines)
    for line in lines:
        yield previous + "\n"
        previous = line
    if previous:
        yield previous


def encode_text(
    tokenizer: Tokenizer, blocks: Iterable[str], by_line: bool, allow_special: bool, threads: int | None
) -> Iterator[Batch]:
    if not by_line:
        return tokenizer.encode_stream(blocks, allow_special=allow_special, threads=threads)
    runs = gathered(lines_with_ends(blocks), 32 * GROUP)
    return (tokenizer.encode_many(run, allow_special=allow_special, threads=threads) for run in runs)
