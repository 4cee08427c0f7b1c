"""The character model behind the interface that every transformer has."""

import itertools
import math
from collections.abc import Sequence

import numpy as np
import torch

from wordkin.context.characters.model import BLOCKS, WIDTH, WINDOW, CharacterModel, character_ids
from wordkin.context.characters.network import hidden_states, positions
from wordkin.context.encoding.encoder import Encoder
from wordkin.context.encoding.network import Network, as_array
from wordkin.context.encoding.pieces import Floats, Pieces
from wordkin.errors import WordkinError


class CharacterEncoder(Encoder):
    def __init__(self, name: str, model: CharacterModel, device: torch.device) -> None:
        super().__init__(name, _Network(model, device), _Tokenizer(model.info.alphabet), model.digest())
        self.model = model


class _Network(Network):
    depth, dim, window, causal = BLOCKS, WIDTH, WINDOW, True

    def __init__(self, model: CharacterModel, device: torch.device) -> None:
        # A character outside the alphabet gets a row of zeros, so it holds its place and says nothing.
        arrays = {**model.weights, "embedding": np.pad(model.weights["embedding"], ((0, 1), (0, 0)))}
        self.device, self._weights = device, {name: torch.tensor(a, device=device) for name, a in arrays.items()}

    def padded_states(self, ids: torch.Tensor, mask: torch.Tensor, last: int) -> Sequence[torch.Tensor]:
        """No mask is needed: padding comes last, and nothing looks ahead."""
        return list(itertools.islice(hidden_states(self._weights, ids), last + 1))

    def input_rows(self) -> Floats:
        return as_array(self._weights["embedding"] * math.sqrt(WIDTH))

    def position_vectors(self) -> Floats:
        return as_array(positions())


class _Tokenizer:
    def __init__(self, alphabet: str) -> None:
        self._alphabet = alphabet
        self.unknown: int | None = len(alphabet)

    def split(self, texts: Sequence[str], prompt: str = "") -> list[Pieces]:
        if not all(isinstance(text, str) for text in texts):
            raise WordkinError("Every text must be a string. Leave the others out or convert them.")
        ids = character_ids("".join(texts), self._alphabet).astype(np.int64)
        parts = np.split(ids, np.cumsum([len(text) for text in texts], dtype=np.int64))[:-1]
        offsets = np.arange(max(map(len, texts), default=0))[:, None] + np.arange(2)
        return [Pieces(text, part, offsets[: len(text)]) for text, part in zip(texts, parts, strict=True)]

    def name(self, token: int) -> str:
        return self._alphabet[token : token + 1] or "<unk>"
