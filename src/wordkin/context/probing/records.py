"""What a probe found: every cell, never only the best."""

from collections.abc import Mapping
from dataclasses import dataclass

from wordkin.errors import counted, listed
from wordkin.results import Grid, Layout, Records, Result
from wordkin.table.hits import Hit

ENOUGH = 20
"""A mean of fewer occurrences says more about their sentences than about the word."""


@dataclass(frozen=True)
class ProbedWord:
    word: str
    occurrences: int
    """In the held-out text."""
    contexts: int
    """How many of those were averaged."""
    too_rare: bool


@dataclass(frozen=True)
class Cell:
    layer: int | None
    """None for a static table."""
    rank: int
    """Of the expected word, with the inputs excluded."""
    rank_allowed: int
    rank_without_arithmetic: int
    """Among the neighbours of the first word that is added, with the inputs excluded."""
    cosine: float
    baseline: float
    """The mean cosine of the sum with the candidates, nearly all of which are unrelated to it."""
    excluded: tuple[Hit, ...]
    allowed: tuple[Hit, ...]


@dataclass(frozen=True)
class ProbedModel:
    name: str
    kind: str
    """character, pretrained or static."""
    seed: int | None
    run: int | None
    """Which replica of a table that was trained with --runs, from 1."""
    cells: tuple[Cell, ...]

    @property
    def label(self) -> str:
        return self.name + (f" (run {self.run})" if self.run else f" (seed {self.seed})" * (self.seed is not None))


@dataclass(frozen=True)
class Chance:
    """What guessing among the candidates would score, with the inputs excluded."""

    candidates: int
    mean_rank: float
    first: float
    top_ten: float


@dataclass(frozen=True, repr=False)
class Probe(Result):
    expression: str
    expected: str
    base: str
    """The word whose neighbours `rank_without_arithmetic` is among."""
    words: tuple[ProbedWord, ...]
    """The inputs, and last the expected word."""
    models: tuple[ProbedModel, ...]
    chance: Chance
    occurrences: Mapping[str, int]
    """Of every candidate."""
    too_rare: tuple[str, ...]
    """The candidates with under 20 contexts."""
    held_out_words: int
    lines_left_out: int
    """Those that a character model was trained on."""
    cautions: tuple[str, ...]

    def layout(self) -> Layout:
        left_out = f", after leaving out {counted(self.lines_left_out, 'line')} seen in training"
        uses = [(w.word, w.occurrences, w.contexts or None, "too rare to judge" * w.too_rare) for w in self.words]
        chance, cells = self.chance, [cell for model in self.models for cell in model.cells]
        header = ("model", "layer", "rank", "inputs allowed", f"{self.base} alone", "cosine", "baseline")
        return [
            f"{self.expression}: where is {self.expected!r}? "
            f"From {counted(self.held_out_words, 'word')} of text{left_out * bool(self.lines_left_out)}.",
            Grid(uses, ("word", "occurrences", "averaged", "")),
            *self._top_lists("inputs excluded", "excluded"),
            *self._top_lists("inputs allowed", "allowed"),
            *[f"? marks a word with under {ENOUGH} occurrences: too rare to judge."] * bool(self.too_rare),
            Grid(self.records()[1], header),
            f"{self.expected!r} is first in {sum(cell.rank == 1 for cell in cells)} of {counted(len(cells), 'cell')} "
            f"with the inputs excluded, and in {sum(cell.rank_allowed == 1 for cell in cells)} with them allowed. "
            f"By chance, among {counted(chance.candidates, 'candidate')}: rank {chance.mean_rank:,.1f} on average, "
            f"first {chance.first:.2%} of the time, in the top ten {chance.top_ten:.1%}.",
            *self.cautions,
        ]

    def records(self) -> Records:
        names = ("layer", "rank", "rank_allowed", "rank_without_arithmetic", "cosine", "baseline")
        rows = [(m.label, *(getattr(cell, name) for name in names)) for m in self.models for cell in m.cells]
        return ("model", *names), rows

    def _top_lists(self, title: str, ranking: str) -> Layout:
        rare = set(self.too_rare)

        def words(model: ProbedModel, hits: tuple[Hit, ...]) -> str:
            return listed([hit.word + "?" * (model.kind != "static" and hit.word in rare) for hit in hits], len(hits))

        rows = [(m.label, cell.layer, words(m, getattr(cell, ranking))) for m in self.models for cell in m.cells]
        return [Grid(rows, ("model", "layer", f"nearest, {title}"))]
