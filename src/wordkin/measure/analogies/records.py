"""What an audit returns."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from wordkin.measure.analogies import page, wording
from wordkin.measure.analogies.groups import Group
from wordkin.measure.analogies.outcomes import Outcomes
from wordkin.measure.analogies.reruns import Reruns
from wordkin.measure.candidates import Rules
from wordkin.measure.intervals import Difference
from wordkin.measure.reports.page import write_page
from wordkin.measure.reports.sheets import Itemised
from wordkin.output import PathLike
from wordkin.results import Layout


@dataclass(frozen=True)
class Headline:
    """3CosAdd's share of the answered questions, with inputs excluded and with them allowed."""

    constrained: float
    unconstrained: float


@dataclass(frozen=True, repr=False)
class Audit(Itemised):
    model: str
    source: str
    questions: int
    answered: int
    coverage: float
    accuracy: Headline
    rules: Rules
    answerable: int
    """More than `answered` when another model in a comparison lacks words."""
    impossible: int
    """Answered questions whose right answer is an input, so that excluding inputs rules it out."""
    overall: Group
    kinds: tuple[Group, ...]
    categories: tuple[Group, ...]
    unknown_words: tuple[str, ...]
    runs: Reruns | None
    _outcomes: Outcomes

    def layout(self) -> Layout:
        return wording.audit_layout(self)

    def outcomes(self) -> Iterator[dict[str, Any]]:
        """For each question: its words, and what each method returned."""
        return self._outcomes.records()

    def save_html(self, path: PathLike) -> None:
        """Write a report with charts, as one file that needs no network."""
        write_page(path, f"Analogy audit of {self.model}", page.audit_parts(self))


@dataclass(frozen=True)
class Contrast:
    """`model`'s accuracy minus `baseline`'s, by method. `kinds` and `categories` run as in each model's audit."""

    model: str
    baseline: str
    overall: Mapping[str, Difference]
    kinds: tuple[Mapping[str, Difference], ...]
    categories: tuple[Mapping[str, Difference], ...]


@dataclass(frozen=True, repr=False)
class AuditComparison(Itemised):
    """Audits on the questions that every model can answer, and each later model's differences from the first."""

    source: str
    questions: int
    answered: int
    coverage: float
    models: tuple[Audit, ...]
    differences: tuple[Contrast, ...]

    def layout(self) -> Layout:
        return wording.comparison_layout(self)

    def outcomes(self) -> Iterator[dict[str, Any]]:
        return ({"model": audit.model, **record} for audit in self.models for record in audit.outcomes())

    def save_html(self, path: PathLike) -> None:
        """Write a report with charts, as one file that needs no network."""
        write_page(path, f"Analogy audit of {len(self.models)} models", page.comparison_parts(self))
