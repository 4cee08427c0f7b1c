"""View 5: neighbours and word arithmetic, with error bars, the lines behind them, and the analogy audit."""

import dataclasses
from typing import Any

import wordkin
from wordkin.errors import WordkinError, collected_notes, note
from wordkin.measure.parallelogram import parallelogram
from wordkin.progress import Reporter
from wordkin.table.expression import parse_expression
from wordkin.table.table import Table
from wordkin.web.calls import Call
from wordkin.web.offers import BUNDLED
from wordkin.web.recipes import Name, command, python
from wordkin.web.views import View, within

view = View(
    5,
    "Neighbours",
    "What lies near a word",
    "A word's neighbours are the rows that point most nearly the same way, measured by the cosine. Adding and "
    "subtracting rows can solve analogies, but often only because the input words are forbidden as answers, so both "
    "rankings are shown. Click any answer for the lines of text behind it.",
)

_WORDS = ["sister", "king", "romeo", "sword", "water", "music", "france"]
_SUMS = ["king - man + woman", "his - he + she", "paris - france + italy", "walked - walk + go"]
_MOST_HITS = 100
_LONGEST_QUERY = 1_000  # characters
_DRAWN_ANSWERS = 3


@view.endpoint
def examples(call: Call, model: str) -> dict[str, Any]:
    """Things to ask that this table can answer: famous ones, or else some of its own words."""
    table = call.table(model)
    own = [table.contents.words[row] for row in range(len(table) // 50, len(table))[:4]]
    words = [word for word in _WORDS if word in table][:4] or own
    sums = [each for each in _SUMS if all(word in table for word in each.split()[::2])][:3]
    quoted = [word if word.isalnum() else f'"{word}"' for word in own if '"' not in word]
    return {"words": words, "sums": sums or ["{} - {} + {}".format(*quoted) for _ in quoted[2:3]]}


@view.endpoint
def near(call: Call, model: str, word: str, k: int) -> dict[str, Any]:
    table = call.table(model)
    found = table.nearest(_checked(word), within("The number of words", k, 1, _MOST_HITS))
    call.recipe(
        [call.loading(model), python("table.nearest", word, k)], [command("near", call.shown(model), word, k=k)]
    )
    is_sum = word not in table and (" + " in found.query or " - " in found.query)
    return {"found": found, "about": _first_added(table, word) if is_sum else word}


@view.endpoint
def analogy(call: Call, model: str, expression: str, k: int) -> dict[str, Any]:
    table = call.table(model)
    found = table.analogy(_checked(expression), within("The number of words", k, 1, _MOST_HITS))
    if model == BUNDLED:
        note("These plays are far too little text for arithmetic. To see it work, choose DistilBERT as the model.")
    answers = [hit.word for hit in found.excluded[:_DRAWN_ANSWERS]]
    lines = [call.loading(model), python("table.analogy", expression, k)]
    answer = {"found": found, "about": _first_added(table, expression)}
    try:
        answer["picture"] = parallelogram(table, expression, answers)
        lines += ["from wordkin.measure.parallelogram import parallelogram"]
        lines += [python("parallelogram", Name("table"), expression, answers)]
    except WordkinError as error:
        answer["unpictured"] = str(error)
    call.recipe(lines, [command("analogy", call.shown(model), expression, k=k)])
    return answer


@view.endpoint
def evidence(call: Call, model: str, corpus: str, word: str, other: str) -> dict[str, Any]:
    """The contexts that two words share, with real lines; or lines with the word, if both are one word."""
    from wordkin.measure.concordance.concordance import concordance
    from wordkin.measure.evidence.why import why
    from wordkin.measure.evidence.wording import verdict_lines

    table, text, name = call.table(model), call.bench.corpus(corpus), call.shown(model)

    def index(report: Reporter) -> Any:
        with collected_notes():  # how the text was read was said when it was trained on
            return concordance(table, text.files, progress=report, **text.reading)

    indexed = call.job(("concordance", model, corpus), f"Indexing {text.label}", index, keep=4)
    places = {str(file): file.path.name for file in text.files if call.bench.is_private(file.path)}
    if table.find(_checked(word)) == table.find(_checked(other)) is not None:
        opened = python("wordkin.concordance", Name("table"), text.shown_as, **text.reading)
        call.recipe([call.loading(model), python(f"{opened}.lines", word)], [])
        return {"together": indexed.lines(word), "places": places}
    found = why(table, word, other, indexed, k=5)
    call.recipe(
        [call.loading(model), python("wordkin.why", Name("table"), word, other, text.shown_as, k=5, **text.reading)],
        [command("why", name, word, other, corpus=text.shown_as, k=5, **text.reading)],
    )
    return {"found": found, "together": found.together, "verdicts": verdict_lines(found), "places": places}


@view.endpoint
def audit(call: Call, model: str) -> str:
    """The address of the audit's own report."""
    table, label = call.table(model), call.bench.model(model).label

    def make(report: Reporter) -> str:
        path = call.bench.new_file(".html")
        dataclasses.replace(wordkin.audit(table, progress=report), model=label).save_html(path)
        return call.bench.share(path, "audit.html")

    address = call.job(("audit", model), f"Auditing {label}", make, keep=64)
    call.recipe(
        [call.loading(model), 'wordkin.audit(table).save_html("audit.html")'],
        [command("audit", call.shown(model), html="audit.html")],
    )
    return address


def _checked(query: str) -> str:
    if not query.strip():
        raise WordkinError("Type a word.")
    within("A query's length", len(query), 1, _LONGEST_QUERY)
    return query


def _first_added(table: Table, expression: str) -> str:
    """The word of a sum that an answer is compared with."""
    terms = parse_expression(expression, table.__contains__)
    return max(terms, key=lambda term: term[0])[1]
