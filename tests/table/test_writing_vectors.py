"""Files for other programs."""

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st
from support import assert_refused, run_wordkin

import wordkin
from wordkin import Table, WordkinError

GENSIM = {"word2vec-text": {}, "word2vec-binary": {"binary": True}, "glove": {"no_header": True}}
FORMATS = [*GENSIM, "projector"]


@pytest.fixture(scope="module")
def awkward():
    """Random bits, and the numbers on and beside each power of two and of ten."""
    powers = np.float32([*2.0 ** np.arange(-149, 128), *10.0 ** np.arange(-45, 39), 0])
    bits = [powers.view(np.uint32) + np.uint32(step) for step in (0, 1, 2**32 - 1, 2**31)]
    values = np.concatenate([*bits, np.random.default_rng(0).integers(0, 2**32, 160_000, np.uint32)]).view(np.float32)
    vectors = values[np.isfinite(values)][:160_000].reshape(-1, 50)
    return Table([f"wö\u00a0{row}" for row in range(len(vectors))], vectors)


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("name", ["out", "out.gz"])
def test_others_read_the_same_bits(awkward, tmp_path, kind, name):
    awkward.save(tmp_path / name, kind)
    if kind == "projector":
        labels = tmp_path / name.replace("out", "out.metadata.tsv")
        words = np.loadtxt(labels, str, delimiter="\t", encoding="utf-8").tolist()
        vectors = np.loadtxt(tmp_path / name, np.float32, delimiter="\t")
    else:
        keyed = KeyedVectors.load_word2vec_format(tmp_path / name, **GENSIM[kind])
        words, vectors = keyed.index_to_key, keyed.vectors
    ours = wordkin.load(tmp_path / name)
    assert tuple(words) == ours.words == awkward.words
    assert vectors.tobytes() == ours.vectors.tobytes() == awkward.vectors.tobytes()


def test_numbers_are_written_as_people_write_them(tmp_path):
    Table(["a"], [[0.418, -1, 0, -0.0, 0.0001, 1e-5, 1234.5, 1e7, 1.5e30, 1 / 3]]).save(tmp_path / "v.txt")
    numbers = "0.418 -1.0 0.0 -0.0 0.0001 1.0e-05 1234.5 10000000.0 1.5e+30 0.33333334"
    assert (tmp_path / "v.txt").read_bytes() == f"1 10\na {numbers}\n".encode()


TOKENS = st.lists(st.sampled_from([*"a12. \t\n\r\0\u00a0\ufeff\udc80", "PK\3\4", "nan"]), max_size=3).map("".join)


@pytest.mark.filterwarnings("ignore:.*ending in a number")
@pytest.mark.parametrize("kind", FORMATS)
@given(st.lists(TOKENS, min_size=1, max_size=3, unique=True), st.integers(1, 3))
def test_a_file_reads_back_or_is_not_written(tmp_path_factory, kind, words, dim):
    table, folder = Table(words, np.arange(len(words) * dim).reshape(-1, dim) / 3), tmp_path_factory.mktemp("out")
    try:
        table.save(folder / "v", kind)
    except WordkinError as error:
        assert "cannot be written" in str(error) and not all(word.isalpha() and word != "nan" for word in words)
        assert list(folder.iterdir()) == []
    else:
        back = wordkin.load(folder / "v")
        assert back.words == table.words and np.array_equal(back.vectors, table.vectors)


def test_a_word_with_a_space_is_named_and_the_earlier_file_stays(tmp_path):
    table = Table(["new york"], [[1, 2]])
    (tmp_path / "v.txt").write_text("earlier")
    with pytest.raises(WordkinError, match="'new york'"):
        table.save(tmp_path / "v.txt")
    assert (tmp_path / "v.txt").read_text() == "earlier"
    table.save(tmp_path / "v.tsv")
    assert wordkin.load(tmp_path / "v.tsv").words == ("new york",)


@pytest.mark.parametrize(
    ("name", "found"),
    [
        ("v.VEC", "word2vec text"),
        ("v.bin.xz", "word2vec binary"),
        ("v.tsv.zst", "Projector (v.metadata.tsv.zst)"),
        ("v", None),
    ],
)
def test_the_name_chooses_the_format(tmp_path, name, found):
    Table(["a", "b"], [[0.5, 1], [2, 3]]).save(tmp_path / name)
    assert wordkin.load(tmp_path / name).info().format == found


def test_convert(shakespeare, shakespeare_file, tmp_path):
    out = tmp_path / "v.txt"
    result = run_wordkin("convert", shakespeare_file, out, "--to", "glove", "--limit", 50)
    assert "50 words" in result.stderr and out.read_text().startswith("the ")
    assert run_wordkin("convert", out, tmp_path / "v.wordkin").returncode == 0
    assert np.array_equal(wordkin.load(tmp_path / "v.wordkin").vectors, shakespeare.vectors[:50])
    assert_refused(run_wordkin("convert", out, out), "also an input")
    assert_refused(run_wordkin("convert", out, tmp_path / "x", "--to", "excel"), "word2vec-binary")
    assert_refused(run_wordkin("convert", out, tmp_path / "x.csv"), ".tsv")
