"""Everything besides the settings that a model is made from: its text, unseen text, tokenizer and earlier model."""

import dataclasses
import json
import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import xxhash

from wordkin.errors import WordkinError
from wordkin.output import PathLike
from wordkin.table.contents import Contents
from wordkin.table.origin import Growth
from wordkin.text.corpus import Corpus, select
from wordkin.text.documents import Documents, outline_for
from wordkin.text.reading import Text
from wordkin.training.continuing import Earlier
from wordkin.training.preparing import Preparer
from wordkin.training.replicas import documents_to_draw

if TYPE_CHECKING:
    from wordkin.bpe import Tokenizer


@dataclass(frozen=True)
class Material:
    preparer: Preparer
    corpus: Corpus
    holdout: Corpus | None
    documents: Documents | None
    earlier: Earlier | None
    growth: Growth | None

    @classmethod
    def read(
        cls, preparer: Preparer, text: Text, holdout: Text | None, earlier: Earlier | None, document: str | None
    ) -> "Material":
        """`document` says what replicas draw, if there are to be any."""
        min_count, growth = preparer.settings.min_count, None
        outline = None if document is None else outline_for(document, preparer.reading)
        corpus = preparer.read(text, 1 if earlier else min_count, outline)
        if earlier:
            words, growth = earlier.choose_words(corpus, min_count)
            corpus = select(corpus, words)
        documents = None if document is None else documents_to_draw(corpus, document)
        unseen = None if holdout is None else preparer.read_with_words(holdout, corpus.words)
        return cls(preparer, corpus, unseen, documents, earlier, growth)

    def digests(self, run: int) -> dict[str, Any]:
        """Under the names that a refusal to resume uses. Run 0 is the model itself."""
        tokenizer = self.preparer.tokenizer
        digests = {
            "training text": self.corpus.account.digest,
            "holdout text": self.holdout and self.holdout.account.digest,
            "--from model": self.earlier and self.earlier.digest,
            "--tokenizer file": tokenizer and xxhash.xxh3_64_hexdigest(tokenizer.to_json().encode()),
        }
        if run and self.documents:
            digests["division into documents"] = xxhash.xxh3_64_hexdigest(self.documents.of_line.data)
        return digests

    def completed(self, trained: Contents) -> Contents:
        """The trained rows, with all that a query needs besides."""
        origin, preparer = trained.origin and dataclasses.replace(trained.origin, growth=self.growth), self.preparer
        contents = dataclasses.replace(trained, origin=origin, phrases=preparer.phrases)
        if self.earlier:
            return self.earlier.extended_by(contents, self.corpus.counts)
        if preparer.tokenizer:
            from wordkin.bpe.corpus import with_every_token

            return with_every_token(contents, self.corpus.counts, preparer.tokenizer, preparer.rare_tokens)
        return contents


def choose_tokenizer(given: "Tokenizer | PathLike | None", earlier: Earlier | None) -> "Tokenizer | None":
    if earlier and given is not None:
        raise WordkinError("With --from, text is split as before. Leave out --tokenizer.")
    if earlier and earlier.contents.tokenizer:
        from wordkin.bpe.files import from_document

        return from_document(json.loads(earlier.contents.tokenizer))
    if isinstance(given, str | os.PathLike):
        from wordkin import bpe

        return bpe.load(given)
    return given
