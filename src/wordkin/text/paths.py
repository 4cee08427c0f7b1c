"""From the names that a user gives to the files that they mean."""

import glob
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from wordkin.errors import WordkinError
from wordkin.output import PathLike, expanded

STANDARD_INPUT = Path("-")
_COMPRESSED = {".gz", ".bz2", ".xz", ".zst"}


@dataclass(frozen=True)
class Source:
    path: Path
    named: bool = True
    """False for a file that was only found in a folder, which may hold other things than text."""

    def __fspath__(self) -> str:
        return str(self.path)

    def __str__(self) -> str:
        return "standard input" if self.path == STANDARD_INPUT else str(self.path)

    @property
    def kind(self) -> str:
        """The suffix that is left once any compression is undone."""
        return (Path(self.path.stem) if self.path.suffix.lower() in _COMPRESSED else self.path).suffix.lower()


def find_sources(names: Iterable[PathLike]) -> list[Source]:
    """Files in the order given; folders and globs in name order, which is the same on every system."""
    return [source for name in names for source in ([name] if isinstance(name, Source) else _expand(os.fspath(name)))]


def _expand(name: str) -> list[Source]:
    path = expanded(name)
    if name == "-":
        return [Source(STANDARD_INPUT)]
    if name and os.path.exists(path):  # noqa: PTH110 (Path.exists refuses a name that is too long)
        matches = [path]
    else:
        matches = sorted((Path(match) for match in glob.glob(str(path), recursive=True) if name), key=_order)  # noqa: PTH207
    if not matches:
        hint = " From Python, text itself goes in a list: [text]." if name.count(" ") > 2 else ""
        raise WordkinError(f"{name[:200]!r}: no such file or folder. Check the name and the current folder.{hint}")
    found: dict[Path, Source] = {}  # a ** pattern matches a folder and also the files in it
    for match in matches:
        for source in _walk(match, frozenset()) if match.is_dir() else [Source(match, named=match == path)]:
            found.setdefault(source.path, source)
    if not found:
        raise WordkinError(f"{name} holds no files. Give a folder of text files.")
    return list(found.values())


def _walk(folder: Path, above: frozenset[Path]) -> Iterator[Source]:
    if (real := folder.resolve()) in above:  # a link back to an enclosing folder
        return
    for path in sorted(folder.iterdir(), key=_order):
        if not path.name.startswith("."):
            yield from _walk(path, above | {real}) if path.is_dir() else [Source(path, named=False)]


def _order(path: Path) -> tuple[str, ...]:
    return path.parts
