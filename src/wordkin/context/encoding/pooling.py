"""From the vectors of a text's tokens to one for the text, as sentence-transformers defines it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from wordkin.context.encoding.pieces import Floats, Ints, Pieces

MODES: dict[str, Callable[[Floats, Ints], Floats]] = {
    "cls": lambda states, _: states[0],
    "max": lambda states, _: states.max(axis=0),
    "mean": lambda states, _: states.mean(axis=0),
    "mean_sqrt_len_tokens": lambda states, _: states.sum(axis=0) / len(states) ** 0.5,
    "weightedmean": lambda states, places: np.average(states, axis=0, weights=places + 1).astype(np.float32),
    "lasttoken": lambda states, _: states[-1],
}


@dataclass(frozen=True)
class Pooling:
    modes: tuple[str, ...] = ("mean",)
    """Their results are laid end to end."""
    stages: tuple[Callable[[Floats], Floats], ...] = ()
    """What follows, such as dense layers. Scaling to length 1 at the end is left out: no cosine depends on it."""
    prompts: Mapping[str, str] = field(default_factory=dict)
    """What the model wants before a "query", a "document" or any "text"."""
    pools_prompt: bool = True
    trained: bool = False
    """Whether the model was trained to give sentences vectors."""
    unsupported: str | None = None
    """Why the model's own way cannot be followed. Its word vectors are still good."""

    @property
    def is_mean(self) -> bool:
        """Whether the text's vector has the direction of its tokens' sum."""
        return self.modes in (("mean",), ("mean_sqrt_len_tokens",)) and not self.stages

    def describe(self) -> str:
        return " + ".join(self.modes) + (", then a dense layer" if self.stages else "")

    def pooled_tokens(self, pieces: Pieces) -> Ints:
        tokens = np.arange(0 if self.pools_prompt or not any(self.prompts.values()) else pieces.lead, len(pieces.ids))
        return tokens[:1] if self.modes == ("cls",) else tokens[-1:] if self.modes == ("lasttoken",) else tokens

    def pool(self, states: Floats, tokens: Ints) -> Floats:
        """`states` are the vectors of `pooled_tokens`."""
        vector = np.concatenate([MODES[mode](states, tokens) for mode in self.modes])
        for stage in self.stages:
            vector = stage(vector)
        return vector


def unit(vectors: Floats) -> Floats:
    """Scaled to length 1 along the last axis. Zeros stay zeros."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1), np.float32)
