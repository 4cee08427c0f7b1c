"""What a word is. Training text and queries both pass through here, so they always agree."""

import functools
import unicodedata
from dataclasses import dataclass

import regex

# Scripts that put no spaces between words. Finding their words takes a dictionary, so each character stands alone.
_UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tai_Tham}\p{Javanese}\p{Balinese}\p{Yi}"
UNSPACED = rf"[[{_UNSPACED_SCRIPTS}]&&[\p{{L}}\p{{Nl}}]]"
_LETTER = rf"[[\p{{L}}\p{{N}}]--{UNSPACED}]"
_MARK = r"[[\p{M}\p{Cf}]--\u200b]"  # accents, vowel signs, soft hyphens and joiners; not the zero-width space
_BETWEEN_LETTERS = r"['’_·״׳]"
_PICTURE = r"[\p{Emoji_Presentation}\p{Extended_Pictographic}]"
_EMOJI = (
    r"\p{Regional_Indicator}{2}|(?:\p{Emoji_Presentation}|\p{Extended_Pictographic}(?=[\ufe0f\p{Emoji_Modifier}]))"
    rf"(?:[\ufe0f\p{{Emoji_Modifier}}\U000e0020-\U000e007f]|\u200d{_PICTURE})*"
)
IN_WORDS = rf"[\p{{L}}\p{{N}}{_MARK}{_BETWEEN_LETTERS}{_PICTURE}]"
"""Every character that can be part of a word."""

SPLITS = ("words", "whitespace", "custom")


@functools.cache
def _patterns() -> tuple[regex.Pattern[str], regex.Pattern[str]]:
    run = rf"{_LETTER}[{_LETTER}{_MARK}]*"
    word = rf"{run}(?:{_BETWEEN_LETTERS}{run})*|{UNSPACED}\p{{M}}*|\n|{_EMOJI}"
    invisible = r"[\p{Cf}--[\u200c\u200d\U000e0020-\U000e007f]]"  # the exceptions change spelling or meaning
    return regex.compile(word, regex.V1), regex.compile(invisible, regex.V1)


def word_spans(text: str) -> list[tuple[int, int]]:
    """Where the words are that `--split words` finds."""
    return [match.span() for match in _patterns()[0].finditer(text) if match[0] != "\n"]


@dataclass(frozen=True)
class Splitter:
    """How text becomes words.

    `words` finds them in any script. `whitespace` takes what stands between spaces exactly as it is. `custom`
    means that the caller's function found them, and only their normalisation is known here.
    """

    split: str = "whitespace"
    keep_case: bool = False

    def words(self, text: str) -> list[str]:
        return self.words_and_line_ends(text.replace("\n", " "))

    def words_and_line_ends(self, text: str) -> list[str]:
        """Like `words`, with "\\n" for each line feed: one call for many short texts is far faster than one each."""
        found = _patterns()[0].findall(text) if self.split == "words" else regex.findall(r"[^\s\x1c-\x1f]+|\n", text)
        return self.normalise(" ".join(found)).split(" ") if found else []

    def describe(self) -> str:
        if self.split == "whitespace":
            return "tokens as they were given"
        found = "words" if self.split == "words" else "words from a custom function"
        return f"{found}, NFC, {'case kept' if self.keep_case else 'lower-cased'}"

    def normalise(self, word: str) -> str:
        if self.split == "whitespace":
            return word
        if not self.keep_case:
            word = word.lower().replace("i\u0307", "i")  # Turkish İ would keep its dot as an accent
        if word.isascii():
            return word
        if self.split == "words":
            word = _patterns()[1].sub("", word).replace("’", "'")
        return unicodedata.normalize("NFC", word)
