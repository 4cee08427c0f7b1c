"""Placed words as rows of a grid and as dots."""

from collections.abc import Sequence

from wordkin.measure.association.sets import Placed
from wordkin.measure.reports.dots import Dot, interval_of
from wordkin.results import Grid


def grid(words: Sequence[Placed], title: str, measure: str) -> Grid:
    def interval(one: Placed) -> str | None:
        if one.spread is None:
            return None
        return one.spread.span("6.3f") + f" ({one.spread.lacking} of {one.spread.runs} lack)" * bool(one.spread.lacking)

    columns: dict[str, list[object]] = {
        title: [one.word for one in words],
        measure: [one.score for one in words],
        "90% interval": [interval(one) for one in words],
        "count": [one.count for one in words],
    }
    shown = {name: cells for name, cells in columns.items() if any(cell is not None for cell in cells)}
    return Grid(list(zip(*shown.values(), strict=True)), list(shown))


def dots(words: Sequence[Placed], series: str = "") -> list[Dot]:
    return [Dot(one.word, one.score, interval_of(one.spread), series) for one in words]
