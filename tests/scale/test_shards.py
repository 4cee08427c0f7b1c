"""One model over shards, without Ray."""

import collections
import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordkin
from wordkin import WordkinError
from wordkin.data import SHAKESPEARE
from wordkin.scratch import Mapped
from wordkin.text.corpus import encode
from wordkin.text.reading import Reading
from wordkin.training.cluster.changes import Changes, add_to, combine, take_back
from wordkin.training.cluster.shards import deal
from wordkin.training.settings import choose_settings
from wordkin.training.word2vec.plan import make_plan
from wordkin.training.word2vec.trainer import Word2VecTrainer

pytestmark = pytest.mark.filterwarnings("ignore::wordkin.WordkinWarning")
QUICK = {"dim": 20, "epochs": 2, "shards": 3}


@pytest.fixture(scope="module")
def text(shakespeare_text):
    return [shakespeare_text[:100_000]]


def changes(rows):
    values = np.array([rows[row] for row in sorted(rows)], np.float32).reshape(len(rows), -1)
    return Changes(np.array(sorted(rows), np.int32), (values.view(np.uint32) >> 16).astype(np.uint16))


def numbers(values):
    return (values.astype(np.uint32) << 16).view(np.float32)


def adaptive_sum(vectors):
    while len(vectors) > 1:
        pairs = itertools.zip_longest(vectors[::2], vectors[1::2])
        vectors = [a if b is None else (1 - a @ b / (2 * a @ a)) * a + (1 - a @ b / (2 * b @ b)) * b for a, b in pairs]
    return vectors[0]


def test_unrelated_changes_add_and_equal_ones_count_once():
    combined = combine(
        [changes({1: [2, 0], 4: [1, 1], 7: [0, 0]}), changes({1: [0, 3], 4: [1, 1], 7: [5, 6], 9: [7, 8]})], 1
    )
    assert combined.rows.tolist() == [1, 4, 7, 9]
    assert numbers(combined.values).tolist() == [[2, 3], [1, 1], [5, 6], [7, 8]]


@given(st.integers(1, 9), st.sampled_from([1, 7, 24, 130]), st.integers(0, 99))
def test_the_rule_equals_its_plain_twin(shards, dim, seed):
    random = np.random.default_rng(seed)
    each = [changes({row: random.normal(1, 1, dim) for row in random.choice(8, 5)}) for _ in range(shards)]
    combined = combine(each, 1)
    assert combined.rows.tolist() == sorted({row for shard in each for row in shard.rows.tolist()})
    for row, values in zip(*combined, strict=True):
        own = [numbers(shard.values[shard.rows == row][0]).astype(float) for shard in each if row in shard.rows]
        np.testing.assert_allclose(numbers(values), adaptive_sum(own), rtol=2**-8, atol=1e-4)


def test_just_the_touched_rows_are_reported_and_put_back(text):
    corpus, settings = encode(text, Reading(), 2), choose_settings(dim=20)
    trainer = Word2VecTrainer(corpus, settings, make_plan(corpus, settings), 2)
    table, stretch = trainer.engine.weights.trained_rows(), next(trainer.stretches(0))
    trainer.engine.run(stretch.objective, stretch.order, stretch.rates, lambda _: None)
    trainer.engine.take_touched()
    before = table.copy()
    trainer.engine.run(stretch.objective, stretch.order[:4], stretch.rates, lambda _: None)
    after, moved = table.copy(), take_back(table, before, trainer.engine.take_touched(), 20, 1)
    assert 0 < len(moved.rows) < len(table) / 4
    assert np.array_equal(table, before)
    add_to(table, moved, 1)
    assert (np.abs(table - after) <= np.abs(after - before) / 256 + 1e-6).all()


@pytest.mark.parametrize("shards", [2, 7])
@pytest.mark.parametrize("line", [50, 50_000])
def test_every_token_is_dealt_once_and_evenly(shards, line):
    whole = np.arange(1, 50_001, dtype=np.int32)
    whole[line - 1 :: line] = -1
    dealt = [np.concatenate(list(deal(Mapped(whole), i, shards))) for i in range(shards)]
    assert sorted(word for ids in dealt for word in ids[ids >= 0].tolist()) == whole[whole >= 0].tolist()
    assert max(map(len, dealt)) < 1.1 * min(map(len, dealt))
    assert all(ids[-1] < 0 and ids.max() > 45_000 for ids in dealt)
    if line == 50:  # no line is cut
        assert sum(np.count_nonzero((ids[:-1] >= 0) & (ids[1:] < 0)) for ids in dealt) == 1000


def test_shards_learn_what_one_machine_does(shakespeare):
    sharded = wordkin.train(SHAKESPEARE, unit="paragraph", epochs=15, shards=4)
    assert sharded.origin.settings["shards"] == 4
    assert sharded.origin.losses[-1] == pytest.approx(shakespeare.origin.losses[-1], rel=0.02)
    asked = shakespeare.words[:300]
    shared = [
        len({hit.word for hit in ours} & {hit.word for hit in theirs})
        for ours, theirs in zip(sharded.nearest_many(asked), shakespeare.nearest_many(asked), strict=True)
    ]
    assert np.mean(shared) > 4


@pytest.mark.parametrize("method", ["skipgram", "cbow", "subword"])
def test_only_the_shard_count_decides_the_bits(text, method):
    one, two = (wordkin.train(text, method=method, threads=threads, **QUICK).vectors for threads in (1, 2))
    assert np.array_equal(one, two)
    assert not np.array_equal(one, wordkin.train(text, method=method, **QUICK | {"shards": 2}).vectors)


def test_a_stopped_run_goes_on_to_the_same_bits(text, tmp_path):
    reports, options = collections.Counter(), QUICK | {"output": tmp_path / "a.wordkin", "holdout": text}

    def stop(progress):
        reports[progress.stage] += 1
        if reports["training"] == 7:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        wordkin.train(text, checkpoint_every=0, progress=stop, **options)
    with pytest.raises(WordkinError, match="--shards was 3, and is 2"):
        wordkin.train(text, **options | {"shards": 2})
    with pytest.warns(wordkin.WordkinWarning, match="Going on from"):
        resumed = wordkin.train(text, **options)
    straight = wordkin.train(text, holdout=text, **QUICK)
    assert np.array_equal(resumed.vectors, straight.vectors)
    assert resumed.origin == straight.origin
    assert "shards" not in wordkin.train(text, from_model=resumed, epochs=1).origin.settings


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"shards": 0}, "from 1 to 256"),
        ({"shards": 2.5}, "whole number"),
        ({"shards": 200}, "too small for --shards 200"),
        ({"shards": 2, "method": "glove"}, "no effect with --method glove"),
        ({"cluster": "ray://127.0.0.1:10001"}, "HOST:PORT"),
    ],
)
def test_impossible_choices_are_refused(text, options, message):
    with pytest.raises(WordkinError, match=message):
        wordkin.train(text, **options)
