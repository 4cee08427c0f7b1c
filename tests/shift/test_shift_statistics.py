"""The parts of shift against plain twins and SciPy, and the whole against text whose truth is known."""

import collections
import itertools
import random
import re

import numpy as np
import pytest
from scipy import stats
from shift_support import QUICK, documents
from support import lines_in

import wordkin
from wordkin.measure.change import chance, contexts, uses
from wordkin.measure.change.dealing import deal
from wordkin.measure.change.following import a_la_carte
from wordkin.measure.change.groups import Grouping, read_groups
from wordkin.progress import silent
from wordkin.text.reading import Reading
from wordkin.training.preparing import Preparer
from wordkin.training.settings import choose_settings

KEY = np.uint64(7)


@pytest.fixture(scope="module")
def scenes(shakespeare_text):
    """Runs of five speeches, so that names and topics come in bursts."""
    speeches = shakespeare_text.lower().split("\n\n")
    return ["\n".join(s.replace("\n", " ") for s in speeches[i : i + 5]) for i in range(0, len(speeches), 5)]


def split(scenes, share, seed):
    order = random.Random(seed).sample(scenes, len(scenes))
    return order[: round(share * len(order))], order[round(share * len(order)) :]


@pytest.mark.parametrize("share", [0.5, 0.8])
def test_random_splits_raise_no_alarms(scenes, share):
    results = [wordkin.shift(*split(scenes[::10], share, seed), **QUICK, top=1) for seed in range(20)]
    assert min(len(result.words) for result in results) > 50
    assert sum(bool(result.significant) for result in results) <= 3


def test_swapped_words_are_found_and_lead_the_list(scenes):
    word = re.compile("[a-z']+")
    counts = collections.Counter(word.findall(" ".join(scenes)))
    chosen = random.Random(1).sample(sorted(w for w, count in counts.items() if count >= 200 and w.isalpha()), 40)
    partner = dict(zip(chosen, chosen[20:] + chosen[:20], strict=True))
    first, second = split(scenes, 0.5, 1)
    second = [word.sub(lambda match: partner.get(match[0], match[0]), scene) for scene in second]
    result = wordkin.shift(first, second, **QUICK | {"dim": 48, "epochs": 5})
    assert len({word.word for word in result.significant} & set(chosen)) >= 36
    assert len({word.word for word in result.words[:40]} & set(chosen)) >= 36


def test_longer_documents_alone_are_no_difference():
    result = wordkin.shift(documents(100, 1, lines=20), documents(800, 2, lines=1), **QUICK)
    assert len(result.words) == 82
    assert not result.significant


def test_tallies_and_contexts_match_a_plain_twin(monkeypatch):
    preparer = Preparer(Reading(), choose_settings(min_count=1), 1, silent)
    groups = read_groups([documents(30, 1), documents(20, 2)], Grouping(), preparer)
    corpus, lines = groups.corpus, lines_in(groups.corpus)
    rows = np.random.default_rng(1).normal(size=(len(corpus.words), 5)).astype(np.float32)
    words = np.array([3, 0, 40])
    found = uses.Uses(groups, groups.of_document, words, rows, 3, KEY)
    for place, word in enumerate(corpus.words[word] for word in words):
        near, counts = collections.defaultdict(list), collections.Counter()
        for line, document in zip(lines, groups.documents.of_line, strict=True):
            counts[document] += line.count(word)
            for (i, own), (j, other) in itertools.permutations(enumerate(line), 2):
                if own == word != other and abs(i - j) <= 3:
                    near[document] += [rows[corpus.words.index(other)]] * (4 - abs(i - j))
        where, means = found.by_document(place)
        assert where.tolist() == list(near)
        np.testing.assert_allclose(means, [np.mean(own, axis=0) for own in near.values()], atol=1e-5)
        for group, own in enumerate(np.split(np.array(list(counts.values())), [30])):
            tally = found.tally.counts, found.tally.squares, found.tally.documents
            assert [part[group, place] for part in tally] == [own.sum(), own @ own, np.count_nonzero(own)]
    monkeypatch.setattr(uses, "_MOST_DOCUMENTS", 2)
    everything = np.arange(len(rows))
    sampled = uses.Uses(groups, groups.of_document, everything, rows, 3, KEY)
    expected = np.minimum(sampled.tally.documents, 2).sum()
    assert sum(len(sampled.by_document(word)[0]) for word in everything) == pytest.approx(expected, rel=0.15)


def test_every_hand_is_dealt_equally_often():
    hands = contexts.redealt_sums(np.eye(6, dtype=np.float32), 3, 6000, KEY)
    kinds, times = np.unique(hands, axis=0, return_counts=True)
    assert len(kinds) == 20
    assert (kinds.sum(axis=1) == 3).all()
    assert stats.chisquare(times).pvalue > 0.01


def test_a_control_is_standardised_without_itself():
    scores = np.random.default_rng(1).gamma(2, size=30)
    rests = [np.delete(scores, [0, place]) for place in range(30)]
    expected = [(score - rest.mean()) / rest.std(ddof=1) for score, rest in zip(scores, rests, strict=True)]
    np.testing.assert_allclose(contexts.standardised(scores), expected)


def test_q_values_match_scipy():
    p = np.random.default_rng(1).random(200).round(2) ** 3
    np.testing.assert_allclose(chance.q_values(p), stats.false_discovery_control(p))


def test_pooled_p_values_are_even_when_words_differ_only_in_their_noise():
    random = np.random.default_rng(1)
    counts = random.integers(10, 2000, (5, 2, 4000))
    traits = np.array([chance.traits(uses.Tally(own, 2 * own, own)) for own in counts])
    noise = (counts**-0.5).sum(axis=1)
    scores = noise * (3 + random.standard_t(4, noise.shape)) + 0.05 * random.normal(size=4000)
    scores[random.random(scores.shape) < 0.05] = np.nan
    p = chance.pooled_p(chance.against_controls(scores, traits)[0], counts[0].sum(axis=0))
    assert (p[np.isnan(scores[0])] == 1).all()
    for level in (0.01, 0.1, 0.5):
        assert np.mean(p[np.isfinite(scores[0])] <= level) == pytest.approx(level, abs=0.06 * level**0.5)


def test_a_deal_keeps_each_group_s_size_and_leaves_none_empty():
    tokens, real = np.random.default_rng(1).integers(1, 100, 1000), np.repeat([0, -1, 1, 2], [700, 50, 200, 50])
    dealt = deal(real, tokens, KEY)
    assert ((dealt < 0) == (real < 0)).all()
    assert np.mean(dealt == real) < 0.7
    np.testing.assert_allclose(np.bincount(dealt + 1, tokens), np.bincount(real + 1, tokens), atol=100)
    for key in range(20):
        assert sorted(deal(np.arange(3), np.array([1, 1000, 1]), np.uint64(key))) == [0, 1, 2]


@pytest.mark.parametrize("size", [6, 40])
def test_a_la_carte_intervals_and_ranges_of_chance_hold_nine_in_ten(size):
    random, centre, landmark = np.random.default_rng(1), np.r_[1.0, 1, np.zeros(8)], np.eye(1, 10, dtype=np.float32)
    groups, estimates = np.repeat([0, 1], [60, size]), []
    for key in range(300):
        vectors = (centre + random.normal(0, 0.7, (len(groups), 10))).astype(np.float32)
        estimates.append(a_la_carte(vectors, groups, 2, 0, landmark, np.uint64(key)).estimates[1])
    for own in zip(*estimates, strict=True):
        usual = np.mean([estimate.value for estimate in own])
        assert 0.84 <= np.mean([e.chance[0] <= e.value <= e.chance[1] for e in own]) <= 0.96
        assert np.mean([e.interval[0] <= usual <= e.interval[1] for e in own]) >= 0.84
