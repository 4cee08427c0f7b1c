"""Tables that give a vector to any word: fastText's n-grams, and a transformer's pieces."""

import gzip
import json
import os

import numpy as np
import pytest
from gensim.models import FastText
from gensim.models.fasttext import ft_ngram_hashes, load_facebook_vectors, save_facebook_model
from hypothesis import given
from hypothesis import strategies as st
from safetensors import safe_open
from safetensors.numpy import save_file
from support import SHARED, assert_refused, needs_shared, run_wordkin
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

import wordkin
from wordkin import Table, UnknownWordError, WordkinError, WordkinWarning
from wordkin.hub import model_file
from wordkin.table.contents import Contents
from wordkin.table.matrix import Matrix
from wordkin.table.subwords import Subwords, ngram_buckets
from wordkin.table.words import ListedWords

UNSEEN = ["catdog", "žluťoučký", "猫", "x🙂y"]
TOKENS = ["a", "d", "o", "g", "s", "Ġ", "do", "dog", "Ġdog", "ñ", "Ã", "±", "og"]
ROWS = np.random.default_rng(0).standard_normal((len(TOKENS), 4)).astype(np.float32)


@given(st.lists(st.text("ab<é猫🙂", max_size=7), min_size=1, max_size=5), st.integers(1, 4), st.integers(0, 3))
def test_ngram_hashes_match_gensim(words, min_n, more):
    starts, buckets = ngram_buckets(words, min_n, min_n + more, 2_000_000)
    for number, word in enumerate(words):
        assert buckets[starts[number] : starts[number + 1]].tolist() == ft_ngram_hashes(
            word, min_n, min_n + more, 2_000_000
        )


@given(st.text(st.sampled_from("ab<é猫🙂\udc80\udce9"), max_size=9), st.integers(0, 4), st.integers(0, 3), st.data())
def test_one_words_ngrams_are_those_that_it_has_among_many(word, min_n, more, data):
    kept = data.draw(st.none() | st.sets(st.integers(0, 12)).map(lambda some: np.array(sorted(some), np.int32)))
    subwords = Subwords(min_n, min_n + more, 13, kept, Matrix(np.ones((13 if kept is None else len(kept), 1), "f4")))
    assert subwords.rows_of_one(word).tolist() == subwords.rows_of([word])[1].tolist()


def test_a_fasttext_model_matches_gensim(tmp_path):
    model = FastText([["cat", "dog", "žluť", "a"]] * 9, vector_size=6, bucket=50, min_count=1, workers=1)
    save_facebook_model(model, str(tmp_path / "m.bin"))
    (tmp_path / "m.bin.gz").write_bytes(gzip.compress((tmp_path / "m.bin").read_bytes()))
    table = wordkin.load(tmp_path / "m.bin.gz")
    table.save(tmp_path / "m.wordkin")
    for each in (table, wordkin.load(tmp_path / "m.wordkin")):
        for word in [*model.wv.index_to_key, *UNSEEN]:
            assert each[word] == pytest.approx(model.wv[word], abs=1e-7)
    assert wordkin.load(tmp_path / "m.bin.gz", limit=1)["catdog"] == pytest.approx(model.wv["catdog"], abs=1e-7)
    assert table.counts.tolist() == [9] * 4 and "catdog" not in table
    assert "mean of 18 character n-grams" in str(table.nearest("catdog"))
    assert table.lookup("catdog cat").ids == (None, table.id("cat"))
    with pytest.warns(WordkinWarning, match="n-gram"):
        table.save(tmp_path / "m.vec")


@needs_shared
@pytest.mark.parametrize(
    "name", ["lee_fasttext", "lee_fasttext_new", "non_ascii_fasttext", "cp852_fasttext", "toy-model"]
)
def test_three_generations_of_fasttext_match_their_vec_files(name):
    path = SHARED / "formats" / f"{name}.bin"
    model, printed = wordkin.load(path), wordkin.load(path.with_suffix(".vec"))
    assert model.words == printed.words
    np.testing.assert_allclose(model.vectors, printed.vectors, rtol=1e-4, atol=1e-6)
    keyed = load_facebook_vectors(str(path), encoding="latin-1")
    for word in UNSEEN:
        assert model[word] == pytest.approx(keyed[word], abs=1e-6)


def test_ngrams_without_a_row_are_passed_over(tmp_path):
    kept = np.int32(sorted(ft_ngram_hashes("cat", 3, 3, 1000)))
    subwords = Subwords(3, 3, 1000, kept, Matrix(ROWS[:3]))
    Table.from_contents(Contents(ListedWords(["cat"]), Matrix(ROWS[3:4]), subwords=subwords)).save(tmp_path / "t")
    table, shared = wordkin.load(tmp_path / "t"), np.isin(kept, ft_ngram_hashes("cats", 3, 3, 1000))
    assert shared.sum() == 2 and table["cats"] == pytest.approx(ROWS[:3][shared].mean(axis=0))
    with pytest.raises(UnknownWordError):
        table["dog"]


@pytest.fixture
def folder(tmp_path):
    merges = [("d", "o"), ("do", "g"), ("Ġ", "dog"), ("o", "g")]
    tokenizer = Tokenizer(models.BPE({token: row for row, token in enumerate(TOKENS)}, merges))
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    tokenizer.enable_truncation(2)
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    save_file({"wpe.weight": ROWS + 1, "transformer.wte.weight": ROWS}, tmp_path / "model.safetensors")
    return tmp_path


def test_words_become_pieces(folder):
    wordkin.load(folder).save(folder / "t.wordkin")
    for table in (wordkin.load(folder), wordkin.load(folder / "t.wordkin")):
        assert table.lookup("dog dogs").tokens == ("dog", "Ġdog", "s") and table.lookup("dog dogs").ids == (7, 8, 4)
        assert [table.find(word) for word in ("dog", "Ġdog", "dogs", "og", "ñ")] == [8, 8, None, None, None]
        assert table.id("og") == 12
        assert table["dogs"] == pytest.approx(ROWS[[8, 4]].mean(axis=0))
        assert table["ñ"] == pytest.approx(ROWS[[5, 10, 11]].mean(axis=0))
        near = table.nearest("dogs", 20)
        assert near.composed[0].pieces == ("Ġdog", "s") and len(near) == len(TOKENS) - 2
        assert table.analogy("dogs - dog + a").inputs == ("Ġdog", "s", "Ġdog", "a")


def test_rows_may_be_some_of_the_tokens_in_any_order(folder):
    description = (folder / "tokenizer.json").read_text("utf-8")
    table = Table.from_contents(Contents(ListedWords(["Ġ", "Ġdog"]), Matrix(ROWS[:2]), tokenizer=description))
    assert table.find("dog") == 1 and table.lookup("a dogs").ids == (None, 1, None)
    assert "without s" in str(table.nearest("dogs"))
    for word in ("gas", "", "\udcff"):
        with pytest.raises(UnknownWordError):
            table[word]


def test_a_model_in_parts_with_bfloat16_and_spare_rows(folder):
    import torch
    from safetensors.torch import save_file

    weights = torch.from_numpy(np.vstack([ROWS, ROWS[:3]])).to(torch.bfloat16)
    (folder / "model.safetensors").unlink()
    save_file({"model.embed_tokens.weight": weights}, folder / "two.safetensors")
    parts = {"lm_head.weight": "absent.safetensors", "model.embed_tokens.weight": "two.safetensors"}
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": parts}))
    table = wordkin.load(folder)
    assert np.array_equal(table.vectors, weights[:-3].float().numpy())
    assert "3 rows" in table.info().oddities[0]
    assert wordkin.load(folder, limit=2).words == ("a", "d")


@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.json"])
def test_a_damaged_model_is_named(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:100])
    with pytest.raises(WordkinError, match=name):
        wordkin.load(folder)


def test_a_model_that_cannot_be_fetched(tmp_path):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    assert_refused(run_wordkin("info", "hf:openai-community/gpt2", env=offline), "not in the cache")
    assert_refused(run_wordkin("info", "hf:not a name", env=offline), "not a model's name")


@pytest.mark.skipif(os.environ.get("HF_HUB_OFFLINE") == "1", reason="downloads models")
@pytest.mark.parametrize(
    ("model", "tensor", "dog", "pieces"),
    [
        (
            "distilbert/distilbert-base-uncased",
            "distilbert.embeddings.word_embeddings",
            3899,
            "the kitten em ##bed ##s",
        ),
        ("distilbert/distilgpt2", "transformer.wte", 3290, "the Ġkitten Ġembed s"),
    ],
)
def test_real_models(monkeypatch, model, tensor, dog, pieces):
    with safe_open(model_file(f"hf:{model}", "model.safetensors"), "np") as file:
        weights = file.get_tensor(f"{tensor}.weight")
    model_file(f"hf:{model}", "tokenizer.json")
    monkeypatch.setattr("huggingface_hub.hf_hub_download", None)  # once fetched, nothing asks the network
    table = wordkin.load(f"hf:{model}")
    assert np.array_equal(table.vectors, weights) and table.find("dog") == dog
    assert table.lookup("the kitten embeds").tokens == tuple(pieces.split())
    assert table.nearest("dog")[0].word.endswith("dogs")
