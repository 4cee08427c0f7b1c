"""Text to word vectors, fast and repeatable, with the evidence for how far to trust them."""

import importlib.util
from typing import TYPE_CHECKING, Any

from wordkin.errors import UnknownWordError, WordkinError, WordkinWarning

if TYPE_CHECKING:
    from wordkin.context.characters.training import charlm
    from wordkin.context.comparing.compare import compare, compare_pairs
    from wordkin.context.distilling import distill, distill_layers
    from wordkin.context.encoding.encoder import Encoder
    from wordkin.context.encoding.loading import load_encoder
    from wordkin.context.meanings.senses import senses
    from wordkin.context.probing.probe import probe
    from wordkin.context.searching.search import search
    from wordkin.measure.analogies.audit import audit
    from wordkin.measure.association.axis import axis
    from wordkin.measure.association.weat import weat
    from wordkin.measure.change.alignment import align
    from wordkin.measure.change.shift import shift
    from wordkin.measure.concordance.concordance import concordance
    from wordkin.measure.evidence.why import why
    from wordkin.measure.maps.making import word_map
    from wordkin.measure.reports.answers import report
    from wordkin.measure.similarity.score import score
    from wordkin.table.files import load
    from wordkin.table.table import Table
    from wordkin.training.encoding import encode
    from wordkin.training.glove.matrix import cooccurrence
    from wordkin.training.train import train

__version__ = "0.4.0"
__all__ = [
    "Encoder",
    "Table",
    "UnknownWordError",
    "WordkinError",
    "WordkinWarning",
    "align",
    "audit",
    "axis",
    "charlm",
    "compare",
    "compare_pairs",
    "concordance",
    "cooccurrence",
    "distill",
    "distill_layers",
    "encode",
    "load",
    "load_encoder",
    "probe",
    "report",
    "score",
    "search",
    "senses",
    "shift",
    "train",
    "weat",
    "why",
    "word_map",
]

# Imported on first use, so that a query loads only what it needs.
_HOMES = {
    "Encoder": "wordkin.context.encoding.encoder",
    "Table": "wordkin.table.table",
    "align": "wordkin.measure.change.alignment",
    "audit": "wordkin.measure.analogies.audit",
    "axis": "wordkin.measure.association.axis",
    "charlm": "wordkin.context.characters.training",
    "compare": "wordkin.context.comparing.compare",
    "compare_pairs": "wordkin.context.comparing.compare",
    "concordance": "wordkin.measure.concordance.concordance",
    "cooccurrence": "wordkin.training.glove.matrix",
    "distill": "wordkin.context.distilling",
    "distill_layers": "wordkin.context.distilling",
    "encode": "wordkin.training.encoding",
    "load": "wordkin.table.files",
    "load_encoder": "wordkin.context.encoding.loading",
    "probe": "wordkin.context.probing.probe",
    "report": "wordkin.measure.reports.answers",
    "score": "wordkin.measure.similarity.score",
    "search": "wordkin.context.searching.search",
    "senses": "wordkin.context.meanings.senses",
    "shift": "wordkin.measure.change.shift",
    "train": "wordkin.training.train",
    "weat": "wordkin.measure.association.weat",
    "why": "wordkin.measure.evidence.why",
    "word_map": "wordkin.measure.maps.making",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES and importlib.util.find_spec(f"wordkin.{name}"):
        return importlib.import_module(f"wordkin.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'wordkin' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
