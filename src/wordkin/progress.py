"""How long jobs say where they are. The library never prints: it calls a reporter."""

from collections.abc import Callable
from dataclasses import dataclass

COMPILING = "compiling"


@dataclass(frozen=True)
class Progress:
    stage: str
    done: int = 0
    total: int | None = None
    unit: str = "words"
    milestone: str | None = None
    """A line worth keeping, such as an epoch's loss."""


Reporter = Callable[[Progress], None]


def silent(progress: Progress) -> None:
    """The reporter for callers who want no reports."""
