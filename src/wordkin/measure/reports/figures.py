"""Figures for a paper: inline in a report, or saved as SVG, PDF or PNG. Matplotlib is imported only to draw one."""

import dataclasses
import io
import re
import threading
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from wordkin.errors import WordkinError, listed
from wordkin.measure.reports.page import Markup, tag
from wordkin.output import PathLike, replacing
from wordkin.results import for_notebook, printable

# Okabe and Ito's colours. Give series their marker as well, so that they survive printing in grey.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MARKERS = ("o", "D", "s", "^", "v", "P", "X")
INK, SOFT, RULE = "#1b1f24", "#59636e", "#dfe3e8"
WIDTH = 6.5
"""In inches: the text of a page."""

_FONT = "DejaVu Sans"  # comes with Matplotlib, so that layout is the same on every machine
_STYLE = {
    "font.size": 9,
    "font.sans-serif": [_FONT, "Verdana"],  # of common fonts, the closest in width
    "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
    "text.parse_math": False,
    "text.color": INK,
    "axes.edgecolor": SOFT,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titlesize": 9.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "grid.color": RULE,
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "savefig.dpi": 300,
    "svg.fonttype": "none",  # text stays text, and the viewer finds a font for each script
    "svg.hashsalt": "wordkin",
    "pdf.fonttype": 42,  # journals refuse Type 3
}
# Without these, a file would hold the time of day.
_METADATA: dict[str, dict[str, None]] = {
    "svg": dict.fromkeys(("Creator", "Date", "Format", "Type")),
    "pdf": {"CreationDate": None},
    "png": {},
}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_DRAWING = threading.Lock()  # Matplotlib's style is global


@dataclasses.dataclass(frozen=True)
class Figure:
    """`draw` is given an empty `matplotlib.figure.Figure`, and passes users' text through `label`."""

    caption: str
    draw: Callable[[Any], None] = dataclasses.field(repr=False)
    height: float = 3.5
    width: float = WIDTH
    draws_caption: bool = False

    def save(self, path: PathLike) -> None:
        """Write SVG, PDF or PNG, as the name's ending says. The same figure gives the same bytes."""
        data = self.render(figure_format(path))
        with replacing(path) as draft:
            draft.write_bytes(data)

    def svg(self) -> str:
        """The `<svg>` element alone."""
        text = self.render("svg").decode()
        return text[text.index("<svg") :]

    def markup(self) -> Markup:
        """With its caption, as a part of a page."""
        drawing = tag("div", Markup(self.svg()), role="img", aria_label=self.caption)
        caption = () if self.draws_caption else (tag("figcaption", self.caption),)
        return tag("figure", drawing, *caption, class_="plot")

    def render(self, kind: str) -> bytes:
        import matplotlib.style

        file = io.BytesIO()
        with _DRAWING, matplotlib.style.context(_STYLE, after_reset=True), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
            figure = self._drawn([_FONT, "sans-serif"])
            if kind != "svg" and (others := _other_fonts(figure)):
                figure = self._drawn([_FONT, *others])
            figure.savefig(file, format=kind, metadata=_METADATA[kind])
        return _NOT_XML.sub("\ufffd", file.getvalue().decode()).encode() if kind == "svg" else file.getvalue()

    def _drawn(self, fonts: list[str]) -> Any:
        import matplotlib.figure

        matplotlib.rcParams["font.family"] = fonts
        figure = matplotlib.figure.Figure((self.width, self.height), layout="constrained")
        self.draw(figure)
        return figure

    def _repr_html_(self) -> str:
        return for_notebook(self.markup().html)


def label(text: str, longest: int = 32) -> str:
    """A user's text, fit to draw. An ellipsis marks where a long one was cut."""
    text = printable(text)
    return text if len(text) <= longest else text[: longest - 1] + "…"


def figure_format(path: PathLike) -> str:
    if (kind := Path(path).suffix.lower().removeprefix(".")) not in _METADATA:
        raise WordkinError(f"{path}: a figure is saved as .svg, .pdf or .png. End its name with one of these.")
    return kind


def _other_fonts(figure: Any) -> list[str]:
    """Installed fonts for the characters that Matplotlib's own lacks. PDF and PNG have no viewer to find them."""
    from matplotlib import font_manager
    from matplotlib.text import Text

    def lacked_by(font: str, characters: set[str]) -> set[str]:
        face = font_manager.get_font(font_manager.findfont(font_manager.FontProperties(family=[font])))
        return {character for character in characters if not face.get_char_index(ord(character))}

    written = {character for text in figure.findobj(Text) for character in text.get_text() if character.isprintable()}
    lacking, chosen = lacked_by(_FONT, written), []
    plain = {font.name for font in font_manager.fontManager.ttflist if (font.weight, font.style) == (400, "normal")}
    for font in sorted(plain, key=lambda name: ("Sans" not in name, name)):
        placeholders = "lastresort" in font.replace(" ", "").lower()
        if lacking and not placeholders and (rest := lacked_by(font, lacking)) != lacking:
            lacking = rest
            chosen.append(font)
    if lacking:
        raise WordkinError(
            f"No font that Matplotlib knows has {listed(sorted(lacking))}, so the figure would show boxes. Save it as "
            ".svg, which leaves the choice of font to the viewer, or install a font for that script, such as Noto Sans."
        )
    return chosen
