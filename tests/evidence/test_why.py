"""`why`, on text with planted causes."""

import csv
import json
import random
import subprocess
import sys
from collections import Counter

import pytest
from click.testing import CliRunner

import wordkin
from wordkin.cli.menu import app
from wordkin.measure.evidence import company

FILLER = [f"w{number}" for number in range(300)]


def planted_documents():
    """Cats and dogs eat everywhere, zib and zob meet in one document, and terms and privacy in a footer."""
    draw = random.Random(1)

    def line(*words):
        return " ".join([*draw.choices(FILLER, k=6), *draw.sample(words, len(words)), *draw.choices(FILLER, k=6)])

    documents = []
    for _ in range(30):
        lines = [line("cat", "eats", "purrs"), line("dog", "eats", "<barks>"), *(line() for _ in range(12))]
        lines += [line(word) for word in ("zib", "zob", "terms", "privacy") if draw.random() < 0.5]
        documents.append([*lines, f"Please read our terms and our privacy notice before page {draw.randrange(999)}"])
    documents[7] += [line(word, "quux", "frob") for word in ("zib", "zob") * 15]
    return documents


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    (folder / "text").mkdir()
    for number, lines in enumerate(planted_documents()):
        (folder / f"text/{number:02}.txt").write_text("\n".join(lines))
    wordkin.train(folder / "text", output=folder / "m.wordkin", dim=16, epochs=3, unit="line")
    return folder


def explain(study, first, second, **options):
    return wordkin.why(study / "m.wordkin", first, second, study / "text", **options)


def test_shared_and_distinctive_contexts(study):
    evidence = explain(study, "Cat", "dog", lines=2)
    leaders = [contexts[0].word for contexts in (evidence.shared, evidence.first.apart, evidence.second.apart)]
    assert leaders == ["eats", "purrs", "barks"]
    assert (evidence.first.count, evidence.first.documents, evidence.corpus_matches) == (30, 30, True)
    assert not evidence.one_document.decisive
    assert "rests on" not in str(evidence)
    lines = evidence.shared[0].second.lines
    assert len({line.file for line in lines}) == 2
    assert all(line.line == 2 and "[dog]" in line.marked() and "[eats]" in line.marked() for line in lines)


def test_counts_are_those_of_a_plain_loop(study):
    model = wordkin.load(study / "m.wordkin")
    lines = [line.lower().replace("<barks>", "barks").split() for lines in planted_documents() for line in lines]
    company_of = {"terms": Counter(), "dog": Counter()}
    counts = Counter(word for line in lines for word in line if word in model and word not in company_of)
    for line in lines:
        for place, word in enumerate(line):
            if word in company_of:
                company_of[word].update(other for other in line[max(place - 3, 0) : place + 4] if other in counts)
    rows = list(explain(study, "terms", "dog", window=3).outcomes())
    assert len(rows) > 10
    for row in rows:
        near = company_of[row["word"]]
        expected = near.total() * counts[row["context"]] / counts.total()
        assert (row["count"], row["expected"]) == (near[row["context"]], pytest.approx(expected))
        assert row["ratio"] == pytest.approx((row["count"] + 2) / (expected + 2))


def test_closeness_that_rests_on_one_document(study):
    evidence = explain(study, "zib", "zob")
    assert evidence.one_document.decisive
    assert evidence.one_document.example.file.endswith("07.txt")
    assert "rests on one document" in str(evidence)
    assert "boilerplate" not in str(evidence)


def test_closeness_that_rests_on_boilerplate(study):
    evidence = explain(study, "terms", "privacy")
    assert evidence.boilerplate.occurrences == (29, 29)
    assert "Please read our" in evidence.boilerplate.example.text
    assert "rests on repeated boilerplate" in str(evidence)
    assert "rests on one document" not in str(evidence)


def test_another_corpus_is_named(study):
    with pytest.warns(wordkin.WordkinWarning, match=r"00\.txt.* does not match"):
        evidence = wordkin.why(study / "m.wordkin", "cat", "dog", study / "text/0*.txt")
    assert evidence.corpus_matches is False
    assert "does not match" in str(evidence)
    assert evidence.corpus_digest in evidence.methods


def test_a_sample_of_a_frequent_word_is_declared(study, monkeypatch):
    monkeypatch.setattr(company, "_MOST_CELLS", 100)
    loaded = wordkin.concordance(study / "m.wordkin", study / "text")
    evidence = wordkin.why(study / "m.wordkin", "cat", "dog", loaded)
    assert (evidence.first.count, evidence.first.examined, evidence.shared[0].word) == (30, 10, "eats")
    assert "sample of 10" in str(evidence)


@pytest.mark.parametrize(
    ("words", "message"), [("cat caat", "Did you mean"), ("cat Cat", "two different"), ("cat quux", "not a token of")]
)
def test_refusals(study, words, message):
    with pytest.raises(wordkin.WordkinError, match=message):
        wordkin.why(study / "m.wordkin", *words.split(), study / "text/00.txt")


def test_the_command_writes_every_kind_of_file(study, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = sorted(map(str, (study / "text").iterdir()))  # as a shell expands text/*
    saved = ["--csv", "w.csv", "--html", "w.html", "--figure", "w.svg", "--json"]
    result = CliRunner().invoke(app, ["why", str(study / "m.wordkin"), "cat", "dog", "--corpus", *files, *saved])
    answer = json.loads(result.stdout)
    assert answer["corpus_matches"]
    row = next(csv.DictReader((tmp_path / "w.csv").read_text("utf-8-sig").splitlines()))
    assert (row["context"], row["file"]) == ("eats", answer["shared"][0]["first"]["lines"][0]["file"])
    page = (tmp_path / "w.html").read_text("utf-8")
    assert all(part in page for part in ("<svg", "<mark>eats</mark>", "seed 1", answer["corpus_digest"]))
    assert "<barks>" not in page
    assert ">purrs<" in (tmp_path / "w.svg").read_text("utf-8")


def test_a_second_call_does_not_load_compiled_code(study):
    explain(study, "cat", "dog")
    arguments = ["why", study / "m.wordkin", "cat", "dog", "--corpus", study / "text"]
    command = [sys.executable, "-X", "importtime", "-m", "wordkin", *arguments]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert "purrs" in result.stdout
    assert not {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()} & {"llvmlite", "matplotlib"}


def test_words_with_no_company_still_get_an_answer(tmp_path):
    table = wordkin.Table(["cat", "dog"], [[1, 0], [1, 1]])
    with pytest.warns(wordkin.WordkinWarning, match="does not record its corpus"):
        evidence = wordkin.why(table, "cat", "dog", ["cat", "dog", "a bird"])
    assert (evidence.shared, evidence.one_document, evidence.corpus_matches) == ((), None, None)
    assert evidence.to_frame().empty
    evidence.save_html(tmp_path / "w.html")
    assert "None stands out" in (tmp_path / "w.html").read_text("utf-8")
