"""A pretrained model's settings and weights."""

import json
from pathlib import Path
from typing import Any

import xxhash

from wordkin.cache import Entry
from wordkin.errors import WordkinError, note
from wordkin.hub import PREFIX, model_file
from wordkin.output import expanded


class ModelFiles:
    """Reads a model's files, and keeps a digest of all that it has read."""

    def __init__(self, model: str) -> None:
        self.model = model
        self._hash = xxhash.xxh3_128()

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()

    def text(self, name: str) -> str:
        data = model_file(self.model, name).read_bytes()
        self._hash.update(data)
        return data.decode("utf-8-sig", "replace")

    def settings(self, name: str) -> Any:
        try:
            return json.loads(self.text(name))
        except (json.JSONDecodeError, RecursionError) as error:
            raise WordkinError(f"{name} of {self.model} is not valid JSON ({error}). Fetch it again.") from error

    def optional_settings(self, name: str) -> Any:
        return self.settings(name) if self.has(name) else {}

    def has(self, name: str) -> bool:
        """The hub is asked once for each revision, so that a cached model opens without the network."""
        if not self.model.startswith(PREFIX):
            return (expanded(self.model) / name).is_file()
        revision = model_file(self.model, "config.json").parent
        absent = Entry("models", xxhash.xxh3_128_hexdigest(bytes(revision / name)))
        if not (revision / name).exists() and absent.read():
            return False
        try:
            return bool(model_file(self.model, name))
        except WordkinError as error:
            cause = error.__cause__ and error.__cause__.__cause__
            if error.__cause__ is None or getattr(getattr(cause, "response", None), "status_code", 0) == 404:
                absent.write({})
            else:
                note(f"Could not ask huggingface.co whether {self.model} has {name}, and went on without it.")
            return False

    def weights(self, folder: str = "") -> dict[str, Any]:
        """Copies, as float32: the file may be written again while the model is in use."""
        import torch
        from safetensors import SafetensorError, safe_open

        try:
            path = model_file(self.model, f"{folder}model.safetensors", f"{folder}model.safetensors.index.json")
        except WordkinError as error:
            raise WordkinError(f"{error} Weights in .bin files are never read, because they can run code.") from error
        paths, weights = [path], {}
        if path.suffix == ".json":
            parts = sorted(set(self.settings(folder + path.name)["weight_map"].values()))
            paths = [model_file(self.model, folder + Path(part).name) for part in parts]
        for path in paths:
            try:
                with safe_open(path, "pt") as file:
                    for name in sorted(file.keys()):
                        if (tensor := file.get_tensor(name)).is_floating_point():
                            weights[name] = tensor.to(torch.float32, copy=True)
                            self._hash.update(weights[name].numpy())
            except SafetensorError as error:
                raise WordkinError(f"{path} is damaged or cut off. Delete it and fetch it again.") from error
        return weights
