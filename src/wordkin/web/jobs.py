"""Slow work, done once in a thread of its own, with progress and cancel. Equal requests share one job."""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Hashable
from typing import Any

from wordkin.errors import UnknownWordError, WordkinError, collected_notes
from wordkin.progress import COMPILING, Progress, Reporter

MOST_RUNNING = 3
MOST_WAITING = 32
_SECONDS_TO_COLLECT = 30  # so long a result is kept for its asker, however many others arrive

Key = tuple[Hashable, ...]
"""What kind of job it is, then everything that its result depends on."""


class _CancelledError(BaseException):
    """Not an Exception, which a library might take for its own failure."""


def failure(error: Exception) -> dict[str, Any]:
    """What the page says about an error."""
    if isinstance(error, UnknownWordError):
        return {"message": str(error), "word": error.word, "suggestions": error.suggestions}
    if isinstance(error, WordkinError | OSError):
        return {"message": str(error)}
    if isinstance(error, MemoryError):
        return {"message": "Out of memory. Close other programs, or ask for something smaller."}
    logging.getLogger("wordkin").error("The workbench met a fault.", exc_info=error)
    return {"message": f"wordkin met a fault of its own ({type(error).__name__}). The terminal has the details."}


class Job:
    def __init__(self, key: Key, title: str, queued: bool) -> None:
        self.key, self.title, self.queued, self.id = key, title, queued, secrets.token_hex(8)
        self.progress, self.milestone = Progress("waiting for other jobs" * queued), ""
        self.notes: list[str] = []
        self.result: Any = None
        self.error: dict[str, Any] | None = None
        self.cancelled = self.collected = False
        self.ended, self.used_at = threading.Event(), time.monotonic()

    @property
    def state(self) -> str:
        if self.cancelled:
            return "cancelled"
        return "running" if not self.ended.is_set() else "failed" if self.error else "done"

    def cancel(self) -> None:
        """The work stops at its next report of progress."""
        self.cancelled = self.cancelled or not self.ended.is_set()

    def report(self, progress: Progress) -> None:
        if self.cancelled and progress.stage != COMPILING:  # the compiler may be working for another thread
            raise _CancelledError
        self.progress, self.milestone = progress, progress.milestone or self.milestone

    def describe(self) -> dict[str, Any]:
        now = self.progress
        about = {"id": self.id, "title": self.title, "state": self.state, "error": self.error}
        return about | {
            "stage": now.stage,
            "done": now.done,
            "total": now.total,
            "unit": now.unit,
            "detail": self.milestone,
        }


class Jobs:
    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._closed = False
        self._lock, self._turns = threading.Lock(), threading.Semaphore(MOST_RUNNING)

    def start(self, key: Key, title: str, make: Callable[[Reporter], Any], keep: int, queued: bool) -> Job:
        """The job with this key, started now unless it is running or done. `keep` results of its kind are kept."""
        with self._lock:
            job = next(
                (job for job in self._jobs.values() if job.key == key and job.state in ("running", "done")), None
            )
            if job is None:
                unfinished = sum(job.queued and not job.ended.is_set() for job in self._jobs.values())
                if queued and unfinished >= MOST_RUNNING + MOST_WAITING:
                    raise WordkinError(f"{unfinished} jobs are running or waiting. Cancel one, or try again later.")
                self._forget(key[0], keep - 1)
                job = Job(key, title, queued)
                self._jobs[job.id], job.cancelled = job, self._closed
                threading.Thread(target=self._run, args=(job, make), name=title, daemon=True).start()
            job.used_at = time.monotonic()
            return job

    def close(self) -> bool:
        """Cancel every job, now and to come, and say whether any was at work."""
        with self._lock:
            self._closed = True
            unfinished = [job for job in self._jobs.values() if not job.ended.is_set()]
        for job in unfinished:
            job.cancel()
        return bool(unfinished)

    def find(self, number: str) -> Job | None:
        return self._jobs.get(number)

    def running(self) -> list[Job]:
        with self._lock:
            return [job for job in self._jobs.values() if job.state == "running"]

    def _run(self, job: Job, make: Callable[[Reporter], Any]) -> None:
        has_turn = False
        try:
            while job.queued and not (has_turn := self._turns.acquire(timeout=0.1)):
                job.report(job.progress)
            job.report(Progress(""))
            with collected_notes() as job.notes:
                job.result = make(job.report)
        except _CancelledError:
            pass
        except Exception as error:
            job.error = None if job.cancelled else failure(error)
        finally:
            if has_turn:
                self._turns.release()
            job.used_at = time.monotonic()
            job.ended.set()

    def _forget(self, kind: Hashable, keep: int) -> None:
        ended = [job for job in self._jobs.values() if job.key[0] == kind and job.ended.is_set()]
        ended.sort(key=lambda job: (job.state == "done", job.used_at), reverse=True)
        for job in ended[keep:]:
            if job.collected or time.monotonic() - job.used_at > _SECONDS_TO_COLLECT:
                del self._jobs[job.id]
