"""Several corpora, or one with a field to group by, as one encoded corpus whose documents each belong to a group."""

import dataclasses
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from wordkin.errors import WordkinError, counted, listed, note
from wordkin.measure.change.contexts import FEWEST_DOCUMENTS
from wordkin.measure.change.procrustes import Numbers
from wordkin.simd.hashing import draws
from wordkin.text.corpus import Corpus
from wordkin.text.documents import Documents, find_documents, label, outline_for
from wordkin.text.outline import FILE, VALUES, Lines
from wordkin.text.paths import Source
from wordkin.text.reading import Reading, Text, files_of, read_items
from wordkin.training.preparing import Preparer

MOST_GROUPS = 1000
_LEADING_NUMBER = re.compile(r"(?!\d\d?[-/. ]+\w+[-/., ]+\d|\d+[, ]\d{3})-?\d{1,18}(?!\d)")  # not 1/5/1990, nor 1,990
_SHORTEST_REPRINT = 30  # words. Shorter documents, such as queries, come again because people say them again.


@dataclass(frozen=True)
class Grouping:
    """How records fall into groups."""

    by: str | None = None
    span: int | None = None
    only: Sequence[str] | None = None
    document: str = "auto"


@dataclass(frozen=True)
class Group:
    name: str
    tokens: int
    documents: int


@dataclass(frozen=True)
class Groups:
    corpus: Corpus
    documents: Documents
    names: list[str]
    of_document: Numbers
    """Each document's group, or -1 if it takes no part."""
    reprints: int
    """How many documents were left out as copies."""
    text: Any
    """Files or a list, to be read again for examples."""
    reading: Reading

    def sizes(self) -> tuple[Group, ...]:
        chosen = (self.documents.tokens[self.of_document == group] for group in range(len(self.names)))
        return tuple(Group(name, int(own.sum()), len(own)) for name, own in zip(self.names, chosen, strict=True))


def read_groups(corpora: Sequence[Text] | Mapping[str, Text], grouping: Grouping, preparer: Preparer) -> Groups:
    reading, by = preparer.reading, grouping.by
    if in_folder := not (by or isinstance(corpora, Mapping)) and len(corpora) == 1:
        corpora = _entries(corpora[0]) or corpora
    _check(len(corpora), grouping, reading)
    parts = [_held(text, reading) for text in (corpora.values() if isinstance(corpora, Mapping) else corpora)]
    text, owners = _joined(parts)
    outline = outline_for(grouping.document, reading, *[by] if by else [])
    corpus = preparer.read(text, preparer.settings.min_count, outline)
    assert corpus.lines
    if by:
        names, of_line = _by_field(corpus.lines, by, grouping.span)
    else:
        names = [str(name) for name in corpora] if isinstance(corpora, Mapping) else _names(corpora)
        if isinstance(text[0], Source):
            owner = dict(zip(map(str, text), owners.tolist(), strict=True))
            owners = np.array([owner[str(file)] for file in outline.files])[outline.parts[:, FILE]]
        of_line = owners[corpus.lines.parts()]
        if in_folder:  # it may hold more than text
            names, of_line = _only(names, of_line, [names[owner] for owner in np.unique(owners)])
    if grouping.only is not None:
        names, of_line = _only(names, of_line, grouping.only)
    _check_groups(names, of_line, by)
    documents = _documents(corpus, of_line, grouping.document)
    of_document = of_line[documents.first_lines]
    reprints = _reprints(documents, of_document, preparer.settings.seed)
    of_document[reprints] = -1
    return Groups(corpus, documents, names, of_document, len(reprints), text, reading)


def _entries(folder: Any) -> dict[str, list[Source]]:
    """The files and folders directly in a folder, each with its files. A glob's are in the folder that they share."""
    sources = files_of(folder) if isinstance(folder, str | os.PathLike) else []
    paths, entries = [source.path.absolute() for source in sources], defaultdict(list)
    if len(paths) > 1:
        depth = len(Path(os.path.commonpath(paths)).parts)
        for source, path in zip(sources, paths, strict=True):
            entries[path.parts[depth]].append(source)
    return dict(sorted(entries.items(), key=lambda entry: _natural(entry[0])))


def _check(corpora: int, grouping: Grouping, reading: Reading) -> None:
    if corpora < (1 if grouping.by else 2):
        raise WordkinError("Give two or more corpora to compare, a folder of them, or records and --by FIELD.")
    if grouping.by and reading.field is None:
        raise WordkinError("--by groups the records of JSON Lines or CSV. Name the field with their text: --field.")
    if grouping.span is not None and not (grouping.by and isinstance(grouping.span, int) and grouping.span > 0):
        raise WordkinError("--span is a whole number from 1, and goes with --by, as in --by year --span 10.")


def _held(text: Any, reading: Reading) -> list[Any]:
    if not isinstance(text, str | os.PathLike):
        if isinstance(text, Mapping | set | bytes) or hasattr(text, "columns") or not isinstance(text, Iterable):
            read_items(text, reading)  # refuses it, and says why
        text = list(text)
    if not (held := files_of(text) or text):
        raise WordkinError("One of the corpora is empty. Give each some text.")
    return list(held)


def _joined(parts: list[list[Any]]) -> tuple[list[Any], Numbers]:
    """All the files or items, and the corpus that each came from."""
    if len({isinstance(part[0], Source) for part in parts}) > 1:
        raise WordkinError("Some corpora are files and some are text. Give them all in one form.")
    text, owners = [item for part in parts for item in part], np.repeat(range(len(parts)), list(map(len, parts)))
    seen: dict[Path, int] = {}
    for source, owner in zip(text, owners.tolist(), strict=True) if isinstance(text[0], Source) else ():
        if seen.setdefault(source.path.resolve(), owner) != owner:
            raise WordkinError(f"{source} is in two of the corpora. Each file can stand on one side only.")
    return text, owners


def _names(corpora: Sequence[Text]) -> list[str]:
    named = (isinstance(text, str | os.PathLike) for text in corpora)
    return [
        str(text) if is_named else f"corpus {number}"
        for number, (text, is_named) in enumerate(zip(corpora, named, strict=True), 1)
    ]


def _by_field(lines: Lines, field: str, span: int | None) -> tuple[list[str], Numbers]:
    outline = lines.outline
    values = [label(values[outline.fields.index(field)]) for values in outline.values]
    of_line = outline.parts[lines.parts(), VALUES]
    if span:
        for number in np.unique(of_line).tolist():
            if values[number] and not (start := _LEADING_NUMBER.match(values[number])):
                raise WordkinError(
                    f"{lines.place(int(np.argmax(of_line == number)))}: --span needs a number, or a date with its year "
                    f"first, and {field!r} is {values[number]!r:.60}."
                )
            if values[number] and start:
                first = int(start[0]) // span * span
                values[number] = f"{first}–{first + span - 1}" if span > 1 else str(first)
    names = list(dict.fromkeys(values[number] for number in np.unique(of_line).tolist() if values[number]))
    names = sorted(names, key=_natural) if are_numbered(names) else names
    cased: dict[str, str] = {}
    if alike := [(cased[name.casefold()], name) for name in names if cased.setdefault(name.casefold(), name) != name]:
        note(f"{alike[0][0]!r} and {alike[0][1]!r} are two groups. If they are one, spell them alike in {field!r}.")
    numbers = {name: number for number, name in enumerate(names)}
    groups = np.array([numbers.get(value, -1) for value in values])[of_line]
    if len(lacking := np.flatnonzero(groups < 0)):
        records = counted(len(np.unique(lines.parts(lacking))), "record")
        note(f"Left out {records} with nothing in {field!r}, such as the one at {lines.place(int(lacking[0]))}.")
    return names, groups


def are_numbered(names: Iterable[str]) -> bool:
    """Like years or volumes, which have an order of their own."""
    return all(re.search(r"\d", name) for name in names)


def _natural(name: str) -> tuple[list[str | int], str]:
    """So that 9 comes before 10."""
    parts = re.split(r"((?:^-)?\d{1,18})", name.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], name


def _only(names: list[str], of_line: Numbers, wanted: Sequence[str]) -> tuple[list[str], Numbers]:
    typed = {label(name).replace("–", "-"): number for number, name in enumerate(names)}
    chosen = list(dict.fromkeys(label(str(name)).replace("–", "-") for name in wanted))
    if unknown := [repr(name) for name in chosen if name not in typed]:
        raise WordkinError(f"There is no group called {listed(unknown)}. The groups are {listed(names, 30)}.")
    numbers = np.full(len(names) + 1, -1)
    numbers[[typed[name] for name in chosen]] = np.arange(len(chosen))
    return [names[typed[name]] for name in chosen], numbers[of_line]


def _check_groups(names: list[str], of_line: Numbers, by: str | None) -> None:
    if not 2 <= len(names) <= MOST_GROUPS:
        remedy = "Join numbers with --span, or choose with --groups." if len(names) > 1 else "Check --by and --groups."
        raise WordkinError(
            f"{f'--by {by} gives' if by else 'That is'} {counted(len(names), 'group')}, and shift compares from 2 to "
            f"{MOST_GROUPS:,}. {remedy}"
        )
    lines = np.bincount(of_line + 1, minlength=len(names) + 1)[1:]
    if not lines.all():
        raise WordkinError(
            f"{names[int(lines.argmin())]} holds no word that reaches --min-count. Check that it is the right text."
        )


def _documents(corpus: Corpus, of_line: Numbers, document: str) -> Documents:
    """`auto` goes on to smaller units only if most groups, or one of two, could not be tested at all. The parts of
    one text share its topic, so dealing them apart makes any two texts differ."""
    largest = None
    for unit in (document, "section", "line") if document == "auto" else (document,):
        documents = _within_groups(find_documents(corpus, unit), of_line)
        largest = largest or documents.meaning
        sizes = np.sort(np.bincount(of_line[documents.first_lines] + 1)[1:])
        if sizes[(len(sizes) - 1) // 2] >= FEWEST_DOCUMENTS:
            break
    if documents.meaning != largest:
        note(
            f"A group has under {FEWEST_DOCUMENTS} documents if each is {largest}, so a document is "
            f"{documents.meaning}. What differs may then be just the topics of those few texts."
        )
    return documents


def _within_groups(documents: Documents, of_line: Numbers) -> Documents:
    """A document with records in several groups, such as a speaker's over the years, becomes one in each."""
    if (of_line[documents.first_lines][documents.of_line] == of_line).all():
        return documents
    keys = documents.of_line * (MOST_GROUPS + 1) + of_line + 1
    _, first_lines, numbers = np.unique(keys, return_index=True, return_inverse=True)
    tokens = np.bincount(numbers, documents.lines.ends - documents.lines.starts - 1).astype(np.int64)
    return dataclasses.replace(
        documents, meaning=f"{documents.meaning} in one group", of_line=numbers, first_lines=first_lines,
        tokens=tokens, originals=np.arange(len(tokens)),
    )  # fmt: skip


def _reprints(documents: Documents, of_document: Numbers, seed: int) -> Numbers:
    """All but one of each set of copies, which are not separate evidence. Chance picks it, so no group is favoured."""
    order = np.argsort(draws(np.uint64(seed), len(documents)))
    order = order[(of_document[order] >= 0) & (documents.tokens[order] >= _SHORTEST_REPRINT)]
    reprints = np.delete(order, np.unique(documents.originals[order], return_index=True)[1])
    if len(reprints):
        note(
            f"Found {documents.about_copies()}. Of those with {_SHORTEST_REPRINT} words or more, one copy counts, "
            f"which leaves out {len(reprints):,}."
        )
    return reprints
