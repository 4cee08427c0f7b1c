"""Training further on new text. Old words keep their rows, and new words come after them."""

import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError, counted, listed, note
from wordkin.table.contents import Contents
from wordkin.table.matrix import Matrix, checksums
from wordkin.table.origin import Growth, Origin
from wordkin.table.subwords import Subwords
from wordkin.table.words import ListedWords
from wordkin.text.corpus import Corpus
from wordkin.text.reading import Reading
from wordkin.training.settings import PLAIN, option

_FIXED = ("method", "dim", "min_n", "max_n", "buckets", "phrases", "phrase_scorer", "phrase_threshold", "phrase_passes")
_CHOSEN_AFRESH = ("epochs", "sample", "runs", "document", *PLAIN)


@dataclass(frozen=True)
class Earlier:
    """A table that can be trained further."""

    contents: Contents
    origin: Origin
    counts: NDArray[np.int64]
    contexts: NDArray[np.float32]

    @classmethod
    def of(cls, contents: Contents) -> "Earlier":
        if contents.origin and contents.origin.settings["method"] == "blend":
            raise WordkinError("A blend's halves are rescaled after training, so it cannot go on. Train on both texts.")
        if contents.origin is None or contents.contexts is None or contents.counts is None:
            raise WordkinError(
                "--from needs a model that wordkin trained, saved as a .wordkin file: this table has no context "
                "vectors to train against. Train a new model instead."
            )
        if contents.origin.settings["method"] == "glove":
            raise WordkinError("GloVe fits the counts of a whole corpus, so it cannot go on. Train on both texts.")
        if contents.runs:
            note("The model's runs know only its earlier text, so the new model has none.")
        return cls(
            dataclasses.replace(contents, runs=None), contents.origin, contents.counts, contents.contexts.whole()
        )

    @property
    def digest(self) -> str:
        return checksums(checksums(self.contents.vectors.whole())).tobytes().hex()

    def settings(self, given: dict[str, Any]) -> dict[str, Any]:
        """The earlier settings, with those that may change taken from `given`."""
        then, given = self.origin.settings, {name: value for name, value in given.items() if value is not None}
        for name in _FIXED:
            if name in given and (given[name] or None) != then.get(name):
                raise WordkinError(f"{option(name)} cannot change with --from; it was {then.get(name, 'not set')}.")
        return {name: value for name, value in then.items() if name not in _CHOSEN_AFRESH} | given

    def reading(self, given: Reading) -> Reading:
        """New text must be split as the old text was."""
        splitter = self.contents.splitter
        if self.contents.tokenizer is not None:
            return given
        if splitter.split == "custom" and not callable(given.split):
            raise WordkinError("This model's text was split by a Python function. Pass the same one as split=.")
        if (given.keep_case and not splitter.keep_case) or (splitter.split == "words" and given.split != "words"):
            raise WordkinError(f"With --from, text is split as before ({splitter.describe()}). Leave that option out.")
        split = given.split if splitter.split == "custom" else splitter.split
        return dataclasses.replace(given, split=split, keep_case=splitter.keep_case)

    def rows_of(self, words: list[str]) -> NDArray[np.int64]:
        """Each word's earlier row, or -1."""
        return np.array([-1 if row is None else row for row in map(self.contents.words.find, words)], np.int64)

    def counts_of(self, words: list[str]) -> NDArray[np.int64]:
        rows = self.rows_of(words)
        return np.where(rows >= 0, self.counts[rows], 0)

    def copy_rows(self, words: list[str], inputs: NDArray[np.float32], outputs: NDArray[np.float32]) -> None:
        rows = self.rows_of(words)
        old = np.flatnonzero(rows >= 0)
        own = self.contents.vectors.whole()[rows[old]]
        if self.contents.subwords and len(old):  # a stored vector is a mean over the word's own row and its n-grams'
            starts, ngram_rows = self.contents.subwords.rows_of([words[i] for i in old])
            sizes = np.diff(starts)
            own *= (sizes + 1)[:, None]
            for place in range(sizes.max()):
                longer = np.flatnonzero(sizes > place)
                own[longer] -= self.contents.subwords.vectors.whole()[ngram_rows[starts[longer] + place]]
        inputs[old], outputs[old] = own, self.contexts[rows[old]]

    def copy_ngrams(self, buckets: NDArray[np.int32], out: NDArray[np.float32]) -> None:
        if (subwords := self.contents.subwords) and subwords.kept is not None:
            _, mine, theirs = np.intersect1d(buckets, subwords.kept, assume_unique=True, return_indices=True)
            out[mine] = subwords.vectors.whole()[theirs]

    def choose_words(self, corpus: Corpus, min_count: int) -> tuple[list[str], Growth]:
        """The words of an unpruned corpus to train: every old one, and the new ones that are frequent enough."""
        is_old, is_frequent = self.rows_of(corpus.words) >= 0, corpus.counts >= min_count
        added = [corpus.words[i] for i in np.flatnonzero(~is_old & is_frequent)]
        rare = np.flatnonzero(~is_old & ~is_frequent)
        message = f"Added {counted(len(added), 'word')}" + (f": {listed(added)}." if added else ".")
        if len(rare):
            examples = [f"{corpus.words[i]} (count {corpus.counts[i]})" for i in rare]
            message += f" Left out {counted(len(rare), 'new word')} below --min-count {min_count}: {listed(examples)}."
        note(message)
        texts = (*(self.origin.growth.earlier_digests if self.origin.growth else ()), self.origin.corpus.digest)
        return [corpus.words[i] for i in np.flatnonzero(is_old | is_frequent)], Growth(texts, len(added), len(rare))

    def extended_by(self, new: Contents, counts: NDArray[np.int64]) -> Contents:
        """The earlier table with the rows that were just trained put in, and those of new words after them."""
        rows = self.rows_of(list(new.words.all))
        added = np.flatnonzero(rows < 0)
        rows[added] = len(self.counts) + np.arange(len(added))

        def merged(old: NDArray[Any], fresh: NDArray[Any]) -> NDArray[Any]:
            whole = np.concatenate([old, fresh[added]])
            whole[rows] = fresh
            return whole

        return dataclasses.replace(
            self.contents,
            words=ListedWords([*self.contents.words.all, *(new.words[i] for i in added.tolist())]),
            vectors=Matrix(merged(self.contents.vectors.whole(), new.vectors.whole())),
            counts=merged(self.counts, counts + self.counts_of(list(new.words.all))),
            contexts=new.contexts and Matrix(merged(self.contexts, new.contexts.whole())),
            origin=new.origin,
            subwords=self.contents.subwords and new.subwords and _both(self.contents.subwords, new.subwords),
        )


def _both(old: Subwords, new: Subwords) -> Subwords:
    """Where both have a bucket, the new row stands."""
    kept, first = np.unique(np.concatenate([np.asarray(new.kept), np.asarray(old.kept)]), return_index=True)
    vectors = np.concatenate([new.vectors.whole(), old.vectors.whole()])[first]
    return dataclasses.replace(new, kept=kept, vectors=Matrix(vectors))
