"""An audit's charts of shares, in HTML and CSS. They take 0.01 s; Matplotlib takes 1.1 s, more than the audit itself.

Colours are Okabe and Ito's. No chart leans on colour alone: series also differ in shape, order or a printed value.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from wordkin.measure.intervals import Interval
from wordkin.measure.reports.page import Markup, tag

_SERIES = 6  # styles in style.css
_LEAST_LABELLED = 0.07


@dataclass(frozen=True)
class Line:
    """One row of a chart: a value for each series, or none where there is nothing to show."""

    label: str
    values: Sequence[float]
    detail: str = ""
    interval: Interval | None = None
    """Of the first value."""


def bars(lines: Sequence[Line], names: Sequence[str] = (), series: Sequence[int] = ()) -> Markup:
    """A bar for each line's first value. `series` says which of `names` each line belongs to."""
    rows = [
        _row(line, [_box(f"bar s{style % _SERIES}", 0, line.values[0]), *_whisker(line)], f"{line.values[0]:.1%}")
        for line, style in zip(lines, series or [0] * len(lines), strict=True)
    ]
    return _chart([_legend(names, "swatch")], rows)


def dots(lines: Sequence[Line], names: Sequence[str]) -> Markup:
    """A mark for each series on each line. The first series' value is also printed."""

    def marks(line: Line) -> list[Markup]:
        placed = [
            tag("i", class_=f"dot s{i % _SERIES}", style=f"left:{value:.2%}", title=f"{names[i]}: {value:.1%}")
            for i, value in enumerate(line.values)
        ]
        return [*_whisker(line), *placed]

    rows = [_row(line, marks(line), f"{line.values[0]:.1%}" if line.values else "–") for line in lines]
    return _chart([_legend(names, "dot")], rows)


def stacks(lines: Sequence[Line], names: Sequence[str]) -> Markup:
    """Each line's values laid end to end, in the order of the legend."""

    def boxes(line: Line) -> list[Markup]:
        return [
            _box(f"part s{i % _SERIES}", sum(line.values[:i]), value, f"{names[i]}: {value:.1%}")
            for i, value in enumerate(line.values)
            if value
        ]

    return _chart([_legend(names, "swatch")], [_row(line, boxes(line), "") for line in lines])


def _box(style: str, start: float, width: float, title: str = "") -> Markup:
    text = f"{width:.0%}" if title and width >= _LEAST_LABELLED else ""
    return tag("i", text, class_=style, style=f"left:{start:.2%};width:{width:.2%}", title=title)


def _whisker(line: Line) -> list[Markup]:
    return [_box("whisker", line.interval[0], line.interval[1] - line.interval[0])] if line.interval else []


def _row(line: Line, marks: Sequence[Markup], value: str) -> Markup:
    label = tag("div", line.label, tag("small", line.detail), class_="label")
    return tag("div", label, tag("div", value, class_="value"), tag("div", *marks, class_="track"), class_="row")


def _legend(names: Sequence[str], shape: str) -> Markup:
    keys = (tag("span", tag("i", class_=f"{shape} s{i % _SERIES}"), name) for i, name in enumerate(names))
    return tag("figcaption", *keys)


def _chart(legend: Sequence[Markup], rows: Sequence[Markup]) -> Markup:
    ticks = (tag("span", f"{tick}%", style=f"left:{tick}%") for tick in range(0, 101, 25))
    return tag("figure", *legend, *rows, tag("div", tag("div", *ticks, class_="axis"), class_="row"))
