"""Telling a header from the questions under it, and what it says of their columns."""

import re
import unicodedata

import numpy as np

from wordkin.errors import WordkinError, note
from wordkin.measure.lists import Row, Sheet
from wordkin.text.paths import Source

HEADING = ":"

_WORD_COLUMN = re.compile(
    r"(word|wort|term|w)[ _-]?([1-4a-d])?|[a-d](['′*2]|[ _]?(prime|star))?|source|target|answers?|expected",
    re.IGNORECASE,
)
_CATEGORY_COLUMN = re.compile(r"category|type|section|relation|group", re.IGNORECASE)
_PAIR_COLUMNS = re.compile(
    r"(singular|plural|present|past|base|root|stem|lemma|inflected|derived|positive|comparative|superlative|noun|verb"
    r"|adjective|adverb|participle|gerund|infinitive|masculine|feminine|male|female|country|capital|city|state|currency"
    r"|language|nationality|synonym|antonym|opposite|hypernym|hyponym|word|term|from|to|input|output|question|answer"
    r"|x|y|col(umn)?[ _]?\d|v\d)([ _](form|tense|word|city|name))?",
    re.IGNORECASE,
)
_HEADER_WITHIN = 10  # rows
_FEWEST_ALIKE = 5  # pairs that show how a list's pairs look


def find_header(sheet: Sheet) -> int | None:
    """Names such as a, b or w1 may be a toy table's words, but then other rows use them too."""
    for number, (_, cells) in enumerate(sheet[:-1].head(_HEADER_WITHIN)):
        if cells[0].startswith(HEADING):
            break
        names = [cell for cell in cells if _WORD_COLUMN.fullmatch(cell)]
        if len(names) == len(cells) in (2, 4):
            used = set(sheet.spelt(np.unique(sheet.cells[sheet.starts[number + 1] :])))
            return number if len(used.intersection(names)) < len(names) / 2 or len(names[0]) > 3 else None
        if len(names) >= 4 or (len(names) >= 2 and any(map(_CATEGORY_COLUMN.fullmatch, cells))):
            return number
    return None


def below_pair_header(source: Source, sheet: Sheet) -> Sheet:
    """A first row may name the relation, as country,capital does. Its names show that, or in a CSV or TSV its looks."""
    (line, first), rest, is_table = sheet.row(0), sheet[1:], source.kind in (".csv", ".tsv")
    rest = rest[rest.widths == 2]
    left, right = (rest.spelt(rest.column(place)) for place in (0, 1))
    if len(first) != 2 or len(rest) < 2 or first[0].startswith(HEADING) or {*first} & {*left, *right}:
        return sheet
    in_name = re.findall(r"[^\W_]+", source.path.name.lower())
    named = all(_PAIR_COLUMNS.fullmatch(cell) or cell.lower() in in_name for cell in first)
    if named or (is_table and _stands_out(first, left, right)):
        note(f"{source}, line {line}: took {','.join(first)!r} for a header. If it is a pair, put word1,word2 above.")
        return sheet[1:]
    if is_table:
        note(f"{source}, line {line}: read {','.join(first)!r:.80} as a pair. If it is a header, write word1,word2.")
    return sheet


def _stands_out(first: list[str], left: list[str], right: list[str]) -> bool:
    """By its capitals, by a name of several words, or by lacking the common stem that the pairs under it have."""
    below = left + right
    if all(cell[:1].isupper() for cell in first) and not any(cell[:1].isupper() for cell in below):
        return True
    tests = str.islower, str.isupper, re.compile(r"[ _(]").search
    return len(left) >= _FEWEST_ALIKE and (
        any(all(map(test, first)) and not any(map(test, below)) for test in tests)
        or (not _share_stem(*first) and all(map(_share_stem, left, right)))
    )


def _share_stem(one: str, other: str) -> bool:
    one, other = (unicodedata.normalize("NFD", word.lower()) for word in (one, other))
    return one[:1] == other[:1] or one in other


def header_columns(source: Source, header: Row) -> tuple[list[int], int | None]:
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
