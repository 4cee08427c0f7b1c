"""From a user's text to the corpus that a method trains on: words, phrases or a tokenizer's pieces."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from wordkin.errors import WordkinError
from wordkin.progress import Reporter
from wordkin.text.corpus import Corpus, encode, select
from wordkin.text.outline import Outline
from wordkin.text.phrases import Pair, Phrases
from wordkin.text.pieces import Spread
from wordkin.text.reading import Reading, Text
from wordkin.training.settings import Settings

if TYPE_CHECKING:
    from wordkin.bpe import Tokenizer


@dataclass
class Preparer:
    """Reads the training text, then reads any other text in the same way."""

    reading: Reading
    settings: Settings
    threads: int
    report: Reporter
    tokenizer: "Tokenizer | None" = None
    phrases: Phrases | None = None
    """Found in the first text, unless they are given."""
    spread: Spread | None = None
    """A cluster's, to read and count with."""
    rare_tokens: dict[str, int] = field(default_factory=dict)
    """The tokenizer's tokens that the first text has too few of, with their counts."""

    def __post_init__(self) -> None:
        if self.tokenizer and (self.settings.phrases or self.settings.method == "subword"):
            raise WordkinError("--tokenizer decides what the tokens are, so it cannot go with --phrases or subword.")

    def read(self, text: Text, min_count: int, outline: Outline | None = None) -> Corpus:
        if self.tokenizer:
            from wordkin.bpe.corpus import encode_pieces

            corpus, rare = encode_pieces(
                text, self.reading, self.tokenizer, min_count, self.threads, self.report, outline
            )
            self.rare_tokens = self.rare_tokens or rare
            return corpus
        if not self.settings.phrases:
            return encode(text, self.reading, min_count, self.report, outline, self.spread)
        return self._with_phrases(encode(text, self.reading, 1, self.report, outline, self.spread), min_count)

    def read_with_words(self, text: Text, words: list[str]) -> Corpus:
        return select(self.read(text, 1), words)

    def _with_phrases(self, corpus: Corpus, min_count: int) -> Corpus:
        from wordkin.text.collocations import find_pairs, join_pairs

        settings, found = self.settings, []
        for number in range(settings.phrase_passes):
            if self.phrases:
                pairs: Iterable[Pair] = self.phrases.passes[number]
            else:
                scoring = settings.phrase_scorer, settings.phrase_threshold, settings.min_count
                pairs = find_pairs(corpus, *scoring, self.report, self.spread or map)
                found.append(pairs)
            corpus = join_pairs(corpus, pairs, min_count if number + 1 == settings.phrase_passes else 1)
        self.phrases = self.phrases or Phrases.of(found)
        return corpus
