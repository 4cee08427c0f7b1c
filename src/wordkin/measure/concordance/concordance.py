"""A corpus, ready to say where its words are."""

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from typing import Any

import numpy as np

from wordkin.errors import WordkinError, counted, listed, note
from wordkin.measure.concordance import excerpts
from wordkin.measure.concordance.excerpts import Excerpt
from wordkin.measure.concordance.index import Index, Numbers, fetch, keep, place_for, stamp_of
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
            "that do, give the same files in the same order, with the same --field."
        )

    def id(self, word: str) -> int | None:
        """The word's number in this corpus, after the model's normalisation."""
        spellings = [word, JOINER.join(self._recipe.splitter.words(word))]
        if (row := self._table.find(word)) is not None:
            spellings.insert(0, self._recipe.contents.words[row])
        return next((found for found in map(self.words.find, spellings) if found is not None), None)

    def positions(self, word: str) -> Numbers:
        """The rising offsets of the word in `index.ids`; none if it does not occur."""
        if (found := self.id(word)) is None:
            return np.zeros(0, np.int64)
        return self.index.positions[slice(*self.index.word_starts[found : found + 2])].astype(np.int64)

    def lines_at(self, positions: Any) -> Numbers:
        return np.asarray(np.searchsorted(self.index.line_starts, positions, side="right") - 1)

    def lines(self, word: str, other: str | None = None, *, k: int = 5, group: str | None = None) -> Examples:
        """Up to `k` different lines with the word, spread over the corpus; or those where it is nearest to `other`.

        `group` keeps to the documents with that value of the field `by`.
        """
        k, found = at_least_one(k, "k"), self.positions(word)[:, None]
        if group is not None:
            names = self.index.about["groups"]
            groups = self.index.groups[self.index.documents[self.lines_at(found[:, 0])]] if names else -2
            found = found[np.broadcast_to(groups == (names.index(group) if group in names else -1), len(found))]
        if other is not None:
            found = self._with_nearest(found[:, 0], self.positions(other))
        lines = self.lines_at(found[:, 0])
        short = self.index.line_starts[lines + 1] - self.index.line_starts[lines] <= _SHORT_LINE
        order = np.lexsort((scattered(found[:, 0]), short, np.ptp(found, axis=1)))
        total = len(lines) and 1 + int(np.count_nonzero(np.diff(lines)))
        return Examples((word,) if other is None else (word, other), total, self.choose(found[order], k))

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
        """The real text around some positions of one line."""
        index, positions = self.index, sorted(positions)
        line = int(self.lines_at(positions[0]))
        first, end = int(index.line_starts[line]), int(index.line_starts[line + 1]) - 1
        data = index.text[index.text_starts[line] : index.text_starts[line + 1]]

        def span(position: int) -> excerpts.Span:
            start = max(first, position - excerpts.NEIGHBOURS)
            near = index.ids[start : min(end, position + excerpts.NEIGHBOURS + 1)].tolist()
            tokens = [self._spell(self.words[word]) for word in near]
            return excerpts.locate(data, tokens, position - start, (position - first) / (end - first))

        spans = sorted(map(span, positions))
        number = int(index.line_numbers[line] + np.count_nonzero(data[: spans[0][0]] == ord("\n")))
        return Excerpt(self.files[index.files[line]] if self.files else None, number, *excerpts.cut(data, spans))

    def _with_nearest(self, own: Numbers, others: Numbers) -> Numbers:
        """Each of `own` that shares a line with one of `others`, beside the nearest."""
        if len(own) > len(others) > 0:  # most of them share no line
            own = own[np.isin(self.lines_at(own), self.lines_at(others))]
        padded = np.concatenate([[-1], others, [len(self.index.ids)]])
        sides = padded[np.stack([np.searchsorted(others, own), np.searchsorted(others, own, "right") + 1], axis=1)]
        distances = np.where(self.lines_at(sides) == self.lines_at(own)[:, None], abs(sides - own[:, None]), np.inf)
        nearest = sides[np.arange(len(own)), distances.argmin(axis=1)]
        return np.stack([own, nearest], axis=1).compress(np.isfinite(distances.min(axis=1)), axis=0)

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


def concordance(
    model: Table | PathLike, corpus: Text, *, document: str = "auto", by: str | None = None,
    progress: Reporter = silent, **reading: Any,
) -> Concordance:  # fmt: skip
    """Index a corpus, splitting it as the model's was. The index of files is kept, and used until they change.

    `reading` takes `field`, `encoding` and `unit`, as in training, and `split` where the model cannot say.
    `by` names a field of records whose values `Concordance.lines` can choose among.
    """
    table = model if isinstance(model, Table) else load(model)
    recipe = Recipe(table.contents, Reading(**reading), document, by)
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
