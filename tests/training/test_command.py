"""`wordkin train` and `wordkin demo`, each in a process of its own."""

import json
import os
import platform
import signal
import subprocess
import sys

import pytest
from support import NO_BYTECODE, assert_refused, run_wordkin

import wordkin
from wordkin.data import SHAKESPEARE

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")
QUICK = ["--epochs", 2, "--dim", 100]


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    path = tmp_path_factory.mktemp("reference") / "a.wordkin"
    result = run_wordkin(
        "train", SHAKESPEARE, "-o", path, *QUICK, "--threads", 1, "--json", env={"PYTHONHASHSEED": "1"}
    )
    assert result.returncode == 0, result.stderr
    return path.read_bytes(), result


def test_the_run_ends_with_an_account(reference, shakespeare_text):
    data, result = reference
    account = json.loads(result.stdout)["training"]["corpus"]
    assert 200_000 < account["tokens_read"] < 210_000
    assert account["words_kept"] < account["words_read"]
    assert "epoch 2 of 2: loss" in result.stderr
    assert b"shakespeare.txt" not in data
    assert b"Before we proceed" not in data


def test_same_bytes_from_standard_input_with_other_threads_and_hash_seed(reference, shakespeare_text, tmp_path):
    arguments = "train", "-", "-o", tmp_path / "b", *QUICK, "--threads", 4
    assert run_wordkin(*arguments, input=shakespeare_text, env={"PYTHONHASHSEED": "2"}).returncode == 0
    assert (tmp_path / "b").read_bytes() == reference[0]


def test_same_bytes_from_the_library(reference, tmp_path):
    wordkin.train(SHAKESPEARE, epochs=2, threads=-1).save(tmp_path / "b")
    assert (tmp_path / "b").read_bytes() == reference[0]


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="compiles for another x86 processor")
def test_same_bytes_from_another_instruction_set(reference, tmp_path):
    """SSE2 has narrower vectors than any build in use, and no multiply-add instruction at all."""
    env = {"NUMBA_CPU_NAME": "x86-64", "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path)}
    result = run_wordkin("train", SHAKESPEARE, "-o", tmp_path / "b", *QUICK, env=env)
    assert result.stderr.count("Compiling") == 1
    assert (tmp_path / "b").read_bytes() == reference[0]
    assert "Compiling" not in run_wordkin("train", SHAKESPEARE, "-o", tmp_path / "b", "--epochs", 1, env=env).stderr


def test_demo(tmp_path):
    result = run_wordkin("demo", "-o", tmp_path / "demo.wordkin")
    best = wordkin.load(tmp_path / "demo.wordkin").analogy("king - man + woman").excluded[0].word
    for expected in ("nearest to romeo", "juliet", "king - man + woman", "inputs allowed", best):
        assert expected in result.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.txt", "-o", "old.wordkin"], "'missing.txt': no such file"),
        (["empty.txt", "-o", "old.wordkin"], "no words"),
        (["text.txt", "-o", "old.wordkin"], "--min-count"),
        (["text.txt", "-o", "old.wordkin", "--dim", "0"], "--dim must be"),
        (["text.txt", "-o", "text.txt"], "also an input"),
        ([".", "-o", "text.txt"], "also an input"),
        (["text.txt", "-o", "nowhere/a.wordkin"], "does not exist"),
        (["text.txt", "-o", "out.csv"], "writes no .csv files"),
        (["text.txt", "-o", "."], "is a folder"),
    ],
    ids=str,
)
def test_mistakes_get_one_message_and_lose_nothing(tmp_path, arguments, message):
    files = {"old.wordkin": "earlier", "empty.txt": "", "text.txt": "a few words"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert_refused(run_wordkin("train", *arguments, cwd=tmp_path), message)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files


@posix
@pytest.mark.parametrize(("room", "message"), [(100_000, "TMPDIR"), (2_000_000, "Cannot write")])
def test_a_full_disk_keeps_the_earlier_model(reference, tmp_path, room, message):
    import resource

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    (tmp_path / "a.wordkin").write_text("earlier")
    limited = {"cwd": tmp_path, "preexec_fn": limit_file_size, "env": NO_BYTECODE}
    result = run_wordkin("train", SHAKESPEARE, "-o", "a.wordkin", *QUICK, **limited)
    assert_refused(result, message)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a.wordkin": "earlier"}


@posix
def test_ctrl_c_keeps_the_earlier_model(tmp_path):
    (tmp_path / "a.wordkin").write_text("earlier")
    command = [sys.executable, "-m", "wordkin", "train", SHAKESPEARE, "-o", "a.wordkin", "--epochs", "100000"]

    def listen():  # a job started in the background inherits an ignored SIGINT
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, preexec_fn=listen) as process:
        next(line for line in process.stderr if line.startswith("epoch"))
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == 130
    assert (tmp_path / "a.wordkin").read_text() == "earlier"
