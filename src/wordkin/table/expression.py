"""Word arithmetic as people type it."""

import re
from collections.abc import Callable

from wordkin.errors import WordkinError

_SIGNS = {"+": 1, "-": -1, "−": -1, "–": -1}
_PART = re.compile(r'"([^"]+)"(?!\S)|(\S+)')
_SIGN = re.compile("([-+−–])")
_EXAMPLE = 'Write it as in: king - man + woman. A word with spaces goes in double quotes: "new york".'


def parse_expression(text: str, is_word: Callable[[str], bool]) -> list[tuple[int, str]]:
    """Each word with its sign. A hyphen or plus belongs to a word if the table has that word."""
    terms: list[tuple[int, str]] = []
    sign: int | None = None
    for quoted, bare in _PART.findall(text):
        whole = quoted or is_word(bare)
        for part in [quoted or bare] if whole else filter(None, _SIGN.split(bare)):
            # Where only a word can stand, a table's own "+" or "-" is that word.
            if part in _SIGNS and not quoted and sign is None:
                sign = _SIGNS[part]
            elif (part in _SIGNS and not whole) or (terms and sign is None):
                raise WordkinError(f"Expected one + or - between the words of {text!r}. {_EXAMPLE}")
            else:
                terms.append((sign or 1, part))
                sign = None
    if not terms or sign is not None:
        raise WordkinError(f"The expression {text!r} must end with a word. {_EXAMPLE}")
    return terms


def format_expression(terms: list[tuple[int, str]]) -> str:
    text = " ".join(f"{'+' if sign > 0 else '-'} {word}" for sign, word in terms)
    return text.removeprefix("+ ")
