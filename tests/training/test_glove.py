import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wordkin
from wordkin import WordkinError
from wordkin.progress import silent
from wordkin.text.corpus import encode
from wordkin.text.reading import Reading
from wordkin.training.glove import counting, tiles
from wordkin.training.glove.trainer import GloveTrainer
from wordkin.training.settings import choose_settings

lines = st.lists(st.lists(st.integers(0, 25), max_size=30), max_size=8).map(lambda lines: [*lines, [0, 1, 0, 1]])


def plain_counts(lines, words, window):
    counts = np.zeros((len(words), len(words)))
    for line in lines:
        ids = [words.index(str(token)) for token in line if str(token) in words]
        for (i, first), (j, second) in itertools.combinations(enumerate(ids), 2):
            if j - i <= window:
                counts[first, second] += 1 / (j - i)
                counts[second, first] += 1 / (j - i)
    return counts


@settings(max_examples=60)
@given(lines, st.integers(1, 40), st.integers(1, 2), st.sampled_from([2, 600]))
def test_counts_match_a_plain_loop(lines, window, min_count, rows_in_block):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(counting, "_ROWS_IN_BLOCK", rows_in_block)
        patch.setattr(counting, "_BUFFER", 3)
        counted = wordkin.cooccurrence(lines, window=window, min_count=min_count)
    np.testing.assert_allclose(counted.matrix.toarray(), plain_counts(lines, counted.words, window), rtol=1e-6)


def test_counts_do_not_depend_on_the_memory_budget(shakespeare_text):
    corpus = encode([shakespeare_text], Reading(), 5)
    small, large = (list(counting.count_blocks(corpus, 15, memory, 2, silent)) for memory in (10**6, 10**9))
    assert all(np.array_equal(first, second) for first, second in zip(small, large, strict=True))


@pytest.mark.parametrize("blocks", [2, 4, 10, 128])
def test_a_round_never_has_a_block_twice_and_an_epoch_has_every_tile(blocks):
    rounds = [[frozenset(divmod(chunk, blocks)) for chunk in chunks] for chunks in tiles.tournament(blocks).tolist()]
    assert all(len(frozenset.union(*chunks)) == sum(map(len, chunks)) for chunks in rounds)
    met = [chunk for chunks in rounds for chunk in chunks]
    assert len(met) == len(set(met)) == blocks * (blocks + 1) // 2


@pytest.mark.parametrize("dim", [5, 130])
def test_an_epoch_matches_plain_numpy(dim, monkeypatch):
    monkeypatch.setattr(counting, "_ROWS_IN_BLOCK", 8)
    text = np.minimum(np.random.default_rng(0).zipf(1.3, (20, 30)), 40).tolist()
    corpus, chosen = encode(text, Reading(), 1), choose_settings(method="glove", dim=dim, window=4)
    trainer = GloveTrainer(corpus, chosen, 2, 10**9, silent)
    trainer.table[:] = np.random.default_rng(1).normal(0, dim**-0.5, trainer.table.shape)
    (stretch,) = trainer.stretches(0)
    blocks, block_rows = stretch.objective.blocks, stretch.objective.block_rows
    table, counts = trainer.table.astype(float), plain_counts(text, corpus.words, 4)
    biases, squares, loss = np.zeros(len(table)), np.zeros(len(table)), 0
    for chunk in stretch.order.tolist():
        for a, b in dict.fromkeys([divmod(chunk, blocks), divmod(chunk, blocks)[::-1]]):
            for i, j in itertools.product(range(a, len(counts), blocks), range(b, len(counts), blocks)):
                for word, context in dict.fromkeys([(i, j), (j, i)]) if j <= i and counts[i, j] else ():
                    rows = [n % blocks * block_rows + n // blocks for n in (word, context)]
                    rows[1] += blocks * block_rows
                    error = table[rows[0]] @ table[rows[1]] + biases[rows].sum() - np.log(counts[i, j])
                    pull = min(1, (counts[i, j] / chosen.x_max) ** 0.75) * error
                    loss += pull * error / 2
                    squares[rows] += pull**2
                    steps = chosen.rate * pull / np.sqrt(1 + tiles.SQUARES_COUNT * squares[rows])
                    table[rows] -= steps[:, None] * table[rows[::-1]]
                    biases[rows] -= pull / np.sqrt(1 + squares[rows])

    tallies = trainer.engine.run(stretch.objective, stretch.order, stretch.rates, lambda share: None)
    assert tallies.sum(axis=0).tolist() == [pytest.approx(loss, rel=1e-4), np.count_nonzero(counts)]
    np.testing.assert_allclose(trainer.table, table, atol=1e-4)


def test_the_output_is_words_plus_contexts_and_they_fit_the_counts(shakespeare_text):
    table = wordkin.train([shakespeare_text], method="glove", epochs=40)
    counts = wordkin.cooccurrence([shakespeare_text]).matrix[:30, :30].toarray()
    fitted = (table.vectors - table.contexts)[:30] @ table.contexts[:30].T

    def without_biases(matrix):
        return (matrix - matrix.mean(axis=0) - matrix.mean(axis=1, keepdims=True))[counts > 10]

    assert np.corrcoef(without_biases(fitted), without_biases(np.log(counts + 1)))[0, 1] > 0.9
    assert "richard" in [hit.word for hit in table.nearest("king")]


def test_a_wild_rate_stops_with_the_epoch_and_the_rate():
    with pytest.raises(WordkinError, match=r"diverged in epoch \d+, at rate 10"):
        wordkin.train(["a b c " * 1000], method="glove", rate=10)
    with pytest.raises(WordkinError, match="--rate must be"):
        wordkin.train(["a b c " * 1000], method="glove", rate=1e6)
