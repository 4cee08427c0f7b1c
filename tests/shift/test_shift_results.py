"""shift as its users meet it: corpora, records, results and files."""

import csv
import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner
from shift_support import QUICK, TOPICS, documents

import wordkin
from wordkin import WordkinError, WordkinWarning
from wordkin.cli.menu import app

FLAGS = [part for name, value in QUICK.items() for part in (f"--{name}", str(value))]
THEN, NOW = documents(200, 1), documents(200, 2, money=1)
BY_YEAR = {"field": "text", "by": "year", **QUICK}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("then.txt").write_text("\n\n".join(THEN))
    Path("now.txt").write_text("\n\n".join(NOW))
    years = {1005: documents(200, 3, 0.5), 995: THEN, 1001: documents(200, 4), 1012: NOW, 1020: documents(4, 9)}
    records = (
        {"year": year, "author": f"author {number % 25}", "text": text}
        for year, texts in years.items()
        for number, text in enumerate(texts)
        if year != 1020 or "mill" not in text.lower()
    )
    Path("years.jsonl").write_text("\n".join(map(json.dumps, records)))


def command(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


def test_one_changed_word_is_found_with_its_evidence():
    result = wordkin.shift("then.txt", "now.txt", **QUICK)
    bank = result.words[0]
    assert (bank.word, bank.significant, result["Mill"].significant) == ("bank", True, False)
    assert bank.cosine < bank.cosine_floor - 0.3
    assert bank.overlap < bank.overlap_floor
    assert result.document == "the text between blank lines"
    for side, texts, topic in zip(bank.sides, (THEN, NOW), ("river", "money"), strict=True):
        assert side.count == " ".join(texts).lower().count("bank") == 3 * side.documents
        assert all(word.startswith(topic) for word in side.neighbours[:5])
        assert len(side.examples) == 2
        for example in side.examples:
            assert example.text.strip("… ") in Path(example.file).read_text().split("\n")[example.line - 1]
            assert "[bank]" in example.marked().lower()
            assert topic in example.text


def test_files_strings_and_threads_give_the_same_figures():
    def figures(*corpora, **options):
        return [(word.word, word.score, word.p) for word in wordkin.shift(*corpora, **QUICK | options).words]

    expected = figures("then.txt", "now.txt")
    assert figures({"then": iter(THEN), "now": NOW}, threads=2) == expected
    assert figures("then.txt", "now.txt", seed=2) != expected


def test_the_command_writes_json_a_sheet_a_page_and_a_figure():
    Path("now.txt").rename("=now&.txt")
    files = ["--csv", "s.csv", "--html", "s.html", "--figure", "s.svg"]
    result = json.loads(command("shift", "then.txt", "=now&.txt", "--json", *FLAGS, *files))
    assert (result["words"][0]["word"], result["words"][0]["significant"]) == ("bank", True)
    rows = list(csv.DictReader(Path("s.csv").read_text("utf-8-sig").splitlines()))
    assert [row["word"] for row in rows] == [word["word"] for word in result["words"]]
    assert rows[0]["place_b"].startswith("'=now")
    page = Path("s.html").read_text("utf-8")
    assert page.count("<svg") == 2
    assert "=now&.txt" not in page
    assert re.search("seed 1.*[0-9a-f]{64}.*2 controls", page)
    assert "bank" in Path("s.svg").read_text("utf-8")
    with pytest.raises(WordkinError, match="also an input"):
        command("shift", "then.txt", "=now&.txt", "--csv", "then.txt")


@pytest.mark.parametrize(("vectors", "kind"), [("auto", "à la carte"), ("trained", "trained")])
def test_words_are_followed_across_a_field(vectors, kind):
    with pytest.warns(WordkinWarning, match="Left out.*zebra"):
        result = wordkin.shift(
            "years.jsonl", words="Bank,mill,zebra", toward=["moneya"], groups="995,1001,1005,1012", vectors=vectors,
            **BY_YEAR,
        )  # fmt: skip
    bank, mill = result["bank"], result["mill"]
    assert (result.missing, bank.vectors, bank.reference) == (("zebra",), kind, "995")
    assert [step.significant for step in bank.steps] == [False, False, True, True]
    assert not mill.significant
    _, same, half, moved = bank.steps
    assert same.cosine.value > half.cosine.value > moved.cosine.value
    assert moved.cosine.value < moved.cosine.chance[0]
    assert same.toward["moneya"].value < half.toward["moneya"].value < moved.toward["moneya"].value
    assert (same.neighbours[0][:5], moved.neighbours[0][:5]) == ("river", "money")
    assert (half.cosine.interval is None) == (kind == "trained")


def test_groups_come_in_numeric_order_and_may_lack_a_word():
    options = ["--field", "text", "--by", "year", "--words", "mill", "--toward", "farma", *FLAGS]
    text = command("shift", "years.jsonl", *options, "--span", "10", "--html", "f.html", "--csv", "f.csv")
    assert "mill, against its use in 990–999 (à la carte vectors)" in text
    rows = list(csv.DictReader(Path("f.csv").read_text("utf-8-sig").splitlines()))
    assert [row["group"] for row in rows] == ["990–999", "1000–1009", "1010–1019", "1020–1029"]
    assert (rows[3]["count"], rows[3]["cosine"], rows[3]["significant"]) == ("0", "", "0")
    assert float(rows[1]["toward_farma_low"]) < float(rows[1]["toward_farma"]) < float(rows[1]["toward_farma_high"])
    assert Path("f.html").read_text("utf-8").count("<svg") == 2


@pytest.mark.parametrize("date", ["1995-05-01", "1995/05/01", "1995.0", "1/5/1995", "1 May 1995", "1,995", "May 1995"])
def test_a_date_counts_as_its_year_or_is_refused(date):
    records = [{"year": year, "text": text} for year, texts in ((date, THEN), (2001, NOW)) for text in texts[:30]]
    Path("dates.jsonl").write_text("\n".join(map(json.dumps, records)))
    if date.startswith("1995"):
        assert wordkin.shift("dates.jsonl", span=10, words="bank", **BY_YEAR).groups[0].name == "1990–1999"
    else:
        with pytest.raises(WordkinError, match="year first"):
            wordkin.shift("dates.jsonl", span=10, **BY_YEAR)


def test_one_difference_is_found_among_hundreds_of_tests():
    groups = {str(seed): documents(60, seed, money=seed == 15) for seed in range(11, 16)}
    result = wordkin.shift(groups, words=["bank", *TOPICS["farm"], *TOPICS["war"]], **QUICK)
    assert "1,999 random re-deals of those documents, or 3,280" in result.methods
    assert [course.word for course in result.words if course.significant] == ["bank"]


def test_a_label_may_be_spelt_as_a_spreadsheet_or_a_mac_would():
    labels = ["1990", "1990.0", "1990,00", "Zürich", "Zu\u0308rich ", "1.000"]
    records = [{"year": labels[number % 6], "text": text} for number, text in enumerate(THEN[:120])]
    Path("labels.jsonl").write_text("\n".join(map(json.dumps, records)))
    groups = wordkin.shift("labels.jsonl", words="bank", groups=[1990.0, labels[4], "1.000"], **BY_YEAR).groups
    assert [(group.name, group.documents) for group in groups] == [("1990", 60), ("Zürich", 40), ("1.000", 20)]


def test_each_file_or_folder_in_a_lone_folder_is_a_group():
    for name, texts in {"part 10/a.txt": NOW[:30], "part 10/b.txt": NOW[30:60], "part 9.txt": THEN[:50]}.items():
        (path := Path("books", name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n\n".join(texts))
    Path("books/cover.png").write_bytes(b"\x89PNG\r\n")
    with pytest.warns(WordkinWarning, match="cover.png"):
        result = wordkin.shift("books", words="bank", **QUICK)
    assert [(group.name, group.documents) for group in result.groups] == [("part 9.txt", 50), ("part 10", 60)]
    assert "between these very texts" in " ".join(str(result).split())


def test_an_example_in_wrapped_prose_cites_its_own_line():
    result = wordkin.shift("then.txt", "now.txt", words="bank,mill", unit="paragraph", **QUICK)
    examples = [example for course in result.words for step in course.steps for example in step.examples]
    for example in examples:
        (start, end), line = example.marks[0], Path(example.file).read_text().split("\n")[example.line - 1]
        assert example.text[:end].split(". ")[-1].removeprefix("… ") in line
        assert example.text[start:].split(".")[0].removesuffix(" …") in line
    assert {example.line % 4 for example in examples} > {1}


def test_a_word_that_the_chosen_groups_lack_has_no_vectors():
    corpora = {"a": THEN, "b": NOW, "c": ["zebra crossing"] * 5}
    zebra = wordkin.shift(corpora, groups="a,b", words="zebra", **QUICK)["zebra"]
    assert [(step.count, step.cosine, step.neighbours) for step in zebra.steps] == [(0, None, ())] * 2


def test_two_values_of_a_field_are_ranked_and_a_document_stays_in_its_group():
    result = wordkin.shift("years.jsonl", groups=[1012, 995], document="author", **BY_YEAR)
    assert [(group.name, group.documents) for group in result.groups] == [("1012", 25), ("995", 25)]
    assert result.words[0].word == "bank"
    assert result.words[0].sides[0].neighbours[0].startswith("money")


def test_a_side_with_too_few_files_is_dealt_by_section():
    Path("then").mkdir()
    for number, text in enumerate(THEN):
        Path(f"then/{number}.txt").write_text(text)
    Path("now.txt").write_text("\n\n".join(NOW[:60]))
    with pytest.warns(WordkinWarning, match="under 3 documents if each is a file"):
        assert [group.documents for group in wordkin.shift("then", "now.txt", **QUICK).groups] == [200, 60]


def test_a_side_with_few_documents_keeps_them_whole():
    texts = ["\n".join(documents(25, seed)) for seed in range(25)]
    assert [group.documents for group in wordkin.shift(texts[:20], texts[20:], **QUICK).groups] == [20, 5]


def test_reprints_count_once():
    reprint = "Wara warb mill warc ward ware.\n" * 6
    with pytest.warns(WordkinWarning, match="59 duplicate documents.*leaves out 59"):
        result = wordkin.shift(THEN, documents(200, 5) + [reprint] * 60, **QUICK)
    assert not result.significant


def test_words_of_one_side_are_named():
    result = wordkin.shift(THEN, [text.replace("mill", "barn").replace("Mill", "Barn") for text in NOW], **QUICK)
    assert {word.word for word in result.one_sided} == {"mill", "barn"}
    assert "Common on one side only" in str(result)


@pytest.mark.parametrize(
    ("corpora", "options", "message"),
    [
        (["then.txt"], {}, "two or more corpora"),
        (["then.txt", "./then.txt"], {}, "in two of the corpora"),
        (["then.txt", NOW], {}, "all in one form"),
        ([THEN, []], {}, "is empty"),
        ([THEN, ["zebra"]], {}, "corpus 2 holds no word"),
        (["then.txt", "now.txt"], {"document": "file"}, "Too little to compare.* 1 document,"),
        ([[f"{side}{n} {side}{n % 100 + 1}" for n in range(1, 101)] * 10 for side in "ab"], {}, "in one language"),
        (["then.txt", "now.txt"], {"controls": 1}, "--controls must be from 2"),
        (["then.txt", "now.txt"], {"runs": 3}, "no runs.*controls=N"),
        (["then.txt", "now.txt"], {"toward": "mill"}, "--words"),
        (["then.txt", "now.txt"], {"words": "banc"}, "Did you mean 'bank'"),
        (["then.txt", "now.txt"], {"span": 10}, "goes with --by"),
        (["years.jsonl"], {"by": "year"}, "--field"),
        (["years.jsonl"], BY_YEAR, "There are 5 groups: 995, 1001"),
        (["years.jsonl"], BY_YEAR | {"groups": "995,2000"}, "no group called '2000'"),
        (["years.jsonl"], BY_YEAR | {"by": "author", "span": 10}, "line 1: --span needs a number"),
        (["years.jsonl"], BY_YEAR | {"by": "party"}, "party"),
    ],
)
def test_mistakes_are_refused_with_a_remedy(corpora, options, message):
    with pytest.raises(WordkinError, match=message):
        wordkin.shift(*corpora, **QUICK | options)
