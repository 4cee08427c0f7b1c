"""How well a table's cosines rank word pairs that have been rated."""

import math
from collections.abc import Sequence
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError, counted, listed
from wordkin.measure import CUTOFF
from wordkin.measure.candidates import UNKNOWN, Candidates, Model, Models, commonest_first, is_one, named_candidates
from wordkin.measure.intervals import Dyads, Interval
from wordkin.measure.similarity.reading import Column, PairSource, read_pairs
from wordkin.measure.similarity.records import Score, ScoreComparison, ScoreContrast
from wordkin.measure.similarity.spearman import spearman
from wordkin.table.uncertainty import COSINES, Spread, ask_each, summarise

_FEWEST = 3
_FEWEST_FOR_INTERVAL = 4


@overload
def score(tables: Model, pairs: PairSource = None, **options: Any) -> Score: ...
@overload
def score(tables: Models, pairs: PairSource = None, **options: Any) -> ScoreComparison: ...
def score(  # type: ignore[misc]
    tables: Model | Models,
    pairs: PairSource = None,
    *,
    column: Column | None = None,
    words: Sequence[Column] | str | None = None,
    cutoff: int | None = CUTOFF,
    match_case: bool = False,
    encoding: str = "utf-8",
) -> Score | ScoreComparison:
    """Spearman's correlation between cosines and ratings, with its interval and coverage.

    `tables` is a table or its path. A list or dict of them is compared on the pairs that all can answer. `pairs`
    is a file or a list of (word, word, rating); the default is MEN. `column` and `words` pick a file's score column
    and its two word columns, by name or by number from 1.
    """
    rated = read_pairs(pairs, column, words, encoding)
    models = named_candidates(tables, cutoff, match_case)
    spelt, numbered = rated.words, rated.places
    labels = {name: candidates.find(spelt)[numbered] for name, candidates in models.items()}
    known = {name: (found != UNKNOWN).all(axis=1) for name, found in labels.items()}
    chosen = np.all(list(known.values()), axis=0)
    missing = {name: commonest_first(spelt, numbered[found == UNKNOWN]) for name, found in labels.items()}
    total, answered, ratings = len(numbered), int(chosen.sum()), rated.ratings[chosen]
    if answered < _FEWEST:
        lacks = [f" {name} lacks {listed([f'{w!r:.40}' for w in lost], 5)}." for name, lost in missing.items() if lost]
        raise WordkinError(
            f"{answered} of the {counted(total, 'pair')} in {rated.name} can be scored, and a correlation needs "
            f"{_FEWEST}.{''.join(lacks)} Use more pairs, in the table's own words."
        )
    if np.ptp(ratings) == 0:
        raise WordkinError(f"Every pair in {rated.name} that can be scored has the same rating. Check --column.")

    dyads, scores, errors = Dyads(numbered[chosen]), [], []
    for name, candidates in models.items():
        cosines = np.full(total, np.nan)
        cosines[known[name]] = candidates.cosines(*labels[name][known[name]].T)
        if np.ptp(cosines[chosen]) == 0:
            raise WordkinError(f"{name} gives every pair the same cosine, so there is no ranking to compare.")
        rho, error = spearman(ratings, cosines[chosen])
        errors.append(error)
        scores.append(
            Score(
                model=name,
                source=rated.name,
                column=rated.column,
                spearman=rho,
                interval=_interval(rho, dyads.margin(error), answered),
                pairs=total,
                answered=answered,
                coverage=answered / total,
                rules=candidates.rules,
                answerable=int(known[name].sum()),
                unknown_words=missing[name],
                spread=_over_runs(candidates, spelt, numbered[chosen], ratings),
                _rated=rated,
                _cosines=cosines,
            )
        )
    first = scores[0]
    if is_one(tables):
        return first
    contrasts = tuple(
        ScoreContrast(one.model, first.model, dyads.difference(one.spearman - first.spearman, error - errors[0], 2.0))
        for one, error in zip(scores[1:], errors[1:], strict=True)
    )
    return ScoreComparison(rated.name, total, answered, answered / total, tuple(scores), contrasts)


def _over_runs(
    candidates: Candidates, words: list[str], pairs: NDArray[np.int_], ratings: NDArray[np.float64]
) -> Spread | None:
    def correlation(run: Candidates) -> list[float]:
        labels = run.find(words)[pairs]
        known = (labels != UNKNOWN).all(axis=1)
        if known.sum() < _FEWEST or np.ptp(ratings[known]) == 0:
            return [math.nan]
        return [spearman(ratings[known], run.cosines(*labels[known].T).astype(np.float64))[0]]

    found = [figures for figures in ask_each(candidates.runs(), correlation) if figures]
    return summarise(found, COSINES)[0] if found else None


def _interval(rho: float, margin: float, count: int) -> Interval:
    """On Fisher's scale, and never narrower than his interval for independent pairs."""
    if count < _FEWEST_FOR_INTERVAL:
        return -1.0, 1.0
    inside = max(min(rho, 1 - 3 / count**3), 3 / count**3 - 1)  # a perfect ranking is taken as just short of one
    centre, reach = math.atanh(inside), max(margin / (1 - inside**2), 1.96 / math.sqrt(count - 3))
    return min(rho, math.tanh(centre - reach)), max(rho, math.tanh(centre + reach))
