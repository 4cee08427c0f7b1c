"""Comparing texts, held to sentence-transformers and bert-score."""

import csv
import itertools
import json
import subprocess
import sys

import numpy as np
import pytest
from context_support import DISTILBERT, DISTILGPT2, MINILM, ROBERTA, T5, encoder, invoke, save_tiny, toy_table
from hypothesis import given, settings
from hypothesis import strategies as st
from support import assert_refused

import wordkin
from wordkin.context.comparing.readings import reader_for
from wordkin.context.encoding.unrelated import SENTENCES

PAIRS = [
    ("I sat on the river bank.", "The bank refused an unsecured loan"),
    ("A naïve café-owner's 3.5% “tax”!", "東京 is a city"),
    ("A man is playing a harp.", "A man is playing a keyboard."),
]
FIRSTS, SECONDS = map(list, zip(*PAIRS, strict=True))


def peer_cosines(peer, **options):
    return (peer.encode(FIRSTS, **options) * peer.encode(SECONDS, **options)).sum(axis=1)


@pytest.mark.parametrize("name", [MINILM, DISTILBERT])
def test_cosines_equal_sentence_transformers(name):
    from sentence_transformers import SentenceTransformer

    expected = peer_cosines(SentenceTransformer(name), normalize_embeddings=True)
    assert [wordkin.compare(encoder(name), *pair).cosine for pair in PAIRS] == pytest.approx(expected, abs=1e-5)
    assert [p.cosine for p in wordkin.compare_pairs(encoder(name), PAIRS).pairs] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("modes", "dense", "prompt"),
    [
        ("cls", False, None),
        (("max", "weightedmean", "lasttoken", "mean_sqrt_len_tokens"), False, None),
        ("mean", True, None),
        ("mean", False, "pooled"),
        ("mean", False, "not pooled"),
    ],
)
def test_other_poolings_equal_sentence_transformers(modes, dense, prompt, tmp_path):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer import modules

    save_tiny(tmp_path / "plain", "bert")
    stages = [modules.Transformer(str(tmp_path / "plain")), modules.Pooling(16, modes, prompt != "not pooled")]
    prompts = {"prompts": {"query": "find: ", "usual": "a text: "}, "default_prompt_name": "usual"} if prompt else {}
    peer = SentenceTransformer(modules=stages + [modules.Dense(16, 8)] * dense, **prompts)
    peer.save(str(tmp_path / "model"), create_model_card=False)
    ours = wordkin.load_encoder(tmp_path / "model")
    results = [wordkin.compare(ours, *pair) for pair in PAIRS]
    assert [r.cosine for r in results] == pytest.approx(peer_cosines(peer, normalize_embeddings=True), abs=1e-5)
    queries = peer.encode_query(FIRSTS, normalize_embeddings=True)
    np.testing.assert_allclose(ours.embed(FIRSTS, "query"), queries, atol=1e-5)
    if prompt:
        assert results[0].contributions.sum() == pytest.approx(results[0].cosine, abs=1e-5)
    else:
        assert results[0].contributions is None
        assert "cannot be split" in str(results[0])


@pytest.mark.parametrize("name", [DISTILBERT, ROBERTA])
def test_bertscore_equals_the_package(name, tmp_path):
    import bert_score

    if name == ROBERTA:
        save_tiny(name := tmp_path / "roberta", "roberta", ROBERTA)
    ours = encoder(name) if name == DISTILBERT else wordkin.load_encoder(name)
    layer = bert_score.utils.model2layers["distilbert-base-uncased"] if name == DISTILBERT else 2
    for idf in (False, True):
        peer = bert_score.score(FIRSTS, SECONDS, model_type=str(name), num_layers=layer, idf=idf, nthreads=0)
        expected = np.stack(peer, axis=1)
        scores = [pair.bertscore for pair in wordkin.compare_pairs(ours, PAIRS, idf=idf).pairs]
        scores += [] if idf else [wordkin.compare(ours, *pair).bertscore for pair in PAIRS]
        found = np.array([(score.precision, score.recall, score.f1) for score in scores]).reshape(-1, 3, 3)
        assert np.abs(found - expected).max() < 1e-5


@pytest.mark.parametrize("name", [MINILM, DISTILGPT2, T5])
def test_contributions_sum_to_the_cosine_and_words_hold_every_piece(name):
    model = encoder(name)
    for first, second in PAIRS[:2]:
        result = wordkin.compare(model, first, second)
        assert result.contributions.sum() == pytest.approx(result.cosine, abs=1e-5)
        for text, words in ((first, result.first_words), (second, result.second_words)):
            assert [piece for word in words for piece in word.pieces] == model.pieces(text)
    result = wordkin.compare(model, *PAIRS[0])
    row, column = ([word.text for word in words].index("bank") for words in (result.first_words, result.second_words))
    one, other = model.vectors(PAIRS[0], [(19, 23), (4, 8)])
    assert result.similarities[row, column] == pytest.approx(
        one @ other / np.linalg.norm(one) / np.linalg.norm(other), abs=1e-4
    )


@settings(max_examples=25)
@given(st.text(max_size=12) | st.text("a' .\n\u0301\u200dİ東🙂", max_size=12))
def test_any_text_is_compared_or_undefined(text):
    result = wordkin.compare(encoder(MINILM), text, "cat")
    assert result.cosine is None or result.contributions.sum() == pytest.approx(result.cosine, abs=1e-5)
    for reader in (reader_for(encoder(name), None) for name in (DISTILGPT2, T5)):
        assert [piece for word in reader.words(text) for piece in word.pieces] == reader.model.pieces(text)


def test_a_shared_word_shows_in_matches_and_contributions(monkeypatch):
    result = json.loads(invoke(monkeypatch, "compare", f"hf:{MINILM}", *PAIRS[0], "--json"))
    rows, columns = ([word["text"] for word in result[which]] for which in ("first_words", "second_words"))
    assert rows == ["[CLS]", "I", "sat", "on", "the", "river", "bank", ".", "[SEP]"]
    assert {rows[m["word"]]: columns[m["match"]] for m in result["first_matches"]}["bank"] == "bank"
    parts = np.array(result["contributions"])
    assert parts.max() == parts[6, 2]
    assert result["shared"] == pytest.approx(parts[6, 2] + parts[4, 1])
    assert result["method"]["baseline"]["cosine"] < 0.1 < result["cosine"]


def test_a_text_longer_than_the_window_is_compared_to_its_end():
    long = "It rained. " * 100 + "Then came a giraffe"
    result = wordkin.compare(encoder(MINILM), "a giraffe", long)
    assert result.second_words[result.first_matches[-1].match].text == "giraffe"
    assert result.contributions.sum() == pytest.approx(result.cosine, abs=1e-5)
    assert "too large to show" in str(result)


def test_an_empty_text_is_undefined_and_the_batch_goes_on(monkeypatch, tmp_path):
    for model in (encoder(MINILM), encoder(DISTILGPT2), toy_table()):
        result = wordkin.compare(model, "", "a red cat")
        assert (result.cosine, result.bertscore, result.contributions) == (None, None, None)
        assert "undefined" in str(result)
    assert wordkin.compare(encoder(MINILM), "\0", "\0").cosine is None
    (tmp_path / "pairs.tsv").write_text("\ta red cat\n=a cat\t=a cat\n")
    arguments = "compare", f"hf:{MINILM}", "--pairs", tmp_path / "pairs.tsv", "--csv"
    assert "undefined" in invoke(monkeypatch, *arguments, tmp_path / "out.csv")
    empty, same = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (empty["cosine"], float(same["f1"]), same["first"]) == ("", pytest.approx(1), "'=a cat")
    with pytest.raises(wordkin.WordkinError, match="also an input"):
        invoke(monkeypatch, *arguments, tmp_path / "pairs.tsv")


def test_a_static_table_by_hand():
    result = wordkin.compare(toy_table(), "A red cat.", "Dog, pad")  # (1, 0, 2) and (1, 1, 0)
    assert result.cosine == pytest.approx(10**-0.5)
    np.testing.assert_allclose(result.contributions, [[0], [10**-0.5]], atol=1e-6)
    assert (result.bertscore.precision, result.bertscore.recall) == pytest.approx((0.5**0.5 / 2, 0.5**0.5))
    assert result.unknown == ("a", "pad")
    assert wordkin.compare(toy_table(), "Paris!", "dog").cosine == pytest.approx(0.5**0.5)
    with pytest.raises(wordkin.WordkinError, match="no layers"):
        wordkin.compare(toy_table(), "cat", "dog", layer=1)
    with pytest.raises(wordkin.WordkinError, match="the limit is 4,000,000"):
        wordkin.compare(toy_table(), "cat " * 2001, "dog " * 2000)


def test_without_torch_tables_work_and_transformers_name_the_extra(tmp_path):
    toy_table().save(tmp_path / "toy.wordkin")
    (tmp_path / "text.txt").write_text("a red cat\n")
    start = "import sys; sys.modules.update(torch=None, transformers=None); from wordkin.cli import main; main()"

    def run(*arguments):
        return subprocess.run([sys.executable, "-c", start, *arguments], capture_output=True, text=True, cwd=tmp_path)

    assert json.loads(run("compare", "toy.wordkin", "cat", "cat", "--json").stdout)["cosine"] == 1
    assert "text.txt, line 1" in run("search", "toy.wordkin", "text.txt", "cat").stdout
    assert_refused(run("senses", f"hf:{MINILM}", "cat", "text.txt"), 'pip install "wordkin[context]"')


def test_the_baselines_are_the_means_over_unrelated_pairs():
    model, pairs = encoder(MINILM), list(itertools.combinations(SENTENCES, 2))
    scores = wordkin.compare_pairs(model, pairs, layer=2)
    baseline = scores.method.baseline
    assert (baseline.cosine, baseline.f1) == pytest.approx((scores.mean_cosine, scores.mean_bertscore.f1), abs=1e-5)
    assert baseline.words == pytest.approx(model.baselines[2], abs=1e-5)
    cosines = wordkin.compare(model, "unsecured loans", "red loans", layer=2).similarities[1:3, 1:3].ravel()
    assert model.baselines_in(["unsecured loans", "red loans"])[2] == pytest.approx(cosines[:3].mean(), abs=1e-5)
