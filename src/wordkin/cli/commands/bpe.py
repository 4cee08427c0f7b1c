"""Commands for byte-pair encoding."""

import itertools
import os
import sys
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

import wordkin
from wordkin.cli.options import CORPORA, ENCODING, JSON, READING_TEXT, THREADS, argument, command, flag, option, output
from wordkin.cli.terminal import progress_display, say, show
from wordkin.errors import WordkinError, counted, listed, note
from wordkin.output import check_output
from wordkin.results import printable
from wordkin.text.paths import Source, find_sources

if TYPE_CHECKING:
    from wordkin.bpe import Tokenizer

_PATTERNS = "default|gpt2|cl100k"
_SHOWN_STEPS = 20
_COLOURS = (153, 222, 157, 218, 183)  # pale enough for black text

_NAME = argument("name", "TOKENIZER", "A tokenizer.json, a .tiktoken file, a model's folder or hf:NAME.")
_PATTERN = option("--pattern", "How text is split, for a .tiktoken file.", metavar=_PATTERNS)
_ALLOW_SPECIAL = flag("--allow-special", "Take a special token's text as that token.")


@command(
    CORPORA,
    output("FILE", "The tokenizer.json or .tiktoken file to write."),
    option("--vocab-size", "Tokens in all: alphabet, merges and special tokens.", default=32_000),
    option("--level", "What the first tokens are.", metavar="byte|character", default="byte"),
    option("--pattern", "How text is split into words.", metavar=_PATTERNS, default="default"),
    option(
        "--special special_tokens",
        "A special token, such as '<|endoftext|>'. May be repeated.",
        metavar="TOKEN",
        multiple=True,
    ),
    _ALLOW_SPECIAL,
    option("--min-count", "Stop when no pair occurs this often.", default=1),
    *READING_TEXT,
    THREADS,
    JSON,
)
def train(corpora: tuple[str, ...], output: str, as_json: bool, **options: Any) -> None:
    """Learn a tokenizer from text."""
    started, sources = time.perf_counter(), find_sources(corpora)
    check_output(output, [source.path for source in sources])
    if options["level"] != "byte" and wordkin.bpe.tiktoken_file.is_named(output):
        raise WordkinError(wordkin.bpe.tiktoken_file.CANNOT_HOLD)
    with progress_display() as report:
        tokenizer = wordkin.bpe.train(sources, progress=report, **options)
    _save(tokenizer, output)
    show(tokenizer.history(0), as_json)
    say(f"Wrote {output} in {time.perf_counter() - started:.1f} s.")


@command(
    _NAME,
    argument("text", "[TEXT]..."),
    option("-n --merges", "Stop after N merges.", type=int, metavar="N", show_default="all for a text, or else 20"),
    _PATTERN,
    _ALLOW_SPECIAL,
    JSON,
    name="show",
)
def show_merges(
    name: str, text: tuple[str, ...], merges: int | None, pattern: str | None, allow_special: bool, as_json: bool
) -> None:
    """List the merges, or show a text's pieces as the merges build them."""
    tokenizer = wordkin.bpe.load(name, pattern=pattern)
    if not text:
        return show(tokenizer.history(_SHOWN_STEPS if merges is None and not as_json else merges), as_json)
    splitting = tokenizer.show(" ".join(text), merges, allow_special=allow_special)
    if as_json or not _in_colour():
        return show(splitting, as_json)
    coloured = (
        click.style(printable(piece), fg="black", bg=colour)
        for piece, colour in zip(splitting.pieces, itertools.cycle(_COLOURS))
    )
    sys.stdout.write(f"{str(splitting).rpartition(chr(10))[0]}\n{''.join(coloured)}\n")


@command(
    _NAME,
    argument("inputs", "[TEXT | FILE...]", "With neither, standard input is read."),
    flag("--text literal", "Take TEXT as text, even if it is a file's name."),
    flag("--offsets", "List each token with its place in the text."),
    flag("--lines", "Encode each line by itself, with its line end."),
    output("FILE.npy", "Write all the IDs as one NumPy array.", required=False),
    _PATTERN,
    _ALLOW_SPECIAL,
    ENCODING,
    THREADS,
    JSON,
)
def encode(
    name: str, inputs: tuple[str, ...], literal: bool, offsets: bool, lines: bool, output: str | None,
    pattern: str | None, allow_special: bool, encoding: str, threads: int | None, as_json: bool,
) -> None:  # fmt: skip
    """Turn text into token IDs: one line of them for each text or file."""
    from wordkin.bpe import id_files, text_files

    tokenizer = wordkin.bpe.load(name, pattern=pattern)
    sources = None if literal else _sources(inputs)
    if sources and inputs and inputs != ("-",) and output is None:
        note(f"Reading {listed(sources)}. To encode a file's name itself, pass --text.")
    typed = text_files.lines_with_ends([" ".join(inputs)]) if lines else [" ".join(inputs)]
    texts = [typed] if sources is None else text_files.read_exactly(sources, encoding, lines)
    if output is not None:
        if offsets or as_json or not output.lower().endswith(".npy"):
            raise WordkinError("-o writes only IDs, to a name that ends in .npy. For text or JSON, use > FILE.")
        check_output(output, [name, *(sources or ())])
    if offsets or as_json:
        for parts in texts:
            for text in parts if lines else ["".join(parts)]:
                show(tokenizer.tokens(text, allow_special=allow_special), as_json)
        return
    encoded = (text_files.encode_text(tokenizer, parts, lines, allow_special, threads) for parts in texts)
    if output is not None:
        count = id_files.write_npy(itertools.chain.from_iterable(encoded), output)
        return say(f"Wrote {counted(count, 'ID')} to {output}.")
    for batches in encoded:
        sys.stdout.writelines(id_files.format_ids(batches, lines))
    sys.stdout.flush()


@command(_NAME, argument("inputs", "[ID... | FILE...]", "With neither, standard input is read."), _PATTERN, JSON)
def decode(name: str, inputs: tuple[str, ...], pattern: str | None, as_json: bool) -> None:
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


@command(_NAME, argument("output", "OUT"), _PATTERN)
def convert(name: str, output: str, pattern: str | None) -> None:
    """Write a tokenizer as a tokenizer.json, or as a .tiktoken file if OUT is named so."""
    check_output(output, [name])
    _save(wordkin.bpe.load(name, pattern=pattern), output)
    say(f"Wrote {output}.")


class _InGivenOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


bpe = _InGivenOrder(
    "bpe",
    [train, show_merges, encode, decode, convert],
    help="Learn subword tokens, watch the merges, encode and decode.",
)


def _in_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def _save(tokenizer: "Tokenizer", output: str) -> None:
    tokenizer.save(output)
    if wordkin.bpe.tiktoken_file.is_named(output):
        specials = dict(tokenizer.special_tokens)
        note(f'{output} holds only the ranks. Give tiktoken pat_str=r"{tokenizer.regex}", special_tokens={specials}.')


def _sources(inputs: Sequence[str]) -> list[Source] | None:
    """The files that the arguments name, or None if they are text."""
    from wordkin.text.reading import is_path

    if not inputs and sys.stdin.isatty():
        say("Reading standard input. End it with Ctrl-D, or Ctrl-Z on Windows.")
    names = inputs or ["-"]
    are_files = all(name == "-" or (name.strip("./\\") and is_path(name)) for name in names)
    return find_sources(names) if are_files else None
