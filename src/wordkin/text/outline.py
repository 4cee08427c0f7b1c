"""Where each line of a corpus came from. All its files and records are read as one stream of numbered lines."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Item = TypeVar("Item", bound=str | list[Any])

START, FILE, LINE, VALUES = range(4)
WHOLE_FILE = -1  # in place of a record's VALUES


class Outline:
    """Filled in while a corpus is read. A part is a file of plain text, a record, or an item of an iterable."""

    def __init__(self, fields: Sequence[str] = ()) -> None:
        self.fields = tuple(fields)
        """Other fields of each record to keep, beside its text."""
        self.files: dict[str | None, int] = {}
        """Each name and its number. None stands for text that came from Python."""
        self.values: dict[tuple[str, ...], int] = {}
        """Each different set of values of `fields`, and its number."""
        self.latest: tuple[int, str | None, int, tuple[str, ...] | None] = 0, None, 0, None
        """The part being read: its first line in the stream, its file, its line there, and a record's values."""
        self._parts, self._lines = array("q"), 0

    @property
    def parts(self) -> NDArray[np.int64]:
        """A row for each part: START in the stream, FILE, LINE in that file, and VALUES. For when reading is over."""
        return np.frombuffer(self._parts, np.int64).reshape(-1, 4)

    def begin(self, file: str | None, line: int, values: tuple[str, ...] | None) -> None:
        self.latest = self._lines, file, line, values
        kept = WHOLE_FILE if values is None else self.values.setdefault(values, len(self.values))
        self._parts.extend((self._lines, self.files.setdefault(file, len(self.files)), line, kept))

    def restore(self, files: Iterable[str | None], parts: NDArray[np.int64]) -> None:
        """In place of reading, for a corpus that was kept."""
        self.files = {name: number for number, name in enumerate(files)}
        self._parts = array("q", parts.tobytes())

    def counting(self, items: Iterable[Item]) -> Iterator[Item]:
        for item in items:
            self._lines += item.count("\n") if isinstance(item, str) else 1
            yield item


@dataclass(frozen=True)
class Lines:
    """What is known of each line of an encoded corpus. Lines that kept no word are not among them."""

    marks: NDArray[np.int64]
    """A row for each line: `ends`, `numbers` and `gaps`."""
    outline: Outline

    def __len__(self) -> int:
        return len(self.marks)

    @property
    def ends(self) -> NDArray[np.int64]:
        """The offset in the corpus's IDs just past each line's LINE_END."""
        return self.marks[:, 0]

    @property
    def starts(self) -> NDArray[np.int64]:
        return np.append(0, self.ends[:-1])

    @property
    def numbers(self) -> NDArray[np.int64]:
        """Each line's `Passage.number`."""
        return self.marks[:, 1]

    @property
    def gaps(self) -> NDArray[np.int64]:
        """How many blank lines have come before each."""
        return self.marks[:, 2]

    def parts(self, which: Any = slice(None)) -> NDArray[np.int64]:
        """The outline's part for each line, or for the lines that `which` indexes."""
        return np.asarray(np.searchsorted(self.outline.parts[:, START], self.numbers[which], side="right") - 1)

    def places(self, which: Any = slice(None)) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """For those lines, the file's index in `outline.files` and the line number in that file."""
        parts = self.outline.parts[self.parts(which)]
        within = (self.numbers[which] - parts[:, START]) * (parts[:, VALUES] == WHOLE_FILE)
        return parts[:, FILE], parts[:, LINE] + within

    def place(self, line: int) -> str:
        (file,), (number,) = self.places([line])
        return place_text(list(self.outline.files)[file], int(number))


def place_text(file: str | None, line: int) -> str:
    return f"item {line}" if file is None else f"{file}, line {line}"
