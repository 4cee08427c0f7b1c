"""Opening a table."""

from pathlib import Path

from wordkin.errors import WordkinError
from wordkin.hub import is_model
from wordkin.output import PathLike, expanded
from wordkin.progress import Reporter, silent
from wordkin.table.contents import Contents
from wordkin.table.formats import native, transformer
from wordkin.table.queries import at_least_one
from wordkin.table.table import Table
from wordkin.tensors import map_file


def load(
    path: PathLike, limit: int | None = None, *, labels: PathLike | None = None, progress: Reporter = silent
) -> Table:
    """Open a vector file, a model's folder or hf:NAME. The format is told from the content, and no code is run.

    `limit` reads only the first so many words. `labels` is the file of words for the Embedding Projector's vectors.
    """
    limit = None if limit is None else at_least_one(limit, "limit")
    try:
        if is_model(path):
            return Table.from_contents(transformer.read(path, limit))
        return Table.from_contents(_read(expanded(path), limit, None if labels is None else expanded(labels), progress))
    except OSError as error:
        raise WordkinError(f"Cannot open {path}: {error.strerror or error}.") from error


def _read(path: Path, limit: int | None, labels: Path | None, report: Reporter) -> Contents:
    if path.is_file():
        with path.open("rb") as file:
            if native.is_native(file.read(64)):
                return native.read(map_file(path), str(path)).first(limit)
    from wordkin.table.formats import reading  # its decompressors would slow the opening of a .wordkin file

    return reading.read(path, limit, labels, report)
