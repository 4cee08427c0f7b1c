"""An audit's accuracies over a table's runs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordkin.measure.analogies.matching import Match
from wordkin.measure.analogies.methods import TITLES
from wordkin.measure.analogies.outcomes import Outcomes
from wordkin.measure.candidates import Candidates
from wordkin.table.uncertainty import SHARES, Spread, ask_each, summarise


@dataclass(frozen=True)
class Reruns:
    """Each run is scored on those of the answered questions that it has words for."""

    methods: Mapping[str, Spread]
    """Micro-averaged."""
    categories: Mapping[str, Spread]
    """By the usual rules."""
    most_unanswered: int
    """The most questions that one run lacked a word for."""


def over_runs(own: Outcomes, ask: Callable[[Match, NDArray[np.intp]], Outcomes]) -> Reruns | None:
    questions, methods = own.match.questions, [name for name in TITLES if name in own.right]
    categories, unanswered = np.unique(questions.category[own.chosen]).tolist(), []

    def accuracies(run: Candidates) -> list[float]:
        match = Match(questions, run)
        chosen = own.chosen[match.answerable[own.chosen]]
        unanswered.append(len(own.chosen) - len(chosen))
        if not len(chosen):
            return [np.nan] * (len(methods) + len(categories))
        right = ask(match, chosen).right
        marks = [right[name] for name in methods] + [right["add"][questions.category[chosen] == n] for n in categories]
        return [float(some.mean()) if len(some) else np.nan for some in marks]

    if not (found := [figures for figures in ask_each(own.match.candidates.runs(), accuracies) if figures]):
        return None
    spreads, names = summarise(found, SHARES), [questions.categories[number].name for number in categories]
    by_method, by_category = zip(methods, spreads, strict=False), zip(names, spreads[len(methods) :], strict=True)
    return Reruns(dict(by_method), dict(by_category), max(unanswered))
