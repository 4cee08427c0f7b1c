"""Outcomes summed up over all questions, over a kind of question, or over one category."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordkin.measure.analogies.methods import TITLES
from wordkin.measure.analogies.outcomes import Outcomes
from wordkin.measure.analogies.questions import KINDS, Questions
from wordkin.measure.analogies.relations import Consistency
from wordkin.measure.intervals import Difference, Dyads, Interval


@dataclass(frozen=True)
class Accuracy:
    right: int
    micro: float
    """The share of answered questions."""
    interval: Interval
    macro: float
    """The mean share over the categories that have an answered question."""
    macro_interval: Interval
    of_all: float
    """The share of all questions, with the unanswered ones counted as wrong."""


@dataclass(frozen=True)
class Rank:
    """Of the right answer, with inputs excluded. An answer that is itself an input has infinite rank."""

    median: float
    interval: Interval


@dataclass(frozen=True)
class Solved:
    """The questions that 3CosAdd gets right with inputs excluded. `need_exclusion` and `by_neighbour` overlap."""

    total: int
    need_exclusion: int
    by_neighbour: int
    by_offset_alone: int
    """In neither of those: right with inputs allowed, and not b's nearest neighbour."""


@dataclass(frozen=True)
class Returned:
    """What 3CosAdd returns with inputs allowed, as numbers of questions."""

    answer: int
    b: int
    a_prime: int
    a: int
    other: int


@dataclass(frozen=True)
class Group:
    """With no question answered, `methods` and `ranks` are empty."""

    name: str
    kind: str | None
    questions: int
    answered: int
    coverage: float
    methods: Mapping[str, Accuracy]
    ranks: Mapping[str, Rank]
    solved: Solved
    returned: Returned
    consistency: Consistency | None


class Selection:
    """Some of a set's categories. `places` are their questions' positions among those that were asked."""

    def __init__(self, name: str, kind: str | None, numbers: list[int], questions: int, asked: "Asked") -> None:
        self.name, self.kind, self.numbers, self.questions = name, kind, numbers, questions
        self.places = np.concatenate([np.arange(asked.starts[n], asked.starts[n + 1]) for n in numbers])
        self._category = np.unique(asked.category[self.places], return_inverse=True)[1]
        self._sizes = np.bincount(self._category)
        self._dyads = Dyads(asked.pairs[self.places])

    def summary(self, outcomes: Outcomes, consistency: Mapping[int, Consistency | None]) -> Group:
        right = {name: outcomes.right[name][self.places] for name in TITLES if name in outcomes.right}
        answered, solved, allowed, near = len(self.places), right["add"], right["add_allowed"], right["only_b"]
        parts = solved, solved & ~allowed, solved & near, solved & allowed & ~near
        known = [(found.ocs, found.pcs) for number in self.numbers if (found := consistency.get(number))]
        return Group(
            self.name,
            self.kind,
            self.questions,
            answered,
            answered / self.questions,
            {name: self._accuracy(marks) for name, marks in right.items() if answered},
            {name: self._rank(ranks[self.places]) for name, ranks in outcomes.ranks.items() if answered},
            Solved(*(int(part.sum()) for part in parts)),
            Returned(*np.bincount(outcomes.returned[self.places], minlength=5).tolist()),
            Consistency(*np.ma.masked_invalid(known).mean(axis=0).filled(np.nan).tolist()) if known else None,
        )

    def differences(self, first: Outcomes, second: Outcomes) -> dict[str, Difference]:
        """The second model's micro-averaged accuracy minus the first's, by method."""
        gains = {
            name: second.right[name][self.places].astype(float) - first.right[name][self.places]
            for name in TITLES
            if name in first.right and len(self.places)
        }
        return {name: self._dyads.difference(*_mean(gain), 1.0) for name, gain in gains.items()}

    def _accuracy(self, right: NDArray[np.bool_]) -> Accuracy:
        (micro, errors), count = _mean(right), int(right.sum())
        macro, interval = micro, self._dyads.share_interval(micro, errors)
        macro_interval = interval
        if len(self._sizes) > 1:
            shares = np.bincount(self._category, right) / self._sizes
            macro = float(shares.mean())
            errors = (right - shares[self._category]) / (self._sizes * len(self._sizes))[self._category]
            macro_interval = self._dyads.share_interval(macro, errors)
        return Accuracy(count, micro, interval, macro, macro_interval, count / self.questions)

    def _rank(self, ranks: NDArray[np.float64]) -> Rank:
        """Woodruff's interval: the ranks at the ends of the interval for the share up to the median."""
        rising = np.sort(ranks)

        def up_to(share: float) -> float:
            return float(rising[max(math.ceil(share * len(rising)) - 1, 0)])

        reach = min(0.5, self._dyads.margin(_mean(ranks <= up_to(0.5))[1]))
        return Rank(up_to(0.5), (up_to(0.5 - reach), up_to(0.5 + reach)))


class Asked:
    """The questions that were asked, and the ways to group them."""

    def __init__(self, questions: Questions, chosen: NDArray[np.intp]) -> None:
        self.category, self.pairs = questions.category[chosen], questions.shared_pairs(chosen)
        self.starts = np.searchsorted(self.category, np.arange(len(questions.categories) + 1))
        self._categories, self._sizes = questions.categories, np.bincount(questions.category)
        self.overall = self._select("all", None, list(range(len(self._categories))))
        self.kinds = list(self._kinds())
        self.categories = [self._select(one.name, one.kind, [i]) for i, one in enumerate(self._categories)]

    def _kinds(self) -> Iterator[Selection]:
        for kind in KINDS:
            if numbers := [i for i, category in enumerate(self._categories) if category.kind == kind]:
                yield self._select(kind, kind, numbers)

    def _select(self, name: str, kind: str | None, numbers: list[int]) -> Selection:
        return Selection(name, kind, numbers, int(self._sizes[numbers].sum()), self)


def _mean(values: NDArray[np.bool_] | NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
    """The mean, and each item's part in its error."""
    mean = float(values.mean())
    return mean, (values - mean) / len(values)
