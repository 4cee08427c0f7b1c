"""From a name to a stream of bytes: a plain or compressed file, standard input, or a member of a zip."""

import contextlib
import io
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from wordkin.errors import WordkinError, listed
from wordkin.progress import Reporter, silent
from wordkin.text.decoding import open_bytes
from wordkin.text.paths import STANDARD_INPUT, Source

HEAD = 1 << 20  # bytes
_ZIP = b"PK\x03\x04", b"PK\x05\x06"
_MOST_MEMBERS = 1000
_UNPACKERS = ("zlib", "_lzma")  # zipfile lets their errors through
_PAPERWORK = re.compile(r"(^|/)(\.|__MACOSX/|readme|licen[cs]e|copying)|\.(md|json|pdf|html)$|/$", re.IGNORECASE)

Place = Path | zipfile.Path


@dataclass(frozen=True)
class Opened:
    name: str
    place: Place
    file: io.BufferedReader
    head: bytes
    """The first bytes. They are still to be read from `file`."""
    size: int | None
    """How many bytes there are, where that is known for sure."""
    report: Reporter = silent


@contextlib.contextmanager
def open_place(place: Place) -> Iterator[Opened]:
    with contextlib.ExitStack() as stack:
        raw: Any
        if isinstance(place, Path):
            raw, name = stack.enter_context(open_bytes(Source(place))), str(Source(place))
        else:
            raw, name = stack.enter_context(place.open("rb")), str(place)
        file = io.BufferedReader(raw, HEAD)
        stack.callback(file.detach)
        head, size = file.peek(), None
        if isinstance(place, Path) and place != STANDARD_INPUT and place.is_file():
            with place.open("rb") as stored:
                size = place.stat().st_size if stored.read(64) == head[:64] else None
        yield Opened(name, place, file, head, size)


@contextlib.contextmanager
def open_vectors(path: Path, holds_vectors: Callable[[Opened], bool]) -> Iterator[Opened]:
    """Open the file, or the one vector file in a zip. A path that leads through a zip names one of its members."""
    archive = next((parent for parent in path.parents if parent.is_file() and zipfile.is_zipfile(parent)), path)
    try:
        with open_place(archive) as opened:
            if archive == path and not opened.head.startswith(_ZIP):
                yield opened
                return
        with zipfile.ZipFile(archive) as bundle:
            member = _member(bundle, path.relative_to(archive), holds_vectors)
            with open_place(member) as opened:
                yield opened
    except (zipfile.BadZipFile, EOFError, UnicodeDecodeError) as error:
        raise WordkinError(f"{archive} is not a whole zip file ({error}). Fetch it again.") from error
    except (NotImplementedError, RuntimeError) as error:
        raise WordkinError(f"{archive} cannot be unpacked here ({error}). Unzip it first.") from error
    except Exception as error:
        if type(error).__module__ in _UNPACKERS:
            raise WordkinError(f"{archive} is damaged or cut off ({error}). Fetch it again.") from error
        raise


def _member(bundle: zipfile.ZipFile, inner: Path, holds_vectors: Callable[[Opened], bool]) -> zipfile.Path:
    def qualifies(name: str) -> bool:
        with open_place(zipfile.Path(bundle, name)) as opened:
            return holds_vectors(opened)

    names = [name for name in bundle.namelist() if not _PAPERWORK.search(name)]
    if inner.parts:
        if (wanted := str(PurePosixPath(*inner.parts))) not in bundle.namelist():
            raise WordkinError(f"{bundle.filename} holds no {wanted}. It holds {listed(names) or 'no vectors'}.")
        return zipfile.Path(bundle, wanted)
    found = list(filter(qualifies, names)) if 1 < len(names) <= _MOST_MEMBERS else names
    if not found:
        raise WordkinError(
            f"{bundle.filename} holds no vector file. It holds {listed(bundle.namelist()) or 'nothing'}."
        )
    if len(found) > 1:
        raise WordkinError(f"{bundle.filename} holds {listed(found)}. Name one, as in {bundle.filename}/{found[0]}")
    return zipfile.Path(bundle, found[0])
