"""Running an offered transformer, for the views that read words in their sentences."""

from typing import TYPE_CHECKING, Any

import wordkin
from wordkin.errors import WordkinError
from wordkin.table.table import Table
from wordkin.web.calls import Call
from wordkin.web.offers import Corpus
from wordkin.web.recipes import python

if TYPE_CHECKING:
    from wordkin.context.encoding.encoder import Encoder

LONGEST_SENTENCE = 500  # characters


def encoder(call: Call, name: str) -> "Encoder":
    """The extra is asked for before the download, which would be no use without it."""
    if call.bench.model(name).kind in ("transformer", "characters"):
        call.require_context()
    source, title = call.source(name, "transformer", "characters"), f"Opening {call.bench.model(name).label}"
    return call.job(("encoder", name), title, lambda _: wordkin.load_encoder(source), keep=6, queued=False)


def table_or_encoder(call: Call, name: str) -> "Table | Encoder":
    return call.table(name) if call.bench.model(name).kind == "table" else encoder(call, name)


def opening_line(model: "Table | Encoder", shown: str) -> str:
    return "model = " + python("wordkin.load" if isinstance(model, Table) else "wordkin.load_encoder", shown)


def files_in_python(corpus: Corpus) -> Any:
    return corpus.shown_as[0] if len(corpus.shown_as) == 1 else corpus.shown_as


def check_lengths(command: str, *texts: str) -> None:
    if (longest := max(map(len, texts))) > LONGEST_SENTENCE:
        raise WordkinError(
            f"This view takes up to {LONGEST_SENTENCE} characters, not {longest:,}. For more: wordkin {command}"
        )
