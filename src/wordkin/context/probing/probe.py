"""The experiment: average each word over held-out contexts, do the arithmetic, and keep every result."""

import itertools
import os
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from wordkin.context.averaging import find_occurrences
from wordkin.context.probing.held_out import HeldOut, held_out
from wordkin.context.probing.records import ENOUGH, Cell, Chance, Probe, ProbedModel, ProbedWord
from wordkin.context.probing.subjects import AnyModel, Subject, subjects_of
from wordkin.context.words import WORDS
from wordkin.errors import WordkinError, counted, listed
from wordkin.progress import Reporter, silent
from wordkin.table.expression import format_expression, parse_expression
from wordkin.table.queries import at_least_one
from wordkin.table.table import Table
from wordkin.text.reading import Reading, Text

Terms = list[tuple[int, str]]


def probe(
    models: AnyModel | Iterable[AnyModel],
    corpus: Text,
    expression: str,
    *,
    expect: str,
    candidates: int = 1000,
    contexts: int = ENOUGH,
    k: int = 10,
    seed: int = 1,
    device: str = "cpu",
    field: str | None = None,
    encoding: str = "utf-8",
    unit: str = "auto",
    progress: Reporter = silent,
) -> Probe:
    """Rank the word that `expression` should give, at every layer of every model.

    All models choose among the same `candidates`, the most frequent words of the text that all of them can read, and
    average the same `contexts` occurrences of each. Lines that a character model was trained on are left out.
    """
    for name, number in (("--candidates", candidates), ("--contexts", contexts), ("-k", k)):
        at_least_one(number, name)
    if not isinstance(seed, int) or seed < 0:
        raise WordkinError(f"--seed must be a whole number, 0 or more, not {seed!r}.")
    terms = [(sign, _one_word(word)) for sign, word in parse_expression(expression, lambda word: False)]
    inputs, expected = list(dict.fromkeys(word for _, word in terms)), _one_word(expect)
    if expected in inputs:
        raise WordkinError(f"{expected!r} is one of the inputs, which one ranking excludes. Expect another word.")
    reading, asked = Reading(field=field, encoding=encoding, unit=unit), [*inputs, expected]
    one = isinstance(models, str | os.PathLike | Table) or not isinstance(models, Iterable)
    subjects = subjects_of([models] if one else list(models), device)  # type: ignore[arg-type, list-item]
    subjects = [subject for subject in subjects if subject.can_answer(asked)]

    text = held_out(corpus, reading, [s.characters for s in subjects if s.characters], progress)
    words = _words_to_average(text, subjects, asked, candidates)
    found = find_occurrences(text.sentences(words, contexts, seed), words, contexts, seed=seed, progress=progress)
    used = np.minimum(found.found, contexts)
    if absent := [word for word, count in zip(asked, used, strict=False) if not count]:
        raise WordkinError(f"The sample of the text has no {listed(absent)}. Raise --contexts, or try another --seed.")
    averaged = {word: count for word, count in zip(words, used.tolist(), strict=True) if count}

    base = next((word for sign, word in terms if sign > 0), inputs[0])
    results = []
    for subject in subjects:
        tables = [(n, Table(averaged, rows[used > 0])) for n, rows in subject.layers(found, progress)]
        cells = tuple(_cell(layer, table, terms, base, expected, k) for layer, table in tables)
        results.append(ProbedModel(subject.name, subject.kind, subject.seed, subject.run, cells))
    contextual, choices = any(subject.kind != "static" for subject in subjects), len(averaged) - len(inputs)
    rare = tuple(word for word, count in averaged.items() if count < ENOUGH and contextual)
    return Probe(
        expression=format_expression(terms),
        expected=expected,
        base=base,
        words=tuple(ProbedWord(word, text.counts[word], averaged[word] * contextual, word in rare) for word in asked),
        models=tuple(results),
        chance=Chance(choices, (choices + 1) / 2, 1 / choices, min(10 / choices, 1.0)),
        occurrences={word: text.counts[word] for word in averaged},
        too_rare=rare,
        held_out_words=sum(text.counts.values()),
        lines_left_out=text.lines_left_out,
        cautions=tuple(
            dict.fromkeys([*_too_rare(asked, rare, text), *(c for s in subjects for c in s.cautions(found))])
        ),
    )


def _one_word(written: str) -> str:
    if len(words := WORDS.words(written)) != 1:
        raise WordkinError(f"{written!r:.80} is {counted(len(words), 'word')}. A probe takes single words.")
    return words[0]


def _words_to_average(text: HeldOut, subjects: Sequence[Subject], asked: list[str], candidates: int) -> list[str]:
    """The asked words come first, and the expected one counts among the candidates."""
    if absent := [repr(word) for word in asked if word not in text.counts]:
        part = "held-out part of the text" if text.lines_left_out else "text"
        raise WordkinError(f"The {part} never has {listed(absent)}. Give a larger text, or choose other words.")
    others = (word for word in text.counts if word not in asked and all(s.knows(word) for s in subjects))
    return [*asked, *itertools.islice(others, min(candidates - 1, len(text.counts)))]


def _cell(layer: int | None, table: Table, terms: Terms, base: str, expected: str, k: int) -> Cell:
    answer = table.analogy(format_expression(terms), len(table))
    alone = [hit.word for hit in table.nearest(base, len(table)) if hit.word not in answer.inputs]
    rank, rank_allowed = ([hit.word for hit in hits].index(expected) + 1 for hits in (answer.excluded, answer.allowed))
    return Cell(
        layer=layer,
        rank=rank,
        rank_allowed=rank_allowed,
        rank_without_arithmetic=alone.index(expected) + 1,
        cosine=answer.excluded[rank - 1].score,
        baseline=float(np.mean([hit.score for hit in answer.excluded])),
        excluded=answer.excluded[:k],
        allowed=answer.allowed[:k],
    )


def _too_rare(asked: list[str], rare: Sequence[str], text: HeldOut) -> Iterator[str]:
    if words := [word for word in asked if word in rare]:
        remedy = "Give a larger text" if min(text.counts[word] for word in words) < ENOUGH else "Raise --contexts"
        yield f"Too rare to judge: {listed([repr(word) for word in words])}. These ranks settle nothing. {remedy}."
