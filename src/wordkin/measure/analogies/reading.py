"""Questions from the Google format, BATS folders, spreadsheets and Python lists."""

import functools
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from wordkin.data import GOOGLE_ANALOGIES
from wordkin.errors import WordkinError, counted, listed, note
from wordkin.measure.analogies.questions import Category, Pair, Questions
from wordkin.measure.lists import Row, note_title, read_list, usual_width
from wordkin.output import PathLike
from wordkin.text.paths import Source, find_sources

Written = Iterable[Sequence[str]]
QuestionSource = PathLike | Written | Mapping[str, Written] | None

_NOT_QUESTIONS = re.compile(r"(licen[cs]e|readme|copying|notice|metadata|thumbs|desktop)\b", re.IGNORECASE)
_WORD_COLUMN = re.compile(
    r"(word|wort|term|w)[ _-]?([1-4a-d])?|[a-d](['′*2]|[ _]?(prime|star))?|source|target|answers?|expected",
    re.IGNORECASE,
)
_CATEGORY_COLUMN = re.compile(r"category|type|section|relation|group", re.IGNORECASE)
_SYNTACTIC = re.compile(r"(?i:syntactic|morpholog)|^gram\d|^[ID]\d\d \[|^(JJ|NN|VB)[A-Z]*_(JJ|NN|VB)")
_SEMANTIC = re.compile(r"(?i:semantic)|^[EL]\d\d \[")
_PAIR_COLUMNS = re.compile(
    r"(singular|plural|present|past|base|root|stem|lemma|inflected|derived|positive|comparative|superlative|noun|verb"
    r"|adjective|adverb|participle|gerund|infinitive|masculine|feminine|male|female|country|capital|city|state|currency"
    r"|language|nationality|synonym|antonym|opposite|hypernym|hyponym|word|term|from|to|input|output|question|answer"
    r"|x|y|col(umn)?[ _]?\d|v\d)([ _](form|tense|word|city|name))?",
    re.IGNORECASE,
)
_HEADER_WITHIN = 10  # rows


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
            categories += _file_categories(source, encoding)
        except _OddOneOutError as error:
            if source.named:
                raise
            note(f"Left out {error}")
    if skipped:
        note(f"Not read as questions: {listed(skipped)}.")
    return Questions(os.fspath(questions), categories)


@functools.cache
def _google() -> Questions:
    return Questions("the Google analogy set", _file_categories(Source(GOOGLE_ANALOGIES), "utf-8"))


def _given_category(name: str, items: Written) -> Category:
    category = Category(name, _kind(name), [], [])
    for number, item in enumerate(items, 1):
        cells = item.split() if isinstance(item, str) else list(item) if isinstance(item, Iterable) else []
        if len(cells) not in (2, 4) or not all(isinstance(cell, str) and cell for cell in cells):
            raise WordkinError(f"{name}, item {number}: expected four words or a pair, found {item!r:.80}.")
        _add(category, cells)
    return category


def _file_categories(source: Source, encoding: str) -> list[Category]:
    stem = source.path.name.rpartition(source.kind)[0] if source.kind else ""
    categories: dict[str, Category] = {}
    for name, cells in _entries(source, read_list(source, encoding, 2), stem or source.path.name):
        if name not in categories:
            categories[name] = Category(name, _kind(name) or _kind(stem), [], [])
        _add(categories[name], cells)
    found = list(categories.values())
    _refuse_odd_one_out(source, [example for category in found for example in category.examples])
    if lonely := [category.name for category in found if len(category.pairs) == 1]:
        note(f"{source}: one pair alone makes no question, in {listed(lonely)}.")
    if any(re.match(r"gram\d", name) for name in categories):  # Google marks only its syntactic half
        return [Category(old.name, old.kind or "semantic", old.examples, old.pairs) for old in found]
    return found


def _entries(source: Source, rows: list[Row], name: str) -> Iterator[tuple[str, list[str]]]:
    """Each question or pair, with its category's name."""
    header = _find_header(rows)
    body = [(line, _without_colons(cells)) for line, cells in rows[0 if header is None else header + 1 :]]
    if not (filled := [row for row in body if not _is_heading(row[1])]):
        return
    if header is None:
        width, named = usual_width(filled), None
        title = next(i for i, (_, cells) in enumerate(body) if len(cells) > 1 or _is_heading(cells) or width == 1)
        note_title(source, body[:title])
        body, width = body[title:], width if width == 2 else 4
        if width == 2 and source.kind in (".csv", ".tsv"):
            body = _below_pair_header(source, body)
        columns = list(range(width))
    else:
        note_title(source, rows[:header])
        (columns, named), width = _columns(source, rows[header]), len(rows[header][1])
    for line, cells in body:
        if _is_heading(cells):
            name = " ".join(cells)[1:].strip() or name
            continue
        words = [cells[column] for column in columns if column < len(cells) and cells[column]]
        if len(words) < len(columns) or len(cells) > width:
            like = "a pair, as on the other lines" if len(columns) == 2 else "four words, as in 'man woman king queen'"
            raise WordkinError(
                f"{source}, line {line}: expected {like}, but found {counted(sum(map(bool, cells)), 'cell')}: "
                f"{' '.join(cells)!r:.80}. Start a heading with ': ' and a comment with '# '."
            )
        if named is not None and named < len(cells):
            name = cells[named] or name  # spreadsheets often name a category on its first row only
        yield name, words


def _is_heading(cells: list[str]) -> bool:
    return cells[0].startswith(":")


def _without_colons(cells: list[str]) -> list[str]:
    """man : woman :: king : queen"""
    return cells[::2] if len(cells) == 7 and cells[1::2] == [":", "::", ":"] else cells


def _find_header(rows: list[Row]) -> int | None:
    """Names such as a, b or w1 may be a toy table's words, but then other rows use them too."""
    for number, (_, cells) in enumerate(rows[:-1][:_HEADER_WITHIN]):
        if _is_heading(cells):
            break
        names = [cell for cell in cells if _WORD_COLUMN.fullmatch(cell)]
        if len(names) == len(cells) in (2, 4):
            used = {cell for _, others in rows[number + 1 :] for cell in others}
            return number if len(used.intersection(names)) < len(names) / 2 or len(names[0]) > 3 else None
        if len(names) >= 4 or (len(names) >= 2 and any(map(_CATEGORY_COLUMN.fullmatch, cells))):
            return number
    return None


def _below_pair_header(source: Source, rows: list[Row]) -> list[Row]:
    """A sheet's first row may name the relation, as country,capital does. Its names or its capitals show that."""
    (line, first), below = rows[0], [cell for _, cells in rows[1:] for cell in cells]
    if len(first) != 2 or len(rows) < 3 or _is_heading(first) or set(first) & set(below):
        return rows
    in_name = re.findall(r"[^\W_]+", source.path.name.lower())
    named = all(_PAIR_COLUMNS.fullmatch(cell) or cell.lower() in in_name for cell in first)
    if named or (all(cell[:1].isupper() for cell in first) and not any(cell[:1].isupper() for cell in below)):
        note(f"{source}, line {line}: took {','.join(first)!r} for a header. If it is a pair, put word1,word2 above.")
        return rows[1:]
    note(f"{source}, line {line}: read {','.join(first)!r:.80} as a pair. If it is a header, write word1,word2.")
    return rows


def _columns(source: Source, header: Row) -> tuple[list[int], int | None]:
    """Where the words are, and where the category is."""
    line, names = header
    words = [i for i, name in enumerate(names) if _WORD_COLUMN.fullmatch(name)]
    category = next((i for i, name in enumerate(names) if _CATEGORY_COLUMN.fullmatch(name)), None)
    if len(words) != 4 and (len(words) != 2 or len(names) > 4):
        raise WordkinError(f"{source}, line {line}: name the columns with the words word1, word2, word3 and word4.")
    # Columns named by number or letter may stand in any order; an answer's always comes last.
    order = [re.sub(r"^(word|wort|term|w)[ _-]?", "", names[i].lower()) for i in words]
    if all(key in ("1", "2", "3", "4", "a", "b", "c", "d", "target", "answer", "expected") for key in order):
        words = [i for _, i in sorted(zip(((len(key), key) for key in order), words, strict=True))]
    return words, category


def _add(category: Category, cells: Sequence[str]) -> None:
    if len(cells) == 2:
        category.pairs.append(_pair(*cells))
    else:
        category.examples.append((_pair(cells[0], cells[1]), _pair(cells[2], cells[3])))


@functools.lru_cache(4096)
def _pair(word: str, answers: str) -> Pair:
    return (word, *(dict.fromkeys(filter(None, map(str.strip, answers.split("/")))) or [answers]))


def _kind(name: str) -> str | None:
    return "syntactic" if _SYNTACTIC.search(name) else "semantic" if _SEMANTIC.search(name) else None


def _refuse_odd_one_out(source: Source, examples: list[tuple[Pair, Pair]]) -> None:
    endings = Counter((example, asked[0]) for example, asked in set(examples))
    if len(endings) >= 5 and endings.total() > 3 * len(endings):
        raise _OddOneOutError(
            f"{source}: the same three words come with many different fourth ones, so this is an odd-one-out test "
            "and not analogies. If they are all right answers, put them on one line, as in big/large."
        )
