"""Everything that one running workbench holds."""

import functools
import gc
import importlib.util
import secrets
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from wordkin import __version__, data
from wordkin.errors import WordkinError
from wordkin.progress import Progress, Reporter
from wordkin.table.table import Table
from wordkin.web import offers
from wordkin.web.jobs import Job, Jobs
from wordkin.web.offers import Corpus, Model
from wordkin.web.uploads import Uploads

_LARGE_TABLE = 2_000_000  # numbers


class Bench:
    """A request can only choose among these models and corpora. It never gives a path."""

    def __init__(self, models: Iterable[Model], corpora: Iterable[Corpus], folder: Path) -> None:
        self.named, self._named_corpora = list(models), list(corpora)
        self.models: dict[str, Model] = {}
        for model in [*self.named, offers.bundled_model(), *offers.DOWNLOADS]:
            self.models.setdefault(model.name, model)
        self.corpora = {corpus.name: corpus for corpus in [*self._named_corpora, offers.bundled_corpus()]}
        self.jobs, self.uploads = Jobs(), Uploads(folder)
        self.allowed: set[tuple[str, str]] = set()
        """The downloads that the user has agreed to: a model's name, and a file's."""
        self.shared: dict[str, tuple[Path, str]] = {}
        """The files that the page may fetch, each with the name to save it under."""
        self.has_context = all(importlib.util.find_spec(name) for name in ("torch", "transformers"))
        self._folder = folder

    def model(self, name: str) -> Model:
        if name not in self.models:
            raise WordkinError(f"The model {name!r:.200} is not on offer. Name it at the start: wordkin serve MODEL")
        return self.models[name]

    def corpus(self, name: str) -> Corpus:
        if name not in self.corpora:
            raise WordkinError(f"The corpus {name!r:.200} is not on offer. Name it at the start, with --corpus.")
        return self.corpora[name]

    def opening(self, model: Model) -> Job:
        """The job whose result is the model's table."""
        is_new = model.name == offers.BUNDLED and not Path(model.source).exists()
        title = "Training on Shakespeare" if is_new else f"Opening {model.label}"

        def open_table(report: Reporter) -> Table:
            table = offers.open_table(model, report)
            if len(table) * table.dim >= _LARGE_TABLE:
                warm_up = functools.partial(_warm_up, table)
                self.jobs.start(("search", model.name), "Getting ready to search faster", warm_up, 1, False)
            return table

        return self.jobs.start(("table", model.name), title, open_table, 128, False)

    def new_file(self, suffix: str) -> Path:
        """A place to write something, which is deleted when the server stops."""
        return self._folder / f"{secrets.token_hex(12)}{suffix}"

    def is_private(self, path: Path) -> bool:
        """Whether a file was dropped or is bundled, so that its folder means nothing to the user."""
        return path.is_relative_to(self._folder) or path.parent == data.FOLDER

    def share(self, path: Path, name: str) -> str:
        """The address from which the page can fetch a `new_file`. HTML is shown, without scripts; the rest is saved."""
        self.shared[path.name] = path, name
        return f"/files/{path.name}"

    def describe(self) -> dict[str, Any]:
        def about(model: Model) -> dict[str, Any]:
            return {name: getattr(model, name) for name in ("name", "label", "kind", "megabytes", "corpus")}

        return {
            "version": __version__,
            "models": [about(model) | {"named": model in self.named} for model in list(self.models.values())],
            "corpora": [
                {"name": corpus.name, "label": corpus.label, "named": corpus in self._named_corpora}
                for corpus in list(self.corpora.values())
            ],
            "hasContext": self.has_context,
            "uploadRoom": self.uploads.room,
            "jobs": [job.describe() for job in self.jobs.running()],
        }


def _warm_up(table: Table, report: Reporter) -> None:
    """After some queries a large table turns to compiled search, and indexes its words. None should wait for that."""
    time.sleep(0.6)  # the page's first answers go first
    from wordkin.simd.jit import announce_compiling

    with announce_compiling(report):
        for each in (table, *table.runs):
            report(Progress(""))
            each.warm_up()
    gc.freeze()  # a full collection over the compiler's objects would hold a query up for 0.1 s
