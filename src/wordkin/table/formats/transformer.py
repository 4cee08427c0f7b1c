"""A transformer's input table, with its own tokenizer."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError, counted, listed
from wordkin.hub import model_file
from wordkin.output import PathLike
from wordkin.table.contents import Contents
from wordkin.table.matrix import Matrix, spans
from wordkin.table.pieces import Tokenizer
from wordkin.table.words import ListedWords
from wordkin.tensors import MALFORMED, map_file, mapped_tensor, read_header

# How the families of models end the name of their input table, most telling first
_NAMES = (
    "word_embeddings.weight",
    "wte.weight",
    "shared.weight",
    "embed_tokens.weight",
    "tok_embeddings.weight",
    "embed_in.weight",
    "token_embedding.weight",
    "word_embedding.weight",
    "embedding.weight",
    "embeddings",
)
_TYPES = {"F32": "<f4", "F16": "<f2", "F64": "<f8", "BF16": "<u2"}


def read(model: PathLike, limit: int | None) -> Contents:
    path = model_file(model, "tokenizer.json")
    description = path.read_text("utf-8-sig", "replace")
    tokens = {number: token for token, number in Tokenizer(description, str(path)).vocabulary().items()}
    stored, size = stored_matrix(model, lambda names: _table_name(model, names)), max(tokens, default=-1) + 1
    assert stored is not None  # or _table_name would have refused
    oddities = []
    if len(stored) > size:
        oddities.append(f"Left out {counted(len(stored) - size, 'row')} at the end, for which there is no token.")
    elif len(stored) < size:
        oddities.append(f"The tokenizer has {counted(size - len(stored), 'more token')} than the model has rows.")
    vectors = as_float32(stored[:size][:limit])
    if not all(np.isfinite(vectors[span]).all() for span in spans(*vectors.shape)):
        raise WordkinError(f"The input table of {model} holds NaN or infinite values. Fetch or save it again.")
    words = ListedWords(tokens.get(row, f"<no token {row}>") for row in range(len(vectors)))
    return Contents(words, Matrix(vectors), tokenizer=description, format="transformer", oddities=tuple(oddities))


def stored_matrix(model: PathLike, choose: Callable[[list[str]], str | None]) -> NDArray[Any] | None:
    """The tensor whose name `choose` picks from all of the model's, if it picks one. It stays in its file."""
    path = model_file(model, "model.safetensors", "model.safetensors.index.json")
    try:
        if path.suffix == ".json":  # a large model comes in parts, and only one of them is needed
            parts = json.loads(path.read_bytes())["weight_map"]
            if (name := choose(list(parts))) is None:
                return None
            path = model_file(model, Path(parts[name]).name)
        data = map_file(path)
        header, start = read_header(data)
        if (name := choose(list(header))) is None:
            return None
        entry = header[name]
        if entry["dtype"] not in _TYPES or len(entry["shape"]) != 2 or 0 in entry["shape"]:
            raise WordkinError(f"{name} of {model} is no matrix of floats. Use a model that is not quantised.")
        return mapped_tensor(data, start, entry, _TYPES[entry["dtype"]])
    except WordkinError:
        raise
    except MALFORMED as error:
        raise WordkinError(f"{path} is damaged or cut off. Delete it and fetch it again.") from error


def _table_name(model: PathLike, names: list[str]) -> str:
    for ending in _NAMES:
        if found := [name for name in names if f".{name}".endswith(f".{ending}")]:
            return min(found, key=lambda name: ("encoder" not in name, name))
    raise WordkinError(f"{model} has no table of token vectors under a known name. It has {listed(names, 4)}.")


def as_float32(stored: NDArray[Any]) -> NDArray[np.float32]:
    """A copy, because training may write the file again while the table is in use."""
    if stored.dtype != np.uint16:
        with np.errstate(over="ignore"):
            return stored.astype(np.float32)
    widened = stored.astype(np.uint32)
    widened <<= 16  # bfloat16 is the top half of float32
    return widened.view(np.float32)
