"""Reads a text once, and keeps it encoded for any number of runs."""

from dataclasses import dataclass
from typing import Any

from wordkin.errors import WordkinError, listed
from wordkin.machine import require_disk
from wordkin.output import PathLike, check_output, expanded
from wordkin.progress import Reporter, silent
from wordkin.results import Grid, Layout, Result
from wordkin.simd.jit import announce_compiling
from wordkin.text import corpus as corpora
from wordkin.text.documents import outline_for
from wordkin.text.forecast import estimated_tokens
from wordkin.text.kept import Kept, write_kept
from wordkin.text.paths import Source
from wordkin.text.reading import Reading, Text, files_of
from wordkin.training.cluster.session import connect


@dataclass(frozen=True, repr=False)
class Encoded(Result):
    file: str
    bytes: int
    tokens: int
    words: int
    """The different ones, however rare."""
    lines: int

    def layout(self) -> Layout:
        rows = [("tokens", self.tokens), ("different words", self.words), ("lines", self.lines), ("bytes", self.bytes)]
        return [Grid(rows), f"Give {self.file} to wordkin train in place of the text."]


def encode(
    text: Text, output: PathLike, *, document: str = "auto", cluster: str | None = None, progress: Reporter = silent,
    **options: Any,
) -> Encoded:  # fmt: skip
    """Write `text` as word IDs. `train` takes the file in place of the text, and gives the same bits sooner.

    `options` are those of `train` on how to read. `document` names a field of records to keep for `runs`.
    """
    if unknown := sorted(set(options) - set(Reading.__dataclass_fields__)):
        raise WordkinError(f"Encoding has no option called {listed(unknown)}. Give it to train instead.")
    reading, sources = Reading(**options), files_of(text)
    if kept := Kept.among(sources):
        raise WordkinError(f"{kept.path} is already encoded. Give it to wordkin train.")
    check_output(output, [source for source in sources if source.named or not Kept.among([Source(source.path)])])
    path = expanded(output).resolve()
    require_disk(4 * estimated_tokens(sources, reading), path.parent, "The encoded corpus", "Write it elsewhere.")
    with announce_compiling(progress), connect(cluster, None) as machines:
        spread = machines.map if machines else None
        corpus = corpora.encode(text, reading, 1, progress, outline_for(document, reading), spread)
    write_kept(output, corpus, reading)
    account = corpus.account
    return Encoded(str(output), path.stat().st_size, account.tokens_read, account.words_read, account.lines)
