"""Finding a token in the text that it came from, and cutting out enough around it to read."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordkin.measure.reports.page import Markup, tag
from wordkin.text.outline import place_text
from wordkin.text.splitting import Splitter

Span = tuple[int, int]

NEIGHBOURS = 3  # tokens on each side, that tell one occurrence from another
_MARGIN = 45  # characters
_REACHES = (1 << 11, 1 << 15, 1 << 19, 1 << 23)  # bytes searched on each side; a whole corpus may be one line
_GAP = " … "


@dataclass(frozen=True)
class Excerpt:
    file: str | None
    """None for text that came from Python."""
    line: int
    """In the file, from 1: the word's own line, or its record's. For text from Python, the item's number."""
    text: str
    marks: tuple[Span, ...]
    """Where the words that were asked for start and end in `text`, in characters."""

    @property
    def place(self) -> str:
        return place_text(self.file, self.line)

    def runs(self) -> list[tuple[str, bool]]:
        """The text in parts, each with whether it is marked."""
        edges = [0, *(edge for span in self.marks for edge in span), len(self.text)]
        return [(self.text[edges[i] : edges[i + 1]], i % 2 == 1) for i in range(len(edges) - 1)]

    def marked(self) -> str:
        return "".join(f"[{text}]" if is_marked else text for text, is_marked in self.runs())


def quotations(lines: Iterable[Excerpt]) -> Markup:
    """Real lines, with their words marked and their places."""

    def quoted(line: Excerpt) -> Markup:
        runs = (tag("mark", text) if is_marked else text for text, is_marked in line.runs())
        return tag("li", tag("span", *runs, dir="auto"), " ", tag("small", line.place))

    return tag("ul", *map(quoted, lines), class_="lines")


def excerpt(data: NDArray[np.uint8], spans: Sequence[Span], file: str | None, first_line: int) -> Excerpt:
    """From the text of a line or paragraph. It cites the line of the file on which the first span stands."""
    line = first_line + int(np.count_nonzero(data[: spans[0][0]] == ord("\n")))
    return Excerpt(file, line, *cut(data, sorted(spans)))


def locate(data: NDArray[np.uint8], tokens: Sequence[str], which: int, share: float) -> Span:
    """The bytes of tokens[which], which stands about `share` of the way through. Empty if it cannot be found."""
    guess = int(share * len(data))
    patterns = [_spellings(token) for token in tokens]
    patterns[which] = f"(?P<word>{patterns[which]})"
    # Each gap is atomic, so that no text can make the search backtrack.
    sequence = patterns[0] + "".join(rf"(?>[\W_]*?{pattern})" for pattern in patterns[1:])
    for reach in _REACHES:
        start = max(guess - reach, 0)
        text = data[start : guess + reach].tobytes().decode("utf-8", "surrogateescape")
        attempts = [rf"(?<![^\W_]){sequence}(?![^\W_])", sequence]
        if last := len(data) <= reach or reach == _REACHES[-1]:  # a custom splitter may have dropped the neighbours
            attempts += [rf"\b{patterns[which]}\b", patterns[which]]
        found = ([match.span("word") for match in re.finditer(attempt, text, re.IGNORECASE)] for attempt in attempts)
        if spans := next(filter(None, found), None) or (last and _respelled(text, tokens[which])):
            aim = _size_in_characters(data[start:guess])
            begin, end = min(spans, key=lambda span: abs(span[0] - aim))
            return start + _size_in_bytes(text[:begin]), start + _size_in_bytes(text[:end])
        if last:
            break
    return guess, guess


def cut(data: NDArray[np.uint8], spans: Sequence[Span]) -> tuple[str, tuple[Span, ...]]:
    """The text around rising spans of bytes, on one line, and where they are in it."""

    def between(start: int, end: int) -> str:
        return re.sub(r"\s+", " ", data[max(start, 0) : end].tobytes().decode("utf-8", "ignore"))

    most = 8 * _MARGIN  # bytes that are sure to hold more than a margin
    text, marks, done = "", [], 0
    for start, end in spans:
        if start < done:
            continue
        if not done:
            before = between(start - most, start)
            text = before if len(before) <= _MARGIN else _GAP.lstrip() + _tail(before)
        elif start - done <= most and len(inner := between(done, start)) <= 2 * _MARGIN:
            text += inner
        else:
            text += _head(between(done, done + most)) + _GAP + _tail(between(start - most, start))
        word, done = between(start, end), end
        marks += [(len(text), len(text) + len(word))] * bool(word)
        text += word
    after = between(done, done + most)
    return text + (after if len(after) <= _MARGIN else _head(after) + _GAP.rstrip()), tuple(marks)


def _head(text: str) -> str:
    """Up to a space, in scripts that have them."""
    return text[:_MARGIN].rpartition(" ")[0] or text[:_MARGIN]


def _tail(text: str) -> str:
    return text[-_MARGIN:].partition(" ")[2] or text[-_MARGIN:]


def _spellings(token: str) -> str:
    """A pattern for what may have been normalised into the token."""
    forms = dict.fromkeys(re.escape(form) for form in (token, unicodedata.normalize("NFD", token)))
    return "(?:" + "|".join(forms).replace("_", r"(?:_|\W++)").replace("'", "['’]") + ")"


def _respelled(text: str, token: str) -> list[Span]:
    """Where the token stands in a form that no pattern foresaw, as with a soft hyphen, or Hindi's ready-made nuktas."""
    normalise, runs = Splitter("words").normalise, re.finditer(r"\S+", text)
    return [run.span() for run in runs if not run[0].isascii() and normalise(token) in normalise(run[0])]


def _size_in_bytes(text: str) -> int:
    return len(text.encode("utf-8", "surrogateescape"))


def _size_in_characters(data: NDArray[np.uint8]) -> int:
    return int(np.count_nonzero(data & 0xC0 != 0x80))
