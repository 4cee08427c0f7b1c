"""Replicas, and the error bars that answers get from them."""

import json

import numpy as np
import pytest
from click.testing import CliRunner
from scipy import stats
from support import DATA

import wordkin
from wordkin import WordkinError, WordkinWarning
from wordkin.cli.menu import app
from wordkin.data import SHAKESPEARE
from wordkin.table.uncertainty import student, summarise

pytestmark = pytest.mark.filterwarnings("ignore::wordkin.WordkinWarning")
SMALL = {"dim": 8, "min_count": 2, "epochs": 10}


@pytest.fixture(scope="module")
def many_runs():
    return wordkin.train(SHAKESPEARE, unit="paragraph", dim=24, epochs=4, runs=16)


@pytest.fixture(scope="module")
def speeches(shakespeare_text):
    return [speech.replace("\n", " ") for speech in shakespeare_text[:60_000].split("\n\n")]


def cosine(table, first, second):
    a, b = table[first].astype(float), table[second].astype(float)
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


def prediction_interval(values):
    scale = np.std(values, ddof=1) * np.sqrt(1 + 1 / len(values))
    return np.clip(stats.t.interval(0.9, len(values) - 1, np.mean(values), scale), -1, 1)


@pytest.mark.parametrize("freedom", [1, 2, 3, 9, 40, 999, 10**6])
@pytest.mark.parametrize("level", [0.9, 0.95])
def test_student_agrees_with_scipy(freedom, level):
    assert student(freedom, level) == pytest.approx(stats.t.ppf((1 + level) / 2, freedom), rel=1e-4)


def test_neighbours_carry_what_each_run_says(many_runs):
    for hit in many_runs.nearest("Romeo", k=12, within=2000):
        having = [run for run in many_runs.runs if hit.word in run]
        values = [cosine(run, "romeo", hit.word) for run in having]
        assert (hit.spread.low, hit.spread.high) == pytest.approx(prediction_interval(values), abs=1e-5)
        assert (hit.spread.runs, hit.spread.lacking) == (16, 16 - len(having))
        tops = [[other.word for other in run.nearest("romeo", within=many_runs.words[:2000])] for run in having]
        assert hit.in_top_ten == sum(hit.word in top for top in tops)


def test_arithmetic_counts_each_rule_apart(many_runs):
    answer, theirs = many_runs.analogy("king - man + woman"), [r.analogy("king - man + woman") for r in many_runs.runs]
    for rule in ("excluded", "allowed"):
        for hit in getattr(answer, rule):
            assert hit.in_top_ten == sum(hit.word in [h.word for h in getattr(one, rule)] for one in theirs)
    assert "90% interval" in str(answer)
    assert list(answer.to_frame())[-3:] == ["runs", "lacking", "in_top_ten"]


def test_runs_that_lack_a_word_are_counted(many_runs):
    word = max(many_runs.words[-300:], key=lambda word: sum(word not in run for run in many_runs.runs))
    lacking = sum(word not in run for run in many_runs.runs)
    answer = many_runs.similarity(word, "king")
    assert answer.spread.lacking == lacking > 0
    assert f"{lacking} of them had no vector" in str(answer)
    assert all(hit.spread.lacking >= lacking for hit in many_runs.nearest(word))
    assert many_runs.spread(lambda run: run.cosine(word, "king")).mean == answer.spread.mean
    assert many_runs.odd_one_out([word, "king", "queen"]).votes.lacking == lacking


def test_a_bare_vector_has_no_interval(many_runs):
    by_word, by_vector = many_runs.nearest_many(["king", many_runs["king"]], k=1)
    assert (hasattr(by_word[0], "spread"), hasattr(by_vector[0], "spread")) == (True, False)


@pytest.mark.parametrize(("least", "most"), [(5, 12), (100, 10**6)])
def test_intervals_from_ten_runs_hold_further_runs(many_runs, least, most):
    words = [word for word, count in zip(many_runs.words, many_runs.counts, strict=True) if least <= count <= most]
    pairs = np.random.default_rng(0).choice(words, (400, 2)).tolist()
    values = np.array([[cosine(r, a, b) if a in r and b in r else np.nan for a, b in pairs] for r in many_runs.runs])
    held = []
    for first in range(0, 16, 2):  # runs move all their cosines together, so every run takes a turn outside
        order = np.roll(values, first, axis=0)
        for spread, others in zip(summarise(order[:10]), order[10:].T, strict=True):
            held += [spread.low <= value <= spread.high for value in others if not np.isnan(value)]
    assert 0.85 <= np.mean(held) <= 0.95


def test_info_shows_that_rare_words_are_less_steady(many_runs):
    info = many_runs.info()
    bands = info.resampling.stability
    assert sum(band.words for band in bands) == len(many_runs)
    assert bands[0].kept < bands[-1].kept
    assert bands[0].lacking > bands[-1].lacking == 0
    assert "each the text between blank lines" in str(info)
    assert "this corpus says little about them" in str(info)


def test_audit_and_score_carry_the_runs(many_runs):
    questions = [("he", "she", "his", "her"), ("i", "my", "thou", "thy"), ("he", "him", "they", "them")] * 2
    table = many_runs.subset(400)
    audit = wordkin.audit(table, questions)
    each = [wordkin.audit(run, questions).accuracy.constrained for run in table.runs]
    assert audit.runs.methods["add"].mean == pytest.approx(np.mean(each))
    assert "Over 16 runs" in str(audit)
    score, each = wordkin.score(many_runs), [wordkin.score(run).spearman for run in many_runs.runs]
    assert (score.spread.low, score.spread.high) == pytest.approx(prediction_interval(each), abs=1e-4)
    assert "Over 16 runs" in str(score)


def test_runs_change_nothing_else_and_threads_change_nothing(speeches, tmp_path):
    for threads in (1, 2):
        table = wordkin.train(speeches, runs=3, threads=threads, output=tmp_path / f"{threads}.wordkin", **SMALL)
    assert (tmp_path / "1.wordkin").read_bytes() == (tmp_path / "2.wordkin").read_bytes()
    assert np.array_equal(table.vectors, wordkin.train(speeches, **SMALL).vectors)
    assert not np.array_equal(table.runs[0].counts[:20], table.runs[1].counts[:20])
    assert wordkin.train(speeches, **table.origin.settings).nearest("the") == table.nearest("the")

    loaded = wordkin.load(tmp_path / "1.wordkin")
    assert (loaded.nearest("the"), loaded.info()) == (table.nearest("the"), table.info())
    assert wordkin.load(tmp_path / "1.wordkin", limit=50).nearest("the") == table.nearest("the", within=50)
    assert table.subset(["you", "the"]).similarity("the", "you") == table.similarity("the", "you")
    with pytest.warns(WordkinWarning, match="no place for the runs"):
        table.save(tmp_path / "plain.txt")


@pytest.mark.parametrize("options", [{"method": "glove"}, {"method": "subword"}, {"phrases": True}])
def test_every_method_has_runs(speeches, options):
    table = wordkin.train(speeches, runs=2, **SMALL, **options)
    spread = table.similarity("good", "people").spread
    assert spread.mean == pytest.approx(np.mean([cosine(run, "good", "people") for run in table.runs]))


def test_stopped_runs_go_on(speeches, tmp_path):
    def stop(progress):
        if progress.milestone == "run 2 of 4":
            raise KeyboardInterrupt

    options = SMALL | {"runs": 4, "output": tmp_path / "m.wordkin", "checkpoint_every": 0}
    with pytest.raises(KeyboardInterrupt):
        wordkin.train(speeches, progress=stop, **options)
    assert (tmp_path / "m.wordkin.run2.checkpoint").exists()
    resumed = wordkin.train(speeches, resume=True, **options)
    assert resumed.nearest("the") == wordkin.train(speeches, runs=4, **SMALL).nearest("the")
    assert [path.name for path in tmp_path.iterdir()] == ["m.wordkin"]


def test_copies_are_reported_and_drawn_together(speeches):
    with pytest.warns(WordkinWarning, match=r"duplicate documents.*item \d+, which repeats item"):
        table = wordkin.train(speeches + ["zebra and okapi and giraffe and more zebra"] * 7, runs=4, **SMALL)
    assert all(run.counts[run.id("okapi")] % 7 == 0 for run in table.runs if "okapi" in run)
    assert any("okapi" in run for run in table.runs)


def test_a_few_files_are_not_passed_off_as_many(speeches, tmp_path):
    for file in range(3):
        (tmp_path / f"{file}.txt").write_text("\n\n".join(speeches[file::3]))
    with pytest.warns(WordkinWarning, match="too few.*so a document is the text between blank lines"):
        wordkin.train(tmp_path, runs=2, **SMALL)


def test_the_command_groups_records_by_a_field(speeches, tmp_path):
    path, model = tmp_path / "a.jsonl", str(tmp_path / "m.wordkin")
    acts = [i // 20 if i % 2 else float(i // 20) for i in range(400)]  # 7.0 is 7, as pandas saves it
    path.write_text(
        "\n".join(json.dumps({"text": text, "act": act}) for act, text in zip(acts, speeches, strict=False))
    )
    arguments = [
        "train",
        str(path),
        "-o",
        model,
        "--field",
        "text",
        "--document",
        "act",
        "--runs",
        "2",
        "--epochs",
        "9",
    ]
    assert "20 documents, each all records with one value of 'act'" in CliRunner().invoke(app, arguments).stdout
    [hit] = json.loads(CliRunner().invoke(app, ["near", model, "the", "-k", "1", "--json"]).stdout)["hits"]
    assert hit["spread"]["low"] <= hit["spread"]["mean"] <= hit["spread"]["high"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"runs": 1}, "from 2 to"),
        ({"runs": 2.0}, "from 2 to"),
        ({"document": "line"}, "no effect without --runs"),
        ({"runs": 2, "document": "file"}, "only one: a file"),
        ({"runs": 2, "from_model": "any"}, "cannot go with --from"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(WordkinError, match=message):
        wordkin.train(SHAKESPEARE, **options)


def test_a_stored_model_with_runs_opens():
    table = wordkin.load(DATA / "format-1-runs.wordkin")
    answer = table.similarity("you", "the")
    assert answer.spread.mean == pytest.approx(np.mean([cosine(run, "you", "the") for run in table.runs]))
    assert (len(table.runs), table.info().resampling.documents, len(table.info().resampling.stability)) == (3, 207, 3)
