"""Reading a corpus into an index. Only this module of the package needs compiled code."""

import dataclasses
import json
import tempfile
from array import array
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError, collected_notes
from wordkin.machine import usable_threads
from wordkin.measure.concordance.index import Index, Numbers
from wordkin.measure.concordance.recipe import Recipe
from wordkin.measure.concordance.texts import line_texts
from wordkin.progress import Progress, Reporter
from wordkin.results import plain
from wordkin.scratch import Scratch
from wordkin.simd.jit import announce_compiling, kernel
from wordkin.table.contents import Contents
from wordkin.table.words import PackedWords
from wordkin.text.account import Account
from wordkin.text.corpus import Corpus, select
from wordkin.text.documents import find_documents, outline_for
from wordkin.text.kept import Kept
from wordkin.text.reading import Reading, Text, files_of
from wordkin.training.preparing import Preparer
from wordkin.training.settings import choose_settings

_BATCH = 1 << 20  # bytes of text
_LEEWAY = 0.1


def build(recipe: Recipe, text: Text, names: list[str], report: Reporter) -> Index:
    """`text` is read twice or more. `names` are those of its files."""
    if kept := Kept.among(files_of(text)):
        raise WordkinError(f"Lines cannot be cited from {kept.path}, which holds only word IDs. Give the text itself.")
    reading, origin = recipe.reading, recipe.contents.origin
    with announce_compiling(report):
        with collected_notes() as notes:
            corpus, account = _encode(recipe, text, reading, report)
        if origin and reading.unit == "auto" and _only_lines_differ(account, origin.corpus, recipe.contents):
            # A model does not record --unit, but its count of lines gives it away.
            other = dataclasses.replace(reading, unit="paragraph" if account.lines > origin.corpus.lines else "line")
            with collected_notes() as other_notes:
                again = _encode(recipe, text, other, report)
            if again[1].digest == origin.corpus.digest:
                reading, notes, (corpus, account) = other, other_notes, again
        documents = find_documents(corpus, recipe.document)
        word_starts = np.append(0, corpus.counts.cumsum())
        positions = _positions(corpus.ids, word_starts)
    lines, words = documents.lines, PackedWords.pack(corpus.words)
    files, line_numbers = lines.places()
    places = {name: place for place, name in enumerate(names)}
    in_order = np.array([-1 if name is None else places[name] for name in lines.outline.files], np.int32)
    about: dict[str, Any] = {"account": plain(account), "document": documents.meaning, "documents": len(documents)}
    return Index(
        about | {"notes": notes},
        corpus.ids,
        positions,
        word_starts,
        np.frombuffer(words.text, np.uint8),
        words.offsets,
        words.order,
        np.append(0, lines.ends),
        *_store_text(line_texts(text, reading, lines, bool(names)), len(lines), report),
        in_order[files],
        line_numbers,
        documents.of_line.astype(np.int32),
    )


def _encode(recipe: Recipe, text: Text, reading: Reading, report: Reporter) -> tuple[Corpus, Account]:
    """The corpus with every word, and the account that training would have given of it."""
    contents, tokenizer = recipe.contents, None
    if contents.tokenizer is not None:
        from wordkin.bpe.files import from_document

        tokenizer = from_document(json.loads(contents.tokenizer))
    phrasing = {"phrases": True, "phrase_passes": len(contents.phrases.passes)} if contents.phrases else {}
    preparer = Preparer(
        reading, choose_settings(None, **phrasing), usable_threads(None), report, tokenizer, contents.phrases
    )
    corpus = preparer.read(text, 1, outline_for(recipe.document, reading))
    if contents.origin and contents.origin.growth:
        kept = [word for word in corpus.words if contents.words.find(word) is not None]
    else:
        kept = corpus.words[: np.count_nonzero(corpus.counts >= recipe.min_count)]
    return corpus, (select(corpus, kept) if 0 < len(kept) < len(corpus.words) else corpus).account


def _only_lines_differ(found: Account, trained: Account, contents: Contents) -> bool:
    """Phrases and a tokenizer's pieces shift a little with the ends of lines; words do not."""
    leeway = _LEEWAY * trained.tokens_read if contents.phrases or contents.tokenizer else 0
    return found.lines != trained.lines and abs(found.tokens_read - trained.tokens_read) <= leeway


def _store_text(texts: Iterator[str], lines: int, report: Reporter) -> tuple[NDArray[np.uint8], Numbers]:
    starts, batch = array("q", [0]), bytearray()
    with Scratch("the corpus's text") as stored, collected_notes():  # the first reading made the same notes
        for text in texts:
            batch += text.encode()
            starts.append(stored.size + len(batch))
            if len(batch) > _BATCH:
                stored.append(np.frombuffer(batch, np.uint8))
                batch = bytearray()
                report(Progress("indexing", len(starts), lines, "lines"))
        stored.append(np.frombuffer(batch + b"\n", np.uint8))
        if len(starts) != lines + 1:
            raise WordkinError("The corpus changed while it was being read. Try again once it is still.")
        return stored.mapped(np.uint8).values, np.frombuffer(starts, np.int64)


def _positions(ids: NDArray[np.int32], word_starts: Numbers) -> NDArray[np.integer]:
    with tempfile.TemporaryFile(prefix="wordkin-") as file:
        kind = np.uint32 if len(ids) < 2**32 else np.int64
        positions: NDArray[np.integer] = np.asarray(np.memmap(file, kind, "w+", shape=int(word_starts[-1])))
    _deal(ids, word_starts.copy(), positions)
    return positions


@kernel
def _deal(ids: NDArray[np.int32], free: Numbers, positions: NDArray[np.integer]) -> None:
    for position in range(len(ids)):
        word = ids[position]
        if word >= 0:
            positions[free[word]] = position
            free[word] += 1
