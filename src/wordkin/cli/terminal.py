"""Results go to standard output; progress and notes go to standard error."""

import contextlib
import functools
import sys
import threading
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from wordkin.progress import COMPILING, Progress, Reporter
from wordkin.results import Result, printable

if TYPE_CHECKING:
    import rich.progress

_COMPILING_NOTE = "Compiling for this processor. That takes some seconds, once; later runs start at once."
_MILESTONE_SECONDS = 0.5  # a toy corpus finishes hundreds of epochs in less


def show(result: Result, as_json: bool) -> None:
    sys.stdout.write((result.to_json() if as_json else str(result)) + "\n")
    sys.stdout.flush()


def say(message: str) -> None:
    sys.stderr.write(printable(message) + "\n")


def show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    say(f"Note: {message}")


@contextlib.contextmanager
def progress_display() -> Iterator[Reporter]:
    """A bar on a terminal; in a log, only the milestones."""
    with contextlib.ExitStack() as stack:
        bar = functools.cache(lambda: stack.enter_context(_Bar()))  # a job with nothing to report never waits for Rich
        announced, last_milestone, lock = False, 0.0, threading.Lock()

        def report(progress: Progress) -> None:
            nonlocal announced, last_milestone
            if progress.stage == COMPILING:
                if not announced:
                    say(_COMPILING_NOTE)
                announced = True
                return
            if sys.stderr.isatty():
                with lock:  # threads may report at once
                    bar().update(progress)
            due = time.monotonic() - last_milestone > _MILESTONE_SECONDS or progress.done == progress.total
            if progress.milestone and due:
                last_milestone = time.monotonic()
                say(progress.milestone)

        yield report


class _Bar:
    def __init__(self) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

        columns = "{task.description}", BarColumn(), TaskProgressColumn(), "{task.fields[speed]}", TimeRemainingColumn()
        self._display = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
        self._stage = ""
        self._task: rich.progress.TaskID | None = None

    def __enter__(self) -> "_Bar":
        self._display.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._display.stop()

    def update(self, progress: Progress) -> None:
        if self._task is None or progress.stage != self._stage:
            if self._task is not None:
                self._display.remove_task(self._task)
            self._stage, self._task = (
                progress.stage,
                self._display.add_task(progress.stage, total=progress.total, speed=""),
            )
        speed = self._display.tasks[0].speed
        rate = f"{speed:,.0f} {progress.unit}/s" if speed else ""
        self._display.update(self._task, completed=progress.done, total=progress.total, speed=rate)
