"""An encoded corpus in a file, so that a large text is read only once. docs/scale.md gives the format."""

import contextlib
import dataclasses
import json
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError, listed
from wordkin.output import PathLike, replacing
from wordkin.scratch import Mapped, Scratch, require_scratch
from wordkin.text.decoding import KEPT_ABOUT, is_kept
from wordkin.text.outline import FILE, VALUES, WHOLE_FILE, Lines, Outline
from wordkin.text.paths import STANDARD_INPUT, Source
from wordkin.text.reading import Reading
from wordkin.text.splitting import Splitter
from wordkin.text.vocabulary import LINE_END

if TYPE_CHECKING:
    from wordkin.text.corpus import Corpus

VERSION = 1
_BLOCK = 1 << 18  # numbers
_SHORT, _LONG = np.dtype("<i4"), np.dtype("<i8")


def write_kept(path: PathLike, corpus: "Corpus", reading: Reading) -> None:
    """`corpus` has every word of the text, and its lines."""
    assert corpus.lines is not None
    outline = corpus.lines.outline
    about = {
        "version": VERSION,
        "reading": {name: getattr(reading, name) for name in ("field", "encoding", "unit")},
        "splitter": dataclasses.asdict(corpus.splitter),
        "words": corpus.words,
        "fields": outline.fields,
        "files": list(outline.files),
        "values": list(outline.values),
    }
    arrays: dict[str, tuple[Mapped, np.dtype[Any]]] = {
        "counts": (Mapped(corpus.counts), _LONG),
        "parts": (Mapped(outline.parts.ravel()), _LONG),
        "lines": (Mapped(corpus.lines.marks.ravel()), _LONG),
        "ids": (corpus.mapped, _SHORT),
    }
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:

        def add(name: str, blocks: Iterable[Any]) -> None:
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # with its fixed date, the same bytes on every system
            with archive.open(entry, "w", force_zip64=True) as member:
                member.writelines(blocks)

        add(KEPT_ABOUT, [json.dumps(about, separators=(",", ":")).encode()])
        for name, (mapped, kind) in arrays.items():
            add(name, (block.astype(kind, copy=False).data for block in mapped.blocks(_BLOCK)))


@dataclass(frozen=True)
class Kept:
    path: Path

    @classmethod
    def among(cls, sources: list[Source]) -> "Kept | None":
        """A kept corpus stands alone. Among other files, reading refuses it."""
        if len(sources) != 1 or not sources[0].named or sources[0].path == STANDARD_INPUT:
            return None
        with contextlib.suppress(OSError):  # reading says what is wrong
            if sources[0].path.is_file():  # a pipe cannot be read twice
                with sources[0].path.open("rb") as file:
                    return cls(sources[0].path) if is_kept(file.read(100)) else None
        return None

    def reading(self, given: Reading, exact: bool = False) -> Reading:
        """How the text was read. What is `given` must agree or, unless that is `exact`, be left at its default."""
        with self.opened() as file:
            return file.reading(given, exact)

    @contextlib.contextmanager
    def opened(self) -> Iterator["KeptFile"]:
        try:
            with zipfile.ZipFile(self.path) as archive:
                yield KeptFile(self.path, archive)
        except WordkinError:
            raise
        except (zipfile.BadZipFile, OSError, EOFError, LookupError, ValueError, TypeError, RuntimeError) as error:
            raise WordkinError(f"{self.path} is damaged or cut off ({error}). Run wordkin encode again.") from error


class KeptFile:
    """Everything is checked as it is read, because kernels index by these numbers without checking."""

    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        self._path, self._archive = path, archive
        _expect(all(entry.compress_type == zipfile.ZIP_STORED for entry in archive.infolist()), "storage")
        self._about = about = json.loads(archive.read(KEPT_ABOUT))
        if about["version"] > VERSION:
            raise WordkinError(f"{path} is from a newer wordkin. Upgrade, or run wordkin encode again.")
        self.splitter, self.words = Splitter(**about["splitter"]), list[str](about["words"])
        self.counts = np.frombuffer(archive.read("counts"), _LONG).astype(np.int64)
        _expect(set(map(type, self.words)) == {str} and len(self.words) == len(self.counts), "words")
        _expect((np.diff(self.counts, append=1) <= 0).all(), "counts")
        _expect(self.splitter.split in ("words", "whitespace", "custom"), "splitter")
        self.size = archive.getinfo("ids").file_size // _SHORT.itemsize

    def reading(self, given: Reading, exact: bool) -> Reading:
        split = self.splitter.split
        if split == "custom":
            split = given.split if callable(given.split) else "words"  # type: ignore[assignment]
        then = Reading(**self._about["reading"], split=split, keep_case=self.splitter.keep_case)
        if split == "whitespace":  # which never changes case
            then = dataclasses.replace(then, keep_case=given.keep_case)
        for name, default in dataclasses.asdict(Reading()).items():
            allowed = [getattr(then, name)] + [default] * (not exact or name not in ("split", "keep_case"))
            if getattr(given, name) not in allowed:
                raise WordkinError(
                    f"{self._path} was encoded with --{name.replace('_', '-')} {getattr(then, name)}, and this run "
                    f"needs {getattr(given, name)}. Run wordkin encode again with that, or give the text itself."
                )
        return then

    def ids(self) -> Iterator[NDArray[np.int32]]:
        require_scratch(4 * self.size, "The encoded corpus")
        block, tokens = np.zeros(1, np.int32), 0
        for block in self._blocks("ids", _SHORT):
            _expect(block.min() >= LINE_END and block.max() < len(self.words), "ids")
            tokens += int(np.count_nonzero(block >= 0))
            yield block
        _expect(block[-1] == LINE_END and tokens == self.counts.sum(), "ids")

    def lines(self, outline: Outline) -> Lines:
        """Fills `outline` as reading the text would have."""
        fields, files = self._about["fields"], self._about["files"]
        if missing := [repr(name) for name in outline.fields if name not in fields]:
            raise WordkinError(
                f"{self._path} did not keep the field {listed(missing)}. Run wordkin encode again, with --document."
            )
        columns = [fields.index(name) for name in outline.fields]
        values = [tuple(str(each[column]) for column in columns) for each in self._about["values"]]
        parts = np.frombuffer(self._archive.read("parts"), _LONG).reshape(-1, 4).astype(np.int64)
        _expect(parts[:, FILE].min() >= 0 and parts[:, FILE].max() < len(set(files)), "files")
        _expect(parts[:, VALUES].min() >= WHOLE_FILE, "values")
        numbers = [outline.values.setdefault(each, len(outline.values)) for each in values]
        parts[:, VALUES] = np.array([*numbers, WHOLE_FILE])[parts[:, VALUES]]
        outline.restore(files, parts)
        with Scratch("the places of the corpus's lines") as marks:
            for block in self._blocks("lines", _LONG):
                marks.append(block)
            return Lines(marks.mapped(np.int64).values.reshape(-1, 3), outline)

    def _blocks(self, name: str, kind: np.dtype[Any]) -> Iterator[NDArray[Any]]:
        with self._archive.open(name) as member:
            while data := member.read(_BLOCK * kind.itemsize):
                yield np.frombuffer(data, kind).astype(kind.newbyteorder("="), copy=False)


def _expect(holds: object, part: str) -> None:
    if not holds:
        raise ValueError(f"impossible {part}")
