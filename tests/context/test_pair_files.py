"""Files of pairs, as people save them."""

import contextlib
import csv
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SHARED, needs_shared

from wordkin import WordkinError
from wordkin.context.comparing.pair_files import read_pairs

EXPECTED = [("Well, a red cat", "a dog"), ("it is; or not", "So, no")]


def read(folder, content, name="pairs.txt", columns=None):
    (folder / name).write_bytes(content.encode())
    with warnings.catch_warnings(action="ignore"):
        return [pair[1:] for pair in read_pairs(folder / name, columns, "utf-8")]


@pytest.mark.parametrize(
    "content",
    [
        "Well, a red cat\ta dog\nit is; or not\tSo, no",
        "\ufeffMy pairs\r\n\r\nSentence 1\tSentence 2\r\nWell, a red cat \ta dog\r\n\t\r\nit is; or not\tSo, no\r\n",
        '"Well, a red cat",a dog\nit is; or not,"So, no"\n',
        'sep=;\nWell, a red cat;a dog\n"it is; or not";So, no\n',
        'reference,candidate\na dog,"Well, a red cat"\n"So, no",it is; or not\n',
        "nr|eins|zwei|Wert\n1|Well, a red cat|a dog|0,5\n2|it is; or not|So, no|1\n",
        'Texts;Texts\nfirst;second\nWell, a red cat;a dog\n"it is; or not";So, no\n',
        "Satz\tAntwort\nWell, a red cat\ta dog\nit is; or not\tSo, no",
        '{"id": 1, "x": "Well, a red cat", "y": "a dog"}\n\n{"y": "So, no", "x": "it is; or not"}\n',
    ],
)
def test_every_way_of_saving_gives_the_same_pairs(content, tmp_path):
    assert read(tmp_path, content) == EXPECTED


def test_quotation_marks_in_a_plain_tab_file_are_text(tmp_path):
    assert read(tmp_path, '"Go on\the said\nno\tshe cried"\n') == [('"Go on', "he said"), ("no", 'she cried"')]


@pytest.mark.parametrize(
    ("content", "columns", "message"),
    [
        ("", None, "found no pairs"),
        ("a cat,a dog\nthe cat,the dog\nwell, a cat,a dog\n", None, "line 3: 3 cells"),
        ("a cat\ta dog\nthe cat\tthe dog\nalone here\n", None, "line 3: a text is missing"),
        ("a cat\ta dog\ta bird\n", None, "which two columns"),
        ("a cat\ta dog\n", "1,3", "which two columns"),
        ("a cat\ta dog\n", "1", "two names or numbers"),
        ('{"a": "x", "b": "y"}\n[', None, "line 2: expected one JSON object"),
    ],
)
def test_what_is_unclear_is_refused(content, columns, message, tmp_path):
    with pytest.raises(WordkinError, match=message):
        read(tmp_path, content, columns=columns)


@needs_shared
def test_the_sts_benchmark_needs_no_options():
    path = SHARED / "eval/stsbenchmark/sts-test.csv"
    expected = [tuple(map(str.strip, line.split("\t")[5:7])) for line in path.read_text("utf-8").splitlines()]
    assert [pair[1:] for pair in read_pairs(path, None, "utf-8")] == expected


TEXTS = st.text('ab ,;|"\n', min_size=1, max_size=12).map(lambda text: f"x {text} y")


@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_what_the_csv_module_writes_comes_back(tmp_path, pairs, delimiter):
    with (tmp_path / "pairs.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([("first", "second"), *pairs])
    assert [pair[1:] for pair in read_pairs(tmp_path / "pairs.csv", None, "utf-8")] == pairs


@given(st.text('ab1 ,;|"\t\n{}:', max_size=40), st.sampled_from([None, "a,b", "2,3"]))
def test_any_text_gives_pairs_or_a_clear_error(tmp_path, content, columns):
    with contextlib.suppress(WordkinError):
        assert all(len(pair) == 2 for pair in read(tmp_path, content, columns=columns))
