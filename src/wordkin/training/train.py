"""From text to a table, in one call."""

import functools
from typing import TYPE_CHECKING, Any

from wordkin.errors import WordkinError, note
from wordkin.machine import bytes_in, usable_threads
from wordkin.output import PathLike, expanded
from wordkin.progress import Reporter, silent
from wordkin.simd.jit import announce_compiling
from wordkin.table.files import load
from wordkin.table.table import Table
from wordkin.text.kept import Kept
from wordkin.text.reading import Text, files_of
from wordkin.training.cluster.jobs import train_jobs_on
from wordkin.training.cluster.session import connect
from wordkin.training.continuing import Earlier
from wordkin.training.destination import Destination
from wordkin.training.fitting import train_corpus
from wordkin.training.gpu.device import check_device
from wordkin.training.material import Material, choose_tokenizer
from wordkin.training.options import sort_options
from wordkin.training.preparing import Preparer
from wordkin.training.replicas import check_runs, replica_jobs, with_replicas
from wordkin.training.settings import SHARDED_METHODS, choose_settings

if TYPE_CHECKING:
    from wordkin.bpe import Tokenizer


def train(
    text: Text,
    *,
    output: PathLike | None = None,
    runs: int = 0,
    document: str = "auto",
    resume: bool = False,
    checkpoint_every: float | None = None,
    from_model: Table | PathLike | None = None,
    holdout: Text | None = None,
    tokenizer: "Tokenizer | PathLike | None" = None,
    memory: float | str | None = None,
    cluster: str | None = None,
    threads: int | None = None,
    progress: Reporter = silent,
    **options: Any,
) -> Table:
    """Train word vectors. The same text and options give the same bits, on any `threads`, `memory` or `cluster`.

    `text` is a file, folder or glob, a list of them, or an iterable of strings or of token lists. The keywords
    are the command's options; `options` takes `preset` and the fields of `Settings` and of `Reading`.
    With `output`, the table is saved there, and a long run keeps a checkpoint beside it. `runs` also trains so many
    replicas, on documents drawn with replacement, and the table's answers then have error bars. `shards` divides
    the corpus, so that the machines of a Ray `cluster` can train one model together. `device="cuda"` trains on a GPU.
    """
    reading, given = sort_options(options, train)
    sources = files_of(text)
    if kept := Kept.among(sources):
        reading = kept.reading(reading)
    most_threads, threads, budget = threads, usable_threads(threads), None if memory is None else bytes_in(memory)
    check_runs(runs, document, from_model is not None)
    destination = Destination(output, runs, resume, checkpoint_every)
    destination.check(sources + files_of(holdout), tokenizer)
    if earlier := _earlier(from_model, destination):
        reading, given = earlier.reading(reading), earlier.settings(given)
    settings = choose_settings(**given)
    if memory is not None and settings.method != "glove":
        raise WordkinError("--memory only applies to --method glove; the others need just their table. Leave it out.")
    check_device(settings.device, cluster)
    phrases = earlier.contents.phrases if earlier else None
    preparer = Preparer(reading, settings, threads, progress, choose_tokenizer(tokenizer, earlier), phrases)

    with announce_compiling(progress), connect(cluster, most_threads) as machines:
        preparer.spread = machines.map if machines else None
        material = Material.read(preparer, text, holdout, earlier, document if runs else None)
        corpus, keeper = material.corpus, functools.partial(destination.keeper, material)
        could_shard = settings.shards == 1 and settings.method in SHARDED_METHODS
        if machines and could_shard and (count := len(machines.machines())) > 1:
            note(f"The model itself trains on this machine. To use all {count} for it, add --shards {count}.")
        destination.foresee(len(corpus.words), settings.dim)
        trained = train_corpus(
            corpus, settings, threads, progress,
            memory=budget, holdout=material.holdout, earlier=earlier, keeper=keeper(0), cluster=machines,
        )  # fmt: skip
        contents = material.completed(trained.contents)
        if documents := material.documents:
            jobs = replica_jobs(contents, documents, runs, keeper)
            tables = train_jobs_on(machines, corpus, documents, jobs, threads, progress, budget)
            contents = with_replicas(contents, documents, document, tables)

    table = Table.from_contents(contents)
    destination.write(table)
    return table


def _earlier(model: Table | PathLike | None, destination: Destination) -> Earlier | None:
    """A model may be trained further in place, unless that would lose its runs."""
    if model is None:
        return None
    if isinstance(model, Table):
        return Earlier.of(model.contents)
    if not destination.replaces(model):
        return Earlier.of(load(model).contents)
    from wordkin.table.formats import reading

    contents = reading.read(expanded(model), None, None)  # into memory: Windows does not replace a mapped file
    if contents.runs:
        raise WordkinError(f"Training {model} further in place would lose its runs. Choose another output name.")
    return Earlier.of(contents)
