"""The records of a JSON file, one at a time: JSON Lines, or an array of any size and layout."""

import json
import re
from collections.abc import Iterator
from typing import Any

from wordkin.errors import WordkinError
from wordkin.text.paths import Source

_BETWEEN = re.compile(r"[\s,]*")
_LONGEST_TOKEN = 16  # an error this near the end of the text so far may be a number or an escape that goes on


def json_records(source: Source | str, blocks: Iterator[str], longest: int) -> Iterator[tuple[int, Any]]:
    """Each value, or each element of one that is an array, with the line on which it starts."""
    decode, text, at, line, in_array = json.JSONDecoder().raw_decode, "", 0, 1, False
    while True:
        start = _BETWEEN.match(text, at).end()  # type: ignore[union-attr]
        at, line = start, line + text.count("\n", at, start)
        if at == len(text):
            text, at = next(blocks, ""), 0
            if not text:
                break
        elif text[at] == ("]" if in_array else "["):
            at, in_array = at + 1, not in_array
        else:
            try:
                value, end = decode(text, at)
            except json.JSONDecodeError as error:
                may_go_on = error.msg.startswith("Unterminated") or error.pos > len(text) - _LONGEST_TOKEN
                if may_go_on and len(text) - at > longest:
                    raise _too_long(source, line, longest) from None
                if not (may_go_on and (more := _at_least(blocks, min(len(text) - at, longest + at - len(text))))):
                    raise _invalid(source, line + in_array * text.count("\n", at, error.pos), error.msg) from error
                text, at = text[at:] + more, 0
                continue
            except (ValueError, RecursionError) as error:
                raise _invalid(source, line, "too deep or too long") from error
            if end - at > longest:
                raise _too_long(source, line, longest)
            yield line, value
            at, line = end, line + text.count("\n", at, end)
    if in_array:
        raise WordkinError(f"{source}, line {line}: the JSON array has no end. If the file was cut off, get it again.")


def _at_least(blocks: Iterator[str], size: int) -> str:
    """A long record is decoded afresh with each addition, so additions double."""
    taken = []
    for block in blocks:
        taken.append(block)
        if (size := size - len(block)) < 0:
            break
    return "".join(taken)


def _invalid(source: Source | str, line: int, reason: str) -> WordkinError:
    return WordkinError(f"{source}, line {line}: this is not valid JSON ({reason}). Put one whole object on each line.")


def _too_long(source: Source | str, line: int, longest: int) -> WordkinError:
    return WordkinError(
        f"{source}, line {line}: this record is over {longest:,} characters long. Give each text an object of its own."
    )
