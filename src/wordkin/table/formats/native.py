"""The .wordkin file: one safetensors file, laid out as docs/file-format.md specifies."""

import dataclasses
import json
import mmap
import re
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from wordkin.errors import WordkinError, listed
from wordkin.output import PathLike
from wordkin.results import plain
from wordkin.table.contents import Contents
from wordkin.table.matrix import StoredMatrix, block_count, checksums
from wordkin.table.origin import Distillation, Growth, Origin
from wordkin.table.runs import Band, Replica, Resampling, Runs
from wordkin.table.subwords import Subwords
from wordkin.table.words import PackedWords
from wordkin.tensors import MALFORMED, mapped_tensor, read_header, save_tensors
from wordkin.text.account import Account
from wordkin.text.phrases import Phrases
from wordkin.text.splitting import SPLITS, Splitter

VERSION = 1
_KEY = "wordkin"
_SUMS = ".checksums"
_TYPES = {"F32": "<f4", "I64": "<i8", "I32": "<i4", "U64": "<u8", "U8": "u1"}
_TENSORS = {
    "vectors": "F32",
    "words.text": "U8",
    "words.offsets": "I64",
    "words.order": "I32",
    "counts": "I64",
    "contexts": "F32",
    "tokenizer": "U8",
    "phrases": "U8",
    "subwords.vectors": "F32",
    "subwords.kept": "I32",
    "runs.N.counts": "I64",
    "runs.N.vectors": "F32",
}
_RUN_NUMBER = re.compile(r"(?<=^runs\.)\d+")
_KEYS = ("version", "splitter", "training", "subwords", "runs", "distilled")
_SUBWORD_KEYS = ("min_n", "max_n", "buckets")


def write(contents: Contents, path: PathLike) -> None:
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
    about = {"version": VERSION, "splitter": plain(contents.splitter), "training": plain(contents.origin)}
    if contents.distilled is not None:
        about["distilled"] = plain(contents.distilled)
    if contents.tokenizer is not None:
        tensors["tokenizer"] = np.frombuffer(contents.tokenizer.encode(), np.uint8)
    if contents.phrases is not None:
        tensors["phrases"] = np.frombuffer(contents.phrases.text.encode(), np.uint8)
    if (subwords := contents.subwords) is not None:
        about["subwords"] = {name: int(getattr(subwords, name)) for name in _SUBWORD_KEYS}
        tensors["subwords.vectors"] = subwords.vectors.whole()
        if subwords.kept is not None:
            tensors["subwords.kept"] = subwords.kept
    if (runs := contents.runs) is not None:
        about["runs"] = plain(runs.resampling)
        for number, replica in enumerate(runs.replicas):
            tensors |= {f"runs.{number}.counts": replica.counts, f"runs.{number}.vectors": replica.vectors.whole()}
    tensors = {name: np.ascontiguousarray(values, _TYPES[_TENSORS[_kind(name)]]) for name, values in tensors.items()}
    tensors |= {name + _SUMS: checksums(values) for name, values in tensors.items()}
    about["checksum"] = _checksum(about, {name: values.shape for name, values in tensors.items()})
    save_tensors(path, tensors, _KEY, about)


def is_native(head: bytes) -> bool:
    """Whether a file that starts with these bytes is, or once was, a .wordkin file."""
    return head[8:].startswith(b'{"__metadata__":{"wordkin"')


def read(data: mmap.mmap | bytes, name: str) -> Contents:
    """The arrays stay in `data`."""
    damage = f"{name} is damaged or cut off. Copy it again, restore it from a backup, or train it again."
    try:
        header, start = read_header(data)
        metadata = header.pop("__metadata__")
        about = json.loads(metadata.pop(_KEY))
        if about["version"] > VERSION:
            news = f"has format version {about['version']}, and this one reads up to {VERSION}"
        elif about.pop("checksum") != _checksum(about, {key: entry["shape"] for key, entry in header.items()}):
            raise ValueError("the header has changed")
        elif unknown := [*metadata, *_unknown_parts(about, header)]:
            news = f"holds {listed([repr(part) for part in unknown])}, which this one does not know"
        else:
            return _contents(about, {key: _tensor(key, entry, data, start) for key, entry in header.items()}, damage)
    except MALFORMED as error:
        raise WordkinError(damage) from error
    raise WordkinError(f"{name} is from a newer wordkin: it {news}. Upgrade wordkin to open it.")


def _kind(tensor: str) -> str:
    return _RUN_NUMBER.sub("N", tensor)


def _unknown_parts(about: dict[str, Any], header: dict[str, Any]) -> list[str]:
    """Opening a file without these, and saving it again, would lose them."""

    def fields(record: Any) -> list[str]:
        return [field.name for field in dataclasses.fields(record)]

    training = about["training"] or {}
    groups = [
        ([_kind(name.removesuffix(_SUMS)) for name in header], _TENSORS),
        (about, _KEYS),
        (about["splitter"], fields(Splitter)),
        ([about["splitter"]["split"]], SPLITS),
        (training, fields(Origin)),
        (training.get("corpus", ()), fields(Account)),
        (training.get("growth") or (), fields(Growth)),
        (about.get("subwords", ()), _SUBWORD_KEYS),
        (about.get("distilled", ()), fields(Distillation)),
        (about.get("runs", ()), fields(Resampling)),
        *((band, fields(Band)) for band in about.get("runs", {}).get("stability", ())),
    ]
    return sorted({name for found, known in groups for name in found if name not in known})


def _tensor(name: str, entry: dict[str, Any], data: mmap.mmap | bytes, start: int) -> NDArray[Any]:
    if entry["dtype"] != _TENSORS.get(_kind(name), "U64"):
        raise ValueError("a tensor has the wrong type")
    return mapped_tensor(data, start, entry, _TYPES[entry["dtype"]])


def _contents(about: dict[str, Any], tensors: dict[str, NDArray[Any]], damage: str) -> Contents:
    def checked(name: str) -> NDArray[Any]:
        if tensors[name].ndim != 1 or not np.array_equal(checksums(tensors[name]), tensors[name + _SUMS]):
            raise ValueError("a tensor has changed")
        return tensors[name]

    def matrix(name: str) -> StoredMatrix:
        if tensors[name + _SUMS].shape != (block_count(tensors[name]),):
            raise ValueError("checksums are missing")
        return StoredMatrix(tensors[name], tensors[name + _SUMS], damage)

    text, offsets, order = checked("words.text"), checked("words.offsets"), checked("words.order")
    if len(offsets) != len(order) + 1 or not 0 <= order.min() <= order.max() < len(order):
        raise ValueError("the words do not match their index")
    training, subwords, runs = about["training"], None, None
    if "subwords" in about:
        kept = checked("subwords.kept") if "subwords.kept" in tensors else None
        subwords = Subwords(**about["subwords"], kept=kept, vectors=matrix("subwords.vectors"))
    if "runs" in about:
        numbers = range(list(map(_kind, tensors)).count("runs.N.vectors"))
        replicas = tuple(Replica(checked(f"runs.{n}.counts"), matrix(f"runs.{n}.vectors")) for n in numbers)
        bands = tuple(Band(**band) for band in about["runs"]["stability"])
        runs = Runs(replicas, Resampling(**about["runs"] | {"stability": bands}))
    return Contents(
        words=PackedWords(text.tobytes(), offsets, order),
        vectors=matrix("vectors"),
        counts=checked("counts") if "counts" in tensors else None,
        contexts=matrix("contexts") if "contexts" in tensors else None,
        splitter=Splitter(**about["splitter"]),
        origin=training and Origin.from_plain(training),
        phrases=Phrases(checked("phrases").tobytes().decode()) if "phrases" in tensors else None,
        tokenizer=checked("tokenizer").tobytes().decode() if "tokenizer" in tensors else None,
        subwords=subwords,
        runs=runs,
        distilled=Distillation(**about["distilled"]) if "distilled" in about else None,
    )


def _checksum(about: dict[str, Any], shapes: dict[str, Any]) -> str:
    """Covers the metadata and the tensors' names and shapes, which no other checksum does."""
    return xxhash.xxh3_64_hexdigest(json.dumps([about, shapes], sort_keys=True).encode())
