"""wordkin audit and wordkin score, and the files that they write."""

import csv
import json
from html.parser import HTMLParser

import pytest
from analogy_support import google_format, planted
from support import assert_refused, run_wordkin

import wordkin
from wordkin.measure.reports.sheets import write_sheet


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


def read_sheet(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table, relations = planted()
    table.save("one.wordkin")
    planted(noise=0.3)[0].save("two.wordkin")
    (tmp_path / "questions.txt").write_text(google_format(relations) + ": gone\nabsent missing lost unknown\n")
    return tmp_path


def test_json_page_and_sheet_agree(folder):
    result = run_wordkin(
        "audit", "one.wordkin", "questions.txt", "--json", "--html=r.html", "--csv=r.csv", "--also=all"
    )
    data, rows, page = json.loads(result.stdout), read_sheet(folder / "r.csv"), Page(folder / "r.html")
    assert data == wordkin.audit("one.wordkin", "questions.txt", also="all").to_dict()
    assert (data["questions"], data["answered"], len(rows)) == (169, 168, 169)
    assert sum(row["add_right"] == "1" for row in rows) / 168 == data["accuracy"]["constrained"]
    assert (rows[-1]["answered"], rows[-1]["unknown"], rows[-1]["add"]) == ("0", "absent/missing/lost/unknown", "")
    for fragment in (f"{data['accuracy']['constrained']:.1%}", "gram2-past", "LRCos", "PCS", "0 of 1 answered"):
        assert fragment in page.text


def test_comparison(folder):
    result = run_wordkin(
        "audit", "one.wordkin", "questions.txt", "--against=two.wordkin", "--html=r.html", "--csv=r.csv"
    )
    assert "two.wordkin against one.wordkin: +" in result.stdout
    assert "Paired differences" in Page(folder / "r.html").text
    assert [row["model"] for row in read_sheet(folder / "r.csv")] == ["one.wordkin"] * 169 + ["two.wordkin"] * 169


def test_score_uses_men_by_default(shakespeare, shakespeare_file, tmp_path):
    data = json.loads(run_wordkin("score", shakespeare_file, "--json", "--csv", tmp_path / "r.csv").stdout)
    assert (data["spearman"], data["pairs"]) == (wordkin.score(shakespeare).spearman, 3000)
    assert sum(bool(row["cosine"]) for row in read_sheet(tmp_path / "r.csv")) == data["answered"]


@pytest.mark.parametrize(
    ("arguments", "fragment"),
    [
        (["audit", "one.wordkin"], "None of the 19,544 questions"),
        (["audit", "one.wordkin", "two.wordkin"], "--against two.wordkin"),
        (["audit", "one.wordkin", "nowhere.txt"], "nowhere.txt"),
        (["audit", "one.wordkin", "questions.txt", "--csv", "questions.txt"], "also an input"),
        (["audit", "one.wordkin", "questions.txt", "--csv", "x", "--html", "./x"], "its own file"),
        (["score", "one.wordkin", "questions.txt"], "no rated pairs"),
        (["score", "one.wordkin", "questions.txt", "--encoding", "klingon"], "klingon is not known"),
    ],
)
def test_mistakes(folder, arguments, fragment):
    assert_refused(run_wordkin(*arguments), fragment)


def test_users_text_stays_text(tmp_path):
    words = ["=1+1", "@sum", "-x", "caf\udce9"]
    table = wordkin.Table(words, [[1, 0, 0], [1, 0.2, 0], [0, 0, 1], [0, 1, 1]])
    name = '<img src="x">\x1b[31m'
    audit = wordkin.audit({name: table, '" onclick="x': table}, {name: [words, ["<script>", *words[1:]]]})
    for result in (audit, audit.models[0]):
        result.save_html(tmp_path / "r.html")
        page = Page(tmp_path / "r.html")
        assert '<img src="x">' in page.text
        assert not page.tags & {"img", "script", "link"}
        assert not page.attributes & {"src", "href", "onclick"}
        assert "\x1b" not in page.text + str(result)
    audit.save_csv(tmp_path / "r.csv")
    row = read_sheet(tmp_path / "r.csv")[0]
    assert [row[key] for key in ("a", "a_prime", "b", "add")] == ["'=1+1", "'@sum", "'-x", "caf\\udce9"]


def test_negative_numbers_stay_numbers(tmp_path):
    write_sheet(tmp_path / "r.csv", [{"number": -0.5, "text": "-0.5", "+name": "a,b\nc"}])
    assert read_sheet(tmp_path / "r.csv") == [{"number": "-0.5", "text": "'-0.5", "'+name": "a,b\nc"}]
