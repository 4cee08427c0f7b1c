"""Hard-wrapped prose, whose line ends mean nothing: telling it from other text, and joining its lines."""

import itertools
import re
from collections.abc import Iterable, Iterator

from rich.cells import cell_len

from wordkin.text.decoding import bounded_lines
from wordkin.text.paths import Source

_SAMPLE_LINES = 600
_WIDTHS = range(40, 133)
_SENTENCE_ENDS = tuple('.!?。！？"”»')


def is_hard_wrapped(sample: str) -> bool:
    """Whether lines mostly end because the next word would not have fitted, in paragraphs that end short."""
    lines = [line.rstrip() for line in sample.split("\n", 4 * _SAMPLE_LINES)[:-1]]
    if _blank_between_all(lines):
        lines = "\n".join(lines).replace("\n\n", "\n").split("\n")
    lines = lines[-_SAMPLE_LINES:]  # title pages and contents come first
    lengths = sorted(len(line) for line in lines if line)
    if len(lengths) < 10 or lengths[len(lengths) * 9 // 10] >= _WIDTHS.stop:
        return False
    width = sorted(cell_len(line) for line in lines if line)[len(lengths) * 9 // 10]
    inner, last = [], []
    for line, following in itertools.pairwise(lines):
        if line and _continues(line, following):
            full = cell_len(line) + 1 + cell_len(following.split()[0]) > 0.9 * width
            inner.append(full and not line.endswith(_SENTENCE_ENDS))
        elif line:
            last.append(cell_len(line) < 0.9 * width)
    return (
        width in _WIDTHS
        and len(inner) >= len(last) / 2
        and sum(inner) > 0.6 * len(inner)
        and sum(last) > max(len(last) / 2, 1)
    )


def unwrap(blocks: Iterable[str], source: Source | None = None) -> Iterator[str]:
    """Join each paragraph into one line. A blank line or a deeper indent starts a paragraph.

    Empty lines make up for those that were joined, so each paragraph keeps the number of its first line.
    """
    previous, double_spaced, blanks, owed = "", None, 0, 0
    rest = bounded_lines(blocks, source)
    while lines := list(itertools.islice(rest, 4 * _SAMPLE_LINES)):
        double_spaced = _blank_between_all(lines) if double_spaced is None else double_spaced
        parts = []
        for line in lines:
            if not line.strip():
                blanks, owed = blanks + 1, owed + 1
                continue
            joins = previous and blanks <= double_spaced and _continues(previous, line)
            parts += [" " if joins else "\n" * owed, line]
            previous, blanks, owed = line, 0, owed + 1 if joins else 1
        yield "".join(parts)


def _continues(line: str, following: str) -> bool:
    return bool(following) and _indent(following) <= _indent(line) + 1


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs().replace("\u3000", "  "))


def _blank_between_all(lines: list[str]) -> bool:
    """Double spacing: one blank line inside paragraphs, more between them."""
    text = "".join("x" if line.strip() else " " for line in lines)
    inside, between = len(re.findall("x (?=x)", text)), text.count("x  ")
    return text.count("xx") < inside / 20 and inside / 50 < between < inside
