"""The IDs of many texts, in one array."""

import array
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeAlias, overload

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int32]
Numbers: TypeAlias = "array.array[int] | NDArray[np.integer]"
"""Whole numbers that need not be any token's."""

GROUP = 1 << 18  # characters that a thread takes at a time


class Batch(Sequence[list[int]]):
    """Reads as a list of ID lists. Text i has ids[bounds[i] : bounds[i + 1]], and no Python object until asked."""

    def __init__(self, ids: Ids, bounds: NDArray[np.int64]) -> None:
        self.ids, self.bounds = ids, bounds

    @classmethod
    def of(cls, lists: Sequence[Sequence[int]]) -> "Batch":
        return cls(np.fromiter(itertools.chain.from_iterable(lists), np.int32), running_total(map(len, lists)))

    @classmethod
    def joined(cls, batches: Iterable["Batch"], expected: int = 0) -> "Batch":
        """Each is copied as it comes, so that the next can reuse its memory. Unused room is never touched."""
        ids, bounds, total = np.empty(expected, np.int32), [np.zeros(1, np.int64)], 0
        for batch in batches:
            bounds.append(batch.bounds[1:] + total)
            start, total = total, total + len(batch.ids)
            if total > len(ids):
                ids, filled = np.empty(2 * total, np.int32), ids[:start]
                ids[:start] = filled
            ids[start:total] = batch.ids
        return cls(ids[:total], np.concatenate(bounds))

    def regrouped(self, sizes: Iterable[int]) -> "Batch":
        """With each run of `sizes` texts made into one."""
        return Batch(self.ids, self.bounds[running_total(sizes)])

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @overload
    def __getitem__(self, index: int) -> list[int]: ...
    @overload
    def __getitem__(self, index: slice) -> list[list[int]]: ...
    def __getitem__(self, index: int | slice) -> Any:
        chosen = range(len(self))[index]
        if isinstance(chosen, range):
            return [self[i] for i in chosen]
        return self.ids[self.bounds[chosen] : self.bounds[chosen + 1]].tolist()

    def __iter__(self) -> Iterator[list[int]]:
        return (self.ids[start:end].tolist() for start, end in itertools.pairwise(self.bounds.tolist()))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self)) if len(self.ids) + len(self) < 200 else f"<{len(self):,} texts, {len(self.ids):,} IDs>"


def running_total(sizes: Iterable[int]) -> NDArray[np.int64]:
    return np.fromiter(itertools.chain([0], sizes), np.int64).cumsum()


def gathered(texts: Iterable[str], size: int) -> Iterator[list[str]]:
    """Runs of about `size` characters, from a stream."""
    run, total = [], 0
    for text in texts:
        run.append(text)
        if (total := total + len(text) + 1) >= size:
            yield run
            run, total = [], 0
    if run:
        yield run
