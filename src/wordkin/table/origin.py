"""How a table was trained."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

from wordkin.text.account import Account


@dataclass(frozen=True)
class Origin:
    settings: Mapping[str, Any]
    """As used, with every automatic choice filled in: `train(text, **settings)` repeats the run."""
    corpus: Account
    tokens_subsampled: int
    """How many of the kept tokens an epoch skips, on average, for being frequent."""
    losses: tuple[float, ...]
    """The mean loss of a prediction in each epoch."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "settings", MappingProxyType(dict(self.settings)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Origin, (dict(self.settings), self.corpus, self.tokens_subsampled, self.losses)
