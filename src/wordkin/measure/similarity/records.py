"""What a similarity benchmark returns."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import counted, listed
from wordkin.measure.candidates import Rules
from wordkin.measure.intervals import Difference, Interval, span
from wordkin.measure.reports.sheets import Itemised
from wordkin.measure.similarity.reading import Pairs
from wordkin.results import Grid, Layout
from wordkin.table.uncertainty import Spread


@dataclass(frozen=True, repr=False)
class Score(Itemised):
    model: str
    source: str
    column: str | None
    spearman: float
    interval: Interval
    pairs: int
    answered: int
    coverage: float
    rules: Rules
    answerable: int
    """More than `answered` when another model in a comparison lacks words."""
    unknown_words: tuple[str, ...]
    spread: Spread | None
    """The correlation over the table's runs, each on those of the pairs that it has words for."""
    _rated: Pairs
    _cosines: NDArray[np.float64]

    def layout(self) -> Layout:
        missing = listed([word[:40] for word in self.unknown_words], 5)
        return [
            f"{self.model} on {_source(self)}: {self.rules}.",
            f"Spearman's correlation is {self.spearman:.3f} (95% interval {span(self.interval)}).",
            *([f"That interval is for the choice of pairs. {self.spread.sentence()}"] if self.spread else []),
            f"Answered {self.answered:,} of {counted(self.pairs, 'pair')} ({self.coverage:.1%} coverage)."
            + f" Missing words: {missing}." * bool(missing),
        ]

    def outcomes(self) -> Iterator[dict[str, Any]]:
        """For each pair: its words, its rating and its cosine."""
        for (first, second, rating), cosine in zip(self._rated.rows(), self._cosines.tolist(), strict=True):
            known = None if math.isnan(cosine) else round(cosine, 7)
            yield {"word1": first, "word2": second, "rating": rating, "cosine": known}


@dataclass(frozen=True)
class ScoreContrast:
    model: str
    baseline: str
    spearman: Difference

    def __str__(self) -> str:
        figures = f"{self.spearman.value:+.3f} ({span(self.spearman.interval, '+.3f')})"
        return f"{self.model} against {self.baseline}: {figures}, {self.spearman.verdict()}."


@dataclass(frozen=True, repr=False)
class ScoreComparison(Itemised):
    """Scores on the pairs that every model can answer, and each later model's difference from the first."""

    source: str
    pairs: int
    answered: int
    coverage: float
    models: tuple[Score, ...]
    differences: tuple[ScoreContrast, ...]

    def layout(self) -> Layout:
        rows = [(one.model, one.spearman, span(one.interval), one.answerable, str(one.rules)) for one in self.models]
        return [
            f"Compared on the {self.answered:,} of {counted(self.pairs, 'pair')} in {_source(self.models[0])} "
            f"that every model can answer ({self.coverage:.1%} coverage).",
            Grid(rows, ("model", "Spearman", "95% interval", "could answer", "vocabulary")),
            *map(str, self.differences),
            *(f"{one.model}: {one.spread.sentence()}" for one in self.models if one.spread),
        ]

    def outcomes(self) -> Iterator[dict[str, Any]]:
        return ({"model": one.model, **record} for one in self.models for record in one.outcomes())


def _source(score: Score) -> str:
    return f"{score.source}, column {score.column!r}" if score.column else score.source
