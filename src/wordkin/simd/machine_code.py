"""A compiled kernel: where it is kept, and how it runs with LLVM's loader alone."""

import contextlib
import ctypes
import functools
import hashlib
import os
import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding as llvm
import numpy as np

from wordkin import __version__
from wordkin.cache import Entry, own_cache
from wordkin.output import expanded

ENTRY = "wordkin_entry"
_SETTINGS = ("CPU_NAME", "CPU_FEATURES", "ENABLE_AVX", "OPT", "BOUNDSCHECK")  # Numba's, that change the code
_Entry = ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_char_p, ctypes.c_char_p)  # ctypes releases the GIL


@dataclass(frozen=True)
class MachineCode:
    """ENTRY reads its arguments from one buffer, writes its results to another, and says whether it failed."""

    kernel: bytes
    entry: bytes
    """Two object files."""
    arguments: str
    results: str
    """The buffers' formats, for `struct`."""


class Loaded:
    def __init__(self, code: MachineCode) -> None:
        # An engine for each: kernels that different processes compiled may use one name for different functions.
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
        for each in (code.kernel, code.entry):
            self._engine.add_object_file(llvm.ObjectFileRef.from_data(each))
        self._engine.finalize_object()
        self._entry = _Entry(self._engine.get_function_address(ENTRY))
        self._arguments, self._results = struct.Struct(code.arguments), struct.Struct(code.results)

    def bound_to(self, numbers: list[Any], arrays: object) -> Callable[[], Any]:
        """`arrays` holds the memory that `numbers` point to."""
        entry, packed, unpack = self._entry, self._arguments.pack(*numbers), self._results.unpack
        room = ctypes.create_string_buffer(self._results.size) if self._results.size else None

        def call(_kept_alive: object = (self, arrays)) -> Any:
            if entry(packed, room):
                raise RuntimeError("A compiled kernel raised an error.")
            if room is not None:
                values = unpack(room)
                return values if len(values) > 1 else values[0]
            return None

        return call


class Places:
    """Where one kernel's machine code is kept. With no room for it, the next process compiles it again."""

    def __init__(self, function: Callable[..., Any], made_from: str) -> None:
        digest = hashlib.sha256(f"{__version__} {function.__qualname__} {made_from} {_target()}".encode()).hexdigest()
        self._name = f"{function.__name__}-{digest[:20]}.kernel"
        self._beside = Path(function.__code__.co_filename).with_name("__pycache__")

    def read(self) -> MachineCode | None:
        for arrays, formats in filter(None, (entry.read() for entry in self._entries())):
            return MachineCode(arrays["kernel"].tobytes(), arrays["entry"].tobytes(), *formats)
        return None

    def write(self, code: MachineCode) -> None:
        arrays = {"kernel": np.frombuffer(code.kernel, np.uint8), "entry": np.frombuffer(code.entry, np.uint8)}
        any(entry.write(arrays, [code.arguments, code.results]) for entry in self._entries())

    def _entries(self) -> Iterator[Entry]:
        """Never in WORDKIN_CACHE, which holds only data, and so may be copied or shared."""
        chosen = os.environ.get("NUMBA_CACHE_DIR")
        yield Entry("kernels", self._name, expanded(chosen) if chosen else self._beside)
        if not chosen:
            yield Entry("kernels", self._name, own_cache() / "kernels")


def target_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(opt=0, jit=True)


@functools.cache
def _target() -> str:
    """Computers that share a folder must not share code."""
    features = ""
    with contextlib.suppress(RuntimeError):  # some systems do not list them
        features = llvm.get_host_cpu_features().flatten()
    settings = [os.environ.get(f"NUMBA_{name}") for name in _SETTINGS]
    return f"{llvmlite.__version__} {llvm.get_process_triple()} {llvm.get_host_cpu_name()} {features} {settings}"
