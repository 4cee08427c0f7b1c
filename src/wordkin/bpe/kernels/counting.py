"""Reduces a corpus to its different words and their counts."""

import itertools
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from wordkin.bpe.kernels.scanner import TEXT_END, join_texts, number_words
from wordkin.parallel import in_order
from wordkin.progress import Progress, Reporter
from wordkin.text.lexicon import Bytes, Lexicon, require_room


def count_words(
    runs: Iterable[Sequence[str]], pattern: str, threads: int, report: Reporter
) -> tuple[Bytes, NDArray[np.int64], NDArray[np.int64]]:
    """The words' bytes end to end, their bounds there, and their counts. Their order depends on the threads."""

    def count(texts: Sequence[str]) -> int:
        try:
            lexicon = idle.pop()
        except IndexError:
            lexicons.append(lexicon := Lexicon())
        words = len(number_words(join_texts(texts), pattern, lexicon))
        idle.append(lexicon)
        return words

    lexicons: list[Lexicon] = []
    idle: list[Lexicon] = []
    done, runs = 0, iter(runs)
    first = map(count, itertools.islice(runs, 1))  # compiles on this thread, where Ctrl-C is heard
    for words in itertools.chain(first, in_order(count, runs, threads)):
        require_room(*lexicons)  # the threads share one memory
        report(Progress("reading", done := done + words))
    idle.clear()
    total = lexicons.pop() if lexicons else Lexicon()
    while lexicons:
        total.absorb(lexicons.pop())
    is_word = total.text[total.offsets[:-1]] != TEXT_END
    bounds = np.append(0, np.diff(total.offsets)[is_word].cumsum())
    return total.text[total.text != TEXT_END], bounds, total.counts[is_word]
