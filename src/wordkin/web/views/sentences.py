"""View 7: two sentences word by word, and search by meaning."""

from typing import TYPE_CHECKING

import wordkin
from wordkin.cache import cache_folder, made_once
from wordkin.errors import collected_notes
from wordkin.progress import Reporter, silent
from wordkin.table.table import Table
from wordkin.web import offers
from wordkin.web.calls import Call
from wordkin.web.encoders import check_lengths, files_in_python, opening_line, table_or_encoder
from wordkin.web.recipes import Name, command, python
from wordkin.web.views import View

if TYPE_CHECKING:
    from wordkin.context.comparing.records import Comparison
    from wordkin.context.encoding.encoder import Encoder
    from wordkin.context.searching.search import Search

view = View(
    7,
    "Sentences",
    "One score hides many word pairs",
    "A sentence's vector is usually the mean of its words' vectors, so the cosine of two sentences is a sum over all "
    "pairs of their words. The matrices show which pairs made the score. Shared words can make unrelated sentences "
    "look alike, and a paraphrase has none to lean on.",
)


@view.endpoint
def compare(call: Call, model: str, first: str, second: str) -> "Comparison":
    check_lengths("compare", first, second)
    opened, shown = _opened(call, model)
    call.recipe(
        [opening_line(opened, shown), python("wordkin.compare", Name("model"), first, second)],
        [command("compare", shown, first, second)],
    )
    return wordkin.compare(opened, first, second)


@view.endpoint
def search(call: Call, model: str, corpus: str, query: str) -> "Search":
    check_lengths("search", query)
    (opened, shown), text = _opened(call, model), call.bench.corpus(corpus)

    def find(report: Reporter = silent) -> "Search":
        return wordkin.search(opened, text.files, query, progress=report, **text.reading)

    # Whichever query comes first makes the index, and the others wait for it.
    call.job(("index", model, corpus), f"Embedding {text.label}, once", find, keep=64)
    line = python("wordkin.search", Name("model"), files_in_python(text), query, **text.reading)
    call.recipe([opening_line(opened, shown), line], [command("search", shown, *text.shown_as, query, **text.reading)])
    return find()


def _opened(call: Call, model: str) -> tuple["Table | Encoder", str]:
    """The model, and what a recipe calls it."""
    if model != offers.BUNDLED:
        return table_or_encoder(call, model), call.shown(model)
    # Shakespeare has "bank" three times and "river" once, so the usual table has neither.
    path, text = cache_folder("workbench") / f"shakespeare-{wordkin.__version__}-all.wordkin", offers.bundled_corpus()

    def make(report: Reporter) -> Table:
        def train() -> None:
            with collected_notes():  # they are about our text, not the user's
                wordkin.train(text.files, min_count=1, progress=report, **text.reading).save(path)

        return made_once(path, train, wordkin.load)

    table = call.job(("every word",), "Training on Shakespeare, rare words included", make, queued=False)
    return table, offers.short_path(path)
