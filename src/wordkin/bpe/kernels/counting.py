"""Reduces a corpus to its different words and their counts."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from wordkin.bpe.kernels.scanner import TEXT_END, join_texts, number_words
from wordkin.bpe.kernels.workers import in_order
from wordkin.progress import Progress, Reporter
from wordkin.text.lexicon import Bytes, Lexicon, require_room


def count_words(
    runs: Iterable[Sequence[str]], pattern: str, threads: int, report: Reporter
) -> tuple[Bytes, NDArray[np.int64], NDArray[np.int64]]:
    """The words' bytes end to end, their bounds there, and their counts. Their order depends on the threads."""

    def count(lexicon: Lexicon, texts: Sequence[str]) -> int:
        return len(number_words(join_texts(texts), pattern, lexicon))

    def new() -> Lexicon:
        made.append(lexicon := Lexicon())
        return lexicon

    made: list[Lexicon] = []
    lexicons: list[Lexicon] = []
    done = 0
    for words in in_order(count, runs, lexicons, new, threads):
        require_room(*made)  # the threads share one memory
        report(Progress("reading", done := done + words))
    made.clear()
    total = lexicons.pop() if lexicons else Lexicon()
    while lexicons:
        total.absorb(lexicons.pop())
    is_word = total.text[total.offsets[:-1]] != TEXT_END
    bounds = np.append(0, np.diff(total.offsets)[is_word].cumsum())
    return total.text[total.text != TEXT_END], bounds, total.counts[is_word]
