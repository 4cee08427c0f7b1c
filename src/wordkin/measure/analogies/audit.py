"""The audit's entry point."""

import functools
from collections.abc import Iterable
from typing import Any, overload

import numpy as np

from wordkin.errors import WordkinError, counted, listed
from wordkin.machine import usable_threads
from wordkin.measure import CUTOFF
from wordkin.measure.analogies.asking import ask
from wordkin.measure.analogies.groups import Asked
from wordkin.measure.analogies.matching import Match
from wordkin.measure.analogies.methods import EXTRAS
from wordkin.measure.analogies.outcomes import Outcomes
from wordkin.measure.analogies.reading import QuestionSource, read_questions
from wordkin.measure.analogies.records import Audit, AuditComparison, Contrast, Headline
from wordkin.measure.analogies.relations import Consistency, consistency
from wordkin.measure.analogies.reruns import Reruns, over_runs
from wordkin.measure.candidates import Model, Models, is_one, named_candidates
from wordkin.progress import Reporter, silent
from wordkin.simd.jit import announce_compiling


@overload
def audit(tables: Model, questions: QuestionSource = None, **options: Any) -> Audit: ...
@overload
def audit(tables: Models, questions: QuestionSource = None, **options: Any) -> AuditComparison: ...
def audit(  # type: ignore[misc]
    tables: Model | Models,
    questions: QuestionSource = None,
    *,
    cutoff: int | None = CUTOFF,
    match_case: bool = False,
    also: Iterable[str] | str = (),
    encoding: str = "utf-8",
    threads: int | None = None,
    progress: Reporter = silent,
) -> Audit | AuditComparison:
    """Score analogy questions with inputs excluded and allowed, beside baselines that use no offset or a wrong one.

    `tables` is a table or its path. A list or dict of them is compared on the questions that all can answer.
    `questions` is a file, a folder, a list of four-word questions or of pairs, or a dict of such lists by category;
    the default is the Google set. Only the first `cutoff` words take part; None or 0 means all. `also` adds any of
    "avg", "lrcos", "pair-distance" and "consistency", or "all".
    """
    extras, threads = _extras(also), usable_threads(threads)
    found = read_questions(questions, encoding)
    matches = {name: Match(found, words) for name, words in named_candidates(tables, cutoff, match_case).items()}
    chosen = np.flatnonzero(np.all([match.answerable for match in matches.values()], axis=0))
    if not len(chosen):
        name, match = min(matches.items(), key=lambda item: item[1].answerable.sum())
        raise WordkinError(
            f"None of the {counted(len(found), 'question')} in {found.name} can be answered"
            f"{' by every model' * (len(matches) > 1)}. With {match.candidates.rules}, {name} lacks "
            f"{listed([f'{word!r:.40}' for word in match.unknown_words()], 5)}. Use questions in the table's own words."
        )

    with announce_compiling(progress):
        put = functools.partial(ask, extras=extras, threads=threads, report=progress)
        outcomes = {name: put(match, chosen) for name, match in matches.items()}
        reruns = {name: over_runs(one, put) for name, one in outcomes.items()}
    asked = Asked(found, chosen)
    audits = tuple(_sum_up(name, one, reruns[name], asked, "consistency" in extras) for name, one in outcomes.items())
    if is_one(tables):
        return audits[0]
    (base, first), *rest = outcomes.items()
    contrasts = tuple(
        Contrast(
            name,
            base,
            asked.overall.differences(first, other),
            tuple(kind.differences(first, other) for kind in asked.kinds),
            tuple(category.differences(first, other) for category in asked.categories),
        )
        for name, other in rest
    )
    return AuditComparison(found.name, len(found), len(chosen), len(chosen) / len(found), audits, contrasts)


def _extras(also: Iterable[str] | str) -> set[str]:
    known = {"3cosavg": "avg", "pairdistance": "pair-distance", "pair_distance": "pair-distance"}
    names = (also if isinstance(also, str) else ",".join(also)).lower().replace(",", " ").split()
    extras = {known.get(name, name) for name in names}
    if unknown := sorted(extras - {*EXTRAS, "all"}):
        raise WordkinError(f"--also takes {', '.join(EXTRAS)} or all, not {unknown[0]!r}.")
    return set(EXTRAS) if "all" in extras else extras


def _sum_up(name: str, outcomes: Outcomes, reruns: Reruns | None, asked: Asked, with_consistency: bool) -> Audit:
    match = outcomes.match
    consistencies = _consistencies(outcomes) if with_consistency else {}
    overall = asked.overall.summary(outcomes, consistencies)
    return Audit(
        model=name,
        source=match.questions.name,
        questions=overall.questions,
        answered=overall.answered,
        coverage=overall.coverage,
        accuracy=Headline(overall.methods["add"].micro, overall.methods["add_allowed"].micro),
        rules=match.candidates.rules,
        answerable=int(match.answerable.sum()),
        impossible=int(outcomes.impossible().sum()),
        overall=overall,
        kinds=tuple(kind.summary(outcomes, consistencies) for kind in asked.kinds),
        categories=tuple(category.summary(outcomes, consistencies) for category in asked.categories),
        unknown_words=match.unknown_words(),
        runs=reruns,
        _outcomes=outcomes,
    )


def _consistencies(outcomes: Outcomes) -> dict[int, Consistency | None]:
    found = {}
    for number, pairs in outcomes.match.relations(outcomes.chosen).items():
        words, places = np.unique(pairs, return_inverse=True)
        units = outcomes.match.candidates.units(words)
        found[number] = consistency(units, places.reshape(-1, 2), np.random.default_rng(0))
    return found
