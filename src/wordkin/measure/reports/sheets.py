"""CSV files that a spreadsheet opens safely."""

import csv
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from wordkin.output import PathLike, replacing
from wordkin.results import Records, Result

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


class Itemised(Result):
    """A result that can list the items behind its figures."""

    def outcomes(self) -> Iterator[dict[str, Any]]:
        """One flat record for each item, all with the same keys."""
        raise NotImplementedError

    def records(self) -> Records:
        items = list(self.outcomes())
        return list(items[0]) if items else [], [list(item.values()) for item in items]

    def save_csv(self, path: PathLike) -> None:
        """Write `outcomes()` for a spreadsheet."""
        write_sheet(path, self.outcomes())


def write_sheet(path: PathLike, records: Iterable[Mapping[str, object]]) -> None:
    """The first record's keys are the header. The byte-order mark makes Excel read the file as UTF-8."""
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        writer = csv.writer(file)
        for number, record in enumerate(records):
            if number == 0:
                writer.writerow(map(_cell, record))
            writer.writerow(map(_cell, record.values()))


def _cell(value: object) -> object:
    """An apostrophe keeps text from being run as a formula. Numbers stay numbers, and truth is 1 or 0."""
    if isinstance(value, str):
        return "'" + value if value.lstrip(" ").startswith(_FORMULA_STARTS) else value
    return int(value) if isinstance(value, bool) else value
