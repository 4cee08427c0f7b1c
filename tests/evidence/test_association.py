"""Axes and the association test, against worked examples and SciPy."""

import csv
import json
import math

import numpy as np
import pytest
from click.testing import CliRunner
from scipy import stats

import wordkin
from wordkin.cli.menu import app

pytestmark = pytest.mark.filterwarnings("ignore::wordkin.WordkinWarning")

# With a = (1, 0) and b = (0, 1), a unit vector's score is its first number minus its second.
WORKED = wordkin.Table(
    ["a", "b", "x1", "x2", "y1", "y2", "a2", "zero"], [[2, 0], [0, 5], [1, 0], [4, 3], [3, 4], [0, 1], [3, 0], [0, 0]]
)
WORDS = [f"w{number}" for number in range(60)]
RANDOM = wordkin.Table(WORDS, np.random.default_rng(0).normal(size=(60, 8)))


@pytest.fixture(scope="module")
def with_runs():
    """Only one document has a yak, so some runs lack it."""
    draw = np.random.default_rng(0)
    documents = [" ".join(draw.choice(WORDS[:20], 200)) for _ in range(20)]
    return wordkin.train([*documents, "yak w1 " * 20], dim=8, epochs=2, runs=6, seed=2, threads=1)


def cosines(table, word, others):
    return [table.cosine(word, other) for other in others if other in table]


def association(table, word, a, b):
    return np.mean(cosines(table, word, a)) - np.mean(cosines(table, word, b))


def prediction_interval(values):
    reach = stats.t.ppf(0.95, len(values) - 1) * np.std(values, ddof=1) * math.sqrt(1 + 1 / len(values))
    return pytest.approx((np.mean(values) - reach, np.mean(values) + reach), abs=1e-4)


def test_weat_by_hand():
    """Scores 1, 0.2 against -0.2, -1. Their variance is 2.08 / 3, and no other division of the 6 does as well."""
    result = wordkin.weat(WORKED, "x1,x2", "y1,y2", "a,a2", "b")
    assert [one.score for one in result.x_scores + result.y_scores] == pytest.approx([1, 0.2, -0.2, -1])
    assert (result.effect_size, result.statistic) == pytest.approx((1.2 / math.sqrt(2.08 / 3), 2.4))
    assert (result.p_value, result.permutations, result.exact) == (1 / 6, 6, True)
    assert "No p-value can be under 0.17" in str(result)
    assert wordkin.weat(WORKED, "y1,y2", "x1,x2", "a", "b").p_value == 1


@pytest.mark.parametrize(("first", "second", "exact"), [(6, 6, True), (3, 9, True), (8, 2, True), (16, 13, False)])
def test_weat_agrees_with_scipy(first, second, exact):
    x, y, a, b = WORDS[:first], WORDS[20 : 20 + second], WORDS[40:47], WORDS[50:55]
    scores = [[association(RANDOM, word, a, b) for word in words] for words in (x, y)]
    expected = stats.permutation_test(
        scores, lambda x, y, axis: x.sum(axis) - y.sum(axis), alternative="greater", n_resamples=20_000, random_state=1
    )
    result = wordkin.weat(RANDOM, x, y, a, b, permutations=20_000)
    assert result.exact == exact
    assert result.statistic == pytest.approx(expected.statistic, abs=1e-5)
    assert result.p_value == pytest.approx(expected.pvalue, abs=1e-12 if exact else 0.015)
    assert result == wordkin.weat(RANDOM, x, y, a, b, permutations=20_000)


def test_a_sampled_p_value_is_never_zero():
    ranked = sorted(WORDS[2:], key=lambda word: -association(RANDOM, word, ["w0"], ["w1"]))
    assert wordkin.weat(RANDOM, ranked[:20], ranked[-20:], "w0", "w1", permutations=99).p_value == 1 / 100


def test_axis_by_hand():
    result = wordkin.axis(WORKED, "y1 x1 x2 a", positive="a", negative="b")
    assert [one.word for one in result.words] == ["x1", "a", "x2", "y1"]
    assert [one.score * math.sqrt(2) for one in result.words] == pytest.approx([1, 1, 0.2, -0.2])
    assert "pulls them to its end: a." in str(result)


def test_an_axis_finds_its_own_ends():
    everything = wordkin.axis(RANDOM, WORDS[3:], positive="w0,w1", negative="w2").words
    assert wordkin.axis(RANDOM, positive="w0,w1", negative="w2", k=3).words == everything[:3] + everything[-3:]


def test_missing_words_are_reported_everywhere(tmp_path):
    with pytest.warns(wordkin.WordkinWarning, match="left out"):
        results = (
            wordkin.weat(WORKED, "x1,x2,gone", "y1,y2", "a,zero", "b,lost"),
            wordkin.axis(WORKED, "x1,gone", positive="a,zero", negative="b,lost"),
        )
    for result in results:
        result.save_csv(tmp_path / "r.csv")
        rows = csv.DictReader((tmp_path / "r.csv").read_text("utf-8-sig").splitlines())
        assert [row["word"] for row in rows if row["missing"] == "1"] == ["gone", "zero", "lost"]
        for shown in (str(result), result.to_json(), result.methods):
            assert all(word in shown for word in ("gone", "zero", "lost"))


def test_runs_give_intervals_and_count_those_that_lack_a_word(with_runs):
    x, y, a, b = ["w0", "w1", "yak"], ["w2", "w3", "w4"], ["w5", "w6"], ["w7", "w8"]
    lacking = sum("yak" not in run for run in with_runs.runs)
    assert 0 < lacking < 5

    def effect(run):
        xs, ys = ([association(run, word, a, b) for word in words if word in run] for words in (x, y))
        return (np.mean(xs) - np.mean(ys)) / np.std(xs + ys, ddof=1)

    test = wordkin.weat(with_runs, x, y, a, b)
    assert test.effect_size == pytest.approx(effect(with_runs), abs=1e-3)
    assert (test.spread.mean, test.x.lacking) == (
        pytest.approx(np.mean([effect(run) for run in with_runs.runs]), abs=1e-3),
        {"yak": lacking},
    )
    assert "bootstrap samples of the 21 documents" in test.methods

    [yak] = wordkin.axis(with_runs, "yak", positive="w5", negative="w7").words
    scores = [run.cosine("yak", "w5 - w7") for run in with_runs.runs if "yak" in run]
    assert (yak.spread.lacking, yak.count) == (lacking, 20)
    assert (yak.spread.low, yak.spread.high) == prediction_interval(scores)


@pytest.mark.parametrize(
    ("lists", "message"),
    [
        ("x1,x2 x2,y1 a b", "Both target lists have 'x2'"),
        ("x1 y1 a,b b", "Both attribute lists"),
        ("x1 y1 nothing b", "Attribute list A has no word"),
        ("x1 y1 a a2", "same score"),
        ("x1 y1 a lost.txt", "Cannot read lost.txt"),
    ],
)
def test_refusals(lists, message):
    with pytest.raises(wordkin.WordkinError, match=message):
        wordkin.weat(WORKED, *lists.split())


def test_poles_must_differ():
    with pytest.raises(wordkin.WordkinError, match="no axis"):
        wordkin.axis(WORKED, "x1", positive="a", negative="a2")


@pytest.mark.parametrize(
    "arguments", ["axis m.wordkin W0 w1 gone --negative w2,w3 --positive", "weat m.wordkin W0,gone w1 w2"]
)
def test_commands(arguments, with_runs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with_runs.save("m.wordkin")
    (tmp_path / "pole.txt").write_text("w4\nw5\n")
    command = [*arguments.split(), "pole.txt"]
    answer = json.loads(CliRunner().invoke(app, [*command, "--json", "--html", "r.html"]).stdout)
    assert answer["missing"] == ["gone"]
    page = (tmp_path / "r.html").read_text("utf-8")
    assert all(part in page for part in ("<svg", "90% interval", "gone", "seed 2", with_runs.origin.corpus.digest))
    assert "also an input" in str(CliRunner().invoke(app, [*command, "--csv", "pole.txt"]).exception)


def test_a_query_becomes_a_report(with_runs):
    near = with_runs.nearest("w1", 3)
    report = wordkin.report(with_runs, near)
    assert [(row["word"], row["low"]) for row in report.outcomes()] == [(hit.word, hit.spread.low) for hit in near]
    assert f">{near[0].in_top_ten}/6<" in report.figure().svg()
    answers = with_runs.analogy("w1 - w2 + w3"), with_runs.nearest_many(["w1", "w2"]), with_runs.similarity("w1", "w2")
    for answer in answers:
        assert "from 6 runs" in wordkin.report(with_runs, answer).figure().caption
    assert "runs" not in wordkin.report(RANDOM, RANDOM.nearest("w1")).figure().caption


@pytest.mark.parametrize("query", ["near w1 --within 15", "near w1 w2", "analogy w1 - w2 + w3", "cosine w1 w2"])
def test_queries_write_reports(query, with_runs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with_runs.save("m.wordkin")
    name, *rest = query.split()
    command = [name, "m.wordkin", *rest, "--json"]
    saved = CliRunner().invoke(app, [*command, "--csv", "q.csv", "--html", "q.html"])
    assert saved.stdout == CliRunner().invoke(app, command).stdout
    rows = list(csv.DictReader((tmp_path / "q.csv").read_text("utf-8-sig").splitlines()))
    assert all(f'"low": {row["low"]}, "high": {row["high"]}' in saved.stdout for row in rows)
    assert rows
    page = (tmp_path / "q.html").read_text("utf-8")
    assert all(part in page for part in ("<svg", "bootstrap samples", with_runs.origin.corpus.digest))
    assert ("limited to the 15 most frequent" in page) == ("--within" in query)
    assert "also an input" in str(CliRunner().invoke(app, [*command, "--csv", "m.wordkin"]).exception)
