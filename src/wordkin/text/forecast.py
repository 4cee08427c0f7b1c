"""Whether the encoded corpus will fit on the disk, told before the text is read."""

import contextlib
import itertools
import shutil
import tempfile

from wordkin.errors import WordkinError, collected_notes
from wordkin.scratch import require_scratch
from wordkin.text.decoding import read_blocks
from wordkin.text.encodings import encoding_of
from wordkin.text.paths import Source
from wordkin.text.reading import Reading
from wordkin.text.records import RECORD_KINDS, read_field

_BYTES_FOR_TOKEN = 8  # its piece's number and its ID are on disk together for a while
_LEAST_PACKING = 2.5  # gzip's on prose; the others pack more
_MOST_TOKENS_IN_BYTE = 2
_SAMPLES = 16


def foresee_reading(sources: list[Source], reading: Reading) -> None:
    """The estimate errs low, so as to refuse nothing that fits. Pipes and iterables cannot be measured."""
    size = sum(source.path.stat().st_size for source in sources if source.path.is_file())
    if size * _MOST_TOKENS_IN_BYTE * _BYTES_FOR_TOKEN > shutil.disk_usage(tempfile.gettempdir()).free:
        tokens = estimated_tokens(sources, reading)
        require_scratch(tokens * _BYTES_FOR_TOKEN, f"Encoding about {tokens:,} words")


def estimated_tokens(sources: list[Source], reading: Reading) -> int:
    """From the size of the files, and the beginnings of a few."""
    sizes = {source: source.path.stat().st_size for source in sources if source.path.is_file()}
    sampled = sorted(sizes, key=lambda source: -sizes[source])[:: max(len(sizes) // _SAMPLES, 1)]
    tokens = sum(sizes[source] * _tokens_in_byte(source, reading) for source in sampled)
    return int(float(f"{tokens * sum(sizes.values()) / max(sum(sizes[source] for source in sampled), 1):.2g}"))


def _tokens_in_byte(source: Source, reading: Reading) -> float:
    tokens, sample = 0, ""
    # Reading itself reports whatever is wrong with the file, and a sample may end within a record.
    with contextlib.suppress(WordkinError), collected_notes():
        sample = "".join(itertools.islice(read_blocks(source, reading.encoding), 1))
        if reading.field is None and source.kind not in RECORD_KINDS:
            tokens = len(sample.split())
        else:
            for _, value, _ in read_field(source, iter([sample]), reading.field):
                tokens += len(value.split() if isinstance(value, str) else value)
    packing = 1 if source.kind == source.path.suffix.lower() else _LEAST_PACKING
    return packing * tokens / max(len(sample.encode(encoding_of(source, reading.encoding), "replace")), 1)
