"""Hands each of the library's notes to the request or job that caused it, whatever other threads are doing."""

import contextlib
import contextvars
import warnings
from collections.abc import Iterator
from typing import Any

from wordkin.errors import WordkinWarning

_heard: contextvars.ContextVar[list[str] | None] = contextvars.ContextVar("notes", default=None)
_show_otherwise = warnings.showwarning


@contextlib.contextmanager
def listening(notes: list[str]) -> Iterator[None]:
    """Add this thread's notes to the list. `warnings.catch_warnings` would take those of every thread."""
    warnings.simplefilter("always", WordkinWarning)
    warnings.showwarning = _show  # each time, because libraries that catch warnings put back what they found
    token = _heard.set(notes)
    try:
        yield
    finally:
        _heard.reset(token)


def _show(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
    if (notes := _heard.get()) is None or not issubclass(category, WordkinWarning):
        _show_otherwise(message, category, *place, **more)
    else:
        notes.append(str(message))
