"""The encoder interface, held to the transformers library."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import transformers
from context_support import DISTILBERT, DISTILGPT2, MINILM, ROBERTA, T5, encoder, save_tiny
from hypothesis import given
from hypothesis import strategies as st

import wordkin
from wordkin.context.averaging import average_words, find_occurrences
from wordkin.context.encoding.pieces import Pieces
from wordkin.context.encoding.windows import windows_of
from wordkin.context.words import split_sentences
from wordkin.text.splitting import word_spans

TEXTS = ["bank by the bank", "She sat on the unshaded riverbank, at the café.", "Go.", "A red cat sat down"]


def assert_same_layers(ours, model, tokenizer):
    texts, spans, expected = [], [], []
    for text in TEXTS:
        encoded = tokenizer(text, return_offsets_mapping=True, return_tensors="pt")
        with torch.no_grad():
            states = torch.cat(model(input_ids=encoded.input_ids, output_hidden_states=True).hidden_states).numpy()
        for i, j in word_spans(text)[::3]:
            pieces = [n for n, (s, e) in enumerate(encoded.offset_mapping[0].tolist()) if s < j and e > i]
            texts, spans, expected = [*texts, text], [*spans, (i, j)], [*expected, states[:, pieces].mean(axis=1)]
    expected = np.array(expected)
    close = {"atol": 1e-5 * np.abs(expected).max(), "rtol": 0}
    np.testing.assert_allclose(ours.vectors(texts, spans, None), expected, **close)
    for layer in (0, 1):
        np.testing.assert_allclose(ours.vectors(texts, spans, layer), expected[:, layer], **close)
    np.testing.assert_array_equal(ours.input_rows(), model.get_input_embeddings().weight.detach())


@pytest.mark.parametrize("name", [DISTILBERT, MINILM, DISTILGPT2, T5])
def test_every_layer_of_real_models_equals_the_librarys(name):
    model = (transformers.T5EncoderModel if name == T5 else transformers.AutoModel).from_pretrained(name)
    assert_same_layers(encoder(name), model, transformers.AutoTokenizer.from_pretrained(name))
    assert encoder(name).network.causal == (name == DISTILGPT2)


@pytest.mark.parametrize("kind", ["roberta", "albert", "mpnet", "llama"])
def test_other_families_equal_the_librarys(kind, tmp_path):
    model = save_tiny(tmp_path, kind, ROBERTA, max_position_embeddings=34)
    ours = wordkin.load_encoder(tmp_path)
    assert_same_layers(ours, model, transformers.AutoTokenizer.from_pretrained(tmp_path))
    assert ours.window == (32 if kind in ("roberta", "mpnet") else 34)
    assert (ours.position_vectors() is None) == (kind == "llama")
    assert ours.embed(["word " * 100]).any()
    assert ours.pieces("bank by the bank", (12, 16)) == ["Ġbank"]


@pytest.mark.parametrize(("name", "first", "second"), [(DISTILGPT2, "bank", "Ġbank"), (T5, "▁bank", "▁bank")])
def test_the_second_bank_is_found_by_its_place(name, first, second):
    model, text = encoder(name), "bank by the bank"
    assert model.pieces(text, (0, 4)) == model.pieces(text, (0, 5)) == [first]
    assert model.pieces(text, (12, 16)) == model.pieces(text, (11, 16)) == [second]
    assert not np.allclose(model.vector(text, (0, 4)), model.vector(text, (12, 16)), atol=0.01)


@given(st.integers(1, 200), st.integers(8, 40), st.integers(0, 2), st.integers(0, 1), st.booleans())
def test_windows_serve_every_token_once_and_with_context(length, size, lead, trail, causal):
    ids = np.arange(lead + length + trail)
    pieces, room = Pieces("", ids, np.zeros((len(ids), 2), int), lead, trail), size - lead - trail
    served = []
    for window in windows_of(pieces, ids, size, causal):
        assert len(window.ids) <= size
        assert window.ids[window.rows].tolist() == window.places.tolist()
        for row, token in zip(window.rows, window.places, strict=True):
            if token in pieces.own:
                served.append(token)
                assert row - lead >= min(token - lead, room // 2 if causal else room // 8)
                assert causal or len(window.ids) - trail - 1 - row >= min(pieces.own[-1] - token, room // 8)
    assert served == list(pieces.own)


def test_a_long_text_is_never_cut():
    model, start = encoder(MINILM), "The weather was dull and nothing happened. " * 40
    river, money = start + "We fished from the river bank", start + "We borrowed money from the bank"
    short = model.vector("We fished from the river bank", (25, 29))
    far = model.vectors([river, money], [(len(text) - 4, len(text)) for text in (river, money)])
    assert len(model.pieces(river)) > model.window == 256
    assert far[0] @ short / np.linalg.norm(far[0]) > far[1] @ short / np.linalg.norm(far[1])
    assert not np.allclose(*model.embed([river, money]), atol=1e-3)


def test_baselines_show_gpt2s_narrow_last_layer():
    assert encoder(DISTILGPT2).baselines[-1] > 0.8 > max(encoder(DISTILBERT).baselines)
    assert len(encoder(DISTILBERT).baselines) == 7


def test_threads_can_share_an_encoder():
    model = encoder(DISTILGPT2)
    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(lambda layer: model.vector(TEXTS[0], (12, 16), layer), range(7)))
    np.testing.assert_allclose(found, model.vector(TEXTS[0], (12, 16), None), atol=1e-3)


def test_batches_on_separate_cores_give_the_same_and_leave_torchs_threads_alone():
    texts, usual = (
        [f"{number} red cats sat on the mat" + " again" * (number % 9) for number in range(120)],
        torch.get_num_threads(),
    )
    try:
        torch.set_num_threads(2)
        together = encoder(MINILM).embed(texts)
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(torch.get_num_threads).result() == torch.get_num_threads() == 2
    finally:
        torch.set_num_threads(usual)
    np.testing.assert_allclose(together[::17], encoder(MINILM).embed(texts[::17]), atol=1e-5)


def test_bfloat16_is_for_bulk_work_on_hardware_that_has_it(tmp_path, monkeypatch):
    save_tiny(tmp_path, "bert")
    monkeypatch.setattr(torch.cpu, "_is_amx_tile_supported", lambda: False)
    for has_it in (False, True):
        monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda has_it=has_it: has_it)
        model, exact = wordkin.load_encoder(tmp_path), wordkin.load_encoder(tmp_path, precision="float32")
        np.testing.assert_array_equal(model.embed(TEXTS), exact.embed(TEXTS, bulk=True))
        assert (0 < np.abs(model.embed(TEXTS, bulk=True) - exact.embed(TEXTS)).max() < 0.05) == has_it
        rounded = model.vectors(TEXTS[:1], [(0, 4)], bulk=True)
        np.testing.assert_allclose(rounded[0], exact.vector(TEXTS[0], (0, 4)), atol=0.2)


def test_averages_are_plain_means_over_occurrences():
    model, texts = encoder(MINILM), ["Bank by the bank", "The bank’s door", "No such word", "a bank"]
    found = find_occurrences(texts, ["bank", "door", "absent"])
    averages = average_words(model, found)
    each = model.vectors([texts[0], texts[0], texts[3]], [(0, 4), (12, 16), (2, 6)], None)
    np.testing.assert_allclose(averages.vectors[:, 0], each.mean(axis=0), atol=1e-5)
    assert averages.contexts.tolist() == found.found.tolist() == [3, 1, 0]
    assert not averages.vectors[:, 2].any()
    few = find_occurrences(texts, ["bank"], most=2)
    assert (few.found.tolist(), sum(map(len, few.spans))) == ([3], 2)


def test_sentences_end_at_stops_but_not_at_initials():
    parts = ["Dr. J. Smith paid 3.5 dollars, e.g. in cash.", '"Why?" he asked.', '"Go!"', "你好。", "再见"]
    assert list(split_sentences(" ".join(parts))) == parts


@pytest.mark.parametrize("between", [" ", ",", ""])
def test_a_line_with_no_stops_is_divided_and_nothing_is_lost(between):
    words = [f"w{number}" for number in range(3000)]
    parts = list(split_sentences(between.join(words)))
    assert 1990 < max(map(len, parts)) <= 2000
    assert "".join(parts).replace(" ", "") == between.strip().join(words)
    assert not between or " ".join(parts).replace(",", " ").split() == words


def test_a_word_can_stand_for_its_span_and_texts_can_come_one_by_one():
    model = encoder(MINILM)
    assert np.array_equal(model.vector("embank the Bank", "bank"), model.vector("embank the Bank", (11, 15)))
    with pytest.raises(wordkin.WordkinError, match="stands 2 times"):
        model.vector("bank by the bank", "bank")
    assert np.array_equal(model.embed(iter(["a", "b"])), model.embed(["a", "b"]))


def test_mistakes_are_named():
    model = encoder(MINILM)
    for call, message in [
        (lambda: model.vector("cat", (0, 4)), "outside a text of 3"),
        (lambda: model.vector("cat", (0, 3), 7), "layers 0 .* to 6"),
        (lambda: model.vector("a \0 b", (2, 3)), "no token for"),
        (lambda: model.embed(["\ud800"]), "surrogate"),
        (lambda: model.embed("cat"), "list of texts"),
        (lambda: wordkin.load_encoder(f"hf:{MINILM}", device="abacus"), "--device abacus"),
        (lambda: wordkin.load_encoder(MINILM), "no file or folder"),
    ]:
        with pytest.raises(wordkin.WordkinError, match=message):
            call()


def test_a_models_own_code_and_pickles_are_refused(tmp_path):
    model = save_tiny(tmp_path, "bert")
    config = json.loads((tmp_path / "config.json").read_text())
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    own = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Model"}}
    for change, message in [
        (own, "needs code of its own"),
        ({"num_hidden_layers": 3}, "do not fit together"),
        ({"num_attention_heads": 5}, "do not fit together"),
        ({"num_hidden_layers": 3, "hidden_act": "relu"}, "lacks the weights"),
    ]:
        (tmp_path / "config.json").write_text(json.dumps(config | change))
        with pytest.raises(wordkin.WordkinError, match=message):
            wordkin.load_encoder(tmp_path)
    assert not (tmp_path / "ran").exists()
    (tmp_path / "config.json").write_text(json.dumps(config))
    weights = tmp_path / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-9])
    with pytest.raises(wordkin.WordkinError, match="damaged or cut off"):
        wordkin.load_encoder(tmp_path)
    weights.unlink()
    torch.save(model.state_dict(), tmp_path / "pytorch_model.bin")
    with pytest.raises(wordkin.WordkinError, match="never read"):
        wordkin.load_encoder(tmp_path)
