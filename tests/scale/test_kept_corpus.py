"""`wordkin encode`: the file gives what its text gives, and nothing else passes for one."""

import json
import zipfile

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from support import DATA, lines_in

import wordkin
from wordkin import WordkinError
from wordkin.cli.menu import app
from wordkin.text.corpus import encode
from wordkin.text.documents import find_documents
from wordkin.text.outline import Outline
from wordkin.text.reading import Reading

pytestmark = pytest.mark.filterwarnings("ignore::wordkin.WordkinWarning")
QUICK = {"dim": 16, "epochs": 2}
SAMPLE = DATA / "version-1.corpus"


@pytest.fixture(scope="module")
def folder(tmp_path_factory, shakespeare_text):
    folder = tmp_path_factory.mktemp("kept")
    (folder / "plays.txt").write_text(shakespeare_text[:150_000])
    speeches = shakespeare_text[:150_000].split("\n\n")
    records = ({"text": speech, "speaker": speech.partition(":")[0]} for speech in speeches)
    (folder / "plays.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    wordkin.encode(folder / "plays.txt", folder / "plays.corpus")
    return folder


def saved(text, folder, **options):
    wordkin.train(text, output=folder / "model.wordkin", **QUICK | options)
    return (folder / "model.wordkin").read_bytes()


@pytest.mark.parametrize("options", [{}, {"min_count": 1}, {"phrases": True}, {"runs": 2}], ids=str)
def test_the_file_trains_to_the_bytes_of_its_text(folder, options):
    assert saved(folder / "plays.corpus", folder, **options) == saved(folder / "plays.txt", folder, **options)


def test_records_keep_their_documents_and_how_they_were_read(folder):
    source, kept = folder / "plays.jsonl", folder / "records.corpus"
    reading = ["--field", "text", "--keep-case", "--document", "speaker"]
    result = CliRunner().invoke(app, ["encode", str(source), "-o", str(kept), *reading, "--json"])
    assert json.loads(result.stdout)["bytes"] == kept.stat().st_size
    for options in ({"runs": 2, "document": "speaker"}, {"runs": 2}):
        assert saved(kept, folder, **options) == saved(source, folder, field="text", keep_case=True, **options)
    with pytest.raises(WordkinError, match="did not keep the field 'year'"):
        wordkin.train(kept, runs=2, document="year")


def test_the_first_version_still_opens():
    corpus = encode(SAMPLE, Reading(), 2, outline=Outline())
    assert lines_in(corpus) == [["the", "cat", "sat"], ["the", "sat"], ["the", "cat"]]
    assert (corpus.account.tokens_read, corpus.account.words_read) == (10, 6)
    assert find_documents(corpus, "section").of_line.tolist() == [0, 0, 1]
    assert corpus.lines.place(2) == "pets.txt, line 4"


def test_what_the_file_cannot_do_is_refused(folder):
    kept, text = folder / "plays.corpus", folder / "plays.txt"
    for message, call in {
        "encoded with --keep-case False": lambda: wordkin.train(kept, keep_case=True),
        "encoded with --split words": lambda: wordkin.train(kept, split="whitespace"),
        "is an encoded corpus": lambda: wordkin.train([kept, text]),
        "Give the text itself": lambda: wordkin.bpe.train(kept),
        "already encoded": lambda: wordkin.encode(kept, folder / "again.corpus"),
        "also an input": lambda: wordkin.encode(text, text),
        "is also an input": lambda: wordkin.train(kept, output=kept),
        "no option called dim": lambda: wordkin.encode(text, folder / "again.corpus", dim=5),
    }.items():
        with pytest.raises(WordkinError, match=message):
            call()


def test_a_file_in_its_texts_folder_can_be_made_again(tmp_path):
    (tmp_path / "a.txt").write_text("one two two\n")
    made = [wordkin.encode(tmp_path, tmp_path / "a.corpus") for _ in range(2)]
    assert made[0] == made[1]


def rewritten(path, name, change):
    with zipfile.ZipFile(SAMPLE) as old, zipfile.ZipFile(path, "w") as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return path


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("wordkin-corpus.json", lambda data: data.replace(b'"version":1', b'"version":2'), "newer wordkin"),
        ("ids", lambda data: np.int32(6).tobytes() + data, "impossible ids"),
        ("ids", lambda data: np.int32(-2).tobytes() + data, "impossible ids"),
        ("ids", lambda data: data[:-4], "impossible ids"),
        ("ids", lambda data: data[16:], "impossible ids"),
        ("counts", lambda data: data[8:], "impossible words"),
        ("lines", lambda data: data[24:], "damaged"),
    ],
)
def test_a_sound_archive_with_impossible_contents_is_refused(tmp_path, name, change, message):
    with pytest.raises(WordkinError, match=message):
        encode(rewritten(tmp_path / "a.corpus", name, change), Reading(), 1, outline=Outline())


@settings(max_examples=150)
@given(st.data())
def test_damage_is_refused_or_changes_nothing(folder, data):
    damaged = bytearray(SAMPLE.read_bytes())
    at = data.draw(st.integers(49, len(damaged) - 1))  # before this, it is no longer known for a corpus
    damaged[at:] = data.draw(
        st.sampled_from([b"", bytes([damaged[at] ^ data.draw(st.integers(1, 255))]) + damaged[at + 1 :]])
    )
    (folder / "damaged.corpus").write_bytes(damaged)
    try:
        corpus = encode(folder / "damaged.corpus", Reading(), 1, outline=Outline())
    except WordkinError as error:
        assert "damaged.corpus" in str(error)
    else:
        assert corpus.account == encode(SAMPLE, Reading(), 1).account
