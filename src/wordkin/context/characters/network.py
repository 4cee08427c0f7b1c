"""A causal transformer as in Vaswani et al. (2017): post-norm, sinusoidal positions, tied input and output rows."""

import functools
import math
from collections.abc import Iterator

import torch
from torch.nn import functional

from wordkin.context.characters.model import BLOCK_SHAPES, BLOCKS, HEADS, WIDTH, WINDOW, shapes

Weights = dict[str, torch.Tensor]


def fresh_weights(characters: int, seed: int) -> Weights:
    generator = torch.Generator().manual_seed(seed)

    def fresh(name: str, shape: tuple[int, ...]) -> torch.Tensor:
        if len(shape) == 1:
            return torch.full(shape, float(name.endswith("gain")))
        return torch.randn(shape, generator=generator) * (
            0.04 if name.endswith(("embedding", "attention.in")) else 0.02
        )

    return {name: fresh(name, shape) for name, shape in shapes(characters).items()}


@functools.cache
def positions() -> torch.Tensor:
    angles = torch.arange(WINDOW)[:, None] * 10000 ** (-torch.arange(0, WIDTH, 2) / WIDTH)
    return torch.stack([angles.sin(), angles.cos()], dim=2).reshape(WINDOW, WIDTH)


def hidden_states(weights: Weights, ids: torch.Tensor, places: torch.Tensor | None = None) -> Iterator[torch.Tensor]:
    """Layer 0, then each block's output, computed only as far as they are asked for.

    `places` are the characters' positions, where those do not simply count from 0.
    """
    rows, length = ids.shape
    where = positions()[:length] if places is None else positions()[places]
    state = functional.embedding(ids, weights["embedding"]) * math.sqrt(WIDTH) + where.to(ids.device)
    yield state
    for block in range(BLOCKS):
        own = {name: weights[f"{block}.{name}"] for name in BLOCK_SHAPES}
        heads = functional.linear(state, own["attention.in"]).view(rows, length, 3, HEADS, -1)
        query, key, value = heads.permute(2, 0, 3, 1, 4)
        mixed = functional.scaled_dot_product_attention(query, key, value, is_causal=True).transpose(1, 2).flatten(2)
        state = state + functional.linear(mixed, own["attention.out"])
        state = functional.layer_norm(state, (WIDTH,), own["attention.norm.gain"], own["attention.norm.bias"])
        inner = functional.linear(state, own["feed.in"], own["feed.in.bias"]).relu_()
        state = state + functional.linear(inner, own["feed.out"], own["feed.out.bias"])
        state = functional.layer_norm(state, (WIDTH,), own["feed.norm.gain"], own["feed.norm.bias"])
        yield state


def surprise(weights: Weights, windows: torch.Tensor, places: torch.Tensor | None = None) -> torch.Tensor:
    """The loss in nats of each character of each window but its first, given those before it."""
    *_, last = hidden_states(weights, windows[:, :-1], places)
    scores = functional.linear(last, weights["embedding"])
    return functional.cross_entropy(scores.flatten(0, 1), windows[:, 1:].flatten(), reduction="none")
