"""How Python functions become cached, GIL-free machine code."""

import contextlib
import functools
import hashlib
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, event
from numba.core.runtime import rtsys
from numba.extending import intrinsic, overload, register_jitable

from wordkin.progress import COMPILING, Progress, Reporter

Function = TypeVar("Function", bound=Callable[..., Any])

# No fast-math: it would reorder sums differently on each processor. No reference counting: its atomic
# increments make threads fight over one cache line, so callers allocate and kernels only fill.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    """Numba's own fails on a full disk, and for good on a file that a power cut left empty."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Without first importing all that the compiler knows, SciPy included: that takes 0.4 s, and is not needed."""
        rtsys.initialize(context)
        try:
            return self._load_overload(signature, context)
        except Exception:  # a damaged file can raise any kind
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *arguments: Any) -> None:
        with contextlib.suppress(OSError, EOFError):
            super().save_overload(*arguments)


def kernel(function: Function) -> Function:
    """Compile an entry point that Python calls, and keep the machine code on disk."""
    # Numba only notices edits to a kernel's own file. The name picks the cache file, so it carries the rest.
    function.__qualname__ += "_" + _sources_stamp(function.__module__)
    compiled = numba.njit(**_OPTIONS)(function)
    with contextlib.suppress(RuntimeError):  # neither the package nor the user's cache folder is writable
        compiled._cache = _Cache(function)  # what cache=True does
    return cast(Function, compiled)


def part(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return cast(Function, _for_kernels(function, forceinline=False))


def inline(function: Function) -> Function:
    """Like `part`, for a function so small that a call would cost more than its body."""
    return cast(Function, _for_kernels(function, forceinline=True))


def _for_kernels(function: Callable[..., Any], forceinline: bool) -> Any:
    """Numba would compile it again for each constant that it is called with, such as a counter's first 0."""
    compiled = numba.njit(no_cpython_wrapper=True, forceinline=forceinline, **_OPTIONS)(function)
    template = compiled.get_call_template
    compiled.get_call_template = lambda kinds, named: template(tuple(map(numba.types.unliteral, kinds)), named)
    return compiled


def shared_with_kernels(function: Function) -> Function:
    """Leave a small function as plain Python, and let kernels call it too."""
    return cast(Function, register_jitable(**_OPTIONS)(function))


def instruction(typer: Callable[..., Any]) -> Callable[..., Any]:
    """Declare an operation written as LLVM code, which kernels call without the first argument."""
    return cast(Callable[..., Any], intrinsic(typer))


@instruction
def keep_loops_rolled(_: Any) -> Any:
    """Stop LLVM unrolling the calling function's loops. When they run a few times each, the set-up that
    unrolling adds costs more than the loops."""

    def generate(context: Any, builder: Any, *_: Any) -> None:
        builder.function.attributes.add("optsize")
        builder.function.attributes.add("noinline")

    return numba.types.void(), generate


def method(name: str) -> Callable[..., Any]:
    """A function through which kernels call `type(record).name(record, ...)`, for a named tuple `record`.

    The choice is made when compiling, so a kernel is cached once for each class.
    """

    def call(record: Any, *arguments: Any) -> Any:
        return getattr(type(record), name)(record, *arguments)

    @overload(call, jit_options=_OPTIONS, strict=False)  # type: ignore[untyped-decorator]
    def choose(record: Any, *arguments: Any) -> Any:
        chosen = getattr(record.instance_class, name)
        return lambda record, *arguments: chosen(record, *arguments)

    return call


@contextlib.contextmanager
def announce_compiling(report: Reporter) -> Iterator[None]:
    """Report it if a kernel has to be compiled inside the block, rather than loaded from the cache."""

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, started: Any) -> None:
            if started.data["dispatcher"].py_func.__module__.startswith("wordkin."):
                report(Progress(COMPILING))

        def on_end(self, _: Any) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield


@functools.cache
def _sources_stamp(module: str) -> str:
    """Changes with any source file in the module's package or in a package it takes compiled code from."""
    compiled = [value for value in vars(sys.modules[module]).values() if hasattr(value, "py_func")]
    modules = {module, __name__, *(value.__module__ for value in compiled)}
    packages = {name.split(".")[1] for name in modules if name.startswith("wordkin.")}
    files = sorted(file for package in packages for file in (Path(__file__).parents[1] / package).rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:10]
