"""The .wordkin file: one safetensors file, laid out as docs/file-format.md specifies."""

import json
import mmap
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from wordkin.errors import WordkinError
from wordkin.output import PathLike, replacing
from wordkin.results import plain
from wordkin.table.contents import Contents
from wordkin.table.matrix import StoredMatrix, block_count, checksums
from wordkin.table.origin import Origin
from wordkin.table.words import PackedWords
from wordkin.text.account import Account
from wordkin.text.splitting import SPLITS, Splitter

VERSION = 1
_KEY = "wordkin"  # the only metadata key: safetensors writes several in an order that changes from run to run
_SUMS = ".checksums"
_TYPES = {"F32": "<f4", "I64": "<i8", "I32": "<i4", "U64": "<u8", "U8": "u1"}


def write(contents: Contents, path: PathLike) -> None:
    from safetensors import SafetensorError
    from safetensors.numpy import save_file

    words = contents.words if isinstance(contents.words, PackedWords) else PackedWords.pack(contents.words.all)
    tensors: dict[str, NDArray[Any]] = {
        "vectors": contents.vectors.whole(),
        "words.text": np.frombuffer(words.text, np.uint8),
        "words.offsets": words.offsets,
        "words.order": words.order,
    }
    if contents.counts is not None:
        tensors["counts"] = contents.counts
    if contents.contexts is not None:
        tensors["contexts"] = contents.contexts.whole()
    tensors = {name: np.ascontiguousarray(values) for name, values in tensors.items()}
    tensors |= {name + _SUMS: checksums(values) for name, values in tensors.items()}
    about = {"version": VERSION, "splitter": plain(contents.splitter), "training": plain(contents.origin)}
    about["checksum"] = _checksum(about, tensors)
    with replacing(path) as draft:
        try:
            save_file(tensors, draft, metadata={_KEY: json.dumps(about)})
        except SafetensorError as error:
            raise OSError(str(error).rpartition("I/O error: ")[2]) from error


def is_native(head: bytes) -> bool:
    """Whether a file that starts with these bytes is, or once was, a .wordkin file."""
    return head[8:].startswith(b'{"__metadata__":{"wordkin"')


def read(path: Path) -> Contents:
    damage = WordkinError(f"{path} is damaged or cut off. Copy it again, restore it from a backup, or train it again.")
    with path.open("rb") as file:
        if not is_native(file.read(64)):
            raise WordkinError(f"{path} is not a .wordkin file, or its start is damaged. `wordkin train` makes one.")
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    try:
        start = 8 + int.from_bytes(data[:8], "little")
        header = json.loads(data[8 : min(start, 100_000_000)])
        about = json.loads(header.pop("__metadata__")[_KEY])
        if about["version"] <= VERSION:
            return _contents(about, _map_tensors(header, data, start), damage)
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise damage from error
    raise WordkinError(
        f"{path} has format version {about['version']}, and this wordkin reads up to {VERSION}. Upgrade wordkin."
    )


def _map_tensors(header: dict[str, Any], data: mmap.mmap, start: int) -> dict[str, NDArray[Any]]:
    """The safetensors library would copy each tensor, and these stay in the file."""
    tensors = {}
    for name, entry in header.items():
        begin, end = entry["data_offsets"]
        values = np.frombuffer(data, np.uint8, end - begin, start + begin)
        tensors[name] = values.view(_TYPES[entry["dtype"]]).reshape(entry["shape"])
    return tensors


def _contents(about: dict[str, Any], tensors: dict[str, NDArray[Any]], damage: WordkinError) -> Contents:
    if about.pop("checksum") != _checksum(about, tensors):
        raise damage

    def checked(name: str, dtype: type[np.generic]) -> NDArray[Any]:
        if tensors[name].dtype != dtype or not np.array_equal(checksums(tensors[name]), tensors[name + _SUMS]):
            raise damage
        return tensors[name]

    def matrix(name: str) -> StoredMatrix:
        if tensors[name].dtype != np.float32 or tensors[name + _SUMS].shape != (block_count(tensors[name]),):
            raise damage
        return StoredMatrix(tensors[name], tensors[name + _SUMS], damage)

    text, offsets, order = (
        checked("words.text", np.uint8),
        checked("words.offsets", np.int64),
        checked("words.order", np.int32),
    )
    splitter, training = Splitter(**about["splitter"]), about["training"]
    if (
        offsets.shape != (len(order) + 1,)
        or not 0 <= order.min() <= order.max() < len(order)
        or splitter.split not in SPLITS
    ):
        raise damage
    return Contents(
        words=PackedWords(text.tobytes(), offsets, order),
        vectors=matrix("vectors"),
        counts=checked("counts", np.int64) if "counts" in tensors else None,
        contexts=matrix("contexts") if "contexts" in tensors else None,
        splitter=splitter,
        origin=training
        and Origin(**training | {"corpus": Account(**training["corpus"]), "losses": tuple(training["losses"])}),
    )


def _checksum(about: dict[str, Any], tensors: dict[str, NDArray[Any]]) -> str:
    """Covers the metadata and the tensors' names and shapes, which no other checksum does."""
    shapes = {name: values.shape for name, values in tensors.items()}
    return xxhash.xxh3_64_hexdigest(json.dumps([about, shapes], sort_keys=True).encode())
