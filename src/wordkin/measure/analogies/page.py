"""An audit as the parts of an HTML report."""

from collections.abc import Sequence
from dataclasses import astuple
from typing import TYPE_CHECKING

from wordkin.errors import listed
from wordkin.measure.analogies import wording
from wordkin.measure.analogies.charts import Line, bars, dots, stacks
from wordkin.measure.analogies.groups import Group
from wordkin.measure.analogies.methods import MEANINGS, TITLES
from wordkin.measure.reports.page import Markup, Part, aside, folded, key_figures, section

if TYPE_CHECKING:
    from wordkin.measure.analogies.records import Audit, AuditComparison

_INTRODUCTION = (
    "Each question reads: a is to a′ as b is to what? For “man is to woman as king is to what?”, the model works out "
    "king − man + woman and answers with the nearest word. The usual rules forbid the three input words as answers."
)
_SOLVED = (
    "arithmetic unaided",
    "arithmetic, but only with inputs forbidden",
    "nearest neighbour: no arithmetic needed",
)
_BASELINES = ("only_b", "ignore_a", "add_opposite", "reverse_only_b")
_LISTED_UNKNOWN = 300


def audit_parts(audit: "Audit") -> list[Part]:
    methods = audit.overall.methods
    return [
        aside(f"On {audit.source}, with {audit.rules}."),
        _INTRODUCTION,
        key_figures(
            (f"{methods['add'].micro:.1%}", "of the answered questions are right by the usual rules"),
            (f"{methods['add_allowed'].micro:.1%}", "right when the input words are allowed as answers"),
            (f"{methods['only_b'].micro:.1%}", "right with no arithmetic, by b’s nearest neighbour"),
            (f"{audit.coverage:.1%}", "of the questions could be answered; the rest have unknown words"),
        ),
        f"{wording.coverage(audit)} {wording.headline(audit)}",
        *_what_solved(audit),
        section(
            "Every method",
            aside(f"Share of the {audit.answered:,} answered questions. {wording.INTERVALS}"),
            _method_bars(audit),
        ),
        section(
            "By category",
            aside("The printed figure and the line, its 95% interval, are for the usual rules."),
            dots(
                [_line(group, [group], ("add", "add_allowed", "only_b", "reverse")) for group in _groups(audit)],
                ("usual rules", "inputs allowed", "nearest neighbour alone", "asked backwards"),
            ),
        ),
        section(
            "What comes back when inputs are allowed",
            wording.returned(audit),
            stacks(
                [_shares(group, astuple(group.returned), group.answered) for group in _groups(audit)], wording.RETURNED
            ),
        ),
        section("All the figures", aside("Micro averages over questions, macro over categories."), *_figures(audit)),
    ]


def comparison_parts(comparison: "AuditComparison") -> list[Part]:
    audits, first = comparison.models, comparison.models[0]
    names = [audit.model for audit in audits]
    methods = [
        Line(TITLES[name], [audit.overall.methods[name].micro for audit in audits], MEANINGS[name], one.interval)
        for name, one in first.overall.methods.items()
    ]
    categories = [_line(groups[0], groups, ["add"]) for groups in zip(*map(_groups, audits), strict=True)]
    legend = aside(f"The line and the printed figure belong to {first.model}. {wording.INTERVALS}")
    contrasts = [
        folded(f"{audit.model} against {first.model}", *wording.contrast_grids(first, audit, contrast))
        for audit, contrast in zip(audits[1:], comparison.differences, strict=True)
    ]
    return [
        aside(wording.common_ground(comparison)),
        _INTRODUCTION,
        key_figures(*((f"{audit.accuracy.constrained:.1%}", f"{audit.model}, by the usual rules") for audit in audits)),
        *map(wording.verdict, comparison.differences),
        wording.models_grid(comparison),
        section("What solved the questions", stacks([_solved(one.overall, one.model) for one in audits], _SOLVED)),
        section("Every method", legend, dots(methods, names)),
        section("The usual score by category", legend, dots(categories, names)),
        section("Paired differences", aside("* marks a difference whose interval leaves out zero."), *contrasts),
        *(section(f"All the figures for {audit.model}", *_figures(audit)) for audit in audits),
    ]


def _what_solved(audit: "Audit") -> list[Part]:
    solved = audit.overall.solved
    if not solved.total:
        return []
    need, near, unaided = (f"{count:,} ({count / solved.total:.0%})" for count in astuple(solved)[1:])
    text = (
        f"Of the {solved.total:,} that count as solved, {need} need the rule that forbids the inputs, and {near} are "
        f"solved by b’s nearest neighbour alone; {unaided} are in neither group. The chart counts a question that is "
        "in both under the nearest neighbour."
    )
    lines = [_solved(group, group.name) for group in (audit.overall, *_kinds(audit))]
    return [section("What solved the questions", text, stacks(lines, _SOLVED))]


def _solved(group: Group, label: str) -> Line:
    solved = group.solved
    counts = solved.by_offset_alone, solved.total - solved.by_offset_alone - solved.by_neighbour, solved.by_neighbour
    return Line(label, [count / solved.total for count in counts if solved.total], f"{solved.total:,} solved")


def _method_bars(audit: "Audit") -> Markup:
    methods = audit.overall.methods
    lines = [Line(TITLES[name], [one.micro], MEANINGS[name], one.interval) for name, one in methods.items()]
    series = [2 if name in _BASELINES else 1 if name.endswith("_allowed") else 0 for name in methods]
    return bars(lines, ("inputs excluded", "inputs allowed", "baseline: no offset, or a wrong one"), series)


def _figures(audit: "Audit") -> list[Markup]:
    grids = {"Every method": wording.methods_grid(audit), **wording.group_grids(audit)}
    parts = [folded(title, grid) for title, grid in grids.items()]
    if audit.unknown_words:
        words = listed(audit.unknown_words, _LISTED_UNKNOWN)
        parts.append(folded("Missing words, those that stop the most questions first", words))
    return parts


def _kinds(audit: "Audit") -> tuple[Group, ...]:
    return audit.kinds if len(audit.kinds) > 1 else ()


def _groups(audit: "Audit") -> tuple[Group, ...]:
    return _kinds(audit) + audit.categories


def _answered(group: Group) -> str:
    return f"{group.answered:,} of {group.questions:,} answered"


def _line(first: Group, groups: Sequence[Group], methods: Sequence[str]) -> Line:
    values = [group.methods[name].micro for group in groups for name in methods if first.answered]
    return Line(first.name, values, _answered(first), first.methods["add"].interval if values else None)


def _shares(group: Group, counts: Sequence[int], total: int) -> Line:
    return Line(group.name, [count / total for count in counts if total], _answered(group))
