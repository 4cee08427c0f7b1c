"""What the page may open: the models and corpora named at the start, the bundled ones, and a few known downloads."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from wordkin import __version__, hub
from wordkin.cache import cache_folder, made_once
from wordkin.context.characters.model import is_character_model
from wordkin.data import SHAKESPEARE
from wordkin.errors import WordkinError, collected_notes
from wordkin.output import expanded
from wordkin.progress import Reporter
from wordkin.table.files import load
from wordkin.table.table import Table
from wordkin.text.paths import STANDARD_INPUT, Source, find_sources

Kind = Literal["table", "transformer", "characters", "tokenizer"]
"""A transformer has a table and a tokenizer too. A character model has neither."""

BUNDLED = "bundled:shakespeare"
# The first start waits for this. It is a quarter of the work of the defaults, and has enough runs for error bars.
_BUNDLED_SETTINGS: dict[str, Any] = {"dim": 50, "epochs": 15, "runs": 5}


@dataclass(frozen=True)
class Model:
    name: str
    """What a request calls it."""
    label: str
    kind: Kind
    source: str
    """What the library and the command open."""
    megabytes: int = 0
    """The download, for a model that the user has not named and must be asked about."""
    corpus: str | None = None
    """The name of the corpus that it was trained on, if that is known."""
    shown_as: str | None = None
    """What a recipe calls it, if not `source`."""


@dataclass(frozen=True)
class Corpus:
    name: str
    label: str
    files: list[Source]
    shown_as: list[str]
    """What a recipe calls the files."""
    reading: dict[str, Any] = field(default_factory=dict)
    """The keywords of `Reading` that differ from the defaults."""


DOWNLOADS = [
    Model(name, label, "transformer", name, megabytes)
    for name, label, megabytes in [
        ("hf:distilbert/distilbert-base-uncased", "DistilBERT", 268),
        ("hf:sentence-transformers/all-MiniLM-L6-v2", "MiniLM, for sentences", 91),
        ("hf:openai-community/gpt2", "GPT-2", 548),
    ]
]


def named_model(name: str) -> Model:
    """Refuses now what would certainly fail later. Nothing large is read, and nothing is fetched."""
    if name.startswith(hub.PREFIX):
        return Model(name, name.removeprefix(hub.PREFIX), "transformer", name)
    return Model(name, name, _kind_of(name), name)


def named_corpus(name: str, reading: dict[str, Any]) -> Corpus:
    files = find_sources([name])
    if any(file.path == STANDARD_INPUT for file in files):
        raise WordkinError("The workbench reads a corpus more than once. Give --corpus files, not standard input.")
    return Corpus(name, name, files, [name], reading)


def bundled_corpus() -> Corpus:
    return Corpus(
        BUNDLED, "Shakespeare (bundled)", [Source(SHAKESPEARE)], [short_path(SHAKESPEARE)], {"unit": "paragraph"}
    )


def bundled_model() -> Model:
    path = cache_folder("workbench") / f"shakespeare-{__version__}.wordkin"
    return Model(BUNDLED, "Shakespeare (bundled)", "table", str(path), corpus=BUNDLED, shown_as=short_path(path))


def open_table(model: Model, report: Reporter) -> Table:
    """The bundled text's table is trained the first time, and kept."""

    def make() -> None:
        from wordkin.training.train import train

        corpus = bundled_corpus()
        with collected_notes():  # they are about our text, not the user's
            train(corpus.files, progress=report, **_BUNDLED_SETTINGS, **corpus.reading).save(model.source)

    return made_once(Path(model.source), make, load) if model.name == BUNDLED else load(model.source)


def is_fetched(model: Model, file: str) -> bool:
    from huggingface_hub import try_to_load_from_cache

    return isinstance(try_to_load_from_cache(model.source.removeprefix(hub.PREFIX), file), str)


def _kind_of(name: str) -> Kind:
    if hub.is_model(name):
        hub.model_file(name, "tokenizer.json")
        return "transformer"
    path = expanded(name)
    if path.is_file():
        if path.suffix.lower() in (".json", ".tiktoken"):
            return "tokenizer"
        if is_character_model(path):
            return "characters"
    load(name, limit=1)
    return "table"


def short_path(path: Path) -> str:
    return f"~/{path.relative_to(Path.home()).as_posix()}" if path.is_relative_to(Path.home()) else str(path)
