"""What `senses` returns."""

from dataclasses import dataclass

from wordkin.context.encoding.pieces import Span
from wordkin.errors import counted
from wordkin.results import Grid, Layout, Records, Result
from wordkin.table.hits import Hit
from wordkin.text.outline import place_text

FEW_USES = 20
_CHARACTERS_EACH_SIDE = 55


@dataclass(frozen=True)
class Use:
    sentence: str
    span: Span
    file: str | None
    line: int
    """Where its passage starts."""
    sense: int
    """From 1."""
    cosine: float
    """With the centre of its sense; in a list of nearest uses, with the given sentence's word."""

    def place(self) -> str:
        return place_text(self.file, self.line)


@dataclass(frozen=True)
class Sense:
    number: int
    uses: int
    share: float
    within: float | None
    """The mean cosine of two of its uses."""
    between: float | None
    """The mean cosine of its uses with those of the other senses."""
    keywords: tuple[str, ...]
    """Words that its sentences have more often than the others."""
    typical: tuple[Use, ...]


@dataclass(frozen=True)
class Given:
    """The word in a sentence of the user's."""

    sentence: str
    span: Span
    pieces: tuple[str, ...]
    sense: int | None
    nearest: tuple[Use, ...]


@dataclass(frozen=True)
class LayerCosine:
    layer: int
    cosine: float
    baseline: float


@dataclass(frozen=True, repr=False)
class Senses(Result):
    word: str
    model: str
    layer: int
    baseline: float
    """That layer's mean cosine between unrelated words."""
    found: int
    """The word's occurrences in the corpus, of which `uses` is an even sample."""
    senses: tuple[Sense, ...]
    uses: tuple[Use, ...]
    given: tuple[Given, ...]
    layers: tuple[LayerCosine, ...]
    """Between two given sentences."""
    static_neighbours: tuple[Hit, ...]
    static_source: str | None

    def layout(self) -> Layout:
        parts = self._senses() if self.senses else []
        for given in self.given:
            parts.append(f"{excerpt(given.sentence, given.span)}   (pieces: {' '.join(given.pieces)})")
            if given.nearest:
                rows = [(use.cosine, use.sense, use.place(), excerpt(use.sentence, use.span)) for use in given.nearest]
                title = f"nearest uses, with sense {given.sense} the nearest (unrelated words: {self.baseline:.3f})"
                parts.append(Grid(rows, ("cosine", "sense", "place", title)))
        if self.layers:
            cosines = [(row.layer, row.cosine, row.baseline, row.cosine - row.baseline) for row in self.layers]
            parts.append(Grid(cosines, ("layer", "cosine of the two", "unrelated words", "difference")))
        if self.static_neighbours:
            words = ", ".join(hit.word for hit in self.static_neighbours)
            parts.append(f"With one row for all its uses, in {self.static_source}, its neighbours are: {words}.")
        return parts

    def records(self) -> Records:
        if not self.uses:
            return ("layer", "cosine", "baseline"), [(row.layer, row.cosine, row.baseline) for row in self.layers]
        rows = [(use.sense, use.cosine, use.file, use.line, use.sentence, *use.span) for use in self.uses]
        return ("sense", "cosine", "file", "line", "sentence", "start", "end"), rows

    def _senses(self) -> Layout:
        sample = f", drawn from {self.found:,}" * (self.found > len(self.uses))
        caution = " So few uses give only a rough grouping." * (len(self.uses) < FEW_USES)
        parts: Layout = [
            f"{self.word!r} has {counted(len(self.senses), 'sense')} in {counted(len(self.uses), 'use')}{sample}. "
            f"Cosines are at layer {self.layer}, where unrelated words have {self.baseline:.3f}.{caution}"
        ]
        for sense in self.senses:
            title = f"Sense {sense.number}: {sense.share:.0%}, {counted(sense.uses, 'use')}."
            cosines = {"within it": sense.within, "with the rest": sense.between}
            if known := [f"{cosine:.3f} {where}" for where, cosine in cosines.items() if cosine is not None]:
                title += f" Cosine {', '.join(known)}."
            title += f" Often with: {', '.join(sense.keywords)}." * bool(sense.keywords)
            parts += [title, Grid([("", use.place(), excerpt(use.sentence, use.span)) for use in sense.typical])]
        return parts


def excerpt(sentence: str, span: Span) -> str:
    before, word, after = sentence[: span[0]], sentence[span[0] : span[1]], sentence[span[1] :]
    if len(before) > _CHARACTERS_EACH_SIDE:
        before = "…" + before[-_CHARACTERS_EACH_SIDE:].split(" ", 1)[-1]
    if len(after) > _CHARACTERS_EACH_SIDE:
        after = after[:_CHARACTERS_EACH_SIDE].rsplit(" ", 1)[0] + "…"
    return " ".join(f"{before}[{word}]{after}".split())
