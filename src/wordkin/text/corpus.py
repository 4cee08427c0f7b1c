"""The corpus as 32-bit IDs in a memory-mapped temporary file, so that epochs never touch strings."""

import hashlib
import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError, listed
from wordkin.progress import Progress, Reporter, silent
from wordkin.scratch import Mapped, Scratch
from wordkin.simd.jit import kernel
from wordkin.text.account import Account
from wordkin.text.forecast import foresee_reading
from wordkin.text.kept import Kept, KeptFile
from wordkin.text.lexicon import Lexicon
from wordkin.text.outline import Lines, Outline
from wordkin.text.pieces import Spread, number_pieces
from wordkin.text.reading import Reading, Text, files_of, read_items
from wordkin.text.splitting import Splitter
from wordkin.text.vocabulary import (
    DROPPED,
    LINE_END,
    SEVERAL,
    Translation,
    Vocabulary,
    build_vocabulary,
    by_frequency,
    frequent_enough,
)

_BLOCK = 1 << 18  # IDs
_LINE_LENGTH, _LONGEST_LINE, _LINES, _WRITTEN, _LINES_READ, _BLANK_LINES, _SINCE_LINE_END = range(7)


@dataclass(frozen=True)
class Corpus:
    words: list[str]
    counts: NDArray[np.int64]
    mapped: Mapped
    longest_line: int
    splitter: Splitter
    account: Account
    lines: Lines | None = None
    """Known if the text was read with an outline."""

    @property
    def ids(self) -> NDArray[np.int32]:
        """Indexes into `words`. LINE_END follows every line, and no line is empty."""
        return self.mapped.values


def encode(
    text: Text, reading: Reading, min_count: int, report: Reporter = silent, outline: Outline | None = None,
    spread: Spread | None = None,
) -> Corpus:  # fmt: skip
    """Read the text once, and keep the words that occur at least `min_count` times."""
    sources = files_of(text)
    if kept := Kept.among(sources):
        with kept.opened() as file:
            file.reading(reading, exact=True)
            return _reopened(file, min_count, report, outline)
    foresee_reading(sources, reading)
    lexicon = Lexicon()
    splitter, blocks = number_pieces(read_items(sources or text, reading, outline=outline), reading, lexicon, spread)
    return store(blocks, lambda: build_vocabulary(lexicon, splitter, min_count), splitter, report, outline)


def _reopened(file: KeptFile, min_count: int, report: Reporter, outline: Outline | None) -> Corpus:
    """The file has every word, most frequent first, so those to keep are the first few."""
    kept = frequent_enough(file.counts, min_count)
    renumbering, read = _renumbering(len(file.words), kept, kept), (int(file.counts.sum()), len(file.words))

    def blocks() -> Iterator[NDArray[np.int32]]:
        done = 0
        for block in file.ids():
            report(Progress("reading", done := done + len(block), file.size))
            yield block + 1

    vocabulary = Vocabulary(file.words[: len(kept)], file.counts[kept], renumbering, *read)
    return _translated(blocks(), vocabulary, file.splitter, outline and file.lines(outline))


def store(
    blocks: Iterable[NDArray[np.int32]], choose: Callable[[], Vocabulary], splitter: Splitter, report: Reporter,
    source: Outline | Lines | None = None,
) -> Corpus:  # fmt: skip
    """Keep blocks of piece numbers and, once they have all come, translate them as `choose` says.

    `source` tells where the blocks' lines came from: the text's outline, or the lines of an earlier corpus.
    """
    with Scratch("the encoded corpus") as pieces:
        for block in blocks:
            pieces.append(block)
            report(Progress("reading", pieces.size // 4))
        stored = (pieces.read(start, _BLOCK, np.int32) for start in range(0, pieces.size, 4 * _BLOCK))
        return _translated(stored, choose(), splitter, source)


def recount(
    blocks: Iterable[NDArray[np.int32]],
    words: list[str],
    splitter: Splitter,
    min_count: int,
    lines: Lines | None = None,
) -> Corpus:
    """A corpus from indexes into `words` and LINE_END, with the words that occur at least `min_count` times."""
    counts = np.zeros(len(words) + 1, np.int64)

    def counted() -> Iterator[NDArray[np.int32]]:
        for block in blocks:
            np.add.at(counts, block, 1)
            yield block + 1

    def choose() -> Vocabulary:
        kept = frequent_enough(counts[:-1], min_count)
        names, kept = by_frequency([words[i] for i in kept.tolist()], kept, counts)
        read = int(counts[:-1].sum()), int(np.count_nonzero(counts[:-1]))
        return Vocabulary(names, counts[kept], _renumbering(len(words), kept, np.arange(len(kept))), *read)

    return store(counted(), choose, splitter, silent, lines)


def select(corpus: Corpus, words: list[str]) -> Corpus:
    """The corpus with just these words, numbered in this order. Some of them may not occur."""
    ids = dict(zip(corpus.words, itertools.count()))
    old = np.array([ids.get(word, -1) for word in words], np.int64)
    new = np.flatnonzero(old >= 0)
    if not len(new):
        raise WordkinError(f"None of the words of the text ({listed(corpus.words)}) is among those to be trained.")
    counts, renumbering = np.where(old >= 0, corpus.counts[old], 0), _renumbering(len(ids), old[new], new)
    vocabulary = Vocabulary(words, counts, renumbering, corpus.account.tokens_read, corpus.account.words_read)
    blocks = (block + 1 for block in corpus.mapped.blocks(_BLOCK))
    return _translated(blocks, vocabulary, corpus.splitter, corpus.lines)


def _renumbering(words: int, old: NDArray[np.int64], new: NDArray[np.int64]) -> Translation:
    """For IDs that have had one added, so that LINE_END is piece zero."""
    ids = np.full(words + 1, DROPPED, np.int32)
    ids[0], ids[old + 1] = LINE_END, new
    return Translation(ids, np.zeros(1, np.int64), np.zeros(0, np.int32))


def _translated(
    blocks: Iterable[NDArray[np.int32]], vocabulary: Vocabulary, splitter: Splitter, source: Outline | Lines | None
) -> Corpus:
    words, counts, translation = vocabulary.words, vocabulary.counts, vocabulary.translation
    digest, tally = hashlib.sha256("\0".join(words).encode()), np.zeros(_SINCE_LINE_END + 1, np.int64)
    out, marks = np.empty(_BLOCK + len(translation.parts), np.int32), np.empty((_BLOCK, 3), np.int64)
    with Scratch("the encoded corpus") as ids, Scratch("the places of the corpus's lines") as all_marks:
        for block in blocks:
            while len(block):
                used, written, ended = _translate(block, translation, tally, out, marks)
                block = block[used:]
                ids.append(out[:written])
                digest.update(out[:written].data)
                if isinstance(source, Lines):
                    marks[:ended, 1:] = source.marks[marks[:ended, 1], 1:]
                if source is not None:
                    all_marks.append(marks[:ended])
        mapped, lines = ids.mapped(np.int32), None
        if source is not None:
            outline = source.outline if isinstance(source, Lines) else source
            lines = Lines(all_marks.mapped(np.int64).values.reshape(-1, 3), outline)
    tokens, different = (vocabulary.tokens_read, int(counts.sum())), (vocabulary.words_read, len(words))
    account = Account(*tokens, *different, int(tally[_LINES]), digest.hexdigest())
    return Corpus(words, counts, mapped, int(tally[_LONGEST_LINE]), splitter, account, lines)


@kernel
def _translate(
    pieces: NDArray[np.int32], translation: Translation, tally: NDArray[np.int64], out: NDArray[np.int32],
    marks: NDArray[np.int64],
) -> tuple[int, int, int]:  # fmt: skip
    """Write IDs until `out` has a block of them, and each finished line's row of `Lines.marks`.

    Returns how many pieces were used, IDs written and lines finished.
    """
    used, written, ended = 0, 0, 0
    line_start, first_piece = -tally[_LINE_LENGTH], -tally[_SINCE_LINE_END]
    while used < len(pieces) and written < _BLOCK:
        word = translation.ids[np.uint32(pieces[np.uint64(used)])]
        used += 1
        if word >= 0:
            out[np.uint64(written)] = word
            written += 1
        elif word <= SEVERAL:
            for part in translation.parts[translation.bounds[SEVERAL - word] : translation.bounds[SEVERAL - word + 1]]:
                out[written] = part
                written += part >= 0
        elif word == LINE_END:
            if written > line_start:
                tally[_LONGEST_LINE] = max(tally[_LONGEST_LINE], written - line_start)
                out[written] = LINE_END
                written = line_start = written + 1
                marks[ended, 0] = tally[_WRITTEN] + written
                marks[ended, 1], marks[ended, 2] = tally[_LINES_READ], tally[_BLANK_LINES]
                ended += 1
            tally[_LINES_READ] += 1
            tally[_BLANK_LINES] += used == first_piece + 1
            first_piece = used
    tally[_LINE_LENGTH], tally[_SINCE_LINE_END] = written - line_start, used - first_piece
    tally[_LINES] += ended
    tally[_WRITTEN] += written
    return used, written, ended
