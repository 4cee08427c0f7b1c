"""Records that hold items and not prose: a list of IDs in each, or one event of a log in each."""

import itertools
import re
import sys
from collections.abc import Iterable, Iterator

from wordkin.errors import counted, note
from wordkin.text.paths import Source
from wordkin.text.records import Record, Value
from wordkin.text.splitting import Splitter

_BY = " by "
_SAMPLE = 200  # records
_FEWEST_PLAIN = 50  # tokens
_MOSTLY = 0.9
_SEPARATORS = "|", ";", ",", None  # None is white space
_DIGIT = re.compile(r"\d")


def item_and_group(field: str | None, head: str) -> tuple[str, str] | None:
    """The two names in "item by session", unless a file that starts with `head` has a field called just that."""
    if field is None or _BY not in field or field.casefold() in head.casefold():
        return None
    item, _, group = field.rpartition(_BY)
    return item.strip(), group.strip()


class Sequences:
    """Gathers events, which may be interleaved and in several files, into one list of items for each group."""

    def __init__(self) -> None:
        self._groups: dict[str, tuple[str, Record, list[str]]] = {}

    def add(self, source: Source, events: Iterable[Record], group_field: str) -> None:
        """The last of each event's other values is its group's."""
        strays, file = 0, str(source)
        for line, value, others in events:
            if not (group := others[-1]):
                strays += 1
                continue
            if (known := self._groups.get(group)) is None:
                items: list[str] = []
                known = self._groups[group] = file, (line, items, others[:-1]), items
            if isinstance(value, str):
                known[2].append(sys.intern(value.strip()))
            else:
                known[2].extend(value)
        if strays:
            note(f"{source}: left out {counted(strays, 'record')} with nothing in {group_field!r}.")

    def by_file(self) -> Iterator[tuple[str, Iterator[Record]]]:
        """Each group as one record, at the place of its first event."""
        for file, groups in itertools.groupby(self._groups.values(), key=lambda group: group[0]):
            yield file, (group[1] for group in groups)


class IdLists:
    """Keeps IDs such as SKU-0012 whole. The first file decides, so that all of a corpus is read alike."""

    def __init__(self, field: str | None, splitter: Splitter) -> None:
        self._field, self._splitter = field, splitter
        self._decided = self._found = False
        self._separator: str | None = None

    def read(self, source: Source, records: Iterator[Record]) -> Iterator[Record]:
        if not self._decided and (head := list(itertools.islice(records, _SAMPLE))):
            self._decide(source, [value for _, value, _ in head])
            records = itertools.chain(head, records)
        if not self._found:
            return records
        return ((line, _parts(value, self._separator), others) for line, value, others in records)

    def check_plain_text(self, source: Source, head: str) -> None:
        """Plain text is always split as the options say, so here the user must be told."""
        sample, first, self._decided = head[:2_000], not self._decided, True
        ids = sample.split()
        if first and len(ids) >= _FEWEST_PLAIN and _are_ids(ids) and ids != self._splitter.words(sample):
            note(f"{source} seems to hold IDs, such as {ids[0]!r:.60}. To keep them whole, pass --split whitespace.")

    def _decide(self, source: Source, values: list[Value]) -> None:
        self._decided, texts = True, [value[:10_000] for value in values if isinstance(value, str)]
        if len(texts) < len(values):
            return
        for separator in _SEPARATORS:
            ids = [part for text in texts for part in _parts(text, separator)]
            if (separator is None or separator in "".join(texts)) and _are_ids(ids):
                break
        else:
            return
        if len(ids) == len(texts) > 1:
            note(
                f"{source} has one item in each record. If it is a log, also name the field that holds its events "
                f"together: --field '{self._field}{_BY}session'."
            )
        if ids != self._splitter.words(" ".join(texts)):
            self._found, self._separator = True, separator
            note(f"{source}: {self._field!r} holds IDs such as {ids[0]!r:.60}, which are kept whole and as they are.")


def _are_ids(parts: list[str]) -> bool:
    """Nearly every ID has a digit, and few words do."""
    return sum(1 for part in parts if _DIGIT.search(part) and len(part.split()) == 1) > _MOSTLY * len(parts)


def _parts(value: Value, separator: str | None) -> list[str]:
    """A data frame saves a list with brackets and quotation marks."""
    if not isinstance(value, str):
        return value
    if value[:1] + value[-1:] in ("[]", "{}", "()"):
        parts = (part.strip().strip("'\"") for part in value[1:-1].split(separator))
    else:
        parts = (part.strip() for part in value.split(separator))
    return list(filter(None, parts))
