"""The passages nearest in meaning to a query."""

from dataclasses import dataclass

import numpy as np

from wordkin.context.comparing.readings import reader_for
from wordkin.context.comparing.records import Baseline, shortened
from wordkin.context.comparing.scores import baseline
from wordkin.context.encoding.encoder import Encoder
from wordkin.context.encoding.loading import Model
from wordkin.context.searching.index import current_index
from wordkin.context.static import open_model
from wordkin.errors import WordkinError, counted, listed, note
from wordkin.progress import Reporter, silent
from wordkin.results import Grid, Layout, Records, Result
from wordkin.table.queries import at_least_one
from wordkin.table.table import Table
from wordkin.text.outline import place_text
from wordkin.text.reading import Reading, Text

_SHOWN_CHARACTERS = 160


@dataclass(frozen=True)
class PassageHit:
    text: str
    file: str | None
    line: int
    """Where the passage, or its record, starts. For text from Python, the item's number."""
    score: float


@dataclass(frozen=True, repr=False)
class Search(Result):
    query: str
    hits: tuple[PassageHit, ...]
    passages: int
    embedded: int
    """How many different passages this search had to embed. The others were in the index."""
    unreadable: int
    """Passages with no word that the model knows, which no search finds."""
    mean_score: float
    """The query's cosine with the average passage."""
    baseline: Baseline | None
    unknown: tuple[str, ...]
    """What the model has no token or row for in the query."""

    def layout(self) -> Layout:
        rows = [
            (rank, hit.score, place_text(hit.file, hit.line), shortened(" ".join(hit.text.split()), _SHOWN_CHARACTERS))
            for rank, hit in enumerate(self.hits, 1)
        ]
        facts = f"Searched {counted(self.passages, 'passage')}. The average one has a cosine of {self.mean_score:.3f}"
        facts += f", and unrelated sentences have {self.baseline.cosine:.3f}." if self.baseline else "."
        facts += f" {self.unreadable:,} had no word that the model knows." * bool(self.unreadable)
        facts += f" The model does not know {listed([repr(word) for word in self.unknown])}." * bool(self.unknown)
        return [Grid(rows, ("", "cosine", "place", "passage")), facts]

    def records(self) -> Records:
        rows = [(rank, hit.score, hit.file, hit.line, hit.text) for rank, hit in enumerate(self.hits, 1)]
        return ("rank", "score", "file", "line", "text"), rows


def search(
    model: Model | Table,
    corpus: Text,
    query: str,
    k: int = 10,
    *,
    field: str | None = None,
    encoding: str = "utf-8",
    unit: str = "auto",
    progress: Reporter = silent,
) -> Search:
    """The `k` best passages. The corpus is embedded once, into the cache folder, and again only where it changes."""
    k, reading = at_least_one(k, "k"), Reading(field=field, encoding=encoding, unit=unit)
    if not isinstance(query, str) or not (query := query.strip()):
        raise WordkinError("The query is empty. Give some words to search for.")
    opened = open_model(model)
    contextual = isinstance(opened, Encoder)
    (direction,) = opened.embed([query], "query") if isinstance(opened, Encoder) else opened.embed([query])
    if not direction.any():
        raise WordkinError(f"The model knows none of the words of {query!r:.200}, so the query has no direction.")
    index = current_index(opened, corpus, reading, progress)
    if index.embedded and isinstance(opened, Encoder) and not opened.pooling.trained:
        note(
            f"{opened.name} is not a sentence model. One such as hf:sentence-transformers/all-MiniLM-L6-v2 finds more."
        )
    if not (usable := len(index.vectors) - len(index.blank)):
        raise WordkinError("The model knows none of the corpus's words. Check that they are in the same language.")
    scores = np.einsum("ij,j->i", index.vectors, direction).clip(-1, 1)
    mean = float(scores.sum(dtype=np.float64)) / usable
    scores[index.blank] = -np.inf
    least = np.partition(scores, -min(k, usable))[-min(k, usable)]
    best = np.flatnonzero(scores >= least)
    best = best[np.argsort(-scores[best], kind="stable")[:k]]
    hits = tuple(PassageHit(*found, float(scores[row])) for row, found in zip(best, index.passages(best), strict=True))
    reader = reader_for(opened, -1 if contextual else None)
    unknown = tuple(dict.fromkeys(reader.unknown(query)))
    return Search(query, hits, len(scores), index.embedded, len(index.blank), mean, baseline(reader), unknown)
