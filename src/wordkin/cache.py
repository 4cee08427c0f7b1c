"""Where data that can be made again is kept between runs."""

import os
from pathlib import Path

from platformdirs import user_cache_path

from wordkin.errors import WordkinError


def cache_folder(purpose: str) -> Path:
    """A folder that only this user can read, since an index holds their text. Deleting it loses nothing."""
    folder = Path(os.environ.get("WORDKIN_CACHE") or user_cache_path("wordkin", appauthor=False)) / purpose
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise WordkinError(
            f"Cannot keep an index in {folder}: {error.strerror}. Set WORDKIN_CACHE to a folder that can be written."
        ) from error
    return folder
