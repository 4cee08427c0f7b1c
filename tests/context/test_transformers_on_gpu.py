"""On a GPU, every kind of network gives what it gives on the processor."""

import numpy as np
import pytest
from context_support import MINILM, encoder, save_tiny
from support import needs_gpu

import wordkin

pytestmark = needs_gpu
TEXTS = ["I sat on the river bank.", "The bank refused the loan. " * 150, "no"]


def assert_same_on_gpu(name):
    def opened(**options):
        return wordkin.load_encoder(name, **options)

    expected, exact, usual = (
        opened(precision="float32"),
        opened(device="cuda", precision="float32"),
        opened(device="cuda"),
    )
    np.testing.assert_allclose(exact.vector(TEXTS[0], (19, 23)), expected.vector(TEXTS[0], (19, 23)), atol=1e-3)
    np.testing.assert_allclose(exact.embed(TEXTS, bulk=True), expected.embed(TEXTS), atol=1e-3)
    np.testing.assert_array_equal(exact.input_rows(), expected.input_rows())
    rounded, wanted = usual.embed(TEXTS, bulk=True), expected.embed(TEXTS)
    assert np.linalg.norm(rounded - wanted) < 0.05 * np.linalg.norm(wanted)


def test_a_real_model():
    assert_same_on_gpu(f"hf:{MINILM}")
    pair = TEXTS[0], "The bank refused the loan."
    result = wordkin.compare(wordkin.load_encoder(f"hf:{MINILM}", device="cuda"), *pair)
    assert result.bertscore.f1 == pytest.approx(wordkin.compare(encoder(MINILM), *pair).bertscore.f1, abs=1e-4)


@pytest.mark.parametrize("kind", ["albert", "llama"])
def test_families_that_run_through_transformers(kind, tmp_path):
    save_tiny(tmp_path, kind, MINILM, max_position_embeddings=34)
    assert_same_on_gpu(tmp_path)


def test_a_character_model_learns_as_on_the_processor(shakespeare_text, tmp_path):
    text, path = [shakespeare_text[:100_000]], tmp_path / "gpu.charlm"
    trained, expected = wordkin.charlm(text, path, updates=30, device="cuda"), wordkin.charlm(text, updates=30)
    np.testing.assert_allclose(trained.encoder().embed(TEXTS), expected.encoder().embed(TEXTS), atol=0.01)
    assert_same_on_gpu(path)
