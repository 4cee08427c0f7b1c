"""The models of a probe: each gives the words one matrix for each of its layers."""

import os
from collections.abc import Iterator, Sequence

import numpy as np

from wordkin.context.averaging import Occurrences, average_words
from wordkin.context.characters.model import CharacterModel
from wordkin.context.encoding.encoder import Encoder
from wordkin.context.encoding.loading import is_encoder, load_encoder
from wordkin.context.encoding.pieces import Floats
from wordkin.errors import WordkinError, listed, note
from wordkin.output import PathLike
from wordkin.progress import Reporter
from wordkin.table.files import load
from wordkin.table.finding import Finder
from wordkin.table.table import Table

AnyModel = PathLike | Encoder | CharacterModel | Table


class Subject:
    name: str
    kind: str
    seed: int | None = None
    run: int | None = None
    characters: CharacterModel | None = None

    def knows(self, word: str) -> bool:
        raise NotImplementedError

    def layers(self, found: Occurrences, report: Reporter) -> Sequence[tuple[int | None, Floats]]:
        raise NotImplementedError

    def cautions(self, found: Occurrences) -> Iterator[str]:
        return iter(())

    def can_answer(self, words: Sequence[str]) -> bool:
        """A replica may lack a word by the luck of its draw. For a model itself that is an error."""
        unknown = listed([repr(word) for word in words if not self.knows(word)])
        if unknown and not self.run:
            raise WordkinError(f"{self.name} cannot read {unknown}. Choose other words, or leave it out.")
        if unknown:
            note(f"Left out run {self.run} of {self.name}, which lacks {unknown}.")
        return not unknown


class _Static(Subject):
    kind = "static"

    def __init__(self, name: str, table: Table, run: int | None = None) -> None:
        self.name, self._table, self._finder = name, table, Finder(table.contents)
        self.seed, self.run = table.origin.settings.get("seed") if table.origin and not run else None, run

    def knows(self, word: str) -> bool:
        found = self._finder.find(word)
        return found is not None and bool(found.vector.any())

    def layers(self, found: Occurrences, report: Reporter) -> Sequence[tuple[int | None, Floats]]:
        return [(None, np.array([self._table[word] for word in found.words]))]


class _Contextual(Subject):
    def __init__(self, encoder: Encoder) -> None:
        from wordkin.context.characters.encoder import CharacterEncoder

        self.name, self.kind, self._encoder = encoder.name, "pretrained", encoder
        if isinstance(encoder, CharacterEncoder):
            self.kind, self.characters, self.seed = "character", encoder.model, encoder.model.info.recipe.seed

    def knows(self, word: str) -> bool:
        (pieces,) = self._encoder.tokenizer.split([word])
        return bool(pieces.own) and self._encoder.tokenizer.unknown not in pieces.ids[pieces.own].tolist()

    def layers(self, found: Occurrences, report: Reporter) -> Sequence[tuple[int | None, Floats]]:
        return list(enumerate(average_words(self._encoder, found, progress=report).vectors))

    def cautions(self, found: Occurrences) -> Iterator[str]:
        if self.characters is None:
            yield f"{self.name} does not record its training text, so it may have seen these sentences."
            return
        text = "".join(found.texts)
        if foreign := len(text.translate(dict.fromkeys(map(ord, self.characters.info.alphabet)))):
            yield f"{foreign / len(text):.1%} of the contexts' characters are outside a character model's alphabet."


def subjects_of(models: Sequence[AnyModel], device: str) -> list[Subject]:
    if not models:
        raise WordkinError("A probe needs at least one model.")
    return [subject for number, model in enumerate(models, 1) for subject in _opened(model, f"model {number}", device)]


def _opened(model: AnyModel, name: str, device: str) -> list[Subject]:
    if isinstance(model, str | os.PathLike):
        name, model = os.fspath(model), load_encoder(model, device=device) if is_encoder(model) else load(model)
    if isinstance(model, CharacterModel):
        model = model.encoder(name, device)
    if isinstance(model, Table):
        return [_Static(name, model), *(_Static(name, table, run) for run, table in enumerate(model.runs, 1))]
    if not isinstance(model, Encoder):
        raise WordkinError(f"A model is a name, an encoder or a table, not a {type(model).__name__}.")
    return [_Contextual(model)]
