"""Finding a word in a corpus, and in a sentence that the user gives."""

import random
import re
from collections.abc import Sequence

from wordkin.context.encoding.pieces import Span
from wordkin.context.words import find_word, split_sentences
from wordkin.errors import WordkinError, note
from wordkin.progress import Progress, Reporter
from wordkin.text.passages import read_passages
from wordkin.text.reading import Reading, Text
from wordkin.text.splitting import Splitter

Place = tuple[str, Span, str | None, int]
"""A sentence, the word's span in it, and its file and line."""


class Sought:
    def __init__(self, word: str | Sequence[str], keep_case: bool) -> None:
        """A word or a phrase, or several forms of one: as a list, or with commas between them."""
        self._splitter = Splitter("words", keep_case)
        given = word.split(",") if isinstance(word, str) else word
        self._forms = list(dict.fromkeys(filter(None, (tuple(self._splitter.words(form)) for form in given))))
        if not self._forms:
            raise WordkinError(f"{word!r:.80} holds no word to look for.")
        self.forms = [" ".join(form) for form in self._forms]
        self.name = ", ".join(self.forms)

    def in_corpus(
        self, corpus: Text, reading: Reading, most: int, seed: int, progress: Reporter
    ) -> tuple[list[Place], int]:
        """An even sample of at most so many uses, in the corpus's order, and the number of them all."""
        sample: list[tuple[int, Place]] = []
        found, draws = 0, random.Random(seed)
        for passage in read_passages(corpus, reading):
            if passage.number % 10_000 == 0:
                progress(Progress("reading", passage.number, unit="lines"))
            sentences = split_sentences(passage.text) if self._may_hold(passage.text) else ()
            for sentence in filter(self._may_hold, sentences):
                for span in find_word(sentence, self._forms, self._splitter):
                    slot = found if found < most else int(draws.random() * (found + 1))
                    if slot < most:
                        sample[slot : slot + 1] = [(found, (sentence, span, passage.file, passage.line))]
                    found += 1
        if not found:
            raise WordkinError(f"{self.name!r} does not occur in the corpus. Other forms go after commas: play,plays.")
        return [place for _, place in sorted(sample)], found

    def in_sentence(self, sentence: str) -> tuple[str, Span]:
        """The sentence and the word's span. Brackets, which are taken out, choose among several: bank by the [bank]."""
        marked = list(re.finditer(r"\[([^\[\]]+)\]", sentence))
        spans = find_word(sentence, self._forms, self._splitter)
        around = [mark for mark in marked if find_word(mark[1], self._forms, self._splitter)]
        for mark in around or (marked if not spans and len(marked) == 1 else []):
            return sentence[: mark.start()] + mark[1] + sentence[mark.end() :], (mark.start(), mark.end() - 2)
        if not spans:
            raise WordkinError(f"{self.name!r} is not in {sentence!r:.200}. Mark another form of it with [brackets].")
        if len(spans) > 1:
            note(f"Took the first {self.name!r} of {len(spans)} in {sentence!r:.80}. [Brackets] choose another.")
        return sentence, spans[0]

    def _may_hold(self, text: str) -> bool:
        """Far quicker than finding the words. Greek's two small sigmas depend on what follows."""
        plain = self._splitter.normalise(text).replace("ς", "σ")
        return any(form[0].replace("ς", "σ") in plain for form in self._forms)
