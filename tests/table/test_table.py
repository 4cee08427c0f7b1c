"""The table and its queries, against worked examples and gensim."""

import copy
import json
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st
from support import assert_refused, run_wordkin

import wordkin
from wordkin import Table, UnknownWordError, WordkinError, WordkinWarning
from wordkin.table.expression import format_expression, parse_expression

ROYALS = Table(["man", "woman", "king", "queen"], [[1, 0, 0], [1, 0.2, 0], [0, 0, 1], [0, 1, 1]])
PADDED = Table(["pad", "cat", "dog"], [[0, 0], [1, 0], [1, 1]], counts=[9, 5, 2])


def words_of(hits):
    return [hit.word for hit in hits]


@pytest.fixture(scope="module")
def pair():
    words, vectors = [f"w{row}" for row in range(500)], np.random.default_rng(0).standard_normal((500, 20))
    keyed = KeyedVectors(20)
    keyed.add_vectors(words, vectors)
    return Table(words, vectors), keyed


def assert_agrees(ours, theirs):
    assert words_of(ours) == [word for word, _ in theirs]
    assert [hit.score for hit in ours] == pytest.approx([score for _, score in theirs], abs=1e-6)


def test_queries_agree_with_gensim(pair):
    table, keyed = pair
    for word in table.words[:20]:
        assert_agrees(table.nearest(word), keyed.most_similar(word))
        assert_agrees(table.nearest(word, 5, within=100), keyed.most_similar(word, topn=5, restrict_vocab=100))
        assert_agrees(table.nearest(table[word] + 1), keyed.similar_by_vector(keyed[word] + 1))
        assert_agrees(table.nearest(f"{word} - w30 + w31"), keyed.most_similar([word, "w31"], ["w30"]))
        assert_agrees(table.analogy(f"{word} - w30 + w31").excluded, keyed.most_similar([word, "w31"], ["w30"]))
        assert table.cosine(word, "w40") == pytest.approx(keyed.similarity(word, "w40"), abs=1e-6)
        group = [word, "w50", "w51", "w52"]
        assert table.odd_one_out(group).word == keyed.doesnt_match(group)
        assert table.nearest(word, 1, within=group[1:])[0].word == keyed.most_similar_to_given(word, group[1:])
        assert table.mean(" ".join(group)) == pytest.approx(keyed.get_mean_vector(group, pre_normalize=False), abs=1e-6)


def test_a_batch_gives_what_single_queries_give(pair):
    table, _ = pair
    queries = ["w3", table["w4"], "w1 + w2 - w3"]
    assert list(table.nearest_many(iter(queries), 7)) == [table.nearest(query, 7) for query in queries]
    assert [near[0].word for near in table.nearest_many(table.vectors, 1)] == list(table.words)
    assert len(table.nearest_many([])) == 0


def test_a_zero_row_is_no_neighbour_and_has_none():
    assert [(hit.word, round(hit.score, 4)) for hit in PADDED.nearest("cat")] == [("dog", 0.7071)]
    for ask in (PADDED.nearest, lambda query: PADDED.cosine("cat", query)):
        for query in ("pad", [0, 0], "cat - cat"):
            with pytest.raises(WordkinError, match="no direction"):
                ask(query)
    with pytest.raises(WordkinError, match="no direction"):
        PADDED.mean("nothing known")
    assert "1 row of zeros" in PADDED.info().oddities[0]


def test_analogy_gives_both_answers():
    result = ROYALS.analogy("king - man + woman")
    assert (result.excluded[0].word, result.allowed[0].word) == ("queen", "king")
    assert "only when the inputs are excluded" in str(result)


@pytest.mark.parametrize("size", [1e-44, 1e-30, 1e30, 3e38])
def test_lengths_beyond_float32_do_not_change_directions(size):
    table = Table(["far", "cat", "dog", "down"], [[size, size], [1, 0], [1, 0.9], [-size, 0]])
    assert words_of(table.nearest("dog")) == ["far", "cat", "down"]
    assert table.cosine("far", "cat") == pytest.approx(0.5**0.5)
    assert words_of(table.nearest([1e300, 1e300], 1)) == ["far"]


def test_ties_go_to_the_earlier_row_even_within_a_list():
    table = Table(list("edcba"), [[3, 3], [1, 1], [7, 7], [0, 1], [2, 2]])
    assert words_of(table.nearest([1, 2], 3)) == ["e", "d", "c"]
    assert words_of(table.nearest([1, 2], 2, within=["a", "c", "d"])) == ["d", "c"]


@pytest.mark.parametrize(
    ("text", "formatted"),
    [
        ("king-man+woman", "king - man + woman"),
        ("  king − man\t+ woman ", "king - man + woman"),
        ("-king", "- king"),
        ("e-mail + c++", "e-mail + c++"),
        ('"new york" - city', "new york - city"),
        ("king + +", "king + +"),
    ],
)
def test_expressions(text, formatted):
    assert format_expression(parse_expression(text, {"e-mail", "c++", "+"}.__contains__)) == formatted


@pytest.mark.parametrize("text", ["", "king -", "king man", "king - - man", "+"])
def test_malformed_expressions(text):
    with pytest.raises(WordkinError, match="king - man"):
        parse_expression(text, lambda word: False)


@given(st.text('ab+-" −', max_size=12))
def test_any_expression_is_parsed_or_refused(text):
    try:
        terms = parse_expression(text, {"a-b", "-"}.__contains__)
    except WordkinError:
        return
    assert terms and all(sign in (1, -1) and word in text for sign, word in terms)


def test_an_unknown_hyphenated_word_is_not_arithmetic():
    with pytest.raises(UnknownWordError):
        ROYALS.nearest("king-man")


def test_spellings_are_searched_only_when_read_and_among_the_first_words(monkeypatch):
    monkeypatch.setattr("wordkin.table.spelling._COMPARED", 2)
    table = wordkin.Table(["the", "king", "kind", "Kink"], np.eye(4))
    with pytest.raises(KeyError) as caught, monkeypatch.context() as patch:
        patch.setitem(sys.modules, "rapidfuzz", None)
        table["kink"]
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert (error.word, error.suggestions) == ("kink", ("Kink", "king"))
        assert str(error) == "'kink' is not in the table. Did you mean 'Kink', 'king'?"


def test_unknown_words_get_suggestions_and_queries_are_normalised(shakespeare):
    with pytest.raises(KeyError, match="Did you mean 'queen'") as caught:
        shakespeare["queeen"]
    assert (caught.value.word, caught.value.suggestions[0]) == ("queeen", "queen")
    with pytest.raises(UnknownWordError, match="--min-count"):
        shakespeare.id("xylophonist")
    with pytest.raises(UnknownWordError, match="2 words: good night"):
        shakespeare.id("good-night")
    with pytest.raises(UnknownWordError, match=r"table\.$"):
        Table(["a"], [[1]]).id("猫")
    assert shakespeare.id(" KING ") == shakespeare.words.index("king")
    assert 5 not in shakespeare and "king\u00a0" not in shakespeare
    lookup = shakespeare.lookup("The king's xylophone!")
    assert lookup.tokens == ("the", "king's", "xylophone") and lookup.ids[2] is None
    assert np.array_equal(lookup.rows[0], shakespeare["the"])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Table(["a", "a"], [[1], [2]]), "listed 2 times"),
        (lambda: Table([1], [[1]]), "must be strings"),
        (lambda: Table("ab", [[1], [2]]), "single string"),
        (lambda: Table(["a"], [[1], [2]]), "one row"),
        (lambda: Table([], []), "one row"),
        (lambda: Table(["a", "b"], [[1], [2, 3]]), "equal length"),
        (lambda: Table(["a"], [[np.nan]]), "NaN"),
        (lambda: Table(["a"], [[1e300]]), "infinite"),
        (lambda: Table(["a"], [[1]], [1, 2]), "one count"),
        (lambda: ROYALS.nearest("king", 0), "k must be"),
        (lambda: ROYALS.nearest("king", 2.5), "k must be"),
        (lambda: ROYALS.nearest([1, 2]), "3 numbers"),
        (lambda: ROYALS.nearest(["king", "man"]), "nearest_many"),
        (lambda: ROYALS.nearest([1, 2, np.inf]), "infinite"),
        (lambda: ROYALS.nearest("king", within=["x"]), "None of the listed"),
        (lambda: ROYALS.nearest_many("king"), "single string"),
        (lambda: ROYALS.odd_one_out(["king", "man"]), "three words"),
        (lambda: ROYALS.arrange({"king": 1}), "from 0"),
        (lambda: ROYALS[0], "strings"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(WordkinError, match=message):
        call()


@pytest.mark.parametrize(
    "remake", [lambda table: table, copy.deepcopy, lambda table: pickle.loads(pickle.dumps(table))]
)
def test_a_table_cannot_be_changed(remake):
    source = np.eye(2, dtype=np.float32)
    table = remake(Table(["a", "b"], source, [2, 1]))
    frame = table.to_frame()
    source[0, 0] = table["a"][0] = frame.iloc[0, 0] = 9
    for array in (table.vectors, table.counts):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 9
        with pytest.raises(ValueError, match="WRITEABLE"):
            array.flags.writeable = True
    with pytest.raises(AttributeError):
        table.words = ()
    assert table.vectors.tolist() == [[1, 0], [0, 1]]


def test_threads_can_share_a_freshly_opened_table(shakespeare, shakespeare_file):
    table, words = wordkin.load(shakespeare_file), shakespeare.words[:300]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(table.nearest, words)) == list(shakespeare.nearest_many(words))
    assert pickle.loads(pickle.dumps(table)).nearest("king") == shakespeare.nearest("king")


def test_subsets():
    with pytest.warns(WordkinWarning, match="'emu'"):
        part = PADDED.subset(["dog", "emu", "cat", "dog"])
    assert (part.words, part.vectors.tolist(), part.counts.tolist()) == (("dog", "cat"), [[1, 1], [1, 0]], [2, 5])
    assert PADDED.subset(2).words == ("pad", "cat")
    assert PADDED.subset(99).words == PADDED.words


def test_a_vocabulary_of_ones_own_and_torch():
    import torch

    arranged = PADDED.arrange({"emu": 2, "dog": 0, "cat": 1, "yak": 3})
    assert arranged.vectors.tolist() == [[1, 1], [1, 0], [0, 0], [0, 0]]
    assert (arranged.coverage, arranged.missing) == (0.5, ("emu", "yak"))
    assert "2 of 4 words (50.0%)" in str(arranged)
    assert arranged.to_torch()(torch.tensor([0])).tolist() == [[1, 1]]
    layer = PADDED.to_torch(freeze=False)
    assert isinstance(layer, torch.nn.Embedding) and layer.weight.requires_grad
    layer.weight.data += 1
    back = Table.from_torch(PADDED.words, layer.to(torch.bfloat16))
    assert np.array_equal(back.vectors, PADDED.vectors + 1)


def test_results_become_frames_json_and_safe_html():
    table = Table(["<b>", "\x1b[2J", "cat"], [[1, 0], [1, 1], [0, 1]])
    near = table.nearest("cat")
    assert near.to_frame().to_dict("list") == {"rank": [1, 2], "word": ["\x1b[2J", "<b>"], "score": [near[0].score, 0]}
    assert "<b>" not in near._repr_html_() and "\x1b" not in str(near)
    results = {
        table.nearest_many(["cat", "<b>"]): 4,
        table.analogy("cat + <b>"): 4,
        table.odd_one_out(table.words): 3,
        table.similarity("cat", "<b>"): 1,
        table.arrange(["cat", "x"]): 2,
        table.info(): 1,
    }
    for result, rows in [*results.items(), (table.lookup("cat x"), 2)]:
        assert len(result.to_frame()) == rows
        assert json.loads(result.to_json()) == result.to_dict()


def test_commands(shakespeare, shakespeare_file, tmp_path):
    def ask(command, *arguments):
        return json.loads(run_wordkin(command, shakespeare_file, *arguments, "--json").stdout)

    (tmp_path / "list.txt").write_bytes(b"\xef\xbb\xbfduke\r\n\r\nqueen \r\n")
    listed = shakespeare.nearest("king", within=["duke", "queen"])
    assert ask("near", "king", "--within", tmp_path / "list.txt") == listed.to_dict()
    assert ask("near", "king", "--limit", 300) == shakespeare.nearest("king", within=300).to_dict()
    assert ask("near", "king", "queen", "-k", 2) == shakespeare.nearest_many(["king", "queen"], 2).to_dict()
    assert ask("near", "king", "-", "man") == shakespeare.nearest("king - man").to_dict()
    assert ask("cosine", "king", "queen")["score"] == shakespeare.cosine("king", "queen")
    assert ask("odd", "father", "mother", "sister", "sword")["word"] == "sword"
    assert_refused(run_wordkin("near", shakespeare_file, "queeen"), "'queen'")


def test_one_query_loads_no_heavy_library(shakespeare_file, tmp_path):
    (tmp_path / "v.txt").write_text("king 1 0\nqueen 1 1\n")
    for path in (shakespeare_file, tmp_path / "v.txt"):
        result = run_wordkin("near", path, "king", env={"PYTHONPROFILEIMPORTTIME": "1"})
        loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
        assert result.returncode == 0 and "numpy" in loaded
        assert not loaded & {"llvmlite", "scipy", "torch", "pandas", "huggingface_hub", "tokenizers"}


def test_a_sum_is_zero_if_each_of_its_numbers_is_within_rounding():
    table = Table(["a", "b"], [[1] + [0] * 100, [1] + [5e-7] * 100])
    with pytest.raises(WordkinError, match="is zero"):
        table.nearest("a - b")
