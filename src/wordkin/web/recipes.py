"""The Python and the command that give a view's result. Whatever the user typed is quoted, so it stays text."""

import os
import re
import shlex

from wordkin.results import printable


def python(function: str, *arguments: object, **keywords: object) -> str:
    """A call. Keywords that are None are left out, and a `Name` is written as it stands."""
    named = (f"{name}={literal(value)}" for name, value in keywords.items() if value is not None)
    return f"{function}({', '.join([*map(literal, arguments), *named])})"


class Name(str):
    """A variable, or other code, among the arguments of a call."""


def literal(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, Name):
        return str(value)
    return f'"{repr(value)[1:-1]}"' if isinstance(value, str) and '"' not in value else repr(value)


def command(name: str, *arguments: object, **options: object) -> str:
    """As in `command("near", model, word, k=5)`. None or False leaves an option out, and a list repeats it."""
    flags, words = [], list(map(str, arguments))
    for option, value in options.items():
        if value is not None and value is not False:
            flag = f"-{option}" if len(option) == 1 else f"--{option.replace('_', '-')}"
            flags += [flag] if value is True else [part for each in _each(value) for part in (flag, str(each))]
    looks_like_option = any(word.startswith("-") for word in words)
    parts = [*flags, "--", *words] if looks_like_option else [*words, *flags]
    return " ".join(["wordkin", name, *map(_quoted, parts)])


def _each(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _quoted(word: str) -> str:
    if os.name == "nt":  # for PowerShell, which takes curly quotes for straight ones
        return word if re.fullmatch(r"[\w./:\\-]+", word) else "'" + re.sub("(['‘’‚‛])", r"\1\1", word) + "'"
    if printable(word) == word:
        return shlex.quote(word)
    # A terminal would obey a pasted control character, even between quotes.
    escaped = (
        "\\" * (each in "\\'") + each
        if printable(each) == each
        else "".join(f"\\x{byte:02x}" for byte in each.encode(errors="replace"))
        for each in word
    )
    return f"$'{''.join(escaped)}'"
