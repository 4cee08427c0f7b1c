"""The permutation test for a difference between two groups' scores."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from wordkin.errors import WordkinError
from wordkin.measure.association.sets import Floats

MOST_WORK = 2 * 10**9  # scores × permutations
_BATCH = 1 << 20  # scores
_TIE = 1e-12


@dataclass(frozen=True)
class Permutations:
    p_value: float
    """One-sided: for the first group being higher."""
    count: int
    exact: bool
    """Whether those were all the ways to divide the words."""


def permutation_test(first: Floats, second: Floats, most: int, seed: int) -> Permutations:
    """Every division into groups of these sizes if there are at most `most`; otherwise that many random ones."""
    # The difference of the sums rises with either group's own, so only the smaller group need be added up.
    own, others = (first, second) if len(first) <= len(second) else (-second, -first)
    scores, observed = np.concatenate([own, others]), own.sum() - _TIE
    divisions = math.comb(len(scores), len(own))
    if len(scores) * min(divisions, most) > MOST_WORK:
        raise WordkinError(f"With {len(scores):,} target words, --permutations may be {MOST_WORK // len(scores):,}.")
    if divisions <= most:
        sums = np.fromiter(map(sum, itertools.combinations(scores.tolist(), len(own))), np.float64, divisions)
        return Permutations(np.count_nonzero(sums >= observed) / divisions, divisions, True)
    hits = sum(int(np.count_nonzero(sums >= observed)) for sums in _random_sums(scores, len(own), most, seed))
    return Permutations((hits + 1) / (most + 1), most, False)


def _random_sums(scores: Floats, size: int, draws: int, seed: int) -> Iterator[Floats]:
    generator, step = np.random.default_rng(seed), max(_BATCH // len(scores), 1)
    for done in range(0, draws, step):
        yield generator.permuted(np.tile(scores, (min(step, draws - done), 1)), axis=1)[:, :size].sum(axis=1)
