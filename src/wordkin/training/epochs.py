"""Takes any method through its epochs, with progress, losses and checkpoints."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from wordkin.errors import WordkinError
from wordkin.progress import Progress, Reporter
from wordkin.training.trainer import Stretch, Trainer


@dataclass
class Position:
    """How far a run has come."""

    chunks: int = 0
    losses: list[float] = field(default_factory=list)
    holdout_losses: list[float] = field(default_factory=list)
    predictions: int = 0
    epoch_loss: float = 0.0
    epoch_predictions: int = 0


def run_epochs(
    trainer: Trainer,
    position: Position,
    tokens: int,
    report: Reporter,
    pause: Callable[[Position, float], None] | None = None,
) -> None:
    """Train from `position` to the end, updating it. `pause` gets it between stretches, with the seconds left."""
    epochs = trainer.settings.epochs or 0
    total, started, resumed_at = epochs * trainer.chunks, time.monotonic(), position.chunks

    def progress(chunks: float, milestone: str | None = None) -> None:
        report(Progress("training", round(chunks / total * epochs * tokens), epochs * tokens, milestone=milestone))

    def run(stretch: Stretch, chunks: int) -> tuple[float, int]:
        tallies = trainer.engine.run(
            stretch.objective, stretch.order, stretch.rates, lambda share: progress(position.chunks + share * chunks)
        )
        return math.fsum(tallies[:, 0].tolist()), int(tallies[:, 1].sum())

    for epoch in range(len(position.losses), epochs):
        reached = epoch * trainer.chunks
        for stretch in trainer.stretches(epoch):
            reached += len(stretch.order)
            if reached <= position.chunks:
                continue
            if pause and (done := position.chunks - resumed_at):
                pause(position, (time.monotonic() - started) * (total - position.chunks) / done)
            loss, predictions = run(stretch, len(stretch.order))
            if not math.isfinite(loss):
                raise diverged(epoch + 1, trainer.settings.rate)
            position.chunks = reached
            position.epoch_loss += loss
            position.epoch_predictions += predictions
        position.losses.append(position.epoch_loss / max(position.epoch_predictions, 1))
        position.predictions += position.epoch_predictions
        position.epoch_loss, position.epoch_predictions = 0.0, 0
        milestone = f"epoch {epoch + 1} of {epochs}: loss {position.losses[-1]:.4f}"
        if unseen := [run(stretch, 0) for stretch in trainer.holdout_stretches()]:
            losses, counts = zip(*unseen, strict=True)
            if not sum(counts):
                raise WordkinError("The --holdout text has no line with two trained words. Give more of it.")
            position.holdout_losses.append(math.fsum(losses) / sum(counts))
            milestone += f", on unseen text {position.holdout_losses[-1]:.4f}"
        progress(position.chunks, milestone)
    trainer.check(position.losses, position.predictions)


def diverged(epoch: int, rate: float) -> WordkinError:
    return WordkinError(f"Training diverged in epoch {epoch}, at rate {rate:g}: the loss grew. Lower --rate.")
