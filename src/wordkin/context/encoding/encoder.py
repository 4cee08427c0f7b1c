"""The vector of any span of characters, at any layer of any transformer."""

import functools
import operator
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from wordkin.context.encoding import unrelated
from wordkin.context.encoding.batches import runs_of, token_states
from wordkin.context.encoding.network import Network
from wordkin.context.encoding.pieces import Floats, Ints, Pieces, Span, Tokenizer
from wordkin.context.encoding.pooling import Pooling, unit
from wordkin.context.words import WORDS, find_word
from wordkin.errors import WordkinError
from wordkin.progress import Progress, Reporter, silent

Layers = int | Iterable[int] | None
"""One layer, several, or None for all. 0 is the embeddings, and -1 the last."""

_CHARACTERS_AT_ONCE = 1 << 20  # sorted by length together; more would only take memory


class Encoder:
    """A loaded transformer. Threads may share one.

    A text longer than the window is covered by overlapping windows. Methods compute in float32, unless they are
    called with `bulk=True` and `bfloat16` is set.
    """

    def __init__(
        self, name: str, network: Network, tokenizer: Tokenizer, digest: str, pooling: Pooling | None = None
    ) -> None:
        """`digest` changes whenever the model's files do."""
        self.name, self.network, self.tokenizer, self.digest = name, network, tokenizer, digest
        self.pooling = pooling or Pooling()
        self.depth, self.dim, self.window = network.depth, network.dim, network.window
        self.bfloat16 = False

    def __repr__(self) -> str:
        return f"<wordkin.Encoder {self.name}: layers 0 to {self.depth} × {self.dim}, window {self.window}>"

    def layer_numbers(self, layers: Layers) -> list[int]:
        if layers is None:
            return list(range(self.depth + 1))
        numbers = [operator.index(layer) for layer in (layers if isinstance(layers, Iterable) else [layers])]
        if not numbers or not all(-self.depth - 1 <= layer <= self.depth for layer in numbers):
            raise WordkinError(f"{self.name} has layers 0 (the embeddings) to {self.depth}, so not {layers}.")
        return [layer % (self.depth + 1) for layer in numbers]

    def pieces(self, text: str, span: Span | str | None = None) -> list[str]:
        """The tokens that a span's vector is the mean of; without a span, all that the model reads."""
        (split,) = self.tokenizer.split([text])
        first, past = (0, len(split.ids)) if span is None else split.covering([_checked(text, span)])[0]
        return [self.tokenizer.name(token) for token in split.ids[first:past].tolist()]

    def vector(self, text: str, span: Span | str, layers: Layers = -1) -> Floats:
        """The vector of `text[start:end]`, or of a word that stands there once: (dim,), or else (layers, dim)."""
        return np.asarray(self.vectors([text], [span], layers)[0])

    def vectors(
        self,
        texts: Sequence[str],
        spans: Sequence[Span | str],
        layers: Layers = -1,
        *,
        bulk: bool = False,
        progress: Reporter = silent,
    ) -> Floats:
        """`vector` for each text and its span. A text that is given several times is read once."""
        if isinstance(texts, str) or len(texts) != len(spans):
            raise WordkinError("Give a list of texts, and a list with one (start, end) for each.")
        texts, located = list(texts), list(map(_checked, texts, spans))
        places: dict[str, list[int]] = {}
        for place, text in enumerate(texts):
            places.setdefault(text, []).append(place)
        numbers, groups = self.layer_numbers(layers), list(places.values())
        grouped = [[located[place] for place in group] for group in groups]
        vectors = np.full((len(texts), len(numbers), self.dim), np.nan, np.float32)
        for number, found in self.span_states(list(places), grouped, numbers, bulk=bulk, progress=progress):
            vectors[groups[number]] = found
        for place in np.flatnonzero(np.isnan(vectors[:, 0, 0]))[:1]:
            start, end = located[place]
            raise WordkinError(f"{self.name} has no token for {texts[place][start:end]!r:.80}. Choose another span.")
        return vectors if layers is None or isinstance(layers, Iterable) else vectors[:, 0]

    def span_states(
        self,
        texts: Sequence[str],
        spans: Sequence[Sequence[Span]],
        layers: Sequence[int],
        *,
        bulk: bool = False,
        progress: Reporter = silent,
    ) -> Iterator[tuple[int, Floats]]:
        """Each text's number and its spans' vectors, (spans, layers, dim), in the order that they finish.

        A span that no token overlaps gets NaN, and a text with only such spans is left out.
        """
        for start, split in self._split(texts):
            covers = [pieces.covering(spans[start + number]) for number, pieces in enumerate(split)]
            wanted = [_tokens_in(cover) for cover in covers]
            for done, (number, states) in enumerate(self.token_states(split, wanted, layers, bulk), start + 1):
                vectors = np.full((len(covers[number]), len(layers), self.dim), np.nan, np.float32)
                for span, (first, past) in enumerate(np.searchsorted(wanted[number], covers[number]).tolist()):
                    if past > first:
                        vectors[span] = states[:, first] if past == first + 1 else states[:, first:past].mean(axis=1)
                progress(Progress("encoding", done, len(texts), "texts"))
                yield start + number, vectors

    def token_states(
        self, texts: Sequence[Pieces], wanted: Sequence[Ints], layers: Sequence[int], bulk: bool = False
    ) -> Iterator[tuple[int, Floats]]:
        """Each text's number and its wanted tokens' vectors, (layers, tokens, dim), in the order that they finish."""
        return token_states(self.network, texts, wanted, layers, bulk and self.bfloat16)

    def embed(
        self, texts: Iterable[str], role: str = "text", *, bulk: bool = False, progress: Reporter = silent
    ) -> Floats:
        """Each text's vector, of length 1, pooled as the model prescribes. A text with no tokens gets zeros.

        `role` is text, query or document, for models that want a prompt before those.
        """
        if isinstance(texts, str):
            raise WordkinError("Give a list of texts, even for one: [text].")
        texts = list(texts)
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        vectors = np.zeros((len(rows), self.sentence_dim), np.float32)
        for start, split in self._split(list(rows), self.pooling.prompts.get(role, "")):
            wanted = [self.pooling.pooled_tokens(p) if is_readable(p) else np.arange(0) for p in split]
            for done, (number, states) in enumerate(self.token_states(split, wanted, [self.depth], bulk), start + 1):
                vectors[start + number] = self.pooling.pool(states[0], wanted[number])
                progress(Progress("encoding", done, len(rows), "texts"))
        return unit(vectors)[[rows[text] for text in texts]]

    @property
    def sentence_dim(self) -> int:
        return len(self.pooling_at(self.depth).pool(np.ones((1, self.dim), np.float32), np.arange(1)))

    def pooling_at(self, layer: int) -> Pooling:
        """The model's own way holds for its last layer. Any other is averaged."""
        if layer == self.depth and self.pooling.unsupported:
            raise WordkinError(f"{self.name} {self.pooling.unsupported}. Choose another model for whole sentences.")
        return self.pooling if layer == self.depth else Pooling()

    @functools.cached_property
    def baselines(self) -> tuple[float, ...]:
        """For each layer, the mean cosine of different words in unrelated English sentences."""
        return tuple(unrelated.remembered(self.digest, lambda: list(self.baselines_in(unrelated.SENTENCES))))

    def baselines_in(self, texts: Sequence[str]) -> tuple[float, ...]:
        """`baselines`, from a few dozen unrelated sentences of your own."""
        split, layers = self.tokenizer.split(texts), self.layer_numbers(None)
        found = dict(self.token_states(split, [np.arange(len(pieces.ids)) for pieces in split], layers))
        read = [split[number] for number in found]
        return tuple(unrelated.word_cosine(read, [states[layer] for states in found.values()]) for layer in layers)

    def input_rows(self) -> Floats:
        """The model's own table: one row for each token ID."""
        return self.network.input_rows().copy()

    def position_vectors(self) -> Floats | None:
        """What the model adds to the token at each position, or None if it tells positions apart in attention."""
        vectors = self.network.position_vectors()
        return None if vectors is None else vectors.copy()

    def _split(self, texts: Sequence[str], prompt: str = "") -> Iterator[tuple[int, list[Pieces]]]:
        for run in runs_of([len(text) if isinstance(text, str) else 0 for text in texts], _CHARACTERS_AT_ONCE):
            yield run.start, self.tokenizer.split(texts[run], prompt)


def is_readable(pieces: Pieces) -> bool:
    """Special tokens and white space alone say nothing."""
    return bool(pieces.own and pieces.text.strip())


def _checked(text: str, span: Span | str) -> Span:
    if isinstance(span, str):
        found = find_word(text, [words]) if (words := WORDS.words(span)) else []
        if len(found) != 1:
            raise WordkinError(f"{span!r:.80} stands {len(found)} times in {text!r:.80}. Give a (start, end) instead.")
        return found[0]
    start, end = span
    if not 0 <= start < end <= len(text):
        raise WordkinError(f"The span {start} to {end} is empty, or outside a text of {len(text):,} characters.")
    return start, end


def _tokens_in(covers: Ints) -> Ints:
    return np.array(sorted({token for first, past in covers.tolist() for token in range(first, past)}), np.int64)
