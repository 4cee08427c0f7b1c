"""What `why` returns."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from wordkin.measure.concordance.concordance import Examples
from wordkin.measure.concordance.excerpts import Excerpt
from wordkin.measure.evidence import wording
from wordkin.measure.evidence.reliance import Reliance
from wordkin.measure.reports.figures import Figure
from wordkin.measure.reports.page import Part
from wordkin.measure.reports.report import Report
from wordkin.results import Layout
from wordkin.table.answers import Cosine


@dataclass(frozen=True)
class Meetings:
    """Of a context word with one of the two words."""

    count: int
    expected: float
    ratio: float
    documents: int
    lines: tuple[Excerpt, ...]


@dataclass(frozen=True)
class Context:
    word: str
    strength: float
    """For a shared word, the smaller ratio. Otherwise the ratio to the other word's rate, or to chance."""
    first: Meetings
    second: Meetings


@dataclass(frozen=True)
class Usage:
    word: str
    count: int
    examined: int
    """Fewer than `count` for a very frequent word. Every other figure is of these occurrences."""
    documents: int
    apart: tuple[Context, ...]


@dataclass(frozen=True, repr=False)
class Evidence(Report):
    first: Usage
    second: Usage
    cosine: Cosine
    window: int
    shared: tuple[Context, ...]
    together: Examples
    document: str
    """What one document is."""
    one_document: Reliance | None
    boilerplate: Reliance | None
    corpus_matches: bool | None
    """None for a model that does not record its corpus."""
    corpus_digest: str
    methods: str

    def layout(self) -> Layout:
        return wording.layout(self)

    def outcomes(self) -> Iterator[dict[str, Any]]:
        """For each context word, beside each of the two words: the counts, on a row for each line."""
        kinds = {"shared": self.shared, "first": self.first.apart, "second": self.second.apart}
        for kind, context in ((kind, context) for kind, contexts in kinds.items() for context in contexts):
            for usage, met in ((self.first, context.first), (self.second, context.second)):
                about = {"kind": kind, "context": context.word, "strength": context.strength, "word": usage.word}
                counts = {"count": met.count, "expected": met.expected, "ratio": met.ratio, "documents": met.documents}
                for line in met.lines or [None]:
                    yield about | counts | {name: getattr(line, name, None) for name in ("file", "line", "text")}

    def title(self) -> str:
        return f"What “{self.first.word}” and “{self.second.word}” have in common"

    def figure(self) -> Figure:
        return wording.figure(self)

    def parts(self) -> list[Part]:
        return wording.parts(self)
