"""Opening a tokenizer, whatever holds it."""

import itertools
import json
import os
from pathlib import Path

from wordkin import hub
from wordkin.bpe import alphabet, tiktoken_file
from wordkin.bpe.bytelevel import ByteLevelTokenizer, NotByteLevelError
from wordkin.bpe.document import Document, describe
from wordkin.bpe.library import LibraryTokenizer
from wordkin.bpe.patterns import PATTERNS, check_pattern
from wordkin.bpe.tokenizer import Tokenizer
from wordkin.errors import WordkinError
from wordkin.output import PathLike, expanded
from wordkin.text.decoding import NotTextError, read_blocks
from wordkin.text.paths import Source

LARGEST_FILE = 500_000_000  # characters
_PUBLISHED = {"r50k_base": "gpt2", "p50k_base": "gpt2", "cl100k_base": "cl100k"}
_WANTED = "Give a tokenizer.json, a .tiktoken file, a model's folder or hf:NAME."


def load(name: PathLike, *, pattern: str | None = None) -> Tokenizer:
    """Open a tokenizer.json, a .tiktoken file, a model's folder or hf:NAME.

    A .tiktoken file does not say how text is split, so it needs `pattern`.
    """
    if not isinstance(name, str | os.PathLike):
        raise WordkinError(f"A {type(name).__name__} does not name a tokenizer. {_WANTED}")
    path = hub.model_file(name, "tokenizer.json") if hub.is_model(name) else expanded(name)
    text = _read(path)
    if not text.lstrip().startswith("{"):
        return _from_ranks(text, path, pattern)
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        line, reason = getattr(error, "lineno", 1), getattr(error, "msg", "too deep or too long")
        raise WordkinError(
            f"{name}, line {line}: this is not valid JSON ({reason}). Fetch or save it again."
        ) from error
    if not isinstance(document.get("model"), dict):
        raise WordkinError(f"{name} is JSON, but not a tokenizer: it has no model. {_WANTED}")
    tokenizer = from_document(document, os.fspath(name))
    if pattern is not None and tokenizer.regex != PATTERNS.get(pattern, ""):
        raise WordkinError(f"{name} says itself how text is split, and differently. Leave out --pattern.")
    return tokenizer


def from_document(document: Document, name: str = "The tokenizer") -> Tokenizer:
    try:
        return ByteLevelTokenizer(document)
    except NotByteLevelError:
        return LibraryTokenizer(document, name)


def _read(path: Path) -> str:
    try:
        blocks = read_blocks(Source(path))
        first = next(blocks, "")
    except NotTextError as error:
        raise WordkinError(f"{path} is not a tokenizer. {_WANTED}") from error
    if not first.lstrip().startswith("{") and not tiktoken_file.RANK_LINE.fullmatch(first.strip().partition("\n")[0]):
        raise WordkinError(f"{path} is not a tokenizer. {_WANTED}")
    parts, size = [], 0
    for block in itertools.chain([first], blocks):
        parts.append(block)
        if (size := size + len(block)) > LARGEST_FILE:
            raise WordkinError(f"{path} has over {LARGEST_FILE:,} characters, too many for a tokenizer. {_WANTED}")
    return "".join(parts)


def _from_ranks(text: str, path: Path, pattern: str | None) -> Tokenizer:
    ranks = tiktoken_file.parse_ranks(text.split("\n"), str(path))
    if (pattern := pattern or _PUBLISHED.get(path.stem)) is None:
        raise WordkinError(
            f"{path} does not say how text is split. Pass --pattern, as in training: {', '.join(PATTERNS)}."
        )
    check_pattern(pattern)
    if (merges := tiktoken_file.implied_merges(ranks)) is None:
        raise WordkinError(
            f"{path} lacks a single byte, or has a token that no merge of two earlier ones makes. "
            "Fetch it again, or use the model's tokenizer.json."
        )
    vocab = {alphabet.spell(token): rank for token, rank in ranks.items()}
    return from_document(describe(vocab, merges, pattern), str(path))
