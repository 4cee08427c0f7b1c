"""The concordance cites real text, reads it as the model did, and keeps its index no longer than it is right."""

import json
import os
import re
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wordkin
from wordkin.cache import cache_folder
from wordkin.measure.concordance import building

pytestmark = pytest.mark.filterwarnings("ignore::wordkin.WordkinWarning")
FOREIGN = wordkin.Table(["cat"], [[1.0]])


def small_model(text, **options):
    return wordkin.train(text, dim=8, epochs=1, threads=1, **options)


def marked_words(line):
    return [line.text[start:end] for start, end in line.marks]


def assert_cited_truly(lines):
    assert lines
    for line in lines:
        with open(line.file, encoding="utf-8-sig") as file:  # noqa: PTH123
            assert marked_words(line)[0].split()[0] in file.read().split("\n")[line.line - 1]


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDKIN_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def plays(tmp_path, shakespeare_text):
    (tmp_path / "plays").mkdir()
    (tmp_path / "plays/a.txt").write_text(shakespeare_text[:30_000])
    (tmp_path / "plays/b.txt").write_bytes(("\ufeff" + shakespeare_text[30_000:60_000]).replace("\n", "\r\n").encode())
    return tmp_path / "plays"


def test_lines_are_those_that_a_plain_search_finds(plays):
    found = wordkin.concordance(small_model(plays), plays)
    lines = {
        (str(path), number): set(re.findall(r"\w+(?:'\w+)*", line.lower()))
        for path in plays.iterdir()
        for number, line in enumerate(path.read_text("utf-8").split("\n"), 1)
    }
    for words in (["Rome"], ["people", "the"], ["you"], ["no", "more"]):
        expected = {place for place, has in lines.items() if has >= {word.lower() for word in words}}
        examples = found.lines(*words, k=40)
        assert examples.total == len(expected)
        assert {(line.file, line.line) for line in examples.lines} <= expected
        assert len(examples.lines) >= min(40, len(expected)) - 2
        assert all(
            sorted(map(str.lower, marked_words(line))) == sorted(map(str.lower, words)) for line in examples.lines
        )
    assert found.lines("zebra").total == found.lines("rome", "zebra").total == found.lines("zebra", "rome").total == 0


@pytest.mark.parametrize(
    ("options", "word", "spelling"),
    [
        ({"keep_case": True, "min_count": 2}, "Rome", "Rome"),
        ({"split": "whitespace"}, "Citizen:", "Citizen:"),
        ({"phrases": True, "phrase_passes": 2}, "first citizen", "First Citizen"),
        ({"unit": "paragraph"}, "ROME", "Rome"),
        ({"unit": "paragraph", "phrases": True}, "first citizen", "First Citizen"),
    ],
)
def test_text_is_read_as_the_model_read_it(plays, options, word, spelling):
    model = small_model(plays, **options)
    wordkin.concordance(small_model(plays), plays)  # an index that must not be taken for this model's
    found = wordkin.concordance(model, plays)
    assert found.matches(model)
    assert len(found.positions(word)) == model.counts[model.id(word)]
    lines = found.lines(word, k=30).lines
    assert {spelling} == {marked for line in lines for marked in marked_words(line)}
    assert_cited_truly(lines)


def test_a_tokenizers_pieces_are_found(plays):
    model = small_model(plays, tokenizer=wordkin.bpe.train(plays, vocab_size=700))
    found = wordkin.concordance(model, plays)
    assert found.matches(model)
    lines = found.lines("people").lines
    assert all(marked_words(line) == ["people"] for line in lines)
    assert_cited_truly(lines)


def test_a_continued_model_matches_its_last_text(plays):
    model = wordkin.train(plays / "b.txt", from_model=small_model(plays / "a.txt"), epochs=1)
    assert wordkin.concordance(model, plays / "b.txt").matches(model)
    assert "last trained" in wordkin.concordance(model, plays / "a.txt").mismatch(model)


def test_a_line_of_rare_words_is_not_quoted_with_the_line_before(tmp_path):
    (tmp_path / "posts.txt").write_text("".join(f"the cat sat\nrare{n} stranger{n}\n" for n in range(30)))
    found = wordkin.concordance(small_model(tmp_path / "posts.txt"), tmp_path / "posts.txt").lines("cat")
    assert {line.text for line in found.lines} == {"the cat sat"}


def test_a_word_in_a_wrapped_paragraph_gets_its_own_line(tmp_path):
    paragraph = "the quick brown fox jumps over a lazy dog and " * 9
    wrapped = [textwrap.fill(f"{paragraph} needle{n} {paragraph} ends", 70) for n in range(9)]
    (tmp_path / "book.txt").write_text("\n\n* * *\n\n".join(wrapped))
    with pytest.warns(wordkin.WordkinWarning, match="by paragraph"):
        found = wordkin.concordance(FOREIGN, tmp_path / "book.txt")
    assert_cited_truly([found.lines(f"needle{n}").lines[0] for n in range(9)])
    assert found.lines("ends", "needle3").lines[0].line > found.lines("needle3", "ends").lines[0].line


def test_records_keep_their_line(tmp_path):
    records = [{"text": f"A heading\nThe cat number {n}"} for n in range(6)]
    (tmp_path / "r.jsonl").write_text("\n".join(map(json.dumps, records)))
    found = wordkin.concordance(FOREIGN, tmp_path / "r.jsonl", field="text")
    cited = {(line.line, line.marked()) for line in found.lines("cat", k=9).lines}
    assert cited == {(n + 1, f"The [cat] number {n}") for n in range(6)}


def test_one_huge_line_gives_short_excerpts():
    line = "a " * 50_000 + "before the needle after " + "longerword " * 50_000 + "end"
    found = wordkin.concordance(FOREIGN, iter([line]))
    [excerpt] = found.lines("needle", "end").lines
    assert re.fullmatch(r"… (a )+before the \[needle\] after [a-z ]+ … [a-z ]+ \[end\]", excerpt.marked())
    assert excerpt.place == "item 1"


@settings(max_examples=40)
@given(st.lists(st.sampled_from(["Cat", "cats", " ", ", ", "猫", "It’s", "Cafe\u0301", "😀", "किताब", "_", "(", "\t"])))
def test_the_marked_text_is_the_word(pieces):
    found = wordkin.concordance(FOREIGN, [" ".join(["begin", *pieces]), "start " + "".join(pieces)])
    splitter = wordkin.text.splitting.Splitter("words")
    for position, word in enumerate(found.index.ids.tolist()):
        if word >= 0:
            assert list(map(splitter.normalise, marked_words(found.excerpt([position])))) == [found.words[word]]


@pytest.mark.parametrize("spelling", ["Zei\u00adtung", "\u095b\u093f\u0926", "İzmir"])
def test_a_word_is_marked_however_it_was_spelled(spelling):
    [line] = wordkin.concordance(FOREIGN, [f"one {spelling} two"]).lines(spelling).lines
    assert marked_words(line) == [spelling]


def test_the_index_is_kept_until_a_file_changes(plays, monkeypatch):
    model = small_model(plays)
    wordkin.concordance(model, plays)
    with monkeypatch.context() as patch:
        patch.delattr(building, "build")
        patch.chdir(plays)
        assert wordkin.concordance(model, ".").lines("rome").lines[0].file in ("a.txt", "b.txt")
    before = (plays / "a.txt").stat()
    (plays / "a.txt").write_text((plays / "a.txt").read_text().replace("Rome", "Oslo"))
    os.utime(plays / "a.txt", ns=(before.st_atime_ns, before.st_mtime_ns + 1_000_000))
    changed = wordkin.concordance(model, plays)
    assert changed.lines("oslo").total
    assert "does not match" in changed.mismatch(model)
    [kept] = cache_folder("concordances").iterdir()
    del changed
    kept.write_bytes(kept.read_bytes()[:5000])
    assert wordkin.concordance(model, plays).lines("oslo").total


def test_an_index_that_is_long_unused_goes(plays):
    wordkin.concordance(FOREIGN, plays)
    [oldest] = cache_folder("concordances").iterdir()
    os.utime(oldest, (0, 0))
    wordkin.concordance(FOREIGN, plays / "a.txt")
    [second] = cache_folder("concordances").iterdir()
    assert second != oldest


def test_standard_input_cannot_be_cited():
    with pytest.raises(wordkin.WordkinError, match="standard input"):
        wordkin.concordance(FOREIGN, "-")
