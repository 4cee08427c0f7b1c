"""The commonest figure: a row for each word, with a dot at its value and a line over its interval."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from wordkin.measure.reports.figures import COLOURS, MARKERS, SOFT, Figure, label
from wordkin.table.uncertainty import Spread

MOST_ROWS = 60
_ROW_HEIGHT = 0.2  # inches
_SPREAD = 0.5  # of a row, among the dots that share it


@dataclass(frozen=True)
class Dot:
    label: str
    value: float | None
    """None leaves the row empty."""
    interval: Sequence[float] | None = None
    series: str = ""
    """Each series has a colour, a marker and a place in the legend. Dots with one label share a row."""
    remark: str = ""
    """Written at the right of the row."""


def interval_of(spread: Spread | None) -> tuple[float, float] | None:
    return None if spread is None or spread.low is None or spread.high is None else (spread.low, spread.high)


def about_intervals(spread: Spread | None) -> str:
    return f"Dots: the model. Lines: 90% prediction intervals from {spread.runs} runs." if spread else ""


def dot_plot(
    dots: Sequence[Dot], measure: str, caption: str, reference: float | None = None,
    ends: tuple[str, str] | None = None, key: str = "",
) -> Figure:  # fmt: skip
    """Rows run from the top in the order given. Of too many, the caption says that the first and last are shown.

    `ends` names the left and the right of the scale.
    `key` says what the marks are, since a saved figure has no caption.
    """
    names = list(dict.fromkeys(dot.label for dot in dots))
    if len(names) > MOST_ROWS:
        caption += f" Of {len(names):,} rows, the first and last {MOST_ROWS // 2} are shown."
        shown = {*names[: MOST_ROWS // 2], *names[-MOST_ROWS // 2 :]}
        dots = [dot for dot in dots if dot.label in shown]

    def draw(figure: Any) -> None:
        axes = figure.subplots()
        draw_dots(axes, dots, measure, reference)
        if key:
            figure.supxlabel(key, size=8, color=SOFT)
        if ends:
            for x, side, text in ((0, "left", f"← {label(ends[0], 20)}"), (1, "right", f"{label(ends[1], 20)} →")):
                axes.annotate(
                    text, (x, 0.5), xycoords=("axes fraction", axes.xaxis.label), ha=side, va="center", color=SOFT
                )

    return Figure(f"{caption} {key}".rstrip(), draw, height_for(dots) + 0.2 * bool(key))


def height_for(dots: Sequence[Dot]) -> float:
    """In inches, with room for the axis and the legend."""
    rows = len({dot.label for dot in dots})
    return 0.7 + 0.3 * any(dot.series for dot in dots) + _ROW_HEIGHT * max(rows, 0.7 * len(dots), 2)


def draw_dots(axes: Any, dots: Sequence[Dot], measure: str, reference: float | None = None) -> None:
    """The same on axes of your own. `measure` names the values, and a line marks `reference`."""
    rows: dict[str, list[Dot]] = {}
    for dot in dots:
        rows.setdefault(dot.label, []).append(dot)
    placed = [
        (row + _SPREAD * ((place + 0.5) / len(sharing) - 0.5), dot)
        for row, sharing in enumerate(rows.values())
        for place, dot in enumerate(sharing)
    ]
    keys = {}
    for number, series in enumerate(dict.fromkeys(dot.series for dot in dots)):
        colour, marker = COLOURS[number % len(COLOURS)], MARKERS[number % len(MARKERS)]
        own = [(height, dot) for height, dot in placed if dot.series == series]
        if spans := [(height, *dot.interval) for height, dot in own if dot.interval is not None]:
            axes.hlines(*zip(*spans, strict=True), color=colour, linewidth=1.2)
        values = [math.nan if dot.value is None else dot.value for _, dot in own]
        (keys[series],) = axes.plot(values, [height for height, _ in own], marker, color=colour, markersize=4.5)
    if reference is not None:
        axes.axvline(reference, color=SOFT, linewidth=0.8, zorder=1)
    axes.set_yticks(range(len(rows)), [label(name) for name in rows])
    axes.set(ylim=(max(len(rows), 1) - 0.4, -0.6), xlabel=label(measure, 100))
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="y")
    for row, sharing in enumerate(rows.values()):
        if remarks := ", ".join(dot.remark for dot in sharing if dot.remark):
            axes.text(1.02, row, label(remarks), transform=axes.get_yaxis_transform(), va="center", color=SOFT)
    if named := [series for series in keys if series]:
        handles, names = [keys[series] for series in named], [label(series) for series in named]
        columns = max(1, min(len(names), 64 // (6 + max(map(len, names)))))
        axes.legend(handles, names, loc="lower left", bbox_to_anchor=(0, 1), ncols=columns, borderaxespad=0.2)
