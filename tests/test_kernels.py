"""Kernels get their arguments as Python has them, and their machine code is kept and runs without Numba."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pytest

from wordkin.simd import machine_code
from wordkin.simd.jit import announce_compiling, kernel, part


class Nested(NamedTuple):
    rows: np.ndarray
    factors: tuple


@part
def scaled(value, factors):
    return value * factors[0] + factors[1]


def weigh(nested, out):
    total = 0.0
    for i in range(nested.rows.shape[0]):
        for j in range(nested.rows.shape[1]):
            out[i, j] = scaled(nested.rows[i, j], nested.factors)
            total += out[i, j] * (i + 2 * j)
    return total, len(out)


def echo(signed, unsigned, small, flag, single, double):
    return signed, unsigned, small, flag, single, double


def double(number):
    return 2 * number


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "kernels"))
    return tmp_path / "kernels"


def compilations(function, *arguments):
    heard = []
    with announce_compiling(heard.append):
        function(*arguments)
    return len(heard)


def test_arrays_of_every_layout_give_what_python_gives():
    compiled, whole = kernel(weigh), np.random.default_rng(0).standard_normal((7, 6))
    frozen = np.frombuffer(whole.tobytes()).reshape(whole.shape)
    for rows in (whole, whole.T, whole[::-2, 1:4], whole[:1], whole[:0], frozen, (9 * whole).astype(np.int16)):
        ours, plain, nested = np.zeros(rows.shape), np.zeros(rows.shape), Nested(rows, (3, 0.5, None))
        assert compiled(nested, ours) == weigh(nested, plain)
        assert np.array_equal(ours, plain)


def test_numbers_of_every_kind_come_back_whole():
    compiled = kernel(echo)
    for given in (
        (-(2**63), np.uint64(2**64 - 1), np.int8(-3), True, np.float32(0.1), 1e-300),
        (np.int64(5), np.uint64(0), np.int8(127), np.False_, np.float32("inf"), np.float64(-2)),
    ):
        assert compiled(*given) == given


def test_only_a_new_type_or_processor_compiles_again(monkeypatch):
    assert [compilations(kernel(double), value) for value in (1, 2, np.int64(3), 0.5)] == [1, 0, 0, 1]
    monkeypatch.setattr(machine_code, "_target", lambda: "another")
    assert compilations(kernel(double), 1) == 1


def test_threads_that_start_together_compile_once():
    compiled, heard = kernel(double), []
    with announce_compiling(heard.append), ThreadPoolExecutor(8) as pool:
        assert list(pool.map(compiled, range(8))) == list(range(0, 16, 2))
    assert len(heard) == 1


def test_damaged_machine_code_is_compiled_again(folder):
    kernel(double)(1)
    [path] = folder.iterdir()
    whole = path.read_bytes()
    for damaged in (b"", whole[:-1], whole[:-400] + b"\x7f" * 400):
        path.write_bytes(damaged)
        assert compilations(kernel(double), 1) == 1
        assert (compilations(again := kernel(double), 1), again(4)) == (0, 8)


def test_a_full_disk_only_costs_time(monkeypatch):
    def full(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(os, "replace", full)
    assert [(compilations(each := kernel(double), 1), each(2)) for _ in range(2)] == [(1, 4), (1, 4)]


def test_an_error_in_a_kernel_reaches_python():
    def step_by(step):
        return len(range(0, 10, step))

    compiled = kernel(step_by)
    assert compiled(3) == 4
    with pytest.raises(RuntimeError, match="kernel raised"):
        compiled(0)


def test_a_later_process_runs_without_the_compiler():
    code = "import sys; from wordkin.simd.hashing import *; print(draws(np.uint64(1), 2), 'numba' in sys.modules)"
    first, second = (subprocess.check_output([sys.executable, "-c", code], text=True).rsplit(" ", 1) for _ in range(2))
    assert (first[0], first[1].strip(), second[1].strip()) == (second[0], "True", "False")
