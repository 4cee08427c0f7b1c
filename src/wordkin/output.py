"""Writing files so that a crash, a full disk or Ctrl-C leaves the earlier file whole."""

import contextlib
import math
import os
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from wordkin.errors import WordkinError

PathLike = str | os.PathLike[str]

_DRAFTS = ".wordkin-*.part"
_TEMPORARY = "wordkin-temporary-"
_ABANDONED_AFTER = 86_400  # seconds, where no lock can tell
_MODEL_PARTS = (".safetensors", ".json")
_IN_USE = (5, 32)  # Windows' errors for replacing, and for renaming, a file that is open


class InUseError(WordkinError):
    """Windows does not replace a file that a program has open."""


def expanded(path: PathLike) -> Path:
    """With ~ as the home folder. `Path.expanduser` would refuse a name such as ~draft.txt."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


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


@contextlib.contextmanager
def temporary_folder() -> Iterator[Path]:
    """Private, and deleted afterwards. If this process is killed, the next call deletes it, where a lock can tell."""
    import tempfile

    _clear_abandoned(Path(tempfile.gettempdir()).glob(f"{_TEMPORARY}*"), math.inf)
    with tempfile.TemporaryDirectory(prefix=_TEMPORARY, ignore_cleanup_errors=True) as folder, _claimed(Path(folder)):
        yield Path(folder)


def check_output(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse now, before a long job, an output that cannot be written or that would destroy an input."""
    is_file = os.path.isfile(target := expanded(path))  # noqa: PTH113 (pathlib refuses long names)
    if is_file and any(is_read(target, expanded(source)) for source in inputs):
        raise WordkinError(f"{path} is also an input, and would be overwritten. Choose another output name.")
    with _draft(path):
        pass


def is_read(file: Path, source: Path) -> bool:
    """`source` may be the file itself, standard input, a member of the file as a zip, or a model's folder."""
    with contextlib.suppress(OSError, ValueError):
        if source == Path("-"):
            return os.path.samestat(file.stat(), os.fstat(sys.stdin.fileno()))
        if source.is_dir():
            return any(file.samefile(part) for part in source.iterdir() if part.suffix in _MODEL_PARTS)
        return file.samefile(next((path for path in (source, *source.parents) if path.is_file()), source))
    return False


@contextlib.contextmanager
def _draft(path: PathLike) -> Iterator[tuple[Path, Path]]:
    """The draft has a folder of its own, which also catches any temporary file that a library makes beside it."""
    target = expanded(path).resolve()  # a symbolic link keeps pointing at the result
    folder = target.parent / _DRAFTS.replace("*", os.urandom(6).hex())
    try:
        if target.exists() and not target.is_file():
            raise WordkinError(f"{path} is a folder or a device. Give the name of a file to write.")
        if not target.parent.is_dir():
            raise WordkinError(f"Cannot write {path}: the folder {Path(path).parent} does not exist. Create it first.")
        if target.exists() and not os.access(target, os.W_OK):  # a rename would not ask
            raise WordkinError(f"{path} is read-only. Choose another name, or delete it first.")
        if sys.platform == "win32" and target.exists():
            target.replace(target)  # fails now, and not after the work, if the file is open
        _clear_abandoned(target.parent.glob(_DRAFTS), _ABANDONED_AFTER)
        folder.mkdir(0o777 if sys.platform == "win32" else 0o700)  # on Windows the file would keep its folder's rights
        with _claimed(folder):
            (folder / "draft").touch()
            yield folder / "draft", target
    except OSError as error:
        if error.filename2 and getattr(error, "winerror", None) in _IN_USE:
            raise InUseError(
                f"Cannot replace {path}, since it is open: in a program, or as a table in Python. "
                "Close it, or choose another name."
            ) from error
        raise WordkinError(f"Cannot write {path}: {error.strerror or error}. Any earlier file is unchanged.") from error
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _clear_abandoned(folders: Iterable[Path], after: float) -> None:
    """Remove what a killed process left. A writer claims its folder before putting anything in it."""
    for folder in folders:
        with contextlib.suppress(OSError):
            is_old = time.time() - folder.stat().st_mtime > after
            # On Windows no lock can tell, and looking into a folder keeps its writer from removing it.
            if is_old or (sys.platform != "win32" and any(folder.iterdir())):
                with _claimed(folder) as is_free:
                    if is_old if is_free is None else is_free:
                        shutil.rmtree(folder)


@contextlib.contextmanager
def _claimed(folder: Path) -> Iterator[bool | None]:
    """Whether this got the folder's lock, which the system lifts when a process ends in any way. None: no locks."""
    if sys.platform == "win32":
        yield None
        return
    import fcntl

    handle = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            got = False if isinstance(error, BlockingIOError) else None
        else:
            got = True
        yield got
    finally:
        os.close(handle)
