"""What the epoch loop needs from a training method."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from wordkin.table.subwords import Subwords
from wordkin.training.engine.update import Weights
from wordkin.training.settings import Settings


@dataclass(frozen=True)
class Stretch:
    """A few seconds' worth of rounds. Checkpoints fall between stretches."""

    objective: Any
    order: NDArray[np.int64]
    rates: tuple[float, float] = (0.0, 0.0)


@dataclass(frozen=True)
class Rows:
    """What training made, in the order of the corpus's words."""

    vectors: NDArray[np.float32]
    contexts: NDArray[np.float32] | None
    subwords: Subwords | None = None


class Runner(Protocol):
    """The round engine, on threads or on a GPU."""

    @property
    def weights(self) -> Weights: ...

    def run(
        self, objective: Any, order: NDArray[np.int64], rates: tuple[float, float], advance: Callable[[float], None]
    ) -> NDArray[np.float64]: ...


class Trainer(Protocol):
    settings: Settings
    """With every automatic choice filled in."""
    chunks: int
    """In an epoch."""
    tokens_subsampled: int

    @property
    def engine(self) -> Runner: ...

    @property
    def state(self) -> dict[str, NDArray[Any]]:
        """Every array that training changes. Random draws need no state: they are hashes of their position."""

    def stretches(self, epoch: int) -> Iterator[Stretch]: ...

    def holdout_stretches(self) -> Iterator[Stretch]:
        """The same every time, and they change nothing."""

    def check(self, losses: list[float], predictions: int) -> None:
        """Refuse a finished run that learned nothing."""

    def rows(self) -> Rows: ...


def epochs_for(tokens: int, method: str) -> int:
    """A small corpus needs more passes, far more than it needs anything else."""
    usual = 15 if method == "glove" else 5
    return min(max(round(usual * math.sqrt(10_000_000 / tokens)), usual), 40 * usual)
