"""The context words that two words share, and those that set them apart."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from wordkin.errors import WordkinError, note
from wordkin.measure.concordance.concordance import Concordance, concordance
from wordkin.measure.evidence import reliance
from wordkin.measure.evidence.company import REPEATED_RUN, SMOOTHING, Company, Floats, Mask
from wordkin.measure.evidence.records import Context, Evidence, Meetings, Usage
from wordkin.measure.reports.methods import describe_corpus, describe_table
from wordkin.output import PathLike
from wordkin.progress import Reporter, silent
from wordkin.table.files import load
from wordkin.table.queries import at_least_one
from wordkin.table.table import Table
from wordkin.text.reading import Text

WIDEST_WINDOW = 100
_USUAL_WINDOW = 5


def why(
    model: Table | PathLike, first: str, second: str, corpus: Text | Concordance, *, k: int = 8, lines: int = 1,
    window: int | None = None, progress: Reporter = silent, **reading: Any,
) -> Evidence:  # fmt: skip
    """The `k` context words that two words share most, and that set each apart, with `lines` real lines for each.

    `window` is the model's unless given. `reading` goes to `concordance`, whose result may stand in for the corpus.
    """
    table = model if isinstance(model, Table) else load(model)
    k, lines, window = at_least_one(k, "k"), at_least_one(lines, "lines"), _window(table, window)
    cosine = table.similarity(first, second)  # an unknown word is refused before any text is read
    names = cosine.first, cosine.second
    if names[0] == names[1]:
        raise WordkinError(f"Both words are {names[0]!r}. Give two different ones.")
    text = corpus if isinstance(corpus, Concordance) else concordance(table, corpus, progress=progress, **reading)
    mismatch, ids = text.mismatch(table), [text.id(name) for name in names]
    for name, found in zip(names, ids, strict=True):
        if found is None:
            raise WordkinError(
                f"{name!r} is not a token of {text.name}, so there are no lines to show. {mismatch or ''}"
            )
    if mismatch:
        note(mismatch)
    pair = [Company(text, name, window, [found for found in ids if found is not None]) for name in names]

    def contexts(scores: Floats, eligible: Mask, shown: Sequence[Company]) -> tuple[Context, ...]:
        candidates = np.flatnonzero(eligible & (scores > 1))
        best = candidates[np.argsort(-scores[candidates], kind="stable")[:k]].tolist()
        return tuple(
            Context(
                text.words[word],
                float(scores[word]),
                *(_meetings(text, one, word, lines * (one in shown)) for one in pair),
            )
            for word in best
        )

    def apart(own: Company, other: Company) -> tuple[Context, ...]:
        at_their_rate = np.maximum(other.tally.found * own.tally.total / other.tally.total, own.tally.expected)
        eligible = own.tally.beyond(at_their_rate)
        eligible[[text.words.find(context.word) or 0 for context in shared]] = False
        return contexts(own.tally.ratios(at_their_rate), eligible, [own])

    a, b = (company.tally for company in pair)
    shared = contexts(np.minimum(a.ratios(), b.ratios()), a.beyond(a.expected) & b.beyond(b.expected), pair)
    usages = [
        Usage(name, one.count, len(one.positions), len(np.unique(one.documents)), apart(one, other))
        for name, one, other in zip(names, pair, pair[::-1], strict=True)
    ]
    overlap = reliance.Overlap(text, pair)
    return Evidence(
        first=usages[0],
        second=usages[1],
        cosine=cosine,
        window=window,
        shared=shared,
        together=text.lines(*names, k=lines),
        document=text.document,
        one_document=overlap.on_one_document(),
        boilerplate=overlap.on_boilerplate(),
        corpus_matches=text.matches(table),
        corpus_digest=text.account.digest,
        methods=_methods(table, text, window, usages),
    )


def _window(table: Table, given: int | None) -> int:
    if given is not None and at_least_one(given, "--window") > WIDEST_WINDOW:
        raise WordkinError(f"--window may be {WIDEST_WINDOW} at most, not {given:,}.")
    return int(given or min(table.origin.settings["window"] if table.origin else _USUAL_WINDOW, WIDEST_WINDOW))


def _meetings(text: Concordance, company: Company, word: int, lines: int) -> Meetings:
    rows, offsets = company.meetings(word)
    positions = company.positions[rows]
    return Meetings(
        len(rows),
        float(company.tally.expected[word]),
        float(company.tally.ratios()[word]),
        len(np.unique(company.documents[rows])),
        text.choose(np.stack([positions, positions + offsets], axis=1), lines),
    )


def _methods(table: Table, text: Concordance, window: int, usages: Sequence[Usage]) -> str:
    other = "The text that was searched" + ", which is not the training corpus," * (text.matches(table) is False)
    sentences = [
        describe_table(table),
        *[describe_corpus(text.account, other)] * (not text.matches(table)),
        f"Context words were counted up to {window} tokens to either side, within a line or paragraph.",
        *(
            f"Of the {usage.count:,} occurrences of {usage.word!r}, {usage.examined:,}, evenly spread, were used."
            for usage in usages
            if usage.examined < usage.count
        ),
        f"A context word's ratio is (found + {SMOOTHING}) / (expected + {SMOOTHING}), with the expected count taken "
        "from its frequency in the corpus. Shared words were ranked by the smaller of their two ratios, and "
        "distinctive ones by the ratio to the other word's rate, or to chance where that was higher; only counts two "
        "Poisson standard deviations above expectation were ranked. The overlap is the sum, over context words, of "
        "the smaller of the two words' values of share × log₂ ratio, where positive. It was computed again without "
        f"the most influential document (a document is {text.document}), and with repeated runs of {REPEATED_RUN} "
        f"words counted once; a loss of {reliance.DECISIVE:.0%} or more is reported as reliance on that text.",
    ]
    return " ".join(sentences)
