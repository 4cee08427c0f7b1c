"""Help with a word that a table does not have."""

import functools

from wordkin.errors import UnknownWordError
from wordkin.table.contents import Contents
from wordkin.table.words import ChosenWords

_SUGGESTIONS = 5
_COMPARED = 200_000  # a million take a fifth of a second, and the rarest are mostly misspellings themselves


def unknown_word(word: str, contents: Contents) -> UnknownWordError:
    if isinstance(contents.words, ChosenWords):
        return UnknownWordError(f"{word!r:.200} is not in this run.", word)
    return UnknownWordError(f"{word!r:.200} is not in the table.", word, functools.partial(_advice, word, contents))


def _advice(word: str, contents: Contents) -> tuple[str, tuple[str, ...]]:
    suggestions, advice = _close_words(word, contents), ""
    if contents.tokenizer is None and len(parts := contents.splitter.words(word)) > 1:
        advice += f" The training text was split so that it is {len(parts)} words: {' '.join(parts):.200}."
    if suggestions:
        advice += f" Did you mean {', '.join(map(repr, suggestions))}?"
    elif contents.origin and (least := contents.origin.settings.get("min_count", 1)) > 1:
        advice += f" Words seen under {least} times were left out (--min-count)."
    return advice, suggestions


def _close_words(word: str, contents: Contents) -> tuple[str, ...]:
    """Equally close words come in table order, which is most frequent first."""
    from rapidfuzz import distance, process

    words, most_edits = contents.words, 1 + min(len(word) // 4, 2)
    other_cases = dict.fromkeys([word.lower(), word.capitalize(), word.upper()])
    close = process.extract(
        contents.splitter.normalise(word),
        [*words.all[:_COMPARED], *(other for other in other_cases if (words.find(other) or 0) >= _COMPARED)],
        scorer=distance.OSA.distance,
        processor=str.lower,
        score_cutoff=max(0, min(most_edits, len(word) - 1)),  # a suggestion must share something with the word
        limit=_SUGGESTIONS,
    )
    return tuple(match for match, _, _ in close)
