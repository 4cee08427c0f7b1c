"""How a sentence-transformers model says that its sentence vector is made. Its class names are read, never imported."""

import functools
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

import torch

from wordkin.context.encoding.pieces import Floats
from wordkin.context.encoding.pooling import MODES, Pooling, unit
from wordkin.context.pretrained.files import ModelFiles

# Older files have a switch for each mode, in the order of MODES.
_SWITCHES = "cls_token", "max_tokens", "mean_tokens", "mean_sqrt_len_tokens", "weightedmean_tokens", "lasttoken"
_ACTIVATIONS = ("Identity", "Tanh", "ReLU", "GELU", "Sigmoid", "SiLU")


class _UnsupportedError(Exception):
    pass


def read_pooling(files: ModelFiles, modules: list[dict[str, Any]], config: dict[str, Any]) -> Pooling:
    if not modules:
        generates = (config.get("architectures") or [""])[0].endswith("ForCausalLM") and config.get("is_causal", True)
        return Pooling(("lasttoken" if generates else "mean",))
    kinds = [module["type"].rpartition(".")[2] for module in modules]
    try:
        if kinds[:2] != ["Transformer", "Pooling"] or set(kinds[2:]) - {"Dense", "Normalize"}:
            raise _UnsupportedError(f"the stages {', '.join(kinds)}")
        settings = files.settings(_folder(modules[1]) + "config.json")
        later = list(zip(kinds, modules, strict=True))[2 : -1 if kinds[-1] == "Normalize" else None]
        stages = tuple(_dense(files, _folder(module)) if kind == "Dense" else unit for kind, module in later)
        return Pooling(_modes(settings), stages, _prompts(files), settings.get("include_prompt", True), trained=True)
    except _UnsupportedError as error:
        return Pooling(unsupported=f"makes its sentence vectors with {error}, which wordkin cannot follow")


def _folder(module: dict[str, Any]) -> str:
    return PurePosixPath(module["path"]).name + "/"


def _modes(settings: dict[str, Any]) -> tuple[str, ...]:
    switched = [mode for mode, switch in zip(MODES, _SWITCHES, strict=True) if settings.get(f"pooling_mode_{switch}")]
    named = settings.get("pooling_mode") or switched or "mean"
    modes = (named,) if isinstance(named, str) else tuple(named)
    if set(modes) - set(MODES):
        raise _UnsupportedError(f"the pooling {named}")
    return modes


def _prompts(files: ModelFiles) -> dict[str, str]:
    settings = files.optional_settings("config_sentence_transformers.json")
    prompts = settings.get("prompts") or {}
    usual = prompts.get(settings.get("default_prompt_name")) or ""
    document = prompts.get("document") or prompts.get("passage") or prompts.get("corpus")
    return {"text": usual, "query": prompts.get("query") or usual, "document": document or usual}


def _dense(files: ModelFiles, folder: str) -> Callable[[Floats], Floats]:
    settings = files.settings(folder + "config.json")
    activation = settings.get("activation_function", "Tanh").rpartition(".")[2]
    if activation not in _ACTIVATIONS or settings.get("use_residual") or not files.has(folder + "model.safetensors"):
        raise _UnsupportedError("a dense layer of an unknown kind, or with pickled weights")
    return functools.partial(_apply_dense, files.weights(folder), getattr(torch.nn, activation)())


def _apply_dense(weights: dict[str, Any], activation: Any, vector: Floats) -> Any:
    linear = torch.nn.functional.linear(torch.from_numpy(vector), weights["linear.weight"], weights.get("linear.bias"))
    return activation(linear).numpy()
