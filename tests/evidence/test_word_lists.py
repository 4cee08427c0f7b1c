"""Lists of words, as people type and save them."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordkin import WordkinError, WordkinWarning
from wordkin.measure.wordlists import read_words

pytestmark = pytest.mark.filterwarnings("ignore::wordkin.WordkinWarning")
WORDS = ["king", "new york", "Ärztin", "term"]


@pytest.mark.parametrize("typed", ["he,him,his", "he, him , his,", "he him his", "he;him;his", ("he", "him", "his")])
def test_typed_words(typed):
    assert read_words(typed) == ["he", "him", "his"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("w.txt", "king\nnew york\nÄrztin\nterm\n"),
        ("w.txt", "\ufeff# my list\r\n\r\n king \r\nnew york\r\nÄrztin\r\nterm"),
        ("w.txt", "king, new york,\nÄrztin, term\n"),
        ("w.csv", 'king;"new york";Ärztin;term\n'),
        ("w.csv", "Word\nking\nnew york\nÄrztin\nterm\n"),
        ("w.csv", "Jobs\n\ncount,word\n3,king\n4,new york\n,\n1,Ärztin\n2,term\n"),
        ("w.csv", "word,count\nking,1\nnew york,2\nÄrztin,3\nterm,4\nTotal,10\n"),
        ("w.txt", "```text\nking\nnew york\nÄrztin\nterm\n```\n"),
        ("w.md", "- king\n- new york\n- Ärztin\n- term\n"),
        ("w.md", "1. king\n2. new york\n3. Ärztin\n4. term\n"),
        ("w.md", "| word | n |\n|---|--:|\n| king | 1 |\n| new york | 2 |\n| Ärztin | 3 |\n| term | 4 |\n"),
        ("w.json", '["king", "new york", "\\u00c4rztin", "term"]'),
        ("w", "king\t\nnew york\t\nÄrztin\t\nterm\t\n"),
    ],
)
def test_files(name, text, tmp_path):
    (tmp_path / name).write_bytes(text.encode())
    assert read_words(str(tmp_path / name)) == WORDS


@pytest.mark.parametrize(
    ("words", "kept"),
    [("sum part Total", 2), ("sum part total", 3), ("Shell Esso Total", 3), ("[CLS] [SEP] -", 3), ("1 2 3", 3)],
)
def test_what_only_looks_like_markup_stays(words, kept, tmp_path):
    (tmp_path / "w.txt").write_text(words.replace(" ", "\n"))
    assert read_words(tmp_path / "w.txt") == words.split()[:kept]


def test_a_repeated_word_counts_once():
    with pytest.warns(WordkinWarning, match="repeats 1"):
        assert read_words("a,b,a") == ["a", "b"]


@pytest.mark.parametrize(
    ("text", "message"),
    [(None, "Cannot read"), ("\n# none\n", "no words"), ("he,she\nhim,her\n", "line 1: there are several columns")],
)
def test_refusals(text, message, tmp_path):
    if text is not None:
        (tmp_path / "w.csv").write_text(text)
    with pytest.raises(WordkinError, match=message):
        read_words(str(tmp_path / "w.csv"))


@given(st.lists(st.sampled_from([*',;\t|"\n\r #\0é1', "word", "sep="]), max_size=25))
def test_any_file_gives_words_or_a_message(tmp_path, pieces):
    (tmp_path / "w.csv").write_bytes("".join(pieces).encode())
    with contextlib.suppress(WordkinError):
        assert all(word and word == word.strip() for word in read_words(tmp_path / "w.csv"))
