"""Keeps a long run on disk, so that it can go on after Ctrl-C or a crash and end with the same bits."""

import dataclasses
import json
import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import xxhash
from safetensors import SafetensorError, safe_open

from wordkin import __version__
from wordkin.errors import WordkinError, note
from wordkin.output import PathLike, expanded
from wordkin.tensors import save_tensors
from wordkin.training.epochs import Position
from wordkin.training.settings import PLAIN, option
from wordkin.training.trainer import Trainer

VERSION = 1
_KEY = "wordkin-checkpoint"
_WORTH_KEEPING = 15.0  # seconds: a run with less than this to go is quicker to repeat than to protect
_SHARE_OF_TIME = 0.02  # that writing may take
_LONGEST_GAP = 600.0  # seconds
_WORTH_KEEPING_WHOLE = 3.0  # seconds that one of several runs took


class Checkpoint:
    """The file beside a run's output. `inputs` is what the result depends on besides the settings.

    With `more_follows`, the output waits for other runs too, so this one is also kept when it has finished.
    """

    def __init__(
        self, path: Path, trainer: Trainer, inputs: dict[str, Any], every: float | None, more_follows: bool
    ) -> None:
        self.path, self._trainer, self._every, self._more_follows = path, trainer, every, more_follows
        self._identity = trainer.settings.in_use() | inputs | {"wordkin version": __version__}
        self._started = self._written = time.monotonic()
        self._writing_took = 0.0

    def restore(self) -> Position:
        """Put the saved arrays into the state."""
        start_again = f"To start again instead, delete {self.path}."
        try:
            with safe_open(self.path, "numpy") as file:
                saved = json.loads(file.metadata()[_KEY])
                if saved["version"] > VERSION:
                    raise WordkinError(f"{self.path} is from a newer wordkin. Finish the run with that. {start_again}")
                if changes := _changes(saved["identity"], self._identity):
                    raise WordkinError(f"An unfinished run for this output cannot go on: {changes}. {start_again}")
                for name, values in self._trainer.state.items():
                    values[...] = file.get_tensor(name)
            if saved["checksum"] != self._checksum(saved["position"]):
                raise ValueError("the contents have changed")
        except WordkinError:
            raise
        except (SafetensorError, ValueError, KeyError, TypeError) as error:
            raise WordkinError(f"{self.path} is damaged. Delete it, and the run starts again.") from error
        position = Position(**saved["position"])
        note(f"Going on from {self.path}, in epoch {min(len(position.losses) + 1, self._identity['epochs'])}.")
        return position

    def keep_if_due(self, position: Position, seconds_left: float) -> None:
        now = time.monotonic()
        gap = self._every
        if gap is None:
            growing = min(max((now - self._started) / 4, 1), _LONGEST_GAP)
            gap = max(growing, self._writing_took / _SHARE_OF_TIME) if seconds_left > _WORTH_KEEPING else math.inf
        if now - self._written >= gap:
            self._keep(position)

    def keep_if_more_follows(self, position: Position) -> None:
        least = _WORTH_KEEPING_WHOLE if self._every is None else self._every
        if self._more_follows and time.monotonic() - self._started >= least:
            self._keep(position)

    def _keep(self, position: Position) -> None:
        started, place = time.monotonic(), dataclasses.asdict(position)
        about = {"version": VERSION, "identity": self._identity, "position": place}
        save_tensors(self.path, self._trainer.state, _KEY, about | {"checksum": self._checksum(place)})
        self._written = time.monotonic()
        self._writing_took = self._written - started

    def _checksum(self, position: dict[str, Any]) -> str:
        digest = xxhash.xxh3_64(json.dumps(position).encode())
        for values in self._trainer.state.values():
            digest.update(values.data)
        return digest.hexdigest()


Keeper = Callable[[Trainer], Checkpoint]
"""Gives a trainer its checkpoint."""


def checkpoint_path(output: PathLike, run: int = 0) -> Path:
    """Run 0 is the model itself, and the others are its replicas."""
    path = expanded(output)
    return path.with_name(path.name + f".run{run}" * bool(run) + ".checkpoint")


def _changes(then: dict[str, Any], now: dict[str, Any]) -> str:
    """Names with a space are not options, and their values are digests."""
    then, now = PLAIN | then, PLAIN | now
    changed = [name for name in then | now if then.get(name) != now.get(name)]
    return "; ".join(
        f"the {name} has changed" if " " in name else f"{option(name)} was {then.get(name)}, and is {now.get(name)}"
        for name in changed
    )
