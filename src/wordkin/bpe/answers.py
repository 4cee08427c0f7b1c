"""What a tokenizer shows of itself and of a text."""

from collections.abc import Sequence
from dataclasses import dataclass

from wordkin.errors import counted
from wordkin.results import Grid, Layout, Result

PIECE_GAP = "|"


def visible(piece: str) -> str:
    return piece.replace(" ", "␣")


@dataclass(frozen=True, repr=False)
class Tokens(Result):
    ids: list[int]
    pieces: list[str]
    offsets: list[tuple[int, int]]
    """Each token's slice of the text, in characters. Part of a character has the slice of the whole."""

    def layout(self) -> Layout:
        rows = zip(self.ids, self.pieces, self.offsets, strict=True)
        header = ("ID", "piece", "start", "end")
        return [Grid([(str(number), visible(piece), *span) for number, piece, span in rows], header)]


@dataclass(frozen=True)
class Step:
    merge: int
    """Counted from 1."""
    left: str
    right: str
    token: str
    count: int | None
    """How often the pair stood in the corpus, overlaps included. Only wordkin's own files say."""
    vocab_size: int
    corpus_tokens: int | None
    """The corpus's length after this merge."""


@dataclass(frozen=True, repr=False)
class History(Result):
    vocab_size: int
    merges: int
    corpus_symbols: int | None
    """The corpus's length before any merge."""
    corpus_tokens: int | None
    steps: tuple[Step, ...]

    def layout(self) -> Layout:
        summary = f"{counted(self.vocab_size, 'token')}, {counted(self.merges, 'merge')}."
        if self.corpus_symbols and self.corpus_tokens:
            summary += (
                f" They shorten the corpus from {self.corpus_symbols:,} tokens to {self.corpus_tokens:,},"
                f" by a factor of {self.corpus_symbols / self.corpus_tokens:.2f}."
            )
        if not self.steps:
            return [summary]
        header = ("merge", "left", "right", "token", "vocabulary", "count", "corpus")
        width = len(header) if self.corpus_tokens else -2
        rows = [
            (s.merge, *map(visible, (s.left, s.right, s.token)), s.vocab_size, s.count, s.corpus_tokens)[:width]
            for s in self.steps
        ]
        rest = self.merges - len(self.steps)
        return [summary, Grid(rows, header[:width]), *[f"… and {counted(rest, 'more merge')}."] * bool(rest)]


@dataclass(frozen=True)
class Stage:
    merge: int
    """The merge that led here; 0 at the start."""
    pieces: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class Splitting(Tokens):
    merges: int | None
    """How many merges were allowed, if the tokenizer has any."""
    stages: tuple[Stage, ...]
    """The pieces after each merge that changed them, for a short text."""

    def layout(self) -> Layout:
        rows = [(stage.merge, len(stage.pieces), _in_a_row(stage.pieces)) for stage in self.stages]
        after = "" if self.merges is None else f" after {counted(self.merges, 'merge')}"
        stages: Layout = [Grid(rows, ("merge", "tokens", "pieces"))] if len(rows) > 1 else []
        return [*stages, f"{counted(len(self.ids), 'token')}{after}:", _in_a_row(self.pieces)]


def _in_a_row(pieces: Sequence[str]) -> str:
    return PIECE_GAP.join(map(visible, pieces))


@dataclass(frozen=True, repr=False)
class Decoded(Result):
    text: str

    def layout(self) -> Layout:
        return [self.text]
