import itertools
import json
import re
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import assert_refused, run_wordkin

from wordkin import WordkinError, bpe
from wordkin.bpe.id_files import format_ids, parse_ids
from wordkin.bpe.text_files import read_exactly
from wordkin.text.paths import Source

END = "<|endoftext|>"


@pytest.fixture(scope="module")
def folder(tmp_path_factory, shakespeare_text):
    folder = tmp_path_factory.mktemp("bpe")
    (folder / "plays.txt").write_bytes(shakespeare_text.encode())
    result = run_wordkin(
        *["bpe", "train", "plays.txt", "-o", "t.json", "--vocab-size", "999", "--json", "--special"], END, cwd=folder
    )
    assert json.loads(result.stdout)["vocab_size"] == 999, result.stderr
    return folder


def piped(folder, *arguments, data=b""):
    command = [sys.executable, "-m", "wordkin", "bpe", *arguments]
    return subprocess.run(command, input=data, capture_output=True, cwd=folder, check=True).stdout


def test_a_sentence_is_encoded_without_compiled_code(folder):
    result = run_wordkin(
        "bpe", "encode", "t.json", "the café", "--json", cwd=folder, env={"PYTHONPROFILEIMPORTTIME": "1"}
    )
    answer = json.loads(result.stdout)
    assert answer["ids"] == bpe.load(folder / "t.json").encode("the café")
    assert (answer["pieces"][-2:], answer["offsets"][-1]) == (["<C3>", "<A9>"], [7, 8])
    assert "llvmlite" not in result.stderr
    assert piped(folder, "decode", "t.json", *map(str, answer["ids"])) == "the café".encode()


def test_a_line_with_no_end_is_refused_before_the_rest_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr("wordkin.text.decoding.LONGEST_LINE", 2000)
    (path := tmp_path / "long.txt").write_bytes(b"short\n" + b"on " * 1_000_000 + b"\xff")
    [lines] = read_exactly([Source(path)], "utf-8", by_line=True)
    with pytest.raises(WordkinError, match=r"long.txt, line 2: this line is over 2,000"):
        list(lines)


@pytest.mark.parametrize("options", [[], ["--lines", "--json"], ["--lines", "--allow-special"]])
def test_standard_input_comes_back_byte_for_byte(folder, options):
    data = f"\ufeffone\r\ntwo\r\0 中\x1b[0m {END}\n\n  no line end ".encode()
    ids = piped(folder, "encode", "t.json", *options, data=data)
    assert ids.count(b"\n") == (4 if options else 1)
    assert (b"998" in ids) == ("--allow-special" in options)
    assert piped(folder, "decode", "t.json", data=ids) == data


def test_a_long_file_comes_back_from_an_array(folder, shakespeare_text):
    piped(folder, "encode", "t.json", "plays.txt", "-o", "ids.npy")
    assert np.load(folder / "ids.npy").tolist() == bpe.load(folder / "t.json").encode(shakespeare_text)
    assert piped(folder, "decode", "t.json", "ids.npy") == shakespeare_text.encode()
    name = piped(folder, "encode", "t.json", "plays.txt", "--text")
    assert list(map(int, name.split())) == bpe.load(folder / "t.json").encode("plays.txt")


def test_show_lists_steps_and_pieces(folder):
    lines = piped(folder, "show", "t.json", "-n", "2").decode().splitlines()
    assert lines[3].split() == ["1", "␣", "t", "␣t", "258", "23,837", "1,091,557"]
    assert lines[-1] == "… and 740 more merges."
    assert piped(folder, "show", "t.json", "o thé\x1b", "-n", "1").decode().split()[-1] == "o|␣t|h|<C3>|<A9>|\\x1b"


def test_a_converted_file_needs_its_pattern(folder):
    result = run_wordkin("bpe", "convert", "t.json", "t.tiktoken", cwd=folder)
    assert "pat_str" in result.stderr and "998" in result.stderr
    assert_refused(run_wordkin("bpe", "encode", "t.tiktoken", "king", cwd=folder), "--pattern")
    ids = piped(folder, "encode", "t.tiktoken", "the king", "--pattern", "default")
    assert list(map(int, ids.split())) == bpe.load(folder / "t.json").encode("the king")


@pytest.mark.parametrize(
    ("arguments", "fragments"),
    [
        ("train plays.txt -o plays.txt", ["also an input"]),
        ("encode t.json missing.txt", ["missing.txt", "no such file"]),
        ("encode t.json latin.txt", ["latin.txt, line 2", "--encoding"]),
        ("encode plays.txt king", ["not a tokenizer"]),
        ("decode t.json 999", ["from 0 to 998"]),
        ("decode t.json 1 x", ["'x' is not a token ID"]),
        ("decode t.json 1 18446744073709551617", ["'18446744073709551617' is not a token ID"]),
    ],
)
def test_mistakes_are_refused(folder, arguments, fragments):
    (folder / "latin.txt").write_bytes(b"a\ncaf\xe9")
    assert_refused(run_wordkin("bpe", *arguments.split(), cwd=folder), *fragments)


@given(st.lists(st.integers(0, 10**6)), st.sampled_from([" ", ", ", "\r\n", ";", "\t", "\xa0"]), st.integers(1, 9))
def test_ids_are_read_however_they_are_separated_and_cut(ids, gap, size):
    text = f"[{gap.join(map(str, ids))}]"
    blocks = [text[start : start + size] for start in range(0, len(text), size)]
    assert [number for block in parse_ids(blocks, "ids") for number in block] == ids


def test_json_records_may_stand_in_an_array():
    assert list(parse_ids(['[\r\n {"ids": [1, 2]},', '{"ids": []}, {"ids": [3]}]'], "ids")) == [[1, 2], [], [3]]


def test_json_is_decoded_a_record_at_a_time_and_within_memory(monkeypatch):
    monkeypatch.setattr("wordkin.bpe.id_files.installed_memory", lambda: 20_000)
    records = parse_ids(itertools.chain(['{"ids": [1, 2]}\n{"ids": ['], itertools.repeat("3, ")), "ids")
    assert next(records) == [1, 2]
    with pytest.raises(WordkinError, match="ids, line 2: this record is over 1,000 characters"):
        next(records)


@given(st.lists(st.text('019 -.,²\x1c\n{}[]":ids'), max_size=4))
def test_any_other_text_is_refused_with_its_line(blocks):
    try:
        found = [number for block in parse_ids(blocks, "ids") for number in block]
        assert "{" in "".join(blocks) or found == list(map(int, re.findall(r"[0-9]+", "".join(blocks))))
    except WordkinError as error:
        assert str(error).startswith("ids, line ")


@given(st.lists(st.lists(st.lists(st.integers(0, 1001) | st.integers(0, 2**31 - 1), max_size=4), max_size=3)))
def test_ids_are_written_as_python_writes_them(runs):
    batches, texts = list(map(bpe.Batch.of, runs)), [ids for run in runs for ids in run]
    assert "".join(format_ids(batches, True)) == "".join(" ".join(map(str, ids)) + "\n" for ids in texts)
    assert "".join(format_ids(batches, False)) == " ".join(str(number) for ids in texts for number in ids) + "\n"
