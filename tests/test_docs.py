"""Runs the manual's examples: `python` blocks, and the `$ wordkin` lines of `console` blocks, with the output shown.

A page's examples run in order, in a folder that holds plays/ (two text files), plays.txt and plays.wordkin.
"""

import re
import shlex
import shutil

import pytest
from support import ROOT, run_wordkin

BLOCK = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch, shakespeare_text, shakespeare_file):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plays").mkdir()
    (tmp_path / "plays/first.txt").write_text(shakespeare_text[:500_000])
    (tmp_path / "plays/second.txt").write_text(shakespeare_text[500_000:])
    (tmp_path / "plays.txt").write_text(shakespeare_text)
    shutil.copy(shakespeare_file, "plays.wordkin")
    names = {}
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
            continue
        for line, shown in re.findall(r"^\$ wordkin (.*)\n((?:(?!\$ ).*\n)*)", code, re.MULTILINE):
            result = run_wordkin(*shlex.split(line, comments=True))
            assert result.returncode == 0, f"{line}\n{result.stderr}"
            printed = " ".join(result.stdout.split())
            for part in re.split("[\n…]", shown):
                assert " ".join(part.split()) in printed, f"{line}\n{result.stdout}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
