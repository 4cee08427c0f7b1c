"""The frame of a report: one HTML file with no scripts and nothing to fetch. Plain strings always stay text."""

import html
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from wordkin import __version__
from wordkin.output import PathLike, replacing
from wordkin.results import Grid, grid_html, printable

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


@dataclass(frozen=True)
class Markup:
    """HTML that is safe as it stands."""

    html: str


Part = str | Grid | Markup


def tag(name: str, *children: str | Markup, **attributes: str) -> Markup:
    """An element. Write `class_` for the class."""
    named = "".join(f' {key.rstrip("_").replace("_", "-")}="{_escape(value)}"' for key, value in attributes.items())
    inner = "".join(child.html if isinstance(child, Markup) else _escape(child) for child in children)
    return Markup(f"<{name}{named}>{inner}</{name}>")


def section(title: str, *parts: Part) -> Markup:
    return tag("section", tag("h2", title), *map(_block, parts))


def folded(title: str, *parts: Part) -> Markup:
    """Closed until the reader opens it."""
    return tag("details", tag("summary", title), *map(_block, parts))


def aside(text: str) -> Markup:
    return tag("p", text, class_="aside")


def key_figures(*figures: tuple[str, str]) -> Markup:
    """Large numbers, each with a few words under it."""
    return tag("div", *(tag("div", tag("b", figure), meaning) for figure, meaning in figures), class_="figures")


def write_page(path: PathLike, title: str, parts: Iterable[Part]) -> None:
    style = Path(__file__).with_name("style.css").read_text("utf-8")
    body = tag("main", tag("h1", title), *map(_block, parts), tag("footer", f"Made by wordkin {__version__}."))
    text = (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"{tag('title', title).html}<style>\n{style}</style></head><body>{body.html}</body></html>\n"
    )
    with replacing(path) as draft:
        draft.write_text(text, "utf-8")


def _block(part: Part) -> Markup:
    if isinstance(part, Grid):
        return tag("div", Markup(grid_html(part)), class_="grid")
    return part if isinstance(part, Markup) else tag("p", part)


def _escape(text: str) -> str:
    return html.escape(printable(text))
