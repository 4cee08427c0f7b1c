"""fastText's own .bin models: with no signature, and in versions 11 and 12."""

import struct
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError, counted
from wordkin.table.contents import Contents
from wordkin.table.formats.gathering import MOST_DIMENSIONS, GrowingMatrix, gather
from wordkin.table.formats.opening import Opened
from wordkin.table.formats.records import CutOffError, read_records
from wordkin.table.matrix import Matrix, spans
from wordkin.table.subwords import LONGEST_NGRAM, Subwords
from wordkin.table.words import from_bytes

_MAGIC = struct.pack("<i", 793712314)
_ARGUMENTS = struct.Struct("<i20x5i12x")
_NEWEST = 12
_SUPERVISED = 3
_LINE_END = "</s>"  # since version 12 this word has no n-grams


class _Arguments(NamedTuple):
    dim: int
    loss: int
    model: int
    buckets: int
    min_n: int
    max_n: int

    def are_possible(self) -> bool:
        known = 0 < self.dim <= MOST_DIMENSIONS and 1 <= self.loss <= 4 and 1 <= self.model <= _SUPERVISED
        return known and min(self) >= 0 and self.max_n <= LONGEST_NGRAM


def is_fasttext(head: bytes) -> bool:
    if head.startswith(_MAGIC):
        return True
    return len(head) >= _ARGUMENTS.size and _Arguments(*_ARGUMENTS.unpack_from(head)).are_possible()


def read(opened: Opened, limit: int | None) -> Contents:
    try:
        return _read(opened, limit)
    except (struct.error, CutOffError, EOFError):
        raise WordkinError(
            f"{opened.name} is a fastText model, but damaged or cut off: it does not hold what its header declares. "
            "Fetch it again."
        ) from None


def _read(opened: Opened, limit: int | None) -> Contents:
    def unpack(layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, opened.file.read(struct.calcsize(layout)))

    signed = opened.head.startswith(_MAGIC)
    version = unpack("<4xi")[0] if signed else 0
    if version > _NEWEST:
        raise WordkinError(f"{opened.name} is a fastText model of unknown version {version}. Open its .vec file.")
    arguments = _Arguments(*unpack(_ARGUMENTS.format))
    entries, size, labels, pruned = unpack("<3i8xq") if signed else (*unpack("<3i8x"), -1)
    if not arguments.are_possible() or not 0 < size <= entries == size + labels:
        raise EOFError
    words, counts = _dictionary(opened, entries)
    if pruned >= 0 or (signed and unpack("?")[0]):
        raise WordkinError(
            f"{opened.name} is a quantised fastText model (.ftz), which holds only approximate vectors. Open the .bin "
            "that it was made from, or export vectors with: fasttext print-word-vectors"
        )
    if unpack("<2q") != (size + arguments.buckets, arguments.dim):
        raise EOFError
    if opened.size and 4 * (size + arguments.buckets) * arguments.dim > opened.size:
        raise EOFError
    wanted = min(size, limit or size)
    words, vectors, subwords = words[:wanted], _matrix(opened, wanted, arguments.dim), None
    old_classifier = version == 11 and arguments.model == _SUPERVISED  # these record n-grams that they never used
    if arguments.buckets and arguments.max_n >= max(arguments.min_n, 1) and not old_classifier:
        for span in spans(size - wanted, arguments.dim):
            _rows(opened, span, arguments.dim)
        ngrams = _matrix(opened, arguments.buckets, arguments.dim)
        if not (np.isfinite(ngrams.min()) and np.isfinite(ngrams.max())):
            raise WordkinError(
                f"The n-gram rows of {opened.name} hold NaN or infinite values. Fetch or train it again."
            )
        subwords = Subwords(arguments.min_n, arguments.max_n, arguments.buckets, None, Matrix(ngrams))
        bare = [words.index(_LINE_END)] if version == _NEWEST and _LINE_END in words else []
        with np.errstate(all="ignore"):
            own = vectors[bare]
            subwords.average_into(vectors, words)
            vectors[bare] = own
    oddities = [f"This is a classifier. Its {counted(labels, 'label')} are not in the table."] * bool(labels)
    return gather(opened.name, "fastText model", words, vectors, counts[:wanted], subwords=subwords, oddities=oddities)


def _dictionary(opened: Opened, entries: int) -> tuple[list[str], NDArray[np.int64]]:
    words, counts = [], []
    for batch, data in read_records(opened.file, b"\0", 9, entries):
        words += from_bytes(batch).split("\0")[:-1]
        counts.append(data[:, :8].copy().view("<i8")[:, 0])
    if len(words) < entries:
        raise EOFError
    return words, np.concatenate(counts)


def _matrix(opened: Opened, rows: int, dim: int) -> NDArray[np.float32]:
    matrix = GrowingMatrix(opened, dim, rows, opened.size and opened.size // (4 * dim))
    for span in spans(rows, dim):
        matrix.add(_rows(opened, span, dim))
    return matrix.finish()


def _rows(opened: Opened, span: slice, dim: int) -> NDArray[np.float32]:
    size = 4 * dim * (span.stop - span.start)
    if len(data := opened.file.read(size)) < size:
        raise EOFError
    return np.frombuffer(data, "<f4").reshape(-1, dim)
