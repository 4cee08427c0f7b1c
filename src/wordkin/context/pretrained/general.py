"""Any other model that the transformers library itself has the code for."""

import contextlib
import functools
import threading
from collections.abc import Iterator, Sequence
from typing import Any

import torch

from wordkin.context.encoding.extra import require
from wordkin.context.encoding.network import Network, as_array
from wordkin.context.encoding.pieces import Floats
from wordkin.context.pretrained.files import ModelFiles
from wordkin.errors import WordkinError, listed

_USUAL_WINDOW = 512
_LARGEST_WINDOW = 8192  # attention's cost grows with its square
_POSITION_TABLES = ("wpe", "position_embeddings", "embed_positions")


class _FarEnoughError(Exception):
    """Ends a pass at the block after the last one that is needed."""


class GeneralNetwork(Network):
    def __init__(self, files: ModelFiles, settings: dict[str, Any], device: Any) -> None:
        self._model = _build(files, settings).to(device).eval()
        config = self._model.config
        self.device, self.depth, self.dim = device, config.num_hidden_layers, config.hidden_size
        self._positions = self._position_table()
        window = getattr(config, "max_position_embeddings", 0) if self._positions is None else len(self._positions)
        self.window = min(window if window > 0 else _USUAL_WINDOW, _LARGEST_WINDOW)
        self._pass = threading.local()
        self._hooks = self._watch_blocks()
        with torch.inference_mode():
            self._try_out()

    def input_rows(self) -> Floats:
        return as_array(self._model.get_input_embeddings().weight)

    def position_vectors(self) -> Floats | None:
        return None if self._positions is None else as_array(self._positions)

    def padded_states(self, ids: Any, mask: Any, last: int) -> Sequence[Any]:
        if not self._hooks:
            return list(self._model(input_ids=ids, attention_mask=mask.long(), output_hidden_states=True).hidden_states)
        states: list[Any] = []
        self._pass.wanted = states, last
        try:
            with contextlib.suppress(_FarEnoughError):
                states.append(self._model(input_ids=ids, attention_mask=mask.long()).last_hidden_state)
        finally:
            self._pass.wanted = None
        return states

    def _position_table(self) -> Any:
        for name, module in self._model.named_modules():
            if name.rpartition(".")[2] in _POSITION_TABLES and isinstance(module, torch.nn.Embedding):
                after_padding = 0 if module.padding_idx is None else module.padding_idx + 1
                return module.weight[getattr(module, "offset", after_padding) :]
        return None

    def _watch_blocks(self) -> list[Any]:
        lists = (part for part in self._model.modules() if isinstance(part, torch.nn.ModuleList))
        blocks: Any = next((blocks for blocks in lists if len(blocks) == self.depth), [])
        return [block.register_forward_pre_hook(functools.partial(self._enter, n)) for n, block in enumerate(blocks)]

    def _enter(self, layer: int, _: Any, inputs: tuple[Any, ...]) -> None:
        if wanted := getattr(self._pass, "wanted", None):
            wanted[0].extend(inputs[:1])
            if layer == wanted[1]:
                raise _FarEnoughError

    def _try_out(self) -> None:
        """Find out whether the model is causal, and whether what enters its blocks really is its layers."""
        ids = torch.tensor([[5, 6, 7], [5, 6, 8]], device=self.device)
        expected = self._model(input_ids=ids, output_hidden_states=True).hidden_states
        if [tuple(layer.shape) for layer in expected] != [(2, 3, self.dim)] * (self.depth + 1):
            raise ValueError("its layers differ in size")
        self.causal = bool(torch.allclose(expected[-1][0, :2], expected[-1][1, :2], atol=1e-5))
        seen = self.padded_states(ids, torch.ones_like(ids), self.depth)
        pairs = zip(seen, expected, strict=False)
        if len(seen) != len(expected) or not all(a.shape == b.shape and a.allclose(b, atol=1e-4) for a, b in pairs):
            while self._hooks:
                self._hooks.pop().remove()


def _build(files: ModelFiles, settings: dict[str, Any]) -> Any:
    """The library is handed settings and tensors, never a name or a folder, so it fetches and unpickles nothing."""
    library, kind = require("transformers"), settings.get("model_type")
    if kind not in library.CONFIG_MAPPING or "AutoModel" in settings.get("auto_map", ()):
        raise WordkinError(
            f"{files.model} (of type {kind!r:.60}) needs code of its own, which wordkin never runs. "
            "Choose another model, or upgrade transformers if it has since learnt this type."
        )
    # These settings can name kernels or weights to fetch.
    plain = {key: value for key, value in settings.items() if "implementation" not in key and "weights" not in key}
    with _quietly(library.logging):
        config = library.CONFIG_MAPPING[kind].from_dict(plain | {"use_cache": False})
        encoders = library.MODEL_FOR_TEXT_ENCODING_MAPPING
        model_class = (encoders if type(config) in encoders else library.MODEL_MAPPING)[type(config)]
        model, report = model_class.from_pretrained(
            None, config=config, state_dict=files.weights(), dtype=torch.float32, output_loading_info=True
        )
    if missing := sorted(name for name in report["missing_keys"] if "pooler" not in name):
        raise WordkinError(f"{files.model} lacks the weights {listed(missing, 3)}. Fetch or save it again.")
    return model.get_encoder() if hasattr(model, "decoder") else model


@contextlib.contextmanager
def _quietly(logging: Any) -> Iterator[None]:
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
