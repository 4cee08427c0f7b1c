"""A map as a still picture: the whole, and a close-up for each marked word. Lengths here are in points."""

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from rich.cells import cell_len

from wordkin.errors import note
from wordkin.measure.maps.page import colours
from wordkin.measure.maps.records import Placement, Summary
from wordkin.measure.reports.figures import INK, RULE, SOFT, WIDTH, Figure, label

if TYPE_CHECKING:
    from wordkin.measure.maps.wordmap import WordMap

_MOST_CLOSE_UPS = 6
_MOST_TRIED = 1_500  # labels
_MOST_SHAPES = 3_000  # more dots than this become one image inside an SVG or PDF
_CLOSE_FROM = 150  # words: a smaller map can be read whole
_PAGE, _GAP, _LINE, _TITLE = 72 * WIDTH, 6, 10, 18
_SIDES = ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1), (1, -1), (-1, 1))
_LINK = "#00795c"


def map_figure(word_map: "WordMap", summary: Summary, title: str) -> Figure:
    close_ups = summary.placed[:_MOST_CLOSE_UPS] if len(word_map) > _CLOSE_FROM else ()
    if close_ups and len(summary.placed) > len(close_ups):
        note(f"The figure marks all {len(summary.placed):,} words, and has close-ups of the first {len(close_ups)}.")
    links = " Lines lead to true neighbours: solid if the map keeps them, dashed if not." * bool(summary.placed)
    caption = f"{summary.heading()} {summary.caveat()}{links}"
    lines = textwrap.wrap(caption, 122)
    side, small = _PAGE - 2 * _GAP, (_PAGE - 3 * _GAP) / 2
    foot = _LINE * (len(lines) + 2) + _GAP
    below = foot + (len(close_ups) + 1) // 2 * (small + _GAP)
    height = below + side + _GAP + _TITLE * bool(title)

    def draw(figure: Any) -> None:
        figure.set_layout_engine("none")

        def axes(left: float, bottom: float, across: float, up: float) -> Any:
            return figure.add_axes((left / _PAGE, bottom / height, across / _PAGE, up / height), xticks=[], yticks=[])

        low, high = word_map.points.min(axis=0), word_map.points.max(axis=0)
        radius = (high - low).max() * (0.52 if len(word_map) > _CLOSE_FROM else 0.6) or 1
        whole = _Panel(axes(_GAP, below, side, side), side, side, (low + high) / 2, radius)
        whole.draw(word_map, summary.placed, linked=not close_ups)
        for number, placement in enumerate(close_ups):
            across = side if number == len(close_ups) - 1 and number % 2 == 0 else small
            corner = _GAP + number % 2 * (small + _GAP), below - (number // 2 + 1) * (small + _GAP)
            centre, reach = np.array([placement.x, placement.y]), _reach(placement, radius, len(word_map))
            _Panel(axes(*corner, across, small), across, small, centre, reach).draw(word_map, [placement], linked=True)
        if k := summary.distortion.neighbours:
            _key(axes(_GAP + 176, foot - 1.5 * _LINE, 60, 6), k)
        figure.text(_GAP / _PAGE, _GAP / height, "\n".join(lines), size=7, color=SOFT, va="bottom", linespacing=1.4)
        figure.text(_GAP / _PAGE, 1 - _GAP / height, label(title, 70), size=10, weight="bold", va="top")

    return Figure(caption, draw, height / 72, draws_caption=True)


def _reach(placement: Placement, radius: float, words: int) -> float:
    """Far enough to show most neighbours, and near enough to read them."""
    distances = [np.hypot(link.x - placement.x, link.y - placement.y) for link in placement.neighbours]
    return float(np.clip(1.6 * np.median(distances), *radius * np.sqrt(np.array([10, 400]) / words)))


def _key(axes: Any, k: int) -> None:
    axes.bar(range(k + 1), 1, width=1, color=colours(k))
    axes.set(xlim=(-0.5, k + 0.5), ylim=(0, 1), frame_on=False)
    style = {"size": 7, "va": "center", "transform": axes.transAxes}
    axes.text(-0.05, 0.4, "True neighbours that a word keeps next to it:    0", ha="right", **style)
    axes.text(1.05, 0.4, str(k), **style)


class _Panel:
    def __init__(self, axes: Any, width: float, height: float, centre: NDArray[np.float64], radius: float) -> None:
        self._axes, self._size, self._centre = axes, np.array([width, height]), centre
        self._scale, self._taken, self._crowded = height / (2 * radius), np.empty((0, 4)), False
        axes.set(xlim=(0, width), ylim=(0, height))
        axes.spines[:].set(visible=True, color=RULE)

    def draw(self, word_map: "WordMap", marked: Sequence[Placement], linked: bool) -> None:
        from matplotlib.colors import to_rgba_array

        points = self._on_panel(word_map.points)
        visible = np.flatnonzero(self._holds(points))
        inks = to_rgba_array(colours(word_map.distortion.neighbours))
        size = float(np.clip(0.3 * np.sqrt(self._size.prod() / max(1, len(visible))), 0.7, 4.5)) ** 2
        style = {"s": size, "alpha": 0.75, "linewidths": 0, "rasterized": len(visible) > _MOST_SHAPES}
        self._axes.scatter(*points[visible[::-1]].T, c=inks[word_map.kept[visible[::-1]]], **style)
        self._crowded = len(word_map) > _CLOSE_FROM
        stressed, gap = self._stress(marked, linked), 4 * self._crowded
        tried = [row for row in visible[:_MOST_TRIED].tolist() if word_map.words[row] not in stressed]
        font = {"size": 6.5 if gap else 8, "color": SOFT if linked and marked else INK}
        written = [
            row
            for row in tried
            if self._write(word_map.words[row], points[row], gap, [3] if gap else [3, 10, 17], **font)
        ]
        if size < 4:
            self._axes.scatter(*points[written].T, s=2, c=INK, linewidths=0)

    def _stress(self, marked: Sequence[Placement], linked: bool) -> set[str]:
        """Draw the marked words and their neighbours, whose labels come before all others."""
        places = {placement.word: self._on_panel([placement.x, placement.y]) for placement in marked}
        for placement in marked:
            start, fill = places[placement.word], _LINK if placement.fitted else "white"
            self._axes.plot(*start, "o", ms=5, mfc=fill, mec=INK, mew=0.9, zorder=5)
            for link in placement.neighbours if linked else ():
                end = places.setdefault(link.word, self._on_panel([link.x, link.y]))
                line = {"lw": 0.9} if link.kept else {"lw": 0.5, "dashes": (5, 4)}
                self._axes.plot(*np.array([start, end]).T, color=_LINK, marker="o", ms=2, **line)
        shown = {word: at for word, at in places.items() if self._holds(at)}
        self._taken = np.array([(*(at - 2), *(at + 2)) for at in shown.values()]).reshape(-1, 4)
        own = {placement.word for placement in marked}
        for word, at in shown.items():
            style = {"color": "white", "backing": INK} if word in own else {}
            self._write(word, at, 0, range(5, 60, 7), size=7 if self._crowded else 8, weight="bold", **style)
        return set(places)

    def _write(self, word: str, at: NDArray[np.float64], gap: float, distances: Sequence[int], **style: Any) -> bool:
        """Label a point, if there is room at one of these distances."""
        text, backing = label(word), style.pop("backing", (1, 1, 1, 0.75))
        extent = np.array([_width(text, style["size"], style.get("weight", "normal")) + 2, 1.3 * style["size"]])
        sides = np.array(_SIDES[:2] if gap else _SIDES)
        for distance in distances:
            for corner in at + sides * distance + (sides - 1) * extent / 2:
                clashes = (self._taken[:, :2] < corner + extent + gap) & (self._taken[:, 2:] > corner - gap)
                if clashes.all(axis=1).any() or not self._holds(np.array([corner, corner + extent])).all():
                    continue
                self._taken = np.vstack([self._taken, [*corner, *(corner + extent)]])
                box = {"facecolor": backing, "linewidth": 0, "pad": 0.6}
                self._axes.text(*(corner + extent / 2), text, ha="center", va="center", bbox=box, zorder=4, **style)
                if distance > distances[0]:
                    self._axes.plot(*np.array([at, np.clip(at, corner, corner + extent)]).T, ":", color=INK, lw=0.5)
                return True
        return False

    def _on_panel(self, points: Any) -> NDArray[np.float64]:
        return np.asarray((points - self._centre) * self._scale + self._size / 2)

    def _holds(self, points: NDArray[np.float64]) -> NDArray[np.bool_]:
        return np.asarray(((points >= 0) & (points <= self._size)).all(axis=-1))


def _width(text: str, size: float, weight: str) -> float:
    """An SVG's viewer finds its own font for Chinese and the like, whose characters are as wide as high."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    narrow = "".join(character for character in text if cell_len(character) < 2)
    measured = text_to_path.get_text_width_height_descent(narrow, FontProperties(size=size, weight=weight), False)[0]
    return float(measured + 1.1 * size * (len(text) - len(narrow)))
