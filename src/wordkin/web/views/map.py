"""View 4: the table on a plane, where any typed word lands among its neighbours."""

import weakref
from typing import TYPE_CHECKING, Any, Literal

from wordkin.measure.maps import DEFAULT_WORDS, MOST_WORDS
from wordkin.progress import Reporter
from wordkin.table.table import Table
from wordkin.web import recipes
from wordkin.web.calls import Call
from wordkin.web.views import View, within

if TYPE_CHECKING:
    from wordkin.measure.maps.wordmap import WordMap

view = View(
    4,
    "Map",
    "The whole table on one plane",
    "t-SNE sets each word down near the words whose vectors are most like its own. Two dimensions cannot hold all "
    "that a table knows, so a dot's colour says how many of its true neighbours stayed close. Type any word to see "
    "where it lands, and which neighbours the map has lost.",
)

_KEPT_MAPS = 4
_MOST_MARKED = 200
_Stage = tuple["WordMap", int]
_growing: weakref.WeakKeyDictionary[Table, dict[tuple[int, int], _Stage]] = weakref.WeakKeyDictionary()
"""For each table, size and seed: as much of the map as its running job has finished, and the size that it will have."""


@view.endpoint
def whole(call: Call, model: str, size: int, seed: int) -> dict[str, Any]:
    from wordkin.measure.maps.page import packed_map

    _recipe(call, model, size, seed)
    return packed_map(_finished(call, model, size, seed))


@view.endpoint
def so_far(call: Call, model: str, size: int, seed: int, have: int) -> dict[str, Any] | None:
    """While the page waits for the whole: the words that have their places, if they are more than it has."""
    from wordkin.measure.maps.page import packed_map

    stage = _growing.get(call.table(model), {}).get((size, seed))
    return packed_map(*stage) if stage and len(stage[0]) > have else None


@view.endpoint
def place(call: Call, model: str, size: int, seed: int, word: str, index: int | None = None) -> dict[str, Any]:
    """While the map grows, the answer is for as much of it as there is. The page asks again at each stage."""
    from wordkin.measure.maps.page import packed_placement

    stage = _growing.get(call.table(model), {}).get((size, seed))
    word_map = stage[0] if stage else _finished(call, model, size, seed)
    if index is not None and 0 <= index < len(word_map) and word_map.words[index] == word:
        placement = word_map.at(index)
    else:
        placement = word_map.place(word)
    _recipe(call, model, size, seed, placement.word)
    return packed_placement(placement, growing=bool(stage))


@view.endpoint
def save(
    call: Call, model: str, size: int, seed: int, words: list[str], kind: Literal["html", "svg", "png", "csv"]
) -> dict[str, str]:
    within("The number of marked words", len(words), 0, _MOST_MARKED)
    word_map = _finished(call, model, size, seed)

    def write(_: Reporter) -> dict[str, str]:
        word_map.save(path := call.bench.new_file(f".{kind}"), words)
        return {"address": call.bench.share(path, f"map.{kind}")}

    return call.job(("map file", call.table(model), size, seed, tuple(words), kind), f"Writing map.{kind}", write)


def _finished(call: Call, model: str, size: int, seed: int) -> "WordMap":
    from wordkin.measure.maps.making import growing_map

    table = call.table(model)
    within("The number of words", size, 1, MOST_WORDS)

    def make(report: Reporter) -> "WordMap":
        stages = _growing.setdefault(table, {})
        try:
            for stage in growing_map(table, size, seed, report):
                if len(stage[0]) < stage[1]:
                    stages[size, seed] = stage
        finally:
            stages.pop((size, seed), None)
        return stage[0]

    return call.job(("map", table, size, seed), "Drawing the map, once", make, keep=_KEPT_MAPS)


def _recipe(call: Call, model: str, size: int, seed: int, word: str | None = None) -> None:
    limit, chosen = None if size == DEFAULT_WORDS else size, None if seed == 1 else seed
    python = [f"drawn = {recipes.python('wordkin.word_map', call.shown(model), words=limit, seed=chosen)}"]
    python.append('drawn.save("map.html")' if word is None else recipes.python("drawn.place", word))
    output = "map.html" if word is None else None
    call.recipe(python, [recipes.command("map", call.shown(model), o=output, limit=limit, seed=chosen, place=word)])
