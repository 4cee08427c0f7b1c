"""The Embedding Projector's pair of files: rows of numbers, and their words in the same order."""

import contextlib
import itertools
import re
from typing import cast

from wordkin.errors import WordkinError, counted
from wordkin.table.contents import Contents
from wordkin.table.formats import text
from wordkin.table.formats.gathering import decode_words, gather
from wordkin.table.formats.lines import first_lines, line_blocks
from wordkin.table.formats.opening import Opened, Place, open_place

_NAME = re.compile(r"(.*?)(\.tsv|\.txt)?(\.gz|\.bz2|\.xz|\.zst)?", re.IGNORECASE | re.DOTALL)
_VECTORS = re.compile(r"tensors?|vectors?|vecs|embeddings?", re.IGNORECASE)
_SPARE_WORDS = 100_000  # read beyond the vectors, to say how many there are
_WORD_COLUMNS = (b"word", b"token", b"label", b"name")


def words_name(name: str) -> str:
    """What wordkin calls the file of words that goes with this file of vectors."""
    stem, _, packing = _parts(name)
    return f"{stem}.metadata.tsv{packing}"


def is_projector(opened: Opened) -> bool:
    """Only numbers. Whole numbers in the first column are item IDs, unless a file of words lies beside."""
    lines = first_lines(opened.head, text.SAMPLE)
    rows = [line.split() for line in lines]
    if not rows or any(line[:1].isspace() for line in lines) or not all(all(map(text.is_number, row)) for row in rows):
        return False
    if any(b"." in row[0] or b"e" in row[0] for row in rows):
        return not (text.HEADER.fullmatch(lines[0]) and b" " in lines[0])
    return b" " not in lines[0].strip() and words_beside(opened.place) is not None


def read(opened: Opened, limit: int | None, labels: Place | None) -> Contents:
    labels = labels or words_beside(opened.place)
    if labels is None:
        raise WordkinError(
            f"{opened.name} holds numbers but no words. Put the words beside it, one on each line, in "
            f"{words_name(opened.place.name)}, or name their file: wordkin convert VECTORS OUT --labels WORDS"
        )
    lines = first_lines(opened.head, text.SAMPLE)
    dim = text.usual([len(line.split()) for line in lines])
    shape = text.Shape(None, dim, b"\t" if b"\t" in lines[0] else b" ", has_words=False)
    vectors = text.read_rows(opened, shape, limit)[1]
    words = _read_words(labels, most := len(vectors) + _SPARE_WORDS)
    if len(words) < len(vectors) or (len(words) > len(vectors) != limit):
        held = counted(len(words), "word") + " or more" * (len(words) >= most)
        raise WordkinError(
            f"{opened.name} holds {counted(len(vectors), 'vector')}, but {labels} holds {held}. "
            "The words need one line each, and a header only if their file has several columns."
        )
    return gather(opened.name, f"Projector ({labels.name})", words[: len(vectors)], vectors)


def _parts(name: str) -> tuple[str, ...]:
    match = _NAME.fullmatch(name)
    return match.groups("") if match else (name, "", "")


def words_beside(place: Place) -> Place | None:
    """Under our name, or one that gensim, TensorBoard or TensorFlow's tutorials give it."""
    stem, _, packing = _parts(place.name)
    stems = [f"{stem}.metadata", f"{stem}_metadata", *(_VECTORS.sub(word, stem) for word in ("metadata", "meta"))]
    names = [f"{other}.tsv{ending}" for other in stems if other != stem for ending in (packing, "")]
    folder = cast(Place, place.parent)
    return next((folder / name for name in names if (folder / name).is_file()), None)


def _read_words(place: Place, most: int) -> list[str]:
    with open_place(place) as opened, contextlib.closing(line_blocks(opened)) as blocks:
        first = itertools.islice((line for block in blocks for line in block.texts), most + 1)  # and a header
        lines = [line.removesuffix(b"\n").removesuffix(b"\r") for line in first]
    if not lines or b"\t" not in lines[0].rstrip():
        return decode_words([line.rstrip(b"\t") for line in lines])
    names = [name.strip().lower() for name in lines[0].split(b"\t")]
    column = next((names.index(name) for name in _WORD_COLUMNS if name in names), 0)
    return decode_words([(line.split(b"\t") + [b""] * column)[column] for line in lines[1:]])
