"""A corpus, ready to say where its words are."""

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from typing import Any

import numpy as np

from wordkin.errors import WordkinError, counted, listed, note
from wordkin.measure.concordance import excerpts
from wordkin.measure.concordance.excerpts import Excerpt
from wordkin.measure.concordance.index import Index, Numbers, Positions, fetch, keep, place_for, stamp_of
from wordkin.measure.concordance.recipe import Recipe
from wordkin.output import PathLike
from wordkin.progress import Reporter, silent
from wordkin.results import Grid, Layout, Records, Result
from wordkin.table.files import load
from wordkin.table.queries import at_least_one
from wordkin.table.table import Table
from wordkin.table.words import PackedWords
from wordkin.text.account import Account
from wordkin.text.paths import STANDARD_INPUT
from wordkin.text.phrases import JOINER
from wordkin.text.reading import Reading, Text, files_of

_SHORT_LINE = 6  # tokens; a heading says little about a word
_MOST_LOOKED_AT = 2000  # lines, and occurrences in each
_TRIES = 20  # candidates for each line wanted


@dataclass(frozen=True, repr=False)
class Examples(Result):
    words: tuple[str, ...]
    total: int
    """How many lines hold the words."""
    lines: tuple[Excerpt, ...]

    def layout(self) -> Layout:
        found = f"{counted(self.total, 'line')} with {' and '.join(map(repr, self.words))}."
        return [found, *[Grid([(line.place, line.marked()) for line in self.lines])] * bool(self.lines)]

    def records(self) -> Records:
        return ("file", "line", "text"), [(line.file, line.line, line.text) for line in self.lines]


class Concordance:
    """Made by `concordance`. Threads may share one."""

    def __init__(self, index: Index, files: list[str], recipe: Recipe) -> None:
        self.index, self.files, self._recipe = index, files, recipe
        self.words = PackedWords(index.word_text.tobytes(), index.word_offsets, index.word_order)
        self.counts = np.diff(index.word_starts)
        self.account = Account(**index.about["account"])
        """As training would give it, with the model's minimum count."""
        self.name = listed(files, 3) if files else "The text"
        self.document: str = index.about["document"]
        """What one document is, to end the sentence "A document is …"."""
        self._table = Table.from_contents(recipe.contents)

    def __repr__(self) -> str:
        return f"<wordkin concordance: {counted(self.account.tokens_read, 'token')} of {self.name}>"

    def matches(self, table: Table) -> bool | None:
        """Whether the table was trained on this text. None if it does not say."""
        return None if table.origin is None else table.origin.corpus.digest == self.account.digest

    def mismatch(self, table: Table) -> str | None:
        """Why these lines may not be what the table learned from."""
        if table.origin is None:
            return "The model does not record its corpus, so it may not have been trained on this text."
        if self.matches(table):
            return None
        ours, theirs = self.account, table.origin.corpus
        return (
            f"{self.name} does not match the corpus that the model was {'last ' * bool(table.origin.growth)}trained "
            f"on: its digest is {ours.digest[:12]}, with {counted(ours.tokens_read, 'token')}, and the model's is "
            f"{theirs.digest[:12]}, with {theirs.tokens_read:,}. Its lines need not explain the vectors. For those "
            "that do, give the same files in the same order, with the same --field, --encoding and --unit."
        )

    def id(self, word: str) -> int | None:
        """The word's number in this corpus, after the model's normalisation."""
        spellings = [word, JOINER.join(self._recipe.splitter.words(word))]
        if (row := self._table.find(word)) is not None:
            spellings.insert(0, self._recipe.contents.words[row])
        return next((found for found in map(self.words.find, spellings) if found is not None), None)

    def positions(self, word: str) -> Positions:
        """The rising offsets of the word in `index.ids`; none if it does not occur. They may be unsigned."""
        found = self.id(word)
        return self.index.positions[slice(0) if found is None else slice(*self.index.word_starts[found : found + 2])]

    def lines_at(self, positions: Any) -> Numbers:
        return np.asarray(np.searchsorted(self.index.line_starts, positions, side="right") - 1)

    def lines(self, word: str, other: str | None = None, *, k: int = 5) -> Examples:
        """Up to `k` different lines with the word, spread over the corpus; or those where it is nearest to `other`."""
        words, k = (word,) if other is None else (word, other), at_least_one(k, "k")
        asked = [self.positions(word) for word in {self.id(word): word for word in words}.values()]
        own, *others = sorted(asked, key=len)
        lines, starts = self._holding(own), self.index.line_starts
        for positions in others:
            lines = lines[np.subtract(*self._ranges(positions, lines)) != 0]
        if not len(lines):
            return Examples(words, 0, ())
        first, last = self._ranges(own, sample(lines, max(_MOST_LOOKED_AT, k)))
        sizes = np.minimum(last - first, _MOST_LOOKED_AT)
        found = own[np.repeat(first - sizes.cumsum() + sizes, sizes) + np.arange(sizes.sum())]
        rows = np.stack([found if one is own else self._nearest(found, one) for one in asked], axis=1).astype(np.int64)
        within = self.lines_at(found)
        short = starts[within + 1] - starts[within] <= _SHORT_LINE
        return Examples(
            words, len(lines), self.choose(rows[np.lexsort((scattered(rows[:, 0]), short, np.ptp(rows, axis=1)))], k)
        )

    def choose(self, candidates: Numbers, k: int) -> tuple[Excerpt, ...]:
        """Excerpts for the first rows of positions that differ in their text and, if they can, in their document."""
        candidates = candidates[: _TRIES * k]
        lines = self.lines_at(candidates[:, 0])
        firsts = [np.unique(keys, return_index=True)[1] for keys in (self.index.documents[lines], lines)]
        chosen: dict[str, Excerpt] = {}
        for place in dict.fromkeys(place for places in firsts for place in sorted(places.tolist())):
            if len(chosen) < k:
                excerpt = self.excerpt(candidates[place].tolist())
                chosen.setdefault(excerpt.text, excerpt)
        return tuple(chosen.values())

    def excerpt(self, positions: Iterable[int]) -> Excerpt:
        """The real text around some positions of one line. It cites the first one's place."""
        index, positions = self.index, list(positions)
        line = int(self.lines_at(positions[0]))
        first, end = int(index.line_starts[line]), int(index.line_starts[line + 1]) - 1
        data = index.text[index.text_starts[line] : index.text_starts[line + 1]]

        def span(position: int) -> excerpts.Span:
            start = max(first, position - excerpts.NEIGHBOURS)
            near = index.ids[start : min(end, position + excerpts.NEIGHBOURS + 1)].tolist()
            tokens = [self._spell(self.words[word]) for word in near]
            return excerpts.locate(data, tokens, position - start, (position - first) / (end - first))

        file = self.files[index.files[line]] if self.files else None
        return excerpts.excerpt(data, list(map(span, positions)), file, int(index.line_numbers[line]))

    def _holding(self, positions: Positions) -> Numbers:
        """The lines with any of the positions, by searching for whichever are fewer."""
        if len(positions) > len(self.index.documents):
            return np.flatnonzero(np.diff(positions.searchsorted(self.index.line_starts.astype(positions.dtype))))
        lines = self.lines_at(positions)
        return lines.compress(np.diff(lines, prepend=-1) != 0)

    def _ranges(self, positions: Positions, lines: Numbers) -> tuple[Numbers, Numbers]:
        """Where each line's positions begin and end."""
        starts, ends = (self.index.line_starts[edge].astype(positions.dtype) for edge in (lines, lines + 1))
        return positions.searchsorted(starts), positions.searchsorted(ends)

    def _nearest(self, own: Positions, others: Positions) -> Numbers:
        """For each of `own`, the nearest of the others in its line, which must have one."""
        first, last = self._ranges(others, self.lines_at(own))
        following = others.searchsorted(own)
        before, after = (others[np.clip(at, first, last - 1)].astype(np.int64) for at in (following - 1, following))
        return np.where(abs(before - own) < abs(after - own), before, after)

    @functools.cached_property
    def _spell(self) -> Callable[[str], str]:
        """From a token to its letters, which a tokenizer's marks are not."""
        if (description := self._recipe.contents.tokenizer) is None:
            return str
        import tokenizers

        decoder = tokenizers.Tokenizer.from_str(description).decoder
        return lambda piece: (decoder.decode([piece]) if decoder else piece).removeprefix("##").strip(" \ufffd")


def scattered(positions: Numbers) -> Numbers:
    """Keys that put positions in an order that looks random, and is always the same."""
    return (positions + 1) * np.int64(0x1E3779B97F4A7C15)


def sample(values: Positions, most: int) -> Numbers:
    """All of them, or one from each of `most` equal stretches."""
    if len(values) > most:
        edges = np.arange(most + 1) * len(values) // most
        values = values[edges[:-1] + (scattered(edges[:-1]) >> 20) % np.diff(edges)]
    return values.astype(np.int64)


def concordance(
    model: Table | PathLike, corpus: Text, *, document: str | None = None,
    progress: Reporter = silent, **reading: Any,
) -> Concordance:  # fmt: skip
    """Index a corpus, splitting it as the model's was. The index of files is kept, and used until they change.

    `reading` takes `field`, `encoding` and `unit`, as in training, and `split` where the model cannot say.
    `document` is the model's own, or else auto.
    """
    table = model if isinstance(model, Table) else load(model)
    document = document or (table.origin.settings if table.origin else {}).get("document", "auto")
    recipe = Recipe(table.contents, Reading(**reading), document)
    if isinstance(corpus, Iterable) and not (
        isinstance(corpus, str | bytes | Mapping | Set) or hasattr(corpus, "columns")
    ):
        corpus = [list(item) if isinstance(item, Iterator) else item for item in corpus]  # type: ignore[assignment]
    sources = files_of(corpus)
    for source in sources:
        if source.path == STANDARD_INPUT or not source.path.is_file():
            raise WordkinError(f"Lines cannot be cited from {source}, which is not a file. Save the text to one.")
    names, stamp = list(map(str, sources)), stamp_of(sources)
    # Text from Python and a splitting function have no name by which to know them again.
    path = place_for(sources, recipe.identity()) if sources and not callable(recipe.reading.split) else None
    if (index := fetch(path, stamp) if path else None) is None:
        from wordkin.measure.concordance.building import build

        index = build(recipe, corpus, names, progress)
        if path:
            keep(path, stamp, index)
    for message in index.about["notes"]:
        note(message)
    return Concordance(index, names, recipe)
