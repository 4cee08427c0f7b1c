import collections
import hashlib
import itertools
import json
import lzma
import math

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from support import DATA

import wordkin
from wordkin.cli.menu import app
from wordkin.context.characters import model as stored
from wordkin.context.characters.model import load_character_model, parameter_count


def torch_layers(model, text):
    """Every layer by torch's own transformer blocks, and the positions by their formula."""
    import torch

    weights = {name: torch.tensor(values) for name, values in model.weights.items()}
    wave = [[(math.sin, math.cos)[i % 2](p / 10000 ** (i // 2 * 2 / 128)) for i in range(128)] for p in range(128)]
    rows = weights["embedding"][[model.info.alphabet.index(character) for character in text]]
    layers = [rows * 128**0.5 + torch.tensor(wave[: len(text)])]
    for number in range(4):
        block = torch.nn.TransformerEncoderLayer(128, 4, 512, dropout=0)
        names = ["attention.in", None, "attention.out", None, "feed.in", "feed.in.bias", "feed.out", "feed.out.bias"]
        names += ["attention.norm.gain", "attention.norm.bias", "feed.norm.gain", "feed.norm.bias"]
        for parameter, name in zip(block.parameters(), names, strict=True):
            parameter.data = weights[f"{number}.{name}"] if name else torch.zeros_like(parameter)
        layers.append(block(layers[-1], torch.nn.Transformer.generate_square_subsequent_mask(len(text))).detach())
    return torch.stack(layers).numpy()


def test_shakespeare_gives_the_published_size(shakespeare_text):
    assert (len(set(shakespeare_text)), parameter_count(65)) == (65, 799_360)


def test_it_learns_more_than_pairs_of_characters(toy_model_file):
    info = load_character_model(toy_model_file).info
    assert math.log(10) / 6.5 < info.validation_loss < info.bigram_loss - 0.2  # each word is one choice in ten


def test_a_short_run_on_shakespeare_gets_far_beyond_knowing_common_characters(shakespeare_text):
    """Those alone give 3.35. The usual 1,500 updates reach 2.02."""
    assert 2.02 < wordkin.charlm([shakespeare_text], updates=200).info.validation_loss < 2.65


def test_the_file_records_its_text(toy_model_file, toy_text):
    model = load_character_model(toy_model_file)
    text = model.info.text
    assert (text.files, text.characters, text.held_out_from) == (("toy.txt",), len(toy_text), int(len(toy_text) * 0.9))
    assert text.sha256 == hashlib.sha256(toy_text.encode()).hexdigest()
    assert model.info.parameters == sum(values.size for values in model.weights.values())


def test_both_losses_cover_each_held_out_character_once(toy_model_file, toy_text):
    model = load_character_model(toy_model_file)
    cut, alphabet, losses = model.info.text.held_out_from, model.info.alphabet, []
    for start in range(cut - 1, len(toy_text) - 1, 128):
        window = toy_text[start : start + 129]
        odds = np.exp(torch_layers(model, window[:-1])[-1] @ model.weights["embedding"].T)
        losses += [-math.log(row[alphabet.index(c)] / row.sum()) for row, c in zip(odds, window[1:], strict=True)]
    assert model.info.validated_characters == len(losses) == len(toy_text) - cut
    assert model.info.validation_loss == pytest.approx(np.mean(losses), abs=1e-4)
    pairs, singles = collections.Counter(itertools.pairwise(toy_text[:cut])), collections.Counter(toy_text[: cut - 1])
    chances = [(pairs[a, b] + 1) / (singles[a] + len(alphabet)) for a, b in itertools.pairwise(toy_text[cut - 1 :])]
    assert model.info.bigram_loss == pytest.approx(-np.log(chances).mean())


def test_the_encoder_agrees_with_torchs_blocks(toy_model_file):
    encoder, text = wordkin.load_encoder(toy_model_file), "king man queen river"
    expected = torch_layers(load_character_model(toy_model_file), text)
    batched = encoder.vectors([text, text + " garden engine dinner"], [(9, 14), (21, 27)], None)
    np.testing.assert_allclose(batched[0], expected[:, 9:14].mean(axis=1), atol=1e-4)
    assert encoder.pieces("a k§", (2, 4)) == ["k", "<unk>"]
    first = encoder.input_rows()[encoder.model.info.alphabet.index("k")] + encoder.position_vectors()[0]
    np.testing.assert_allclose(first, expected[0, 0], atol=1e-6)
    long = "king " * 100 + "queen"
    assert np.isfinite(encoder.vector(long, (500, 505))).all()
    assert not encoder.embed(["", "king"])[0].any()


def test_the_held_out_text_changes_no_weight_and_the_seed_does(toy_text):
    text = toy_text[:3000]
    other = text[:2750] + text[:2749:-1]
    first, same, reseeded = (
        wordkin.charlm([each], updates=3, seed=seed).weights["0.feed.in"]
        for each, seed in ((text, 1), (other, 1), (text, 2))
    )
    assert np.array_equal(first, same)
    assert not np.array_equal(first, reseeded)


def test_the_command_reads_a_windows_file_as_a_clean_one(toy_text, tmp_path):
    (tmp_path / "text.txt").write_text(toy_text[:3000], encoding="utf-8-sig", newline="\r\n")
    arguments = ["charlm", str(tmp_path / "text.txt"), "-o", str(tmp_path / "m"), "--updates", "2", "--json"]
    printed = json.loads(CliRunner().invoke(app, arguments).stdout)
    assert printed["validation_loss"] == wordkin.charlm([toy_text[:3000]], updates=2).info.validation_loss
    assert printed == load_character_model(tmp_path / "m").info.to_dict()


@pytest.mark.parametrize(
    ("options", "fragment"),
    [
        ({"updates": 0}, "--updates"),
        ({"batch": 10**6}, "at most 1,024"),
        ({"rate": float("nan")}, "--rate"),
        ({"seed": -1}, "--seed"),
        ({"device": "abacus"}, "--device"),
        ({"corpus": ["too short"]}, "has 9 characters"),
        ({"corpus": [["a", "b"]]}, "lists of tokens"),
    ],
)
def test_mistakes_are_named(toy_file, options, fragment):
    with pytest.raises(wordkin.WordkinError, match=fragment):
        wordkin.charlm(**{"corpus": toy_file} | options)


def test_the_output_never_replaces_the_text(toy_file):
    with pytest.raises(wordkin.WordkinError, match="also an input"):
        wordkin.charlm(toy_file, toy_file)


def test_a_file_of_format_1_still_opens(tmp_path):
    """The sample's weights repeat, so that it packs small."""
    (tmp_path / "m").write_bytes(lzma.decompress((DATA / "format-1.charlm.xz").read_bytes()))
    model = load_character_model(tmp_path / "m")
    assert (model.info.alphabet, model.info.recipe.seed, model.info.text.files) == ("\n abc", 7, ("abc.txt",))
    np.testing.assert_allclose(model.encoder().vector("a cab", (4, 5)), torch_layers(model, "a cab")[-1, 4], atol=1e-4)
    from wordkin.context.characters.seen import fingerprints

    assert np.isin(fingerprints(["abc cab", "cab  abc "]), model.seen).all()


def test_a_newer_file_says_so(toy_model_file, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(stored, "VERSION", 2)
        load_character_model(toy_model_file).save(tmp_path / "m")
    with pytest.raises(wordkin.WordkinError, match="newer wordkin"):
        wordkin.load_encoder(tmp_path / "m")


@settings(max_examples=40)
@given(st.integers(0, 6000), st.integers(1, 255), st.booleans())
def test_damage_is_refused_or_harmless(toy_model_file, place, change, cut):
    data, damaged = bytearray(toy_model_file.read_bytes()), toy_model_file.with_name("damaged")
    data[place] ^= change
    damaged.write_bytes(data[: place * 500] if cut else data)
    try:
        model = load_character_model(damaged)
    except wordkin.WordkinError as error:
        assert "damaged" in str(error)
    else:
        assert model.digest() == load_character_model(toy_model_file).digest()


def test_opening_it_as_a_table_points_to_distill(tmp_path):
    (tmp_path / "m").write_bytes(lzma.decompress((DATA / "format-1.charlm.xz").read_bytes()))
    with pytest.raises(wordkin.WordkinError, match=r"is a character model.*wordkin distill"):
        wordkin.load(tmp_path / "m")
