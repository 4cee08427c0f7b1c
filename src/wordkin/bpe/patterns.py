"""The patterns that split text into words. No token reaches across two words."""

import functools
import re
from collections.abc import Callable, Collection, Iterable, Iterator

from wordkin.bpe.batch import GROUP
from wordkin.errors import WordkinError

# Written so that Python, Oniguruma (tokenizers) and Rust (tiktoken) all read them alike.
_GPT2 = r"'(?:[sdmt]|ll|ve|re)| ?%s| ?[\p{N}]+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
PATTERNS = {
    "default": _GPT2 % r"[\p{L}][\p{L}\p{M}\u200c\u200d]*",
    "gpt2": _GPT2 % r"[\p{L}]+",
    "cl100k": r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?[\p{L}]+|[\p{N}]{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*"
    r"|\s+\z|\s*[\r\n]|\s+(?!\S)|\s",
}

# tokenizers and tiktoken follow Unicode 16, to which these later letters, numbers and marks are just symbols.
_AFTER_UNICODE_16 = """
558 58B-58C 5C8-5C9 88F B53-B54 C5C CDC 1ACF-1AF0 208F 209D-209F A7CE-A7CF A7D2 A7D4 A7DD-A7F1 AB6C-AB6D 107BB-107BF
10940-10959 10EC5-10EFB 11B0A-11B67 11DB0-11DF1 1246F-1247F 12550-12686 16EA0-16ED3 16FF2-16FF6 187F8-187FF 18CD6-18CDA
18D09-191D2 1B123-1B128 1B168 1D127-1D128 1D250-1D281 1D6A6 1DF1F-1DF24 1DF2B-1DFFF 1E6C0-1E6FF 2B73A-2B73F 2B81E
2CEA2-2CEAD 323B0-3FFFF
"""
NEWER = [(int(span.split("-")[0], 16), int(span.split("-")[-1], 16)) for span in _AFTER_UNICODE_16.split()]
_NEWER = "[" + "".join(f"{chr(first)}-{chr(last)}" for first, last in NEWER) + "]"
LONGEST_RUN = 1 << 28  # characters with no word break, at four bytes each, still fit 32-bit positions

_CERTAIN_BREAK = rf"(?r)(?<=\S)(?= )|(?<=[\p{{L}}\p{{N}}])(?<!{_NEWER})(?=[\r\n\p{{P}}])"


def check_pattern(name: str) -> None:
    if name not in PATTERNS:
        raise WordkinError(f"--pattern must be one of {', '.join(PATTERNS)}, not {name!r}.")


@functools.cache
def word_finder(name: str) -> Callable[[str], list[str]]:
    """A function from a text to its words. The compiled scanner gives the same, and is for long texts."""
    pattern = PATTERNS[name].replace(r"\z", r"\Z")
    in_ascii = pattern.replace(r"\p{L}", "A-Za-z").replace(r"\p{N}", "0-9").replace(r"\p{M}", "")
    find_in_ascii = re.compile(in_ascii, re.ASCII).findall

    @functools.cache
    def for_any_script() -> tuple[Callable[[str], list[str]], re.Pattern[str]]:
        import regex

        return regex.compile(pattern).findall, re.compile(_NEWER)

    def find(text: str) -> list[str]:
        if text.isascii():
            return find_in_ascii(text)
        find_all, newer = for_any_script()
        if not newer.search(text):
            return find_all(text)
        words, at = [], 0
        for word in find_all(newer.sub("\ufffd", text)):
            words.append(text[at : (at := at + len(word))])
        return words

    return find


@functools.lru_cache(8)
def special_finder(specials: tuple[str, ...]) -> re.Pattern[str]:
    """Splits a text into plain parts at even places and special tokens at odd ones. The longest token wins."""
    return re.compile("(" + ("|".join(map(re.escape, sorted(specials, key=len, reverse=True))) or "(?!)") + ")")


def in_blocks(text: str) -> Iterator[str]:
    return (text[start : start + GROUP] for start in range(0, len(text), GROUP))


def stretches(blocks: Iterable[str], specials: Collection[str] = ()) -> Iterator[str]:
    """One text's blocks, cut afresh where every pattern breaks, so that each can be split without the others."""
    held: list[str] = []
    size = 0
    for block in blocks:
        if held and (cut := _last_break(held[-1], specials)):
            last = held.pop()
            yield "".join([*held, last[:cut]])
            held, size = [last[cut:]], len(last) - cut
        held.append(block)
        if (size := size + len(block)) > LONGEST_RUN:
            raise WordkinError(
                f"The text runs on for over {LONGEST_RUN:,} characters with no word break, from {held[0][:30]!r}. "
                "Remove embedded data."
            )
    yield "".join(held)


def _last_break(text: str, specials: Collection[str]) -> int:
    import regex

    reach = max(map(len, specials), default=0)
    for match in regex.finditer(_CERTAIN_BREAK, text):
        cut = match.start()
        if reach <= cut <= len(text) - reach and not any(
            s in text[cut - len(s) + 1 : cut + len(s) - 1] for s in specials
        ):
            return cut
    return 0
