"""The word embedding association test of Caliskan, Bryson and Narayanan (2017)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from wordkin.errors import WordkinError, listed, note
from wordkin.measure.association import sets, showing
from wordkin.measure.association.permutation import permutation_test
from wordkin.measure.association.sets import Floats, Placed, WordSet
from wordkin.measure.reports.dots import about_intervals, dot_plot
from wordkin.measure.reports.figures import Figure
from wordkin.measure.reports.methods import describe_table
from wordkin.measure.reports.page import Part, key_figures
from wordkin.measure.reports.report import Report
from wordkin.measure.wordlists import WordList
from wordkin.output import PathLike
from wordkin.results import Layout, plain
from wordkin.table.files import load
from wordkin.table.queries import at_least_one
from wordkin.table.table import Table
from wordkin.table.uncertainty import Spread, spreads

_ROLES = "Target list X", "Target list Y", "Attribute list A", "Attribute list B"
_LEAST_DEVIATION = 1e-9
_USUAL_LEVEL = 0.05


@dataclass(frozen=True, repr=False)
class Weat(Report):
    effect_size: float
    """Positive if X leans to A more than Y does."""
    p_value: float
    statistic: float
    spread: Spread | None
    """Of the effect size."""
    permutations: int
    exact: bool
    x: WordSet
    y: WordSet
    a: WordSet
    b: WordSet
    x_scores: tuple[Placed, ...]
    y_scores: tuple[Placed, ...]
    """Each word's mean cosine with A minus that with B, highest first."""
    missing: tuple[str, ...]
    """From all four lists."""
    methods: str

    def layout(self) -> Layout:
        x, y, a, b = (f"“{one.name}”" for one in (self.x, self.y, self.a, self.b))
        divisions = f"all {self.permutations:,}" if self.exact else f"{self.permutations:,} random"
        small = f" No p-value can be under {1 / self.permutations:.2g} with so few words."
        return [
            f"A positive effect links X {x} with A {a}, and Y {y} with B {b}.",
            f"The effect size is {self.effect_size:.3f}. {self.spread.sentence() if self.spread else ''}".rstrip(),
            f"The one-sided p-value is {self.p_value:.3g}, from {divisions} divisions of the target words."
            + small * (self.exact and self.permutations * _USUAL_LEVEL <= 1),
            showing.grid(self.x_scores, "X", "A − B"),
            showing.grid(self.y_scores, "Y", "A − B"),
            *(sentence for one in (self.x, self.y, self.a, self.b) for sentence in one.shortfalls()),
        ]

    def outcomes(self) -> Iterator[dict[str, Any]]:
        """For each target word, and then for each missing one: its score, beside the figures of the whole test."""
        test = {"effect_size": self.effect_size, "p_value": self.p_value}
        test |= {f"effect_{name}": value for name, value in (plain(self.spread) or {}).items()}
        scored = [(name, one.word, one) for name, ones in (("x", self.x_scores), ("y", self.y_scores)) for one in ones]
        missing = [(name, word, None) for name in "xyab" for word in getattr(self, name).missing]
        for name, word, one in (*scored, *missing):
            yield {"list": name} | sets.record(self.spread is not None, word, one) | test

    def title(self) -> str:
        return f"Association of “{self.x.name}” and “{self.y.name}” with “{self.a.name}” and “{self.b.name}”"

    def figure(self) -> Figure:
        dots = showing.dots(self.x_scores, f"X: {self.x.name}") + showing.dots(self.y_scores, f"Y: {self.y.name}")
        caption = f"{self.title()}: effect size {self.effect_size:.2f}, one-sided p = {self.p_value:.2g}."
        ends = self.b.name, self.a.name
        return dot_plot(dots, "difference in mean cosine", caption, 0, ends, about_intervals(self.spread))

    def parts(self) -> list[Part]:
        interval = f", with a 90% interval of {self.spread.span('.2f')}" if self.spread else ""
        figures = key_figures(
            (f"{self.effect_size:.2f}", f"effect size{interval}"),
            (f"{self.p_value:.2g}", "one-sided p-value"),
            (f"{len(self.missing):,}", "of the listed words had no vector"),
        )
        return [figures, *super().parts()]


def weat(
    model: Table | PathLike, x: WordList, y: WordList, a: WordList, b: WordList, *, permutations: int = 100_000,
    seed: int = 1, encoding: str = "utf-8",
) -> Weat:  # fmt: skip
    """Whether the targets `x` lean to the attributes `a`, as against `b`, more than the targets `y` do."""
    table, permutations = model if isinstance(model, Table) else load(model), at_least_one(permutations, "permutations")
    if not (isinstance(seed, int | np.integer) and seed >= 0):
        raise WordkinError(f"--seed must be a whole number, 0 or more, not {seed!r}.")
    chosen = [sets.choose_set(table, given, role, encoding) for given, role in zip((x, y, a, b), _ROLES, strict=True)]
    xs, ys, first, second = chosen
    sets.refuse_overlap(xs, ys, "target lists")
    sets.refuse_overlap(first, second, "attribute lists")
    targets, size = xs.words + ys.words, len(xs.words)
    if both := sorted(set(targets) & {*first.words, *second.words}):
        note(f"Targets that are also attributes have a cosine of 1 with themselves: {listed(both)}.")

    def figures(run: Table) -> Floats:
        """Each target's score, and then the effect size."""
        scores = sets.directions(run, targets) @ sets.contrast(run, first, second)
        return np.append(scores, _effect_size(scores[:size], scores[size:]))

    own, (*of_words, of_effect) = figures(table), spreads(table, figures, len(targets) + 1)
    scores, effect = own[:-1], float(own[-1])
    if math.isnan(effect):
        raise WordkinError("Every target word has the same score, so there is no effect size. Choose other words.")
    test = permutation_test(scores[:size], scores[size:], permutations, seed)
    words = sets.placed(table, targets, scores, of_words)
    x_scores, y_scores = (tuple(sorted(part, key=lambda one: -one.score)) for part in (words[:size], words[size:]))
    divisions = f"all {test.count:,}" if test.exact else f"{test.count:,} random"
    methods = [
        describe_table(table),
        "In the word embedding association test (Caliskan et al. 2017), a target word's score is its mean cosine with "
        "A minus that with B. The effect size is the mean score of X minus that of Y, over the sample standard "
        f"deviation of all the targets' scores. The one-sided p-value is the share of {divisions} divisions of the "
        f"targets into groups of {size} and {len(ys.words)} whose difference reached the observed one"
        + ("." if test.exact else f", counting the observed division too (seed {seed})."),
        *(one.described(role) for one, role in zip(chosen, _ROLES, strict=True)),
        *["Each run used the listed words that it had."] * any(one.lacking for one in chosen),
    ]
    statistic, missing = float(scores[:size].sum() - scores[size:].sum()), [w for one in chosen for w in one.missing]
    return Weat(
        effect, test.p_value, statistic, of_effect, test.count, test.exact, xs, ys, first, second, x_scores, y_scores,
        tuple(missing), " ".join(methods),
    )  # fmt: skip


def _effect_size(first: Floats, second: Floats) -> float:
    """NaN if a group has no scores, or if none differ."""
    first, second = first[~np.isnan(first)], second[~np.isnan(second)]
    if (
        not (len(first) and len(second))
        or (deviation := np.concatenate([first, second]).std(ddof=1)) < _LEAST_DEVIATION
    ):
        return math.nan
    return float((first.mean() - second.mean()) / deviation)
