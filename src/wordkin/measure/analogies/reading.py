"""Questions from the Google format, BATS folders, spreadsheets and Python lists."""

import dataclasses
import functools
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from wordkin.data import GOOGLE_ANALOGIES
from wordkin.errors import WordkinError, counted, listed, note
from wordkin.measure.analogies.headers import HEADING, below_pair_header, find_header, header_columns
from wordkin.measure.analogies.questions import Category, Pair, Questions
from wordkin.measure.lists import EMPTY, Mask, Numbers, Sheet, distinct, note_title, numbered, read_sheet
from wordkin.output import PathLike
from wordkin.text.paths import Source, find_sources

Written = Iterable[Sequence[str]]
QuestionSource = PathLike | Written | Mapping[str, Written] | None

_NOT_QUESTIONS = re.compile(r"(licen[cs]e|readme|copying|notice|metadata|thumbs|desktop)\b", re.IGNORECASE)
_SYNTACTIC = re.compile(r"(?i:syntactic|morpholog)|^gram\d|^[ID]\d\d \[|^(JJ|NN|VB)[A-Z]*_(JJ|NN|VB)")
_SEMANTIC = re.compile(r"(?i:semantic)|^[EL]\d\d \[")


class _OddOneOutError(WordkinError):
    """Four words on a line, but not analogies."""


def read_questions(questions: QuestionSource, encoding: str = "utf-8") -> Questions:
    if questions is None:
        return _google()
    if not isinstance(questions, str | os.PathLike):
        groups = questions if isinstance(questions, Mapping) else {"questions": questions}
        return Questions("the list", [_given_category(str(name), items) for name, items in groups.items()])
    categories, skipped = [], []
    for source in find_sources([questions]):
        if not source.named and _NOT_QUESTIONS.match(source.path.name):
            skipped.append(source.path.name)
            continue
        try:
            categories += [(source, category) for category in _file_categories(source, encoding)]
        except _OddOneOutError as error:
            if source.named:
                raise
            note(f"Left out {error}")
    if skipped:
        note(f"Not read as questions: {listed(skipped)}.")
    return Questions(os.fspath(questions), _told_apart(categories))


@functools.cache
def _google() -> Questions:
    return Questions("the Google analogy set", _file_categories(Source(GOOGLE_ANALOGIES), "utf-8"))


def _told_apart(categories: list[tuple[Source, Category]]) -> list[Category]:
    """Files in one folder may use the same headings."""
    uses = Counter(category.name for _, category in categories)
    return [
        dataclasses.replace(one, name=f"{one.name} ({source})") if uses[one.name] > 1 else one
        for source, one in categories
    ]


def _given_category(name: str, items: Written) -> Category:
    given: dict[int, list[str]] = {4: [], 2: []}
    for number, item in enumerate(items, 1):
        cells = item.split() if isinstance(item, str) else list(item) if isinstance(item, Iterable) else []
        if len(cells) not in given or not all(isinstance(cell, str) and cell for cell in cells):
            raise WordkinError(f"{name}, item {number}: expected four words or a pair, found {item!r:.80}.")
        given[len(cells)] += cells
    (pairs, numbers), written = _paired(*numbered(given[4] + given[2])), len(given[4]) // 2
    return Category(name, _kind(name), pairs, numbers[:written].reshape(-1, 2), numbers[written:])


def _file_categories(source: Source, encoding: str) -> list[Category]:
    stem = source.path.name.rpartition(source.kind)[0] if source.kind else ""
    sheet, columns, width, named = _body(source, _without_colons(read_sheet(source, encoding, 2)))
    headings = _headings(sheet)
    if headings.all():
        return []
    names, of_row = _category_names(sheet, headings, named, stem or source.path.name)
    words = _words(source, sheet[~headings], columns, width)
    pairs, numbers = _paired(sheet.texts, words.ravel())
    if len(columns) == 4:
        _refuse_odd_one_out(source, numbers[::2], words[:, 2], words[:, 3])
    order = np.argsort(of_row, kind="stable")
    parts = np.split(numbers.reshape(len(words), -1)[order], np.bincount(of_row).cumsum()[:-1])
    unmarked = "semantic" if any(re.match(r"gram\d", name) for name in names) else None  # Google marks only one half
    none, found = np.zeros((0, 2), np.intp), []
    for name, part in zip(names, parts, strict=True):
        written, crossed = (part, none) if len(columns) == 4 else (none, part)
        found.append(Category(name, _kind(name) or _kind(stem) or unmarked, pairs, written, crossed.ravel()))
    if lonely := [category.name for category in found if len(category.crossed) == 1]:
        note(f"{source}: one pair alone makes no question, in {listed(lonely)}.")
    return found


def _body(source: Source, sheet: Sheet) -> tuple[Sheet, list[int], int, int | None]:
    """The rows under any title and header, the columns with words, the most cells in a row, and the category's."""
    if (header := find_header(sheet)) is not None:
        note_title(source, sheet.head(header))
        columns, named = header_columns(source, sheet.row(header))
        return sheet[header + 1 :], columns, int(sheet.widths[header]), named
    if (headings := _headings(sheet)).all():
        return sheet, [], 0, None
    width = sheet[~headings].usual_width()
    title = int(np.argmax((sheet.widths > 1) | headings | (width == 1)))
    note_title(source, sheet.head(title))
    if width == 2:
        return below_pair_header(source, sheet[title:]), [0, 1], 2, None
    return sheet[title:], [0, 1, 2, 3], 4, None


def _headings(sheet: Sheet) -> Mask:
    return sheet.where(lambda text: text.startswith(HEADING))[sheet.column(0)]


def _without_colons(sheet: Sheet) -> Sheet:
    """man : woman :: king : queen"""
    for place in np.flatnonzero(sheet.widths == 7):
        if sheet.row(place)[1][1::2] == [":", "::", ":"]:
            cells = sheet.cells[sheet.starts[place] :]
            cells[:4], sheet.widths[place] = cells[:7:2], 4
    return sheet


def _category_names(sheet: Sheet, headings: Mask, named: int | None, first: str) -> tuple[list[str], Numbers]:
    """The names, and each question's. A name holds until the next, since spreadsheets often give it only once."""
    given = {}
    if named is not None:
        places = np.flatnonzero((sheet.column(named) != EMPTY) & ~headings)
        given = dict(zip(places.tolist(), sheet.spelt(sheet.column(named)[places]), strict=True))
    for place in np.flatnonzero(headings).tolist():
        if name := " ".join(sheet.row(place)[1])[1:].strip():
            given[place] = name
    starts, spellings = sorted(given), dict[str, str]()
    for place in starts:  # Family and family are one category, under the name that comes first
        given[place] = spellings.setdefault(unicodedata.normalize("NFKC", given[place]).casefold(), given[place])
    used, of_row = distinct(np.searchsorted(starts, np.flatnonzero(~headings), "right"))
    names, merged = numbered(given[starts[run - 1]] if run else first for run in used.tolist())
    return names, merged[of_row]


def _words(source: Source, sheet: Sheet, columns: list[int], width: int) -> Numbers:
    words = np.array([sheet.column(place) for place in columns])
    if (faulty := (words == EMPTY).any(axis=0) | (sheet.widths > width)).any():
        line, cells = sheet.row(faulty.argmax())
        like = "a pair, as on the other lines" if len(columns) == 2 else "four words, as in 'man woman king queen'"
        found = counted(len(cells), "cell") if all(cells) else "an empty cell"
        raise WordkinError(
            f"{source}, line {line}: expected {like}, but found {found}: "
            f"{' '.join(cells)!r:.80}. Start a heading with ': ' and a comment with '# '."
        )
    return words.T


def _paired(texts: list[str], words: Numbers) -> tuple[list[Pair], Numbers]:
    """Takes the words two by two: the different pairs, and the place of each pair among them."""
    keys, places = distinct(words[::2].astype(np.int64) * len(texts) + words[1::2])
    return [_pair(texts[key // len(texts)], texts[key % len(texts)]) for key in keys.tolist()], places


def _pair(word: str, answers: str) -> Pair:
    return (word, *(dict.fromkeys(filter(None, map(str.strip, answers.split("/")))) or [answers]))


def _kind(name: str) -> str | None:
    return "syntactic" if _SYNTACTIC.search(name) else "semantic" if _SEMANTIC.search(name) else None


def _refuse_odd_one_out(source: Source, examples: Numbers, thirds: Numbers, fourths: Numbers) -> None:
    size = 1 + int(max(thirds.max(), fourths.max()))
    beginnings, places = np.unique(examples.astype(np.int64) * size + thirds, return_inverse=True)
    if 5 <= len(beginnings) < len(fourths) / 3 and len(np.unique(places * size + fourths)) > 3 * len(beginnings):
        raise _OddOneOutError(
            f"{source}: the same three words come with many different fourth ones, so this is an odd-one-out test "
            "and not analogies. If they are all right answers, put them on one line, as in big/large."
        )
