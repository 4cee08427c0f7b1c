"""How a table was made."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from types import MappingProxyType
from typing import Any

from wordkin.text.account import Account


@dataclass(frozen=True)
class Growth:
    """What training further on new text did to a model's words."""

    earlier_digests: tuple[str, ...]
    """Of the corpora that the model was trained on before, oldest first."""
    words_added: int
    words_left_out: int
    """New words below the minimum count."""


@dataclass(frozen=True)
class Distillation:
    """How a transformer's vectors were averaged into a table."""

    model: str
    """Its hf: name, or its own without the folders above it."""
    digest: str
    """Of the model's files."""
    layer: int
    contexts: int
    min_count: int
    seed: int


@dataclass(frozen=True)
class Origin:
    settings: Mapping[str, Any]
    """As used, with every automatic choice filled in: `train(text, **settings)` repeats the run."""
    corpus: Account
    tokens_subsampled: int
    """How many of the kept tokens an epoch skips, on average, for being frequent."""
    losses: tuple[float, ...]
    """The mean loss of a prediction in each epoch."""
    holdout_losses: tuple[float, ...] = ()
    """The same on unseen text, if there was any."""
    growth: Growth | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "settings", MappingProxyType(dict(self.settings)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Origin, (dict(self.settings), *(getattr(self, field.name) for field in fields(self)[1:]))

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> "Origin":
        def frozen(values: dict[str, Any]) -> dict[str, Any]:
            return {name: tuple(value) if isinstance(value, list) else value for name, value in values.items()}

        growth = plain.get("growth") and Growth(**frozen(plain["growth"]))
        return cls(**frozen(plain | {"corpus": Account(**plain["corpus"]), "growth": growth}))
