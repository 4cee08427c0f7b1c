"""Which of a set's words a table has, and so which questions it can answer."""

import numpy as np
from numpy.typing import NDArray

from wordkin.measure.analogies.questions import Questions
from wordkin.measure.candidates import UNKNOWN, Candidates, commonest_first


class Match:
    """Words are given by their labels in `candidates`. A question needs a, a′, b and at least one right answer."""

    def __init__(self, questions: Questions, candidates: Candidates) -> None:
        self.questions, self.candidates = questions, candidates
        self.labels = candidates.find(questions.words)
        self._source, self._target = self.labels[questions.source], self.labels[questions.target]
        pairs, words = questions.answers(np.arange(len(questions.pairs)))
        known = self.labels[words] != UNKNOWN
        having, first = np.unique(pairs[known], return_index=True)
        self._first_answer = np.full(len(questions.pairs), UNKNOWN, np.int32)
        self._first_answer[having] = self.labels[words[known][first]]
        as_example = (self._source != UNKNOWN) & (self._target != UNKNOWN)
        as_asked = (self._source != UNKNOWN) & (self._first_answer != UNKNOWN)
        self.answerable = as_example[questions.example] & as_asked[questions.asked]

    def words(self, chosen: NDArray[np.intp]) -> NDArray[np.int32]:
        """Four rows: a, a′, b and b′, which is the first answer that the table has."""
        example, asked = self.questions.example[chosen], self.questions.asked[chosen]
        return np.array([self._source[example], self._target[example], self._source[asked], self._first_answer[asked]])

    def answers(self, chosen: NDArray[np.intp]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Every right answer that the table has: its question's position in `chosen`, and the word."""
        positions, words = self.questions.answers(self.questions.asked[chosen])
        known = self.labels[words] != UNKNOWN
        return positions[known], self.labels[words[known]]

    def relations(self, chosen: NDArray[np.intp]) -> dict[int, NDArray[np.int32]]:
        """Each category's distinct pairs, as rows of (source, target)."""
        pairs = np.vstack(np.split(self.words(chosen).T, 2, axis=1))
        distinct = np.unique(np.column_stack([np.tile(self.questions.category[chosen], 2), pairs]), axis=0)
        numbers, starts = np.unique(distinct[:, 0], return_index=True)
        return dict(zip(numbers.tolist(), np.split(distinct[:, 1:].astype(np.int32), starts[1:]), strict=True))

    def unknown_words(self) -> tuple[str, ...]:
        """The missing words that stop questions, those that stop the most first."""
        questions, stopped = self.questions, ~self.answerable
        example, asked = questions.example[stopped], questions.asked[stopped]
        unanswered = asked[self._first_answer[asked] == UNKNOWN]
        needed = [questions.source[example], questions.target[example], questions.source[asked]]
        words = np.concatenate([*needed, questions.target[unanswered]])
        return commonest_first(questions.words, words[self.labels[words] == UNKNOWN])
