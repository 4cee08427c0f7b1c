"""Writing files so that a crash, a full disk or Ctrl-C leaves the earlier file whole."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from wordkin.errors import WordkinError

PathLike = str | os.PathLike[str]


@contextlib.contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield an empty file to write. It takes the place of `path` only if the block finishes."""
    with _draft(path) as (draft, target):
        mode = draft.stat().st_mode
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        else:
            draft.chmod(mode)  # some libraries write through a private file of their own
        draft.replace(target)


def check_output(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse now, before a long job, an output that cannot be written or that would destroy an input."""
    with _draft(path) as (_, target):
        if target.exists() and any(Path(source).exists() and target.samefile(source) for source in inputs):
            raise WordkinError(f"{path} is also an input, and would be overwritten. Choose another output name.")


@contextlib.contextmanager
def _draft(path: PathLike) -> Iterator[tuple[Path, Path]]:
    target = Path(path).expanduser().resolve()  # a symbolic link keeps pointing at the result
    draft = target.parent / f".wordkin-{secrets.token_hex(6)}.part"
    try:
        if target.exists() and not target.is_file():
            raise WordkinError(f"{path} is a folder or a device. Give the name of a file to write.")
        if not target.parent.is_dir():
            raise WordkinError(f"Cannot write {path}: the folder {Path(path).parent} does not exist. Create it first.")
        draft.touch(exist_ok=False)
        yield draft, target
    except OSError as error:
        raise WordkinError(f"Cannot write {path}: {error.strerror or error}. Any earlier file is unchanged.") from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
