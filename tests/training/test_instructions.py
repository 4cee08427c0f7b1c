"""Each vector instruction against NumPy."""

import numpy as np
import pytest

from wordkin.simd.hashing import draws
from wordkin.simd.jit import kernel
from wordkin.simd.logistic import logistic_errors
from wordkin.simd.rows import LANES, add_packed, combine, dot_tile, length

WIDTHS = [*range(1, 25), 38, 125]


@kernel
def tile(out, source, pair, rows, width):
    dot_tile(out, (0, 4), source, pair, rows, 0, width, ())


@kernel
def weighted_sums(out, packed, total, source, rows, factors, plans, squares, width):
    batch, stride, soon = (plans, squares, 2), width * LANES + LANES, (rows, 0, 5)
    combine((out, 0, stride, width), source, rows, factors, batch, (1, 3), soon)
    combine((packed, 0, stride, width), source, rows, factors, batch, (1, 3), soon)
    for i in range(2):
        add_packed(total, i * stride, 0.5, packed, i * stride, width, (0, 0))
    return length(squares, 0), length(squares, 1)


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
    (out, total), packed = np.full((2, 2, size + LANES), 7, np.float32), np.zeros(2 * size + 16, np.uint16)
    plans, squares = np.array([1, 3, 0, 5, 4, 2, 0, 0, 0, 8, 1, 4]), np.zeros(2 * LANES, np.float32)
    lengths = weighted_sums(out.ravel(), packed, total.ravel(), matrix.ravel(), starts, factors, plans, squares, width)
    expected = np.array([factors[:3] @ matrix[1:4] + factors[2::3] @ matrix[5:9], factors[4] * matrix[8]])
    np.testing.assert_allclose(out[:, :size], expected, atol=1e-5)
    np.testing.assert_allclose(total[:, :size] - 7, expected / 2, rtol=2**-7, atol=1e-5)
    np.testing.assert_allclose(lengths, np.linalg.norm(expected, axis=1), rtol=1e-5)
    assert (out[:, size:] == 7).all()
    assert (total[:, size:] == 7).all()
    assert not squares.any()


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
