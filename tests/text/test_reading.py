"""Files as people really have them."""

import bz2
import gzip
import json
import lzma
import textwrap
import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SHARED, lines_in, needs_shared
from xopen import xopen

from wordkin import WordkinError, WordkinWarning
from wordkin.text.corpus import encode
from wordkin.text.json_stream import json_records
from wordkin.text.reading import Reading
from wordkin.text.wrapping import is_hard_wrapped

TEXT = "Grüße aus Köln\nund, aus Bonn\n"
LINES = [["grüße", "aus", "köln"], ["und", "aus", "bonn"]]


def read(path, **options):
    return lines_in(encode(path, Reading(**options), 1))


@pytest.fixture
def saved(tmp_path):
    def save(data, name="corpus.txt"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return path

    return save


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n").encode("utf-16"),
        ("\ufeff" + TEXT).encode("utf-16-be"),
        TEXT.encode("utf-32"),
        TEXT.replace("\n", "\r").encode(),
        TEXT.replace("\n", " \n\n\n").rstrip().encode(),
        gzip.compress(TEXT.encode("utf-16")),
        bz2.compress(TEXT.encode()),
        lzma.compress(TEXT.encode()),
    ],
    ids=range(9),
)
@pytest.mark.parametrize("split", ["words", "whitespace"])
def test_marks_line_ends_and_compression_change_nothing(saved, data, split):
    clean = encode([TEXT], Reading(split=split), 1)
    assert encode(saved(data), Reading(split=split), 1).account == clean.account


def test_zstd(tmp_path):
    with xopen(tmp_path / "a.zst", "wb", threads=0) as file:
        file.write(TEXT.encode())
    assert read(tmp_path / "a.zst") == LINES


def test_a_wrong_encoding_names_file_line_and_option(saved):
    path = saved(("plain line\r\n" * 50_000 + TEXT).encode("latin-1"))
    with pytest.raises(WordkinError, match=r"corpus.txt, line 50001: .*--encoding"):
        read(path)
    assert read(path, encoding="latin-1")[-2:] == LINES


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "no words"),
        (bytes(range(256)), "corpus.txt, line 1: this is not plain text"),
        (b"%PDF-1.7 one two", "not plain text"),
        (TEXT.encode("utf-16-le"), "--encoding utf-16-le"),
        (gzip.compress(TEXT.encode() * 99)[:-12], "corpus.txt is damaged or cut off"),
        (gzip.compress(TEXT.encode() * 99)[:12] + bytes(range(200)), "damaged or cut off"),
        (lzma.compress(TEXT.encode() * 99)[:30] + bytes(range(200)), "damaged or cut off"),
    ],
    ids=range(7),
)
def test_files_that_are_not_text(saved, data, message):
    with pytest.raises(WordkinError, match=message):
        read(saved(data))


def test_folders_globs_and_lists(saved, tmp_path):
    second, first = saved("und, aus Bonn", "books/b/[2].txt"), saved("Grüße aus Köln", "books/a.txt")
    saved("hidden words", "books/.git/config")
    for name in (tmp_path / "books", f"{tmp_path}/books/**/*.txt", f"{tmp_path}/books/**", [str(first), second]):
        assert read(name) == LINES
    saved(b"\x89PNG\0\0", "books/cover.png")
    with pytest.warns(WordkinWarning, match=r"Skipped 1 file .*cover\.png"):
        assert read(tmp_path / "books") == LINES


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", 'id,text\n1,Grüße aus Köln\n2,"und, aus Bonn"\n'),
        ("a.csv", "\ufeffText;id\r\nGrüße aus Köln;1\r\n;\r\n\r\nund, aus Bonn;2\r\n"),
        ("a.csv", 'sep=,\nMy export,\n\nid, "text"\n1, Grüße aus Köln\n2, "und, aus Bonn"'),
        ("a.csv", 'text\n"Grüße aus Köln\nund, aus Bonn"\n'),
        ("a.tsv", 'id\ttext\n1\t"Grüße" aus Köln\n2\t"und, aus Bonn\n'),
        ("a.tsv", "text\nGrüße aus Köln\nund, aus Bonn\n"),
        ("export", "id|text\n1|Grüße aus Köln\n2|und, aus Bonn\n"),
        ("a.jsonl", '{"text": "Gr\\u00fcße aus Köln"}\r\n\r\n{"text": null}\n{"id": 2, "text": "und, aus Bonn"}'),
        ("a.jsonl", "\n".join(json.dumps({"text": line}) for line in LINES)),
        ("a.jsonl", '[{"text": "Grüße aus Köln"},\n{"text": "und, aus Bonn"}]'),
        ("a.csv", "text\nGrüße aus Köln\0\nund aus Bonn"),
        ("a.json", json.dumps([{"text": line} for line in TEXT.splitlines()], indent=2)),
    ],
)
@pytest.mark.filterwarnings("ignore::wordkin.WordkinWarning")
def test_records(saved, name, data):
    assert read(saved(data, name), field="text") == LINES


def test_every_cell_of_a_table_with_no_header(saved):
    assert read(saved("A1,B2\nB2,C3,A1\n", "a.csv"), field="*", split="whitespace") == [
        ["A1", "B2"],
        ["B2", "C3", "A1"],
    ]


def test_empty_records_are_counted(saved):
    with pytest.warns(WordkinWarning, match="2 records had nothing in 'text'"):
        read(saved("id,text\n1,a b\n2,\n3\n", "a.csv"), field="text")


@pytest.mark.parametrize(
    ("name", "data", "field", "message"),
    [
        ("a.csv", "id,body\n1,a b\n", None, "line 1: this file holds records.*--field.*'id', 'body'"),
        ("a.jsonl", '{"body": "a b"}', None, "holds records.*'body'"),
        ("a.csv", "id,body\n1,a b\n", "text", "no field 'text'.*'id', 'body'"),
        ("a.jsonl", '\n{"body": "a b"}', "text", "line 2: there is no field 'text'.*'body'"),
        ("a.csv", "id,text\n1,a b\n2,a, b\n", "text", "line 3: 3 cells, but the header has 2"),
        ("a.csv", 'id,text\n1,a b\n2,"a b\n3,c d\n', "text", "line 3: the quotation marks do not match"),
        ("a.jsonl", '{"text": "a b"}\n{"text": "a', "text", "line 2: this is not valid JSON"),
        ("a.jsonl", '{"text": "a b"}\n7', "text", "line 2: expected a JSON object"),
        ("a.jsonl", '{"text": {"en": "a b"}}', "text", "holds an object"),
        ("a.jsonl", '// export\n{"text": "a b"}', "text", "line 1: this is not valid JSON"),
        ("a.jsonl", "[" * 100_000, "text", "too deep"),
        ("a.json", '[{"text": "a b"},\n{"text": "c d"},\n', "text", "line 3: the JSON array has no end"),
        ("a.json", '[{"text": "a b"},\n{"id": 1\n"text": "c d"}]', "text", "line 3: this is not valid JSON"),
        ("a.jsonl", '{"text": "a b"\n{"text": "c d"}', "text", "line 1: this is not valid JSON"),
        ("a.csv", "\n" * 300 + "text\na b", "text", "starts with 200 empty lines"),
    ],
    ids=range(15),
)
def test_bad_records(saved, name, data, field, message):
    with pytest.raises(WordkinError, match=message):
        read(saved(data, name), field=field)


@pytest.mark.parametrize(
    ("name", "start", "filling", "options", "message"),
    [
        ("a.csv", 'id,text\n1,a b\n2,"a b\n', "3,c d\n", {"field": "text"}, "line 3: this record is over 1,000 char"),
        ("a.csv", "id,text,", "c,", {"field": "text"}, "line 1: this line is over 1,000 char"),
        ("a.jsonl", '{"text": "a b"}\n{"text": "', "c d ", {"field": "text"}, "line 2: this record is over 1,000 char"),
        ("a.txt", "a b\n", "c d ", {"unit": "paragraph"}, "line 2: this line is over 2,000 char"),
        ("a.txt", "a b\n", "c d ", {"split": str.split}, "line that starts 'c d c.* is over 2,000 char"),
    ],
    ids=range(5),
)
def test_what_has_no_end_is_refused_before_the_rest_is_read(saved, monkeypatch, name, start, filling, options, message):
    monkeypatch.setattr("wordkin.text.records.LONGEST_RECORD", 1000)
    monkeypatch.setattr("wordkin.text.decoding.LONGEST_LINE", 2000)
    with pytest.raises(WordkinError, match=message):
        read(saved((start + filling * 1_000_000).encode() + b"\xff", name), **options)


_JSON = st.recursive(st.none() | st.booleans() | st.floats(allow_nan=False) | st.text(), st.lists, max_leaves=4)


@given(
    st.lists(st.dictionaries(st.text(), _JSON, max_size=3), max_size=4), st.sampled_from([None, 1]), st.integers(1, 9)
)
def test_json_is_read_alike_wherever_its_blocks_end(records, indent, size):
    for text in (json.dumps(records, indent=indent), "\n".join(json.dumps(each, indent=indent) for each in records)):
        blocks = (text[start : start + size] for start in range(0, len(text), size))
        found = list(json_records("a.json", blocks, 10**6))
        assert [record for _, record in found] == records
        assert all("{" in text.split("\n")[line - 1] for line, _ in found)


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from([*'\n\r\t,;|"{}[]: \0\\', "text", '"text"', "a b", "null", "é"]))
    .map("".join)
    .map(str.encode)
    | st.binary(),
    st.sampled_from(["a.csv", "a.tsv", "a.jsonl", "a.json", "a.txt"]),
    st.sampled_from([None, "text", "*"]),
)
@pytest.mark.filterwarnings("ignore::wordkin.WordkinWarning")
def test_any_bytes_are_read_or_refused(saved, data, name, field):
    try:
        lines = read(saved(data, name), field=field)
    except WordkinError as error:
        assert str(error).endswith(".")
    else:
        assert len({word for line in lines for word in line}) >= 2


@pytest.fixture(scope="module")
def paragraphs(shakespeare_text):
    speeches = [" ".join(speech.split()) for speech in shakespeare_text.split("\n\n")]
    return [speech for speech in speeches if len(speech) > 200][:150]


@pytest.mark.parametrize(("width", "indent", "between"), [(70, "", "\n\n"), (76, "    ", "\n"), (50, "", "\r\n\r\n")])
def test_hard_wrapped_prose_is_read_by_paragraph(saved, paragraphs, width, indent, between):
    path = saved(between.join(textwrap.fill(p, width, initial_indent=indent) for p in paragraphs))
    with pytest.warns(WordkinWarning, match="hard-wrapped.*corpus.txt"):
        assert read(path) == read(paragraphs)
    assert len(read(path, unit="line")) > 3 * len(paragraphs)


def test_other_layouts_are_read_by_line(saved, paragraphs, shakespeare_text):
    baskets = [" ".join(f"item{(i * j) % 97:03}" for j in range(8)) for i in range(300)]
    sentences = [
        f"Sentence number {i} is about as long as all the others are." + "\n" * (i % 7 == 0) for i in range(300)
    ]
    for text in ("\n".join(paragraphs), "\n\n".join(paragraphs), "\n".join(baskets), "\n".join(sentences)):
        assert not is_hard_wrapped(text)
    assert not is_hard_wrapped(shakespeare_text[:200_000])
    with warnings.catch_warnings(action="error"):
        assert read(saved("a b\nc\n\nd e\n"), unit="paragraph") == [["a", "b", "c"], ["d", "e"]]


@needs_shared
@pytest.mark.parametrize(
    ("name", "wrapped"),
    [
        ("de/fontane-effi-briest", True),
        ("de/kafka-die-verwandlung", True),
        ("ru/lermontov-geroy-nashego-vremeni", True),
        ("zh/luxun-nahan", True),
        ("ru/pushkin-kapitanskaya-dochka", False),
        ("hi/premchand-eidgah", False),
        ("hi/premchand-algyojha", False),
    ],
)
def test_real_books_are_recognised(name, wrapped):
    with warnings.catch_warnings(record=True, action="always") as notes:
        read(SHARED / f"corpus/{name}.txt", encoding="latin-1" if name.startswith("de") else "utf-8")
    assert any("hard-wrapped" in str(note.message) for note in notes) == wrapped
