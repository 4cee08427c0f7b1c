"""Commands for byte-pair encoding."""

import itertools
import os
import sys
import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer, style

import wordkin
from wordkin.cli.options import AsJson, Corpora, Encoding, Field, Threads
from wordkin.cli.terminal import progress_display, say, show
from wordkin.errors import WordkinError, counted, listed, note
from wordkin.output import check_output
from wordkin.results import printable
from wordkin.text.paths import Source, find_sources

if TYPE_CHECKING:
    from wordkin.bpe import Batch, Tokenizer

app, bpe = Typer(), Typer(no_args_is_help=True, help="Learn subword tokens, watch the merges, encode and decode.")
app.add_typer(bpe, name="bpe")

_PATTERNS = "default|gpt2|cl100k"
_SHOWN_STEPS = 20
_COLOURS = (153, 222, 157, 218, 183)  # pale enough for black text

Name = Annotated[
    str, Argument(metavar="TOKENIZER", help="A tokenizer.json, a .tiktoken file, a model's folder or hf:NAME.")
]
Output = Annotated[str, Option("-o", "--output", metavar="FILE", help="The tokenizer.json or .tiktoken file to write.")]
Pattern = Annotated[str | None, Option(metavar=_PATTERNS, help="How text is split, for a .tiktoken file.")]
AllowSpecial = Annotated[bool, Option("--allow-special", help="Take a special token's text as that token.")]


@bpe.command()
def train(
    corpora: Corpora,
    output: Output,
    vocab_size: Annotated[int, Option(help="Tokens in all: alphabet, merges and special tokens.")] = 32_000,
    level: Annotated[str, Option(metavar="byte|character", help="What the first tokens are.")] = "byte",
    pattern: Annotated[str, Option(metavar=_PATTERNS, help="How text is split into words.")] = "default",
    special: Annotated[
        list[str] | None, Option(metavar="TOKEN", help="A special token, such as '<|endoftext|>'. May be repeated.")
    ] = None,
    allow_special: AllowSpecial = False,
    min_count: Annotated[int, Option(help="Stop when no pair occurs this often.")] = 1,
    field: Field = None,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Learn a tokenizer from text."""
    options = {
        name: value for name, value in locals().items() if name not in ("corpora", "output", "special", "as_json")
    }
    started, sources = time.perf_counter(), find_sources(corpora)
    check_output(output, [source.path for source in sources])
    if level != "byte" and wordkin.bpe.tiktoken_file.is_named(output):
        raise WordkinError(wordkin.bpe.tiktoken_file.CANNOT_HOLD)
    with progress_display() as report:
        tokenizer = wordkin.bpe.train(sources, special_tokens=special or (), progress=report, **options)
    _save(tokenizer, output)
    show(tokenizer.history(0), as_json)
    say(f"Wrote {output} in {time.perf_counter() - started:.1f} s.")


@bpe.command("show")
def show_merges(
    name: Name,
    text: Annotated[list[str] | None, Argument(metavar="[TEXT]")] = None,
    merges: Annotated[
        int | None,
        Option("-n", "--merges", metavar="N", help="Stop after N merges.", show_default="all for a text, or else 20"),
    ] = None,
    pattern: Pattern = None,
    allow_special: AllowSpecial = False,
    as_json: AsJson = False,
) -> None:
    """List the merges, or show a text's pieces as the merges build them."""
    tokenizer = wordkin.bpe.load(name, pattern=pattern)
    if not text:
        return show(tokenizer.history(_SHOWN_STEPS if merges is None and not as_json else merges), as_json)
    splitting = tokenizer.show(" ".join(text), merges, allow_special=allow_special)
    if as_json or not _in_colour():
        return show(splitting, as_json)
    coloured = (
        style(printable(piece), fg="black", bg=colour)
        for piece, colour in zip(splitting.pieces, itertools.cycle(_COLOURS))
    )
    sys.stdout.write(f"{str(splitting).rpartition(chr(10))[0]}\n{''.join(coloured)}\n")


@bpe.command()
def encode(
    name: Name,
    inputs: Annotated[
        list[str] | None, Argument(metavar="[TEXT | FILE...]", help="With neither, standard input is read.")
    ] = None,
    literal: Annotated[bool, Option("--text", help="Take TEXT as text, even if it is a file's name.")] = False,
    offsets: Annotated[bool, Option("--offsets", help="List each token with its place in the text.")] = False,
    lines: Annotated[bool, Option("--lines", help="Encode each line by itself, with its line end.")] = False,
    output: Annotated[
        str | None, Option("-o", "--output", metavar="FILE.npy", help="Write all the IDs as one NumPy array.")
    ] = None,
    pattern: Pattern = None,
    allow_special: AllowSpecial = False,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Turn text into token IDs: one line of them for each text or file."""
    from wordkin.bpe import id_files, text_files

    tokenizer = wordkin.bpe.load(name, pattern=pattern)
    sources = None if literal else _sources(inputs)
    if sources and inputs and inputs != ["-"] and output is None:
        note(f"Reading {listed(sources)}. To encode a file's name itself, pass --text.")
    texts = [[" ".join(inputs or ())]] if sources is None else text_files.read_exactly(sources, encoding)
    if output is not None:
        if offsets or as_json or not output.lower().endswith(".npy"):
            raise WordkinError("-o writes only IDs, to a name that ends in .npy. For text or JSON, use > FILE.")
        check_output(output, [name, *(sources or ())])
    if offsets or as_json:
        for blocks in texts:
            for text in text_files.lines_with_ends(blocks) if lines else ["".join(blocks)]:
                show(tokenizer.tokens(text, allow_special=allow_special), as_json)
        return
    encoded = (text_files.encode_text(tokenizer, blocks, lines, allow_special, threads) for blocks in texts)
    if output is not None:
        count = id_files.write_npy(itertools.chain.from_iterable(encoded), output)
        return say(f"Wrote {counted(count, 'ID')} to {output}.")
    for batches in encoded:
        sys.stdout.writelines(_id_lines(batches, lines))
    sys.stdout.flush()


@bpe.command()
def decode(
    name: Name,
    inputs: Annotated[
        list[str] | None, Argument(metavar="[ID... | FILE...]", help="With neither, standard input is read.")
    ] = None,
    pattern: Pattern = None,
    as_json: AsJson = False,
) -> None:
    """Turn token IDs back into text, byte for byte."""
    from wordkin.bpe import answers, id_files

    tokenizer = wordkin.bpe.load(name, pattern=pattern)
    if inputs and (all(map(str.isdigit, inputs)) or _sources(inputs) is None):
        blocks = id_files.parse_ids([" ".join(inputs)], "The command")
    else:
        blocks = itertools.chain.from_iterable(map(id_files.read_ids, _sources(inputs) or ()))
    if as_json:
        return show(answers.Decoded(tokenizer.decode(itertools.chain.from_iterable(blocks))), as_json)
    if sys.stdout.isatty():
        text = b"".join(tokenizer.decode_stream(blocks)).decode(errors="surrogateescape")
        sys.stdout.writelines(printable(line) + "\n" for line in text.replace("\r\n", "\n").expandtabs().split("\n"))
    else:
        sys.stdout.buffer.writelines(tokenizer.decode_stream(blocks))
    sys.stdout.flush()


@bpe.command()
def convert(name: Name, output: Annotated[str, Argument(metavar="OUT")], pattern: Pattern = None) -> None:
    """Write a tokenizer as a tokenizer.json, or as a .tiktoken file if OUT is named so."""
    check_output(output, [name])
    _save(wordkin.bpe.load(name, pattern=pattern), output)
    say(f"Wrote {output}.")


def _in_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def _save(tokenizer: "Tokenizer", output: str) -> None:
    tokenizer.save(output)
    if wordkin.bpe.tiktoken_file.is_named(output):
        specials = dict(tokenizer.special_tokens)
        note(f'{output} holds only the ranks. Give tiktoken pat_str=r"{tokenizer.regex}", special_tokens={specials}.')


def _sources(inputs: list[str] | None) -> list[Source] | None:
    """The files that the arguments name, or None if they are text."""
    from wordkin.text.reading import is_path

    if not inputs and sys.stdin.isatty():
        say("Reading standard input. End it with Ctrl-D, or Ctrl-Z on Windows.")
    names = inputs or ["-"]
    are_files = all(name == "-" or (name.strip("./\\") and is_path(name)) for name in names)
    return find_sources(names) if are_files else None


def _id_lines(batches: Iterable["Batch"], lines: bool) -> Iterator[str]:
    from wordkin.bpe.id_files import format_ids

    gap = ""
    for ids in itertools.chain.from_iterable(batches):
        if lines:
            yield format_ids(ids) + "\n"
        elif ids:
            yield gap + format_ids(ids)
            gap = " "
    yield "" if lines else "\n"
