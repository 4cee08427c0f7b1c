"""What comparing texts returns."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from wordkin.context.encoding.pieces import Floats, Span
from wordkin.errors import counted, listed
from wordkin.results import Grid, Identifier, Layout, Records, Result

_WIDEST_MATRIX = 16
_SHOWN_ROWS = 40
_SHOWN_CONTRIBUTIONS = 5
_SHOWN_CHARACTERS = 40


@dataclass(frozen=True)
class Word:
    text: str
    kind: str
    """word, mark (punctuation or space) or special (added by the model, as [CLS] is)."""
    pieces: tuple[str, ...]
    span: Span | None = None


@dataclass(frozen=True)
class Match:
    """A word and its best match in the other text, by their places in the two lists of words."""

    word: int
    match: int
    cosine: float


@dataclass(frozen=True)
class BertScore:
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Baseline:
    """What the model gives, on average, for words and sentences that have nothing to do with each other."""

    words: float
    cosine: float
    f1: float


@dataclass(frozen=True)
class Method:
    pooling: str
    sentence_layer: int | None
    """Of the cosine and the contributions. None for a static table."""
    word_layer: int | None
    """Of the cosines between words, and of BERTScore."""
    baseline: Baseline | None

    def figures(self, cosine: float, score: BertScore | None) -> Grid:
        base = self.baseline
        rows: list[tuple[object, ...]] = [("cosine", cosine, base and base.cosine, self.sentence_layer)]
        if score:
            rows += [
                ("BERTScore F1", score.f1, base and base.f1, self.word_layer),
                ("  precision", score.precision, None, None),
                ("  recall", score.recall, None, None),
            ]
        width = 4 if base else 2
        return Grid([row[:width] for row in rows], ("", "score", "unrelated texts", "layer")[:width])


@dataclass(frozen=True, repr=False)
class Comparison(Result):
    """The first text is BERTScore's candidate and gives the matrices' rows; the second is its reference."""

    first: str
    second: str
    method: Method
    unknown: tuple[str, ...]
    """What the model has no token or row for."""
    cosine: float | None = None
    """None if a text has nothing that the model can read."""
    bertscore: BertScore | None = None
    first_words: tuple[Word, ...] = ()
    second_words: tuple[Word, ...] = ()
    similarities: Floats | None = None
    """The cosine of each pair of words."""
    contributions: Floats | None = None
    """Each pair's part of `cosine`, which they sum to. None unless the model pools by the mean."""
    shared: float | None = None
    """The sum of the contributions of pairs that are the same word."""
    first_matches: tuple[Match, ...] = ()
    second_matches: tuple[Match, ...] = ()

    def layout(self) -> Layout:
        unknown = [f"The model does not know {listed([repr(word) for word in self.unknown])}."] * bool(self.unknown)
        if self.cosine is None or self.similarities is None:
            return ["The similarity is undefined: a text has no words that the model can read.", *unknown]
        base, layer = self.method.baseline, self.method.word_layer
        where = f" at layer {layer}, where unrelated words have {base.words:.3f}" if base else ""
        return [
            self.method.figures(self.cosine, self.bertscore),
            *unknown,
            f"Cosines between words{where}:",
            *self._matrix(self.similarities, ("word", "mark")),
            *self._best_matches(self.first_matches, self.first_words, self.second_words, "first"),
            *self._best_matches(self.second_matches, self.second_words, self.first_words, "second"),
            *self._contributions(self.cosine),
        ]

    def records(self) -> Records:
        def cell(matrix: Floats | None, row: int, column: int) -> float | None:
            return None if matrix is None else float(matrix[row, column])

        return ("first", "second", "cosine", "contribution"), [
            (one.text, other.text, cell(self.similarities, row, column), cell(self.contributions, row, column))
            for row, one in enumerate(self.first_words)
            for column, other in enumerate(self.second_words)
        ]

    def _matrix(self, values: Floats, kinds: tuple[str, ...]) -> Layout:
        rows, columns = (
            [n for n, w in enumerate(ws) if w.kind in kinds] for ws in (self.first_words, self.second_words)
        )
        if len(columns) > _WIDEST_MATRIX or len(rows) > _SHOWN_ROWS:
            return [f"(The matrix of {len(rows):,} × {len(columns):,} is too large to show. --json has it.)"]
        cells = [(self.first_words[row].text, *values[row, columns].tolist()) for row in rows]
        return [Grid(cells, ("", *(self.second_words[column].text for column in columns)))]

    def _best_matches(
        self, matches: tuple[Match, ...], words: tuple[Word, ...], others: tuple[Word, ...], which: str
    ) -> Layout:
        rows = []
        for match in matches[:_SHOWN_ROWS]:
            word = words[match.word]
            rows.append((word.text, others[match.match].text, match.cosine, " ".join(word.pieces)))
        width = 4 if self.method.baseline else 3
        grid = Grid([row[:width] for row in rows], (f"{which} text", "best match", "cosine", "pieces")[:width])
        return [grid, *_rest(len(matches), "--json has them")]

    def _contributions(self, cosine: float) -> Layout:
        if self.contributions is None:
            return [f"The cosine cannot be split among word pairs: this model's pooling is {self.method.pooling}."]
        largest = np.argsort(-self.contributions, axis=None, kind="stable")[:_SHOWN_CONTRIBUTIONS]
        rows = [
            (self.first_words[row].text, self.second_words[column].text, float(self.contributions[row, column]))
            for row, column in zip(*np.unravel_index(largest, self.contributions.shape), strict=True)
        ]
        return [
            f"Contributions, which sum to the cosine of {cosine:.3f}. Words in both texts give {self.shared:.3f}:",
            *self._matrix(self.contributions, ("word", "mark", "special")),
            Grid(rows, ("largest", "", "contribution")),
        ]


@dataclass(frozen=True)
class PairScore:
    line: int
    """In the file, or else the pair's number, from 1."""
    first: str
    second: str
    cosine: float | None
    bertscore: BertScore | None


@dataclass(frozen=True, repr=False)
class PairScores(Result):
    """The means leave out the pairs whose score is undefined."""

    method: Method
    idf: bool
    pairs: tuple[PairScore, ...]
    undefined: int
    mean_cosine: float | None
    mean_bertscore: BertScore | None

    def outcomes(self) -> Iterator[dict[str, Any]]:
        for pair in self.pairs:
            scores = {name: getattr(pair.bertscore, name, None) for name in ("precision", "recall", "f1")}
            yield {"line": pair.line, "cosine": pair.cosine, **scores, "first": pair.first, "second": pair.second}

    def records(self) -> Records:
        outcomes = list(self.outcomes())
        return list(outcomes[0]), [list(outcome.values()) for outcome in outcomes]

    def layout(self) -> Layout:
        columns, rows = self.records()
        shown = [
            (Identifier(line), *("undefined" if n is None else n for n in scores), shortened(one), shortened(other))
            for line, *scores, one, other in cast(list[Any], rows[:_SHOWN_ROWS])
        ]
        parts: Layout = [Grid(shown, columns), *_rest(len(self.pairs), "--csv and --json have them")]
        if self.undefined:
            parts.append(
                f"Undefined, for a text with no words that the model can read: {counted(self.undefined, 'pair')}."
            )
        if self.mean_cosine is not None:
            parts.append(f"The mean of {counted(len(self.pairs) - self.undefined, 'pair')}:")
            parts.append(self.method.figures(self.mean_cosine, self.mean_bertscore))
        return parts


def shortened(text: str, most: int = _SHOWN_CHARACTERS) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def _rest(count: int, where: str) -> list[str]:
    return [f"And {count - _SHOWN_ROWS:,} more; {where}."] * (count > _SHOWN_ROWS)
