"""Puts a table's queries to its runs too, and adds what they say to its answers."""

import dataclasses
import functools
from collections.abc import Iterable, Sequence

import numpy as np

from wordkin.table.answers import Analogy, Cosine, Neighbours, OddOneOut, Votes
from wordkin.table.finding import Finder
from wordkin.table.hits import TOP, CheckedHit, Hit
from wordkin.table.queries import Aim, Queries, Query, Within, many
from wordkin.table.uncertainty import COSINES, ask_each, summarise
from wordkin.table.words import ChosenWords

_Ranking = tuple[Queries, Aim, list[tuple[int, float]]]


class CheckedQueries(Queries):
    """Each run has axes of its own, so a query that is a bare vector cannot be put to them."""

    @functools.cached_property
    def _runs(self) -> list[Queries]:
        return [Queries(run, Finder(run)) for run in self.contents.replicas]

    def warm_up(self) -> None:
        super().warm_up()
        for run in self._runs:
            run.warm_up()

    def cosine(self, first: Query, second: Query) -> Cosine:
        answer = super().cosine(first, second)
        if not (isinstance(first, str) and isinstance(second, str)):
            return answer
        found = ask_each(self._runs, lambda run: run.cosine(first, second).score)
        [spread] = summarise([[np.nan if score is None else score] for score in found], COSINES)
        return dataclasses.replace(answer, spread=spread)

    def nearest(self, queries: Iterable[Query], k: int, within: Within) -> list[Neighbours]:
        queries, within = list(queries), _kept(within)
        answers = super().nearest(queries, k, within)
        asked = {number: query for number, query in enumerate(queries) if isinstance(query, str)}
        for number, rankings in zip(asked, self._rankings(list(asked.values()), within, False), strict=True):
            answers[number] = dataclasses.replace(answers[number], hits=_checked(answers[number].hits, rankings, True))
        return answers

    def analogy(self, expression: str, k: int, within: Within) -> Analogy:
        within = _kept(within)
        answer = super().analogy(expression, k, within)
        [rankings] = self._rankings([expression], within, True)
        excluded, allowed = _checked(answer.excluded, rankings, True), _checked(answer.allowed, rankings, False)
        return dataclasses.replace(answer, excluded=excluded, allowed=allowed)

    def odd_one_out(self, words: Iterable[str]) -> OddOneOut:
        words = list(many(words))
        answer = super().odd_one_out(words)
        found = [other.word for other in ask_each(self._runs, lambda run: run.odd_one_out(words)) if other]
        votes = Votes(found.count(answer.word), len(self._runs), len(self._runs) - len(found))
        return dataclasses.replace(answer, votes=votes)

    def _rankings(self, queries: Sequence[str], within: Within, are_sums: bool) -> list[list[_Ranking | None]]:
        """For each query, each run's best rows."""
        by_run = []
        for run in self._runs:
            aims = ask_each(queries, run.sum if are_sums else run.aim)
            choices = self._choices(run, within)
            known = [aim for aim in aims if aim] if choices is None or choices else []
            ranked = iter(run.ranked(known, TOP, choices) if known else ())
            by_run.append([(run, aim, next(ranked)) if aim and known else None for aim in aims])
        return [list(rankings) for rankings in zip(*by_run, strict=True)]

    def _choices(self, run: Queries, within: Within) -> Within:
        """The same words, as far as the run has them."""
        if isinstance(within, Iterable):
            return [word for word in within if run.finder.row(word) is not None]
        words = run.contents.words
        return int(words.rows.searchsorted(within)) if within and isinstance(words, ChosenWords) else None


def _kept(within: Within) -> Within:
    return list(many(within)) if isinstance(within, Iterable) else within


def _checked(hits: Sequence[Hit], rankings: Sequence[_Ranking | None], excluding: bool) -> tuple[Hit, ...]:
    words = [hit.word for hit in hits]
    scores, tops = [], []
    for ranking in rankings:
        if ranking is None:
            scores.append(np.full(len(words), np.nan))
            continue
        run, aim, ranked = ranking
        scores.append(run.scores(aim, words))
        tops += [hit.word for hit in run.hits(ranked, TOP, aim.rows if excluding else set())]
    return tuple(
        CheckedHit(hit.word, hit.score, spread, tops.count(hit.word))
        for hit, spread in zip(hits, summarise(scores, COSINES), strict=True)
    )
