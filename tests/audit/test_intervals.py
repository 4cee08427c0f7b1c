"""Intervals must hold the truth about 95 times in 100, in worlds where the truth is known."""

import itertools

import numpy as np
import pytest
from scipy.stats import binomtest, spearmanr

from wordkin.measure.intervals import Dyads
from wordkin.measure.similarity.spearman import spearman


def share_interval(dyads, right):
    return dyads.share_interval(right.mean(), (right - right.mean()) / len(right))


@pytest.mark.parametrize("pairs", [8, 25, 60])
def test_intervals_allow_for_shared_pairs_where_binomial_ones_fail(pairs):
    random, parts = np.random.default_rng(0), np.array(list(itertools.permutations(range(pairs), 2)))
    dyads, held, naive = Dyads(parts), [], []
    for _ in range(600):
        ease = random.normal(size=pairs)
        right = 0.5 * ease[parts[:, 0]] + 1.5 * ease[parts[:, 1]] + random.normal(size=len(parts)) > 0
        low, high = share_interval(dyads, right)
        held.append(low < 0.5 < high)
        naive.append(abs(right.mean() - 0.5) < 1.96 * (0.25 / len(right)) ** 0.5)
    assert 0.92 < np.mean(held) < 0.985
    assert np.mean(naive) < 0.7


@pytest.mark.parametrize("right", [0, 3, 100, 400])
def test_independent_items_get_wilsons_interval(right):
    interval = share_interval(Dyads(np.arange(800).reshape(-1, 2)), np.arange(400) < right)
    assert interval == pytest.approx(tuple(binomtest(right, 400).proportion_ci(method="wilson")), abs=0.001)


def test_repeating_questions_adds_no_certainty():
    parts, right = np.arange(80).reshape(-1, 2), np.arange(40) < 15
    repeated = share_interval(Dyads(np.tile(parts, (10, 1))), np.tile(right, 10))
    assert repeated == pytest.approx(share_interval(Dyads(parts), right))


def test_spearmans_errors_equal_the_jackknifes():
    random = np.random.default_rng(0)
    first = random.normal(size=300)
    second = np.round(first + random.normal(size=300))
    rho, errors = spearman(first, second)
    assert rho == pytest.approx(spearmanr(first, second)[0])
    left_out = np.array([spearmanr(np.delete(first, i), np.delete(second, i))[0] for i in range(300)])
    assert errors == pytest.approx(left_out.mean() - left_out, abs=np.abs(errors).max() / 20)
