"""Commands that read words in their sentences."""

import time
from pathlib import Path
from typing import Any

import wordkin
from wordkin.cli.opening import open_table
from wordkin.cli.options import (
    CORPORA,
    DEVICE,
    ENCODING,
    JSON,
    KEEP_CASE,
    NOT_NEGATIVE,
    READING_LINES,
    argument,
    command,
    flag,
    option,
    output,
    top,
)
from wordkin.cli.terminal import progress_display, say, show
from wordkin.errors import WordkinError
from wordkin.output import check_output
from wordkin.text.paths import find_sources

_TRANSFORMER = argument("model", "MODEL", "hf:NAME, a model's folder, or what charlm wrote.")
_ANY_MODEL = argument("model", "MODEL", "hf:NAME, a model's folder, or any table of word vectors.")
_STATIC = flag("--static", "Use only a transformer's input table, with no context.")
_RUNNING = (
    DEVICE,
    option(
        "--precision",
        "Of bulk work. auto is bfloat16 where the device has it.",
        metavar="auto|float32|bfloat16",
        default="auto",
    ),
    option("--threads", "For a transformer.", type=int, show_default="all cores"),
)
_DRAWING_USES = (
    option("--seed", "Another seed draws other occurrences.", type=NOT_NEGATIVE, default=1),
    *_RUNNING,
    *READING_LINES,
    KEEP_CASE,
)


@command(
    _TRANSFORMER,
    argument("word", "WORD", "A word or a phrase; or several forms, as in play,plays."),
    argument("corpora", "[CORPUS]...", "Not needed with two sentences."),
    option(
        "-s --sentence sentences",
        "List this use's nearest. Twice: also compare the two, layer by layer.",
        multiple=True,
    ),
    option("--layer", "0 is the embeddings, and -1 the last.", default=-1),
    option("--count", "How many senses to make.", type=int, show_default="chosen"),
    option("--uses", "Draw at most this many occurrences.", default=500),
    top(5, "How many nearest uses to list."),
    option("--table", "Take the static neighbours from this table.", metavar="MODEL"),
    *_DRAWING_USES,
    JSON,
)
def senses(model: str, word: str, corpora: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Group a word's uses into senses, or compare it in two sentences."""
    sources = find_sources(corpora) or None
    encoder = _encoder(model, **_running(options))
    with progress_display() as report:
        result = wordkin.senses(encoder, word, sources, progress=report, **options)
    show(result, as_json)


@command(
    _ANY_MODEL,
    argument("texts", "[TEXT]...", "The candidate, then the reference."),
    option("--pairs", "Score each pair in a TSV, CSV or JSONL file.", metavar="FILE"),
    option("--columns", "Its columns with the texts, by name or number.", metavar="A,B"),
    flag("--idf", "In its BERTScore, weigh tokens by their rarity."),
    option("--csv", "Write every pair's scores for a spreadsheet.", metavar="FILE"),
    option("--layer", "For all figures.", type=int, show_default="the last; for words, bert-score's choice"),
    _STATIC,
    *_RUNNING,
    ENCODING,
    JSON,
)
def compare(
    model: str, texts: tuple[str, ...], pairs: str | None, csv: str | None, static: bool, as_json: bool, **options: Any
) -> None:
    """Show how alike two texts are, and which words make them so."""
    if len(texts) != (2 if pairs is None else 0):
        raise WordkinError("Give two texts, each in quotation marks, or else a file with --pairs FILE.")
    if pairs is None and (options["columns"] or options["idf"]):
        raise WordkinError("--columns and --idf are for a file of pairs. Give one with --pairs FILE.")
    sources = find_sources([] if pairs is None else [pairs])
    if csv is not None:
        check_output(csv, [model, *sources])
    opened = _open(model, static, **_running(options))
    with progress_display() as report:
        result = (
            wordkin.compare(opened, *texts, layer=options["layer"])
            if pairs is None
            else wordkin.compare_pairs(opened, pairs, progress=report, **options)
        )
    if csv is not None:
        from wordkin.measure.reports.sheets import write_sheet

        names, rows = result.records()
        write_sheet(csv, (dict(zip(names, row, strict=True)) for row in rows))
    show(result, as_json)


@command(
    _ANY_MODEL,
    CORPORA,
    argument("query", "QUERY", "In quotation marks."),
    top(10, "How many passages to list."),
    _STATIC,
    *_RUNNING,
    *READING_LINES,
    JSON,
)
def search(model: str, corpora: tuple[str, ...], query: str, static: bool, as_json: bool, **options: Any) -> None:
    """Find passages by meaning. The corpus is embedded once, and again only where it changes."""
    find_sources(corpora)  # a wrong name should not wait for the model
    opened, paths = _open(model, static, **_running(options)), [Path(name) for name in corpora]
    with progress_display() as report:
        result = wordkin.search(opened, paths, query, progress=report, **options)
    show(result, as_json)


@command(
    _TRANSFORMER,
    CORPORA,
    output("TABLE", "With several layers, NAME.layer3.wordkin and so on."),
    option("--layer", "0 is the embeddings.", metavar="N|N,N|all", show_default="a quarter up"),
    option("--contexts", "Average at most this many occurrences of a word.", default=50),
    option("--min-count", "Leave out words seen fewer times.", default=5),
    option("--words", "Keep only the N most frequent words.", type=int, metavar="N"),
    *_DRAWING_USES,
    JSON,
)
def distill(
    model: str, corpora: tuple[str, ...], output: str, layer: str | None, as_json: bool, **options: Any
) -> None:
    """Average each word's vectors over its contexts, into a table that every other command takes."""
    from wordkin.context.distilling import table_baseline, usual_layer
    from wordkin.table.formats.naming import kind_to_write

    started, sources, path = time.perf_counter(), find_sources(corpora), Path(output)
    check_output(output)
    kind_to_write(path, None)
    encoder = _encoder(model, **_running(options))
    layers = [usual_layer(encoder)] if layer is None else encoder.layer_numbers(_layers(layer))
    names = {n: path if len(layers) == 1 else path.with_stem(f"{path.stem}.layer{n}") for n in layers}
    for name in names.values():
        check_output(name, [model, *(source for source in sources if source.named or source.kind != ".wordkin")])
    with progress_display() as report:
        tables = wordkin.distill_layers(encoder, sources, layers, progress=report, **options)
    for number, name in names.items():
        tables[number].save(name)
    show(tables[layers[0]].info(), as_json)
    for number, name in names.items():
        say(
            f"Wrote {name}: layer {number}, where two words have a mean cosine of {table_baseline(tables[number]):.3f}."
        )
    say(f"That took {time.perf_counter() - started:.1f} s.")


def _running(options: dict[str, Any]) -> dict[str, Any]:
    """Remove the options that are about the model from those about the job."""
    return {each.name: options.pop(each.name) for each in _RUNNING}


def _open(model: str, static: bool, **running: Any) -> Any:
    from wordkin.context.encoding.loading import is_encoder

    return open_table(model) if static or not is_encoder(model) else _encoder(model, **running)


def _encoder(model: str, device: str, precision: str, threads: int | None) -> "wordkin.Encoder":
    from wordkin.context.encoding.threads import limit_threads

    encoder = wordkin.load_encoder(model, device=device, precision=precision)
    limit_threads(threads)
    return encoder


def _layers(given: str) -> list[int] | None:
    try:
        return None if given == "all" else [int(number) for number in given.split(",")]
    except ValueError:
        raise WordkinError(f"--layer is a number, several with commas between them, or all; not {given!r}.") from None
