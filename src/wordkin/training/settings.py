"""What a user may choose about training, and the limits of each choice."""

import numbers
from dataclasses import dataclass

from wordkin.errors import WordkinError

METHODS = ("skipgram", "cbow")

_WHOLE_NUMBERS = {
    "dim": (1, 10_000),
    "window": (1, 1_000_000_000),
    "negative": (1, 1_000),
    "min_count": (1, 10**12),
    "epochs": (1, 100_000),
    "seed": (0, 2**64 - 1),
}
_REAL_NUMBERS = {"sample": (0, 1), "rate": (0.0001, 10), "negative_exponent": (-2, 2)}
_AUTOMATIC = {"epochs", "sample", "rate"}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Together with the corpus, these decide every bit of the result. `None` means chosen to suit the corpus."""

    method: str = "skipgram"
    dim: int = 100
    window: int = 5
    negative: int = 5
    negative_exponent: float = 0.75
    min_count: int = 5
    epochs: int | None = None
    sample: float | None = None
    rate: float | None = None
    seed: int = 1

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise WordkinError(f"--method must be one of {', '.join(METHODS)}, not {self.method!r}.")
        for name, (least, most) in (_WHOLE_NUMBERS | _REAL_NUMBERS).items():
            value, whole = getattr(self, name), name in _WHOLE_NUMBERS
            if value is None and name in _AUTOMATIC:
                continue
            is_number = isinstance(value, numbers.Integral if whole else numbers.Real)
            if not (is_number and least <= value <= most):
                option, kind = name.replace("_", "-"), "a whole number" if whole else "a number"
                raise WordkinError(f"--{option} must be {kind} from {least:,} to {most:,}, not {value!r}.")
            # 1 and 1.0 must be stored alike, or the same run would give two different files.
            object.__setattr__(self, name, int(value) if whole else float(value))
