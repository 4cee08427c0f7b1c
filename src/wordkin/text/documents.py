"""The documents of a corpus: the units that are resampled, dealt between sides and counted as separate evidence."""

import functools
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError, counted
from wordkin.simd.jit import kernel
from wordkin.text.corpus import Corpus, recount
from wordkin.text.outline import FILE, VALUES, WHOLE_FILE, Lines, Outline
from wordkin.text.reading import Reading

Numbers = NDArray[np.int64]

UNITS = ("file", "section", "line")
_WHOLE_NUMBER = re.compile(r"(-?\d+)[.,]00?")  # as a spreadsheet or pandas saves a year
_MEANINGS = {
    "file": "a file",
    "record": "a record",
    "item": "an item of the corpus",
    "section": "the text between blank lines",
    "line": "a line or paragraph",
}
_ENOUGH = 10  # documents
_LARGEST_SHARE = 1 / 3  # of the text, that one document may hold
_SHORTEST_COPY = 3  # words; shorter lines are alike by chance
_BLOCK = 1 << 18  # IDs
_MIX = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Documents:
    """Numbered from 0 in the order of their first lines."""

    meaning: str
    """What one document is, to end the sentence "A document is …"."""
    lines: Lines
    of_line: Numbers
    """The document of each line of the corpus."""
    first_lines: Numbers
    tokens: Numbers
    originals: Numbers
    """The first document with just the same kept words as each: itself, unless it is a copy."""

    def __len__(self) -> int:
        return len(self.tokens)

    @functools.cached_property
    def copies(self) -> Numbers:
        return np.flatnonzero(self.originals != np.arange(len(self)))

    def place(self, document: int) -> str:
        return self.lines.place(int(self.first_lines[document]))

    def about_copies(self) -> str | None:
        if not len(self.copies):
            return None
        example = int(self.copies[self.tokens[self.copies].argmax()])
        share = self.tokens[self.copies].sum() / self.tokens.sum()
        amount = f"{share:.1%}" if share >= 0.001 else "under 0.1%"
        return (
            f"{counted(len(self.copies), 'duplicate document')} ({amount} of the words), such as the one at "
            f"{self.place(example)}, which repeats {self.place(int(self.originals[example]))}"
        )


def outline_for(document: str, reading: Reading, *other_fields: str) -> Outline:
    """What reading must record for `find_documents`. Where the text is a field of records, `document` is one too."""
    if document == "auto" or (reading.field is None and document in UNITS):
        return Outline(other_fields)
    if reading.field is None:
        raise WordkinError(
            f"--document must be one of auto, {', '.join(UNITS)}, not {document!r}. "
            "To group records by a field, also name the one with the text, using --field."
        )
    return Outline(list(dict.fromkeys([document, *other_fields])))


def find_documents(corpus: Corpus, document: str = "auto") -> Documents:
    """`auto` takes the largest unit that leaves enough documents: a file or record, else a section, else a line."""
    lines = corpus.lines
    assert lines is not None, "the corpus must be encoded with an outline"
    sizes = lines.ends - lines.starts - 1
    for meaning, keys in _groupings(lines, document):  # noqa: B007 (the last one tried is kept)
        first_lines, of_line = _numbered(keys)
        tokens = np.bincount(of_line, sizes).astype(np.int64)
        if len(tokens) >= _ENOUGH and tokens.max() <= _LARGEST_SHARE * tokens.sum():
            break
    fingerprints = np.zeros(len(tokens), np.uint64)
    _fingerprint(corpus.ids, np.ascontiguousarray(lines.ends), of_line, fingerprints)
    corpus.mapped.release_pages()
    firsts, kinds = _numbered(fingerprints.view(np.int64))
    originals = np.where(tokens < _SHORTEST_COPY, np.arange(len(tokens)), firsts[kinds])
    return Documents(meaning, lines, of_line, first_lines, tokens, originals)


def subset(corpus: Corpus, documents: Documents, chosen: Numbers, min_count: int = 1) -> Corpus:
    """The chosen documents, each as often as it is chosen, with the words that then come `min_count` times.

    Only how often each is chosen matters, not the order.
    """
    times = np.bincount(chosen, minlength=len(documents))[documents.of_line]
    starts, ends = documents.lines.starts, documents.lines.ends

    def blocks() -> Iterator[NDArray[np.int32]]:
        out = np.empty(_BLOCK, np.int32)
        # One pass for each further copy, so that a document never follows itself into the same round.
        for copy in range(times.max()):
            wanted = times > copy
            ranges, done = np.stack([starts[wanted], ends[wanted]], axis=1), 0
            while done < len(ranges):
                done, written = _gather(corpus.ids, ranges, done, out)
                yield out[:written]
                corpus.mapped.release_pages()

    return recount(blocks(), corpus.words, corpus.splitter, min_count)


def label(value: str) -> str:
    """One spelling for values that look or mean the same."""
    value = unicodedata.normalize("NFC", " ".join(value.split()))
    return whole[1] if (whole := _WHOLE_NUMBER.fullmatch(value)) else value


def _groupings(lines: Lines, document: str) -> Iterator[tuple[str, Numbers]]:
    """The ways to group lines that `document` allows, largest first. Lines with one key make one document."""
    outline, parts = lines.outline, lines.parts()
    if document in outline.fields:
        numbers: dict[str, int] = {"": -1}
        column = outline.fields.index(document)
        keys = np.array([numbers.setdefault(label(values[column]), len(numbers)) for values in outline.values])
        keys = keys[outline.parts[parts, VALUES]]
        yield f"all records with one value of {document!r}", np.where(keys < 0, -1 - parts, keys)  # no value: alone
        return
    if document == "file":
        yield _MEANINGS["file"], outline.parts[parts, FILE]
    if document == "auto":
        whole = outline.parts[:, VALUES] == WHOLE_FILE
        kinds = ["file"] * bool(whole.any()) + ["item" if None in outline.files else "record"] * (not whole.all())
        yield " or ".join(_MEANINGS[kind] for kind in kinds), parts
    if document in ("auto", "section"):
        yield _MEANINGS["section"], parts + lines.gaps  # both only rise
    if document in ("auto", "line"):
        yield _MEANINGS["line"], np.arange(len(lines))


def _numbered(keys: Numbers) -> tuple[Numbers, Numbers]:
    """Where each different key first comes, in order, and each key's index in that."""
    _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    return firsts[order], np.argsort(order)[inverse]


@kernel
def _fingerprint(ids: NDArray[np.int32], ends: Numbers, of_line: Numbers, fingerprints: NDArray[np.uint64]) -> None:
    start = 0
    for line in range(len(ends)):
        mixed = fingerprints[of_line[line]]
        for word in ids[start : ends[line]]:
            mixed = (mixed ^ (mixed >> np.uint64(32)) ^ np.uint64(word + 2)) * _MIX
        fingerprints[of_line[line]], start = mixed, ends[line]


@kernel
def _gather(ids: NDArray[np.int32], ranges: Numbers, done: int, out: NDArray[np.int32]) -> tuple[int, int]:
    """Fill `out` from the ranges after the first `done`, using them up. Returns the new `done`, and the IDs written."""
    written = 0
    while done < len(ranges) and written < len(out):
        start = ranges[done, 0]
        size = min(ranges[done, 1] - start, len(out) - written)
        for i in range(size):
            out[np.uint64(written + i)] = ids[np.uint64(start + i)]
        written, ranges[done, 0] = written + size, start + size
        done += start + size == ranges[done, 1]
    return done, written
