"""A trained character model and its file, as docs/probe.md specifies. Opening one needs no torch."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from wordkin.context.encoding.extra import torch_device
from wordkin.errors import WordkinError, listed
from wordkin.output import PathLike, expanded
from wordkin.results import Grid, Layout, Result, plain
from wordkin.tensors import MALFORMED, mapped_tensor, read_header, save_tensors

if TYPE_CHECKING:
    from wordkin.context.encoding.encoder import Encoder

VERSION = 1
WIDTH, WINDOW, BLOCKS, HEADS, FEED_FORWARD = 128, 128, 4, 4, 512
BLOCK_SHAPES = {
    "attention.in": (3 * WIDTH, WIDTH),
    "attention.out": (WIDTH, WIDTH),
    "attention.norm.gain": (WIDTH,),
    "attention.norm.bias": (WIDTH,),
    "feed.in": (FEED_FORWARD, WIDTH),
    "feed.in.bias": (FEED_FORWARD,),
    "feed.out": (WIDTH, FEED_FORWARD),
    "feed.out.bias": (WIDTH,),
    "feed.norm.gain": (WIDTH,),
    "feed.norm.bias": (WIDTH,),
}
_KEY = "wordkin.charlm"


def shapes(characters: int) -> dict[str, tuple[int, ...]]:
    blocks = {f"{block}.{name}": shape for block in range(BLOCKS) for name, shape in BLOCK_SHAPES.items()}
    return {"embedding": (characters, WIDTH), **blocks}


@dataclass(frozen=True)
class TrainingText:
    files: tuple[str, ...]
    """Names without their folders."""
    characters: int
    held_out_from: int
    """Training saw only the characters before this one."""
    sha256: str


@dataclass(frozen=True, kw_only=True)
class Recipe:
    updates: int
    batch: int
    rate: float
    seed: int


@dataclass(frozen=True, repr=False)
class CharacterInfo(Result):
    alphabet: str
    parameters: int
    text: TrainingText
    recipe: Recipe
    training_loss: float
    """Over the last 100 updates. Losses are in nats a character."""
    validation_loss: float
    bigram_loss: float
    """What counting pairs of characters scores on the same held-out text."""
    validated_characters: int

    def layout(self) -> Layout:
        text, recipe = self.text, self.recipe
        rows = [
            ("text", f"{listed(text.files) or 'given from Python'}: {text.characters:,} characters"),
            ("held out", f"the last {text.characters - text.held_out_from:,}"),
            ("updates", f"{recipe.updates:,} (batch {recipe.batch}, rate {recipe.rate:g}, seed {recipe.seed})"),
            ("training loss", f"{self.training_loss:.4f}"),
            ("validation loss", f"{self.validation_loss:.4f} over {self.validated_characters:,} characters"),
            ("bigram loss", f"{self.bigram_loss:.4f} from counting pairs of characters"),
        ]
        return [
            f"A character transformer: {len(self.alphabet):,} characters, {self.parameters:,} parameters.",
            Grid(rows),
        ]


@dataclass(frozen=True, eq=False, repr=False)
class CharacterModel:
    info: CharacterInfo
    weights: Mapping[str, NDArray[np.float32]]
    seen: NDArray[np.uint64]
    """The fingerprints of the lines that it was trained on."""

    def __repr__(self) -> str:
        return repr(self.info)

    def _repr_html_(self) -> str:
        return self.info._repr_html_()

    def encoder(self, name: str = "the character model", device: str = "cpu") -> "Encoder":
        place = torch_device(device)
        from wordkin.context.characters.encoder import CharacterEncoder

        return CharacterEncoder(name, self, place)

    def digest(self) -> str:
        return _checksum(plain(self.info), dict(self.weights))

    def save(self, path: PathLike) -> None:
        tensors: dict[str, NDArray[Any]] = {**self.weights, "seen": self.seen}
        about = {"version": VERSION, **plain(self.info)}
        save_tensors(path, tensors, _KEY, about | {"checksum": _checksum(about, tensors)})


def parameter_count(characters: int) -> int:
    return sum(map(math.prod, shapes(characters).values()))


def character_ids(text: str, alphabet: str) -> NDArray[np.int32]:
    """A character outside the alphabet gets the ID after its last."""
    known, codes = (np.frombuffer(part.encode("utf-32-le", "surrogatepass"), "<u4") for part in (alphabet, text))
    ids = np.full(max(known.max(), codes.max(initial=0)) + 1, len(alphabet), np.int32)
    ids[known] = np.arange(len(alphabet))
    return np.asarray(ids[codes])


def is_character_model(path: PathLike) -> bool:
    try:
        with expanded(path).open("rb") as file:
            return file.read(64)[8:].startswith(b'{"__metadata__":{"%s"' % _KEY.encode())
    except (OSError, ValueError):  # whoever opens it next says why
        return False


def load_character_model(path: PathLike) -> CharacterModel:
    if not is_character_model(path):
        raise WordkinError(f"{path} is not a character model. Make one with: wordkin charlm CORPUS -o MODEL")
    data = expanded(path).read_bytes()
    try:
        header, start = read_header(data)
        about = json.loads(header.pop("__metadata__")[_KEY])
        if about["version"] <= VERSION:
            types = dict.fromkeys(header, "<f4") | {"seen": "<u8"}
            return _model(about, {name: mapped_tensor(data, start, header[name], types[name]).copy() for name in types})
    except MALFORMED as error:
        raise WordkinError(f"{path} is damaged or cut off. Copy it again, or train it again.") from error
    raise WordkinError(
        f"{path} is from a newer wordkin: it has format version {about['version']}, and this one reads up to "
        f"{VERSION}. Upgrade wordkin to open it."
    )


def _model(about: dict[str, Any], tensors: dict[str, NDArray[Any]]) -> CharacterModel:
    if about.pop("checksum") != _checksum(about, tensors):
        raise ValueError("the file has changed")
    seen = tensors.pop("seen")
    if {name: values.shape for name, values in tensors.items()} != shapes(len(about["alphabet"])):
        raise ValueError("the weights do not fit the network")
    del about["version"]
    about["text"] = TrainingText(**about["text"] | {"files": tuple(about["text"]["files"])})
    about["recipe"] = Recipe(**about["recipe"])
    return CharacterModel(CharacterInfo(**about), tensors, seen.ravel())


def _checksum(about: dict[str, Any], tensors: dict[str, NDArray[Any]]) -> str:
    digest = xxhash.xxh3_64(json.dumps(about, sort_keys=True).encode())
    for name in sorted(tensors):
        digest.update(tensors[name].tobytes())
    return digest.hexdigest()
