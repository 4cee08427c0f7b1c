"""tiktoken's file: each token's bytes in base64, and its rank. It holds no merges, pattern or special tokens."""

import base64
import os
import re
from collections.abc import Iterable, Mapping

from wordkin.bpe.alphabet import spell
from wordkin.bpe.document import Pair
from wordkin.bpe.merging import Merges
from wordkin.errors import WordkinError
from wordkin.output import PathLike

LONGEST_TOKEN = 10_000  # bytes
CANNOT_HOLD = (
    "A .tiktoken file cannot hold this tokenizer: it must be plain byte-level BPE, with IDs in the order of its "
    "merges. Save it as a .json file."
)
RANK_LINE = re.compile(r"\s*((?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?)(?<=\S)\s+([0-9]{1,9})\s*")


def is_named(path: PathLike) -> bool:
    return os.fspath(path).lower().endswith(".tiktoken")


def format_ranks(ranks: Mapping[bytes, int]) -> str:
    return "".join(
        f"{base64.b64encode(token).decode()} {ranks[token]}\n" for token in sorted(ranks, key=ranks.__getitem__)
    )


def parse_ranks(lines: Iterable[str], name: str) -> dict[bytes, int]:
    ranks: dict[bytes, int] = {}
    used = set()
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        if not (match := RANK_LINE.fullmatch(line.strip())):
            raise WordkinError(f"{name}, line {number}: expected a token in base64 and its rank. Fetch the file again.")
        token, rank = base64.b64decode(match[1]), int(match[2])
        if token in ranks or rank in used:
            raise WordkinError(f"{name}, line {number}: this token or rank came before. Fetch the file again.")
        ranks[token] = rank
        used.add(rank)
    return ranks


def implied_merges(ranks: Mapping[bytes, int]) -> list[Pair] | None:
    """The merges that give tiktoken's IDs, if there are any: each token joins what the earlier ones make of it."""
    if any(bytes([byte]) not in ranks for byte in range(256)):
        return None
    if max(map(len, ranks)) > LONGEST_TOKEN:
        raise WordkinError(f"Tokens of over {LONGEST_TOKEN:,} bytes cannot go to or from .tiktoken. Use a .json file.")
    byte_ids = [ranks[bytes([byte])] for byte in range(256)]
    spellings = {rank: spell(token) for token, rank in ranks.items()}
    merges = Merges()
    for token in sorted((token for token in ranks if len(token) > 1), key=ranks.__getitem__):
        parts = merges.apply([byte_ids[byte] for byte in token])
        if len(parts) != 2:
            return None
        merges.add(parts[0], parts[1], ranks[token])
    return [(spellings[left], spellings[right]) for left, right in zip(merges.lefts, merges.rights, strict=True)]
