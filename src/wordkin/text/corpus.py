"""The corpus as 32-bit IDs in a memory-mapped temporary file, so that epochs never touch strings."""

import hashlib
import mmap
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import IO

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError
from wordkin.progress import Progress, Reporter, silent
from wordkin.simd.jit import kernel
from wordkin.text.account import Account
from wordkin.text.lexicon import Lexicon
from wordkin.text.pieces import number_pieces
from wordkin.text.reading import Reading, Text, read_items
from wordkin.text.splitting import Splitter
from wordkin.text.vocabulary import LINE_END, SEVERAL, Translation, Vocabulary, build_vocabulary

_BLOCK = 1 << 18  # IDs
_RESIDENT = 1 << 28  # bytes of a corpus that may simply stay in memory
_LINE_LENGTH, _LONGEST_LINE, _LINES = range(3)


@dataclass(frozen=True)
class Corpus:
    words: list[str]
    counts: NDArray[np.int64]
    ids: NDArray[np.int32]
    """Indexes into `words`. LINE_END follows every line, and no line is empty."""
    longest_line: int
    splitter: Splitter
    account: Account
    _mapping: mmap.mmap

    def release_pages(self) -> None:
        """Let the system take back the parts of a large corpus that have been read."""
        if len(self._mapping) > _RESIDENT and hasattr(mmap, "MADV_DONTNEED"):
            self._mapping.madvise(mmap.MADV_DONTNEED)


def encode(text: Text, reading: Reading, min_count: int, report: Reporter = silent) -> Corpus:
    """Read the text once, and keep the words that occur at least `min_count` times."""
    lexicon = Lexicon()
    splitter, blocks = number_pieces(read_items(text, reading), reading, lexicon)
    return store(blocks, lambda: build_vocabulary(lexicon, splitter, min_count), splitter, report)


def store(
    blocks: Iterable[NDArray[np.int32]], choose: Callable[[], Vocabulary], splitter: Splitter, report: Reporter
) -> Corpus:
    """Keep blocks of piece numbers and, once they have all come, translate them as `choose` says."""
    done = 0
    with _scratch_file() as pieces, _scratch_file() as ids:
        for block in blocks:
            _write(pieces, block)
            done += len(block)
            report(Progress("reading", done))
        vocabulary = choose()
        digest = hashlib.sha256("\0".join(vocabulary.words).encode())
        lines = np.zeros(3, np.int64)
        for block in _translated(pieces, vocabulary, lines):
            _write(ids, block)
            digest.update(block.data)
        mapping = mmap.mmap(ids.fileno(), 0, access=mmap.ACCESS_READ)
    words, counts = vocabulary.words, vocabulary.counts
    account = Account(
        vocabulary.tokens_read,
        int(counts.sum()),
        vocabulary.words_read,
        len(words),
        int(lines[_LINES]),
        digest.hexdigest(),
    )
    return Corpus(
        words, counts, np.frombuffer(mapping, np.int32), int(lines[_LONGEST_LINE]), splitter, account, mapping
    )


def _scratch_file() -> IO[bytes]:
    return tempfile.TemporaryFile(prefix="wordkin-", buffering=0)


def _write(file: IO[bytes], block: NDArray[np.int32]) -> None:
    data = block.view(np.uint8).data
    try:
        while data:
            data = data[file.write(data) :]
    except OSError as error:
        raise WordkinError(
            f"Cannot keep the encoded corpus in {tempfile.gettempdir()}: {error.strerror}. It takes 8 bytes a word; "
            "free some space, or set TMPDIR to a folder on a larger disk."
        ) from error


def _translated(pieces: IO[bytes], vocabulary: Vocabulary, lines: NDArray[np.int64]) -> Iterator[NDArray[np.int32]]:
    out = np.empty(_BLOCK + len(vocabulary.translation.parts), np.int32)
    pieces.seek(0)
    while data := pieces.read(4 * _BLOCK):
        block = np.frombuffer(data, np.int32)
        while len(block):
            used, written = _translate(block, vocabulary.translation, lines, out)
            block = block[used:]
            yield out[:written]


@kernel
def _translate(
    pieces: NDArray[np.int32], translation: Translation, lines: NDArray[np.int64], out: NDArray[np.int32]
) -> tuple[int, int]:
    """Write IDs until `out` has a block of them. Returns how many pieces were used and how many IDs written."""
    used, written, line_start = 0, 0, -lines[_LINE_LENGTH]
    while used < len(pieces) and written < _BLOCK:
        word = translation.ids[np.uint32(pieces[np.uint64(used)])]
        used += 1
        if word >= 0:
            out[np.uint64(written)] = word
            written += 1
        elif word <= SEVERAL:
            for part in translation.parts[translation.bounds[SEVERAL - word] : translation.bounds[SEVERAL - word + 1]]:
                out[written] = part
                written += part >= 0
        elif word == LINE_END and written > line_start:
            lines[_LONGEST_LINE] = max(lines[_LONGEST_LINE], written - line_start)
            lines[_LINES] += 1
            out[written] = LINE_END
            written = line_start = written + 1
    lines[_LINE_LENGTH] = written - line_start
    return used, written
