"""Every other kind of tokenizer, run by the tokenizers library: WordPiece, Unigram, character-level BPE and so on."""

import contextlib
import functools
import json
from collections.abc import Iterable, Iterator
from typing import Any

from wordkin.bpe.alphabet import ALPHABET
from wordkin.bpe.batch import GROUP, Batch, Numbers, gathered
from wordkin.bpe.document import Document, spells_bytes
from wordkin.bpe.patterns import stretches
from wordkin.bpe.tokenizer import Tokenizer, check_text
from wordkin.errors import WordkinError, counted, note

LONGEST_TEXT = 20_000_000  # characters; the library takes some hundred bytes of memory for each


class LibraryTokenizer(Tokenizer):
    def __init__(self, document: Document, name: str = "The tokenizer") -> None:
        super().__init__(document)
        self._name = name
        self._with_specials = self._open(document)
        self.vocab = self._with_specials.get_vocab()
        added = self._with_specials.get_added_tokens_decoder()
        self.special_tokens = {token.content: number for number, token in added.items() if token.special}
        model = document["model"]
        self._unknown = model.get("unk_id", self.vocab.get(model.get("unk_token")))
        covers_bytes = model.get("byte_fallback") or (spells_bytes(document) and self.vocab.keys() >= set(ALPHABET))
        if self._unknown is None and not covers_bytes:
            note(f"{name} has no token for unknown characters, so encoding leaves them out.")

    def encode(self, text: str, *, allow_special: bool = False) -> list[int]:
        return list(self._encode_one(text, allow_special).ids)

    def encode_stream(
        self, blocks: Iterable[str], *, allow_special: bool = False, threads: int | None = None
    ) -> Iterator[Batch]:
        added = [token["content"] for token in self._document.get("added_tokens") or [] if not token["lstrip"]]
        if self.regex and len(added) == len(self.special_tokens):
            runs: Iterable[list[str]] = gathered(stretches(blocks, added), 16 * GROUP)
        else:  # there is no telling where it may be cut; a first run that is not the whole text is refused
            runs = (["".join(run)] for run in gathered(blocks, 2 * LONGEST_TEXT))
        return (self.encode_many(run, allow_special=allow_special) for run in runs)

    def _encode_many(self, texts: list[str], allow_special: bool, threads: int) -> Batch:
        def encode(run: list[str]) -> Batch:
            for text in run:
                _check(text)
            with self._explaining("cannot encode this text"):
                encoded = self._runner(allow_special).encode_batch_fast(run, add_special_tokens=False)
            return Batch.of([each.ids for each in encoded])

        batch = Batch.joined(map(encode, gathered(texts, 16 * GROUP)))
        self._note_unknown(int((batch.ids == self._unknown).sum()))
        return batch

    def _encode_with_offsets(self, text: str, allow_special: bool) -> tuple[list[int], list[tuple[int, int]]]:
        encoded = self._encode_one(text, allow_special)
        return encoded.ids, encoded.offsets

    def _encode_one(self, text: str, allow_special: bool) -> Any:
        _check(text)
        with self._explaining("cannot encode this text"):
            encoded = self._runner(allow_special).encode(text, add_special_tokens=False)
        self._note_unknown(encoded.ids.count(self._unknown))
        return encoded

    def _decode(self, numbers: Numbers) -> bytes:
        ids = numbers.tolist()
        if unknown := set(ids).difference(self._spellings):  # the library would skip them
            raise KeyError(min(unknown))
        with self._explaining("cannot decode these IDs"):
            return bytes(self._with_specials.decode(ids, skip_special_tokens=False).encode())

    def _runner(self, allow_special: bool) -> Any:
        return self._with_specials if allow_special else self._without_specials

    @functools.cached_property
    def _without_specials(self) -> Any:
        document, model = self._document, self._document["model"]
        if isinstance(model.get("vocab"), list):  # Unigram finds a special token's text by itself, unless it is renamed
            hidden = [[f"\0{text}\0" if text in self.special_tokens else text, score] for text, score in model["vocab"]]
            added = [token for token in document.get("added_tokens") or [] if not token["special"]]
            if not added:
                document = document | {"model": model | {"vocab": hidden}, "added_tokens": []}
        runner = self._open(document)
        runner.encode_special_tokens = True
        return runner

    def _open(self, document: Document) -> Any:
        import tokenizers

        with self._explaining("is not a tokenizer that can be read"):
            runner = tokenizers.Tokenizer.from_str(json.dumps(document))
        runner.no_padding()
        runner.no_truncation()
        if getattr(runner.model, "dropout", None):
            runner.model.dropout = None
        return runner

    def _note_unknown(self, count: int) -> None:
        if count:
            note(f"{counted(count, 'token')} stood for unknown text, and became {self.piece(self._unknown)}.")

    @contextlib.contextmanager
    def _explaining(self, failure: str) -> Iterator[None]:
        try:
            yield
        except BaseException as error:  # the library raises plain Exceptions, and its panics are not even that
            if type(error) is not Exception and type(error).__name__ != "PanicException":
                raise
            reason = str(error).partition(" at line ")[0]  # a line of our copy, not of the user's file
            raise WordkinError(f"{self._name} {failure} ({reason:.200}). Fetch or save it again.") from error


def _check(text: str) -> None:
    check_text(text)
    if len(text) > LONGEST_TEXT:
        raise WordkinError(
            f"This kind of tokenizer takes {LONGEST_TEXT:,} characters at a time at most. "
            "Encode line by line, with --lines or encode_many."
        )
