"""What a kind of model has to provide."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from wordkin.context.encoding.pieces import Floats, Ints


class Network:
    """A transformer's layers. A new kind sets the attributes and writes `padded_states` and the two tables.

    Layer 0 is what enters the first block, and layer `depth` is the model's output. Threads may share a network.
    """

    depth: int
    dim: int
    window: int
    """The most tokens that it reads at once."""
    causal: bool
    """Whether a token sees only those before it."""
    device: Any

    def states(self, windows: Sequence[Ints], rows: Ints, layers: Sequence[int], bfloat16: bool) -> Floats:
        """Vectors with shape (layers, rows, dim). `rows` ascend, and count through the windows laid end to end."""
        import torch

        lengths = np.array([len(window) for window in windows])
        real = np.arange(lengths.max()) < lengths[:, None]
        ids = np.zeros(real.shape, np.int64)
        ids[real] = np.concatenate(windows)
        ids, mask, picked = (torch.from_numpy(a).to(self.device) for a in (ids, real, np.flatnonzero(real)[rows]))
        with torch.inference_mode(), torch.autocast(self.device.type, torch.bfloat16, enabled=bfloat16):
            states = self.padded_states(ids, mask, max(layers))
            return as_array(torch.stack([states[layer].reshape(-1, self.dim)[picked].float() for layer in layers]))

    def padded_states(self, ids: Any, mask: Any, last: int) -> Sequence[Any]:
        """Layers 0 to at least `last`, each (texts, tokens, dim). Padding is on the right, where `mask` is false."""
        raise NotImplementedError

    def input_rows(self) -> Floats:
        """One row for each token ID, before any position is added."""
        raise NotImplementedError

    def position_vectors(self) -> Floats | None:
        """What is added to the row of a window's first token, its second and so on. None if nothing is."""
        raise NotImplementedError


def as_array(tensor: Any) -> Floats:
    return np.asarray(tensor.detach().float().cpu().numpy())
