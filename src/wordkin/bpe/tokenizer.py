"""What every tokenizer can do, whichever code runs it."""

import abc
import array
import functools
import itertools
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np

from wordkin.bpe import alphabet, tiktoken_file
from wordkin.bpe.answers import History, Splitting, Stage, Step, Tokens
from wordkin.bpe.batch import Batch, Numbers
from wordkin.bpe.document import HISTORY, Document, merges_of, pattern_of, spells_bytes
from wordkin.bpe.patterns import PATTERNS
from wordkin.errors import WordkinError
from wordkin.machine import usable_threads
from wordkin.output import PathLike, replacing
from wordkin.text.decoding import utf8

_LONGEST_STAGED = 60  # characters


class Tokenizer(abc.ABC):
    """Text to IDs and back. A special token's text is ordinary text unless `allow_special`, and none is ever added."""

    vocab: Mapping[str, int]
    """Each token as tokenizer.json spells it, with its ID."""
    special_tokens: Mapping[str, int]

    def __init__(self, document: Document) -> None:
        self._document = document
        self._pieces: dict[int, str] = {}

    @abc.abstractmethod
    def encode(self, text: str, *, allow_special: bool = False) -> list[int]:
        """The text's token IDs."""

    def encode_many(self, texts: Iterable[str], *, allow_special: bool = False, threads: int | None = None) -> Batch:
        """Each text's IDs: a sequence of lists that also has them as one NumPy array."""
        if isinstance(texts, str | bytes | Mapping) or hasattr(texts, "columns") or not isinstance(texts, Iterable):
            raise WordkinError(f"encode_many takes a list of strings, not a {type(texts).__name__}.")
        texts = texts if isinstance(texts, list) else list(texts)  # each pass over scattered strings takes a while
        if not all(issubclass(kind, str) for kind in set(map(type, texts))):
            number, item = next((n, item) for n, item in enumerate(texts, 1) if not isinstance(item, str))
            raise WordkinError(f"Item {number} is a {type(item).__name__}, not a string. Leave it out or convert it.")
        return self._encode_many(texts, allow_special, usable_threads(threads))

    @abc.abstractmethod
    def encode_stream(
        self, blocks: Iterable[str], *, allow_special: bool = False, threads: int | None = None
    ) -> Iterator[Batch]:
        """One long text, given in blocks that may end anywhere. The batches' `ids`, end to end, are its IDs."""

    def tokens(self, text: str, *, allow_special: bool = False) -> Tokens:
        """The IDs, with each one's piece and its place in the text."""
        ids, offsets = self._encode_with_offsets(text, allow_special)
        pieces = self._pieces
        return Tokens(ids, [pieces.get(n) or pieces.setdefault(n, self.piece(n)) for n in ids], offsets)

    def decode(self, ids: Iterable[int]) -> str:
        """The text. IDs that stop in the middle of a character leave U+FFFD there."""
        return self.decode_bytes(ids).decode(errors="replace")

    def decode_bytes(self, ids: Iterable[int]) -> bytes:
        try:
            return self._decode(_whole_numbers(ids))
        except TypeError as error:
            raise WordkinError(f"decode takes one text's IDs, as whole numbers: {error}.") from error
        except KeyError as error:
            raise self._no_such_id(error.args[0]) from None

    def decode_stream(self, blocks: Iterable[Iterable[int]]) -> Iterator[bytes]:
        """The bytes of one long text, whose IDs come in blocks."""
        yield self.decode_bytes(itertools.chain.from_iterable(blocks))

    def piece(self, number: int) -> str:
        """The token with this ID. Bytes that are no whole character are written as <C3>."""
        if number not in self._spellings:
            raise self._no_such_id(number)
        return self._readable(self._spellings[number])

    @functools.cached_property
    def vocab_size(self) -> int:
        return max(self.vocab.values(), default=-1) + 1

    @property
    def regex(self) -> str | None:
        """The split pattern, if it is one of wordkin's: what tiktoken calls `pat_str`."""
        return PATTERNS.get(pattern_of(self._document) or "")

    @property
    def keeps_spaces(self) -> bool:
        """Whether a word's tokens depend on there being a space before it."""
        return spells_bytes(self._document) or self.regex is not None

    @property
    def inner_mark(self) -> str:
        """What starts a token that continues a word, such as WordPiece's ##."""
        return self._document["model"].get("continuing_subword_prefix") or ""

    @functools.cached_property
    def merges(self) -> list[Sequence[str]]:
        """The pairs in the order they were learned, spelled as in `vocab`. Other kinds than BPE have none."""
        return merges_of(self._document) if "merges" in self._document["model"] else []

    @property
    def steps(self) -> tuple[Step, ...]:
        """Every merge, with its count, the size of the vocabulary and the length of the corpus."""
        return self.history().steps

    def history(self, merges: int | None = None) -> History:
        """How the tokenizer was learned, with the steps of the first `merges` merges."""
        counts, lengths = self._stored_history()
        size = len(self.vocab) - len({"".join(pair) for pair in self.merges})
        steps, made = [], set()
        for rank, (left, right) in enumerate(self.merges[: _checked(merges)]):
            made.add(left + right)
            pieces = self._readable(left), self._readable(right), self._readable(left + right)
            steps.append(Step(rank + 1, *pieces, counts[rank], size + len(made), lengths[rank + 1]))
        return History(self.vocab_size, len(self.merges), lengths[0], lengths[-1], tuple(steps))

    def show(self, text: str, merges: int | None = None, *, allow_special: bool = False) -> Splitting:
        """The text's pieces after the first `merges` merges and, for a short text, after each one on the way."""
        if _checked(merges) is not None and "merges" not in self._document["model"]:
            raise WordkinError("This tokenizer is not BPE, so it has no merges to stop after. Leave out --merges.")
        shown = self if merges is None else self._after(merges)
        tokens = shown.tokens(text, allow_special=allow_special)
        stages = tuple(shown._stages(tokens.ids)) if len(text) <= _LONGEST_STAGED and shown.merges else ()
        return Splitting(tokens.ids, tokens.pieces, tokens.offsets, len(shown.merges) if self.merges else None, stages)

    def to_json(self) -> str:
        """The text of its tokenizer.json."""
        return json.dumps(self._document, ensure_ascii=False, separators=(",", ":"))

    def save(self, path: PathLike) -> None:
        """Write a tokenizer.json, or tiktoken's ranks if the name ends in .tiktoken."""
        text = self._as_tiktoken() if tiktoken_file.is_named(path) else self.to_json() + "\n"
        with replacing(path) as draft:
            draft.write_bytes(text.encode(errors="backslashreplace"))

    def __len__(self) -> int:
        return self.vocab_size

    def __repr__(self) -> str:
        return f"<wordkin.bpe.Tokenizer: {self.vocab_size:,} tokens>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._document,)

    @abc.abstractmethod
    def _encode_many(self, texts: list[str], allow_special: bool, threads: int) -> Batch: ...

    @abc.abstractmethod
    def _encode_with_offsets(self, text: str, allow_special: bool) -> tuple[list[int], list[tuple[int, int]]]: ...

    @abc.abstractmethod
    def _decode(self, ids: Numbers, /) -> bytes:
        """Raises KeyError for an unknown ID."""

    def _as_tiktoken(self) -> str:
        raise WordkinError(tiktoken_file.CANNOT_HOLD)

    @functools.cached_property
    def _spellings(self) -> dict[int, str]:
        return {number: token for token, number in self.vocab.items()}

    def _readable(self, token: str) -> str:
        in_bytes = spells_bytes(self._document) and token not in self.special_tokens and alphabet.is_spelled(token)
        return alphabet.readable(alphabet.unspell(token)) if in_bytes else token

    def _no_such_id(self, number: int) -> WordkinError:
        return WordkinError(
            f"No token has the ID {number}; this tokenizer's go from 0 to {self.vocab_size - 1}. "
            "Check that the same tokenizer made them."
        )

    def _stored_history(self) -> tuple[Sequence[int | None], Sequence[int | None]]:
        size = len(self.merges)
        match self._document["model"].get(HISTORY):
            case {"counts": [*counts], "lengths": [*lengths]} if len(counts) == size == len(lengths) - 1:
                if set(map(type, counts + lengths)) == {int}:
                    return counts, lengths
        return [None] * size, [None] * (size + 1)

    def _after(self, merges: int) -> Self:
        model = self._document["model"] | {"merges": self.merges[:merges], "ignore_merges": False}
        return type(self)(self._document | {"model": model})

    def _stages(self, ids: list[int]) -> Iterator[Stage]:
        """Builds the final tokens again from their symbols, all together, in the order of the merges."""
        model = self._document["model"]
        if any(model.get(key) for key in ("continuing_subword_prefix", "end_of_word_suffix", "byte_fallback")):
            return
        ranks = {tuple(pair): rank for rank, pair in enumerate(self.merges, 1)}
        tokens = [
            [token] if token in self.special_tokens else list(token) for token in map(self._spellings.__getitem__, ids)
        ]
        rank = 0
        while True:
            open_merges = [
                (ranks[pair], number, place)
                for number, parts in enumerate(tokens)
                for place, pair in enumerate(itertools.pairwise(parts))
                if pair in ranks
            ]
            if not open_merges or min(open_merges)[0] != rank:
                yield Stage(rank, tuple(self._readable(part) for parts in tokens for part in parts))
            if not open_merges:
                return
            rank, number, place = min(open_merges)
            tokens[number][place : place + 2] = ["".join(tokens[number][place : place + 2])]


def check_text(text: object) -> None:
    if not isinstance(text, str):
        raise WordkinError(f"encode takes one string, not a {type(text).__name__}. For a list, use encode_many.")
    if not text.isascii():
        utf8(text)


def _whole_numbers(ids: Any) -> Numbers:
    if not isinstance(ids, list):
        if isinstance(ids, np.ndarray) and ids.ndim == 1 and ids.dtype.kind in "iu":
            return ids
        ids = list(ids.tolist() if hasattr(ids, "tolist") else ids)
    try:
        return array.array("I", ids)
    except OverflowError:
        raise KeyError(next(number for number in ids if not 0 <= number < 2**32)) from None


def _checked(merges: int | None) -> int | None:
    if merges is not None and (not isinstance(merges, int) or merges < 0):
        raise WordkinError(f"--merges must be a whole number from 0 up, not {merges!r}.")
    return merges
