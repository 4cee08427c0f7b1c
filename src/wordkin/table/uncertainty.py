"""How far any figure moves between a table's runs."""

import functools
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from wordkin.errors import UnknownWordError, collected_notes, counted

if TYPE_CHECKING:
    from wordkin.table.table import Table

Run = TypeVar("Run")
Answer = TypeVar("Answer")
Limits = tuple[float, float]

LEVEL = 0.9
UNLIMITED, COSINES, SHARES = (-math.inf, math.inf), (-1.0, 1.0), (0.0, 1.0)


@dataclass(frozen=True)
class Spread:
    """A figure over the runs. The interval should hold a further run's figure 90% of the time."""

    mean: float | None
    low: float | None
    high: float | None
    """The ends are None unless two runs or more gave a figure."""
    runs: int
    lacking: int
    """How many of the runs gave none, for lack of a word."""

    def span(self, form: str = ".3f") -> str:
        return "none" if self.low is None or self.high is None else f"{self.low:{form}} to {self.high:{form}}"

    def sentence(self, form: str = ".3f") -> str:
        runs = counted(self.runs, "run")
        if self.mean is None or self.low is None:
            return f"There is no interval, because {self.lacking} of the {runs} had no vector for a word."
        lacking = f" {self.lacking} of them had no vector for a word." * bool(self.lacking)
        return f"Over {runs} the mean is {self.mean:{form}}, and the 90% interval {self.span(form)}.{lacking}"

    def _repr_html_(self) -> str:
        return f"<p>{self.sentence()}</p>"


def spread(table: "Table", measure: "Callable[[Table], float]", limits: Limits = UNLIMITED) -> Spread | None:
    """What `measure` gives on each of the table's runs, or None if it has none. `limits` are the figure's own."""
    return spreads(table, lambda run: [measure(run)], 1, limits)[0]


def spreads(
    table: "Table", measure: "Callable[[Table], ArrayLike]", count: int, limits: Limits = UNLIMITED
) -> list[Spread | None]:
    """As `spread`, for `count` figures at once. NaN marks one that a run lacks a word for."""
    if not table.runs:
        return [None] * count
    found = [np.full(count, np.nan) if one is None else one for one in ask_each(table.runs, measure)]
    return list(summarise(found, limits))


def ask_each(runs: Iterable[Run], ask: Callable[[Run], Answer]) -> list[Answer | None]:
    """Each run's answer, or None where it lacks a word. Notes are left to the table's own answer."""

    def answer(run: Run) -> Answer | None:
        try:
            return ask(run)
        except UnknownWordError:
            return None

    with collected_notes():
        return [answer(run) for run in runs]


def summarise(figures: Iterable[ArrayLike], limits: Limits = UNLIMITED) -> list[Spread]:
    """From a row of figures for each run. Percentiles of ten runs would cover only about 75%, so this is the
    prediction interval, mean ± t·s·√(1 + 1/N)."""

    def one(column: list[float]) -> Spread:
        known = [value for value in column if not math.isnan(value)]
        count, sizes = len(known), (len(column), len(column) - len(known))
        mean = math.fsum(known) / count if known else None
        if mean is None or count < 2:
            return Spread(mean, None, None, *sizes)
        variance = math.fsum((value - mean) ** 2 for value in known) / (count - 1)
        reach = student(count - 1, LEVEL) * math.sqrt(variance * (1 + 1 / count))
        return Spread(mean, max(mean - reach, limits[0]), min(mean + reach, limits[1]), *sizes)

    return [one(column) for column in np.array(list(figures), np.float64).T.tolist()]


@functools.cache
def student(freedom: int, level: float) -> float:
    """The t that holds this share of Student's distribution between -t and t. SciPy would double a query's time.

    With t = √freedom · tan(angle), the angle's density is proportional to cos(angle)^(freedom - 1).
    """
    angles = np.linspace(0, min(math.pi / 2, 10 / math.sqrt(freedom)), 2001)
    density = np.cos(angles) ** (freedom - 1)
    mass = np.append(0, np.cumsum(density[1:] + density[:-1]))
    return math.sqrt(freedom) * math.tan(np.interp(level * mass[-1], mass, angles))
