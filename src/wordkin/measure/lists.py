"""The rows of a test set, as its authors published it or as a spreadsheet saved it."""

import dataclasses
import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError, counted, note
from wordkin.text.decoding import lines_of, read_blocks
from wordkin.text.paths import Source
from wordkin.text.records import read_rows

MOST_LINES = 1_000_000
EMPTY = 0
_LONGEST_LINE = 100_000
_HEAD_LINES = 200
# "#tag" is a word, and a lone "#" may name a column. "sep=;" is a hint for Excel, and ``` is Markdown's fence.
_COMMENT = re.compile(r' *"?#+( +[^\s,;|]| *$)|sep=.$|```\w* *$')

Numbers = NDArray[np.intp]
Mask = NDArray[np.bool_]
Row = tuple[int, list[str]]
"""A line's number and its cells."""


@dataclasses.dataclass(frozen=True)
class Sheet:
    """A test set has many rows and few different words, so cells are numbers, and each text is examined once."""

    texts: list[str]
    """What each number stands for. EMPTY is the empty text."""
    cells: Numbers
    """Row after row, with EMPTY between."""
    lines: Numbers
    starts: Numbers
    widths: Numbers

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, chosen: slice | Mask) -> "Sheet":
        return Sheet(self.texts, self.cells, self.lines[chosen], self.starts[chosen], self.widths[chosen])

    def row(self, place: int | np.integer) -> Row:
        return int(self.lines[place]), self.spelt(self.cells[self.starts[place] :][: self.widths[place]])

    def head(self, count: int) -> list[Row]:
        return list(map(self.row, range(min(count, len(self)))))

    def column(self, place: int) -> Numbers:
        """EMPTY where a row is too short."""
        return np.where(place < self.widths, self.cells.take(self.starts + place, mode="clip"), EMPTY)

    def spelt(self, cells: NDArray[np.integer]) -> list[str]:
        return list(map(self.texts.__getitem__, cells.tolist()))

    def where(self, test: Callable[[str], object]) -> Mask:
        """Which texts pass. Index it with cells."""
        return np.fromiter(map(bool, map(test, self.texts)), bool, len(self.texts))

    def usual_width(self) -> int:
        """The commonest number of cells; of equally common ones, the largest."""
        counts = np.bincount(self.widths)
        return len(counts) - 1 - int(counts[::-1].argmax())


def read_sheet(source: Source, encoding: str, fewest_cells: int) -> Sheet:
    """Without comments and empty rows. Cells are trimmed, and empty last ones dropped."""
    lines = read_lines(source, encoding, "a test set")
    delimiter = _delimiter(lines, fewest_cells)
    numbers = np.arange(1, len(lines) + 1)
    rows: Iterable[list[str]] = map(str.split, lines, itertools.repeat(delimiter))
    quotes = [line.count('"') for line in lines if '"' in line] if delimiter else []
    if delimiter and quotes and not (delimiter == "\t" and any(count % 2 for count in quotes)):
        quoted = list(read_rows(source, lines, delimiter))
        numbers, rows = np.array([number for number, _ in quoted], np.intp), (row for _, row in quoted)
    between: list[Any] = [None]  # before each row and after the last; it is numbered first, and so becomes EMPTY
    parts = chain.from_iterable(zip(itertools.repeat(between), rows))
    untrimmed, cells = numbered(chain(chain.from_iterable(parts), between))
    marks = np.flatnonzero(cells == 0)
    texts, trimmed = numbered(["", *map(str.strip, untrimmed[1:])])
    cells, starts = trimmed[cells], marks[:-1] + 1
    last_filled = np.maximum.accumulate(np.where(cells != EMPTY, np.arange(len(cells)), 0))
    widths = last_filled[marks[1:]] + 1 - starts
    return Sheet(texts, cells, numbers, starts, widths)[widths > 0]


def numbered(texts: Iterable[str]) -> tuple[list[str], Numbers]:
    """The different texts as they first come, and the place of each text among them."""
    numbers: dict[str, int] = defaultdict(itertools.count().__next__)
    places = np.fromiter(map(numbers.__getitem__, texts), np.intp)
    return list(numbers), places


def distinct(values: NDArray[np.integer]) -> tuple[NDArray[np.integer], Numbers]:
    """The different values, rising, and the place of each among them. On many repeats np.unique is slower."""
    rising = np.sort(values, axis=None)
    rising = rising[np.diff(rising, prepend=rising[:1] - 1) != 0]
    return rising, rising.searchsorted(values)


def read_lines(source: Source, encoding: str, what: str) -> list[str]:
    """Every line, with comments left blank."""
    lines = list(itertools.islice(lines_of(read_blocks(source, encoding), _LONGEST_LINE), MOST_LINES + 1))
    if len(lines) > MOST_LINES or max(map(len, lines), default=0) > _LONGEST_LINE:
        number = next((number for number, line in enumerate(lines, 1) if len(line) > _LONGEST_LINE), len(lines))
        raise WordkinError(
            f"{source}, line {number}: {what} may have {MOST_LINES:,} lines of {_LONGEST_LINE:,} characters. "
            "Check that this is the right file, or split it."
        )
    if any(map("".join(lines).__contains__, "#=`")):
        return ["" if _COMMENT.match(line) else line for line in lines]
    return lines


def note_title(source: Source, skipped: Sequence[Row]) -> None:
    if skipped:
        first = " ".join(skipped[0][1])
        note(f"{source}: took {counted(len(skipped), 'line')} at the top for a title: {first!r:.80}.")


def _delimiter(lines: list[str], fewest_cells: int) -> str | None:
    """The mark that splits the most of the first lines; None if spaces do better."""
    filled = (line.strip() for line in lines if line.strip(' \t;,|"') and not line.lstrip(' "').startswith(":"))
    head = list(itertools.islice(filled, _HEAD_LINES))
    split = {mark: sum([line.count(mark) >= fewest_cells - 1 for line in head]) for mark in "\t;|,"}
    best = max(split, key=split.__getitem__)
    return best if 2 * split[best] >= max(len(head), 1) else None
