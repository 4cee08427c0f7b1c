"""A map for a browser: the data that its scripts show, and one HTML file that holds both."""

import base64
import hashlib
import html
import json
import re
import string
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from wordkin import __version__
from wordkin.measure import reports
from wordkin.measure.maps.records import Placement, Summary
from wordkin.results import printable

if TYPE_CHECKING:
    from wordkin.measure.maps.wordmap import WordMap

_STATIC = Path(__file__).parents[2] / "web/static/map"  # the workbench serves these same files
_MODULES = ("dots", "labels", "camera", "canvas", "explorer", "file")  # each after those that it imports
_RAMP = ((0xF6, 0xB0, 0x72), (0xB8, 0x62, 0xB0), (0x2A, 0x62, 0xE0))  # ever darker, and visible on black and on white


def colours(neighbours: int) -> list[str]:
    """For keeping 0, 1, and so on up to all of a word's neighbours."""
    channels = [np.interp(np.linspace(0, 2, neighbours + 1), range(3), stops) for stops in zip(*_RAMP, strict=True)]
    return ["#" + bytes(colour).hex() for colour in np.array(channels, np.uint8).T.tolist()]


def packed_map(word_map: "WordMap", total: int | None = None) -> dict[str, Any]:
    """`total` is how many words a map that is still growing will have."""
    summary = word_map.summary()
    return {
        "words": word_map.words,
        "total": total or len(word_map),
        "points": _base64(word_map.points, "<f4"),
        "kept": _base64(word_map.kept, "u1"),
        "colours": colours(summary.distortion.neighbours),
        "heading": summary.heading(),
        "caveat": summary.caveat(),
    }


def packed_placement(placement: Placement, growing: bool = False) -> dict[str, Any]:
    how = " so far, and will move as the map grows" if growing else ", and no other point moved"
    remarks = [*map(str, placement.composed), f"It was put among its neighbours{how}."]
    return placement.to_dict() | {"remark": " ".join(remarks)}


def map_page(word_map: "WordMap", summary: Summary, title: str) -> str:
    drawing = word_map.drawing
    data = {
        "map": packed_map(word_map),
        "neighbours": _base64(drawing.neighbours, "<i4"),
        "thousandths": _base64(np.round(1000 * drawing.cosines.astype(np.float64)), "<i2"),
        "links_kept": _base64(drawing.kept, "u1"),
        "placed": [packed_placement(placement) for placement in summary.placed],
    }
    as_text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")  # no word can close the element
    modules = "".join((_STATIC / f"{name}.js").read_text("utf-8") for name in _MODULES)
    script = re.sub(r"(?m)^import .*\n", "", modules)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    styles = Path(reports.__file__).with_name("style.css"), _STATIC / "map.css"
    return string.Template((_STATIC / "file.html").read_text("utf-8")).substitute(
        title=html.escape(printable(title)),
        style="".join(path.read_text("utf-8") for path in styles),
        data=as_text,
        script=script,
        digest=digest,
        version=__version__,
    )


def _base64(values: NDArray[Any], dtype: str) -> str:
    return base64.b64encode(values.astype(dtype).tobytes()).decode()
