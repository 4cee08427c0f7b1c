"""From text to a table, in one call."""

import dataclasses
import json
import numbers
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import xxhash

from wordkin.errors import WordkinError, listed, note
from wordkin.machine import bytes_in, require_disk, usable_threads
from wordkin.output import PathLike, check_output, expanded, is_read
from wordkin.progress import Reporter, silent
from wordkin.simd.jit import announce_compiling
from wordkin.table.contents import Contents
from wordkin.table.files import load
from wordkin.table.formats.naming import NATIVE, kind_to_write, packing_of
from wordkin.table.origin import Growth
from wordkin.table.table import Table
from wordkin.text.corpus import Corpus, select
from wordkin.text.documents import outline_for
from wordkin.text.kept import Kept
from wordkin.text.paths import Source
from wordkin.text.reading import Reading, Text, files_of
from wordkin.training.checkpoint import Saving
from wordkin.training.cluster.jobs import train_jobs_on
from wordkin.training.cluster.session import connect
from wordkin.training.continuing import Earlier
from wordkin.training.fitting import train_corpus
from wordkin.training.preparing import Preparer
from wordkin.training.replicas import check_runs, documents_to_draw, replica_jobs, with_replicas
from wordkin.training.settings import Settings, choose_settings

if TYPE_CHECKING:
    from wordkin.bpe import Tokenizer

MOST_SHARDS = 256
_ON_ONE_MACHINE = ("glove", "blend")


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
    shards: int = 1,
    threads: int | None = None,
    progress: Reporter = silent,
    **options: Any,
) -> Table:
    """Train word vectors. The same text and options give the same bits, on any `threads`, `memory` or `cluster`.

    `text` is a file, folder or glob, a list of them, or an iterable of strings or of token lists. The keywords
    are the command's options; `options` takes `preset` and the fields of `Settings` and of `Reading`.
    With `output`, the table is saved there, and a long run keeps a checkpoint beside it. `runs` also trains so many
    replicas, on documents drawn with replacement, and the table's answers then have error bars. `shards` divides
    the corpus, so that the machines of a Ray `cluster` can train one model together.
    """
    reading, given = sort_options(options)
    sources = files_of(text)
    if kept := Kept.among(sources):
        reading = kept.reading(reading)
    most_threads, threads, budget = threads, usable_threads(threads), None if memory is None else bytes_in(memory)
    _check_saving(output, resume, checkpoint_every)
    check_runs(runs, document, from_model is not None)
    if output is not None:
        _check_output(output, sources + files_of(holdout), tokenizer, runs)
    earlier = None
    if from_model is not None:
        earlier = _earlier(from_model, output)
        reading, given = earlier.reading(reading), earlier.settings(given)
    settings = choose_settings(**given)
    if memory is not None and settings.method != "glove":
        raise WordkinError("--memory only applies to --method glove; the others need just their table. Leave it out.")
    _check_shards(shards, settings)
    phrases = earlier.contents.phrases if earlier else None
    preparer = Preparer(reading, settings, threads, progress, _tokenizer(tokenizer, earlier), phrases)

    with announce_compiling(progress), connect(cluster, most_threads) as machines:
        preparer.spread = machines.map if machines else None
        outline = outline_for(document, reading) if runs else None
        corpus, growth = preparer.read(text, 1 if earlier else settings.min_count, outline), None
        if earlier:
            words, growth = earlier.choose_words(corpus, settings.min_count)
            corpus = select(corpus, words)
        documents = documents_to_draw(corpus, document) if runs else None
        unseen = None if holdout is None else preparer.read_with_words(holdout, corpus.words)
        sharding = {"shards": int(shards)} if shards > 1 else {}
        could_shard = not sharding and settings.method not in _ON_ONE_MACHINE
        if machines and could_shard and (count := len(machines.machines())) > 1:
            note(f"The model itself trains on this machine. To use all {count} for it, add --shards {count}.")
        if output is not None:
            _foresee_output(output, corpus, settings, runs)
        saving = Saving(output, _inputs(preparer, corpus, unseen, earlier) | sharding, checkpoint_every, documents)
        if resume and not saving.has_checkpoint(runs):
            note("There is no checkpoint to resume from, so training starts at the beginning.")
        contents = train_corpus(
            corpus, settings, threads, progress, memory=budget, holdout=unseen, earlier=earlier,
            keeper=saving.keeper(0), shards=shards, cluster=machines,
        ).contents  # fmt: skip
        contents = _completed(contents, corpus, preparer, earlier, growth)
        if documents:
            jobs = replica_jobs(contents, documents, runs, saving.keeper)
            tables = train_jobs_on(machines, corpus, documents, jobs, threads, progress, budget)
            contents = with_replicas(contents, documents, document, tables)

    if sharding and (origin := contents.origin):
        origin = dataclasses.replace(origin, settings={**origin.settings, **sharding})
        contents = dataclasses.replace(contents, origin=origin)
    table = Table.from_contents(contents)
    if output is not None:
        table.save(output)
        saving.clear(runs)
    return table


def _completed(
    contents: Contents, corpus: Corpus, preparer: Preparer, earlier: Earlier | None, growth: Growth | None
) -> Contents:
    """The trained rows, with all that a query needs besides."""
    origin = contents.origin and dataclasses.replace(contents.origin, growth=growth)
    contents = dataclasses.replace(contents, origin=origin, phrases=preparer.phrases)
    if earlier:
        return earlier.extended_by(contents, corpus.counts)
    if preparer.tokenizer:
        from wordkin.bpe.corpus import with_every_token

        return with_every_token(contents, corpus.counts, preparer.tokenizer, preparer.rare_tokens)
    return contents


def sort_options(options: dict[str, Any]) -> tuple[Reading, dict[str, Any]]:
    """Those about reading, and those for `choose_settings`."""
    for_reading, for_training = ([field.name for field in dataclasses.fields(kind)] for kind in (Reading, Settings))
    if unknown := sorted(set(options) - {*for_reading, *for_training, "preset"}):
        known = ", ".join([*for_training, "preset", *for_reading, *(train.__kwdefaults__ or ())][:-1])
        raise WordkinError(f"There is no option called {listed(unknown)}. The options are {known}.")
    reading = Reading(**{name: options[name] for name in for_reading if name in options})
    return reading, {name: value for name, value in options.items() if name not in for_reading}


def _check_output(output: PathLike, texts: list[Source], tokenizer: "Tokenizer | PathLike | None", runs: int) -> None:
    """A model that was only found in a corpus's folder is an earlier output, and may be replaced."""
    inputs: list[PathLike] = [source for source in texts if source.named or source.kind != ".wordkin"]
    check_output(output, [*inputs, tokenizer] if isinstance(tokenizer, str | os.PathLike) else inputs)
    if kind_to_write(Path(output), None) != NATIVE and runs:
        raise WordkinError(f"{output} has no place for --runs. Write a .wordkin file, and then use wordkin convert.")


def _earlier(model: Table | PathLike, output: PathLike | None) -> Earlier:
    """A model may be trained further in place, unless that would lose its runs."""
    if isinstance(model, Table):
        return Earlier.of(model.contents)
    contents = load(model).contents
    if contents.runs and output is not None and is_read(expanded(output), expanded(model)):
        raise WordkinError(f"Training {model} further in place would lose its runs. Choose another output name.")
    return Earlier.of(contents)


def _foresee_output(output: PathLike, corpus: Corpus, settings: Settings, runs: int) -> None:
    """A .wordkin file has the contexts and replicas too, which lack some words. Compressed sizes are not known."""
    path = expanded(output).resolve()
    tables = 2 + runs / 2 if kind_to_write(path, None) == NATIVE else 0 if packing_of(path) else 1
    remedy = "Free some space, write it elsewhere, or raise --min-count."
    require_disk(4 * tables * len(corpus.words) * settings.dim, path.parent, "The model", remedy)


def _check_shards(shards: object, settings: Settings) -> None:
    if not (isinstance(shards, numbers.Integral) and 1 <= int(shards) <= MOST_SHARDS):
        raise WordkinError(f"--shards must be a whole number from 1 to {MOST_SHARDS}, not {shards!r}.")
    if shards != 1 and settings.method in _ON_ONE_MACHINE:
        raise WordkinError(
            f"--shards has no effect with --method {settings.method}, which trains on one machine. Leave it out."
        )


def _check_saving(output: PathLike | None, resume: bool, checkpoint_every: float | None) -> None:
    if output is None and (resume or checkpoint_every is not None):
        raise WordkinError("A checkpoint is kept beside the output. Pass output=PATH too.")
    if checkpoint_every is not None and not checkpoint_every >= 0:
        raise WordkinError(f"--checkpoint-every is a number of seconds, not {checkpoint_every!r}.")


def _tokenizer(given: "Tokenizer | PathLike | None", earlier: Earlier | None) -> "Tokenizer | None":
    if earlier and given is not None:
        raise WordkinError("With --from, text is split as before. Leave out --tokenizer.")
    if earlier and earlier.contents.tokenizer:
        from wordkin.bpe.files import from_document

        return from_document(json.loads(earlier.contents.tokenizer))
    if isinstance(given, str | os.PathLike):
        from wordkin import bpe

        return bpe.load(given)
    return given


def _inputs(preparer: Preparer, corpus: Corpus, holdout: Corpus | None, earlier: Earlier | None) -> dict[str, Any]:
    """What the result depends on besides the settings, under the names that a refusal to resume uses."""
    return {
        "training text": corpus.account.digest,
        "holdout text": holdout and holdout.account.digest,
        "--from model": earlier and earlier.digest,
        "--tokenizer file": preparer.tokenizer and xxhash.xxh3_64_hexdigest(preparer.tokenizer.to_json().encode()),
    }
