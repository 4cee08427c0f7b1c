"""The command that writes a table in another format."""

from pathlib import Path

import wordkin
from wordkin.cli.options import LIMIT, MODEL, argument, command, option
from wordkin.cli.terminal import progress_display, say
from wordkin.errors import counted
from wordkin.output import check_output, expanded
from wordkin.table.formats.naming import KINDS, NATIVE, kind_to_write


@command(
    MODEL,
    argument("output", "OUT", "Add .gz, .bz2, .xz or .zst to compress it."),
    option("--to", ", ".join(KINDS), metavar="FORMAT", show_default="by OUT's ending: .txt, .bin, .tsv"),
    option("--labels", "The words, if MODEL holds only numbers.", metavar="FILE"),
    LIMIT,
)
def convert(model: str, output: str, to: str | None, labels: str | None, limit: int | None) -> None:
    """Write a table in another format. As .wordkin, it opens at once."""
    from wordkin.table.formats.projector import words_beside, words_name

    kind, path = kind_to_write(Path(output), to), Path(output)
    outputs = [output, *([str(path.with_name(words_name(path.name)))] if kind == "projector" else [])]
    words = labels or (words_beside(expanded(model)) if ".tsv" in model.lower() else None)
    for name in outputs:
        check_output(name, [model, str(words)] if words else [model])
    with progress_display() as report:
        table = wordkin.load(model, limit, labels=labels, progress=report)
    table.save(output, kind)
    extent = "" if kind == NATIVE or table.counts is None else " That format holds no counts or other extras."
    say(f"Wrote {counted(len(table), 'word')} × {table.dim} to {' and '.join(outputs)} as {kind}.{extent}")
