"""The rows of a test set, as its authors published it or as a spreadsheet saved it."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence

from wordkin.errors import WordkinError, counted, note
from wordkin.text.decoding import lines_of, read_blocks
from wordkin.text.paths import Source
from wordkin.text.records import read_rows

MOST_LINES = 1_000_000
_LONGEST_LINE = 100_000
_HEAD_LINES = 200
# "#tag" is a word, and a lone "#" may name a column. "sep=;" is a hint for Excel, and ``` is Markdown's fence.
_COMMENT = re.compile(r' *"?#+( +[^\s,;|]| *$)|sep=.$|```\w* *$')

Row = tuple[int, list[str]]
"""A line's number and its cells."""


def read_list(source: Source, encoding: str, fewest_cells: int) -> list[Row]:
    """Without comments and empty rows. A `: heading` is one cell. Cells are trimmed, and empty last ones dropped."""
    lines = read_lines(source, encoding, "a test set")
    delimiter = _delimiter(lines, fewest_cells)
    if delimiter is None:
        numbered = ((number, line.strip()) for number, line in enumerate(lines, 1))
        return [(number, [line] if line[0] == ":" else line.split()) for number, line in numbered if line]
    quoted = delimiter != "\t" or all(line.count('"') % 2 == 0 for line in lines)
    return [(number, _trimmed(cells)) for number, cells in read_rows(source, lines, delimiter, quoted)]


def read_lines(source: Source, encoding: str, what: str) -> list[str]:
    """Every line, with comments left blank."""
    lines = []
    for number, line in enumerate(lines_of(read_blocks(source, encoding), _LONGEST_LINE), 1):
        if number > MOST_LINES or len(line) > _LONGEST_LINE:
            raise WordkinError(
                f"{source}, line {number}: {what} may have {MOST_LINES:,} lines of {_LONGEST_LINE:,} characters. "
                "Check that this is the right file, or split it."
            )
        lines.append("" if _COMMENT.match(line) else line)
    return lines


def usual_width(rows: Sequence[Row]) -> int:
    """The commonest number of cells; of equally common ones, the largest."""
    widths = Counter(len(cells) for _, cells in rows)
    return max(widths, key=lambda width: (widths[width], width))


def note_title(source: Source, skipped: Sequence[Row]) -> None:
    if skipped:
        first = " ".join(skipped[0][1])
        note(f"{source}: took {counted(len(skipped), 'line')} at the top for a title: {first!r:.80}.")


def _delimiter(lines: list[str], fewest_cells: int) -> str | None:
    """The mark that splits the most of the first lines; None if spaces do better."""
    filled = (line for line in lines if line.strip(' \t;,|"') and not line.lstrip(' "').startswith(":"))
    head = list(itertools.islice(filled, _HEAD_LINES))
    split = {mark: sum(line.strip().count(mark) >= fewest_cells - 1 for line in head) for mark in "\t;|,"}
    best = max(split, key=split.__getitem__)
    return best if 2 * split[best] >= max(len(head), 1) else None


def _trimmed(cells: list[str]) -> list[str]:
    cells = [cell.strip() for cell in cells]
    while not cells[-1]:
        cells.pop()
    return cells
