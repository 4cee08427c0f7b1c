"""What goes wrong, in words that name the place and the remedy."""

import contextlib
import functools
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any

_COLLECTED: ContextVar[list[str] | None] = ContextVar("notes", default=None)


class WordkinError(ValueError):
    """Something about the input or the settings that the user can put right."""

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows: the message says it all."""
        return [f"{type(self).__name__}: {self}"]


class UnknownWordError(WordkinError, KeyError):
    """A word that the table has no row for. Spellings are only searched when read, so that catching one is quick."""

    def __init__(
        self, message: str, word: str = "", advise: Callable[[], tuple[str, tuple[str, ...]]] = lambda: ("", ())
    ) -> None:
        super().__init__(message)
        self.word, self._advise = word, advise

    @functools.cached_property
    def _advice(self) -> tuple[str, tuple[str, ...]]:
        """The rest of the message, and the suggestions."""
        return self._advise()

    @property
    def suggestions(self) -> tuple[str, ...]:
        return self._advice[1]

    def __str__(self) -> str:
        return f"{self.args[0]}{self._advice[0]}"  # KeyError would put it in quotes

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.args[0], self.word), {"_advice": self._advice}  # and not the table


class WordkinWarning(UserWarning):
    """Something that was decided, skipped or doubtful, and that the user should know."""


def note(message: str) -> None:
    if (notes := _COLLECTED.get()) is None:
        warnings.warn(message, WordkinWarning, stacklevel=_depth_of_caller())
    else:
        notes.append(message)


def _depth_of_caller() -> int:
    """So that a note points at the user's own line."""
    depth, frame = 1, sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("wordkin."):
        depth, frame = depth + 1, frame.f_back
    return depth


@contextlib.contextmanager
def collected_notes() -> Iterator[list[str]]:
    """Gather this thread's notes in place of warning. `warnings.catch_warnings` would take every thread's."""
    notes: list[str] = []
    token = _COLLECTED.set(notes)
    try:
        yield notes
    finally:
        _COLLECTED.reset(token)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def listed(names: Sequence[object], most: int = 8) -> str:
    """The first few names, and how many more there are."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(str(name) for name in names[:most]) + rest
