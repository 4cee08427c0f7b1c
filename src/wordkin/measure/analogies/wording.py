"""An audit in sentences and grids, for the terminal, the notebook and the page alike."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import astuple
from typing import TYPE_CHECKING

from wordkin.errors import counted, listed
from wordkin.measure.analogies.groups import Group
from wordkin.measure.analogies.methods import MEANINGS, TITLES
from wordkin.measure.analogies.reruns import Reruns
from wordkin.measure.intervals import Difference, span
from wordkin.results import Grid, Layout

if TYPE_CHECKING:
    from wordkin.measure.analogies.records import Audit, AuditComparison, Contrast

RETURNED = ("right answer", "b", "a′", "a", "another word")
NOTATION = "A question reads: a is to a′ as b is to what? Inputs (a, a′ and b) are excluded unless stated."
_EXAMPLE = "Each question gives three words and asks for a fourth: man is to woman as king is to what?"
INTERVALS = "Intervals are 95%, and allow for questions that share a word pair."
_SHORT_TITLES = {"add_allowed": "allowed", "mul_allowed": "allowed", "reverse": "reversed"}
_SHORT_TITLES |= {"add_top10": "top 10", "mul_top10": "top 10", "avg_allowed": "allowed", "lrcos_allowed": "allowed"}


def audit_layout(audit: "Audit") -> Layout:
    return [
        f"{audit.model} on {audit.source}: {audit.rules}.",
        _EXAMPLE,
        coverage(audit),
        headline(audit),
        *([solved_grid(audit)] if audit.overall.solved.total else []),
        returned(audit),
        NOTATION,
        methods_grid(audit),
        *(part for title, grid in group_grids(audit).items() for part in (f"{title}:", grid)),
        f"{INTERVALS} Micro averages over questions, macro over categories.",
    ]


def coverage(audit: "Audit") -> str:
    text = f"Answered {audit.answered:,} of {counted(audit.questions, 'question')} ({audit.coverage:.1%} coverage)."
    if audit.unknown_words:
        text += f" Missing words: {listed([word[:40] for word in audit.unknown_words], 3)}."
    return text


def headline(audit: "Audit") -> str:
    add = audit.overall.methods["add"]
    text = f"Solved {add.right:,} by the usual rules: {add.micro:.1%} of those answered ({span(add.interval, '.1%')})"
    text += f", {add.of_all:.1%} of all."
    if audit.runs:
        text += f" That interval is for the choice of questions. {about_runs(audit.runs)}"
    if audit.impossible:
        text += f" The rules forbid the right answer to {counted(audit.impossible, 'question')}: it is an input."
    return text


def about_runs(runs: Reruns) -> str:
    lacking = f" A run lacked words for up to {counted(runs.most_unanswered, 'question')}, and is scored on the rest."
    return runs.methods["add"].sentence(".1%") + lacking * bool(runs.most_unanswered)


def solved_grid(audit: "Audit") -> Grid:
    solved = audit.overall.solved
    rows = [
        (solved.need_exclusion, "need the rule that forbids the question's own three words as answers"),
        (solved.by_neighbour, "are solved by the third word's nearest neighbour alone, with no arithmetic"),
        (solved.by_offset_alone, "are in neither group: the arithmetic finds the answer unaided"),
    ]
    return Grid([(count, f"{count / solved.total:4.0%}", text) for count, text in rows], ("Of those,", "", ""))


def returned(audit: "Audit") -> str:
    back = audit.overall.returned
    return (
        f"With the inputs allowed, accuracy is {audit.accuracy.unconstrained:.1%}. The third word itself comes back "
        f"for {back.b / audit.answered:.1%} of questions, the second for {back.a_prime / audit.answered:.1%}."
    )


def methods_grid(audit: "Audit", explained: bool = True) -> Grid:
    rows = [
        (TITLES[name], one.micro, span(one.interval), one.macro, one.of_all, MEANINGS[name])
        for name, one in audit.overall.methods.items()
    ]
    end = None if explained else -1
    return Grid([row[:end] for row in rows], ("method", "micro", "interval", "macro", "of all", "")[:end])


def group_grids(audit: "Audit") -> dict[str, Grid]:
    """Every figure for every group, in grids narrow enough for a terminal."""
    extras = ["avg", "avg_allowed", "lrcos", "lrcos_allowed", "pair_distance"]
    extras = [name for name in extras if name in audit.overall.methods]
    baselines = ["only_b", "ignore_a", "add_opposite", "reverse", "reverse_only_b"]
    grids = {
        "3CosAdd and the right answer's rank": _grid(audit, ["add", "interval", "add_allowed", "add_top10", "median"]),
        "Baselines and reversed questions": _grid(audit, ["add", *baselines]),
        "3CosMul, and what 3CosAdd returns when inputs are allowed": _grid(
            audit, ["mul", "mul_allowed", *RETURNED[1:]]
        ),
    }
    if extras := extras + ["OCS", "PCS"] * bool(audit.overall.consistency):
        grids["Further methods"] = _grid(audit, extras)
    if audit.runs:
        spreads = [*((TITLES[name], one) for name, one in audit.runs.methods.items()), *audit.runs.categories.items()]
        rows = [(name, one.mean, one.span()) for name, one in spreads]
        grids["Over the runs: each method, then 3CosAdd by category"] = Grid(rows, ("", "mean", "90% interval"))
    return grids


def _grid(audit: "Audit", columns: Sequence[str]) -> Grid:
    def row(name: str, group: Group, macro: bool) -> tuple[object, ...]:
        cells = _cells(group, macro)
        return (name, group.answered, group.coverage, *map(cells.get, columns))

    rows = [row(group.name, group, False) for group in audit.categories]
    if len(audit.categories) > 1:
        sums = [audit.overall, *(audit.kinds if len(audit.kinds) > 1 else ())]
        averages = {"micro": False, "macro": True}
        rows = [row(f"{one.name}, {name}", one, macro) for one in sums for name, macro in averages.items()] + rows
    return Grid(rows, ("", "answered", "coverage", *(_SHORT_TITLES.get(c, TITLES.get(c, c)) for c in columns)))


def _cells(group: Group, macro: bool) -> dict[str, object]:
    if not group.answered:
        return {}
    add = group.methods["add"]
    cells: dict[str, object] = {name: one.macro if macro else one.micro for name, one in group.methods.items()}
    cells["interval"] = span(add.macro_interval if macro else add.interval)
    if not macro:
        cells |= {name: count / group.answered for name, count in zip(RETURNED, astuple(group.returned), strict=True)}
        cells["median"] = int(median) if math.isfinite(median := group.ranks["add"].median) else None
    if group.consistency:
        cells |= {"OCS": group.consistency.ocs, "PCS": group.consistency.pcs}
    return cells


def comparison_layout(comparison: "AuditComparison") -> Layout:
    parts: Layout = [common_ground(comparison), models_grid(comparison)]
    for audit, contrast in zip(comparison.models[1:], comparison.differences, strict=True):
        parts += [verdict(contrast), *contrast_grids(comparison.models[0], audit, contrast)]
    parts += [f"{audit.model}: {about_runs(audit.runs)}" for audit in comparison.models if audit.runs]
    return [*parts, NOTATION, f"{INTERVALS} * marks a difference whose interval leaves out zero."]


def common_ground(comparison: "AuditComparison") -> str:
    return (
        f"Compared on the {comparison.answered:,} of {counted(comparison.questions, 'question')} "
        f"in {comparison.source} that every model can answer ({comparison.coverage:.1%} coverage)."
    )


def models_grid(comparison: "AuditComparison") -> Grid:
    extra = ("OCS", "PCS") if any(audit.overall.consistency for audit in comparison.models) else ()

    def row(audit: "Audit") -> tuple[object, ...]:
        cells, solved = _cells(audit.overall, macro=True), astuple(audit.overall.solved)[:3]
        return audit.model, audit.answerable, *solved, *map(cells.get, extra), str(audit.rules)

    header = "model", "could answer", "solved", "need exclusion", "by neighbour", *extra, "vocabulary"
    return Grid([row(audit) for audit in comparison.models], header)


def verdict(contrast: "Contrast") -> str:
    difference = contrast.overall["add"]
    low, high = difference.interval
    points = f"{100 * difference.value:+.1f} points by the usual rules ({span((100 * low, 100 * high), '+.1f')})"
    return f"{contrast.model} against {contrast.baseline}: {points}, {difference.verdict()}."


def contrast_grids(first: "Audit", second: "Audit", contrast: "Contrast") -> list[Grid]:
    def cells(method: str, one: Group, other: Group, differences: Mapping[str, Difference]) -> tuple[object, ...]:
        if (difference := differences.get(method)) is None:
            return (None,) * 4
        interval = span(difference.interval, "+.3f") + " *" * difference.clear
        return one.methods[method].micro, other.methods[method].micro, difference.value, interval

    header = first.model, second.model, "difference", "interval"
    methods = [
        (TITLES[name], *cells(name, first.overall, second.overall, contrast.overall)) for name in contrast.overall
    ]
    groups = zip(
        first.kinds + first.categories,
        second.kinds + second.categories,
        contrast.kinds + contrast.categories,
        strict=True,
    )
    rows = [(one.name, one.answered, one.coverage, *cells("add", one, other, gains)) for one, other, gains in groups]
    return [Grid(methods, ("method", *header)), Grid(rows, ("3CosAdd", "answered", "coverage", *header))]
