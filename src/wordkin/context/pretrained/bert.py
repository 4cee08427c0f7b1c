"""BERT, DistilBERT and RoBERTa, which most word and sentence encoders are, run without padding.

A batch is one long matrix of real tokens, and the last block works only on those that were asked for. It also spares
a command the seconds that importing transformers takes. The tests hold every layer to that library's.
"""

import functools
import itertools
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn import functional

from wordkin.context.encoding.network import Network, as_array
from wordkin.context.encoding.pieces import Floats, Ints

_ROBERTAS = ("roberta", "xlm-roberta", "camembert")
_BERT_PARTS = (
    *("attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense"),
    *("intermediate.dense", "output.dense", "attention.output.LayerNorm", "output.LayerNorm"),
)
_DISTILBERT_PARTS = (
    *("attention.q_lin", "attention.k_lin", "attention.v_lin", "attention.out_lin"),
    *("ffn.lin1", "ffn.lin2", "sa_layer_norm", "output_layer_norm"),
)


class Affine(NamedTuple):
    weight: Any
    bias: Any

    def __call__(self, rows: Any) -> Any:
        return functional.linear(rows.to(self.weight.dtype), self.weight, self.bias)


class Block(NamedTuple):
    query: Affine
    key: Affine
    value: Affine
    mix: Affine
    widen: Affine
    narrow: Affine
    first_norm: Affine
    second_norm: Affine


def is_plain(config: dict[str, Any]) -> bool:
    return (
        config.get("model_type") in ("bert", "distilbert", *_ROBERTAS)
        and config.get("hidden_act", config.get("activation", "gelu")) == "gelu"
        and config.get("position_embedding_type") in ("absolute", None)
        and not config.get("is_decoder")
    )


class PackedBert(Network):
    causal = False

    def __init__(self, config: dict[str, Any], stored: dict[str, Any], device: Any) -> None:
        weights = {_plain_name(name): tensor for name, tensor in stored.items()}

        def affine(name: str) -> Affine:
            return Affine(weights[f"{name}.weight"].to(device), weights[f"{name}.bias"].to(device))

        distilled = config["model_type"] == "distilbert"
        stack, parts = ("transformer", _DISTILBERT_PARTS) if distilled else ("encoder", _BERT_PARTS)
        self.depth = config["n_layers" if distilled else "num_hidden_layers"]
        self._heads = config["n_heads" if distilled else "num_attention_heads"]
        self._epsilon = 1e-12 if distilled else config.get("layer_norm_eps", 1e-12)
        self._blocks = [Block(*(affine(f"{stack}.layer.{n}.{part}") for part in parts)) for n in range(self.depth)]
        first = config.get("pad_token_id", 1) + 1 if config["model_type"] in _ROBERTAS else 0
        self._words = weights["embeddings.word_embeddings.weight"].to(device)
        self._positions = weights["embeddings.position_embeddings.weight"][first:].to(device)
        self._segment = 0 if distilled else weights["embeddings.token_type_embeddings.weight"][0].to(device)
        self._input_norm = affine("embeddings.LayerNorm")
        self.device, (self.window, self.dim) = device, self._positions.shape

    def input_rows(self) -> Floats:
        return as_array(self._words)

    def position_vectors(self) -> Floats:
        return as_array(self._positions)

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def states(self, windows: Sequence[Ints], rows: Ints, layers: Sequence[int], bfloat16: bool) -> Floats:
        lengths = [len(window) for window in windows]
        ids, places, picked = (
            torch.from_numpy(numbers).to(self.device)
            for numbers in (np.concatenate(windows), np.concatenate([np.arange(length) for length in lengths]), rows)
        )
        everything, last = len(rows) == len(ids), max(layers)
        tokens = self._normalised(self._words[ids] + self._segment + self._positions[places], self._input_norm)
        kept = {0: tokens[picked]} if 0 in layers else {}
        for layer, block in enumerate((self._rounded_blocks if bfloat16 else self._blocks)[:last], 1):
            tokens = self._block(block, tokens, lengths, picked if layer == last and not everything else None)
            if layer in layers:
                kept[layer] = tokens if layer == last or everything else tokens[picked]
        return as_array(torch.stack([kept[layer] for layer in layers]))

    @functools.cached_property
    def _rounded_blocks(self) -> list[Block]:
        """Only the products are bfloat16. The sums between them and the norms stay float32."""
        return [
            Block._make([*(Affine(weight.bfloat16(), bias.bfloat16()) for weight, bias in block[:-2]), *block[-2:]])
            for block in self._blocks
        ]

    def _block(self, block: Block, tokens: Any, lengths: list[int], only: Any) -> Any:
        read = tokens.to(block.key.weight.dtype)
        keys, values = block.key(read), block.value(read)
        if only is None:
            mixed = self._attend(block.query(read), keys, values, lengths)
        else:
            queries = torch.zeros_like(keys).index_copy_(0, only, block.query(read[only]))
            mixed, tokens = self._attend(queries, keys, values, lengths)[only], tokens[only]
        tokens = self._normalised(block.mix(mixed).float().add_(tokens), block.first_norm)
        wide = torch.ops.aten.gelu_(block.widen(tokens))
        return self._normalised(block.narrow(wide).float().add_(tokens), block.second_norm)

    def _attend(self, queries: Any, keys: Any, values: Any, lengths: list[int]) -> Any:
        """Neighbouring texts of equal length go together, and so need no mask. The result overwrites the queries."""
        start = 0
        for length, run in itertools.groupby(lengths):
            end = start + length * len(list(run))
            shape = -1, length, self._heads, self.dim // self._heads
            heads = [part[start:end].view(shape).transpose(1, 2) for part in (queries, keys, values)]
            heads[0].copy_(functional.scaled_dot_product_attention(*heads))
            start = end
        return queries

    def _normalised(self, tokens: Any, norm: Affine) -> Any:
        return functional.layer_norm(tokens, (self.dim,), norm.weight, norm.bias, self._epsilon)


def _plain_name(name: str) -> str:
    """Without the prefix of a model with a head, and without TensorFlow's names for a norm's parts."""
    return re.sub(r"^(distilbert|bert|roberta)\.", "", name).replace(".gamma", ".weight").replace(".beta", ".bias")
