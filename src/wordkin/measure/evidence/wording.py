"""The evidence as text, as a figure and as the parts of a page."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from wordkin.errors import counted
from wordkin.measure.concordance.excerpts import Excerpt, quotations
from wordkin.measure.evidence.company import SMOOTHING
from wordkin.measure.reports.dots import Dot, draw_dots
from wordkin.measure.reports.figures import Figure, label
from wordkin.measure.reports.page import Part, aside, section, tag
from wordkin.results import Grid, Layout

if TYPE_CHECKING:
    from wordkin.measure.evidence.records import Context, Evidence

_MOST_DRAWN = 12  # context words in a panel
_NONE = "None stands out from chance."


def layout(evidence: "Evidence") -> Layout:
    parts = [*_summary(evidence), *verdict_lines(evidence)]
    for title, contexts in _sections(evidence):
        lines = Grid([(line.place, line.marked()) for line in _lines(contexts)])
        parts += [_counts(evidence, title, contexts), lines] if contexts else [f"{title}: {_NONE.lower()}"]
    return [*parts, *evidence.together.layout(), _key(evidence)]


def parts(evidence: "Evidence") -> list[Part]:
    sections = (
        section(title, *([_counts(evidence, "", contexts), quotations(_lines(contexts))] if contexts else [_NONE]))
        for title, contexts in _sections(evidence)
    )
    return [
        *_summary(evidence),
        *(tag("p", tag("b", verdict)) for verdict in verdict_lines(evidence)),
        figure(evidence).markup(),
        aside(_key(evidence)),
        *sections,
        section("Together", aside(str(evidence.together.layout()[0])), quotations(evidence.together.lines)),
    ]


def figure(evidence: "Evidence") -> Figure:
    panels = [(title, contexts[:_MOST_DRAWN]) for title, contexts in _sections(evidence)]
    heights = [max(len(contexts), 2) for _, contexts in panels]

    def draw(canvas: Any) -> None:
        every = canvas.subplots(len(panels), sharex=True, height_ratios=heights)
        every[0].set_xscale("log")
        named = False
        for axes, (title, contexts) in zip(every, panels, strict=True):
            dots = [
                Dot(context.word, met.ratio, series=usage.word, remark=f"{met.count:,}")
                for context in contexts
                for usage, met in ((evidence.first, context.first), (evidence.second, context.second))
            ]
            draw_dots(axes, dots, "times as often as by chance" * (axes is every[-1]), reference=1)
            axes.set_title(label(title, 36))
            if legend := axes.get_legend():
                legend.set(loc="lower right", bbox_to_anchor=(1, 1), visible=not named)
                named = True
        every[-1].xaxis.set_major_formatter("{x:g}")
        every[-1].xaxis.set_minor_formatter(lambda x, _: f"{x:g}" * (f"{x:e}"[0] in "25"))

    caption = (
        f"The strongest context words within {counted(evidence.window, 'token')} of “{evidence.first.word}” and "
        f"“{evidence.second.word}”, as smoothed ratios to chance on a log scale. The two counts are at the right."
    )
    return Figure(caption, draw, 1.5 + 0.2 * sum(heights))


def _summary(evidence: "Evidence") -> Layout:
    usages = (
        f"{usage.word!r} comes {counted(usage.count, 'time')}"
        + f", and the counts here are of a sample of {usage.examined:,}" * (usage.examined < usage.count)
        + f", in {counted(usage.documents, 'document')}."
        for usage in (evidence.first, evidence.second)
    )
    other = ["This text does not match the model's corpus, so it need not explain the cosine."]
    return [
        *evidence.cosine.layout(),
        " ".join([*usages, f"A document is {evidence.document}."]),
        *other * (evidence.corpus_matches is False),
    ]


def verdict_lines(evidence: "Evidence") -> list[str]:
    document, repeated = evidence.one_document, evidence.boilerplate
    verdicts = []
    if document and document.decisive:
        verdicts.append(
            f"Their closeness rests on one document: {document.loss:.0%} of the overlap in their contexts goes "
            f"without it. See {document.example.place}: {document.example.marked()}"
        )
    if repeated and repeated.decisive:
        verdicts.append(
            f"Their closeness rests on repeated boilerplate: {repeated.loss:.0%} of the overlap in their contexts goes "
            f"when repeats count once. See {repeated.example.place}: {repeated.example.marked()}"
        )
    if verdicts or not document:
        return verdicts
    return [
        f"The overlap in their contexts loses {document.loss:.0%} without the document that matters most, "
        f"and {repeated.loss if repeated else 0:.0%} when repeats count once."
    ]


def _key(evidence: "Evidence") -> str:
    ratio = f"(found + {SMOOTHING}) / (expected + {SMOOTHING})"
    return f"Near is within {counted(evidence.window, 'token')}. × chance is {ratio}."


def _sections(evidence: "Evidence") -> list[tuple[str, Sequence["Context"]]]:
    apart = ((f"Sets {usage.word} apart", usage.apart) for usage in (evidence.first, evidence.second))
    return [("Shared context", evidence.shared), *apart]


def _counts(evidence: "Evidence", title: str, contexts: Sequence["Context"]) -> Grid:
    def cells(context: "Context") -> list[object]:
        both = context.first, context.second
        return [context.word, *(cell for met in both for cell in (met.count, _Ratio(met.ratio), met.documents))]

    names = evidence.first.word, evidence.second.word
    header = [title, *(cell for name in names for cell in (f"near {name}", "× chance", "documents"))]
    return Grid([cells(context) for context in contexts], header)


def _lines(contexts: Sequence["Context"]) -> list[Excerpt]:
    return [line for context in contexts for line in (*context.first.lines, *context.second.lines)]


class _Ratio(float):
    """Three decimals would claim too much."""

    def __format__(self, _: str) -> str:
        return f"{float(self):.1f}"
