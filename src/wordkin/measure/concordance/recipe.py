"""How a corpus must be read so that its tokens are a table's."""

import dataclasses
import functools
from dataclasses import dataclass
from typing import Any

import xxhash

from wordkin.errors import WordkinError
from wordkin.table.contents import Contents
from wordkin.table.words import to_bytes
from wordkin.text.reading import Reading
from wordkin.text.splitting import Splitter

_CASE_SAMPLE = 500  # of a table's first words


@dataclass(frozen=True)
class Recipe:
    contents: Contents
    given: Reading
    document: str

    @functools.cached_property
    def reading(self) -> Reading:
        """A table from elsewhere does not say how its text was split, so there the caller's choice stands."""
        contents, given = self.contents, self.given
        if contents.tokenizer is not None:
            return dataclasses.replace(given, split="words")
        if contents.origin is None:
            first = (contents.words[row] for row in range(min(_CASE_SAMPLE, len(contents.words))))
            return dataclasses.replace(given, keep_case=given.keep_case or any(map(str.istitle, first)))
        if contents.splitter.split == "custom" and not callable(given.split):
            raise WordkinError("This model's text was split by a Python function. Pass the same one as split=.")
        split = given.split if contents.splitter.split == "custom" else contents.splitter.split
        return dataclasses.replace(given, split=split, keep_case=contents.splitter.keep_case)

    @property
    def splitter(self) -> Splitter:
        split = self.reading.split
        return Splitter(split if isinstance(split, str) else "custom", self.reading.keep_case)

    @property
    def min_count(self) -> int:
        return int(self.contents.origin.settings["min_count"]) if self.contents.origin else 1

    def identity(self) -> list[Any]:
        """All that an index depends on, beside the files. Models that read text alike share one."""
        contents, origin = self.contents, self.contents.origin
        long_parts = [contents.tokenizer or "", contents.phrases.text if contents.phrases else ""]
        long_parts += contents.words.all if origin and origin.growth else ()
        summed = xxhash.xxh3_128_hexdigest(to_bytes("\0".join(long_parts)))
        return [
            dataclasses.astuple(self.reading),
            self.document,
            self.min_count,
            origin and origin.corpus.lines,
            summed,
        ]
