"""What a comparison of two corpora returns, and how it is shown."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from wordkin.errors import UnknownWordError, counted, listed
from wordkin.measure.change.groups import Group
from wordkin.measure.change.wording import FEWEST_USES, Use, evidence_grid, evidence_markup, lettered, spellings
from wordkin.measure.concordance.excerpts import Excerpt
from wordkin.measure.reports.dots import Dot, dot_plot
from wordkin.measure.reports.figures import COLOURS, INK, SOFT, Figure, label
from wordkin.measure.reports.page import Part, aside, folded, key_figures, section
from wordkin.measure.reports.report import Report
from wordkin.results import Grid, Layout

_EXPLAINED_IN_TEXT = 5
_NAMED_IN_CLOUD = 10
_LABEL_SIZE = (0.13, 0.05)  # of the axes
_MANY = 0.2  # of the words compared


@dataclass(frozen=True, slots=True)
class Side:
    count: int
    documents: int
    neighbours: tuple[str, ...] = ()
    examples: tuple[Excerpt, ...] = ()


@dataclass(frozen=True, slots=True)
class WordShift:
    word: str
    significant: bool
    score: float
    """How far its cosine and its overlap fall below their floors, on average."""
    p: float
    q: float
    """The lowest rate of false discoveries at which the word would be significant."""
    cosine: float
    cosine_floor: float
    """What this word's cosine would be by chance."""
    overlap: float
    overlap_floor: float
    contexts: float
    """The gap between its mean contexts, in standard deviations beyond chance."""
    sides: tuple[Side, ...]


@dataclass(frozen=True)
class OneSided:
    word: str
    counts: tuple[int, ...]


@dataclass(frozen=True, repr=False)
class Shift(Report):
    groups: tuple[Group, ...]
    document: str
    controls: int
    words: tuple[WordShift, ...]
    """Every word that was compared: the significant ones by falling score, then the others by rising p."""
    too_rare: int
    one_sided: tuple[OneSided, ...]
    methods: str
    _top: int
    _scope: str

    @functools.cached_property
    def significant(self) -> tuple[WordShift, ...]:
        return tuple(word for word in self.words if word.significant)

    def __getitem__(self, word: str) -> WordShift:
        found = [entry for spelling in spellings(word) for entry in self.words if entry.word == spelling]
        if not found:
            raise UnknownWordError(f"{word!r:.200} was not compared: it is too rare. Follow it with words=.", word)
        return found[0]

    def title(self) -> str:
        return f"How words differ between {self.groups[0].name} and {self.groups[1].name}"

    def layout(self) -> Layout:
        parts: Layout = [self._sizes(), self._summary(), self._ranking(), _KEY]
        for word in self.significant[: min(self._top, _EXPLAINED_IN_TEXT)]:
            parts.append(evidence_grid(word.word, self._uses(word, "AB")))
        return [*parts, self._left_out()]

    def parts(self) -> list[Part]:
        found, shown = len(self.significant), self.words[: self._top]
        explained = (
            folded(word.word + " (not significant)" * (not word.significant), evidence_markup(self._uses(word)))
            for word in shown
        )
        return [
            key_figures((f"{found:,}", "differ by more than chance"), (f"{len(self.words):,}", "words compared")),
            self._sizes(),
            self._summary(),
            section("The largest differences", self.figure().markup(), self._ranking(), aside(_KEY)),
            section("Neighbours and examples", *explained),
            section("Every word", self.cloud().markup(), self._left_out()),
        ]

    def figure(self) -> Figure:
        dots = []
        for word in self.words[: self._top]:
            dots.append(Dot(word.word, word.cosine, series="observed", remark="*" * word.significant))
            dots.append(Dot(word.word, word.cosine_floor, series="expected by chance"))
        caption = (
            f"The words that differ most between {self.groups[0].name} and {self.groups[1].name}: the cosine between "
            "each word's two aligned vectors, and what it would be if the documents were dealt to the sides at random."
        )
        key = "A star marks a significant difference, with false discoveries held to 5%."
        return dot_plot(dots, "aligned cosine", caption, key=key)

    def cloud(self) -> Figure:
        """Every word's cosine against its count."""

        def place(word: WordShift) -> tuple[int, float]:
            return min(side.count for side in word.sides), word.cosine

        def draw(figure: Any) -> None:
            axes, found = figure.subplots(), len(self.significant)
            kinds = (self.words[found:], "#b8bfc7", "not significant"), (self.significant, COLOURS[1], "significant")
            for words, colour, name in kinds:
                if words:
                    points = zip(*map(place, words), strict=True)
                    axes.scatter(*points, s=6, color=colour, linewidths=0, label=name, rasterized=len(words) > 500)
            axes.set(xscale="log", xlabel="uses on the side with fewer", ylabel="aligned cosine")
            axes.xaxis.set_major_formatter("{x:,.0f}")
            axes.tick_params(which="minor", labelbottom=False)
            axes.autoscale_view()
            taken: list[Any] = []
            for word in self.significant[:_NAMED_IN_CLOUD]:
                spot = (axes.transScale + axes.transLimits).transform(place(word))
                if not any((abs(spot - other) < _LABEL_SIZE).all() for other in taken):
                    taken.append(spot)
                    axes.annotate(label(word.word), place(word), (3, 1), textcoords="offset points", color=INK, size=8)
            axes.legend(loc="lower right", markerscale=2, labelcolor=SOFT)

        return Figure("Rare words differ more by chance alone, so each is judged among words like it.", draw)

    def outcomes(self) -> Iterator[dict[str, Any]]:
        for word in self.words:
            row = {name: getattr(word, name) for name in WordShift.__slots__ if name != "sides"}
            for letter, side in zip("ab", word.sides, strict=True):
                row |= {
                    f"count_{letter}": side.count,
                    f"documents_{letter}": side.documents,
                    f"neighbours_{letter}": " ".join(side.neighbours),
                    f"example_{letter}": side.examples[0].marked() if side.examples else "",
                    f"place_{letter}": side.examples[0].place if side.examples else "",
                }
            yield row

    def _sizes(self) -> Grid:
        rows = [(letter, group.name, group.tokens, group.documents) for letter, group in lettered(self.groups)]
        return Grid(rows, ("", "corpus", "words", "documents"))

    def _summary(self) -> str:
        found = len(self.significant)
        if not found:
            verdict = f"None of {len(self.words):,} words differs by more than chance, so those below may be noise."
        else:
            verdict = (
                f"{found:,} of {len(self.words):,} words differ{'s' * (found == 1)} by more than chance (*), "
                "with false discoveries held to 5%."
            )
        if found > _MANY * len(self.words):
            verdict += " So many suggest that the corpora differ throughout, as in topic or genre: go by the score."
        return f"{verdict} {self._scope}"

    def _ranking(self) -> Grid:
        rows = [
            (word.word + " *" * word.significant, word.score, f"{word.q:.2g}", word.cosine, word.cosine_floor,
             word.overlap, word.overlap_floor, *(side.count for side in word.sides))
            for word in self.words[: self._top]
        ]  # fmt: skip
        return Grid(rows, ("word", "score", "q", "cosine", "floor", "overlap", "floor", "in A", "in B"))

    def _uses(self, word: WordShift, names: Sequence[str] = ()) -> list[Use]:
        names = names or [group.name for group in self.groups]
        return [Use(name, side.neighbours, side.examples) for name, side in zip(names, word.sides, strict=True)]

    def _left_out(self) -> str:
        text = f"Not compared: {counted(self.too_rare, 'word')} with under {FEWEST_USES} uses or 3 documents on a side."
        names = [f"{word.word} ({word.counts[0]:,} to {word.counts[1]:,})" for word in self.one_sided]
        return text + f" Common on one side only: {listed(names)}." * bool(names)


_KEY = "A floor is what chance would give that word. The score is how far below their floors the two lie, on average."
