"""What one command has taught a user works in the next."""

import json

import pytest
from click.testing import CliRunner

import wordkin
from wordkin.cli.menu import app


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "text.txt").write_text("".join(f"the {a} eats the {b}\n" for a in "abc" for b in "xyz") * 30)
    wordkin.train("text.txt", dim=4, epochs=30, output="m.wordkin")
    return lambda line: CliRunner().invoke(app, line.split(), catch_exceptions=False).stdout


def test_within_takes_words_with_commas_between(run):
    assert {hit["word"] for hit in json.loads(run("near m.wordkin a --within b,x --json"))["hits"]} == {"b", "x"}


@pytest.mark.parametrize(("limit", "most"), [("MOST_CHOICES", 3), ("MOST_CHARACTERS", 6)])
def test_a_within_file_has_a_limit(run, tmp_path, monkeypatch, limit, most):
    monkeypatch.setattr(f"wordkin.cli.commands.queries.{limit}", most)
    (tmp_path / "few.txt").write_text("b\nx\ny\n")
    assert len(json.loads(run("near m.wordkin a --within few.txt --json"))["hits"]) == 3
    (tmp_path / "many.txt").write_text("b\nx\ny\nz\n")
    with pytest.raises(wordkin.WordkinError, match="too long for --within"):
        run("near m.wordkin a --within many.txt")


def test_why_takes_its_corpus_with_or_without_the_option(run):
    assert run("why m.wordkin a b text.txt") == run("why m.wordkin a b --corpus text.txt") != ""
    with pytest.raises(wordkin.WordkinError, match="--corpus"):
        run("why m.wordkin a b")


def test_map_takes_the_options_of_other_results(run, tmp_path):
    run("map m.wordkin --csv m.csv --html m.html")
    assert (tmp_path / "m.csv").read_text("utf-8-sig").startswith("word,x,y")
    assert "<script" in (tmp_path / "m.html").read_text("utf-8")


def test_whole_numbers_are_item_ids_as_in_training():
    table = wordkin.Table(["17", "4"], [[1, 0], [0, 1]])
    assert table.arrange({4: 0, 17: 2, 9: 1}).vectors.tolist() == [[0, 1], [0, 0], [1, 0]]
    with pytest.raises(wordkin.WordkinError, match='"17"'):
        table.nearest(17)
