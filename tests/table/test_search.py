"""Both screens must give what scoring every row in float64 gives."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from wordkin.table import screens, search
from wordkin.table.kernels import narrow
from wordkin.table.matrix import read_only


def plain_best(vectors, directions, k):
    wide = vectors.astype(np.float64)
    lengths = np.linalg.norm(wide, axis=1)
    rows = np.flatnonzero(lengths)
    scores = [((wide[rows] * direction).sum(axis=1) / lengths[rows]).astype(np.float32) for direction in directions]
    return [[(rows[i], row[i]) for i in np.argsort(-row, kind="stable")[:k]] for row in scores]


def unit(vectors):
    wide = vectors[vectors.any(axis=1)].astype(np.float64)
    return wide / np.linalg.norm(wide, axis=1, keepdims=True)


def table_of(kind, rows, dim):
    random = np.random.default_rng(dim)
    normal = random.standard_normal((rows, dim))
    made = {
        "normal": lambda: normal,
        "alike": lambda: 1 + 1e-3 * normal,  # every segment's sum is at its largest
        "signs": lambda: np.sign(normal[:, :1]) + 0.05 * normal,
        "spiky": lambda: normal**9,
        "repeated": lambda: normal[random.integers(0, 5, rows)],
        "extreme": lambda: normal * random.choice([0, 1e-42, 1e-20, 1, 1e20, 1e37], (rows, 1)),
        "rising": lambda: normal[np.argsort(unit(normal) @ normal[0])],
    }
    return read_only(made[kind]().astype(np.float32))


@pytest.fixture(params=["full", "narrow"])
def screen(request, monkeypatch):
    """Shrinks the limits, so that small tables take the paths of large ones."""
    small = {"_QUERY_BLOCK": 9, "_MOST_CANDIDATES": 1000, "_THREAD_NUMBERS": 100}
    if request.param == "narrow":
        small |= {"_NARROW_AFTER": -np.inf, "_NARROW_FROM": 0, "_NARROW_ROWS_PER_HIT": 0}
    for name, value in small.items():
        monkeypatch.setattr(search, name, value)
    monkeypatch.setattr(screens, "TILE", 1000)
    monkeypatch.setattr(narrow, "TILE", 1000)
    monkeypatch.setattr(narrow, "_BLUNT_SHARE", 2)
    return request.param


@pytest.mark.parametrize("kind", ["normal", "alike", "signs", "spiky", "repeated", "extreme", "rising"])
@pytest.mark.parametrize("dim", [1, 3, 32, 101, 480])
def test_answers_are_exact(screen, kind, dim):
    vectors = table_of(kind, 777, dim)
    directions, searcher = unit(vectors)[-22:], search.Search(vectors)
    for count, k, rows in [(22, 10, 777), (1, 1, 777), (5, 3, 403), (2, 900, 777)]:
        assert searcher.best(directions[:count], k, rows) == plain_best(vectors[:rows], directions[:count], k)
    assert (searcher._narrow is not None) == (screen == "narrow")


@pytest.mark.parametrize("kind", ["normal", "alike", "signs", "spiky", "repeated", "extreme", "rising"])
def test_a_single_query_on_a_small_table_is_exact(screen, kind, monkeypatch):
    monkeypatch.setattr(search, "_THREAD_NUMBERS", 10**6)
    for dim in (1, 3, 101):
        vectors = table_of(kind, 1500, dim)
        searcher = search.Search(vectors)
        for direction, (k, rows) in zip(
            unit(vectors), [(10, 1500), (1, 1500), (3, 403), (2000, 1500), (5, 2)], strict=False
        ):
            assert searcher.best(direction[None], k, rows) == plain_best(vectors[:rows], [direction], k)


@pytest.mark.parametrize("dim", [127 * 32, 4096])
def test_the_widest_narrow_copy_does_not_overflow(screen, dim):
    vectors = table_of("signs", 70, dim)
    assert search.Search(vectors).best(unit(vectors)[:5], 50, 70) == plain_best(vectors, unit(vectors)[:5], 50)


def test_only_repeated_queries_build_the_narrow_copy(monkeypatch):
    monkeypatch.setattr(search, "_NARROW_AFTER", 0)
    vectors = table_of("normal", 40_000, 64)
    searcher, directions = search.Search(vectors), unit(vectors[:40])
    first = searcher.best(directions[:1], 10, len(vectors))
    assert searcher._narrow is None
    batches = [searcher.best(directions, 10, len(vectors)) for _ in range(3)]
    assert batches[0] == batches[2] and batches[2][:1] == first
    assert 0 < searcher._narrow._scored < 0.01 * searcher._narrow._screened


def test_rows_too_alike_for_the_narrow_copy_go_back_to_the_full_product(monkeypatch):
    monkeypatch.setattr(search, "_NARROW_AFTER", -np.inf)
    vectors = table_of("alike", 40_000, 64)
    searcher, directions = search.Search(vectors), unit(vectors[:40])
    first = searcher.best(directions, 3, len(vectors))
    screened = searcher._narrow._screened
    assert searcher.best(directions[:2], 3, len(vectors)) == first[:2]
    assert searcher._narrow._screened == screened


def test_processors_without_avx2_get_the_same_answers(tmp_path):
    code = """
from test_search import *
search._NARROW_AFTER, search._NARROW_FROM, search._NARROW_ROWS_PER_HIT = -np.inf, 0, 0
for kind in ("normal", "signs", "spiky"):
    vectors = table_of(kind, 500, 50)
    assert search.Search(vectors).best(unit(vectors)[:9], 5, 500) == plain_best(vectors, unit(vectors)[:9], 5)
"""
    paths = os.pathsep.join([str(Path(__file__).parent), *sys.path])
    env = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path), "PYTHONPATH": paths}
    subprocess.run([sys.executable, "-c", code], env=env, check=True)
