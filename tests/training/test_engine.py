import dataclasses

import numpy as np
import pytest
import twin

import wordkin
from wordkin.text.corpus import encode
from wordkin.text.reading import Reading
from wordkin.training.engine.rounds import shuffled_stretches
from wordkin.training.settings import choose_settings
from wordkin.training.word2vec.plan import make_plan
from wordkin.training.word2vec.sampling import keep_chances, noise_table, noise_weights
from wordkin.training.word2vec.trainer import Word2VecTrainer


def zipf_corpus(seed, line_lengths):
    random = np.random.default_rng(seed)
    return encode([np.minimum(random.zipf(1.3, length), 40) for length in line_lengths], Reading(), 1)


@pytest.mark.parametrize("method", ["skipgram", "cbow", "subword"])
@pytest.mark.parametrize(
    ("options", "span", "rate"),
    [
        ({"dim": 100, "sample": 0}, 101, 0.01),
        ({"dim": 3, "window": 1, "negative": 1, "sample": 0.01}, 7, 0.01),
        ({"dim": 150, "window": 45, "negative": 11, "sample": 0.02}, 70, 0.001),
        ({"dim": 24, "window": 3, "sample": 0.003}, 200, 5.0),  # so fast that every row's steps are shrunk
    ],
)
def test_rounds_match_the_plain_twin(method, options, span, rate):
    corpus = zipf_corpus(span, [1, 2, 90, 1, 1, 5, 130, 33, 3, 40])
    settings = choose_settings(method=method, **options, **{"min_n": 2, "buckets": 60} if method == "subword" else {})
    learn = np.linspace(0.3, 1.5, len(corpus.words)).clip(max=1)
    layout = {"span": span, "chunks": -(-len(corpus.ids) // span), "chunks_in_round": 3}
    trainer = Word2VecTrainer(
        corpus, settings, dataclasses.replace(make_plan(corpus, settings), learn=learn, **layout), 3
    )
    engine, table, (stretch,) = trainer.engine, trainer.table, trainer.stretches(2)
    table[:] = np.random.default_rng(1).normal(0, settings.dim**-0.25, table.shape)
    engine.weights.pace[2 * len(corpus.words)] = 1
    before, expected, rates = table.copy(), table.astype(float), (rate, rate / 2)

    tallies = engine.run(stretch.objective, stretch.order, rates, lambda share: None)
    expected_tallies = twin.run(
        method, expected, engine.weights.pace, stretch.objective, engine.spaces[0], stretch.order, 3, rates
    )

    np.testing.assert_array_equal(tallies[:, 1], expected_tallies[:, 1])
    np.testing.assert_allclose(tallies[:, 0], expected_tallies[:, 0], rtol=2e-3, atol=1e-4)
    error, moved = np.linalg.norm(table - expected, axis=1), np.linalg.norm(expected - before, axis=1)
    assert moved.max() > 0.01
    assert (error <= 0.02 * moved + 1e-5).all()  # gradients travel with eight bits of precision


@pytest.mark.parametrize("method", ["skipgram", "cbow", "subword", "glove"])
def test_any_number_of_threads_gives_the_same_bits(method, shakespeare_text, monkeypatch, tmp_path):
    monkeypatch.setattr("wordkin.training.train.usable_threads", lambda wanted: wanted)  # so that all seven are started
    monkeypatch.setattr("wordkin.training.glove.counting._ROWS_IN_BLOCK", 200)
    for threads in (1, 2, 3, 7):
        wordkin.train(
            [shakespeare_text], method=method, epochs=2, dim=40, threads=threads, output=tmp_path / str(threads)
        )
    assert len({path.read_bytes() for path in tmp_path.iterdir()}) == 1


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
