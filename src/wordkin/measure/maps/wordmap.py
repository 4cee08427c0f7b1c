"""A finished map, which can place further words and write itself out."""

import functools
import json
import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError
from wordkin.measure.maps import map_format
from wordkin.measure.maps.drawing import Drawing
from wordkin.measure.maps.figure import map_figure
from wordkin.measure.maps.fitting import FEWEST_FOR_TSNE
from wordkin.measure.maps.neighbours import Nearest, Points, Vectors, units
from wordkin.measure.maps.page import map_page
from wordkin.measure.maps.placing import DECIMALS, among_neighbours
from wordkin.measure.maps.records import Distortion, Link, Placement, Summary
from wordkin.measure.reports.figures import Figure
from wordkin.measure.reports.sheets import write_sheet
from wordkin.output import PathLike, replacing
from wordkin.results import data_frame
from wordkin.table.finding import Finder, Found
from wordkin.table.matrix import read_only
from wordkin.table.queries import many
from wordkin.table.search import Search
from wordkin.table.table import Table

_GUIDES = 10


class WordMap:
    """Words on a plane, the most frequent first. Nothing that is asked of a map changes it."""

    def __init__(self, table: Table, rows: NDArray[np.intp], vectors: Vectors, drawing: Drawing, seed: int) -> None:
        """Use `wordkin.word_map` to make one."""
        self._table, self._rows, self._vectors, self._seed = table, rows, vectors, seed
        self._finder, self.drawing = Finder(table.contents), drawing

    @functools.cached_property
    def words(self) -> tuple[str, ...]:
        words = self._table.contents.words
        return tuple(words[row] for row in self._rows.tolist())

    @property
    def points(self) -> Points:
        """Read-only, with shape (words, 2)."""
        return read_only(self.drawing.points)

    @property
    def kept(self) -> NDArray[np.int64]:
        """For each word, how many of its true neighbours are also among its nearest on the map."""
        return np.asarray(self.drawing.kept.sum(axis=1))

    @property
    def distortion(self) -> Distortion:
        k, correlation = self.drawing.kept.shape[1], self.drawing.correlation
        kept, chance = (float(self.drawing.kept.mean()), k / (len(self) - 1)) if k else (None, None)
        return Distortion(k, kept, chance, None if math.isnan(correlation) else correlation)

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return repr(self.summary())

    def _repr_html_(self) -> str:
        return self.figure()._repr_html_()

    def place(self, word: str) -> Placement:
        """Where a word is, or else where it lands. A table with n-grams or a tokenizer can place unseen words."""
        found = self._finder.require(word)
        if not found.vector.any():
            raise WordkinError(f"The vector of {found.name!r} is zero, so it has no direction and no place on a map.")
        own = np.flatnonzero(np.isin(self._rows, found.rows))
        if found.composed or not len(own):
            return self._land(found, own)
        return self.at(int(own[0]))

    def at(self, index: int) -> Placement:
        """The placement of `words[index]`. With a tokenizer, that may be a piece that no typed word leads to."""
        points, neighbours, cosines, kept, _ = self.drawing
        word, (x, y) = self._table.contents.words[int(self._rows[index])], points[index].tolist()
        return Placement(word, x, y, True, self._links(neighbours[index], cosines[index], kept[index]))

    def place_many(self, words: Iterable[str]) -> tuple[Placement, ...]:
        return tuple(map(self.place, many(words)))

    def summary(self, place: Iterable[str] = ()) -> Summary:
        """The map's size, method and distortion, and the places of any words that are named."""
        method = "PCA" if len(self) < FEWEST_FOR_TSNE else "t-SNE"
        placed = tuple({placement.word: placement for placement in self.place_many(place)}.values())
        return Summary(len(self), len(self._table), self._table.dim, method, self._seed, self.distortion, placed)

    def coordinates(self, place: Iterable[str] = ()) -> Iterator[dict[str, Any]]:
        """A flat record for each of the map's words, and then for each further word that is named."""
        further = [(p.word, (p.x, p.y), p.kept) for p in self.summary(place).placed if not p.fitted]
        own = zip(self.words, self.points.tolist(), self.kept.tolist(), strict=True)
        for fitted, entries in ((True, own), (False, further)):
            for word, (x, y), kept in entries:
                yield {"word": word, "x": x, "y": y, "kept": kept, "fitted": fitted}

    def to_frame(self, place: Iterable[str] = ()) -> Any:
        """`coordinates` as a pandas DataFrame."""
        return data_frame(list(self.coordinates(place)))

    def figure(self, place: Iterable[str] = (), *, title: str = "") -> Figure:
        """A still picture, with a close-up of each of the first few words of `place`."""
        return map_figure(self, self.summary(place), title)

    def save(self, path: PathLike, place: Iterable[str] = (), *, title: str = "") -> None:
        """Write .html, .svg, .png or .pdf with the words of `place` marked, or the coordinates as .csv or .json."""
        kind, place = map_format(path), list(many(place))
        if kind == "csv":
            return write_sheet(path, self.coordinates(place))
        if kind == "json":
            text = json.dumps(self.summary(place).to_dict() | {"points": list(self.coordinates(place))})
        elif kind == "html":
            text = map_page(self, self.summary(place), title or "Map of words")
        else:
            return self.figure(place, title=title).save(path)
        with replacing(path) as draft:
            draft.write_text(text, "utf-8")

    @functools.cached_property
    def _search(self) -> Search:
        return Search(self._vectors)

    def _land(self, found: Found, pieces: NDArray[np.intp]) -> Placement:
        """As in `Table.nearest`, a composed word's own pieces are not its neighbours, unless there is no other."""
        [ranked] = self._search.best(units(found.vector[None]), _GUIDES + len(pieces), len(self))
        rows, cosines = zip(*([hit for hit in ranked if hit[0] not in pieces] or ranked)[:_GUIDES], strict=True)
        nearest = Nearest(np.array([rows], np.int32), np.array([cosines], np.float32))
        at = np.round(among_neighbours(self.points, nearest)[0], DECIMALS)
        k = self.distortion.neighbours
        true, distances = nearest.first(k), np.square(self.points - at).sum(axis=1)
        kept = distances[true.rows[0]] <= np.partition(distances, k - 1)[k - 1]
        links, composed = self._links(true.rows[0], true.cosines[0], kept), (found.composed,) if found.composed else ()
        return Placement(found.name, float(at[0]), float(at[1]), False, links, composed)

    def _links(self, rows: NDArray[np.int32], cosines: Vectors, kept: NDArray[np.bool_]) -> tuple[Link, ...]:
        words = self._table.contents.words
        parts = self._rows[rows].tolist(), cosines.tolist(), self.points[rows].tolist(), kept.tolist()
        return tuple(Link(words[row], score, x, y, near) for row, score, (x, y), near in zip(*parts, strict=True))
