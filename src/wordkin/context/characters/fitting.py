"""The updates themselves: AdamW, with windows that grow."""

import contextlib
import math
from collections import deque
from collections.abc import Iterator
from statistics import fmean

import numpy as np
import torch
from numpy.typing import NDArray

from wordkin.context.characters.model import WINDOW, Recipe
from wordkin.context.characters.network import Weights, fresh_weights, surprise
from wordkin.errors import WordkinError
from wordkin.progress import Progress, Reporter

_LEAST_WARM_UP = 100  # updates: a steeper start leaves the network knowing only how common each character is


@contextlib.contextmanager
def using_threads(threads: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def fit(
    ids: NDArray[np.int32], characters: int, recipe: Recipe, device: torch.device, report: Reporter
) -> tuple[Weights, float]:
    """The weights, and the mean loss of the last updates."""
    weights = {
        name: fresh.to(device).requires_grad_() for name, fresh in fresh_weights(characters, recipe.seed).items()
    }
    optimiser = torch.optim.AdamW(weights.values(), betas=(0.9, 0.99), weight_decay=0.01, fused=True)
    random = np.random.default_rng(recipe.seed)
    losses: deque[float] = deque(maxlen=100)
    for update in range(1, recipe.updates + 1):
        share = update / recipe.updates
        rising, falling = min(15 * share, update / _LEAST_WARM_UP), 2 * (1 - share + 1 / recipe.updates)
        optimiser.param_groups[0]["lr"] = recipe.rate * min(rising, 1, falling)
        # Attention finds the last few characters much sooner in short windows. They stand at every position in turn.
        length = 16 if share <= 0.3 else 32 if share <= 0.6 else WINDOW
        rows = recipe.batch * WINDOW // length
        windows = ids[random.integers(len(ids) - length, size=(rows, 1)) + np.arange(length + 1)]
        places = random.integers(WINDOW // length, size=(rows, 1)) * length + np.arange(length)
        loss = surprise(weights, torch.tensor(windows, device=device).long(), torch.tensor(places)).mean()
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0, foreach=True)
        optimiser.step()
        losses.append(loss.item())
        if not math.isfinite(losses[-1]):
            raise WordkinError(f"Training broke down at update {update:,}, with --rate {recipe.rate:g}. Lower it.")
        milestone = f"Update {update:,}: loss {fmean(losses):.3f}" if update % 250 == 0 else None
        report(Progress("training", update, recipe.updates, "updates", milestone))
    return {name: values.detach() for name, values in weights.items()}, fmean(losses)


def mean_loss(weights: Weights, batches: list[NDArray[np.int32]], report: Reporter) -> float:
    total, count = 0.0, 0
    for done, windows in enumerate(batches, 1):
        losses = surprise(weights, torch.tensor(windows, device=weights["embedding"].device).long())
        total, count = total + losses.sum().item(), count + len(losses)
        report(Progress("validating", done, len(batches), "batches"))
    return total / count
