"""Where a model goes: its file, checked before the work starts, and its checkpoints beside that."""

import os
from dataclasses import dataclass
from pathlib import Path

from wordkin.errors import WordkinError, note
from wordkin.machine import require_disk
from wordkin.output import InUseError, PathLike, check_output, expanded, is_read
from wordkin.table.formats.naming import NATIVE, kind_to_write, packing_of
from wordkin.table.table import Table
from wordkin.text.paths import Source
from wordkin.training.checkpoint import Checkpoint, Keeper, checkpoint_path
from wordkin.training.material import Material


@dataclass(frozen=True)
class Destination:
    """With no `output`, the model stays in memory and has no checkpoints."""

    output: PathLike | None
    runs: int
    resume: bool
    checkpoint_every: float | None

    def check(self, texts: list[Source], tokenizer: object) -> None:
        if self.checkpoint_every is not None and not self.checkpoint_every >= 0:
            raise WordkinError(f"--checkpoint-every is a number of seconds, not {self.checkpoint_every!r}.")
        if self.output is None:
            if self.resume or self.checkpoint_every is not None:
                raise WordkinError("A checkpoint is kept beside the output. Pass output=PATH too.")
            return
        # A model that was only found in a corpus's folder is an earlier output, and may be replaced.
        inputs: list[PathLike] = [source for source in texts if source.named or source.kind != ".wordkin"]
        check_output(self.output, [*inputs, tokenizer] if isinstance(tokenizer, str | os.PathLike) else inputs)
        if kind_to_write(Path(self.output), None) != NATIVE and self.runs:
            raise WordkinError(
                f"{self.output} has no place for --runs. Write a .wordkin file, and then use wordkin convert."
            )

    def replaces(self, path: PathLike) -> bool:
        return self.output is not None and is_read(expanded(self.output), expanded(path))

    def foresee(self, words: int, dim: int) -> None:
        """A .wordkin file has the contexts and replicas too, which lack some words. Compressed sizes are not known."""
        if self.output is None:
            return
        path = expanded(self.output).resolve()
        tables = 2 + self.runs / 2 if kind_to_write(path, None) == NATIVE else 0 if packing_of(path) else 1
        remedy = "Free some space, write it elsewhere, or raise --min-count."
        require_disk(4 * tables * words * dim, path.parent, "The model", remedy)
        if self.resume and not any(path.exists() for path in self._checkpoints()):
            note("There is no checkpoint to resume from, so training starts at the beginning.")

    def keeper(self, material: Material, run: int) -> Keeper | None:
        if self.output is None:
            return None
        path = checkpoint_path(self.output, run)
        return lambda trainer: Checkpoint(path, trainer, material.digests(run), self.checkpoint_every, self.runs > 0)

    def write(self, table: Table) -> None:
        if self.output is not None:
            try:
                table.save(self.output)
            except InUseError as error:  # it was opened while training ran
                path = Path(self.output)
                table.save(spare := path.with_name(f"new-{os.urandom(2).hex()}-{path.name}"))
                raise WordkinError(f"{path} is open in a program, so the model is in {spare} instead.") from error
        for path in self._checkpoints():
            path.unlink(missing_ok=True)

    def _checkpoints(self) -> list[Path]:
        return [] if self.output is None else [checkpoint_path(self.output, run) for run in range(self.runs + 1)]
