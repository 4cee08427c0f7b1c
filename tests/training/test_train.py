"""Training as a caller of the library sees it."""

import itertools
import math
import random

import numpy as np
import pytest

import wordkin
from wordkin import WordkinError, WordkinWarning
from wordkin.data import SHAKESPEARE
from wordkin.text.splitting import Splitter
from wordkin.training.settings import PRESETS

GROUPS = {
    "cat dog fox owl cow pig hen bee ant elk ram bat": "runs sleeps hunts hides wild",
    "rice bread soup cake pie egg ham jam tea milk corn fig": "tastes cooks feeds fresh sweet",
    "paris rome oslo lima cairo delhi tokyo quito bern kyiv riga doha": "grows builds hosts old busy",
    "rain snow fog hail wind frost storm sleet mist sun heat dew": "falls clears comes cold sudden",
}


def toy_corpus(lines=300):
    """Sentences over 69 words, in which four kinds of noun keep different company."""
    chance = random.Random(0)
    for nouns, others in itertools.islice(itertools.cycle(GROUPS.items()), lines):
        first, second = chance.sample(others.split(), 2)
        yield f"the {first} {chance.choice(nouns.split())} {second}"


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@pytest.mark.parametrize("method", ["skipgram", "cbow", "subword"])
@pytest.mark.parametrize("dim", [2, 100])
def test_defaults_sort_a_toy_corpus(method, dim):
    table = wordkin.train(toy_corpus(), method=method, dim=dim, min_count=1)
    assert len(table) == 69
    nouns = unit(np.array([table[word] for group in GROUPS for word in group.split()]))
    cosines, same = nouns @ nouns.T, np.kron(np.eye(4), np.ones((12, 12))) == 1
    assert cosines[same].mean() > cosines[~same].mean() + 0.3
    if dim > 2:
        assert same[np.arange(48), np.argsort(-cosines)[:, 1]].all()
    if dim > 2 and method == "skipgram":
        assert cosines[same].min() > cosines[~same].max()


def test_glove_says_that_a_toy_corpus_is_too_small_for_it():
    with pytest.warns(WordkinWarning, match="too few to fix"):
        wordkin.train(toy_corpus(), method="glove", min_count=1)


def test_defaults_learn_shakespeare():
    table = wordkin.train(SHAKESPEARE)
    vectors = unit(table.vectors)
    assert (vectors[:1000] @ vectors[1000:2000].T).mean() < 0.4
    assert "juliet" in [hit.word for hit in table.nearest("romeo")]
    losses = table.origin.losses
    assert 6 * math.log(2) > losses[0] > losses[len(losses) // 2] > losses[-1]


@pytest.mark.parametrize("method", ["skipgram", "cbow"])
def test_no_worse_than_gensim_at_equal_epochs(method, shakespeare_text):
    """Judged by how near a word's plural or third-person form comes, which even this little text can teach."""
    from gensim.models import Word2Vec

    lines = [Splitter("words").words(line) for line in shakespeare_text.splitlines()]
    ours = wordkin.train(lines, method=method, epochs=10)
    peer = Word2Vec(lines, sg=method == "skipgram", epochs=10, workers=1).wv
    pairs = np.array([(ours.id(word), ours.id(word + "s")) for word in ours.words if word + "s" in ours])

    def median_rank(vectors):
        cosines = unit(vectors)[pairs[:, 0]] @ unit(vectors).T
        return np.median((cosines > cosines[np.arange(len(pairs)), pairs[:, 1], None]).sum(axis=1))

    assert median_rank(ours.vectors) <= median_rank(peer[ours.words])


def test_a_generator_trains_like_a_list():
    lines = [["a", "b"], ["b", "c"]]
    with pytest.warns(WordkinWarning, match="mostly random"):
        once, listed = (wordkin.train(text, epochs=2, min_count=1) for text in (iter(lines), lines))
    assert once.words == listed.words == ("b", "a", "c")
    assert np.array_equal(once.vectors, listed.vectors)


def test_stored_settings_repeat_the_run_and_the_seed_matters():
    table = wordkin.train(toy_corpus(), min_count=1)
    assert np.array_equal(wordkin.train(toy_corpus(), **table.origin.settings).vectors, table.vectors)
    assert not np.array_equal(wordkin.train(toy_corpus(), min_count=1, seed=2).vectors, table.vectors)


def test_progress_reaches_the_total_and_names_each_epoch():
    reports = []
    table = wordkin.train(toy_corpus(), min_count=1, epochs=30, progress=reports.append)
    training = [report for report in reports if report.stage == "training"]
    assert [report.done for report in training] == sorted(report.done for report in training)
    assert training[-1].done == training[-1].total == 30 * 1200
    assert [r.milestone for r in training if r.milestone][-1] == f"epoch 30 of 30: loss {table.origin.losses[-1]:.4f}"


@pytest.mark.filterwarnings("ignore::wordkin.WordkinWarning")
@pytest.mark.parametrize("method", ["skipgram", "cbow"])
@pytest.mark.parametrize(
    "options",
    [
        {"rate": 10},
        {"rate": 1, "negative": 200},
        {"dim": 1},
        {"dim": 1000, "negative": 15},
        {"window": 10**9},
        {"negative_exponent": -2},
        {"negative_exponent": 2, "sample": 0},
        {"rate": 0.0001},
    ],
    ids=str,
)
def test_extreme_settings_learn_or_say_why_not(method, options):
    try:
        table = wordkin.train(toy_corpus(), method=method, min_count=1, epochs=20, **options)
    except WordkinError as error:
        assert "rate" in options
        assert "--rate" in str(error)
    else:
        assert np.isfinite(table.vectors).all()
        assert table.origin.losses[-1] < (1 + options.get("negative", 5)) * math.log(2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"negative": 0}, "--negative must be"),
        ({"epochs": 0}, "--epochs must be"),
        ({"dim": 10**9}, "--dim must be"),
        ({"dim": 2.5}, "--dim must be a whole number"),
        ({"rate": math.nan}, "--rate must be"),
        ({"rate": 1e6}, "--rate must be"),
        ({"sample": -1}, "--sample must be"),
        ({"sample": 1e-15}, "too few"),
        ({"method": "svd"}, "--method must be"),
        ({"threads": 0}, "--threads must be"),
        ({"encoding": "klingon"}, "--encoding klingon"),
        ({"unit": "page"}, "--unit must be"),
        ({"vector_size": 5}, "no option called vector_size.*dim"),
        ({"x_max": 5}, "--x-max has no effect with --method skipgram"),
        ({"method": "glove", "negative": 5}, "--negative has no effect"),
        ({"method": "glove", "memory": "lots"}, "--memory is a number"),
        ({"method": "glove", "memory": "10MB"}, "needs --memory 0.5"),
        ({"method": "subword", "min_n": 7}, "above --max-n"),
        ({"phrase_threshold": 3}, "without --phrases"),
        ({"preset": "best", "method": "glove"}, "is tuned for"),
        ({"resume": True}, "output=PATH"),
        ({"min_count": 1000}, "Lower --min-count"),
    ],
    ids=str,
)
def test_absurd_settings_are_refused(options, message):
    with pytest.raises(WordkinError, match=message):
        wordkin.train(toy_corpus(), **options)


def test_the_output_never_replaces_an_input(tmp_path):
    path, text = tmp_path / "toy.txt", "\n".join(toy_corpus())
    path.write_text(text)
    for corpus, holdout in ((path, None), ([str(path)], None), (tmp_path, None), (toy_corpus(), path)):
        with pytest.raises(WordkinError, match="also an input"):
            wordkin.train(corpus, holdout=holdout, output=path)
    assert path.read_text() == text


def test_what_is_given_overrides_the_preset():
    settings = wordkin.train(toy_corpus(), min_count=1, preset="best", dim=20, sample=0).origin.settings
    assert settings.items() >= (PRESETS["best"] | {"dim": 20, "sample": 0}).items()


@pytest.mark.parametrize("method", ["skipgram", "glove"])
def test_lines_of_one_word_are_an_error_not_random_vectors(method):
    with pytest.raises(WordkinError, match="indows stay within a line"):
        wordkin.train(["cat", "dog"] * 50, method=method)


def test_a_table_too_large_for_the_machine_is_refused_before_it_is_made(monkeypatch):
    monkeypatch.setattr("os.sysconf", lambda name: 1000, raising=False)
    with pytest.raises(WordkinError, match="GB of memory"):
        wordkin.train(toy_corpus(), min_count=1, dim=5000)
