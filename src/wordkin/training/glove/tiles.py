"""The GloVe objective, on tiles of the count matrix.

A round is a set of tiles that share no rows, so threads change the table in place, never race, and leave the
engine no gradients to add. A tile's rows stay in the cache while it is fitted.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.simd.jit import inline, keep_loops_rolled, kernel, part
from wordkin.simd.rows import dot, exchange
from wordkin.training.engine.update import Gradients, Weights, prefetch_row
from wordkin.training.glove.counting import ONE, Pairs

CELL = np.dtype([("row", "<u2"), ("column", "<u2"), ("target", "<f4"), ("weight", "<f4")])
"""The logarithm of a count and its weight, worked out once. Row and column are places in their blocks."""

# How fast a row's steps shrink with its errors. In the C program this is rate² times a number's mean square.
SQUARES_COUNT = np.float32(0.001)
_LARGEST_ERROR = np.float32(10)
_AHEAD = 4


@inline
def _root(squares: np.float32) -> np.float32:
    return np.float32(np.sqrt(np.float32(1) + squares))


@inline
def _fit(objective: "Glove", weights: Weights, word: int, context: int, target: float, weight: float) -> float:
    """One AdaGrad step for one cell, with a sum of squares for each row in place of each number. Returns its loss."""
    biases, squares, rate = objective.biases, objective.squares, np.float32(objective.rate)
    first, second = word * weights.stride, context * weights.stride
    i, j = np.uint64(word), np.uint64(context)
    error = dot(weights.values, first, second, weights.width) + biases[i] + biases[j] - target
    if rate > 0:
        pull = min(max(weight * error, -_LARGEST_ERROR), _LARGEST_ERROR)
        squares[i] += pull * pull
        squares[j] += pull * pull
        steps = -rate * pull / _root(SQUARES_COUNT * squares[i]), -rate * pull / _root(SQUARES_COUNT * squares[j])
        exchange(weights.values, (first, second), steps, weights.width)
        biases[i] -= pull / _root(squares[i])
        biases[j] -= pull / _root(squares[j])
    return np.float64(weight * error * error) / 2


class Glove(NamedTuple):
    cells: NDArray[np.void]
    bounds: NDArray[np.int64]
    """Tile (a, b) is cells[bounds[a * blocks + b] : bounds[a * blocks + b + 1]]."""
    blocks: int
    block_rows: int
    """Word i has row i % blocks * block_rows + i // blocks, and its context row is blocks * block_rows further."""
    biases: NDArray[np.float32]
    squares: NDArray[np.float32]
    rate: float

    @staticmethod
    @part
    def chunk_gradients(
        objective: "Glove", weights: Weights, space: None, chunk: int, gradients: Gradients, entry: int
    ) -> tuple[int, float, int]:
        """Chunk a * blocks + b is all that joins blocks a and b."""
        keep_loops_rolled()
        blocks, cells, contexts = objective.blocks, objective.cells, objective.blocks * objective.block_rows
        loss, fitted = 0.0, 0
        a, b = divmod(chunk, blocks)
        for _ in range(1 if a == b else 2):
            start, stop = objective.bounds[a * blocks + b], objective.bounds[a * blocks + b + 1]
            for at in range(start, stop):
                soon = b * objective.block_rows + cells[np.uint64(min(at + _AHEAD, stop - 1))]["column"]
                prefetch_row(weights, soon * weights.stride)
                prefetch_row(weights, (contexts + soon) * weights.stride)
                cell = cells[np.uint64(at)]
                i, j = a * objective.block_rows + cell["row"], b * objective.block_rows + cell["column"]
                loss += _fit(objective, weights, i, contexts + j, cell["target"], cell["weight"])
                if i != j:
                    loss += _fit(objective, weights, j, contexts + i, cell["target"], cell["weight"])
                fitted += 1 + (i != j)
            a, b = b, a
        return entry, loss, fitted


def tournament(blocks: int) -> NDArray[np.int64]:
    """Every chunk once, in rounds of blocks / 2 that share no block: a round robin, then each block with itself."""
    turn, seat = np.ogrid[: blocks - 1, : blocks // 2]
    first = np.where(seat == 0, blocks - 1, (turn - seat) % (blocks - 1))
    return np.concatenate(
        [first * blocks + (turn + seat) % (blocks - 1), np.arange(blocks).reshape(2, -1) * (blocks + 1)]
    )


@kernel
def fill_cells(pairs: Pairs, scale: float, x_max: float, cells: NDArray[np.void]) -> None:
    for i in range(len(pairs)):
        count, cell = pairs[i, 1] / ONE * scale, cells[i]
        root = np.sqrt(min(count / x_max, 1.0))
        cell["row"], cell["column"] = pairs[i, 0] >> 16 & 0xFFFF, pairs[i, 0] & 0xFFFF
        cell["target"], cell["weight"] = _logarithm(count), root * np.sqrt(root)


@inline
def _logarithm(x: float) -> float:
    """From exactly rounded operations, unlike a maths library's. Good to 1e-8."""
    bits = np.float64(x).view(np.int64)  # math.frexp would need Numba at hand in every process
    fraction, exponent = np.int64(bits & (1 << 52) - 1 | 1022 << 52).view(np.float64), (bits >> 52) - 1022
    ratio, series = (fraction - 1) / (fraction + 1), 0.0
    for odd in range(15, 0, -2):
        series = series * ratio * ratio + 2 / odd
    return ratio * series + exponent * 0.6931471805599453
