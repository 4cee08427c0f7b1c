"""Help with a word that a table does not have."""

from wordkin.errors import UnknownWordError
from wordkin.table.contents import Contents
from wordkin.table.words import ChosenWords

_SUGGESTIONS = 5


def unknown_word(word: str, contents: Contents) -> UnknownWordError:
    if isinstance(contents.words, ChosenWords):
        return UnknownWordError(f"{word!r:.200} is not in this run.", word)
    from rapidfuzz import distance, process

    # Equally close words come in table order, which is most frequent first.
    wanted, most_edits = contents.splitter.normalise(word), 1 + min(len(word) // 4, 2)
    close = process.extract(
        wanted,
        contents.words.all,
        scorer=distance.OSA.distance,
        processor=str.lower,
        score_cutoff=max(0, min(most_edits, len(word) - 1)),  # a suggestion must share something with the word
        limit=_SUGGESTIONS,
    )
    suggestions = [match for match, _, _ in close]
    message = f"{word!r:.200} is not in the table."
    if contents.tokenizer is None and len(parts := contents.splitter.words(word)) > 1:
        message += f" The training text was split so that it is {len(parts)} words: {' '.join(parts):.200}."
    if suggestions:
        message += f" Did you mean {', '.join(map(repr, suggestions))}?"
    elif contents.origin and (least := contents.origin.settings.get("min_count", 1)) > 1:
        message += f" Words seen under {least} times were left out (--min-count)."
    return UnknownWordError(message, word, suggestions)
