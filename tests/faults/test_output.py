"""Atomic writes, when writers overlap or are killed."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import wordkin
from wordkin import WordkinError
from wordkin.output import check_output, replacing

KILLED_WHILE_WRITING = """
import os, sys
from wordkin.output import replacing
with replacing(sys.argv[1]) as draft:
    draft.write_text("half")
    os._exit(9)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows keeps the draft")
def test_the_next_write_clears_what_a_killed_one_left(tmp_path):
    (path := tmp_path / "a.txt").write_text("old")
    subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING, path])
    assert (path.read_text(), len(list(tmp_path.iterdir()))) == ("old", 2)
    with replacing(tmp_path / "b.txt") as draft:
        draft.write_text("new")
    assert sorted(left.name for left in tmp_path.iterdir()) == ["a.txt", "b.txt"]


def test_two_writers_at_once_each_write_a_whole_file(tmp_path):
    with replacing(path := tmp_path / "a.txt") as first:
        first.write_text("first")
        with replacing(path) as second:
            second.write_text("second")
        assert path.read_text() == "second"
    assert (path.read_text(), list(tmp_path.iterdir())) == ("first", [path])


def test_an_old_draft_goes_even_if_it_is_empty(tmp_path):
    for name in ("new", "old"):
        (tmp_path / f".wordkin-{name}.part").mkdir()
    os.utime(tmp_path / ".wordkin-old.part", (0, 0))
    check_output(tmp_path / "a.txt")
    assert [left.name for left in tmp_path.iterdir()] == [".wordkin-new.part"]


def test_a_read_only_file_is_not_replaced(tmp_path, monkeypatch):
    (path := tmp_path / "a.txt").write_text("old")
    monkeypatch.setattr(os, "access", lambda *_: False)  # the superuser may write anything
    with pytest.raises(WordkinError, match="read-only"):
        check_output(path)


def test_standard_input_is_an_input(tmp_path, monkeypatch):
    (path := tmp_path / "a.txt").write_text("old")
    with path.open() as file, pytest.raises(WordkinError, match="also an input"):
        monkeypatch.setattr(sys, "stdin", file)
        check_output(path, ["-"])


def test_a_tilde_is_the_home_folder_only_where_it_can_be(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    with replacing("~/notes.txt") as draft:
        draft.write_text("mine")
    with pytest.raises(WordkinError, match="also an input"):
        check_output("notes.txt", ["~/notes.txt"])
    if sys.platform != "win32":
        with replacing("~draft.txt") as draft:
            draft.write_text("kept")
        assert (tmp_path / "~draft.txt").read_text() == "kept"


BASKETS = [["milk", "bread", f"item-{number % 20}"] for number in range(500)]


def test_a_model_is_trained_further_in_place(tmp_path):
    old = wordkin.train(BASKETS, dim=8, output=(path := tmp_path / "m.wordkin"))
    wordkin.train(BASKETS, from_model=path, output=path)
    assert (wordkin.load(path).vectors == wordkin.train(BASKETS, from_model=old).vectors).all()


@pytest.mark.skipif(sys.platform != "win32", reason="other systems replace a file that is open")
def test_an_open_output_is_refused_before_the_work(tmp_path):
    wordkin.train(BASKETS, dim=8, output=(path := tmp_path / "m.wordkin"))
    table = wordkin.load(path)
    with pytest.raises(WordkinError, match="since it is open"):
        wordkin.train(BASKETS, output=path, progress=lambda _: pytest.fail("it went on"))
    assert table.dim == 8


def test_a_model_whose_output_was_opened_meanwhile_is_not_lost(tmp_path, monkeypatch):
    path, replace, opened = tmp_path / "m.wordkin", Path.replace, []
    expected = wordkin.train(BASKETS, dim=8, output=path)

    def as_on_windows(source, target):
        if opened and target == path:
            error = PermissionError(13, "Access is denied", source, None, target)
            error.winerror = 5
            raise error
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    with pytest.raises(WordkinError, match=r"so the model is in .*new-"):
        wordkin.train(BASKETS, dim=8, output=path, progress=opened.append)
    [spare] = tmp_path.glob("new-*-m.wordkin")
    assert (wordkin.load(spare).vectors == expected.vectors).all()
