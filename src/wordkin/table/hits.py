"""A word that a search found, and how a list of them is set out, with or without runs."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

from wordkin.table.uncertainty import Spread

TOP = 10


@dataclass(frozen=True, slots=True)
class Hit:
    word: str
    score: float


@dataclass(frozen=True, slots=True)
class CheckedHit(Hit):
    """A hit from a table that has runs."""

    spread: Spread
    in_top_ten: int
    """How many of the runs have the word among their first ten."""


def are_checked(hits: Sequence[Hit]) -> bool:
    return any(isinstance(hit, CheckedHit) for hit in hits)


def record_columns(hits: Sequence[Hit]) -> tuple[str, ...]:
    return ("rank", "word", "score", *("mean", "low", "high", "runs", "lacking", "in_top_ten") * are_checked(hits))


def record_rows(hits: Sequence[Hit]) -> list[tuple[object, ...]]:
    def checks(hit: Hit) -> tuple[object, ...]:
        return (*astuple(hit.spread), hit.in_top_ten) if isinstance(hit, CheckedHit) else ()

    return [(rank, hit.word, hit.score, *checks(hit)) for rank, hit in enumerate(hits, 1)]


def check_header(hits: Sequence[Hit]) -> tuple[str, ...]:
    return ("90% interval", "in top ten") * are_checked(hits)


def check_cells(hit: Hit) -> tuple[str, ...]:
    if not isinstance(hit, CheckedHit):
        return ()
    lacking = f" ({hit.spread.lacking} lack)" * bool(hit.spread.lacking)
    return hit.spread.span(), f"{hit.in_top_ten:>{len(str(hit.spread.runs))}} of {hit.spread.runs}{lacking}"


def check_notes(hits: Sequence[Hit]) -> list[str]:
    spreads = [hit.spread for hit in hits if isinstance(hit, CheckedHit)]
    if not spreads:
        return []
    lacking = ' "lack" counts the runs with no vector for that word, or for one in the query.'
    text = f"Intervals and counts are over {spreads[0].runs} runs on documents drawn with replacement."
    return [text + lacking * any(spread.lacking for spread in spreads)]
