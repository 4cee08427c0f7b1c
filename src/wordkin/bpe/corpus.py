"""A corpus whose words are a tokenizer's pieces, and rows for the pieces that were too rare to train."""

import dataclasses
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from wordkin.bpe.batch import GROUP, gathered
from wordkin.bpe.tokenizer import Tokenizer
from wordkin.errors import WordkinError, counted, note
from wordkin.progress import Reporter
from wordkin.simd.hashing import fill_uniform
from wordkin.table.contents import Contents
from wordkin.table.matrix import Matrix
from wordkin.table.words import ListedWords
from wordkin.text.corpus import Corpus, store
from wordkin.text.outline import Outline
from wordkin.text.passages import plain_lines
from wordkin.text.reading import Reading, Text
from wordkin.text.splitting import Splitter
from wordkin.text.vocabulary import DROPPED, LINE_END, Translation, Vocabulary, frequent_enough

Vectors = NDArray[np.float32]

_LONGEST_PART = 100  # characters


def encode_pieces(
    text: Text, reading: Reading, tokenizer: Tokenizer, min_count: int, threads: int, report: Reporter,
    outline: Outline | None = None,
) -> tuple[Corpus, dict[str, int]]:  # fmt: skip
    """The corpus of the pieces that occur at least `min_count` times, and every other token with its count."""
    if reading.split != "words":
        raise WordkinError("The tokenizer does the splitting. Leave out --split or --tokenizer.")
    tokens = {number: token for token, number in tokenizer.vocab.items()}
    line_end = tokenizer.vocab_size
    counts = np.zeros(line_end + 1, np.int64)
    # With a space before it, a line's first word has the pieces that it has everywhere else.
    indent = " " * tokenizer.keeps_spaces

    def blocks() -> Iterator[NDArray[np.int32]]:
        for lines in gathered((line and indent + line for line in plain_lines(text, reading, outline)), 16 * GROUP):
            batch = tokenizer.encode_many(lines, threads=threads)
            counts[:] += np.bincount(batch.ids, minlength=len(counts))
            yield np.insert(batch.ids, batch.bounds[1:], line_end)

    def vocabulary() -> Vocabulary:
        kept = frequent_enough(counts, min_count)
        kept = kept[np.argsort(-counts[kept], kind="stable")]
        ids = np.full(len(counts), DROPPED, np.int32)
        ids[kept], ids[line_end] = np.arange(len(kept)), LINE_END
        translation = Translation(ids, np.zeros(1, np.int64), np.zeros(0, np.int32))
        words = [tokens.pop(number) for number in kept.tolist()]
        return Vocabulary(words, counts[kept], translation, int(counts.sum()), int(np.count_nonzero(counts)))

    corpus = store(blocks(), vocabulary, Splitter(), report, outline)
    rare = sorted(tokens, key=lambda number: (-counts[number], number))
    return corpus, {tokens[number]: int(counts[number]) for number in rare}


def with_every_token(
    contents: Contents, counts: NDArray[np.int64], tokenizer: Tokenizer, rare: dict[str, int]
) -> Contents:
    """Any word may be split into any of the tokens, so the rare ones get rows too, after those that were trained."""
    trained, vectors = contents.words.all, contents.vectors.whole()
    added = rows_for_rare(list(rare), trained, vectors, tokenizer)
    return dataclasses.replace(
        contents,
        words=ListedWords([*trained, *rare]),
        vectors=Matrix(np.concatenate([vectors, added])),
        counts=np.array([*counts, *rare.values()], np.int64),
        contexts=contents.contexts and Matrix(np.concatenate([contents.contexts.whole(), np.zeros_like(added)])),
        tokenizer=tokenizer.to_json(),
    )


def rows_for_rare(rare: Sequence[str], trained: Sequence[str], vectors: Vectors, tokenizer: Tokenizer) -> Vectors:
    """Each rare token's row is the mean of the trained pieces that spell it. With none, it is small and random."""
    row_of = {token: row for row, token in enumerate(trained)}
    rows = np.empty((len(rare), vectors.shape[1]), np.float32)
    fill_uniform(np.uint64(0), 0.5 / vectors.shape[1], rows)
    untrained = 0
    for row, token in zip(rows, rare, strict=True):
        parts = [] if token in tokenizer.special_tokens else _longest_parts(token, row_of, tokenizer.inner_mark)
        if parts:
            row[:] = vectors[parts].mean(axis=0, dtype=np.float64)
        untrained += not parts
    if rare:
        note(
            f"{counted(len(rare), 'token')} came fewer than --min-count times. {len(rare) - untrained:,} got the mean "
            f"of the trained pieces that spell them; {untrained:,} have no such piece, and got small random rows."
        )
    return rows


def _longest_parts(token: str, row_of: dict[str, int], inner_mark: str) -> list[int]:
    """From the left, the longest trained piece each time. A symbol that starts none is passed over."""
    mark = inner_mark if token.startswith(inner_mark) else ""
    text, parts, start = token.removeprefix(mark), [], 0
    while start < len(text):
        ends = range(min(len(text), start + _LONGEST_PART), start, -1)
        end = next((end for end in ends if mark + text[start:end] in row_of), None)
        if end is not None and text[start:end] not in ("Ġ", "▁", " "):  # a lone space says nothing about a word
            parts.append(row_of[mark + text[start:end]])
        start, mark = end or start + 1, inner_mark
    return parts
