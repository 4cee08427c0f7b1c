"""What a user may choose about training, the limits of each choice, and the defaults."""

import dataclasses
import numbers
import re
from dataclasses import dataclass
from typing import Any

from wordkin.errors import WordkinError

# None is chosen later, to suit the corpus.
_COMMON = {"dim": 100, "window": 5, "min_count": 5, "epochs": None, "seed": 1}
_SAMPLED = _COMMON | {"negative": 5, "negative_exponent": 0.75, "sample": None}
DEFAULTS: dict[str, dict[str, Any]] = {
    "skipgram": _SAMPLED | {"rate": 0.025},
    "cbow": _SAMPLED | {"rate": 0.075},
    "subword": _SAMPLED | {"negative_exponent": 0.5, "rate": 0.05, "min_n": 3, "max_n": 6, "buckets": 2_000_000},
    "blend": _SAMPLED | {"dim": 200, "window": 7, "negative": 12, "rate": 0.025},
    "glove": _COMMON | {"window": 15, "rate": 0.05, "x_max": 10.0},
}
PRESETS: dict[str, dict[str, Any]] = {
    "best": {"method": "blend", "dim": 400, "epochs": 16},
}
PLAIN: dict[str, Any] = {"shards": 1, "device": "cpu"}
"""A model records these settings only when they differ."""
SHARDED_METHODS = ("skipgram", "cbow", "subword")
GPU_METHODS = ("skipgram", "cbow", "blend")
_MOST_ON_GPU = {"dim": 1024, "window": 1000, "shards": 1}
PHRASE_THRESHOLDS = {"mikolov": 10.0, "npmi": 0.5}
_PHRASE_OPTIONS = ("phrases", "phrase_scorer", "phrase_threshold", "phrase_passes")

_WHOLE_NUMBERS = {
    "dim": (1, 10_000),
    "window": (1, 1_000_000_000),
    "negative": (1, 1_000),
    "min_count": (1, 10**12),
    "epochs": (1, 100_000),
    "seed": (0, 2**64 - 1),
    "min_n": (1, 64),
    "max_n": (1, 64),
    "buckets": (1, 2**30),
    "phrase_passes": (1, 10),
    "shards": (1, 256),
}
_REAL_NUMBERS = {
    "sample": (0, 1),
    "rate": (0.0001, 10),
    "negative_exponent": (-2, 2),
    "x_max": (0.001, 10**9),
    "phrase_threshold": (-1, 10**9),
}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Together with the corpus, these decide every bit of the result. Make them with `choose_settings`."""

    method: str
    dim: int
    window: int
    negative: int = 0
    negative_exponent: float = 0
    min_count: int
    epochs: int | None
    sample: float | None = None
    rate: float
    seed: int
    x_max: float = 0
    min_n: int = 0
    max_n: int = 0
    buckets: int = 0
    phrases: bool = False
    phrase_scorer: str = ""
    phrase_threshold: float = 0
    phrase_passes: int = 0
    shards: int = 1
    device: str = "cpu"

    def in_use(self) -> dict[str, Any]:
        """The settings that this method has."""
        names = {"method", *DEFAULTS[self.method], *_PHRASE_OPTIONS * self.phrases}
        names |= {name for name, plain in PLAIN.items() if getattr(self, name) != plain}
        return {name: value for name, value in dataclasses.asdict(self).items() if name in names}


def option(name: str) -> str:
    return "--" + name.replace("_", "-")


def choose_settings(preset: str | None = None, **given: Any) -> Settings:
    """What was given, then the preset, then the method's defaults. None counts as not given."""
    given = {name: value for name, value in given.items() if value is not None}
    tuned = {} if preset is None else PRESETS[_one_of("preset", preset, PRESETS)]
    method = _one_of("method", given.pop("method", tuned.get("method", "skipgram")), DEFAULTS)
    if tuned and method != tuned["method"]:
        raise WordkinError(f"--preset {preset} is tuned for --method {tuned['method']}. Leave out one of the two.")
    chosen = DEFAULTS[method] | PLAIN | tuned
    if given.pop("phrases", False):
        scorer = _one_of("phrase_scorer", given.get("phrase_scorer", "mikolov"), PHRASE_THRESHOLDS)
        chosen |= dict(zip(_PHRASE_OPTIONS, (True, scorer, PHRASE_THRESHOLDS[scorer], 1), strict=True))
    for name, value in given.items():
        if name not in chosen:
            needs = "without --phrases" if name in _PHRASE_OPTIONS else f"with --method {method}"
            raise WordkinError(f"{option(name)} has no effect {needs}. Leave it out.")
        chosen[name] = value if name in ("phrase_scorer", "device") else _number(name, value)
    chosen["method"] = method
    settings = Settings(**chosen)
    _check_together(settings)
    if settings.device != "cpu":
        _check_for_gpu(settings)
    return settings


def _check_together(settings: Settings) -> None:
    if settings.method == "blend" and settings.dim < 2:
        raise WordkinError("--method blend has two halves, so --dim must be 2 or more.")
    if settings.min_n > settings.max_n:
        raise WordkinError(f"--min-n {settings.min_n} is above --max-n {settings.max_n}. Lower it.")
    if settings.phrase_scorer == "npmi" and settings.phrase_threshold >= 1:
        raise WordkinError("--phrase-threshold must be from -1 to under 1 for npmi, whose scores never pass 1.")
    if settings.shards > 1 and settings.method not in SHARDED_METHODS:
        raise WordkinError(
            f"--shards has no effect with --method {settings.method}, which trains on one machine. Leave it out."
        )


def _check_for_gpu(settings: Settings) -> None:
    if not (isinstance(settings.device, str) and re.fullmatch("cuda(:(0|[1-9][0-9]?))?", settings.device)):
        raise WordkinError(f"--device must be cpu, cuda, or one GPU such as cuda:1, not {settings.device!r}.")
    if settings.method not in GPU_METHODS:
        raise WordkinError(f"A GPU trains {', '.join(GPU_METHODS)}, not {settings.method}. Leave out --device.")
    for name, most in _MOST_ON_GPU.items():
        if getattr(settings, name) > most:
            raise WordkinError(f"On a GPU, {option(name)} can be at most {most:,}. Lower it, or leave out --device.")


def _one_of(name: str, value: object, choices: dict[str, Any]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise WordkinError(f"{option(name)} must be one of {', '.join(choices)}, not {value!r}.")
    return value


def _number(name: str, value: Any) -> int | float:
    whole = name in _WHOLE_NUMBERS
    least, most = _WHOLE_NUMBERS[name] if whole else _REAL_NUMBERS[name]
    is_number = isinstance(value, numbers.Integral if whole else numbers.Real)
    if not (is_number and least <= value <= most):
        kind = "a whole number" if whole else "a number"
        raise WordkinError(f"{option(name)} must be {kind} from {least:,} to {most:,}, not {value!r}.")
    return int(value) if whole else float(value)  # 1 and 1.0 must be stored alike, or one run would have two files
