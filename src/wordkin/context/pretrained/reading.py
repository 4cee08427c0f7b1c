"""From a model's files to an `Encoder`."""

from typing import Any

from wordkin.context.encoding.encoder import Encoder
from wordkin.context.encoding.network import Network
from wordkin.context.pretrained import bert
from wordkin.context.pretrained.files import ModelFiles
from wordkin.context.pretrained.stages import read_pooling
from wordkin.context.pretrained.tokenizer import PretrainedTokenizer
from wordkin.errors import WordkinError
from wordkin.tensors import MALFORMED

_SMALLEST_WINDOW = 8


def read_pretrained(model: str, device: Any) -> Encoder:
    try:
        return _read(ModelFiles(model), device)
    except WordkinError:
        raise
    except (*MALFORMED, RuntimeError, ArithmeticError) as error:
        reason = f"{type(error).__name__}: {str(error).strip():.200}"
        raise WordkinError(f"The files of {model} do not fit together ({reason}). Fetch or save it again.") from error


def _read(files: ModelFiles, device: Any) -> Encoder:
    config = files.settings("config.json")
    if config.get("quantization_config"):
        raise WordkinError(f"{files.model} is quantised. Use a model whose weights are floats.")
    modules = files.optional_settings("modules.json")
    sentences = files.optional_settings("sentence_bert_config.json") if modules else {}
    description, network = files.text("tokenizer.json"), _network(files, config, device)
    rows, lower_case = len(network.input_rows()), sentences.get("do_lower_case", False)
    tokenizer = PretrainedTokenizer(description, files.model, rows, lower_case)
    limit = sentences.get("max_seq_length")
    if modules and not limit:  # newer files keep it with the tokenizer
        limit = files.optional_settings("tokenizer_config.json").get("model_max_length")
    network.window = min(network.window, int(limit or network.window))
    if network.window < _SMALLEST_WINDOW:
        raise ValueError(f"a window of {network.window} tokens is too small")
    pooling = read_pooling(files, modules, config)
    encoder = Encoder(files.model, network, tokenizer, files.digest, pooling)
    encoder.vector("a", (0, 1))  # so that weights of the wrong shape fail here
    return encoder


def _network(files: ModelFiles, config: dict[str, Any], device: Any) -> Network:
    if bert.is_plain(config):
        return bert.PackedBert(config, files.weights(), device)
    from wordkin.context.pretrained.general import GeneralNetwork

    return GeneralNetwork(files, config, device)
