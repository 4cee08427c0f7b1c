"""Which lines a model was trained on, recognised in whatever file they turn up."""

from collections.abc import Iterable

import numpy as np
import xxhash
from numpy.typing import NDArray

_DISTINCTIVE = 40  # characters


def fingerprints(lines: Iterable[str]) -> NDArray[np.uint64]:
    """One for each line that is not blank.

    A short line, such as a speaker's name, stands all over a text, so its fingerprint takes in the words before it.
    """
    recent, found = "", []
    for line in lines:
        if words := " ".join(line.split()):
            recent = f"{recent} {words}"[-max(len(words), _DISTINCTIVE) :]
            found.append(xxhash.xxh3_64_intdigest(recent.encode(errors="surrogatepass")))
    return np.array(found, np.uint64)
