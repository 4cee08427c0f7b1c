"""Position vectors read without torch, against the models as transformers builds them."""

import numpy as np
import pytest

import wordkin
from wordkin.table.positions import model_positions


@pytest.mark.parametrize("family", ["bert", "roberta", "llama"])
def test_a_models_own_positions(family, tmp_path):
    import tokenizers
    import torch
    import transformers

    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(family, vocab_size=8, max_position_embeddings=12, **sizes)
    model = transformers.AutoModel.from_config(config).eval()
    model.save_pretrained(tmp_path)
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel({word: n for n, word in enumerate("^_$abcde")}, "_"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer.post_processor = tokenizers.processors.BertProcessing(("$", 2), ("^", 0))
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    if (found := model_positions(tmp_path)) is None:
        assert family == "llama"
        return
    sums = []
    model.embeddings.LayerNorm.register_forward_pre_hook(lambda _, inputs: sums.append(inputs[0]))
    model(torch.tensor([tokenizer.encode("a b a").ids]))
    expected = (sums[0][0, 1:4] - model.embeddings.token_type_embeddings.weight[0]).detach().numpy()
    rows = np.array(wordkin.load(tmp_path).lookup("a b a").rows)
    assert np.allclose(rows + found.vectors[found.first :][:3], expected, atol=1e-6)
