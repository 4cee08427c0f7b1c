"""The map's promises, against scikit-learn, SciPy and plain NumPy."""

import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from scipy.stats import spearmanr

import wordkin
from wordkin.measure.maps import fitting
from wordkin.measure.maps.drawing import measured
from wordkin.measure.maps.making import growing_map
from wordkin.measure.maps.neighbours import nearest_others
from wordkin.measure.maps.sketch import sketch


def clustered(words, groups=8, dim=24, seed=0):
    """Word i belongs to group i % groups."""
    random = np.random.default_rng(seed)
    vectors = random.normal(size=(groups, dim))[np.arange(words) % groups] + 0.3 * random.normal(size=(words, dim))
    return wordkin.Table([f"w{number}" for number in range(words)], vectors)


def nearest(distances, k):
    np.fill_diagonal(distances, np.inf)
    return np.argsort(distances, axis=1, kind="stable")[:, :k]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDKIN_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_later_stages_move_no_point_and_keep_groups_together(monkeypatch):
    monkeypatch.setattr(fitting, "STAGES", (20, 100))
    monkeypatch.setattr(fitting, "_GRID_FROM", 400)
    monkeypatch.setattr(fitting, "_GUESS_FROM", 400)
    stages = [made for made, _ in growing_map(clustered(500))]
    assert [len(made) for made in stages] == [20, 100, 500]
    for made in stages[:-1]:
        assert np.array_equal(made.points, stages[-1].points[: len(made)])
    closest = nearest(cdist(stages[-1].points, stages[-1].points), 1)[:, 0]
    assert np.mean(closest % 8 == np.arange(500) % 8) > 0.98


def test_distortion_is_what_plain_arithmetic_gives():
    table = clustered(150)
    made = wordkin.word_map(table)
    true = nearest(cdist(table.vectors, table.vectors, "cosine"), 10)
    close = nearest(cdist(made.points, made.points), 10)
    kept = [len(set(first) & set(second)) for first, second in zip(true, close, strict=True)]
    assert made.kept.tolist() == kept
    assert made.distortion.kept == pytest.approx(np.mean(kept) / 10)
    assert made.distortion.chance == 10 / 149
    correlation = spearmanr(pdist(table.vectors, "cosine"), pdist(made.points))[0]
    assert made.distortion.correlation == pytest.approx(correlation, abs=1e-4)
    placement = made.place("w7")
    assert (placement.fitted, placement.kept, [placement.x, placement.y]) == (True, kept[7], made.points[7].tolist())
    assert [(link.word, link.score) for link in placement.neighbours] == [
        (h.word, h.score) for h in table.nearest("w7")
    ]


def test_real_words_keep_far_more_neighbours_than_under_pca(shakespeare):
    from sklearn.decomposition import PCA
    from sklearn.manifold import trustworthiness

    vectors, made = shakespeare.vectors[:900], wordkin.word_map(shakespeare, 900)
    flat = PCA(2, random_state=0).fit_transform(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
    ours, theirs = (trustworthiness(vectors, points, metric="cosine") for points in (made.points, flat))
    assert ours > theirs + 0.1


def test_the_first_stage_is_as_faithful_as_opentsne(shakespeare):
    vectors = shakespeare.vectors[:300]
    true, start = nearest_others(vectors, 20), np.random.default_rng(0).normal(scale=1e-4, size=(300, 2))
    ours = measured(vectors, sketch(start, true, ((40, 4), (80, 1))), true)
    assert ours.kept.mean() > 0.9 * wordkin.word_map(shakespeare, 300).distortion.kept


def test_a_place_depends_on_nothing_else_that_was_asked(shakespeare):
    made = wordkin.word_map(shakespeare, 50)
    before = made.points.copy()
    alone = made.place("Horse")
    assert not alone.fitted
    assert made.place_many(["sword", "horse"])[1] == made.place_many(["horse", "crown", "the"])[0] == alone
    assert np.array_equal(made.points, before)
    assert [link.word for link in alone.neighbours] == [hit.word for hit in shakespeare.nearest("horse", within=50)]
    close = np.argsort(cdist([[alone.x, alone.y]], made.points)[0])[:10]
    assert [link.kept for link in alone.neighbours] == [made.words.index(n.word) in close for n in alone.neighbours]


def test_further_words_land_in_their_own_group():
    made = wordkin.word_map(clustered(200), 120)
    placed = [(each.x, each.y) for each in made.place_many(f"w{number}" for number in range(120, 200))]
    assert np.array_equal(cdist(placed, made.points).argmin(axis=1) % 8, np.arange(120, 200) % 8)


def test_a_word_of_two_senses_lands_in_one_and_not_between():
    table = clustered(120, groups=2)
    both = table.vectors[0::2].mean(axis=0) + table.vectors[1::2].mean(axis=0)
    made = wordkin.word_map(wordkin.Table([*table.words, "bank"], [*table.vectors, both]), 120)
    bank = made.place("bank")
    widest_gap = np.sort(cdist(made.points, made.points))[:, 3].max()
    assert cdist([[bank.x, bank.y]], made.points).min() < widest_gap


def test_an_unseen_word_is_composed(shakespeare_text):
    table = wordkin.train(shakespeare_text[:200_000].splitlines(), method="subword", dim=16, epochs=2)
    placement = wordkin.word_map(table, 100).place("lordshipness")
    assert placement.composed[0].ngrams > 0
    assert placement.neighbours[0].word == table.nearest("lordshipness", within=100)[0].word
    with pytest.raises(wordkin.UnknownWordError, match="w1"):
        wordkin.word_map(clustered(12)).place("w1x")


@pytest.mark.parametrize("words", [1, 2, 3, 9])
@pytest.mark.parametrize("dim", [1, 5])
def test_a_few_words_get_a_pca_and_a_note(words, dim, tmp_path):
    table = clustered(words + 1, dim=dim)
    with pytest.warns(wordkin.WordkinWarning, match="is a PCA"):
        made = wordkin.word_map(table, words)
    further = made.place(f"w{words}")
    assert made.points.shape == (words, 2)
    assert np.isfinite([*made.points.ravel(), further.x, further.y]).all()
    assert "by PCA" in repr(made)
    if (words, dim) == (3, 5):  # three points lie in a plane, so nothing is lost
        ratios = pdist(made.points) / np.sqrt(pdist(table.vectors[:3], "cosine"))
        assert ratios == pytest.approx(ratios[0], rel=1e-3)
    for kind in ("html", "csv", "json", *["svg"] * (words + dim in (2, 8))):
        made.save(tmp_path / f"map.{kind}", [f"w{words}"])
        assert f"w{words}" in (tmp_path / f"map.{kind}").read_text("utf-8")


def test_rows_of_zeros_are_left_off_with_a_note():
    table = clustered(20)
    table = wordkin.Table(["pad", *table.words], [np.zeros(24), *table.vectors])
    with pytest.warns(wordkin.WordkinWarning, match="1 word with a vector of zeros: 'pad'"):
        made = wordkin.word_map(table)
    assert made.words == table.words[1:]
    assert made.place("w3").neighbours[0].word == table.nearest("w3")[0].word
    with pytest.raises(wordkin.WordkinError, match="'pad' is zero"):
        made.place("pad")
    with pytest.raises(wordkin.WordkinError, match="nothing to map"):
        wordkin.word_map(table, 1)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    "vectors", [np.ones((40, 3)), np.eye(10), np.eye(12) * 1e38, np.repeat(np.eye(3) * 1e-40, 30, axis=0)]
)
def test_degenerate_tables_get_finite_places(vectors, caplog):
    made = wordkin.word_map(wordkin.Table([f"w{number}" for number in range(len(vectors))], vectors))
    assert np.isfinite(made.points).all()
    assert all(word not in [link.word for link in made.place(word).neighbours] for word in made.words)
    assert caplog.text == ""


def test_frequent_words_come_first_and_a_list_has_no_order():
    table = clustered(30)
    counted = wordkin.Table(table.words, table.vectors, counts=range(30))
    assert wordkin.word_map(counted, 12).words == table.words[:17:-1]
    with pytest.warns(wordkin.WordkinWarning, match="'none'"):
        backwards = wordkin.word_map(table, [*table.words[19:4:-1], "none"])
    assert backwards.words == table.words[5:20]
    assert np.array_equal(backwards.points, wordkin.word_map(table, table.words[5:20]).points)


def test_the_same_table_gives_the_same_map_in_another_process(tmp_path, monkeypatch):
    table = clustered(760)
    table.save(tmp_path / "table.wordkin")
    here = wordkin.word_map(table)
    for name, value in [("WORDKIN_CACHE", str(tmp_path / "other")), ("OMP_NUM_THREADS", "1")]:
        monkeypatch.setenv(name, value)
    program = """if True:
        import sys, numpy, wordkin.measure.maps.making as making
        stages = making.growing_map(making.load("table.wordkin"))
        assert len(next(stages)[0]) == 250 and "sklearn" not in sys.modules  # the first picture never waits for it
        numpy.save("points", next(stages)[0].points)
    """
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    assert np.array_equal(here.points, np.load(tmp_path / "points.npy"))


def test_the_cache_is_used_and_its_damage_does_no_harm(cache):
    table, reports = clustered(40), []
    first = wordkin.word_map(table)
    assert wordkin.word_map(table, progress=reports.append).summary(["w1"]) == first.summary(["w1"])
    assert reports == []
    [file] = (cache / "maps").iterdir()
    whole = file.read_bytes()
    for damaged in (b"", whole[:900], whole[:400] + b"\x01\x02" + whole[402:]):
        file.write_bytes(damaged)
        assert np.array_equal(wordkin.word_map(table).points, first.points)
    for other in (wordkin.word_map(table, seed=2), wordkin.word_map(clustered(40, seed=1))):
        assert not np.array_equal(other.points, first.points)


def test_a_map_does_without_a_cache_that_cannot_be_written(cache):
    cache.write_text("a file, not a folder")
    with pytest.warns(wordkin.WordkinWarning, match="not kept for next time"):
        assert len(wordkin.word_map(clustered(12))) == 12


@pytest.mark.parametrize("options", [{"words": 0}, {"words": 2.5}, {"words": []}, {"seed": -1}, {"seed": "1"}])
def test_bad_settings_are_refused(options):
    with pytest.raises(wordkin.WordkinError):
        wordkin.word_map(clustered(12), **options)
