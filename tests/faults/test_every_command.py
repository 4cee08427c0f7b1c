"""Every command, given the wrong file, a disk that fails, or an output that is one of its inputs."""

import errno
import gzip
import os
import random
import shlex
import shutil
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from support import DATA

import wordkin
from wordkin.cli.menu import app

pytestmark = pytest.mark.filterwarnings("ignore::wordkin.WordkinWarning")

SMALL = "--dim 8 --epochs 1 --threads 1"
READERS = [
    f"train X.txt -o out {SMALL}",
    f"train X.csv -o out --field text --runs 2 --document who {SMALL}",
    f"train X.jsonl -o out --field text {SMALL}",
    f"train a.txt -o out --holdout X {SMALL}",
    "train a.txt -o out --from X",
    "train a.txt -o out --tokenizer X",
    "info X",
    "near X king",
    "near m.wordkin king --within X",
    "convert X out",
    "convert v.tsv out --labels X",
    "audit m.wordkin X",
    "score m.wordkin X",
    "why m.wordkin king queen --corpus X",
    "axis m.wordkin --positive X --negative sun,moon",
    "weat m.wordkin X man,boy sun,day moon,night",
    "map m.wordkin --words X",
    f"shift a.txt X {SMALL}",
    f"shift X.csv --field text --by year {SMALL}",
    "align m.wordkin X",
    "align m.wordkin m.wordkin --anchors X",
    "bpe show X",
    "compare X king queen",
    "compare m.wordkin --pairs X",
    "search m.wordkin X king",
    "senses X king a.txt",
    "distill X a.txt -o out",
    "charlm X -o out",
    "probe m.wordkin X 'king - man + woman' --expect queen",
]
READERS_OF_ANY_TEXT = ["encode X -o out", "bpe train X -o out", "bpe decode t.json X.npy"]
NOT_TEXT = {
    "noise": random.Random(1).randbytes(3000),
    "spreadsheet": b"PK\x03\x04" + bytes(100),
    "cut off": gzip.compress(b"king queen\n" * 1000)[:40],
    "latin-1": "café,thé,1\n".encode("latin-1") * 3,
}
USELESS_TEXT = {"empty": b"", "web page": b"<!DOCTYPE html>\n", "nested": b'{"text":' + b"[" * 1500}

# Each command, and an input of it that OUT may name by mistake.
WRITERS = {
    f"train a.txt -o OUT.wordkin {SMALL}": "a.txt",
    f"train b.txt --holdout a.txt -o OUT.bin.gz {SMALL}": "a.txt",
    "encode a.txt -o OUT.corpus": "a.txt",
    "convert v.zip/v.txt OUT.txt --to glove": "v.zip",
    "convert v.tsv OUT.tsv": "v.metadata.tsv",
    "convert m.wordkin OUT.wordkin": "m.wordkin",
    "near m.wordkin king --within w.txt --csv OUT.csv": "w.txt",
    "analogy m.wordkin 'king - man + woman' --html OUT.html": "m.wordkin",
    "cosine m.wordkin king queen --figure OUT.svg": "m.wordkin",
    "audit m.wordkin q.txt --csv OUT.csv": "q.txt",
    "score m.wordkin p.tsv --csv OUT.csv": "p.tsv",
    "why m.wordkin king queen --corpus a.txt --csv OUT.csv": "a.txt",
    "axis m.wordkin --positive w.txt --negative sun,moon --csv OUT.csv": "w.txt",
    "weat m.wordkin w.txt man,boy sun,day moon,night --csv OUT.csv": "w.txt",
    "map m.wordkin --words w.csv -o OUT.csv": "w.csv",
    f"shift a.txt b.txt --controls 2 --csv OUT.csv {SMALL}": "b.txt",
    "align m.wordkin v.txt -o OUT.wordkin": "v.txt",
    "bpe train a.txt --vocab-size 280 -o OUT.json": "a.txt",
    "bpe convert model OUT.tiktoken": "model/tokenizer.json",
    "bpe encode t.json a.npy -o OUT.npy": "a.npy",
    "compare m.wordkin --pairs pairs.csv --csv OUT.csv": "pairs.csv",
    "charlm a.txt --updates 1 --batch 1 -o OUT.charlm": "a.txt",
    "distill c.charlm a.txt --contexts 1 --words 3 -o OUT.wordkin": "c.charlm",
}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder, chooser = tmp_path_factory.mktemp("inputs"), random.Random(1)
    words = ["king", "queen", "man", "woman", "boy", "girl", "sun", "moon", "day", "night"]
    texts = {
        "w.txt": "king\nqueen\n",
        "w.csv": "king\nqueen\nman\n",
        "q.txt": "king queen man woman\n",
        "p.tsv": "king\tqueen\t3\nman\tboy\t2\nsun\tgirl\t0\nday\tnight\t1\n",
        "pairs.csv": "candidate,reference\nking,queen\n",
    }
    for name in ("a.txt", "b.txt", "a.npy"):
        texts[name] = "".join(" ".join(chooser.choices(words, k=8)) + "\n" for _ in range(100))
    for name, text in texts.items():
        (folder / name).write_text(text)
    table = wordkin.train(folder / "a.txt", dim=8, epochs=1, threads=1)
    for name in ("m.wordkin", "v.txt", "v.tsv"):
        table.save(folder / name)
    with zipfile.ZipFile(folder / "v.zip", "w") as bundle:
        bundle.write(folder / "v.txt", "v.txt")
    (folder / "model").mkdir()
    wordkin.bpe.train(folder / "a.txt", vocab_size=280).save(folder / "t.json")
    shutil.copy(folder / "t.json", folder / "model/tokenizer.json")
    wordkin.charlm(folder / "a.txt", folder / "c.charlm", updates=1, batch=1)
    return folder


@pytest.fixture(autouse=True)
def among_inputs(inputs, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(inputs, tmp_path / "work"))


def files():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def refusal(arguments):
    """The message. Every file must be as it was, with no new one beside it."""
    before, result = files(), CliRunner().invoke(app, arguments)
    assert isinstance(result.exception, wordkin.WordkinError), (arguments, result.exc_info, result.output)
    assert files() == before
    return str(result.exception)


@pytest.mark.parametrize("line", READERS + READERS_OF_ANY_TEXT)
def test_the_wrong_file_is_refused(line):
    arguments = shlex.split(line)
    [name] = [argument for argument in arguments if argument.startswith("X")]
    for kind, data in (NOT_TEXT | (USELESS_TEXT if line in READERS else {})).items():
        Path(name).write_bytes(data)
        assert name in refusal(arguments) or kind in USELESS_TEXT, kind


@pytest.mark.parametrize("line", WRITERS)
def test_a_failing_disk_leaves_the_earlier_output(line, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    arguments = shlex.split(line)
    [name] = [argument for argument in arguments if argument.startswith("OUT")]
    Path(name).write_text("earlier")
    monkeypatch.setattr(os, "fsync", full)
    assert f"Cannot write {name}: No space left" in refusal(arguments)


@pytest.mark.parametrize(("line", "source"), WRITERS.items())
def test_an_output_never_replaces_an_input(line, source):
    arguments = [f"./{source}" if argument.startswith("OUT") else argument for argument in shlex.split(line)]
    assert "also an input" in refusal(arguments)


def test_runs_are_never_lost():
    shutil.copy(DATA / "format-1-runs.wordkin", "runs.wordkin")
    assert "lose its runs" in refusal(["train", "a.txt", "--from", "runs.wordkin", "-o", "./runs.wordkin"])
    assert "no place for --runs" in refusal(["train", "a.txt", "--runs", "2", "-o", "out.txt"])


@pytest.mark.skipif(os.name == "nt", reason="there, any ~name is a user's home")
def test_a_name_may_start_with_a_tilde():
    wordkin.encode("a.txt", "~draft.corpus")
    wordkin.train("~draft.corpus", output="~draft.wordkin", dim=8, epochs=1, threads=1)
    assert wordkin.load("~draft.wordkin").dim == 8


@pytest.mark.parametrize("name", ["o.wordkin", "o.txt", "o.bin", "o.tsv", "o.txt.gz", "o.bin.xz", "o.bin.zst"])
def test_a_write_that_the_system_cuts_short(name, monkeypatch):
    monkeypatch.setattr("sys.dont_write_bytecode", True)  # see support.NO_BYTECODE
    resource = pytest.importorskip("resource")
    wordkin.load("m.wordkin").save(name)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        message = refusal(["convert", "m.wordkin", name])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert f"Cannot write {name}: File too large" in message


@pytest.mark.parametrize("line", ["audit m.wordkin X", "map m.wordkin --words X", "compare m.wordkin --pairs X"])
def test_an_endless_line_is_refused_before_its_end(line):
    Path("X").write_bytes(gzip.compress(b"a" * 1_000_000) * 12 + b"never reached")
    assert "X, line 1" in refusal(shlex.split(line))


def test_an_encoded_corpus_cannot_be_cited():
    wordkin.encode("a.txt", "a.corpus")
    assert "only word IDs" in refusal(["why", "m.wordkin", "king", "queen", "--corpus", "a.corpus"])
