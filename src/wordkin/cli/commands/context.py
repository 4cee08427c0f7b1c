"""Commands that read words in their sentences."""

import time
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

import wordkin
from wordkin.cli.options import AsJson, Corpora, Device, Encoding, Field, KeepCase, Unit
from wordkin.cli.terminal import progress_display, say, show
from wordkin.errors import WordkinError
from wordkin.output import check_output
from wordkin.text.paths import find_sources

app = Typer()

Transformer = Annotated[str, Argument(metavar="MODEL", help="hf:NAME, a model's folder, or what charlm wrote.")]
AnyModel = Annotated[str, Argument(metavar="MODEL", help="hf:NAME, a model's folder, or any table of word vectors.")]
Precision = Annotated[
    str,
    Option(metavar="auto|float32|bfloat16", help="Of bulk work. auto is bfloat16 where the device has it."),
]
Threads = Annotated[int | None, Option(help="For a transformer.", show_default="all cores")]
Static = Annotated[bool, Option("--static", help="Use only a transformer's input table, with no context.")]
Seed = Annotated[int, Option(min=0, help="Another seed draws other occurrences.")]


@app.command()
def senses(
    model: Transformer,
    word: Annotated[str, Argument(metavar="WORD", help="A word or a phrase; or several forms, as in play,plays.")],
    corpora: Annotated[list[str] | None, Argument(metavar="[CORPUS]...", help="Not needed with two sentences.")] = None,
    sentence: Annotated[
        list[str] | None,
        Option("-s", "--sentence", help="List this use's nearest. Twice: also compare the two, layer by layer."),
    ] = None,
    layer: Annotated[int, Option(help="0 is the embeddings, and -1 the last.")] = -1,
    count: Annotated[int | None, Option(help="How many senses to make.", show_default="chosen")] = None,
    uses: Annotated[int, Option(help="Draw at most this many occurrences.")] = 500,
    k: Annotated[int, Option("-k", "--top", min=1, help="How many nearest uses to list.")] = 5,
    table: Annotated[str | None, Option(metavar="MODEL", help="Take the static neighbours from this table.")] = None,
    seed: Seed = 1,
    device: Device = "cpu",
    precision: Precision = "auto",
    threads: Threads = None,
    field: Field = None,
    encoding: Encoding = "utf-8",
    unit: Unit = "auto",
    keep_case: KeepCase = False,
    as_json: AsJson = False,
) -> None:
    """Group a word's uses into senses, or compare it in two sentences."""
    options = _without(locals(), "model", "word", "corpora", "sentence", "device", "precision", "threads", "as_json")
    sources = find_sources(corpora or []) or None
    encoder = _encoder(model, device, precision, threads)
    with progress_display() as report:
        result = wordkin.senses(encoder, word, sources, sentences=sentence or (), progress=report, **options)
    show(result, as_json)


@app.command()
def compare(
    model: AnyModel,
    texts: Annotated[
        list[str] | None, Argument(metavar="[TEXT TEXT]", help="The candidate, then the reference.")
    ] = None,
    pairs: Annotated[str | None, Option(metavar="FILE", help="Score each pair in a TSV, CSV or JSONL file.")] = None,
    columns: Annotated[str | None, Option(metavar="A,B", help="Its columns with the texts, by name or number.")] = None,
    idf: Annotated[bool, Option("--idf", help="In its BERTScore, weigh tokens by their rarity.")] = False,
    csv: Annotated[str | None, Option(metavar="FILE", help="Write every pair's scores for a spreadsheet.")] = None,
    layer: Annotated[
        int | None, Option(help="For all figures.", show_default="the last; for words, bert-score's choice")
    ] = None,
    static: Static = False,
    device: Device = "cpu",
    precision: Precision = "auto",
    threads: Threads = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Show how alike two texts are, and which words make them so."""
    if len(texts or ()) != (2 if pairs is None else 0):
        raise WordkinError("Give two texts, each in quotation marks, or else a file with --pairs FILE.")
    if pairs is None and (columns or idf):
        raise WordkinError("--columns and --idf are for a file of pairs. Give one with --pairs FILE.")
    sources = find_sources([] if pairs is None else [pairs])
    if csv is not None:
        check_output(csv, [model, *sources])
    opened = _open(model, static, device, precision, threads)
    with progress_display() as report:
        result = (
            wordkin.compare(opened, *texts or (), layer=layer)
            if pairs is None
            else wordkin.compare_pairs(
                opened, pairs, layer=layer, idf=idf, columns=columns, encoding=encoding, progress=report
            )
        )
    if csv is not None:
        from wordkin.measure.reports.sheets import write_sheet

        names, rows = result.records()
        write_sheet(csv, (dict(zip(names, row, strict=True)) for row in rows))
    show(result, as_json)


@app.command()
def search(
    model: AnyModel,
    corpora: Corpora,
    query: Annotated[str, Argument(metavar="QUERY", help="In quotation marks.")],
    k: Annotated[int, Option("-k", "--top", min=1, help="How many passages to list.")] = 10,
    static: Static = False,
    device: Device = "cpu",
    precision: Precision = "auto",
    threads: Threads = None,
    field: Field = None,
    encoding: Encoding = "utf-8",
    unit: Unit = "auto",
    as_json: AsJson = False,
) -> None:
    """Find passages by meaning. The corpus is embedded once, and again only where it changes."""
    find_sources(corpora)  # a wrong name should not wait for the model
    opened, paths = _open(model, static, device, precision, threads), [Path(name) for name in corpora]
    with progress_display() as report:
        result = wordkin.search(opened, paths, query, k, field=field, encoding=encoding, unit=unit, progress=report)
    show(result, as_json)


@app.command()
def distill(
    model: Transformer,
    corpora: Corpora,
    output: Annotated[
        str, Option("-o", "--output", metavar="TABLE", help="With several layers, NAME.layer3.wordkin and so on.")
    ],
    layer: Annotated[
        str | None, Option(metavar="N|N,N|all", help="0 is the embeddings.", show_default="a quarter up")
    ] = None,
    contexts: Annotated[int, Option(help="Average at most this many occurrences of a word.")] = 50,
    min_count: Annotated[int, Option(help="Leave out words seen fewer times.")] = 5,
    words: Annotated[int | None, Option(metavar="N", help="Keep only the N most frequent words.")] = None,
    seed: Seed = 1,
    device: Device = "cpu",
    precision: Precision = "auto",
    threads: Threads = None,
    field: Field = None,
    encoding: Encoding = "utf-8",
    unit: Unit = "auto",
    keep_case: KeepCase = False,
    as_json: AsJson = False,
) -> None:
    """Average each word's vectors over its contexts, into a table that every other command takes."""
    options = _without(locals(), "model", "corpora", "output", "layer", "device", "precision", "threads", "as_json")
    from wordkin.context.distilling import table_baseline, usual_layer
    from wordkin.table.formats.naming import kind_to_write

    started, sources, path = time.perf_counter(), find_sources(corpora), Path(output)
    check_output(output)
    kind_to_write(path, None)
    encoder = _encoder(model, device, precision, threads)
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


def _without(arguments: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if name not in names}


def _open(model: str, static: bool, device: str, precision: str, threads: int | None) -> Any:
    from wordkin.context.encoding.loading import is_encoder

    return wordkin.load(model) if static or not is_encoder(model) else _encoder(model, device, precision, threads)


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
