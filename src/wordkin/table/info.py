"""What a table holds and how it was made."""

from dataclasses import dataclass

import numpy as np

from wordkin.errors import counted, listed
from wordkin.results import Grid, Layout, Records, Result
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
    has_tokenizer: bool
    ngram_rows: int
    phrases: tuple[str, ...]
    format: str | None
    oddities: tuple[str, ...]

    def layout(self) -> Layout:
        held = {
            "counts": self.has_counts,
            "context vectors": self.has_contexts,
            "a tokenizer": self.has_tokenizer,
            counted(self.ngram_rows, "n-gram row"): self.ngram_rows,
        }
        extras = [name for name in held if held[name]]
        facts = [
            *[("format", self.format or "")] * bool(self.format),
            ("table", table_size(self.words, self.dim)),
            ("also holds", " and ".join(extras) or "nothing else"),
            ("first words", " ".join(self.first_words)),
            ("splitting", "by its tokenizer" if self.has_tokenizer else self.splitter.describe()),
            *[("phrases", listed(self.phrases))] * bool(self.phrases),
            *(("odd", oddity) for oddity in self.oddities),
        ]
        if self.training is None:
            return [Grid(facts)]
        return [Grid(facts + _training_facts(self.training)), _account(self.training)]

    def records(self) -> Records:
        fields = self.to_dict()
        return list(fields), [list(fields.values())]


def describe(contents: Contents) -> Info:
    words, dim = contents.vectors.shape
    oddities = contents.oddities
    if zeros := [repr(contents.words[row]) for row in np.flatnonzero(~contents.vectors.whole().any(axis=1)).tolist()]:
        oddities += (f"{counted(len(zeros), 'row')} of zeros, which no search returns: {listed(zeros)}.",)
    return Info(
        words=words,
        dim=dim,
        parameters=words * dim,
        first_words=tuple(contents.words[row] for row in range(min(words, _FIRST_WORDS))),
        has_counts=contents.counts is not None,
        has_contexts=contents.contexts is not None,
        splitter=contents.splitter,
        training=contents.origin,
        has_tokenizer=contents.tokenizer is not None,
        ngram_rows=contents.subwords.vectors.shape[0] if contents.subwords else 0,
        phrases=contents.phrases.all() if contents.phrases else (),
        format=contents.format,
        oddities=oddities,
    )


def _training_facts(origin: Origin) -> list[tuple[str, str]]:
    options = (f"--{name.replace('_', '-')} {value}".removesuffix(" True") for name, value in origin.settings.items())
    facts = [("settings", " ".join(options)), ("loss by epoch", _losses(origin.losses))]
    if origin.holdout_losses:
        facts.append(("on unseen text", _losses(origin.holdout_losses)))
    if growth := origin.growth:
        words = f"{counted(growth.words_added, 'word')} added, {growth.words_left_out:,} too rare"
        facts.append(("continued", f"after {counted(len(growth.earlier_digests), 'earlier text')}; {words}"))
    return [*facts, ("corpus digest", origin.corpus.digest)]


def _losses(values: tuple[float, ...]) -> str:
    losses = [f"{loss:.4f}" for loss in values]
    if len(losses) > _SHOWN_LOSSES:
        losses[_SHOWN_LOSSES // 2 : -_SHOWN_LOSSES // 2] = ["…"]
    return " ".join(losses)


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
