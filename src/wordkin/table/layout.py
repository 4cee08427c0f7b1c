"""A table's vectors in the order of someone else's vocabulary, and in PyTorch."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError, counted, listed
from wordkin.results import Layout, Records, Result
from wordkin.table.finding import Finder
from wordkin.table.matrix import Matrix
from wordkin.table.queries import many

Vocabulary = Iterable[str | int] | Mapping[str, int] | Mapping[int, int]


@dataclass(frozen=True, repr=False)
class Arrangement(Result):
    """Row i of `vectors` belongs to word i of the vocabulary. A missing word has a row of zeros."""

    words: tuple[str, ...]
    coverage: float
    """The share of the words that have a vector, composed ones included."""
    missing: tuple[str, ...]
    composed: tuple[str, ...]
    _vectors: NDArray[np.float32] = field(compare=False)

    @property
    def vectors(self) -> NDArray[np.float32]:
        return self._vectors

    def to_torch(self, freeze: bool = True) -> Any:
        return embedding(self._vectors, freeze)

    def layout(self) -> Layout:
        covered = f"{len(self.words) - len(self.missing):,} of {counted(len(self.words), 'word')}"
        kinds = ("Composed from parts", self.composed), ("Missing, with rows of zeros", self.missing)
        details = [f"{kind}: {listed(words)}" for kind, words in kinds if words]
        return [f"Vectors for {covered} ({self.coverage:.1%}).", *details]

    def records(self) -> Records:
        sources = dict.fromkeys(self.missing, "missing") | dict.fromkeys(self.composed, "composed")
        return ("word", "source"), [(word, sources.get(word, "row")) for word in self.words]


def arrange(finder: Finder, table: Matrix, vocabulary: Vocabulary) -> Arrangement:
    words = ordered(vocabulary)
    vectors, missing, composed = np.zeros((len(words), table.shape[1]), np.float32), [], []
    own = {place: row for place, row in enumerate(map(finder.row, words)) if row is not None}
    vectors[list(own)] = table.rows(list(own.values()))
    for place, word in enumerate(words):
        if place in own:
            continue
        if (found := finder.compose(word)) is None:
            missing.append(word)
            continue
        vectors[place] = found.vector
        if found.composed:
            composed.append(word)
    return Arrangement(words, 1 - len(missing) / len(words), tuple(missing), tuple(composed), vectors)


def ordered(vocabulary: Vocabulary) -> tuple[str, ...]:
    """A list's words in its order, or a dict's in the order of their IDs. Whole numbers become strings."""
    words: list[Any] = list(many(vocabulary))
    if not words:
        raise WordkinError("The vocabulary is empty.")
    if isinstance(vocabulary, Mapping):
        if set(vocabulary.values()) != set(range(len(words))):
            raise WordkinError(
                f"A vocabulary's IDs must run from 0 to {len(words) - 1:,}, each once. "
                'Give each unused ID a word such as "<pad>", or pass a list.'
            )
        words.sort(key=vocabulary.__getitem__)
    return tuple(word if isinstance(word, str) or not isinstance(word, Integral) else str(word) for word in words)


def embedding(vectors: NDArray[np.float32], freeze: bool) -> Any:
    try:
        import torch
    except ImportError as error:
        raise WordkinError("This needs PyTorch: pip install torch") from error
    return torch.nn.Embedding.from_pretrained(torch.from_numpy(vectors.copy()), freeze=freeze)
