"""Helpers that several test files use."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT / "tests" / "data"
SHARED = Path(os.environ.get("WORDKIN_SHARED", ROOT.parent / "shared")) / "data"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the outside test data is not beside the checkout")
HAS_GPU = bool(shutil.which("nvidia-smi")) and not subprocess.run(["nvidia-smi", "-L"], capture_output=True).returncode
needs_gpu = pytest.mark.skipif(not HAS_GPU, reason="needs an NVIDIA GPU")
# Under a limit on file size, Python installs a bytecode file that was cut short, and every later import of it fails.
NO_BYTECODE = {"PYTHONDONTWRITEBYTECODE": "1"}


def run_wordkin(*arguments, env=None, **options):
    """Run the command in a process of its own, as a user would."""
    command = [sys.executable, "-m", "wordkin", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=os.environ | (env or {}), **options)


def assert_refused(result, *fragments):
    """A user's mistake: status 2, nothing on standard output, and one message that says each fragment."""
    assert result.returncode == 2, result.stderr
    assert result.stdout == ""
    assert "Traceback" not in result.stderr
    assert result.stderr.count("Error:") == 1
    for fragment in fragments:
        assert fragment in result.stderr


def lines_in(corpus):
    """An encoded corpus as lists of words."""
    lines = [[]]
    for word in corpus.ids.tolist():
        if word < 0:
            lines.append([])
        else:
            lines[-1].append(corpus.words[word])
    assert lines.pop() == []
    return lines
