"""Files for other programs. Each is checked to read back as it was meant before it takes its name."""

import contextlib
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray
from xopen import xopen

from wordkin.errors import WordkinError, note
from wordkin.machine import reuse_scratch_memory, usable_threads
from wordkin.output import replacing
from wordkin.parallel import in_order
from wordkin.table.contents import Contents
from wordkin.table.formats import reading
from wordkin.table.formats.naming import packing_of
from wordkin.table.formats.projector import words_name
from wordkin.table.matrix import spans
from wordkin.table.words import encode_all, from_bytes

_CHECKED_ROWS = 100
_UNFIT_WORD = re.compile(rb"[ \n]")
_UNFIT_LABEL = re.compile(rb"[\t\n\r]|^\s*$")


def write(contents: Contents, path: Path, kind: str) -> None:
    words, vectors = encode_all(contents.words.all), contents.vectors.whole()
    if (unfit := next(filter((_UNFIT_LABEL if kind == "projector" else _UNFIT_WORD).search, words), None)) is not None:
        raise _unfit(kind, unfit, "its white space would be taken for a separator")
    reuse_scratch_memory()
    packing, labels = packing_of(path), None
    with contextlib.ExitStack() as stack:
        if kind == "projector":
            labels = stack.enter_context(replacing(path.with_name(words_name(path.name))))
            with _packed(labels, packing) as file:
                file.write(b"\n".join([*words, b""]))
        draft = stack.enter_context(replacing(path))
        with _packed(draft, packing) as file:
            if kind.startswith("word2vec"):
                file.write(b"%d %d\n" % vectors.shape)
            for block in in_order(_encoder(kind, words, vectors), spans(*vectors.shape), usable_threads(None)):
                file.write(block)
        if not _starts_right(contents, draft, labels):
            raise _unfit(kind, words[0], "a file that starts with it would be taken for another format")
    if contents.tokenizer or contents.subwords:
        lost = "tokenizer" if contents.tokenizer else "n-gram rows"
        note(f"{path} has no place for the {lost}, so it gives no vectors for unseen words. A .wordkin file does.")
    if contents.runs:
        note(f"{path} has no place for the runs, so its answers have no intervals. A .wordkin file keeps them.")


def _unfit(kind: str, word: bytes, reason: str) -> WordkinError:
    return WordkinError(
        f"The word {from_bytes(word)!r:.200} cannot be written as {kind}: {reason}. "
        "Save a .wordkin file, which holds any word, or rename it."
    )


@contextlib.contextmanager
def _packed(path: Path, packing: str) -> Iterator[IO[bytes]]:
    with path.open("wb") as file, xopen(file, "wb", threads=0, format=packing or None) as packed:
        yield packed


def _encoder(kind: str, words: list[bytes], vectors: NDArray[np.float32]) -> Callable[[slice], bytes]:
    if kind == "word2vec-binary":
        return lambda span: b"".join(
            [b"%b %b\n" % (word, row.tobytes()) for word, row in zip(words[span], vectors[span], strict=True)]
        )
    from wordkin.table.kernels.printing import print_rows

    print_rows([b""], vectors[:1], b" ")  # compile here, where Ctrl-C is heard
    if kind == "projector":
        return lambda span: print_rows([b""] * len(words[span]), vectors[span], b"\t")
    return lambda span: print_rows([word + b" " for word in words[span]], vectors[span], b" ")


def _starts_right(contents: Contents, draft: Path, labels: Path | None) -> bool:
    rows = min(len(contents.words), _CHECKED_ROWS)
    try:
        found = reading.read(draft, rows, labels)
    except WordkinError:
        return False
    same_words = found.words.all == contents.words.all[:rows]
    return same_words and np.array_equal(found.vectors.whole(), contents.vectors.first(rows))
