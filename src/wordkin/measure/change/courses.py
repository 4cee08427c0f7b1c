"""What following words across groups returns, and how it is shown."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from wordkin.errors import UnknownWordError, listed
from wordkin.measure.change.groups import Group, are_numbered
from wordkin.measure.change.wording import Use, evidence_markup, short_names, spellings
from wordkin.measure.concordance.excerpts import Excerpt
from wordkin.measure.intervals import Interval, span
from wordkin.measure.reports.figures import COLOURS, MARKERS, RULE, SOFT, Figure, label
from wordkin.measure.reports.page import Part, aside, folded, section
from wordkin.measure.reports.report import Report
from wordkin.results import Grid, Layout

_MOST_PANELS = 12
_MOST_TICKS = 14
_CHARACTERS_ACROSS = 44  # a panel, at half the page's width
_NEIGHBOURS_IN_ROW = 5
_LANDMARKS_IN_ROW = 2


@dataclass(frozen=True)
class Estimate:
    value: float
    interval: Interval | None
    """90%, for an à la carte vector from three documents or more."""
    chance: Interval | None
    """Where the value would fall 90% of the time if the groups did not differ."""


@dataclass(frozen=True)
class Step:
    """One word in one group."""

    group: str
    count: int
    documents: int
    cosine: Estimate | None
    """To the same word in its `Course.reference` group. None where the word has no vector."""
    toward: Mapping[str, Estimate]
    p: float | None
    q: float | None
    significant: bool
    """Whether its contexts differ from those in the reference group by more than chance."""
    neighbours: tuple[str, ...]
    examples: tuple[Excerpt, ...]


@dataclass(frozen=True)
class Course:
    word: str
    significant: bool
    """In any group."""
    vectors: str
    """Either "trained" or "à la carte"."""
    reference: str
    """The first group that has the word in three documents."""
    steps: tuple[Step, ...]


@dataclass(frozen=True, repr=False)
class Courses(Report):
    groups: tuple[Group, ...]
    document: str
    words: tuple[Course, ...]
    toward: tuple[str, ...]
    missing: tuple[str, ...]
    methods: str
    _scope: str

    def __getitem__(self, word: str) -> Course:
        found = [course for spelling in spellings(word) for course in self.words if course.word == spelling]
        if not found:
            raise UnknownWordError(f"{word!r:.200} is not among the words that were followed.", word)
        return found[0]

    def title(self) -> str:
        return f"{listed([course.word for course in self.words], 5)} across {len(self.groups):,} groups"

    def layout(self) -> Layout:
        parts: Layout = []
        for course in self.words:
            parts += [_heading(course), *self._grids(course)]
        return [*parts, self._key()]

    def parts(self) -> list[Part]:
        figures = [self.figure(), self._figure(())] if self.toward else [self.figure()]
        sizes = Grid([(group.name, group.tokens, group.documents) for group in self.groups], ("", "words", "documents"))
        parts: list[Part] = [*(figure.markup() for figure in figures), folded("The groups", sizes), aside(self._key())]
        for course in self.words:
            uses = [Use(step.group, step.neighbours, step.examples) for step in course.steps if step.count]
            examples = folded("Neighbours and examples", evidence_markup(uses))
            parts.append(section(course.word, _heading(course), *self._grids(course), examples))
        return parts

    def figure(self) -> Figure:
        return self._figure(self.toward)

    def outcomes(self) -> Iterator[dict[str, Any]]:
        for course in self.words:
            for step in course.steps:
                row = {"word": course.word, "vectors": course.vectors, "reference": course.reference}
                row |= {name: getattr(step, name) for name in ("group", "count", "documents", "significant", "p", "q")}
                row |= _columns("cosine", step.cosine)
                for landmark in self.toward:
                    row |= _columns(f"toward_{landmark}", step.toward.get(landmark))
                example = (step.examples[0].marked(), step.examples[0].place) if step.examples else ("", "")
                yield row | {"neighbours": " ".join(step.neighbours), "example": example[0], "place": example[1]}

    def _grids(self, course: Course) -> list[Grid]:
        rows = [
            (step.group + " *" * step.significant, step.count, step.documents, *_cells(step.cosine),
             ", ".join(step.neighbours[:_NEIGHBOURS_IN_ROW]))
            for step in course.steps
        ]  # fmt: skip
        grids = [Grid(rows, ("", "uses", "documents", "cosine", "interval", "by chance", "near"))]
        for start in range(0, len(self.toward), _LANDMARKS_IN_ROW):
            marks = self.toward[start : start + _LANDMARKS_IN_ROW]
            cosines = [
                (step.group, *(cell for mark in marks for cell in _cells(step.toward.get(mark))))
                for step in course.steps
            ]
            header = (name for mark in marks for name in (f"cosine to {mark}", "interval", "by chance"))
            grids.append(Grid(cosines, ("", *header)))
        return grids

    def _key(self) -> str:
        return (
            "* marks contexts that differ from the first group's by more than chance, with false discoveries held to "
            f"5%. Intervals and ranges are 90%. {self._scope}"
        ) + f" Too rare or absent: {listed(self.missing, 50)}." * bool(self.missing)

    def _figure(self, toward: Sequence[str]) -> Figure:
        shown = self.words[:_MOST_PANELS]
        columns = 1 if len(shown) == 1 else 2
        rows, has_bars = math.ceil(len(shown) / columns), any(course.vectors != "trained" for course in shown)

        def draw(figure: Any) -> None:
            panels = figure.subplots(rows, columns, sharey=True, squeeze=False).ravel()
            for axes, course in zip(panels, shown, strict=False):
                _draw_course(axes, course, toward)
            for axes in panels[len(shown) :]:
                axes.remove()
            measure = "cosine" if toward else "cosine to its first group"
            figure.supylabel(measure + ", with 90% interval" * has_bars, size=9)
            if toward:
                names = [label(f"to {landmark}") for landmark in toward]
                figure.legend(panels[0].containers, names, loc="outside upper left", ncols=min(len(toward), 4))
            else:
                figure.suptitle("Grey: the range of chance.  * Contexts differ.", x=1, ha="right", size=8, color=SOFT)

        caption = (
            f"Each word's cosine in each group to these fixed words: {listed(toward)}."
            if toward
            else "Each word's cosine to itself in its first group. Grey is where 90% of values would fall if the "
            "groups did not differ, and a star marks a significant difference in contexts."
        )
        caption += " Bars are 90% intervals, which need three documents." * has_bars
        caption += f" The first {len(shown)} words are shown." * (len(shown) < len(self.words))
        return Figure(caption, draw, 0.8 + 2.4 * rows)


def _draw_course(axes: Any, course: Course, toward: Sequence[str]) -> None:
    places, gap = range(len(course.steps)), (math.nan, math.nan)
    series = [[step.toward.get(name) for step in course.steps] for name in toward]
    line = "-" if are_numbered(step.group for step in course.steps) else "none"
    for number, estimates in enumerate(series or [[step.cosine for step in course.steps]]):
        values = [estimate.value if estimate else math.nan for estimate in estimates]
        reaches = [
            (own.value - own.interval[0], own.interval[1] - own.value) if own and own.interval else gap
            for own in estimates
        ]
        nudge = 0.3 * ((number + 0.5) / max(len(toward), 1) - 0.5)
        axes.errorbar(
            [place + nudge for place in places], values, list(zip(*reaches, strict=True)), linewidth=1.2, markersize=4,
            color=COLOURS[number % len(COLOURS)], marker=MARKERS[number % len(MARKERS)], linestyle=line,
        )  # fmt: skip
    for place, step in enumerate(course.steps if not toward else ()):
        if step.cosine and step.cosine.chance:
            axes.fill_between([place - 0.4, place + 0.4], *step.cosine.chance, color=RULE, linewidth=0)
        if step.cosine and step.significant:
            axes.annotate("*", (place, step.cosine.value), (4, 0), textcoords="offset points", size=11)
    ticks = places[:: math.ceil(len(places) / _MOST_TICKS)]
    names = [label(name, 24) for name in short_names([step.group for step in course.steps])[:: ticks.step]]
    crowded = len(names) * max(map(len, names)) > _CHARACTERS_ACROSS
    slant = {"size": 8, "rotation": 45, "ha": "right", "rotation_mode": "anchor"} if crowded else {"size": 8}
    axes.set_xticks(ticks, names, **slant)
    axes.set(title=label(course.word), xlim=(-0.5, len(places) - 0.5))


def _heading(course: Course) -> str:
    return f"{course.word}, against its use in {course.reference} ({course.vectors} vectors)"


def _cells(estimate: Estimate | None) -> tuple[object, ...]:
    if estimate is None:
        return None, "", ""
    return estimate.value, *(span(ends, ".2f") if ends else "" for ends in (estimate.interval, estimate.chance))


def _columns(name: str, estimate: Estimate | None) -> dict[str, Any]:
    ends = (estimate.interval, estimate.chance) if estimate else (None, None)
    values = [estimate and estimate.value, *(end for pair in ends for end in pair or (None, None))]
    return dict(zip((name + end for end in ("", "_low", "_high", "_chance_low", "_chance_high")), values, strict=True))
