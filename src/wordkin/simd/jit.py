"""How Python functions become cached, GIL-free machine code.

Importing Numba takes longer than most small jobs, so these decorators only mark a function. The compiler is
loaded when a kernel has no machine code on disk yet.
"""

import contextlib
import functools
import hashlib
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

from wordkin.progress import COMPILING, Progress, Reporter
from wordkin.simd import machine_code
from wordkin.simd.ir import Postponed, types

Function = TypeVar("Function", bound=Callable[..., Any])

_compiling = Postponed("wordkin.simd.compiling")
_listeners: list[Reporter] = []


class _Kernel:
    def __init__(self, function: Callable[..., Any]) -> None:
        functools.update_wrapper(self, function)
        self._function, self._stamp = function, _sources_stamp(function.__module__)
        self._loaded: dict[tuple[Any, ...], machine_code.Loaded] = {}
        self._lock = threading.Lock()

    def __call__(self, *arguments: Any) -> Any:
        return self.bound_to(arguments)()

    def bound_to(self, arguments: tuple[Any, ...]) -> Callable[[], Any]:
        described: list[Any] = []
        numbers: list[Any] = []
        _flatten(arguments, described, numbers)
        if (kinds := tuple(described)) not in self._loaded:
            with self._lock:
                if kinds not in self._loaded:
                    self._loaded[kinds] = machine_code.Loaded(self._code_for(kinds, arguments))
        return self._loaded[kinds].bound_to(numbers, arguments)

    def _code_for(self, kinds: tuple[Any, ...], arguments: tuple[Any, ...]) -> machine_code.MachineCode:
        places = machine_code.Places(self._function, f"{self._stamp} {kinds}")
        if (code := places.read()) is None:
            for report in list(_listeners):
                report(Progress(COMPILING))
            code, needs_numba = _compiling.compile_kernel(self._function, arguments)
            if not needs_numba:
                places.write(code)
        return code


class _ForKernels:
    """Numba asks for its type on meeting it in a kernel. Python can call the plain function."""

    def __init__(self, function: Callable[..., Any], declare: Callable[[], Any]) -> None:
        functools.update_wrapper(self, function)
        self._function, self._declare = function, declare

    def __call__(self, *arguments: Any) -> Any:
        return self._function(*arguments)

    @functools.cached_property
    def _numba_type_(self) -> Any:
        self._declared = self._declare()  # the type refers to it only weakly
        return _compiling.type_of(self._declared)


def kernel(function: Function) -> Function:
    """An entry point that Python calls, with arrays, numbers, None and tuples of those. It may return numbers."""
    return cast(Function, _Kernel(function))


def bound(function: Callable[..., Any], *arguments: Any) -> Callable[[], Any]:
    """A kernel with its arguments given once, for one thread at a time. Passing them takes 2 µs for each array."""
    return cast(_Kernel, function).bound_to(arguments)


def part(function: Function) -> Function:
    """A function that kernels call."""
    return cast(Function, _ForKernels(function, lambda: _compiling.part(function, forceinline=False)))


def inline(function: Function) -> Function:
    """Like `part`, for a function so small that a call would cost more than its body."""
    return cast(Function, _ForKernels(function, lambda: _compiling.part(function, forceinline=True)))


def instruction(typer: Callable[..., Any]) -> Callable[..., Any]:
    """An operation written as LLVM code, which kernels call without the first argument."""
    return _ForKernels(typer, lambda: _compiling.intrinsic(typer))


def method(name: str) -> Callable[..., Any]:
    """A function through which kernels call `type(record).name(record, ...)`, for a named tuple `record`.

    The choice is made when compiling, so a kernel is cached once for each class.
    """

    def call(record: Any, *arguments: Any) -> Any:
        return getattr(type(record), name)(record, *arguments)

    return _ForKernels(call, lambda: _compiling.by_class(call, name))


@instruction
def keep_loops_rolled(_: Any) -> Any:
    """Stop LLVM unrolling the calling function's loops. When they run a few times each, the set-up that
    unrolling adds costs more than the loops."""

    def generate(context: Any, builder: Any, *_: Any) -> None:
        builder.function.attributes.add("optsize")
        builder.function.attributes.add("noinline")

    return types.void(), generate


@contextlib.contextmanager
def announce_compiling(report: Reporter) -> Iterator[None]:
    """Report it if a kernel has to be compiled inside the block, rather than loaded from the cache."""
    _listeners.append(report)
    try:
        yield
    finally:
        _listeners.remove(report)


def _flatten(values: tuple[Any, ...], kinds: list[Any], numbers: list[Any]) -> None:
    """Add what the compiler goes by to `kinds`, and what the machine code reads to `numbers`."""
    kinds += type(values), len(values)
    for value in values:
        if isinstance(value, np.ndarray):
            flags = value.flags
            kinds += value.dtype, value.ndim, flags.c_contiguous or -flags.f_contiguous, flags.writeable
            numbers += value.ctypes.data, *value.shape, *value.strides
        elif isinstance(value, tuple):
            _flatten(value, kinds, numbers)
        elif value is None:
            kinds.append(None)
        else:
            kinds.append(_number_type(value.__class__))
            numbers.append(value)


@functools.cache
def _number_type(kind: Any) -> str:
    """Python's int is NumPy's int64, so the two need one compilation."""
    return str(np.dtype(kind))


def _sources_stamp(module: str) -> str:
    """Changes with any source file in the module's package or in a package it takes compiled code from."""
    source = sys.modules[module]
    modules = {module, __name__, *(each.__module__ for each in vars(source).values() if isinstance(each, _ForKernels))}
    packages = sorted({name.split(".")[1] for name in modules if name.startswith("wordkin.")})
    return "".join(map(_digest, [Path(str(source.__file__)), *(Path(__file__).parents[1] / p for p in packages)]))


@functools.cache
def _digest(path: Path) -> str:
    files = sorted(path.rglob("*.py")) if path.is_dir() else [path]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
