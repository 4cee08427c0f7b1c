"""Encoding files exactly as they are, in bounded memory."""

import itertools
from collections.abc import Iterable, Iterator

from wordkin.bpe.batch import GROUP, Batch, gathered
from wordkin.bpe.tokenizer import Tokenizer
from wordkin.text.decoding import bounded_lines, read_blocks
from wordkin.text.paths import Source
from wordkin.text.reading import Reading


def read_exactly(sources: Iterable[Source], encoding: str, by_line: bool) -> Iterator[Iterable[str]]:
    """Each file's blocks or lines, with nothing changed, added or left out."""
    encoding = Reading(encoding=encoding).encoding  # checks the name
    files = ((read_blocks(source, encoding, keep_all=True), source) for source in sources)
    return (lines_with_ends(blocks, source) if by_line else blocks for blocks, source in files)


def lines_with_ends(blocks: Iterable[str], source: Source | None = None) -> Iterator[str]:
    lines = bounded_lines(itertools.chain(blocks, ["\n"]), source)
    previous = next(lines)
    for line in lines:
        yield previous + "\n"
        previous = line
    if previous:
        yield previous


def encode_text(
    tokenizer: Tokenizer, parts: Iterable[str], by_line: bool, allow_special: bool, threads: int | None
) -> Iterator[Batch]:
    if not by_line:
        return tokenizer.encode_stream(parts, allow_special=allow_special, threads=threads)
    runs = gathered(parts, 32 * GROUP)
    return (tokenizer.encode_many(run, allow_special=allow_special, threads=threads) for run in runs)
