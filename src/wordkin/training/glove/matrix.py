"""The co-occurrence counts on their own, as a SciPy matrix."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import coo_array

from wordkin.machine import usable_threads
from wordkin.progress import Reporter, silent
from wordkin.simd.jit import announce_compiling
from wordkin.text.reading import Text
from wordkin.training.glove.counting import ONE, USUAL_MEMORY, block_count, count_blocks
from wordkin.training.options import sort_options
from wordkin.training.preparing import Preparer
from wordkin.training.settings import choose_settings


@dataclass(frozen=True)
class Cooccurrence:
    words: tuple[str, ...]
    """Most frequent first, as in a table trained on the same text."""
    matrix: Any
    """A symmetric float64 `csr_array`. Two words r tokens apart in a line add 1 / r to both of their cells."""


def cooccurrence(
    text: Text, *, threads: int | None = None, progress: Reporter = silent, **options: Any
) -> Cooccurrence:
    """The counts that GloVe fits. `options` are those of `train`: window, min_count, phrases and how to read."""
    reading, given = sort_options(options, cooccurrence)
    settings, threads = choose_settings(**given | {"method": "glove"}), usable_threads(threads)
    with announce_compiling(progress):
        corpus = Preparer(reading, settings, threads, progress).read(text, settings.min_count)
        blocks, parts = block_count(len(corpus.words)), []
        for block, pairs in enumerate(count_blocks(corpus, settings.window, USUAL_MEMORY, threads, progress)):
            keys = pairs[:, 0]
            rows, columns = (keys >> 16 & 0xFFFF) * blocks + block, (keys & 0xFFFF) * blocks + (keys >> 32)
            # The diagonal is added to itself below.
            parts.append(
                (pairs[:, 1] / np.where(rows == columns, 2 * ONE, ONE), rows.astype(np.int32), columns.astype(np.int32))
            )
    values, rows, columns = map(np.concatenate, zip(*parts, strict=True))
    del parts
    half = coo_array((values, (rows, columns)), shape=(len(corpus.words),) * 2).tocsr()
    return Cooccurrence(tuple(corpus.words), half + half.T)
