"""What a table holds and how it was made."""

import itertools
from dataclasses import dataclass

import numpy as np

from wordkin.errors import counted, listed
from wordkin.results import Grid, Layout, Records, Result
from wordkin.table.answers import table_size
from wordkin.table.contents import Contents
from wordkin.table.origin import Distillation, Origin
from wordkin.table.runs import Resampling
from wordkin.text.splitting import Splitter

_FIRST_WORDS = 8
_SHOWN_LOSSES = 10
_STEADY = 0.3  # of a word's neighbours; below this, its list is mostly an accident of the sample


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
    runs: int
    resampling: Resampling | None
    distilled: Distillation | None

    def layout(self) -> Layout:
        held = {
            "counts": self.has_counts,
            "context vectors": self.has_contexts,
            "a tokenizer": self.has_tokenizer,
            counted(self.ngram_rows, "n-gram row"): self.ngram_rows,
            counted(self.runs, "run"): self.runs,
        }
        extras = [name for name in held if held[name]]
        facts = [
            *[("format", self.format or "")] * bool(self.format),
            ("table", table_size(self.words, self.dim)),
            ("also holds", ", ".join([*extras[:-2], " and ".join(extras[-2:])]) or "nothing else"),
            ("first words", " ".join(self.first_words)),
            ("splitting", "by its tokenizer" if self.has_tokenizer else self.splitter.describe()),
            *[("phrases", listed(self.phrases))] * bool(self.phrases),
            *(("odd", oddity) for oddity in self.oddities),
        ]
        if made := self.distilled:
            options = f"--layer {made.layer} --contexts {made.contexts} --min-count {made.min_count} --seed {made.seed}"
            facts += [("distilled from", f"{made.model}, digest {made.digest:.12}"), ("settings", options)]
        if self.training is None:
            return [Grid(facts)]
        runs = _stability(self.resampling) if self.resampling else []
        return [Grid(facts + _training_facts(self.training)), _account(self.training), *runs]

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
        runs=len(contents.runs.replicas) if contents.runs else 0,
        resampling=contents.runs.resampling if contents.runs else None,
        distilled=contents.distilled,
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


def _stability(resampling: Resampling) -> Layout:
    bands = resampling.stability[::-1]
    rows = [
        (f"{band.least:,} to {band.most:,}", band.words, f"{10 * band.kept:.1f} of 10", f"{band.lacking:.0%}")
        for band in bands
    ]
    steady = list(itertools.takewhile(lambda band: band.kept >= _STEADY, bands))
    if len(steady) == len(bands):
        verdict = "Even the rarest words keep 3 of their 10 neighbours from run to run."
    else:
        words = f"Words seen under {counted(steady[-1].least, 'time')}" if steady else "Even the commonest words"
        verdict = f"{words} keep fewer than 3 of their 10 neighbours: this corpus says little about them."
    copies = f" Of those, {resampling.duplicates:,} repeat another." * bool(resampling.duplicates)
    return [
        f"The runs draw from {counted(resampling.documents, 'document')}, each {resampling.document}.{copies}",
        Grid(rows, ("times seen", "words", "neighbours kept by a run", "runs that lack the word")),
        verdict,
    ]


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
