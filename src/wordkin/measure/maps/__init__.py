"""A table's words on a plane, with a measure of what the flattening lost."""

from pathlib import Path

from wordkin.errors import WordkinError
from wordkin.output import PathLike

DEFAULT_WORDS = 100_000
MOST_WORDS = 500_000
"""Finding every word's true neighbours takes time that grows with the square of this."""


def map_format(path: PathLike) -> str:
    if (kind := Path(path).suffix.lower().removeprefix(".")) not in ("html", "svg", "png", "pdf", "csv", "json"):
        raise WordkinError(f"{path}: end the name with .html, .svg, .png or .pdf, or .csv or .json for coordinates.")
    return kind
