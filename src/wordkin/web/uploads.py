"""Files dropped on the page. They stay in a private folder until the server stops."""

import re
import secrets
import shutil
from collections.abc import AsyncIterator
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from wordkin.errors import WordkinError

MOST_BYTES = 1_000_000_000
MOST_FILES = 10_000
_TOO_MUCH = (
    f"The page takes {MOST_BYTES // 10**9} GB and {MOST_FILES:,} files in all. "
    "Start wordkin serve with --corpus instead, which has no limit."
)


class Uploads:
    def __init__(self, folder: Path) -> None:
        self.room, self._folder = MOST_BYTES, folder
        self._batches: dict[str, list[Path]] = {}
        self._files = 0

    async def add(self, batch: str, name: str, declared: int, chunks: AsyncIterator[bytes]) -> str:
        """Store a file in a batch, or in a new one if `batch` is empty, and say which."""
        if declared > self.room or self._files >= MOST_FILES:
            raise HTTPException(413, _TOO_MUCH)
        if batch:
            self.files(batch)
        batch, size = batch or secrets.token_hex(6), 0
        self._files += 1
        # The name stays, because its ending says how to read the file and messages quote it.
        path = self._folder / f"upload-{self._files}" / (re.sub(r"[^\w.()-]+", "_", name)[-60:].strip(".") or "text")
        try:
            path.parent.mkdir()
            with path.open("wb") as file:
                async for chunk in chunks:
                    size, self.room = size + len(chunk), self.room - len(chunk)
                    if self.room < 0:
                        raise HTTPException(413, _TOO_MUCH)
                    await run_in_threadpool(file.write, chunk)
        except BaseException as error:
            self.room += size
            shutil.rmtree(path.parent, ignore_errors=True)
            if not isinstance(error, OSError):
                raise
            async for _ in chunks:  # a browser that is still sending would not read the answer
                pass
            raise WordkinError(
                f"Cannot keep {path.name} in {self._folder.parent}: {error.strerror}. "
                "Free some space, or start wordkin serve with --corpus, which makes no copy."
            ) from error
        self._batches.setdefault(batch, []).append(path)
        return batch

    def files(self, batch: str) -> list[Path]:
        if batch not in self._batches:
            raise WordkinError("Those files went when the workbench was last stopped. Drop them again.")
        return list(self._batches[batch])

    def without_folder(self, text: str) -> str:
        """A message or a path, with each dropped file under its own name."""
        return re.sub(re.escape(str(self._folder)) + r"[/\\]upload-\d+[/\\]", "", text)
