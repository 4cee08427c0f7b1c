"""The formats that can be written, and the one that a file's name asks for."""

from pathlib import Path

from wordkin.errors import WordkinError

NATIVE = "wordkin"
KINDS = (NATIVE, "word2vec-text", "word2vec-binary", "glove", "projector")
_SUFFIXES = {".txt": "word2vec-text", ".vec": "word2vec-text", ".bin": "word2vec-binary", ".tsv": "projector"}
_PACKINGS = ("gz", "bz2", "xz", "zst")
_MISLEADING = (".zip", ".csv", ".json", ".npy", ".ftz", ".kv")


def packing_of(path: Path) -> str:
    return ending if (ending := path.suffix.lower()[1:]) in _PACKINGS else ""


def kind_to_write(path: Path, kind: str | None) -> str:
    suffix = Path(path.stem if packing_of(path) else path.name).suffix.lower()
    if kind is None and suffix in _MISLEADING:
        raise WordkinError(f"wordkin writes no {suffix} files. End the name in .wordkin, {', '.join(_SUFFIXES)}.")
    kind = kind or _SUFFIXES.get(suffix, NATIVE)
    if kind not in KINDS:
        raise WordkinError(f"There is no format called {kind!r}. Choose from {', '.join(KINDS)}.")
    if kind == NATIVE and packing_of(path):
        raise WordkinError(f"A .wordkin file is not compressed. Drop {path.suffix} from the name, or choose a format.")
    return kind
