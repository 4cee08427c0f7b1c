"""Everything that a table holds. File formats read and write this, and `Table` answers questions from it."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError
from wordkin.table.matrix import Matrix
from wordkin.table.origin import Origin
from wordkin.table.words import Words
from wordkin.text.splitting import Splitter


@dataclass(frozen=True)
class Contents:
    words: Words
    vectors: Matrix
    counts: NDArray[np.int64] | None = None
    contexts: Matrix | None = None
    splitter: Splitter = field(default_factory=Splitter)
    origin: Origin | None = None

    def __post_init__(self) -> None:
        shape, rows = self.vectors.shape, len(self.words)
        if len(shape) != 2 or shape[0] != rows or 0 in shape:
            raise WordkinError(
                f"A table needs one row of numbers for each word: found {rows:,} words and shape {shape}."
            )
        if self.contexts is not None and self.contexts.shape != shape:
            raise WordkinError(f"The context vectors have shape {self.contexts.shape}, not {shape}.")
        if self.counts is not None:
            if self.counts.shape != (rows,):
                raise WordkinError(
                    f"A table needs one count for each word: found {rows:,} words and shape {self.counts.shape}."
                )
            self.counts.flags.writeable = False
