"""Where the words and the sentences of a text are."""

import functools
import itertools
import math
from collections.abc import Iterator, Sequence

import regex

from wordkin.context.encoding.pieces import Span
from wordkin.text.splitting import Splitter, word_spans

WORDS = Splitter("words")
LONGEST_SENTENCE = 2_000
"""In characters: about what a BERT reads at once. A text with no stops may be one line of a hundred million."""
_PART = regex.compile("|".join(f".{{1,{LONGEST_SENTENCE}}}{end}" for end in (r"(?=\s|$)", r"\b", "")), regex.DOTALL)
_TITLES = "Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|Gen|Col|Lt|Capt|Rev|No|Co|Inc|Ltd|vs|cf|ca|al|Fig|Vol|Nr|bzw"


def words_in(text: str, splitter: Splitter = WORDS) -> list[tuple[str, Span]]:
    """Each word as a table would hold it, with its place."""
    return list(zip(splitter.words(text), word_spans(text), strict=True))


def find_word(text: str, forms: Sequence[Sequence[str]], splitter: Splitter = WORDS) -> list[Span]:
    """Where any of the forms stands. Each is a list of normalised words: one, or several for a phrase."""
    found = words_in(text, splitter)
    words = [word for word, _ in found]
    return [
        (found[place][1][0], found[place + len(form) - 1][1][1])
        for place, word in enumerate(words)
        for form in forms
        if word == form[0] and words[place : place + len(form)] == list(form)
    ]


def split_sentences(text: str, at_most: int = 0) -> Iterator[str]:
    """A sentence ends at a stop that no small letter follows, unless the stop belongs to an initial or a title.

    With `at_most`, sentences stay together in runs of about equal length, under that many characters where they can.
    One over `LONGEST_SENTENCE` is divided at a space, or failing that at the edge of a word.
    """
    ends = [match.end() for match in _sentence_end().finditer(text)] if len(text) > at_most else []
    start, share = 0, len(text) / -(-len(text) // at_most) if at_most and text else 0
    for end, following in itertools.pairwise([*ends, len(text), math.inf]):
        if end - start >= share or following - start > at_most:
            yield from filter(None, (part[0].strip() for part in _PART.finditer(text, start, int(end))))
            start = int(end)


@functools.cache
def _sentence_end() -> regex.Pattern[str]:
    closing = r"""["'”’»«“)\]」』]*+"""
    return regex.compile(
        rf"(?:(?:\.(?<!\b(?:\p{{L}}|{_TITLES})\.)|[!?।؟]){closing}(?=\s++[^\p{{Ll}}])|[。！？]{closing})", regex.V1
    )
