"""Opening a table."""

from pathlib import Path

from wordkin.errors import WordkinError
from wordkin.hub import is_model
from wordkin.output import PathLike
from wordkin.table.formats import native, transformer
from wordkin.table.formats.tensors import map_file
from wordkin.table.queries import at_least_one
from wordkin.table.table import Table


def load(path: PathLike, limit: int | None = None) -> Table:
    """Open a .wordkin file, a model's folder or hf:NAME, or just its first `limit` words."""
    limit = None if limit is None else at_least_one(limit, "limit")
    if is_model(path):
        return Table.from_contents(transformer.read(path, limit))
    try:
        with Path(path).expanduser().open("rb") as file:
            if not native.is_native(file.read(64)):
                raise WordkinError(f"{path} is not a .wordkin file, or its start is damaged.")
        return Table.from_contents(native.read(map_file(Path(path).expanduser()), str(path)).first(limit))
    except OSError as error:
        raise WordkinError(f"Cannot open {path}: {error.strerror or error}.") from error
