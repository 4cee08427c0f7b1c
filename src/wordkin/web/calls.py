"""What an endpoint is given: the way to models, corpora and slow work, for one request."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from wordkin.errors import WordkinError, note
from wordkin.progress import Reporter
from wordkin.table.table import Table
from wordkin.web import offers, recipes
from wordkin.web.bench import Bench
from wordkin.web.jobs import Job, Key
from wordkin.web.offers import Kind

Made = TypeVar("Made")

WEIGHTS, TOKENIZER = "model.safetensors", "tokenizer.json"
_PATIENCE = 0.1  # seconds: a job that is done by then costs the page no second request
_KINDS = {
    "table": "a table of word vectors",
    "transformer": "a transformer",
    "characters": "a character model",
    "tokenizer": "only a tokenizer",
}


class NotYetError(Exception):
    """Ends an endpoint early. The page waits for a job or asks the user, and then sends the same request again."""

    def __init__(self, **reply: Any) -> None:
        self.reply = reply


class Call:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.same_result: dict[str, list[str]] | None = None

    def job(
        self, key: Key, title: str, make: Callable[[Reporter], Made], *, keep: int = 8, queued: bool = True
    ) -> Made:
        """What `make` returns. It runs once for each `key`, while the page shows its progress and can cancel it.

        Until it is done the endpoint ends here, to be run again from the top: so do nothing slow before this, and
        fetch tables before `make`, not in it. `keep` results stay for each `key[0]`. Only a few jobs run at once;
        `queued=False` skips that queue, for keys of which there can only be a few, such as opening a model.
        """
        return cast(Made, self.wait_for(self.bench.jobs.start(key, title, make, keep, queued)))

    def table(self, name: str) -> Table:
        """An offered table, or a transformer's input rows."""
        self.source(name, "table", "transformer")
        return cast(Table, self.wait_for(self.bench.opening(self.bench.model(name))))

    def source(self, name: str, *kinds: Kind, file: str = WEIGHTS) -> str:
        """The path or hf: name of an offered model of one of these kinds. Asks first if `file` must be downloaded."""
        model = self.bench.model(name)
        if model.kind not in kinds:
            raise WordkinError(f"{model.label} is {_KINDS[model.kind]}, and this needs {_KINDS[kinds[0]]}.")
        if model.megabytes and (name, file) not in self.bench.allowed:
            if not offers.is_fetched(model, file):
                size = f"{model.megabytes} MB" if file == WEIGHTS else "its tokenizer only, under 2 MB"
                raise NotYetError(download={"model": name, "file": file, "label": model.label, "size": size})
            self.bench.allowed.add((name, file))
        return model.source

    def require_context(self) -> None:
        """Have the page say how to install torch and transformers, if they are missing."""
        if not self.bench.has_context:
            raise NotYetError(install='pip install "wordkin[context]"')

    def shown(self, name: str) -> str:
        """What a recipe calls this model."""
        model = self.bench.model(name)
        return model.shown_as or model.source

    def loading(self, name: str) -> str:
        """The line with which a recipe opens this model as `table`."""
        return "table = " + recipes.python("wordkin.load", self.shown(name))

    def recipe(self, python: list[str], commands: list[str]) -> None:
        """The lines, made with `recipes`, that give the same result. The page adds `import wordkin`."""
        self.same_result = {"python": python, "commands": commands}

    def wait_for(self, job: Job) -> Any:
        """The result of a job that was started elsewhere."""
        job.ended.wait(_PATIENCE)
        if job.state != "done":
            raise NotYetError(job=job.describe())
        job.collected = True
        for message in job.notes:
            note(message)
        return job.result
