"""From IDs back to bytes."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from wordkin.bpe import alphabet
from wordkin.bpe.batch import Numbers
from wordkin.machine import reuse_scratch_memory

_FEWEST_FOR_NUMPY = 400  # IDs
_AT_ONCE = 1 << 14  # IDs, whose bytes' places then stay in the processor's cache


class TokenBytes(dict[int, bytes]):
    """Every token's bytes lie end to end. Those that are asked for singly are kept as Python objects too."""

    def __init__(self, vocab: Mapping[str, int], special_tokens: Mapping[str, int]) -> None:
        spelled = {token: alphabet.spell(token.encode(errors="replace")) for token in special_tokens}
        tokens = list(map(spelled.get, vocab, vocab))
        ids, sizes = (np.fromiter(each, np.intp, len(vocab)) for each in (vocab.values(), map(len, tokens)))
        self._text = alphabet.unspell_long("".join(tokens))
        self._sizes, self._ends = np.zeros((2, ids.max() + 1), np.intp)
        self._sizes[ids], self._ends[ids] = sizes, sizes.cumsum()

    def __missing__(self, number: int) -> bytes:
        if not (0 <= number < len(self._sizes) and self._sizes[number]):
            raise KeyError(number)
        self[number] = data = self._text[self._ends[number] - self._sizes[number] : self._ends[number]].tobytes()
        return data

    def joined(self, ids: Numbers) -> bytes:
        """Raises KeyError for an unknown ID."""
        if len(ids) < _FEWEST_FOR_NUMPY:
            return b"".join(map(self.__getitem__, ids.tolist()))
        reuse_scratch_memory()
        return b"".join(self._gathered(np.asarray(ids[i : i + _AT_ONCE])) for i in range(0, len(ids), _AT_ONCE))

    def _gathered(self, given: NDArray[np.integer]) -> memoryview:
        ids = given.astype(np.intp)
        if ids.min() < 0 or ids.max() >= len(self._sizes) or not (sizes := self._sizes.take(ids)).all():
            raise KeyError(int(given[np.isin(ids, np.flatnonzero(self._sizes)).argmin()]))
        # Each byte comes from one place further on than the last, except where a token begins.
        ends, written = self._ends.take(ids), sizes.cumsum()
        steps, jumps = np.ones(written[-1], np.intp), ends - sizes
        jumps[1:] -= ends[:-1] - 1
        steps[written - sizes] = jumps
        return self._text.take(steps.cumsum()).data
