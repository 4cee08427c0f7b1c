"""Each vector instruction against NumPy."""

import numpy as np
import pytest

from wordkin.simd.hashing import draws
from wordkin.simd.jit import kernel
from wordkin.simd.logistic import logistic_errors
from wordkin.simd.rows import LANES, add_packed, combine, dot_tile

WIDTHS = [*range(1, 25), 38, 125]


@kernel
def tile(out, source, pair, rows, width):
    dot_tile(out, (0, 4), source, pair, rows, 0, width)


@kernel
def weighted_sums(out, packed, total, source, rows, factors, runs, width):
    combine(packed, 0, source, rows, factors, runs, width, 0)
    add_packed(total, 0, 0.5, packed, 0, width, (0, 0))
    return combine(out, 0, source, rows, factors, runs, width, 0)


@kernel
def logistic(scores, weights):
    return logistic_errors(scores, weights, 0, len(scores))


def random_rows(width):
    matrix = np.random.default_rng(width).standard_normal((9, width * LANES), np.float32)
    return matrix, np.arange(9) * width * LANES


@pytest.mark.parametrize("width", WIDTHS)
def test_dot_tile(width):
    (matrix, starts), out = random_rows(width), np.zeros(8, np.float32)
    tile(out, matrix.ravel(), (starts[7], starts[2]), starts[[3, 0, 8, 3]], width)
    np.testing.assert_allclose(out.reshape(2, 4), matrix[[7, 2]] @ matrix[[3, 0, 8, 3]].T, atol=1e-4)


@pytest.mark.parametrize("width", WIDTHS)
def test_combine_and_add_packed(width):
    (matrix, starts), factors, size = random_rows(width), np.linspace(-1, 2, 12, dtype=np.float32), width * LANES
    out, total = np.full((2, size + 1), 7, np.float32)
    runs = (1, 3, 0, 1), (5, 4, 2, 3), (0, 0, 0, 0)
    length = weighted_sums(out, np.zeros(size + 16, np.uint16), total, matrix.ravel(), starts, factors, runs, width)
    expected = factors[:3] @ matrix[1:4] + factors[2::3] @ matrix[5:9]
    np.testing.assert_allclose(out[:-1], expected, atol=1e-5)
    np.testing.assert_allclose(total[:-1] - 7, expected / 2, rtol=2**-7, atol=1e-5)
    assert length == pytest.approx(np.linalg.norm(expected), rel=1e-5)
    assert out[-1] == total[-1] == 7


def test_logistic_errors():
    scores = np.r_[np.linspace(-25, 25, 1020), -1e30, 1e30, -200, 200].astype(np.float32)
    weights = np.resize(np.array([1, -3.75, 0, 0.5, -1], np.float32), 1024)
    weights[-4:] = -1, 1, 1, -1
    margins = np.where(weights < 0, -scores, scores).astype(float)
    errors = scores.copy()
    loss = logistic(errors, weights)
    np.testing.assert_allclose(errors, weights * np.exp(-np.logaddexp(0, margins)), rtol=1e-4, atol=1e-12)
    assert loss == pytest.approx(np.abs(weights) @ np.logaddexp(0, -margins), rel=1e-5)


def test_draws_are_splitmix64():
    """The reference program's first outputs for seed 1234567; it advances before its first draw."""
    assert draws(np.uint64(1234567), 4)[1:].tolist() == [6457827717110365317, 3203168211198807973, 9817491932198370423]
