"""From counted pieces to counted words, most frequent first."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from wordkin.errors import WordkinError, counted, note
from wordkin.text.lexicon import Lexicon
from wordkin.text.splitting import UNSPACED, Splitter

LINE_END, DROPPED, SEVERAL = -1, -2, -3
_CHECKED_WORDS = 2000


class Translation(NamedTuple):
    """What each piece becomes in the corpus."""

    ids: NDArray[np.int32]
    """A word's ID, LINE_END or DROPPED; or SEVERAL - i, for the IDs parts[bounds[i] : bounds[i + 1]]."""
    bounds: NDArray[np.int64]
    parts: NDArray[np.int32]


@dataclass(frozen=True)
class Vocabulary:
    words: list[str]
    counts: NDArray[np.int64]
    translation: Translation
    tokens_read: int
    words_read: int


def build_vocabulary(lexicon: Lexicon, splitter: Splitter, min_count: int) -> Vocabulary:
    counts = lexicon.counts.copy()
    rough = _rough_pieces(lexicon) if splitter.split == "words" else np.zeros(0, np.int64)
    split = splitter.words_and_line_ends(b"\n".join([*lexicon.pieces(rough), b""]).decode())
    sizes = np.diff([-1, *(i for i, word in enumerate(split) if word == "\n")]) - 1
    parts = lexicon.add_all([word.encode() for word in split if word != "\n"])
    counts = np.append(counts, np.zeros(len(lexicon) - len(counts), np.int64))
    rough_counts, counts[rough] = counts[rough], 0
    np.add.at(counts, parts, np.repeat(rough_counts, sizes))
    is_line_end = np.diff(lexicon.offsets) == 0
    counts[is_line_end] = 0

    if counts.any():
        _check_splitting(lexicon, counts, splitter)
    kept = frequent_enough(counts, min_count)
    words, kept = by_frequency([piece.decode() for piece in lexicon.pieces(kept)], kept, counts)
    ids = np.where(is_line_end, LINE_END, DROPPED).astype(np.int32)
    ids[kept] = np.arange(len(kept))
    part_ids = ids[parts]
    ids[rough] = SEVERAL - np.arange(len(rough))
    translation = Translation(ids, np.append(0, sizes.cumsum()), part_ids)
    return Vocabulary(words, counts[kept], translation, int(counts.sum()), int(np.count_nonzero(counts)))


def by_frequency(
    words: list[str], numbers: NDArray[np.int64], counts: NDArray[np.int64]
) -> tuple[list[str], NDArray[np.int64]]:
    """Words and their numbers, most frequent first. Ties go by code point, so hashing and position play no part."""
    by_spelling = np.array(sorted(range(len(words)), key=words.__getitem__))
    order = by_spelling[np.argsort(-counts[numbers[by_spelling]], kind="stable")]
    return [words[i] for i in order.tolist()], numbers[order]


def frequent_enough(counts: NDArray[np.int64], min_count: int) -> NDArray[np.int64]:
    """Which words to keep. Refuses a corpus that leaves nothing to train."""
    if not counts.any():
        raise WordkinError("The corpus holds no words. Check that it is the right file, and that it is not empty.")
    kept = np.flatnonzero(counts >= min_count)
    if len(kept) < 2:
        raise WordkinError(
            f"Training needs two words seen at least {counted(min_count, 'time')}, and the corpus has {len(kept)} "
            f"among its {counted(int(counts.sum()), 'token')}. Lower --min-count, or give more text."
        )
    return kept


def _rough_pieces(lexicon: Lexicon) -> NDArray[np.int64]:
    """The pieces that are not just ASCII letters and digits, and so may not be words as they stand."""
    is_rough = np.array([byte > 127 or not chr(byte).isalnum() for byte in range(256)])
    return np.unique(np.searchsorted(lexicon.offsets, np.flatnonzero(is_rough[lexicon.text]), side="right") - 1)


def _check_splitting(lexicon: Lexicon, counts: NDArray[np.int64], splitter: Splitter) -> None:
    """Say so when tokens are not words, judging by those found at even steps through the counts."""
    steps = (np.arange(_CHECKED_WORDS) + 0.5) / _CHECKED_WORDS * counts.sum()
    sample = [piece.decode() for piece in lexicon.pieces(np.searchsorted(counts.cumsum(), steps))]
    if splitter.split == "words":
        pattern, least = UNSPACED, 0.02
        message = (
            "{share:.0%} of the tokens are single characters, such as {example!r}, from a script with no spaces "
            "between words. For whole words, segment the text first and pass --split whitespace, or pass "
            "split=function in Python."
        )
    else:
        pattern, least = rf"\S\s+\S|(?:{UNSPACED}\p{{M}}*){{12}}|{UNSPACED}[，。、！？]{UNSPACED}", 0.3
        message = (
            "{share:.0%} of the tokens look like whole phrases or sentences, such as {example!r:.60}. They are taken "
            "as they are. To have them split, pass plain strings and leave --split at words."
        )
    matches = list(filter(regex.compile(pattern, regex.V1).search, sample))
    if len(matches) >= least * len(sample):
        note(message.format(share=len(matches) / len(sample), example=matches[0]))
