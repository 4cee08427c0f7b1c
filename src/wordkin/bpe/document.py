"""The content of a tokenizer.json, as the tokenizers library defines it."""

from collections.abc import Mapping, Sequence
from typing import Any

from wordkin.bpe.patterns import PATTERNS

Document = dict[str, Any]
Pair = tuple[str, str]

UNKNOWN = "<unk>"
HISTORY = "wordkin"
"""The key for each merge's count and the corpus length. It stands in the model: the library refuses others."""

_BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False}


def describe(
    vocab: Mapping[str, int], merges: Sequence[Pair], pattern: str, specials: Sequence[str] = (), in_bytes: bool = True
) -> Document:
    """A BPE tokenizer. `specials` are in `vocab` too, and include UNKNOWN unless the tokens spell bytes."""
    split: Document = _split(pattern)
    if in_bytes and pattern == "gpt2":
        split = _BYTE_LEVEL | {"use_regex": True}
    elif in_bytes:
        split = {"type": "Sequence", "pretokenizers": [split, _BYTE_LEVEL | {"use_regex": False}]}
    flags = {"single_word": False, "lstrip": False, "rstrip": False, "normalized": False, "special": True}
    return {
        "version": "1.0",
        "truncation": None,
        "padding": None,
        "added_tokens": [{"id": vocab[token], "content": token, **flags} for token in specials],
        "normalizer": None,
        "pre_tokenizer": split,
        "post_processor": None,
        "decoder": _BYTE_LEVEL | {"use_regex": True} if in_bytes else {"type": "Fuse"},
        "model": {
            "type": "BPE",
            "dropout": None,
            "unk_token": None if in_bytes else UNKNOWN,
            "continuing_subword_prefix": None,
            "end_of_word_suffix": None,
            "fuse_unk": False,
            "byte_fallback": False,
            "ignore_merges": False,
            "vocab": vocab,
            "merges": merges,
        },
    }


def merges_of(document: Document) -> list[Sequence[str]]:
    """Older files join each pair with a space."""
    return [merge.split(" ") if isinstance(merge, str) else merge for merge in document["model"]["merges"]]


def spells_bytes(document: Document) -> bool:
    return isinstance(decoder := document.get("decoder"), dict) and decoder.get("type") == "ByteLevel"


def pattern_of(document: Document) -> str | None:
    """Which of our patterns splits the text, if one does and nothing else changes the text first."""
    match None if document.get("normalizer") else document.get("pre_tokenizer"):
        case {"type": "ByteLevel", "add_prefix_space": False, **rest} if rest.get("use_regex", True):
            return "gpt2"
        case {"pretokenizers": [split, {"type": "ByteLevel", "add_prefix_space": False, "use_regex": False}]}:
            pass
        case split:
            if spells_bytes(document):
                return None
    return next((name for name in PATTERNS if split == _split(name)), None)


def _split(pattern: str) -> Document:
    return {"type": "Split", "pattern": {"Regex": PATTERNS[pattern]}, "behavior": "Isolated", "invert": False}
