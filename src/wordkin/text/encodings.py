"""What --encoding says about each file: `latin-1` for all, or `de=latin-1,*.rus=cp1251` for some."""

import codecs
import glob
from pathlib import PurePath

from wordkin.errors import WordkinError
from wordkin.text.paths import Source

USUAL = "utf-8"


def encoding_rules(given: str) -> list[tuple[str, str]]:
    """Each pattern of names, with its encoding. The empty pattern, which is for all other files, comes last."""
    parts = (part.rpartition("=") for part in str(given).split(","))
    rules = [(pattern.strip(), name.strip()) for pattern, _, name in parts]
    for pattern, name in rules:
        try:
            "".encode(name)
        except (LookupError, ValueError) as error:
            raise WordkinError(f"--encoding {name} is not known. Try latin-1, cp1252 or utf-16.") from error
        if pattern and not PurePath(pattern).parts:
            raise WordkinError(f"--encoding {pattern}={name} names no files. For all of them, write --encoding {name}.")
    others = [name for pattern, name in rules if not pattern] or [USUAL]
    if len(others) > 1:
        raise WordkinError(
            f"--encoding {given} does not say which files have which. Name a file or folder: FOLDER={others[-1]}."
        )
    return [*(rule for rule in rules if rule[0]), ("", others[0])]


def encoding_of(source: Source, given: str) -> str:
    return _rule_for(source, given)[1]


def refuse_if_utf8(source: Source, given: str, block: bytes) -> None:
    """Latin-1 and its kin accept any bytes, so UTF-8 that is read as one of them would silently become nonsense."""
    pattern, name = _rule_for(source, given)
    if codecs.lookup(name).name.startswith("utf") or pattern == _own_pattern(source):
        return
    try:
        if codecs.getincrementaldecoder(USUAL)().decode(block).isascii():
            return
    except UnicodeDecodeError:
        return
    raise WordkinError(
        f"{source} is UTF-8, and would be garbled as {name}. Leave --encoding out, or give it only to the files or "
        f"folders that need it: --encoding FOLDER={name}. To insist, write {_own_pattern(source)}={name}."
    )


def remedy_for(source: Source) -> str:
    """For a file that could not be decoded."""
    some = f" For one file or folder among others, write --encoding '{_own_pattern(source)}=latin-1' or FOLDER=latin-1."
    usual = "Name the file's encoding, such as --encoding latin-1, or cp1252 for Western text from Windows."
    return usual + some * (not source.named)


def _rule_for(source: Source, given: str) -> tuple[str, str]:
    """The first whose pattern fits the end of the file's path, or of a folder above it."""
    places = source.path, *source.path.parents
    return next(rule for rule in encoding_rules(given) if not rule[0] or any(at.match(rule[0]) for at in places))


def _own_pattern(source: Source) -> str:
    return glob.escape(source.path.name).replace(",", "?")
