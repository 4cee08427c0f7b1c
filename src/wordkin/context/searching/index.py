"""The passages of a corpus as it is now, with their vectors."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import xxhash

from wordkin import __version__
from wordkin.cache import Arrays
from wordkin.context.encoding.batches import runs_of
from wordkin.context.encoding.encoder import Encoder
from wordkin.context.encoding.pieces import Floats
from wordkin.context.searching.store import Store, digest, text_keys
from wordkin.context.static import StaticModel
from wordkin.context.words import split_sentences
from wordkin.errors import WordkinError, note
from wordkin.machine import require_memory
from wordkin.progress import Progress, Reporter
from wordkin.text.decoding import utf8
from wordkin.text.passages import read_passages
from wordkin.text.paths import STANDARD_INPUT, Source
from wordkin.text.reading import Reading, Text, files_of

LONGEST_PASSAGE = 1000
"""In characters. Longer ones are divided between sentences: one vector cannot stand for many subjects."""
# Each run of characters is saved as soon as it is done, which takes some seconds.
_ENCODER_RUN, _STATIC_RUN = 200_000, 8_000_000
_UNSETTLED = "unsettled"  # the state of files that were being written: their vectors are reused, their places never


@dataclass(frozen=True)
class Index:
    arrays: Arrays
    embedded: int = 0
    """How many passages had no vector yet."""

    @property
    def vectors(self) -> Floats:
        return self.arrays["vectors"]

    @property
    def blank(self) -> np.ndarray:
        """The passages with nothing that the model can read."""
        return self.arrays["blank"]

    def passages(self, rows: Iterable[int]) -> list[tuple[str, str | None, int]]:
        """The text, file and line of each."""
        text, offsets, places = self.arrays["text"], self.arrays["offsets"], self.arrays["places"]
        files = json.loads(self.arrays["files"].tobytes())
        return [
            (text[offsets[row] : offsets[row + 1]].tobytes().decode(), files[places[row, 0]], int(places[row, 1]))
            for row in rows
        ]


def current_index(model: Encoder | StaticModel, corpus: Text, reading: Reading, progress: Reporter) -> Index:
    """Files are hashed on every call. Their times and sizes could stay the same through an edit."""
    kind = digest(model.digest, isinstance(model, Encoder) and model.bfloat16)
    sources = files_of(corpus)
    if not sources or not all(source.path != STANDARD_INPUT and source.path.is_file() for source in sources):
        texts, arrays = _passages(corpus, reading)
        state = digest(*(xxhash.xxh3_128_hexdigest(values.data) for values in arrays.values()))
        store = Store(kind, state)
        return Index(kept) if (kept := store.open(state)) else _build(model, store, state, texts, arrays, progress)
    names = [corpus] if isinstance(corpus, str | os.PathLike) else list(corpus)
    store = Store(kind, digest([os.path.abspath(name) for name in names], reading))  # type: ignore[arg-type]  # noqa: PTH100
    state = _state(sources)
    if kept := store.open(state):
        return Index(kept)
    progress(Progress("reading", unit="passages"))
    texts, arrays = _passages(sources, reading)
    index = _build(model, store, state if _state(sources) == state else _UNSETTLED, texts, arrays, progress)
    if _state(files_of(corpus)) != state:  # embedding may have taken hours
        note("The corpus changed during the search, and was read again.")
        again = _build(model, store, _UNSETTLED, *_passages(corpus, reading), progress)
        return Index(again.arrays, index.embedded + again.embedded)
    return index


def _state(sources: Sequence[Source]) -> str:
    contents, buffer = [], bytearray(1 << 18)
    for source in sources:
        hashed = xxhash.xxh3_128()
        try:
            with source.path.open("rb", buffering=0) as file:
                while size := file.readinto(buffer):
                    hashed.update(memoryview(buffer)[:size])
        except OSError as error:
            raise WordkinError(f"Cannot read {source}: {error.strerror}.") from error
        contents.append((str(source), hashed.hexdigest()))
    return digest(__version__, contents)


def _passages(corpus: Text, reading: Reading) -> tuple[list[str], Arrays]:
    texts, places = [], []
    files: dict[str | None, int] = {}
    for passage in read_passages(corpus, reading):
        for text in split_sentences(passage.text, LONGEST_PASSAGE):
            texts.append(text)
            places.append((files.setdefault(passage.file, len(files)), passage.line))
    if not texts:
        raise WordkinError("The corpus holds no text to search.")
    encoded = [utf8(text) for text in texts]
    return texts, {
        "keys": text_keys(encoded).view(np.uint8),
        "text": np.frombuffer(b"".join(encoded), np.uint8),
        "offsets": np.cumsum([0, *map(len, encoded)], dtype=np.int64),
        "places": np.array(places, np.int64),
        "files": np.frombuffer(json.dumps(list(files)).encode(), np.uint8),
    }


def _build(
    model: Encoder | StaticModel, store: Store, state: str, texts: list[str], arrays: Arrays, progress: Reporter
) -> Index:
    require_memory(8 * len(texts) * model.sentence_dim, "The index", "Search the corpus in parts.")
    keys, vectors = arrays["keys"].view("S16"), np.zeros((len(texts), model.sentence_dim), np.float32)
    _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
    original = firsts[inverse]
    missing = ~store.fill(keys, vectors)
    new = np.flatnonzero(missing & (original == np.arange(len(texts))))
    for run in runs_of([len(texts[row]) for row in new], _ENCODER_RUN if isinstance(model, Encoder) else _STATIC_RUN):
        vectors[new[run]] = found = _embed(model, [texts[row] for row in new[run]], run.start, len(new), progress)
        if run.stop < len(new):
            store.keep_part(keys[new[run]], found)
    repeats = np.flatnonzero(missing & (original != np.arange(len(texts))))
    vectors[repeats] = vectors[original[repeats]]
    arrays = arrays | {"vectors": vectors, "blank": np.flatnonzero(~vectors.any(axis=1)).astype(np.int64)}
    store.keep(state, arrays)
    return Index(arrays, len(new))


def _embed(model: Encoder | StaticModel, texts: list[str], before: int, total: int, progress: Reporter) -> Floats:
    def report(within: Progress) -> None:
        progress(Progress("embedding", before + within.done, total, "passages"))

    report(Progress(""))
    if isinstance(model, Encoder):
        return model.embed(texts, "document", bulk=True, progress=report)
    return model.embed(texts)
