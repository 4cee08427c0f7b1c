"""Which format a file has, told from its content."""

import dataclasses
import re
from pathlib import Path

from wordkin.errors import WordkinError
from wordkin.machine import reuse_scratch_memory
from wordkin.progress import Reporter, silent
from wordkin.table.contents import Contents
from wordkin.table.formats import binary, fasttext, native, projector, text
from wordkin.table.formats.lines import first_lines
from wordkin.table.formats.opening import Opened, open_vectors

_PICKLE = re.compile(rb"\x80[\x02-\x05][c\x95}\](]|ccopy_reg\n")
_OTHER_FILES = {
    rb"\x93NUMPY": "is a NumPy array, which has no words. In Python: wordkin.Table(words, numpy.load(path))",
    rb'.{8}\{"__metadata__":\{"wordkin\.charlm"': "is a character model. Make a table of it with: wordkin distill",
    rb'.{5}\0\0\0\{"': "is a safetensors file, or a .wordkin file whose start is damaged. Give a model's whole folder.",
    rb"version https://git-lfs": "is only a Git LFS pointer. Fetch the file itself with: git lfs pull",
    rb"(?i:\s*<(!doctype |html))": "is a web page. The download probably failed: fetch the file again.",
    rb".{257}ustar[\0 ]": "is a tar archive. Unpack it first.",
}


def read(path: Path, limit: int | None, labels: Path | None, report: Reporter = silent) -> Contents:
    reuse_scratch_memory()
    with open_vectors(path, _holds_vectors) as found:
        opened, head = dataclasses.replace(found, report=report), found.head
        if native.is_native(head):
            return native.read(opened.file.read(), opened.name).first(limit)
        if fasttext.is_fasttext(head):
            return fasttext.read(opened, limit)
        if binary.is_binary(head):
            return binary.read(opened, limit)
        _refuse_others(opened)
        if labels or projector.is_projector(opened):
            return projector.read(opened, limit, labels)
        return text.read(opened, limit)


def _holds_vectors(opened: Opened) -> bool:
    if native.is_native(opened.head) or fasttext.is_fasttext(opened.head) or binary.is_binary(opened.head):
        return True
    return _has_rows(opened.head) and not re.search("meta|label", opened.place.name, re.IGNORECASE)


def _has_rows(head: bytes) -> bool:
    lines = first_lines(head, text.SAMPLE)
    with_numbers = sum(text.is_number(line.rsplit(None, 1)[-1]) for line in lines)
    return bool(lines) and (2 * with_numbers >= len(lines) or bool(text.HEADER.fullmatch(lines[0])))


def _refuse_others(opened: Opened) -> None:
    if _PICKLE.match(opened.head):
        load = f"m = gensim.utils.SaveLoad.load({opened.name!r})"
        export = "getattr(m, 'wv', m).save_word2vec_format('vectors.bin', binary=True)"
        raise WordkinError(
            f"{opened.name} is a Python pickle, such as gensim saves. Opening one runs code, so wordkin never does. "
            f'If you trust it, export its vectors and open those: python -c "import gensim; {load}; {export}"'
        )
    for start, message in _OTHER_FILES.items():
        if re.match(start, opened.head, re.DOTALL):
            raise WordkinError(f"{opened.name} {message}")
    if not first_lines(opened.head, 1):
        raise WordkinError(f"{opened.name} is empty. Fetch or write it again.")
    if not _has_rows(opened.head):
        raise WordkinError(
            f"{opened.name}, line 1: this is not a vector file that wordkin knows. As text, each line is a word and "
            "then numbers with decimal points, separated by spaces or tabs. To learn vectors from prose: wordkin train"
        )
