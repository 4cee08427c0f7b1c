"""Byte-level BPE of GPT-2's kind, which wordkin runs itself."""

import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from wordkin.bpe import alphabet, tiktoken_file
from wordkin.bpe.batch import GROUP, Batch, Numbers, gathered
from wordkin.bpe.document import Document, pattern_of, spells_bytes
from wordkin.bpe.merging import Merges
from wordkin.bpe.patterns import in_blocks, special_finder, stretches, word_finder
from wordkin.bpe.token_bytes import TokenBytes
from wordkin.bpe.tokenizer import Tokenizer, check_text
from wordkin.errors import WordkinError
from wordkin.machine import usable_threads
from wordkin.parallel import in_order

if TYPE_CHECKING:
    from wordkin.bpe.kernels.encoding import Encoder

MOST_TOKENS = 1_000_000

_PLAIN_CHARACTERS = 150_000  # which take Python as long as loading the compiled encoder
_LONGEST_PLAIN_WORD = 200  # characters; Merges.apply is quadratic
_STREAMED = 1 << 20  # characters at a time: enough that a long text never starts in plain Python
_OTHER_OPTIONS = ("continuing_subword_prefix", "end_of_word_suffix", "ignore_merges")


class NotByteLevelError(Exception):
    """A tokenizer of another kind, or a damaged one. The tokenizers library can tell which."""


class ByteLevelTokenizer(Tokenizer):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        try:
            self._read(document)
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise NotByteLevelError from error
        self._find_words = word_finder(self._pattern)
        self._cache: dict[str, Sequence[int]] = {}
        self._characters_seen = 0

    def _read(self, document: Document) -> None:
        model, added, pattern = document["model"], document.get("added_tokens") or [], pattern_of(document)
        if not pattern or not spells_bytes(document) or model.get("type", "BPE") != "BPE":
            raise NotByteLevelError
        if any(model.get(option) for option in _OTHER_OPTIONS):
            raise NotByteLevelError
        vocab = dict(model["vocab"].items())
        for token in added:
            plain = token["special"] and not (token["lstrip"] or token["rstrip"] or token["single_word"])
            if not plain or not token["content"] or vocab.setdefault(token["content"], len(vocab)) != token["id"]:
                raise NotByteLevelError
        self.vocab, self._pattern = vocab, pattern
        self.special_tokens = {token["content"]: vocab[token["content"]] for token in added}
        ids = set(vocab.values())
        if len(ids) < len(vocab) or set(map(type, ids)) != {int} or min(ids) < 0 or "" in vocab:
            raise NotByteLevelError
        if max(*ids, len(self.merges)) >= MOST_TOKENS or not alphabet.is_spelled("".join(self._ordinary())):
            raise NotByteLevelError
        self._byte_ids = [vocab[token] for token in alphabet.spell(bytes(range(256)))]
        lefts, rights = [vocab[left] for left, _ in self.merges], [vocab[right] for _, right in self.merges]
        self._merges = Merges(lefts, rights, [vocab[left + right] for left, right in self.merges])
        if not {*self._byte_ids, *self._merges.made}.isdisjoint(self.special_tokens.values()):
            raise NotByteLevelError

    def encode(self, text: str, *, allow_special: bool = False) -> list[int]:
        if self._characters_seen > _PLAIN_CHARACTERS and type(text) is str and len(text) < GROUP and not allow_special:
            return self._encoder.encode_one(text)  # a short sentence takes less time than the calls below
        check_text(text)
        if allow_special and len(text) < GROUP:
            parts = enumerate(special_finder(tuple(self.special_tokens)).split(text))
            return [each for place, part in parts for each in ([self.vocab[part]] if place % 2 else self.encode(part))]
        if allow_special or not self._stays_plain(len(text)):
            return self._encode_many([text], allow_special, usable_threads(None))[0]
        return self._encode_plainly(text)

    def encode_stream(
        self, blocks: Iterable[str], *, allow_special: bool = False, threads: int | None = None
    ) -> Iterator[Batch]:
        """Each thread takes whole runs, so that the caller reads and writes while they work."""
        runs = gathered(stretches(blocks, self.special_tokens if allow_special else ()), _STREAMED)
        encode = functools.partial(self.encode_many, allow_special=allow_special, threads=1)
        threads = usable_threads(threads)  # a wrong number is refused before any output
        for run in runs:
            yield encode(run)
            if "_encoder" in vars(self):  # it was compiled here, where Ctrl-C is heard
                break
        yield from in_order(encode, runs, threads)

    def decode_stream(self, blocks: Iterable[Iterable[int]]) -> Iterator[bytes]:
        return map(self.decode_bytes, blocks)

    def _encode_many(self, texts: list[str], allow_special: bool, threads: int) -> Batch:
        if allow_special and self.special_tokens:
            return self._encode_with_specials(texts, threads)
        sizes = np.fromiter(map(len, texts), np.int64, len(texts))
        if self._stays_plain(int(sizes.sum())):
            check_text("".join(texts))
            return Batch.of([self._encode_plainly(text) for text in texts])
        if sizes.max(initial=0) <= 2 * GROUP:
            return self._encoder.encode(texts, sizes, threads)
        parts = [[text] if len(text) <= 2 * GROUP else list(stretches(in_blocks(text))) for text in texts]
        texts = list(itertools.chain.from_iterable(parts))
        return self._encoder.encode(texts, np.array([len(text) for text in texts]), threads).regrouped(map(len, parts))

    def _encode_with_specials(self, texts: list[str], threads: int) -> Batch:
        parts = list(map(special_finder(tuple(self.special_tokens)).split, texts))
        plain = self._encode_many([part for split in parts for part in split[::2]], False, threads)
        following = np.array([number for split in parts for number in (*map(self.vocab.get, split[1::2]), -1)], int)
        is_special = following >= 0
        ids = np.insert(plain.ids, plain.bounds[1:][is_special], following[is_special])
        return Batch(ids, plain.bounds + np.append(0, is_special.cumsum())).regrouped(len(p) // 2 + 1 for p in parts)

    def _stays_plain(self, size: int) -> bool:
        self._characters_seen += size
        return self._characters_seen <= _PLAIN_CHARACTERS

    def _encode_plainly(self, text: str) -> list[int]:
        ids: list[int] = []
        cached = self._cache.get
        for word in self._find_words(text):
            ids += cached(word) or self._encode_word(word)
        return ids

    def _encode_word(self, word: str) -> Sequence[int]:
        if len(word) > _LONGEST_PLAIN_WORD:
            return self._encoder.encode_one(word)
        ids = self._merges.apply(list(map(self._byte_ids.__getitem__, word.encode())))
        self._cache[word] = tuple(ids)  # the garbage collector stops visiting a tuple of numbers
        return ids

    @functools.cached_property
    def _encoder(self) -> "Encoder":
        from wordkin.bpe.kernels.encoding import Encoder

        return Encoder(self._byte_ids, self._merges, self._pattern)

    def _encode_with_offsets(self, text: str, allow_special: bool) -> tuple[list[int], list[tuple[int, int]]]:
        ids = self.encode(text, allow_special=allow_special)
        bounds = [0, *itertools.accumulate(map(len, map(self._bytes.__getitem__, ids)))]
        if text.isascii():
            return ids, list(itertools.pairwise(bounds))
        places, characters_begun = np.array(bounds), (np.frombuffer(text.encode(), np.uint8) & 0xC0 != 0x80).cumsum()
        starts, ends = characters_begun[places[:-1]] - 1, characters_begun[places[1:] - 1]
        return ids, list(zip(starts.tolist(), ends.tolist(), strict=True))

    def _decode(self, ids: Numbers) -> bytes:
        return self._bytes.joined(ids)

    @functools.cached_property
    def _bytes(self) -> TokenBytes:
        return TokenBytes(self.vocab, self.special_tokens)

    def _ordinary(self) -> Iterator[str]:
        return itertools.filterfalse(self.special_tokens.__contains__, self.vocab)

    def _as_tiktoken(self) -> str:
        ranks = {alphabet.unspell(token): self.vocab[token] for token in self._ordinary()}
        if tiktoken_file.implied_merges(ranks) != [tuple(pair) for pair in self.merges]:
            raise WordkinError(tiktoken_file.CANNOT_HOLD)
        return tiktoken_file.format_ranks(ranks)
