"""Turns whatever the user calls a corpus into one stream of text or of token lists."""

import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wordkin.errors import WordkinError, counted, listed, note
from wordkin.output import PathLike
from wordkin.text.decoding import NotTextError, read_blocks
from wordkin.text.encodings import encoding_rules
from wordkin.text.outline import Outline
from wordkin.text.paths import Source, find_sources
from wordkin.text.records import RECORD_KINDS, read_field
from wordkin.text.sequences import IdLists, Sequences, item_and_group
from wordkin.text.splitting import Splitter
from wordkin.text.wrapping import is_hard_wrapped, unwrap

Text = PathLike | Iterable[PathLike] | Iterable[Iterable[str | int]]
Item = str | list[Any]
"""A piece of running text, in which a line feed ends every line; or one line's tokens."""

UNITS = ("auto", "line", "paragraph")


@dataclass(frozen=True, kw_only=True)
class Reading:
    """How to read a corpus."""

    field: str | None = None
    encoding: str = "utf-8"
    unit: str = "auto"
    split: str | Callable[[str], Iterable[str]] = "words"
    keep_case: bool = False

    def __post_init__(self) -> None:
        if self.unit not in UNITS:
            raise WordkinError(f"--unit must be one of {', '.join(UNITS)}, not {self.unit!r}.")
        if not callable(self.split) and self.split not in ("words", "whitespace"):
            raise WordkinError(f"--split must be words or whitespace (or a function, in Python), not {self.split!r}.")
        encoding_rules(self.encoding)


def read_items(text: Text, reading: Reading, verbatim: bool = False, outline: Outline | None = None) -> Iterator[Item]:
    """The corpus in order, read once. Where each line came from goes into `outline`.

    With `verbatim`, line ends stay as they are and none is added: an empty string follows each file or value.
    """
    items = _items(text, reading, verbatim, outline)
    return outline.counting(items) if outline else items


def _items(text: Text, reading: Reading, verbatim: bool, outline: Outline | None) -> Iterator[Item]:
    if isinstance(text, str | os.PathLike):
        return _from_files(find_sources([text]), reading, verbatim, outline)
    if isinstance(text, Mapping | Set | bytes) or hasattr(text, "columns") or not isinstance(text, Iterable):
        raise WordkinError(
            f"A corpus cannot be a {type(text).__name__}. Pass paths, or strings or token lists in a fixed order, "
            "such as one column of a data frame."
        )
    items: Iterator[Any] = iter(text)
    head = list(itertools.islice(items, 1))
    if head and is_path(head[0]):
        return _from_files(find_sources([*head, *items]), reading, verbatim, outline)
    if outline and outline.fields:
        raise WordkinError(f"Text from Python has no field {outline.fields[0]!r}. Pass a JSON Lines or CSV file.")
    records = zip(itertools.count(1), itertools.chain(head, items), itertools.repeat(()))
    return _from_records(None, records, reading, verbatim, outline)


def files_of(text: Text | None) -> list[Source]:
    """The files that a corpus names, where that can be told without using up an iterator."""
    if isinstance(text, str | os.PathLike):
        return find_sources([text])
    return find_sources(text) if isinstance(text, list | tuple) and text and is_path(text[0]) else []


def is_path(item: object) -> bool:
    """A string in a list is text, unless it names a file or looks just like the name of one."""
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    looks_like_one = " " not in item and Source(Path(item)).kind in {".txt", *RECORD_KINDS}
    is_folder = os.path.isdir(item) and any(mark in item for mark in ("/", os.sep))  # noqa: PTH112
    return looks_like_one or is_folder or os.path.isfile(item)  # noqa: PTH113 (pathlib refuses long names)


def _from_records(
    file: str | None, records: Iterable[tuple[int, Any, tuple[str, ...]]], reading: Reading, verbatim: bool,
    outline: Outline | None,
) -> Iterator[Item]:  # fmt: skip
    for number, value, others in records:
        if outline:
            outline.begin(file, number, others)
        if isinstance(value, str) and verbatim:
            yield from (value, "")
        elif isinstance(value, str):
            value = value.replace("\r\n", "\n").replace("\r", "\n") if "\r" in value else value
            yield "".join(unwrap([value])) + "\n" if reading.unit == "paragraph" else value + "\n"
        elif isinstance(value, list):
            yield value
        elif isinstance(value, Iterable) and not isinstance(value, Mapping | Set | bytes):
            yield list(value)
        else:
            remedy = (
                "Pass the field that holds the text." if isinstance(value, Mapping) else "Leave it out or convert it."
            )
            raise WordkinError(
                f"Item {number} of the corpus is a {type(value).__name__}, not a string or a list of tokens. {remedy}"
            )


def _from_files(sources: list[Source], reading: Reading, verbatim: bool, outline: Outline | None) -> Iterator[Item]:
    wrapped, not_text, sequences = [], [], Sequences()
    others, splits_text = outline.fields if outline else (), not (verbatim or callable(reading.split))
    id_lists = IdLists(reading.field, Splitter(str(reading.split), reading.keep_case))
    for source in sources:
        has_records = reading.field is not None or source.kind in RECORD_KINDS
        blocks = read_blocks(source, reading.encoding, keep_line_ends=verbatim and not has_records)
        try:
            first = next(blocks, "")
        except NotTextError:
            if source.named:
                raise
            not_text.append(source)
            continue
        everything = itertools.chain([first], blocks)
        if names := item_and_group(reading.field, first):
            item, group = names
            sequences.add(source, read_field(source, everything, item, [*others, group]), group)
            continue
        if has_records:
            records = read_field(source, everything, reading.field, others)
            records = id_lists.read(source, records) if splits_text else records
            yield from _from_records(str(source), records, reading, verbatim, outline)
            continue
        if outline and outline.fields:
            raise WordkinError(
                f"{source} is read as plain text, so it has no field {outline.fields[0]!r}. "
                "If it holds records, name the field with the text, using --field."
            )
        if outline:
            outline.begin(str(source), 1, None)
        if verbatim:
            yield from itertools.chain(everything, [""])
            continue
        if splits_text:
            id_lists.check_plain_text(source, first)
        if detected := reading.unit == "auto" and reading.split != "whitespace" and is_hard_wrapped(first):
            wrapped.append(source)
        yield from unwrap(everything, source) if detected or reading.unit == "paragraph" else everything
        yield "\n"
    for file, records in sequences.by_file():
        yield from _from_records(file, records, reading, verbatim, outline)
    if not_text:
        note(f"Skipped {counted(len(not_text), 'file')} with no plain text: {listed(not_text)}.")
    if wrapped:
        note(f"Read by paragraph, because the text is hard-wrapped (--unit line overrides this): {listed(wrapped)}.")
