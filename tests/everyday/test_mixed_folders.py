"""One folder whose files have different encodings."""

import pytest

from wordkin import WordkinError
from wordkin.text.forecast import estimated_tokens
from wordkin.text.passages import read_passages
from wordkin.text.paths import find_sources
from wordkin.text.reading import Reading

BOOKS = {
    "de/effi.txt": ("schöne Grüße", "latin-1"),
    "ru/new.txt": ("герой", "utf-8"),
    "ru/old.rus": ("дочка", "cp1251"),
}


@pytest.fixture(autouse=True)
def books(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, (text, encoding) in BOOKS.items():
        (path := tmp_path / "books" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(encoding))


def read(encoding, corpus="books"):
    return [passage.text for passage in read_passages(corpus, Reading(encoding=encoding))]


@pytest.mark.parametrize(
    "rules",
    [
        "de=latin-1,*.rus=cp1251",
        "books/de/=latin-1, ru/old.rus = cp1251",
        "latin-1,new.txt=utf-8,ru=cp1251",
        "de/*.txt=latin-1,new.txt=utf-8,books=cp1251",
    ],
)
def test_each_file_gets_its_own_encoding(rules):
    assert read(rules) == [text for text, _ in BOOKS.values()]


def test_the_size_of_such_a_folder_can_be_foreseen():
    assert estimated_tokens(find_sources(["books"]), Reading(encoding="de=latin-1,*.rus=cp1251")) == 4


def test_the_refusal_gives_a_rule_for_the_file():
    with pytest.raises(WordkinError, match=r"effi\.txt, line 1.*'effi\.txt=latin-1'"):
        read("utf-8")


@pytest.mark.parametrize("padding", [0, 300_000])
def test_utf8_is_not_garbled(padding, tmp_path):
    (tmp_path / "books/ru/new.txt").write_text("a " * padding + "герой", "utf-8")
    with pytest.raises(WordkinError, match=r"new\.txt is UTF-8.*FOLDER=latin-1"):
        read("latin-1")


def test_a_rule_with_the_very_name_is_obeyed():
    assert read("new.txt=cp1251", "books/ru/new.txt") == ["герой".encode().decode("cp1251")]


@pytest.mark.parametrize(
    ("rules", "message"),
    [("de=latin-99", "not known"), ("de=", "not known"), ("utf-8,latin-1", "which files"), (".=latin-1", "no files")],
)
def test_bad_rules_are_refused(rules, message):
    with pytest.raises(WordkinError, match=message):
        Reading(encoding=rules)
