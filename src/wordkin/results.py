"""Results are typed records. Each lays itself out once, and text, notebook HTML and JSON follow from that."""

import dataclasses
import html
import json
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from rich.cells import cell_len

from wordkin.errors import WordkinError

# Control characters, direction overrides, line separators and undecodable bytes
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclasses.dataclass(frozen=True)
class Grid:
    """Rows of cells. Numbers line up on the right: floats get three decimals, integers get commas."""

    rows: Sequence[Sequence[object]]
    header: Sequence[str] = ()


class Identifier(int):
    """A number that names something, and so is shown without commas."""


Layout = list[str | Grid]
Records = tuple[Sequence[str], Sequence[Sequence[object]]]
"""Column names, and rows."""


class Result:
    """Base of the frozen dataclasses that queries return. Declare them with `repr=False`."""

    def layout(self) -> Layout:
        """The paragraphs and grids that show this result to a person."""
        raise NotImplementedError

    def records(self) -> Records:
        """What a data frame holds: unless a result says otherwise, its longest grid, or else its fields as one row."""
        grids = [part for part in self.layout() if isinstance(part, Grid) and part.header]
        if not grids:
            fields = self.to_dict()
            return list(fields), [list(fields.values())]
        grid = max(grids, key=lambda grid: len(grid.rows))
        return grid.header, grid.rows

    def to_frame(self) -> Any:
        """The result as a pandas DataFrame."""
        columns, rows = self.records()
        return data_frame(list(rows), columns=list(columns))

    def to_dict(self) -> dict[str, Any]:
        """The fields as plain lists, dicts, strings and numbers."""
        return dict(plain(self))

    def to_json(self) -> str:
        text = json.dumps(self.to_dict(), ensure_ascii=False, allow_nan=False)
        return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)

    def __repr__(self) -> str:
        return "\n\n".join(_grid_text(part) if isinstance(part, Grid) else printable(part) for part in self.layout())

    def _repr_html_(self) -> str:
        return for_notebook("".join(map(_part_html, self.layout())))


def for_notebook(markup: str) -> str:
    """Jupyter would take the text between two dollar signs for a formula."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{markup}</div>'


def data_frame(data: Any, **options: Any) -> Any:
    try:
        import pandas
    except ImportError as error:
        raise WordkinError("A data frame needs pandas: pip install pandas") from error
    return pandas.DataFrame(data, **options)


def plain(value: Any) -> Any:
    """A record, or anything inside one, as JSON's types. Fields that start with an underscore stay private."""
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value) if not field.name.startswith("_")]
        return {name: plain(getattr(value, name)) for name in names}
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    return None if isinstance(value, float) and not math.isfinite(value) else value


def printable(text: str) -> str:
    """Spell out whatever a terminal would obey or choke on, so that a user's text stays text."""

    def spell(match: re.Match[str]) -> str:
        code = ord(match[0])
        return f"\\x{code - 0xDC00:02x}" if 0xDC80 <= code <= 0xDCFF else ascii(match[0])[1:-1]

    return _UNPRINTABLE.sub(spell, text)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return f"{value:,}" if type(value) is int else "" if value is None else printable(str(value))


def _grid_text(grid: Grid) -> str:
    rows = [[_cell(value) for value in row] for row in ([grid.header] if grid.header else []) + list(grid.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    numeric = [
        all(isinstance(value, int | float | None) for value in column) for column in zip(*grid.rows, strict=True)
    ]

    def pad(text: str, column: int) -> str:
        space = " " * (widths[column] - cell_len(text))
        return space + text if numeric and numeric[column] else text + space

    return "\n".join("  ".join(pad(text, column) for column, text in enumerate(row)).rstrip() for row in rows)


def _tag(name: str, value: object) -> str:
    align = "right" if isinstance(value, int | float) else "left"
    return f'<{name} style="text-align:{align}">{html.escape(_cell(value))}</{name}>'


def _part_html(part: str | Grid) -> str:
    if not isinstance(part, Grid):
        return _tag("p", part)
    return f'<div style="white-space:pre-wrap">{grid_html(part)}</div>'  # a space can be all that tells tokens apart


def grid_html(grid: Grid) -> str:
    rows = [("th", grid.header)] * bool(grid.header) + [("td", row) for row in grid.rows]
    return "<table>" + "".join(f"<tr>{''.join(_tag(name, v) for v in row)}</tr>" for name, row in rows) + "</table>"
