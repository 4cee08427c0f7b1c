"""Other programs' vector files."""

import bz2
import codecs
import contextlib
import gzip
import lzma
import shlex
import struct
import subprocess
import sys
import tracemalloc
import zipfile

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SHARED, assert_refused, needs_shared, run_wordkin

import wordkin
from wordkin import WordkinError, WordkinWarning
from wordkin.cli.opening import open_table
from wordkin.errors import collected_notes
from wordkin.table.formats import lines, opening
from wordkin.table.formats.decimals import parse_rows

TEXT = b"2 2\ncat 1 0.5\ndog -0.25 1e-05\n"
RIGHT = {"cat": [1, 0.5], "dog": [-0.25, float(np.float32(1e-5))]}


def binary(rows, end=b"", count=None):
    header = b"%d %d\n" % (len(rows) if count is None else count, len(next(iter(rows.values()))))
    return header + b"".join(word.encode() + b" " + np.float32(row).tobytes() + end for word, row in rows.items())


def fasttext(signed=True, buckets=4, quantised=False):
    """One word in two dimensions. It holds four n-gram rows, whatever it declares."""
    start = struct.pack("<12id3iq", 2, *[1] * 7, buckets, 3, 6, 1, 0.1, 1, 1, 0, 9)
    entry, rows = b"cat\0" + struct.pack("<qb", 9, 0), struct.pack("<2q10f", buckets + 1, 2, *range(10))
    if not signed:
        return start + entry + rows
    return struct.pack("<2i", 793712314, 12) + start + struct.pack("<q", -1) + entry + bytes([quantised]) + rows


def as_dict(table):
    return dict(zip(table.words, table.vectors.tolist(), strict=True))


@pytest.fixture
def read(tmp_path):
    def read(data, name="vectors", **options):
        (tmp_path / name).write_bytes(data)
        return as_dict(wordkin.load(tmp_path / name, **options))

    return read


@pytest.mark.parametrize("plain", [TEXT, TEXT[4:]], ids=["header", "no header"])
@pytest.mark.parametrize(
    "vary",
    [
        lambda data: data,
        lambda data: codecs.BOM_UTF8 + data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: data.replace(b"\n", b" \n"),
        lambda data: b"\n" + data.replace(b"\n", b"\n \r\n"),
        lambda data: data.rstrip(),
        lambda data: data.replace(b" ", b"\t"),
        lambda data: data.replace(b"t ", b"t\t").replace(b"g ", b"g\t"),
        lambda data: data.replace(b" ", b"   "),
        lambda data: data.decode().replace("\n", "\r\n").encode("utf-16"),
        lambda data: data.replace(b"1e", b"+1.E"),
        gzip.compress,
        bz2.compress,
        lzma.compress,
    ],
)
def test_text_as_people_save_it(read, plain, vary):
    assert read(vary(plain)) == RIGHT


@pytest.mark.parametrize("end", [b"", b"\n"])
def test_binary_with_and_without_line_feeds(read, end):
    assert read(binary(RIGHT, end)) == read(gzip.compress(binary(RIGHT, end))) == RIGHT
    assert read(binary(RIGHT, end), limit=1) == {"cat": RIGHT["cat"]}


@pytest.mark.parametrize("header", [True, False])
def test_tokens_survive_byte_for_byte(read, header):
    tokens = [*".\u00a0.\u00a0.|\u00a0|\u0085|\u2028|new york|a|a | a| ||\t|a\rb|\x1c|\0|nan|7".encode().split(b"|")]
    tokens += [b"\xe9", b"\xe8"]
    rows = b"".join(b"%b %d 2\n" % (token, number) for number, token in enumerate(tokens))
    found = read(b"%d 2\n" % len(tokens) * header + rows)
    assert [word.encode("utf-8", "surrogateescape") for word in found] == tokens
    assert list(found.values()) == [[number, 2] for number in range(len(tokens))]


def test_item_ids_are_words(read):
    assert read(b"12\t0.5\t1\n7\t1\t0\n") == {"12": [0.5, 1], "7": [1, 0]}


@pytest.mark.parametrize(
    ("data", "report"),
    [
        (b"3 2\ncat 1 0\ncat 0 1\ndog 1 1\n", "1 duplicate, keeping the first row of: 'cat'"),
        (b"cat 1 0\nemu nan 1\nyak 1e99 1\ndog 1 1\n", "2 rows with NaN or infinite values: 'emu', 'yak'"),
        (binary({"cat": [1, 0], "emu": [np.inf, 0], "dog": [1, 1]}), "1 row with NaN"),
    ],
)
def test_rows_that_a_table_cannot_hold_are_reported(read, tmp_path, data, report):
    with pytest.warns(WordkinWarning, match=report):
        assert read(data) == {"cat": [1, 0], "dog": [1, 1]}
        assert report in str(wordkin.load(tmp_path / "vectors").info())


def test_a_number_too_many_is_doubted(read):
    with pytest.warns(WordkinWarning, match="'route 66'"):
        assert read(b"2 2\nroute 66 1 0\ndog 1 1\n") == {"route 66": [1, 0], "dog": [1, 1]}


@pytest.mark.parametrize("declared", [0, 1, 3, 10**18])
def test_a_wrong_count_is_stated_with_a_way_to_load(read, declared):
    for data in (b"%d" % declared + TEXT[1:], binary(RIGHT, count=declared)):
        with pytest.raises(WordkinError, match=f"declares {declared:,} words?, but the file holds 2.*--limit 2"):
            read(data)
        assert read(data, limit=2) == RIGHT


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"2 2\n", "holds no vectors"),
        (binary(RIGHT)[:-3], r"record 2 of 2, the word 'dog' at byte 16.*cut off.*--limit 1"),
        (binary(RIGHT, b"\n")[:-4], "'dog' at byte 17"),
        (TEXT[:-7], "line 3: expected 2 numbers, found 1. The file looks cut off"),
        (b"cat 1 0\n\ndog 1\nemu 1 1\n", "line 3: expected 2 numbers, found 1"),
        (b"cat 1 0\ndog 1 x\nemu 1 1\n", "line 2: .*'x' is not one"),
        (b"cat 1 0 1\ndog 1 1 0emu 1 1 2 3 4 5\nyak 1 1 1\n", "line 2"),
        (b"2 2\ncat 1,5 0,5\ndog 1,0 1,0\n", "decimal point"),
        (b"2 3\ncat 1 0\ndog 0 1\n", "line 2: expected 3 numbers, found 2"),
        (b"2 2\ncat 1 0 0\ndog 0 1 0\n", "declares 2 dimensions, but the rows hold 3"),
        (b"1 99999999999\ncat 1 0\n", "limit is 1 to 32,768"),
        (b"My vectors\n" + TEXT[4:], "line 1: .*'vectors' is not one"),
        (b"cat nan nan\n", "Every row"),
        (b"0.5 0.25\n1.0 0.75\n", "numbers but no words"),
        (b"Some prose,\nin 2 lines.\n", "not a vector file"),
        (b"<!DOCTYPE html>\n", "web page"),
        (b"version https://git-lfs.github.com/spec/v1\nsize 12\n", "git lfs pull"),
        (gzip.compress(TEXT, mtime=0)[:-12], "cut off"),
        (fasttext()[:-1], "fastText model, but damaged or cut off"),
        (fasttext(quantised=True), "quantised"),
        (b"PK\x03\x04" + bytes(40), "not a whole zip"),
    ],
)
def test_faults_are_named(read, data, message):
    with pytest.raises(WordkinError, match=message):
        read(data)


def test_an_endless_line_is_refused(read):
    with pytest.raises(WordkinError, match=r"line 4: the line is over 16 MB"):
        read(gzip.compress(TEXT + b"1" * (18 << 20), 1))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_header_alone_allocates_nothing(read, pack):
    read(TEXT)
    tracemalloc.start()
    for data in (b"1000000 300\na" + b" 1" * 300, b"1000000 300\na " + bytes(1200), fasttext(buckets=10**8)):
        with pytest.raises(WordkinError, match="declares"):
            read(pack(data))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6


@pytest.mark.parametrize("as_binary", [False, True])
def test_files_of_many_blocks_match_gensim(tmp_path, monkeypatch, as_binary):
    monkeypatch.setattr(lines, "_BLOCK", 3000)
    monkeypatch.setattr(opening, "HEAD", 3000)
    keyed, random = KeyedVectors(30), np.random.default_rng(0)
    keyed.add_vectors([f"wö{row}" for row in range(900)], random.standard_normal((900, 30)) ** 5)
    for path in (tmp_path / "plain", tmp_path / "packed.gz"):
        keyed.save_word2vec_format(path, binary=as_binary)
        for limit in (None, 1, 500, 5000):
            table = wordkin.load(path, limit=limit)
            assert list(table.words) == keyed.index_to_key[:limit]
            assert np.array_equal(table.vectors, keyed.vectors[:limit])


@pytest.mark.parametrize("style", ["%r", "%.4f", "%.9g", "%.14f", "%.18e", "%.30f", "%E", "%d"])
def test_decimals_get_the_bits_that_python_gives(style):
    random = np.random.default_rng(1)
    singles = (random.standard_normal(4000) * 10.0 ** random.integers(-46, 37, 4000)).astype(np.float32)
    singles = np.concatenate([singles, random.standard_normal(4000).astype(np.float32), np.float32([0, -0.0])])
    midpoints = (singles.astype(np.float64) + np.nextafter(singles, np.float32(np.inf))) / 2
    fields = [(style % value).encode() for value in [*singles.tolist(), *midpoints.tolist()]]
    assert parse_rows(fields, 1, b" ").tobytes() == np.float32([float(field) for field in fields]).tobytes()


@given(st.text("0123456789.-+eE/:,\0", max_size=7), st.sampled_from([1, 100]))
@settings(max_examples=600)
def test_decimals_accept_only_what_python_accepts(text, times):
    try:
        with np.errstate(over="ignore"):
            right = np.float32([float(text)] * times).tobytes()
    except ValueError:
        with pytest.raises(ValueError):
            parse_rows([text.encode()] * times, 1, b" ")
    else:
        assert parse_rows([text.encode()] * times, 1, b" ").tobytes() == right


@pytest.mark.parametrize(
    ("vectors", "words"),
    [("a_tensor.tsv", "a_metadata.tsv"), ("vectors.tsv", "metadata.tsv"), ("vecs.tsv", "meta.tsv")],
)
@pytest.mark.parametrize("labels", [b"new york\r\ndog\r\n", b"count\tWord\n5\tnew york\n3\tdog\n"])
def test_projector_files(read, tmp_path, vectors, words, labels):
    (tmp_path / words).write_bytes(labels)
    assert read(b"1\t0\n0\t1\n", vectors) == {"new york": [1, 0], "dog": [0, 1]}
    assert read(b"1 0\n0 1\n", "other", labels=tmp_path / words, limit=1) == {"new york": [1, 0]}
    (tmp_path / "many").write_bytes(b"a\n" * 500_000)
    with pytest.raises(WordkinError, match="words or more"):
        read(b"1 0\n0 1\n", "other", labels=tmp_path / "many")
    with pytest.raises(WordkinError, match=r"3 vectors, but .* holds 2 words"):
        read(b"1\t0\n0\t1\n1\t1\n", vectors)


def test_zips(tmp_path):
    def zipped(members):
        with zipfile.ZipFile(tmp_path / "v.zip", "w", zipfile.ZIP_DEFLATED) as bundle:
            for name, data in members.items():
                bundle.writestr(name, data)
        return tmp_path / "v.zip"

    extras = {"README": "cat 1 2", "__MACOSX/._v": b"\0\5", "notes.txt": "Made last week."}
    assert as_dict(wordkin.load(zipped(extras | {"d/v.bin": binary(RIGHT)}))) == RIGHT
    projector = {"d/vectors.tsv": "1\t0.5\n-0.25\t1e-5\n", "d/metadata.tsv": "cat\ndog\n"}
    assert as_dict(wordkin.load(zipped(projector))) == RIGHT
    path = zipped({"50d.txt": TEXT, "d/100d.txt": "emu 1 2 3"})
    with pytest.raises(WordkinError, match=r"50d.txt, d/100d.txt. Name one, as in .*v.zip/50d.txt"):
        wordkin.load(path)
    assert wordkin.load(path / "d/100d.txt").words == ("emu",)
    with pytest.raises(WordkinError, match="holds no other"):
        wordkin.load(path / "other")


def test_a_pickle_is_never_opened_and_the_export_line_works(tmp_path):
    keyed = KeyedVectors(2)
    keyed.add_vectors(list(RIGHT), list(RIGHT.values()))
    keyed.save(str(tmp_path / "model.kv"))
    result = run_wordkin("info", "model.kv", cwd=tmp_path)
    assert_refused(result, "pickle")
    subprocess.run([sys.executable, *shlex.split(result.stderr.partition(": python")[2])], cwd=tmp_path, check=True)
    assert as_dict(wordkin.load(tmp_path / "vectors.bin")) == RIGHT


def test_standard_input_and_missing_files(tmp_path):
    assert "dog" in run_wordkin("near", "-", "cat", input=TEXT.decode()).stdout
    assert_refused(run_wordkin("info", tmp_path / "absent"), "absent", "No such file")
    with pytest.raises(WordkinError, match=r"has no tokenizer\.json"):
        wordkin.load(tmp_path)


@pytest.mark.filterwarnings("ignore::wordkin.WordkinWarning", "error::RuntimeWarning")
def test_mangled_files_load_or_are_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "z", "w", zipfile.ZIP_DEFLATED) as bundle:
        bundle.writestr("v.txt", TEXT)
    (tmp_path / "m.metadata.tsv").write_text("a\nb\n")
    seeds = [TEXT, TEXT[4:], binary(RIGHT), b"1.5\t2\n3\t4\n", TEXT.decode().encode("utf-16"), gzip.compress(TEXT)]
    seeds += [fasttext(), fasttext(signed=False), (tmp_path / "z").read_bytes()]
    random, loaded = np.random.default_rng(0), 0
    for trial in range(2700):
        data = bytearray(seeds[trial % len(seeds)])
        for _ in range(random.integers(1, 3)):
            place = random.integers(min(len(data), random.choice([100, 10_000])) + 1)
            filler = random.choice([*b" \n\r\t\0\xff-.e19", random.integers(256)], random.integers(3))
            data[place : place + random.choice([0, 1, len(filler), len(filler), 10_000])] = filler.tolist()
        (tmp_path / "m.tsv").write_bytes(data)
        with contextlib.suppress(WordkinError):
            table = wordkin.load(tmp_path / "m.tsv")
            assert np.isfinite(table.vectors).all() and len(set(table.words)) == len(table.vectors)
            loaded += 1
    assert 100 < loaded < 2500


@needs_shared
@pytest.mark.parametrize(
    "pattern", ["[EI][NT].*", "*_vectors.bin", "high*", "test_glove.txt", "word2vec*", "[clnt]*.vec", "pang*"]
)
def test_real_files_match_gensim(pattern):
    paths = list((SHARED / "formats").glob(pattern))
    assert paths
    for path in paths:
        options = {"binary": path.suffix == ".bin", "no_header": "glove" in path.name}
        keyed = KeyedVectors.load_word2vec_format(path, unicode_errors="surrogateescape", **options)
        table = wordkin.load(path)
        assert list(table.words) == keyed.index_to_key and np.array_equal(table.vectors, keyed.vectors)


def test_a_large_file_reports_its_rows_and_a_command_says_to_convert_it(tmp_path, monkeypatch):
    (path := tmp_path / "v.txt").write_bytes(TEXT)
    reports = []
    wordkin.load(path, progress=reports.append)
    assert reports == []
    monkeypatch.setattr("wordkin.table.formats.gathering._REPORTED_FROM", 3)
    wordkin.load(path, progress=reports.append)
    assert [(report.done, report.total) for report in reports] == [(2, 2)]
    monkeypatch.setattr("wordkin.cli.opening._SLOW_FROM", 4)
    with pytest.warns(WordkinWarning, match="wordkin convert"):
        open_table(str(path)).save(tmp_path / "v.wordkin")
    with collected_notes() as notes:
        open_table(str(tmp_path / "v.wordkin"))
    assert notes == []
