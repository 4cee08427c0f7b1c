"""Question files as they are published, saved and typed."""

import contextlib
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SHARED, needs_shared

from wordkin import WordkinError, WordkinWarning
from wordkin.measure.analogies.reading import read_questions
from wordkin.measure.similarity.reading import read_pairs

EXPECTED = [("family", "man", "woman", "king", "queen"), ("plural", "cat", "cats", "bär", "bären")]
CLEAN = ": family\nman woman king queen\n: plural\ncat cats bär bären\n"


def spelt_out(questions):
    numbers = zip(questions.category, questions.example, questions.asked, strict=True)
    return [(questions.categories[c].name, *questions.pairs[x], *questions.pairs[y]) for c, x, y in numbers]


def read(tmp_path, text, name="list.txt", encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return read_questions(tmp_path / name)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace(" ", "\t").rstrip(),
        "# mine\n:family\n  man  woman king queen \n: plural\ncat : cats :: bär : bären\n",
        ": family,,,\nman,woman,king,queen\n,,,\n: plural,,,\ncat, cats, bär, bären\n",
        ",type,word1,word2,word3,target\n0,family,man,woman,king,queen\n1,plural,cat,cats,bär,bären\n",
        'sep=;\nAnswer;A;B;C;Category\n"queen";man;woman;king;family\nbären;cat;cats;bär;plural\n',
        "category\ta\ta'\tb\tb'\tnotes\nfamily\tman\twoman\tking\tqueen\tfamous\nplural\tcat\tcats\tbär\tbären\t\n",
    ],
)
@pytest.mark.filterwarnings("error")
def test_every_layout_gives_the_same_questions(tmp_path, text):
    assert spelt_out(read(tmp_path, text)) == EXPECTED


def test_utf16_and_a_title(tmp_path):
    text = "My list;;;;\n\ntype;word1;word2;word3;word4\nfamily;man;woman;king;queen\nplural;cat;cats;bär;bären\n"
    with pytest.warns(WordkinWarning, match="title: 'My list'"):
        assert spelt_out(read(tmp_path, text, encoding="utf-16")) == EXPECTED


@pytest.mark.parametrize("text", ["a b c d\nb a d c\n", ": toy\nw1 w2 w3 w4\nw5 w6 w7 w8\n", "#a #b #c #d\nx y z v\n"])
def test_toy_words_are_not_taken_for_a_header_or_comment(tmp_path, text):
    assert len(read(tmp_path, text)) == 2


@pytest.mark.parametrize(
    ("first", "is_header"),
    [("country,capital", True), ("Land,Hauptstadt", True), ("pays,ville", True), ("italy,rome", False)],
)
def test_a_sheet_of_pairs_may_name_its_relation(first, is_header, tmp_path):
    (path := tmp_path / "pays-ville.csv").write_text(f"{first}\nfrance,paris\njapan,tokyo\n")
    with pytest.warns(WordkinWarning, match="for a header" if is_header else "as a pair"):
        assert len(read_questions(path).categories[0].crossed) == 3 - is_header


@pytest.mark.parametrize(
    ("name", "first", "is_header"),
    [
        ("a.csv", "Einzahl,Mehrzahl", True),
        ("a.csv", "one thing,many things", True),
        ("a.csv", "WORT,WORTE", True),
        ("a.csv", "wort,worte", True),
        ("a.csv", "Baum,Bäume", False),
        ("a.txt", "singular,plural", True),
    ],
)
def test_an_unusual_header_is_told_from_the_pairs_under_it(name, first, is_header, tmp_path):
    pairs = "Haus,Häuser\nKind,Kinder\nHund,Hunde\nFrau,Frauen\nApfel,Äpfel\n"
    (tmp_path / name).write_text(f"{first}\n{pairs}", "utf-8")
    with pytest.warns(WordkinWarning, match="for a header" if is_header else "as a pair"):
        assert len(read_questions(tmp_path / name)) == (20 if is_header else 30)


def test_a_category_may_be_typed_in_several_ways(tmp_path):
    text = "category,word1,word2\nLänder,a,b\nländer,c,d\nLa\u0308nder,e,f\n"
    questions = read(tmp_path, text, "list.csv")
    assert ([category.name for category in questions.categories], len(questions)) == (["Länder"], 6)


def test_files_may_use_the_same_headings(tmp_path):
    for name in ("de.txt", "en.txt"):
        (tmp_path / name).write_text(f": family\nman woman king {name}\n")
    names = [category.name for category in read_questions(tmp_path).categories]
    assert names == [f"family ({tmp_path / name})" for name in ("de.txt", "en.txt")]


def test_a_folder_of_pair_lists(tmp_path):
    (tmp_path / "I01 [noun - plural].txt").write_text("cat\tcats\ndog\tdogs")
    (tmp_path / "L01 [hypernyms].txt").write_bytes(b"ant\tinsect/animal/\r\noak\ttree")
    (tmp_path / "metadata.json").write_text("{}")
    with pytest.warns(WordkinWarning, match=r"metadata\.json"):
        questions = read_questions(tmp_path)
    assert [category.kind for category in questions.categories] == ["syntactic", "semantic"]
    assert spelt_out(questions)[2:] == [
        ("L01 [hypernyms]", "ant", "insect", "animal", "oak", "tree"),
        ("L01 [hypernyms]", "oak", "tree", "ant", "insect", "animal"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "one two three\n", "line 5: expected four words"),
        (CLEAN + "one two\n", "line 5: expected four words"),
        (": s\none two three\n", "line 2: expected four words"),
        ("man,woman,,queen\nman,woman,king,queen\n", "line 1: expected four words"),
        ("cat cats\ndog dogs\nbig red bus\n", "line 3: expected a pair"),
        ("category,word2,word3,word4\nfamily,woman,king,queen\n", "line 1: name the columns"),
        (": empty\n", "holds no questions"),
        ("", "holds no questions"),
        ("".join(f"x{i} y{i}\n" for i in range(1001)), "1,001,000 questions"),
        ("x" * 200_000, "line 1: a test set may have"),
        ("".join(f"x{i} y z odd{j}\n" for i in range(5) for j in range(5)), "odd-one-out"),
    ],
    ids=range(11),
)
def test_bad_files_are_refused_with_the_place(tmp_path, text, message):
    with pytest.raises(WordkinError, match=message):
        read(tmp_path, text)


PIECES = [*' \t\n\n\n,;|"/:#\r\xa0', "a", "b", "word1", "word2", "type", "score", "1", "2,5", "-", "cat", "NA", "٣"]


@given(st.lists(st.sampled_from(PIECES) | st.sampled_from(["x,y,3\n", "a,b,c,d\n", "p q 1\n"]), max_size=25))
def test_any_text_is_read_or_refused(tmp_path, pieces):
    (path := tmp_path / "any.csv").write_text("".join(pieces), "utf-8")
    with warnings.catch_warnings(action="ignore", category=WordkinWarning):
        with contextlib.suppress(WordkinError):
            assert all(read_questions(path).words)
        with contextlib.suppress(WordkinError):
            assert all(first and second for first, second, _ in read_pairs(path, None, None, "utf-8").rows())


@needs_shared
@pytest.mark.filterwarnings("ignore::wordkin.WordkinWarning")
@pytest.mark.parametrize(
    ("name", "count", "categories", "kinds"),
    [
        ("google/questions-phrases.txt", 3218, 5, {None}),
        ("BATS_3.0", 98_000, 40, {"semantic", "syntactic"}),
        ("BATS_3.0/2_Derivational_morphology/D02 [un+adj_reg].txt", 2450, 1, {"syntactic"}),
        ("msr/msr.txt", 8000, 1, {None}),
        ("msr/msr.csv", 8000, 16, {"syntactic"}),
        ("de/syntactic.questions", 10_000, 20, {"syntactic"}),
        ("de/semantic_op.questions", 300, 1, {"semantic"}),
        ("de", 10_840, 22, {"semantic", "syntactic"}),
    ],
)
def test_published_sets_load_as_they_are(name, count, categories, kinds):
    questions = read_questions(SHARED / "eval" / name)
    assert (len(questions), len(questions.categories)) == (count, categories)
    assert {category.kind for category in questions.categories} == kinds
    assert all(word and word == word.strip() for word in questions.words)
