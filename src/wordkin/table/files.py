"""Opening a table."""

from pathlib import Path

from wordkin.errors import WordkinError
from wordkin.output import PathLike
from wordkin.table.formats import native
from wordkin.table.table import Table


def load(path: PathLike) -> Table:
    """Open a .wordkin file. Its vectors are mapped into memory, not read, and no code in a file is ever run."""
    try:
        return Table.from_contents(native.read(Path(path).expanduser()))
    except OSError as error:
        raise WordkinError(f"Cannot open {path}: {error.strerror or error}.") from error
