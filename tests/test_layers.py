"""Imports run one way, and a query loads nothing heavy."""

import ast
import re
import subprocess
import sys

from support import ROOT

LAYERS = ["simd", "text", "table", "bpe", "training", "context", "measure", "web", "cli"]


def test_no_package_imports_a_later_one():
    wrong = []
    for rank, package in enumerate(LAYERS):
        later = tuple(f"wordkin.{name}." for name in LAYERS[rank + 1 :])
        for path in (ROOT / "src/wordkin" / package).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text("utf-8"))):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                    wrong += [
                        (path.name, name.name) for name in node.names if f"{prefix}{name.name}.".startswith(later)
                    ]
    assert wrong == []


def test_every_package_has_its_place_and_foundations_import_none():
    source = ROOT / "src/wordkin"
    assert {path.parent.name for path in source.glob("*/__init__.py")} == {*LAYERS, "data"}
    foundations = [path for path in source.glob("*.py") if path.stem not in ("__init__", "__main__", "demo")]
    layered = re.compile(rf"^\s*(from|import) wordkin\.({'|'.join(LAYERS)})\b", re.MULTILINE)
    assert [path.name for path in foundations if layered.search(path.read_text("utf-8"))] == []


def test_a_query_does_not_load_compiled_code(shakespeare_file):
    command = [sys.executable, "-X", "importtime", "-m", "wordkin", "near", shakespeare_file, "king"]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"llvmlite", "scipy", "torch", "tokenizers", "pandas", "matplotlib", "starlette"}
