"""The cache stays bounded, and whatever happens to it changes no answer."""

import os
from pathlib import Path

import numpy as np
import pytest

import wordkin
from wordkin import cache
from wordkin.cache import Entry, cache_folder, entries, made_once
from wordkin.output import replacing

TABLE = wordkin.Table(["cat", "dog", "red"], [[1, 0, 0], [1, 1, 0], [0, 1, 2]])
USERS = {
    "concordances": lambda: wordkin.concordance(TABLE, "a.txt").lines("dog").to_dict(),
    "search": lambda: wordkin.search(TABLE, Path("a.txt"), "dog").hits,
    "maps": lambda: wordkin.word_map(TABLE).points.tolist(),
}
ARRAYS = {"values": np.arange(10, dtype=np.int32), "flags": np.ones((2, 3), bool), "none": np.zeros(0, np.float32)}


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDKIN_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("cat dog\nred dog\nred cat\n")


def test_a_change_to_any_byte_is_noticed():
    Entry("test", "a").write(ARRAYS, {"size": 12})
    path = cache_folder("test") / "a"
    whole = path.read_bytes()
    assert Entry("test", "a").read()[1] == {"size": 12}
    for place in range(len(whole)):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        assert Entry("test", "a").read() is None, place


def test_the_longest_unused_go_first_and_drafts_stay(monkeypatch):
    for age, name in enumerate("abcd", 1):
        Entry("test", name).write(ARRAYS)
        state = (cache_folder("test") / name).stat()
        os.utime(cache_folder("test") / name, (0, state.st_mtime - 100 * age))
    Entry("test", "d").read()
    monkeypatch.setattr(cache, "MOST_BYTES", state.st_size)
    with replacing(cache_folder("test") / "f") as draft:
        Entry("test", "e").write(ARRAYS)
        assert draft.exists()
    assert [entry.name for entry in entries("test", "")] == ["a", "d", "e", "f"]


def test_a_file_of_another_format_is_made_again_if_damaged():
    path, made = cache_folder("test") / "a.wordkin", []
    for damage in (False, False, True):
        if damage:
            path.write_bytes(b"")
        assert len(made_once(path, lambda: made.append(TABLE.save(path)), wordkin.load)) == 3
    assert len(made) == 2


@pytest.mark.filterwarnings("ignore:t-SNE needs")
@pytest.mark.parametrize("purpose", USERS)
def test_a_damaged_or_unusable_cache_changes_no_answer(purpose, monkeypatch):
    expected = USERS[purpose]()
    [path] = cache_folder(purpose).iterdir()
    whole = path.read_bytes()
    for damaged in (b"", whole[:-1], whole[:-40] + b"\x7f" * 40):
        path.write_bytes(damaged)
        assert USERS[purpose]() == expected
    monkeypatch.setenv("WORDKIN_CACHE", "a.txt")
    with pytest.warns(wordkin.WordkinWarning, match="not kept for next time"):
        assert USERS[purpose]() == expected
