"""The .wordkin file."""

import gzip
import json

import numpy as np
import pytest
import xxhash
from hypothesis import given
from hypothesis import strategies as st
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from support import DATA

import wordkin
from wordkin import Table, WordkinError

FORMAT_1 = DATA / "format-1.wordkin"


def everything(path):
    table = wordkin.load(path)
    contexts = None if table.contexts is None else table.contexts.tobytes()
    return table.words, table.vectors.tobytes(), contexts, table.counts.tolist(), table.info(), table["cats"].tobytes()


def rewrite(path, change):
    """Follows docs/file-format.md, with the safetensors library."""
    tensors = load_file(FORMAT_1)
    with safe_open(FORMAT_1, "np") as file:
        about = json.loads(file.metadata()["wordkin"])
    del about["checksum"]
    change(about, tensors)
    shapes = {name: values.shape for name, values in tensors.items()}
    about["checksum"] = xxhash.xxh3_64_hexdigest(json.dumps([about, shapes], sort_keys=True).encode())
    save_file(tensors, path, {"wordkin": json.dumps(about)})
    return path


def test_a_file_of_format_1_opens_whole(tmp_path):
    table, stored = wordkin.load(FORMAT_1), load_file(FORMAT_1)
    assert table.words[:3] == ("the", "cat", "dog") and "café" in table.words
    assert table.counts[:3].tolist() == [80, 40, 40]
    assert np.array_equal(table.vectors, stored["vectors"]) and np.array_equal(table.contexts, stored["contexts"])
    assert (table.origin.settings["dim"], len(table.origin.losses), table.origin.corpus.lines) == (4, 3, 60)
    assert table.id("CAT") == 1
    assert table.nearest("cats").composed[0].ngrams == 3
    table.save(tmp_path / "again.wordkin")
    assert everything(tmp_path / "again.wordkin") == everything(FORMAT_1)


def test_round_trip_and_determinism(shakespeare, shakespeare_file, tmp_path):
    table = wordkin.load(shakespeare_file)
    assert [table.id(word) for word in shakespeare.words] == list(range(len(table)))
    assert (table.words, table.info()) == (shakespeare.words, shakespeare.info())
    for part in ("vectors", "contexts", "counts"):
        assert np.array_equal(getattr(table, part), getattr(shakespeare, part))
    table.save(tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes() == shakespeare_file.read_bytes()
    first = wordkin.load(shakespeare_file, limit=5)
    assert first.words == table.words[:5] and np.array_equal(first.contexts, table.contexts[:5])


@given(st.lists(st.binary(max_size=4), min_size=1, max_size=8, unique=True))
def test_any_token_survives(tmp_path_factory, tokens):
    words, path = [token.decode("utf-8", "surrogateescape") for token in tokens], tmp_path_factory.mktemp("t") / "t"
    Table(words, np.eye(len(words))).save(path)
    table = wordkin.load(path)
    assert [table.id(word) for word in words] == list(range(len(words))) and table.words == tuple(words)


@pytest.mark.parametrize("word", ["\ud800", "\udcc3\udca9"])
@pytest.mark.parametrize("name", ["t.wordkin", "t.txt"])
def test_a_word_without_bytes_of_its_own_is_refused(tmp_path, word, name):
    with pytest.raises(WordkinError, match="surrogate"):
        Table(["é", word], np.eye(2)).save(tmp_path / name)
    assert list(tmp_path.iterdir()) == []


def test_a_compressed_file_opens(tmp_path):
    (tmp_path / "t.gz").write_bytes(gzip.compress(FORMAT_1.read_bytes()))
    assert everything(tmp_path / "t.gz") == everything(FORMAT_1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda about, _: about.update(version=2), "format version 2"),
        (lambda about, _: about.update(phrases=[]), "'phrases'"),
        (lambda about, _: about["splitter"].update(stem=True), "'stem'"),
        (lambda about, _: about["splitter"].update(split="morphemes"), "'morphemes'"),
        (lambda about, _: about["training"].update(runs=3), "'runs'"),
        (lambda about, _: about["training"]["corpus"].update(files=3), "'files'"),
        (lambda about, _: about["subwords"].update(hash="other"), "'hash'"),
        (lambda _, tensors: tensors.update(biases=np.zeros(3, np.float16)), "'biases'"),
    ],
)
def test_a_newer_file_is_refused_rather_than_trimmed(tmp_path, change, message):
    assert everything(rewrite(tmp_path / "same", lambda *_: None)) == everything(FORMAT_1)
    with pytest.raises(WordkinError, match=f"from a newer wordkin.*{message}"):
        wordkin.load(rewrite(tmp_path / "newer", change))


def test_a_cut_off_file_is_refused(tmp_path):
    data = FORMAT_1.read_bytes()
    for size in [*range(0, len(data), 13), len(data) - 1]:
        (path := tmp_path / str(size)).write_bytes(data[:size])
        with pytest.raises(WordkinError, match="cut off" if size > 40 else None):
            wordkin.load(path)


def test_a_flipped_bit_is_noticed_or_changes_nothing(tmp_path):
    data, right, noticed = FORMAT_1.read_bytes(), everything(FORMAT_1), 0
    for place in range(len(data)):
        (path := tmp_path / str(place)).write_bytes(
            data[:place] + bytes([data[place] ^ 1 << place % 8]) + data[place + 1 :]
        )
        try:
            assert everything(path) == right
        except WordkinError:
            noticed += 1
    assert noticed > 0.99 * len(data)


def test_only_the_blocks_that_are_read_are_checked(tmp_path):
    vectors = np.arange(600_000, dtype=np.float32).reshape(600, 1000)
    Table(map(str, range(600)), vectors).save(tmp_path / "t")
    (tmp_path / "bad").write_bytes((tmp_path / "t").read_bytes().replace(vectors[-1].tobytes(), bytes(4000)))
    table = wordkin.load(tmp_path / "bad")
    assert np.array_equal(table["0"], vectors[0])
    for read in (lambda: table["599"], lambda: table.vectors, lambda: table.nearest("1"), table.info):
        with pytest.raises(WordkinError, match="damaged"):
            read()
