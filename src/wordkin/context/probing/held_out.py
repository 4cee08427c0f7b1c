"""The part of a corpus that no character model was trained on, and sentences drawn from it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from wordkin.context.characters.model import CharacterModel
from wordkin.context.characters.seen import fingerprints
from wordkin.context.words import split_sentences
from wordkin.errors import WordkinError
from wordkin.progress import Reporter
from wordkin.text.corpus import encode
from wordkin.text.decoding import BLOCK
from wordkin.text.passages import plain_lines
from wordkin.text.reading import Reading, Text
from wordkin.text.wrapping import is_hard_wrapped

MOST_CHARACTERS = 1_000_000_000


@dataclass(frozen=True)
class HeldOut:
    passages: list[str]
    counts: dict[str, int]
    """Most frequent first."""
    lines_left_out: int

    def sentences(self, words: Sequence[str], contexts: int, seed: int) -> list[str]:
        """From a share of the passages that should hold each word three times as often as it is needed."""
        share = 3 * contexts / min(self.counts[word] for word in words)
        drawn = np.flatnonzero(np.random.default_rng(seed).random(len(self.passages)) < share)
        return [sentence for place in drawn.tolist() for sentence in split_sentences(self.passages[place])]


def held_out(corpus: Text, reading: Reading, models: Sequence[CharacterModel], report: Reporter) -> HeldOut:
    lines, left_out = _limited(plain_lines(corpus, replace(reading, unit="line") if models else reading, None)), 0
    if models:
        filled = np.flatnonzero([bool(line) for line in lines])
        seen = filled[np.isin(fingerprints(lines), np.concatenate([model.seen for model in models]))]
        for place in seen.tolist():
            lines[place] = ""
        if 0 < (left_out := len(seen)) == len(filled):
            raise WordkinError(
                "A character model was trained on every line of this text. Give the whole of its training text, "
                "whose last tenth was held out, or another text."
            )
        text = "\n".join(lines).strip()
        if reading.unit == "paragraph" or (reading.unit == "auto" and is_hard_wrapped(text[:BLOCK])):
            lines = list(plain_lines(["", text], Reading(unit="paragraph"), None))
    passages = list(filter(None, lines))
    encoded = encode(["", *passages], Reading(), 1, report)  # a first string could be taken for a file's name
    return HeldOut(passages, dict(zip(encoded.words, encoded.counts.tolist(), strict=True)), left_out)


def _limited(lines: Iterable[str]) -> list[str]:
    kept, size = [], 0
    for line in lines:
        if (size := size + len(line) + 1) > MOST_CHARACTERS:
            raise WordkinError(f"A probe takes up to {MOST_CHARACTERS:,} characters. Give it a part of the text.")
        kept.append(line)
    return kept
