"""Real models, each loaded once for all the tests."""

import functools

import wordkin
from wordkin.context.encoding.loading import load_encoder

DISTILBERT = "distilbert/distilbert-base-uncased"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
DISTILGPT2 = "distilbert/distilgpt2"
ROBERTA = "FacebookAI/roberta-base"
T5 = "google-t5/t5-small"


@functools.cache
def encoder(name):
    return load_encoder(f"hf:{name}", precision="float32")


def save_tiny(folder, kind, tokenizer_of=DISTILBERT, **settings):
    """A model of two small blocks with random weights, and a real tokenizer. Returns the library's own."""
    import torch
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(tokenizer_of)
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(tokenizer), initializer_range=0.3, **sizes | settings
    )
    torch.manual_seed(1)
    model = transformers.AutoModel.from_config(config).eval()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model


def invoke(monkeypatch, *arguments):
    """A command's standard output, from this process and with the models that are already loaded."""
    from click.testing import CliRunner

    from wordkin.cli.menu import app

    monkeypatch.setattr(wordkin, "load_encoder", lambda name, **_: encoder(name.removeprefix("hf:")), raising=False)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def toy_table():
    words = {"cat": [1, 0, 0], "dog": [1, 1, 0], "red": [0, 0, 2], "Paris": [0, 3, 0], "pad": [0, 0, 0]}
    return wordkin.Table(words, list(words.values()))
