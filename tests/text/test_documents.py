"""Where lines came from, what a document is, and corpora made of chosen documents."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import lines_in

from wordkin import WordkinError, bpe
from wordkin.bpe.corpus import encode_pieces
from wordkin.progress import silent
from wordkin.text.collocations import join_pairs
from wordkin.text.corpus import encode
from wordkin.text.documents import find_documents, outline_for, subset
from wordkin.text.outline import Outline
from wordkin.text.passages import read_passages
from wordkin.text.reading import Reading

pytestmark = pytest.mark.filterwarnings("ignore::wordkin.WordkinWarning")


def documents_of(text, document="auto", **options):
    reading = Reading(**options)
    corpus = encode(text, reading, 1, outline=outline_for(document, reading))
    return corpus, find_documents(corpus, document)


def places(corpus):
    files, lines = corpus.lines.places()
    names = list(corpus.lines.outline.files)
    return [(names[file], line) for file, line in zip(files.tolist(), lines.tolist(), strict=True)]


@pytest.mark.parametrize("unit", ["line", "paragraph"])
def test_every_line_of_a_long_text_is_found_where_it_says(tmp_path, shakespeare_text, unit):
    halves = {tmp_path / "a.txt": shakespeare_text[:600_000], tmp_path / "b.txt": "\n\n" + shakespeare_text[600_000:]}
    for path, text in halves.items():
        path.write_bytes(text.replace("\n", "\r\n").encode())
    raw = {str(path): text.split("\n") for path, text in halves.items()}
    passages = {passage.number: passage for passage in read_passages(tmp_path, Reading(unit=unit))}
    assert all(
        p.text.startswith(raw[p.file][p.line - 1].strip()) and raw[p.file][p.line - 1] for p in passages.values()
    )

    corpus = encode(tmp_path, Reading(unit=unit), 5, outline=Outline())
    mine, known = [passages[number] for number in corpus.lines.numbers.tolist()], set(corpus.words)
    assert places(corpus) == [(passage.file, passage.line) for passage in mine]
    assert lines_in(corpus) == [[word for word in corpus.splitter.words(p.text) if word in known] for p in mine]
    assert corpus.lines.ends.tolist() == (np.flatnonzero(corpus.ids < 0) + 1).tolist()


@pytest.mark.parametrize(
    ("name", "content", "lines"),
    [
        ("a.csv", 'Title\nyear,text\n1990,"red cat\nold dog"\n\n1991,\n1992,red dog\n', [3, 3, 7]),
        ("a.jsonl", '{"text": "red cat\\r\\nold dog", "year": 1990}\n\n{"Text": "red dog", "year": "1992"}', [1, 1, 3]),
        (
            "a.json",
            json.dumps([{"text": "red cat\nold dog", "year": 1990}, {"text": "red dog", "year": 1992}], indent=1),
            [2, 2, 6],
        ),
    ],
)
def test_a_record_is_placed_at_its_first_line(tmp_path, name, content, lines):
    (path := tmp_path / name).write_text(content)
    passages = list(read_passages(path, Reading(field="text"), ["year"]))
    assert [(p.text, *p.fields) for p in passages] == [("red cat", "1990"), ("old dog", "1990"), ("red dog", "1992")]
    assert [p.line for p in passages] == lines
    corpus, documents = documents_of(path, "year", field="text")
    assert [line for _, line in places(corpus)] == lines
    assert documents.of_line.tolist() == [0, 0, 1]
    with pytest.raises(WordkinError, match=r"line \d: there is no field 'party' to group records by.*'year'"):
        documents_of(path, "party", field="text")


def test_places_survive_phrases_and_a_tokenizer():
    text = ["", "rare", "new york new york", "", "", "old new york old"]
    joined = join_pairs(encode(text, Reading(), 1, outline=Outline()), [("new", "york")], 2)
    assert places(joined) == [(None, 3), (None, 6)]
    pieces, _ = encode_pieces(text, Reading(), bpe.train(text, vocab_size=260), 1, 1, silent, Outline())
    assert places(pieces) == [(None, 2), (None, 3), (None, 6)]
    assert pieces.lines.gaps.tolist() == [1, 1, 3]


@pytest.mark.parametrize(
    ("files", "gap", "document", "meaning", "count"),
    [
        (12, "\n\n", "auto", "a file", 12),
        (2, "\n\n", "auto", "the text between blank lines", 20),
        (2, "\n", "auto", "a line or paragraph", 40),
        (2, "\n\n", "file", "a file", 2),
        (12, "\n\n", "line", "a line or paragraph", 240),
        (12, "\n \n", "section", "the text between blank lines", 120),
    ],
)
def test_what_a_document_is(tmp_path, files, gap, document, meaning, count):
    for file in range(files):
        (tmp_path / f"{file}.txt").write_text(gap.join(f"file {file} part {i}\nits {i} end {file}" for i in range(10)))
    _, documents = documents_of(tmp_path, document)
    assert (documents.meaning, len(documents), documents.about_copies()) == (meaning, count, None)


def test_records_with_no_value_stand_alone(tmp_path):
    (path := tmp_path / "a.csv").write_text("who,text\nann,a b\n,a c\nbo,b c\n,c a\nann,b a\n")
    assert documents_of(path, "who", field="text")[1].of_line.tolist() == [0, 1, 2, 3, 0]


def test_a_field_needs_records(tmp_path):
    (path := tmp_path / "a.txt").write_text("a b")
    with pytest.raises(WordkinError, match=r"--document must be one of.*--field"):
        documents_of(path, "author")


def test_copies_are_found():
    _, documents = documents_of([f"text number {i}" for i in range(10)] + ["Text, number 3!", "number text 3"])
    assert documents.originals.tolist() == [*range(10), 3, 11]
    assert "1 duplicate document" in documents.about_copies()
    assert "item 11, which repeats item 4" in documents.about_copies()


@given(st.lists(st.integers(0, 11), min_size=1, max_size=30))
def test_a_subset_holds_each_document_as_often_as_it_was_chosen(chosen):
    texts = [f"a{i} b{i % 3}\nc{i % 2} d" for i in range(12)]
    corpus, documents = documents_of(texts)
    made = subset(corpus, documents, np.array(chosen))
    assert sorted(lines_in(made)) == sorted(line.split() for i in chosen for line in texts[i].split("\n"))
    assert made.counts.tolist() == [sum(texts[i].split().count(word) for i in chosen) for word in made.words]


def test_a_subset_of_everything_is_the_corpus(shakespeare_text):
    corpus, documents = documents_of([shakespeare_text, shakespeare_text.replace("\n", " ") * 2], "line")
    assert subset(corpus, documents, np.arange(len(documents))[::-1]).account == corpus.account
