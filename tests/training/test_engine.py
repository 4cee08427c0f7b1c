import numpy as np
import pytest
from twin_trials import CASES, assert_matches_twin

import wordkin
from wordkin.text.corpus import encode
from wordkin.text.reading import Reading
from wordkin.training.engine.rounds import shuffled_stretches
from wordkin.training.settings import choose_settings
from wordkin.training.word2vec.plan import make_plan
from wordkin.training.word2vec.sampling import keep_chances, noise_table, noise_weights
from wordkin.training.word2vec.trainer import Word2VecTrainer


@pytest.mark.parametrize("method", ["skipgram", "cbow", "subword"])
@pytest.mark.parametrize(("options", "span", "rate"), CASES)
def test_rounds_match_the_plain_twin(method, options, span, rate, monkeypatch):
    monkeypatch.setattr("wordkin.training.word2vec.ngrams._ENOUGH_UPDATES", 2000)  # which only some n-grams exceed
    ngrams = {"min_n": 2, "buckets": 60} if method == "subword" else {}
    assert_matches_twin(span, rate, 0.02, method=method, **options, **ngrams)  # gradients travel with eight bits


@pytest.mark.parametrize("method", ["skipgram", "cbow", "subword", "glove"])
def test_any_number_of_threads_gives_the_same_bits(method, shakespeare_text, monkeypatch, tmp_path):
    monkeypatch.setattr("wordkin.training.train.usable_threads", lambda wanted: wanted)  # so that all seven are started
    monkeypatch.setattr("wordkin.training.glove.counting._ROWS_IN_BLOCK", 200)
    for threads in (1, 2, 3, 7):
        wordkin.train(
            [shakespeare_text], method=method, epochs=2, dim=40, threads=threads, output=tmp_path / str(threads)
        )
    assert len({path.read_bytes() for path in tmp_path.iterdir()}) == 1


def test_the_padding_of_rows_stays_zero(shakespeare_text):
    corpus, settings = encode([shakespeare_text[:50_000]], Reading(), 5), choose_settings(dim=12)
    trainer = Word2VecTrainer(corpus, settings, make_plan(corpus, settings), 1)
    (stretch,) = trainer.stretches(0)
    trainer.engine.run(stretch.objective, stretch.order, stretch.rates, lambda share: None)
    assert not trainer.engine.weights.trained_rows()[:, 12:].any()


@pytest.mark.parametrize("exponent", [0.75, 0, -0.5, 1])
def test_the_alias_table_holds_the_noise_distribution(exponent):
    counts = np.sort(np.random.default_rng(0).zipf(1.5, 500))[::-1]
    table = noise_table(noise_weights(counts, exponent))
    own = table[:, 0] / 2**32
    chances = (own + np.bincount(table[:, 1], 1 - own, len(counts))) / len(counts)
    np.testing.assert_allclose(chances, counts ** float(exponent) / (counts ** float(exponent)).sum(), rtol=1e-4)


def test_subsampling_matches_gensim(shakespeare):
    from gensim.models import Word2Vec

    peer = Word2Vec(vector_size=1)
    peer.build_vocab_from_freq(dict(zip(shakespeare.words, shakespeare.counts.tolist(), strict=True)))
    expected = [peer.wv.get_vecattr(word, "sample_int") / 2**32 for word in shakespeare.words]
    np.testing.assert_allclose(keep_chances(shakespeare.counts, 0.001), expected, atol=1e-6)


@pytest.mark.parametrize("chunks", [1, 513, 300_000])
def test_an_epoch_meets_every_chunk_once(chunks):
    order = np.concatenate(list(shuffled_stretches(chunks, np.uint64(5))))
    assert np.array_equal(np.sort(order), np.arange(chunks))
    assert np.count_nonzero(np.diff(order) == 1) < 20
