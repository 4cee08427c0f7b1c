"""The vectors that a transformer adds to its tokens' rows to say where each stands. No torch is needed."""

import json
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError
from wordkin.hub import model_file
from wordkin.output import PathLike
from wordkin.table.formats.transformer import as_float32, stored_matrix
from wordkin.tensors import MALFORMED

_NAMES = (".wpe.weight", ".position_embeddings.weight")
_COUNT_FROM_PADDING = ("roberta", "xlm-roberta", "camembert", "mpnet", "longformer", "data2vec-text", "esm")


@dataclass(frozen=True)
class Positions:
    vectors: NDArray[np.float32]
    """One row for each position, from 0."""
    first: int = 0
    """The position of a text's first token: 1 where a token such as [CLS] goes before it."""


def sinusoidal_positions(count: int, dim: int) -> Positions:
    """Sines and cosines by turns, of ever longer waves (Vaswani and others, 2017, section 3.5)."""
    columns = np.arange(dim)
    angles = np.arange(count)[:, None] / 10_000 ** (columns // 2 * 2 / dim)
    return Positions(np.where(columns % 2, np.cos(angles), np.sin(angles)).astype(np.float32))


def model_positions(model: PathLike) -> Positions | None:
    """Those of hf:NAME or a model's folder, if it stores them as BERT or GPT-2 does."""
    import tokenizers

    stored = stored_matrix(model, lambda names: next((name for name in names if f".{name}".endswith(_NAMES)), None))
    if stored is None:
        return None
    try:
        config = json.loads(model_file(model, "config.json").read_bytes())
        unused = config.get("pad_token_id", 1) + 1 if config.get("model_type") in _COUNT_FROM_PADDING else 0
    except WordkinError:
        raise
    except MALFORMED as error:
        raise WordkinError(f"The config.json of {model} is damaged. Fetch or save it again.") from error
    tokenizer = tokenizers.Tokenizer.from_str(model_file(model, "tokenizer.json").read_text("utf-8-sig"))
    return Positions(as_float32(stored[unused:]), [*tokenizer.encode("a").special_tokens_mask, 0].index(0))
