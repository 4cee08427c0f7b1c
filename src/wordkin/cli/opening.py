"""Opening the table that a command names."""

import wordkin
from wordkin.cli.terminal import progress_display
from wordkin.errors import note

_SLOW_FROM = 50_000_000  # numbers, which take seconds to read as text


def open_table(model: str, limit: int | None = None) -> "wordkin.Table":
    with progress_display() as report:
        table = wordkin.load(model, limit, progress=report)
    if table.contents.format not in (None, "transformer") and len(table) * table.dim >= _SLOW_FROM:
        note(f"{model} is read afresh each time. After wordkin convert MODEL NAME.wordkin, it opens at once.")
    return table
