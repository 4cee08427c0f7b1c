"""Words on a scale between two poles: SemAxis, by An, Kwak and Ahn (2018)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from wordkin.errors import WordkinError
from wordkin.measure.association import sets, showing
from wordkin.measure.association.sets import Floats, Placed, WordSet
from wordkin.measure.reports.dots import about_intervals, dot_plot
from wordkin.measure.reports.figures import Figure
from wordkin.measure.reports.methods import describe_table
from wordkin.measure.reports.report import Report
from wordkin.measure.wordlists import WordList
from wordkin.output import PathLike
from wordkin.results import Layout
from wordkin.table.files import load
from wordkin.table.queries import Within, at_least_one
from wordkin.table.table import Table
from wordkin.table.uncertainty import COSINES, spreads

_SHORTEST = 1e-6  # of an axis between unit vectors


@dataclass(frozen=True, repr=False)
class Axis(Report):
    positive: WordSet
    negative: WordSet
    words: tuple[Placed, ...]
    """From the positive end to the negative."""
    missing: tuple[str, ...]
    """Of the words to be placed. Each pole lists its own."""
    selected: bool
    """Whether the words were found at the ends, rather than given."""
    methods: str
    _asked: WordSet

    def layout(self) -> Layout:
        poles = {*self.positive.words, *self.negative.words}
        own = ", ".join(one.word for one in self.words if one.word in poles)
        return [
            f"From “{self.positive.name}” (+) to “{self.negative.name}” (−).",
            showing.grid(self.words, "word", "score"),
            *[f"These belong to a pole, which pulls them to its end: {own}."] * bool(own),
            *["These words were picked for their scores, so another run will give them milder ones."] * self.selected,
            *(sentence for one in (self.positive, self.negative, self._asked) for sentence in one.shortfalls()),
        ]

    def outcomes(self) -> Iterator[dict[str, Any]]:
        """For each word, and then for each missing one: its score."""
        has_runs = self.words[0].spread is not None
        yield from ({"list": "words"} | sets.record(has_runs, one.word, one) for one in self.words)
        for name, words in {"words": self._asked, "positive": self.positive, "negative": self.negative}.items():
            yield from ({"list": name} | sets.record(has_runs, word, None) for word in words.missing)

    def title(self) -> str:
        return f"Words between “{self.negative.name}” and “{self.positive.name}”"

    def figure(self) -> Figure:
        ends = self.negative.name, self.positive.name
        key = about_intervals(self.words[0].spread)
        return dot_plot(showing.dots(self.words), "cosine with the axis", f"{self.title()}.", 0, ends, key)


def axis(
    model: Table | PathLike, words: WordList | None = None, *, positive: WordList, negative: WordList, k: int = 10,
    within: Within = None, encoding: str = "utf-8",
) -> Axis:  # fmt: skip
    """Each word's cosine with the axis from the negative pole's mean direction to the positive pole's.

    With no `words`, the `k` at each end of the axis are found, among those that `within` allows.
    """
    table = model if isinstance(model, Table) else load(model)
    high = sets.choose_set(table, positive, "The positive pole", encoding)
    low = sets.choose_set(table, negative, "The negative pole", encoding)
    sets.refuse_overlap(high, low, "poles")
    direction = sets.contrast(table, high, low)
    if np.linalg.norm(direction) < _SHORTEST:
        raise WordkinError("The two poles point the same way, so there is no axis between them. Choose other words.")
    found = words is None
    if words is None:
        poles, k = {*high.words, *low.words}, at_least_one(k, "k")
        ends = table.nearest_many([direction, -direction], k + len(poles), within=within)
        words = list({word: 0 for end in ends for word in [hit.word for hit in end if hit.word not in poles][:k]})
    asked = sets.choose_set(table, words, "The list to place", encoding)

    def scores(run: Table) -> Floats:
        line = sets.contrast(run, high, low)
        return np.asarray(sets.directions(run, asked.words) @ line / np.maximum(np.linalg.norm(line), _SHORTEST))

    placed = sets.placed(table, asked.words, scores(table), spreads(table, scores, len(asked.words), COSINES))
    methods = [
        describe_table(table),
        "A word's score is its cosine with the difference between the mean unit vectors of two sets of pole words "
        "(after An et al. 2018).",
        high.described("Positive pole"),
        low.described("Negative pole"),
        *[f"The {k} words at each end were selected by that score, leaving out the poles."] * found,
        *[f"These words had no vector and were not placed: {', '.join(asked.missing)}."] * bool(asked.missing),
        *["Each run's axis was made from the pole words that it had."] * bool(high.lacking or low.lacking),
    ]
    placed.sort(key=lambda one: -one.score)
    return Axis(high, low, tuple(placed), asked.missing, found, " ".join(methods), asked)
