"""Two groups of documents: every word's difference between them, against what chance gives."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError, counted
from wordkin.measure.change import chance, contexts
from wordkin.measure.change.dealing import REDEALS, SAMPLES, Study, Vectors
from wordkin.measure.change.evidence import neighbours, quote, telling_uses
from wordkin.measure.change.groups import Groups
from wordkin.measure.change.procrustes import MOST_ANCHORS, Floats, Numbers, centred, likeness, rotation
from wordkin.measure.change.shifts import OneSided, Shift, Side, WordShift
from wordkin.measure.change.uses import Tally, Uses, context_rows, tally
from wordkin.measure.change.wording import FEWEST_USES, about_documents, ranking_methods
from wordkin.parallel import in_order
from wordkin.progress import Progress
from wordkin.table.matrix import spans

REDEALT = 200
"""How often each word's documents are dealt again. A word that beats its whole band is then a discovery on its own."""
MOST_EXPLAINED = 1000
_FEWEST_WORDS, _MANY_WORDS = 5, 100
_ONE_SIDED = 20
_WORDS_IN_TASK = 256


@dataclass(frozen=True)
class Split:
    """What one split's two tables say of each word; NaN for a word that is too rare on a side."""

    cosine: Floats
    overlap: Floats
    traits: Floats
    neighbourhood: int


@dataclass(frozen=True)
class Verdict:
    score: Floats
    p: Floats
    q: Floats
    contexts: Floats
    cosine_floor: Floats
    overlap_floor: Floats


def rank(study: Study, top: int) -> Shift:
    groups, corpus = study.groups, study.groups.corpus
    candidates = np.flatnonzero(corpus.counts >= 2 * FEWEST_USES)
    counts = tally(groups, groups.of_document, candidates)
    tested = candidates[comparable(counts, study.settings.min_count)]
    if len(tested) < _FEWEST_WORDS:
        raise _too_little(groups, len(tested), _enough(counts, study.settings.min_count).sum(axis=1).min())

    whole, directions = study.whole()
    rows = context_rows(directions, corpus.counts)
    uses = Uses(groups, groups.of_document, tested, rows, study.settings.window, *study.keys(SAMPLES, 1))
    gaps = context_scores(study, uses, groups.of_document)
    deals = study.deals()
    tables = study.train(deals)
    real = next(tables), next(tables)
    splits = [score_split(study, deals[0], real, tested)]
    splits += [score_split(study, deal, (next(tables), next(tables)), tested) for deal in deals[1:]]
    verdict = judge(splits, gaps, uses.tally.documents.sum(axis=0))

    significant = verdict.q <= chance.FALSE_DISCOVERIES
    order = np.lexsort((-verdict.score, np.where(significant, 0, verdict.p)))
    explained = order[: max(top, min(int(significant.sum()), MOST_EXPLAINED))]
    sides = _sides(study, uses, real, tested, explained)
    columns = (verdict.score, verdict.p, verdict.q, splits[0].cosine, verdict.cosine_floor, splits[0].overlap)
    figures = np.column_stack([*columns, verdict.overlap_floor, verdict.contexts]).tolist()
    words = tuple(
        WordShift(corpus.words[tested[word]], bool(significant[word]), *figures[word], sides[word])  # type: ignore[call-arg]
        for word in order.tolist()
    )
    methods = ranking_methods(study, whole, len(tested), splits[0].neighbourhood, REDEALT)
    return Shift(
        groups.sizes(), groups.documents.meaning, study.controls, words, len(corpus.words) - len(tested),
        _one_sided(groups, candidates, counts), methods, top, about_documents(groups),
    )  # fmt: skip


def comparable(counts: Tally, min_count: int) -> NDArray[np.bool_]:
    return np.asarray(_enough(counts, min_count).all(axis=0))


def _enough(counts: Tally, min_count: int) -> NDArray[np.bool_]:
    return (counts.counts >= max(FEWEST_USES, min_count)) & (counts.documents >= contexts.FEWEST_DOCUMENTS)


def score_split(study: Study, deal: Numbers, tables: tuple[Vectors, Vectors], words: Numbers) -> Split:
    """Align the two tables on the frequent words that they share, and compare each of `words`."""
    counts = tally(study.groups, deal, words)
    usable = np.flatnonzero(comparable(counts, study.settings.min_count))
    cosine, overlap, neighbourhood = np.full(len(words), np.nan), np.full(len(words), np.nan), 0
    if len(usable) >= _FEWEST_WORDS:
        anchors = np.argsort(-counts.counts.min(axis=0)[usable], kind="stable")[:MOST_ANCHORS]
        first, second = (centred(side.table.vectors[side.rows[words[usable]]], anchors) for side in tables)
        alike = likeness(first @ rotation(first[anchors], second[anchors]), second, anchors)
        cosine[usable], overlap[usable], neighbourhood = alike.cosine, alike.overlap, alike.neighbourhood
    return Split(cosine, overlap, chance.traits(counts), neighbourhood)


def context_scores(study: Study, uses: Uses, deal: Numbers) -> Floats:
    """A column for each word: its standardised gap between the sides of `deal`, then those of its re-deals."""
    size = uses.tally.counts.shape[1]
    scores, keys = np.full((1 + REDEALT, size), np.nan), study.keys(REDEALS, size)

    def score(span: slice) -> int:
        for word in range(size)[span]:
            documents, means = uses.by_document(word)
            if (gaps := contexts.gaps(means, deal[documents] == 1, REDEALT, keys[word])) is not None:
                scores[:, word] = contexts.standardised(gaps)
        return int(span.stop)

    for done in in_order(score, spans(size, 1, _WORDS_IN_TASK), study.threads):
        study.report(Progress("comparing contexts", done, size))
    return scores


def judge(splits: list[Split], gaps: Floats, frequencies: Numbers) -> Verdict:
    """The first split is the real one. The tables and the contexts each get half of the allowed error."""
    traits = np.array([split.traits for split in splits])
    angles = np.arccos([split.cosine for split in splits])
    losses = np.arccos(np.sqrt([split.overlap for split in splits]))  # evens out the spread of a share
    (by_cosine, angle), (by_overlap, loss) = (chance.against_controls(scores, traits) for scores in (angles, losses))
    p = np.minimum(chance.pooled_p(by_cosine + by_overlap, frequencies), chance.pooled_p(gaps, frequencies))
    p = np.minimum(2 * p, 1)
    floors = np.cos(angle), np.cos(loss) ** 2
    # A size, and not a measure of certainty, which would put "the" first whenever two genres are compared.
    score = (floors[0] - splits[0].cosine + floors[1] - splits[0].overlap) / 2
    return Verdict(score, p, chance.q_values(p), gaps[0], *floors)


def _sides(
    study: Study, uses: Uses, tables: tuple[Vectors, Vectors], tested: Numbers, explained: Numbers
) -> list[tuple[Side, ...]]:
    """Every word's counts on each side, with neighbours and examples for those that are to be explained."""
    counts, documents = uses.tally.counts.T.tolist(), uses.tally.documents.T.tolist()
    sides = [tuple(map(Side, *pair)) for pair in zip(counts, documents, strict=True)]
    names, near = [study.groups.corpus.words[word] for word in tested[explained]], []
    for side in tables:
        directions = centred(side.table.vectors, slice(MOST_ANCHORS))
        near.append(neighbours(side.table, directions, directions[side.rows[tested[explained]]], names))
    chosen = [telling_uses(uses, word, study.groups) for word in explained]
    quoted = quote(study.groups, [position for word in chosen for side in word for position in side])
    for place, word in enumerate(explained.tolist()):
        sides[word] = tuple(
            Side(side.count, side.documents, own[place], tuple(quoted[position] for position in positions))
            for side, own, positions in zip(sides[word], near, chosen[place], strict=True)
        )
    return sides


def _one_sided(groups: Groups, words: Numbers, counts: Tally) -> tuple[OneSided, ...]:
    """The most widespread words that one side has too little of to compare, though its size would allow plenty."""
    sizes = np.array([[group.tokens] for group in groups.sizes()])
    rates = counts.counts / sizes
    lopsided = (counts.counts.min(axis=0) < FEWEST_USES) & (rates.max(axis=0) * sizes.min() >= 5 * FEWEST_USES)
    order = np.argsort(-counts.documents.max(axis=0), kind="stable")
    return tuple(
        OneSided(groups.corpus.words[words[word]], tuple(counts.counts[:, word].tolist()))
        for word in order[lopsided[order]][:_ONE_SIDED]
    )


def _too_little(groups: Groups, words: int, own: int) -> WordkinError:
    """`words` can be compared, and each side alone has enough of `own` or more."""
    sizes = " and ".join(
        f"{group.name} has {counted(group.tokens, 'word')} in {counted(group.documents, 'document')}"
        for group in groups.sizes()
    )
    if own >= _MANY_WORDS:
        return WordkinError(
            f"{' and '.join(groups.names)} have hardly a word in common. shift compares the uses of the same words, "
            "so give it texts in one language and spelling."
        )
    return WordkinError(
        f"Too little to compare: on each side, a word needs {FEWEST_USES} uses in {contexts.FEWEST_DOCUMENTS} "
        f"documents, and that leaves {counted(words, 'word')}. {sizes}, where a document is "
        f"{groups.documents.meaning}. Give more text, choose a smaller --document, or follow chosen --words."
    )
