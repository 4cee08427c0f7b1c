"""Chosen words across any number of groups, by each group's own table or à la carte."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError, counted, listed, note
from wordkin.measure.change import chance, contexts
from wordkin.measure.change.carte import fit_transform, resampled_sums
from wordkin.measure.change.courses import Course, Courses, Estimate, Step
from wordkin.measure.change.dealing import REDEALS, SAMPLES, Study, Vectors
from wordkin.measure.change.evidence import neighbours, quote, telling_uses
from wordkin.measure.change.procrustes import MOST_ANCHORS, Floats, Numbers, Rows, centred, rotation, unit
from wordkin.measure.change.uses import Uses, context_rows
from wordkin.measure.change.wording import about_documents, following_methods
from wordkin.progress import Progress
from wordkin.simd.hashing import draws
from wordkin.table.table import Table
from wordkin.table.uncertainty import COSINES, LEVEL, Spread, student, summarise

MOST_STEPS = 20_000
_TRAINABLE_TOKENS, _TRAINABLE_USES, _TRAINABLE_DOCUMENTS = 500_000, 100, 10  # in every group
_REDEALT, _RESAMPLED = 1999, 200
_ENDS = (1 - LEVEL) / 2, (1 + LEVEL) / 2


@dataclass(frozen=True)
class Series:
    """One word's direction in each group, in the space of all the text; zeros where it has none."""

    vectors: Rows
    estimates: list[list[Estimate]]
    """For each group: the cosine to the word in its first group, then to each landmark. Empty with no vector."""


def follow(study: Study, asked: list[str], toward: list[str], vectors: str) -> Courses:
    groups, corpus = study.groups, study.groups.corpus
    if len(asked) * len(groups.names) > MOST_STEPS:
        raise WordkinError(
            f"{counted(len(asked), 'word')} in {len(groups.names):,} groups make over {MOST_STEPS:,} vectors. "
            "Follow fewer words at a time, or join groups with --span."
        )
    whole, directions = study.whole()
    (words, missing), (landmarks, lacking) = _found(whole, asked), _found(whole, toward)
    if missing or lacking:
        note(f"Left out, with under {study.settings.min_count} uses in all the text: {listed(missing + lacking)}.")
    rows = context_rows(directions, corpus.counts)
    uses = Uses(groups, groups.of_document, words, rows, study.settings.window, *study.keys(SAMPLES, 1))
    counts, documents = uses.tally.counts, uses.tally.documents
    firsts = np.minimum(documents, contexts.FEWEST_DOCUMENTS).argmax(axis=0)
    trained = _choose_trained(study, uses, vectors)
    series = _from_tables(study, directions, words, landmarks, firsts, trained) if trained.any() else {}
    keys = [draws(key, 1 + len(counts)) for key in study.keys(REDEALS, len(words))]
    if not trained.all():
        transform, aims = fit_transform(study, directions, rows), directions[landmarks]
        for word in np.flatnonzero(~trained).tolist():
            where, means = uses.by_document(word)
            of_mean = groups.of_document[where]
            series[word] = a_la_carte(means @ transform, of_mean, len(counts), firsts[word], aims, keys[word][-1])
    p, q, redealt = _test_contexts(study, uses, firsts, keys)

    names, marks = ([corpus.words[word] for word in chosen] for chosen in (words, landmarks))
    aims = np.concatenate([series[word].vectors for word in range(len(words))])
    near = iter(neighbours(whole, directions, aims, (name for name in names for _ in groups.names)))
    chosen = [telling_uses(uses, word, groups) for word in range(len(words))]
    quoted = quote(groups, [position for word in chosen for group in word for position in group])

    def step(word: int, group: int) -> Step:
        estimates, tested = series[word].estimates[group], np.isfinite(p[group, word])
        return Step(
            groups.names[group], int(counts[group, word]), int(documents[group, word]),
            estimates[0] if estimates else None, dict(zip(marks, estimates[1:], strict=False)),
            float(p[group, word]) if tested else None, float(q[group, word]) if tested else None,
            bool(q[group, word] <= chance.FALSE_DISCOVERIES), next(near),
            tuple(quoted[position] for position in chosen[word][group]),
        )  # fmt: skip

    courses = []
    for word, name in enumerate(names):
        steps = tuple(step(word, group) for group in range(len(groups.names)))
        kind = "trained" if trained[word] else "à la carte"
        courses.append(Course(name, any(step.significant for step in steps), kind, groups.names[firsts[word]], steps))
    kinds = ([name for name, own in zip(names, trained, strict=True) if own == kind] for kind in (True, False))
    methods = following_methods(study, whole, next(kinds), next(kinds), _REDEALT, redealt)
    return Courses(
        groups.sizes(), groups.documents.meaning, tuple(courses), tuple(marks), tuple(missing + lacking), methods,
        about_documents(groups),
    )  # fmt: skip


def _test_contexts(
    study: Study, uses: Uses, firsts: Numbers, keys: list[NDArray[np.uint64]]
) -> tuple[Floats, Floats, int]:
    """p and q for each group and word, against the word's first group, and the most re-deals that a test took."""
    p = np.full(uses.tally.documents.shape, np.nan)

    def test(word: int, groups: Numbers, deals: int) -> None:
        where, means = uses.by_document(word)
        of_mean = study.groups.of_document[where]
        for group in groups:
            pair = (of_mean == firsts[word]) | (of_mean == group)
            if (gaps := contexts.gaps(means[pair], of_mean[pair] == group, deals, keys[word][group])) is not None:
                p[group, word] = np.mean(gaps >= gaps[0] - 1e-4)  # the same hand, summed in another order, is a tie

    for word in range(len(firsts)):
        test(word, np.flatnonzero(uses.tally.documents[:, word]), _REDEALT)
        study.report(Progress("following", word + 1, len(firsts)))
    q, tested = p.copy(), np.isfinite(p)
    q[tested] = chance.q_values(p[tested])
    # Among over 100 tests, beating every re-deal is not enough for a discovery. Those that did go on until it can be.
    if not (unsettled := (p < 1.5 / _REDEALT) & (q > chance.FALSE_DISCOVERIES)).any():
        return p, q, _REDEALT
    deals = round(int(tested.sum()) / chance.FALSE_DISCOVERIES)
    for word in np.flatnonzero(unsettled.any(axis=0)).tolist():
        test(word, np.flatnonzero(unsettled[:, word]), deals)
    q[tested] = chance.q_values(p[tested])
    return p, q, deals


def a_la_carte(vectors: Rows, of_vector: Numbers, groups: int, first: int, landmarks: Rows, key: np.uint64) -> Series:
    """From one vector for each document that has the word."""
    keys, own = draws(key, 3 * groups).reshape(-1, 3), [vectors[of_vector == group] for group in range(groups)]
    means = unit(np.array([rows.sum(axis=0) for rows in own]))

    def cosines(sums: Rows, beside: Rows) -> Floats:
        directions = unit(sums)
        return np.column_stack([(directions * unit(beside)).sum(axis=1), directions @ landmarks.T]).astype(np.float64)

    estimates: list[list[Estimate]] = [[] for _ in own]
    for group in np.flatnonzero(means.any(axis=1)):
        size, both = len(own[group]), np.vstack([own[first], own[group]])
        values = cosines(means[[group]], means[[first]])[0].clip(-1, 1)
        samples = cosines(*(resampled_sums(own[side], _RESAMPLED, keys[side, 0]) for side in (group, first)))
        dealt = contexts.redealt_sums(both, size, _RESAMPLED, keys[group, 1])
        chances = cosines(contexts.redealt_sums(vectors, size, _RESAMPLED, keys[group, 2]), means[[first]])
        chances[:, 0] = cosines(dealt, both.sum(axis=0) - dealt)[:, 0]
        for measure, value in enumerate(values.tolist()):
            fewest, interval = size if measure else min(size, len(own[first])), None
            if fewest >= contexts.FEWEST_DOCUMENTS:  # resampling n documents shows (n - 1) / n of the variance
                error = samples[:, measure].std() * np.sqrt(fewest / (fewest - 1))
                reach = student(fewest - 1, LEVEL) * float(error)
                interval = max(value - reach, -1.0), min(value + reach, 1.0)
            low, high = np.quantile(chances[:, measure], _ENDS).tolist()
            estimates[group].append(Estimate(value, interval, (low, high)))
    return _with_first(Series(means, estimates), first)


def _from_tables(
    study: Study, directions: Rows, words: Numbers, landmarks: Numbers, firsts: Numbers, trained: NDArray[np.bool_]
) -> dict[int, Series]:
    def aligned(side: Vectors) -> Rows:
        anchors = np.flatnonzero(side.rows[:MOST_ANCHORS] >= 0)
        own, centre = centred(side.table.vectors, side.rows[anchors]), directions[anchors].mean(axis=0)
        turned = own[side.rows[words]] @ rotation(own[side.rows[anchors]], directions[anchors] - centre)
        return np.where(side.rows[words, None] >= 0, unit(turned + centre), np.nan)

    deals = study.deals()
    rows = np.array(list(map(aligned, study.train(deals)))).reshape(len(deals), -1, len(words), directions.shape[1])
    series = {}
    for word in np.flatnonzero(trained).tolist():
        own, first = rows[:, :, word], firsts[word]
        cosines = np.dstack([(own * own[:, [first]]).sum(axis=2), own @ directions[landmarks].T]).clip(-1, 1)
        estimates = [
            list(map(_beside_controls, group[0].tolist(), summarise(group[1:], COSINES)))
            for group in cosines.swapaxes(0, 1)
        ]
        series[word] = _with_first(Series(own[0], estimates), first)
    return series


def _with_first(series: Series, first: int) -> Series:
    """A word's cosine to itself is no measurement."""
    if series.estimates[first]:
        series.estimates[first][0] = Estimate(1.0, None, None)
    return series


def _beside_controls(value: float, controls: Spread) -> Estimate:
    low, high = controls.low, controls.high
    return Estimate(value, None, None if low is None or high is None else (low, high))


def _choose_trained(study: Study, uses: Uses, vectors: str) -> NDArray[np.bool_]:
    """One kind of vector serves a word in every group, since a change of kind would look like a change of use."""
    counts, smallest = uses.tally.counts.min(axis=0), min(group.tokens for group in study.groups.sizes())
    if vectors == "trained":
        return np.asarray(counts >= study.settings.min_count)
    plenty = (counts >= max(_TRAINABLE_USES, study.settings.min_count)) & (smallest >= _TRAINABLE_TOKENS)
    return np.asarray(plenty & (uses.tally.documents.min(axis=0) >= _TRAINABLE_DOCUMENTS) & (vectors == "auto"))


def _found(whole: Table, words: list[str]) -> tuple[Numbers, list[str]]:
    rows = [whole.find(word) for word in words]
    known = list(dict.fromkeys(row for row in rows if row is not None))
    if words and not known:
        whole.id(words[0])  # refuses it, with suggestions
    return np.array(known, np.int64), [word for word, row in zip(words, rows, strict=True) if row is None]
