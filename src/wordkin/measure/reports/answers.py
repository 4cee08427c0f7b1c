"""Neighbours, an analogy or a cosine, with a figure and a methods paragraph."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from wordkin.errors import WordkinError, listed
from wordkin.measure.reports.dots import Dot, about_intervals, dot_plot, interval_of
from wordkin.measure.reports.figures import Figure
from wordkin.measure.reports.methods import describe_table
from wordkin.measure.reports.report import Report
from wordkin.results import Layout
from wordkin.table.answers import Analogy, Cosine, NeighbourLists, Neighbours
from wordkin.table.hits import CheckedHit, Hit
from wordkin.table.table import Table
from wordkin.table.uncertainty import Spread

Answer = Neighbours | NeighbourLists | Analogy | Cosine

_RANKED = "Words were ranked by their cosine with the query, in an exact search."
_MEASURED = {
    Neighbours: _RANKED,
    NeighbourLists: _RANKED,
    Analogy: "Words were ranked by their cosine with the sum of the input words' unit vectors, with the inputs "
    "excluded and with them allowed.",
    Cosine: "Similarity is the cosine of the two vectors.",
}


@dataclass(frozen=True, repr=False)
class AnswerReport(Report):
    answer: Answer
    methods: str

    def layout(self) -> Layout:
        return self.answer.layout()

    def outcomes(self) -> Iterator[dict[str, Any]]:
        columns, rows = self.answer.records()
        return ({name: cell for name, cell in zip(columns, row, strict=True) if name != "composed"} for row in rows)

    def title(self) -> str:
        if isinstance(self.answer, Cosine):
            return f"The cosine of “{self.answer.first}” and “{self.answer.second}”"
        return "Words nearest to " + listed([f"“{query}”" for query in self._queries()], 4)

    def figure(self) -> Figure:
        answer, caption = self.answer, f"{self.title()}."
        if isinstance(answer, Cosine):
            dot = Dot(f"{answer.first}, {answer.second}", answer.score, interval_of(answer.spread))
            return dot_plot([dot], "cosine", caption, reference=0, key=about_intervals(answer.spread))
        if isinstance(answer, Analogy):
            # An input's place is the point of showing it. Every other word has its count with the inputs excluded.
            inputs = [hit for hit in answer.allowed if hit.word in answer.inputs]
            hits = [(hit, "input word") for hit in inputs] + [(hit, "other word") for hit in answer.excluded]
            hits.sort(key=lambda pair: -pair[0].score)
        else:
            lists = [answer] if isinstance(answer, Neighbours) else answer.lists
            hits = [(hit, near.query * (len(lists) > 1)) for near in lists for hit in near]
        spread = next(filter(None, (_spread(hit) for hit, _ in hits)), None)
        key = f"{about_intervals(spread)} Right: runs with the word in their top ten." if spread else ""
        return dot_plot([_dot(hit, series) for hit, series in hits], "cosine", caption, key=key)

    def _queries(self) -> Sequence[str]:
        if isinstance(self.answer, NeighbourLists):
            return [near.query for near in self.answer]
        return [self.answer.query if isinstance(self.answer, Neighbours) else getattr(self.answer, "expression", "")]


def report(table: Table, answer: Answer, among: str = "") -> AnswerReport:
    """What the table answered, with `save_csv`, `save_html` and `save_figure`. `among` names the words searched."""
    if type(answer) not in _MEASURED:
        raise WordkinError("A report is made from what nearest, nearest_many, analogy or similarity returns.")
    limited = f" The search was limited to {among}." * bool(among)
    return AnswerReport(answer, f"{describe_table(table)} {_MEASURED[type(answer)]}{limited}")


def _spread(hit: Hit) -> Spread | None:
    return hit.spread if isinstance(hit, CheckedHit) else None


def _dot(hit: Hit, series: str) -> Dot:
    remark = f"{hit.in_top_ten}/{hit.spread.runs}" if isinstance(hit, CheckedHit) else ""
    return Dot(hit.word, hit.score, interval_of(_spread(hit)), series, remark)
