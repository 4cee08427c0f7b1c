"""Methods paragraphs, and the neighbours and example lines that both kinds of result show."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from wordkin.errors import counted, listed
from wordkin.measure.change.contexts import FEWEST_DOCUMENTS
from wordkin.measure.change.dealing import Study
from wordkin.measure.change.groups import Group, Groups
from wordkin.measure.change.procrustes import MOST_ANCHORS
from wordkin.measure.concordance.excerpts import Excerpt, quotations
from wordkin.measure.reports.methods import describe_table
from wordkin.measure.reports.page import Markup, tag
from wordkin.results import Grid
from wordkin.table.table import Table
from wordkin.text.splitting import Splitter

FEWEST_USES = 10

_ALIGNED = (
    f"Vectors were normalised, centred and aligned by orthogonal Procrustes on up to {MOST_ANCHORS:,} of the most "
    "frequent shared words (Hamilton et al. 2016)."
)
_CONTEXTS = (
    "a word's context vectors, taken from a table of all the text, were averaged within each document (at most about "
    "500 in a group), and the studentised distance between the two groups' means was compared with"
)


class Use(NamedTuple):
    """How one group uses a word."""

    group: str
    neighbours: Sequence[str]
    examples: Sequence[Excerpt]


def about_documents(groups: Groups) -> str:
    """What a document is, and so what a test can claim."""
    documents = groups.documents
    within_texts = len(documents) > len(np.unique(documents.lines.parts()))
    scope = ", so a difference is between these very texts, and says nothing of others like them" * within_texts
    return f"A document is {documents.meaning}{scope}."


def spellings(word: str) -> tuple[str, ...]:
    """As typed, and then as a corpus may have normalised it."""
    return word, *(Splitter("words", keep_case).normalise(word) for keep_case in (True, False))


def short_names(names: Sequence[str]) -> list[str]:
    """For a figure: paths without the folder and the ending that they all have."""
    paths = [PurePath(name) for name in names]
    shared = {(path.parent, path.suffix) for path in paths}
    if len(shared) > 1 or not any(map(str.isalpha, names[0])):  # 2020/01 is a date
        return list(names)
    return [path.stem if path.suffix[1:].isalpha() else path.name for path in paths]


def lettered(groups: Sequence[Group]) -> Iterator[tuple[str, Group]]:
    return zip("AB", groups, strict=True)


def evidence_grid(word: str, uses: Sequence[Use]) -> Grid:
    rows = []
    for use in uses:
        rows.append((f"{word} in {use.group}", "near " + ", ".join(use.neighbours)))
        rows += [("", f"{line.marked()} ({line.place})") for line in use.examples[:1]]
    return Grid(rows)


def evidence_markup(uses: Sequence[Use]) -> Markup:
    def shown(use: Use) -> Markup:
        return tag("div", tag("p", tag("b", use.group), ": near ", ", ".join(use.neighbours)), quotations(use.examples))

    return tag("div", *map(shown, uses))


def ranking_methods(study: Study, whole: Table, tested: int, neighbourhood: int, redealt: int) -> str:
    return (
        f"{_opening(study, whole)} {_controls(study)} {_ALIGNED} The {tested:,} words with at least "
        f"{max(FEWEST_USES, study.settings.min_count)} uses in {FEWEST_DOCUMENTS} documents on each side were scored "
        f"by aligned cosine and by the overlap of their {neighbourhood:,} nearest neighbours among the most frequent "
        "words (Gonen et al. 2020), and both scores were standardised against the controls, given the word's counts "
        f"and spread over documents. For a third score, {_CONTEXTS} {redealt} random re-deals of that word's "
        "documents. Standardised control scores were pooled within frequency bands to give one p-value from the sum of "
        "the first two scores and one from the third. The smaller was doubled, and the false discovery rate was held "
        "to 5% (Benjamini and Hochberg 1995). Significant words were ranked by how far their cosine and overlap "
        "fell below what the controls led one to expect."
    )


def following_methods(
    study: Study, whole: Table, trained: list[str], composed: list[str], redealt: int, most: int
) -> str:
    sentences = [_opening(study, whole)]
    if trained:
        sentences.append(
            f"For {listed(trained, 30)}: {_controls(study)} {_ALIGNED} The range of chance is the 90% prediction "
            "interval of the controls."
        )
    if composed:
        sentences.append(
            f"For {listed(composed, 30)}: each group's vector was made à la carte (Khodak et al. 2018) from the word's "
            "contexts, with each document weighted alike. Intervals are 90% t intervals with standard errors from "
            "resampling the documents, and the range of chance holds 90% of random re-deals of them."
        )
    sentences.append(
        f"To test each group against the word's first, {_CONTEXTS} {redealt:,} random re-deals of those documents"
        + f", or {most:,} where so few could not settle it" * (most > redealt)
        + ". The false discovery rate over all words and groups was held to 5% (Benjamini and Hochberg 1995)."
    )
    return " ".join(sentences)


def _opening(study: Study, whole: Table) -> str:
    groups = study.groups
    sizes = [
        f"{group.name} ({counted(group.tokens, 'token')} in {counted(group.documents, 'document')})"
        for group in groups.sizes()
    ]
    text = f"{describe_table(whole)} The groups were {listed(sizes, 30)}. A document was {groups.documents.meaning}."
    return text + f" {counted(groups.reprints, 'duplicate document')} stood in no group." * bool(groups.reprints)


def _controls(study: Study) -> str:
    return (
        f"A table was trained on each group, and again in {counted(study.controls, 'control')} whose documents were "
        "dealt at random into groups with the same numbers of tokens (Dubossarsky et al. 2017), each table with the "
        "next seed."
    )
