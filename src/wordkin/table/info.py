"""What a table holds and how it was made."""

from dataclasses import dataclass

from wordkin.errors import counted
from wordkin.results import Grid, Layout, Result
from wordkin.table.answers import table_size
from wordkin.table.contents import Contents
from wordkin.table.origin import Origin
from wordkin.text.splitting import Splitter

_FIRST_WORDS = 8
_SHOWN_LOSSES = 10


@dataclass(frozen=True, repr=False)
class Info(Result):
    words: int
    dim: int
    parameters: int
    first_words: tuple[str, ...]
    has_counts: bool
    has_contexts: bool
    splitter: Splitter
    training: Origin | None

    def layout(self) -> Layout:
        extras = [name for name, held in (("counts", self.has_counts), ("context vectors", self.has_contexts)) if held]
        facts = [
            ("table", table_size(self.words, self.dim)),
            ("also holds", " and ".join(extras) or "nothing else"),
            ("first words", " ".join(self.first_words)),
            ("splitting", self.splitter.describe()),
        ]
        if self.training is None:
            return [Grid(facts)]
        return [Grid(facts + _training_facts(self.training)), _account(self.training)]


def describe(contents: Contents) -> Info:
    words, dim = contents.vectors.shape
    first = tuple(contents.words[row] for row in range(min(words, _FIRST_WORDS)))
    held = contents.counts is not None, contents.contexts is not None
    return Info(words, dim, words * dim, first, *held, contents.splitter, contents.origin)


def _training_facts(origin: Origin) -> list[tuple[str, str]]:
    settings = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in origin.settings.items())
    losses = [f"{loss:.4f}" for loss in origin.losses]
    if len(losses) > _SHOWN_LOSSES:
        losses[_SHOWN_LOSSES // 2 : -_SHOWN_LOSSES // 2] = ["…"]
    return [("settings", settings), ("loss by epoch", " ".join(losses)), ("corpus digest", origin.corpus.digest)]


def _account(origin: Origin) -> Grid:
    corpus = origin.corpus
    rare = corpus.tokens_read - corpus.tokens_kept, corpus.words_read - corpus.words_kept
    return Grid(
        [
            ("read", corpus.tokens_read, corpus.words_read, ""),
            ("dropped", *rare, f"seen under {counted(origin.settings.get('min_count', 1), 'time')} (--min-count)"),
            ("kept", corpus.tokens_kept, corpus.words_kept, f"in {counted(corpus.lines, 'line')}"),
            ("skipped", origin.tokens_subsampled, None, "in an average epoch, for being frequent (--sample)"),
        ],
        ("", "tokens", "words", ""),
    )
