"""Puts questions to one table, by every method, in a single pass over its rows."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError, listed, note
from wordkin.measure.analogies import relations
from wordkin.measure.analogies.matching import Match
from wordkin.measure.analogies.outcomes import Outcomes
from wordkin.measure.scan.kernels import (
    ALLOWED,
    CLASSIFIED,
    EXCLUDED,
    PAIR_DISTANCE,
    PRODUCT,
    SUM,
    Floats,
    Ints,
    Queries,
)
from wordkin.measure.scan.scanner import NO_ROW, Scanner, make_queries
from wordkin.progress import Reporter

_RANKED = ("add", "mul")
_ALSO_ALLOWED = ("add", "mul", "avg", "lrcos")
_NOTHING = 0  # the probe of zeros, which takes a term out of a sum
_LOOKED_AT = 5  # gensim's evaluator gives up when this many other spellings of the inputs come first
_MOST_RELATED = 2000


class _Probes:
    def __init__(self, dim: int) -> None:
        self.parts = [np.zeros((1, dim), np.float32)]
        self._count = 1

    def add(self, vectors: NDArray[np.floating]) -> NDArray[np.intp]:
        self.parts.append(vectors.astype(np.float32))
        self._count += len(vectors)
        return np.arange(self._count - len(vectors), self._count)


@dataclass(frozen=True)
class _Standing:
    """What is known of a ranked method's special rows before the scan."""

    not_rivals: NDArray[np.intp]
    """For each question, how many of the rows that reach its bar are inputs or answers."""
    spelling_owners: Ints
    spelling_scores: Floats
    """Of the inputs' other spellings."""


def ask(match: Match, chosen: NDArray[np.intp], extras: Collection[str], threads: int, report: Reporter) -> Outcomes:
    """`chosen` numbers the questions to ask, all of which the table can answer."""
    candidates, words = match.candidates, match.words(chosen)
    a, a2, b, b2 = words
    distinct, places = np.unique(words, return_inverse=True)
    units = candidates.units(distinct)
    probes = _Probes(units.shape[1])
    pa, pa2, pb, pb2 = probes.add(units)[places.reshape(words.shape)]
    batches = {
        "add": make_queries(SUM, (pa2, pa, pb), (a, a2, b)),
        "mul": make_queries(PRODUCT, (pa2, pa, pb), (a, a2, b)),
        "only_b": make_queries(SUM, (_NOTHING, _NOTHING, pb), (a, a2, b)),
        "ignore_a": make_queries(SUM, (pa2, _NOTHING, pb), (a, a2, b)),
        "add_opposite": make_queries(SUM, (pa, pa2, pb), (a, a2, b)),
        "reverse": make_queries(SUM, (pa, pa2, pb2), (a, a2, b2)),
        "reverse_only_b": make_queries(SUM, (_NOTHING, _NOTHING, pb2), (a, a2, b2)),
    }
    if "pair-distance" in extras:
        shifts = candidates.cosines(b, a) - candidates.cosines(b, a2)
        batches["pair_distance"] = make_queries(PAIR_DISTANCE, (pa2, pa, pb), (a, a2, b), shifts)
    query_of = {}
    if {"avg", "lrcos"} & set(extras):
        for name, queries, numbers in _relation_queries(match, chosen, extras, probes):
            batches[name], query_of[name] = queries, numbers

    scanner = Scanner(candidates, np.concatenate(probes.parts))
    standings = {name: _set_bars(scanner, batches[name], match, chosen) for name in _RANKED}
    found = dict(zip(batches, scanner.leaders(list(batches.values()), threads, report), strict=True))

    if not candidates.mark:  # in a subword table, most words have that many spellings
        add = standings["add"]
        ahead = add.spelling_owners[add.spelling_scores > found["add"].scores[add.spelling_owners, EXCLUDED]]
        found["add"].rows[np.bincount(ahead, minlength=len(chosen)) >= _LOOKED_AT, EXCLUDED] = NO_ROW

    outcomes = Outcomes(match, chosen)
    for name, leaders in found.items():
        rows = np.vstack([leaders.rows, [NO_ROW, NO_ROW]])[query_of[name]] if name in query_of else leaders.rows
        outcomes.record(name, rows[:, EXCLUDED], backwards=name.startswith("reverse"))
        if name in _ALSO_ALLOWED:
            outcomes.record(f"{name}_allowed", rows[:, ALLOWED])
        if name in _RANKED:
            rivals = leaders.reached - standings[name].not_rivals
            outcomes.record_ranks(name, np.where(np.isfinite(batches[name].bars), 1 + rivals, np.inf))
    return outcomes


def _set_bars(scanner: Scanner, queries: Queries, match: Match, chosen: NDArray[np.intp]) -> _Standing:
    """Set each query's bar to the score of its best answer that is not an input, so that the scan finds its rank."""
    count, spellings = len(chosen), match.candidates.spellings
    owners, labels = match.answers(chosen)
    allowed = (labels[:, None] != queries.banned[owners]).all(axis=1)
    positions, rows = spellings(labels[allowed])
    answer_owners = owners[allowed][positions]
    answer_scores = scanner.scores(queries, answer_owners, rows)
    queries.bars[:] = np.nan
    np.fmax.at(queries.bars, answer_owners, answer_scores)
    queries.bars[np.isnan(queries.bars)] = np.inf

    inputs = np.sort(queries.banned, axis=1)
    distinct = np.diff(inputs, axis=1, prepend=NO_ROW) != 0
    positions, rows = spellings(inputs[distinct])
    input_owners = np.nonzero(distinct)[0].astype(np.int32)[positions]
    input_scores = scanner.scores(queries, input_owners, rows)

    owners, scores = np.concatenate([answer_owners, input_owners]), np.concatenate([answer_scores, input_scores])
    other = rows != match.candidates.labels[rows]
    reaching = np.bincount(owners[scores >= queries.bars[owners]], minlength=count)
    return _Standing(reaching, input_owners[other], input_scores[other])


def _relation_queries(
    match: Match, chosen: NDArray[np.intp], extras: Collection[str], probes: _Probes
) -> Iterator[tuple[str, Queries, NDArray[np.intp]]]:
    """For 3CosAvg and LRCos: one query for each pair of a category, and each question's query, or -1."""
    candidates, random = match.candidates, np.random.default_rng(0)
    b, category = match.words(chosen)[2], match.questions.category[chosen]
    query_of, alone, count = np.full(len(chosen), -1), [], 0
    columns: dict[str, list[NDArray[np.floating]]] = {name: [np.zeros((4, 0))] for name in ("avg", "lrcos")}
    for number, pairs in match.relations(chosen).items():
        name, (asked, first) = match.questions.categories[number].name, np.unique(pairs[:, 0], return_index=True)
        if len(pairs) > _MOST_RELATED:
            raise WordkinError(f"3CosAvg and LRCos take up to {_MOST_RELATED:,} pairs in a category. Split {name!r}.")
        if len(asked) < 2:
            alone.append(name)
            continue
        sources, targets = candidates.units(pairs[:, 0]), candidates.units(pairs[:, 1])
        others = asked[:, None] != pairs[:, 0]  # no pair of b's own may teach
        starts = probes.add(sources[first])
        if "avg" in extras:
            offsets = probes.add(relations.mean_offsets(sources, targets, others))
            columns["avg"].append(np.array([offsets, starts, asked, np.zeros(len(asked))]))
        if "lrcos" in extras:
            noise = np.nan_to_num(candidates.units(random.integers(len(candidates), size=len(pairs))))
            fits = relations.classifiers(sources, targets, noise, others)
            columns["lrcos"].append(np.array([probes.add(fits[:, :-1]), starts, asked, fits[:, -1]]))
        query_of[category == number] = count + np.searchsorted(asked, b[category == number])
        count += len(asked)
    if alone:
        note(f"3CosAvg and LRCos have no other pair to learn from, and so fail, in {listed(alone)}.")
    for name, formula in (("avg", SUM), ("lrcos", CLASSIFIED)):
        if name in extras:
            toward, start, word, shift = np.concatenate(columns[name], axis=1)
            yield name, make_queries(formula, (toward, _NOTHING, start), (word, word, word), shift), query_of
