"""The libraries of the `context` extra, and the device that they compute on."""

import importlib
from typing import Any

from wordkin.errors import WordkinError


def require(library: str) -> Any:
    """Import torch or transformers, or say how to install them."""
    try:
        return importlib.import_module(library)
    except ImportError as error:
        raise WordkinError(
            f"Running a transformer needs {library}, which cannot be imported ({error}). "
            'Install the extra: pip install "wordkin[context]"'
        ) from error


def torch_device(name: str) -> Any:
    torch = require("torch")
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).cpu()
    except Exception as error:  # each backend has its own way to fail
        reason = str(error).strip().partition("\n")[0]
        raise WordkinError(
            f"--device {name} cannot be used ({reason:.120}). Choose cpu, or cuda, cuda:1 or mps where torch has it."
        ) from error
    return device


def has_bfloat16(device: Any) -> bool:
    """Whether the hardware multiplies bfloat16 itself. torch would emulate it elsewhere, many times slower."""
    torch = require("torch")
    if device.type == "cuda":
        return bool(torch.version.hip is None and torch.cuda.get_device_capability(device)[0] >= 8)
    checks = "_is_avx512_bf16_supported", "_is_amx_tile_supported"  # older releases of torch lack them
    return bool(device.type == "cpu" and any(getattr(torch.cpu, check, bool)() for check in checks))
