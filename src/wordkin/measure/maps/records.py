"""What a map says about itself and about one word."""

from dataclasses import dataclass

from wordkin.errors import counted
from wordkin.results import Grid, Layout, Records, Result
from wordkin.table.answers import Composed


@dataclass(frozen=True)
class Link:
    """A true neighbour, and where it is."""

    word: str
    score: float
    x: float
    y: float
    kept: bool
    """Whether it is also among the nearest on the map."""


@dataclass(frozen=True, repr=False)
class Placement(Result):
    word: str
    x: float
    y: float
    fitted: bool
    """Whether the word is one of the map's own. Any other is put among its neighbours."""
    neighbours: tuple[Link, ...]
    """The nearest by cosine among the map's words."""
    composed: tuple[Composed, ...] = ()

    @property
    def kept(self) -> int:
        return sum(link.kept for link in self.neighbours)

    def layout(self) -> Layout:
        where = f"{self.word!r} {'is' if self.fitted else 'lands'} at ({self.x:.2f}, {self.y:.2f})."
        if not self.neighbours:
            return [where, *map(str, self.composed)]
        rows = [(link.word, link.score, "yes" if link.kept else "no") for link in self.neighbours]
        kept = f" It keeps {self.kept} of its {counted(len(rows), 'true neighbour')} among the map's words."
        grid = Grid(rows, ("true neighbour", "cosine", f"among the {len(rows)} nearest on the map"))
        return [where + kept, grid, *map(str, self.composed)]

    def records(self) -> Records:
        rows = [(link.word, link.score, link.x, link.y, link.kept) for link in self.neighbours]
        return ("word", "score", "x", "y", "kept"), rows


@dataclass(frozen=True, repr=False)
class Distortion(Result):
    """How much of the table survives on the plane."""

    neighbours: int
    """How many nearest words are compared."""
    kept: float | None
    """The share of true neighbours that are also among the nearest on the map."""
    chance: float | None
    """What words scattered at random would keep."""
    correlation: float | None
    """Spearman's, between two words' cosine and their closeness on the map."""

    def sentences(self) -> list[str]:
        if self.kept is None or self.chance is None:
            return ["A single word has no neighbours, so there is nothing to distort."]
        nearest = f"{self.neighbours} true neighbours" if self.neighbours > 1 else "true neighbour"
        chance = f"{self.chance:.0%}" if self.chance >= 0.01 else "under 1%"
        lines = [f"On average the map keeps {self.kept:.0%} of a word's {nearest} next to it (chance: {chance})."]
        if self.correlation is not None:
            lines.append(f"Closeness on the map follows cosine with a rank correlation of {self.correlation:.2f}.")
        return lines

    def layout(self) -> Layout:
        return [" ".join(self.sentences())]


@dataclass(frozen=True, repr=False)
class Summary(Result):
    words: int
    table_words: int
    dim: int
    method: str
    seed: int
    distortion: Distortion
    placed: tuple[Placement, ...] = ()

    def heading(self) -> str:
        words = f"{self.words:,} of the table's " * (self.words < self.table_words) + counted(self.table_words, "word")
        how = f"t-SNE (seed {self.seed})" if self.method == "t-SNE" else self.method
        return f"{words}, flattened from {counted(self.dim, 'dimension')} by {how}."

    def caveat(self) -> str:
        warning = "The axes, the gaps between clusters and the clusters' sizes mean nothing." * (self.method == "t-SNE")
        return " ".join([*self.distortion.sentences(), warning]).strip()

    def layout(self) -> Layout:
        return [self.heading(), self.caveat(), *(part for placement in self.placed for part in placement.layout())]
