"""A few rounds of an engine beside its plain twin."""

import dataclasses

import numpy as np
import twin

from wordkin.text.corpus import encode
from wordkin.text.reading import Reading
from wordkin.training.settings import choose_settings
from wordkin.training.word2vec.plan import make_plan
from wordkin.training.word2vec.trainer import Word2VecTrainer

CASES = [
    ({"dim": 100, "sample": 0}, 101, 0.01),
    ({"dim": 3, "window": 1, "negative": 1, "sample": 0.01}, 7, 0.01),
    ({"dim": 150, "window": 45, "negative": 11, "sample": 0.02}, 70, 0.001),
    ({"dim": 24, "window": 3, "sample": 0.003}, 200, 5.0),  # so fast that every row's steps are shrunk
]


def assert_matches_twin(span, rate, tolerance, **options):
    random, settings = np.random.default_rng(span), choose_settings(**options)
    lines = [np.minimum(random.zipf(1.3, length), 40) for length in [1, 2, 90, 1, 1, 5, 130, 33, 3, 40]]
    corpus = encode(lines, Reading(), 1)
    learn = np.linspace(0.3, 1.5, len(corpus.words)).clip(max=1)
    layout = {"span": span, "chunks": -(-len(corpus.ids) // span), "chunks_in_round": 3}
    plan = dataclasses.replace(make_plan(corpus, settings), learn=learn, **layout)
    trainer = Word2VecTrainer(corpus, settings, plan, 3)
    (stretch,), pace, space = trainer.stretches(2), trainer.engine.weights.pace, trainer.on_threads.spaces[0]
    trainer.table[:] = np.random.default_rng(1).normal(0, settings.dim**-0.25, trainer.table.shape)
    pace[2 * len(corpus.words)] = 1
    before, expected, rates = trainer.table.copy(), trainer.table.astype(float), (rate, rate / 2)

    tallies = trainer.engine.run(stretch.objective, stretch.order, rates, lambda share: None)
    expected_tallies = twin.run(
        settings.method, expected, pace, stretch.objective, space, stretch.order, 3, rates, settings.device != "cpu"
    )

    np.testing.assert_array_equal(tallies[:, 1], expected_tallies[:, 1])
    np.testing.assert_allclose(tallies[:, 0], expected_tallies[:, 0], rtol=2e-3, atol=1e-4)
    error, moved = np.linalg.norm(trainer.table - expected, axis=1), np.linalg.norm(expected - before, axis=1)
    assert moved.max() > 0.01
    assert (error <= tolerance * moved + 1e-5).all()
