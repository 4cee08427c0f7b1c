"""Similarity benchmarks against gensim and SciPy, and the files that they come in."""

import lzma

import numpy as np
import pytest
from analogy_support import planted
from gensim.models import KeyedVectors
from scipy.stats import spearmanr
from support import SHARED, needs_shared

import wordkin
from wordkin.data import MEN
from wordkin.measure.similarity.reading import read_pairs

RATED = [("cat", "dog", 7.5), ("sun", "moon", 6), ("cup", "idea", 0.25)]


def read(tmp_path, text, column=None, words=None):
    (path := tmp_path / "pairs.csv").write_bytes(text.encode())
    return read_pairs(path, column, words, "utf-8")


def test_men_equals_gensim(tmp_path, shakespeare):
    (path := tmp_path / "men.txt").write_bytes(lzma.decompress(MEN.read_bytes()))
    peer = KeyedVectors(shakespeare.dim)
    peer.add_vectors(list(shakespeare.words), shakespeare.vectors.copy())
    for cutoff in (300_000, 2000):
        _, expected, percent_unknown = peer.evaluate_word_pairs(str(path), " ", restrict_vocab=cutoff)
        score = wordkin.score(shakespeare, cutoff=cutoff)
        assert (score.spearman, score.coverage) == pytest.approx((expected[0], 1 - percent_unknown / 100), abs=1e-4)
        assert score.pairs == 3000
        assert score.interval[0] < score.spearman < score.interval[1]


def test_models_are_compared_on_common_pairs_with_tied_ratings():
    table, random = planted()[0], np.random.default_rng(0)
    couples = [(f"filler{i}", f"filler{i + 1}") for i in range(200)]
    cosines = [table[a] @ table[b] / np.linalg.norm(table[a]) / np.linalg.norm(table[b]) for a, b in couples]
    pairs = [(*couple, round(5 * cosine + random.normal())) for couple, cosine in zip(couples, cosines, strict=True)]
    unrelated = wordkin.Table([f"filler{i}" for i in range(151)], random.normal(size=(151, 5)))
    comparison = wordkin.score([table, unrelated], pairs)
    assert (comparison.answered, [one.answerable for one in comparison.models]) == (150, [200, 150])
    assert comparison.models[0].spearman == pytest.approx(spearmanr(cosines[:150], [p[2] for p in pairs[:150]])[0])
    assert comparison.differences[0].spearman.interval[1] < 0
    assert "table 2 against table 1" in str(comparison)


@pytest.mark.parametrize(
    "text",
    [
        "cat dog 7.5\nsun moon 6\ncup idea .25",
        "cat dog 7,5\nsun moon 6,0\ncup idea 0,25",
        "\ufeffWort 1;Wort 2;Urteil\r\ncat;dog;7,5\r\n;;\r\nsun;moon;6\r\ncup;idea;0,25\r\n",
        'first,second,mean\ncat,dog,"7,5"\nsun,moon,6\ncup,idea,"0,25"\n',
        "# Word 1\tWord 2\tHuman (mean)\ncat\tdog\t7.5\nsun\tmoon\t6\ncup\tidea\t0.25\n",
        ",word1,word2,how alike\n0,cat,dog,7.5\n1,sun,moon,6\n2,cup,idea,0.25\n",
        "score,word1,word2\n7.5,cat,dog\n6,sun,moon\n0.25,cup,idea\n",
        "1,cat,dog,7.5\n2,sun,moon,6\n3,cup,idea,0.25\n",
        "score,pos,word1,word2,sd\n7.5,N,cat,dog,1\n6,N,sun,moon,2\n0.25,N,cup,idea,1\n",
        "Word 1,Word 2,Human (mean),1,2\ncat,dog,7.5,7,8\nsun,moon,6,6,6\ncup,idea,0.25,0,0.5\n",
    ],
)
@pytest.mark.filterwarnings("error")
def test_every_layout_gives_the_same_pairs(tmp_path, text):
    pairs = read(tmp_path, text)
    assert pairs.rows() == RATED


def test_what_is_left_out_is_reported(tmp_path):
    with pytest.warns(wordkin.WordkinWarning) as notes:
        pairs = read(tmp_path, "Ratings,,\nx,y,z\nbig,small,NA\ncat,dog,7.5\nsun,moon,6\nup,down,\ncup,idea,0.25\n")
    assert pairs.rows() == RATED
    assert "title: 'Ratings'" in str(notes[0].message)
    assert "2 pairs with no score, on line 3, 6" in str(notes[1].message)


def test_an_ambiguous_column_must_be_chosen(tmp_path):
    text = "x,y,Similarity,Relatedness\ncat,dog,1,7.5\nsun,moon,2,6\ncup,idea,3,0.25\n"
    with pytest.raises(wordkin.WordkinError, match=r"ambiguous.*--column.*3 \(Similarity\), 4 \(Relatedness\)"):
        read(tmp_path, text)
    assert [read(tmp_path, text, column).rows() for column in ("relatedness", "4", 4)] == [RATED] * 3
    with pytest.raises(wordkin.WordkinError, match="no single column is called 'mean'"):
        read(tmp_path, text, "mean")


def test_ambiguous_words_must_be_chosen(tmp_path):
    text = "noun,cat,dog,7.5\nnoun,sun,moon,6\nnoun,cup,idea,0.25\n"
    with pytest.raises(wordkin.WordkinError, match="--words"):
        read(tmp_path, text)
    assert read(tmp_path, text, words="2,3").rows() == RATED


def test_item_ids_are_words(tmp_path):
    assert read(tmp_path, "101 102 4\n103 104 5\n").rows() == [("101", "102", 4), ("103", "104", 5)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cat dog 1\nsun moon high\ncup idea 2\n", "line 2: expected two words and a score"),
        ("cat,dog,1\ncup,idea,2\nsun,moon,6,5\nup,down,3\n", "line 3: 4 cells"),
        ("cat;dog;1.5\nsun;moon;1,234\n", "line 2: the scores mix"),
        ("x,y,z\ncat,dog,about 7\nsun,moon,6\ncup,idea,2\n", "line 2: expected two words and a score"),
        ("cat dog\nsun moon\n", "no rated pairs"),
    ],
)
def test_bad_files_are_refused_with_the_place(tmp_path, text, message):
    with pytest.raises(wordkin.WordkinError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ([("a", "b", 1), ("a", "zebra", 2)], "1 of the 2 pairs .* lacks 'zebra'"),
        ([("a", "b", 1), ("a", "c", 1), ("b", "c", 1)], "same rating"),
        ([("a", "b", 1), ("a", "c", 2), ("b", "c", 3)], "same cosine"),
        ([("a", "b", float("nan"))], "Pair 1"),
    ],
)
def test_an_undefined_correlation_is_refused(pairs, message):
    with pytest.raises(wordkin.WordkinError, match=message):
        wordkin.score(wordkin.Table(list("abc"), np.eye(3)), pairs)


@needs_shared
@pytest.mark.parametrize(
    ("name", "count", "first"),
    [
        ("wordsim353/combined.tab", 353, 6.77),
        ("wordsim353/wordsim353.tsv", 353, 6.77),
        ("SimLex-999/SimLex-999.txt", 999, 1.58),
        ("MEN/MEN_dataset_natural_form_full", 3000, 50),
    ],
)
def test_published_sets_load_as_they_are(name, count, first):
    pairs = read_pairs(SHARED / "eval/similarity" / name, None, None, "utf-8")
    assert (len(pairs.places), pairs.ratings[0]) == (count, first)
