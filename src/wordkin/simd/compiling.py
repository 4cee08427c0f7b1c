"""All that wordkin asks of Numba. This module is imported only when a kernel has to be compiled."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.extending import intrinsic as intrinsic
from numba.extending import overload

from wordkin.simd.ir import LONG
from wordkin.simd.machine_code import ENTRY, MachineCode, target_machine

# No fast-math: it would reorder sums differently on each processor. No reference counting: its atomic
# increments make threads fight over one cache line, so callers allocate and kernels only fill.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True, "no_cpython_wrapper": True}
_WIDE = {types.Boolean: ("?7x", types.boolean), types.Float: ("d", types.float64), types.Integer: ("q", types.int64)}


class _OnlyLinked(JITCodeLibrary):  # type: ignore[misc]
    """A part's code never runs by itself. Numba would optimise and emit it, and again within each of its callers."""

    codegen = SimpleNamespace(set_env=lambda *_: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _PartCompiler(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        self.state.library = _OnlyLinked(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        return super().define_pipelines()


_FOR_PARTS = _OPTIONS | {"pipeline_class": _PartCompiler}


def part(function: Callable[..., Any], forceinline: bool) -> Any:
    """Numba would compile it again for each constant that it is called with, such as a counter's first 0."""
    compiled = numba.njit(forceinline=forceinline, **_FOR_PARTS)(function)
    template = compiled.get_call_template
    compiled.get_call_template = lambda kinds, named: template(tuple(map(types.unliteral, kinds)), named)
    return compiled


def by_class(call: Callable[..., Any], name: str) -> Any:
    @overload(call, jit_options=_FOR_PARTS, strict=False)  # type: ignore[untyped-decorator]
    def choose(record: Any, *arguments: Any) -> Any:
        chosen = getattr(record.instance_class, name)
        return lambda record, *arguments: chosen(record, *arguments)

    return call


def type_of(declared: Any) -> Any:
    cpu_target.typing_context.refresh()
    return cpu_target.typing_context.resolve_value_type(declared)


@global_compiler_lock  # type: ignore[untyped-decorator]
def compile_kernel(function: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[MachineCode, bool]:
    """Machine code for all arguments of these types, and whether it calls one of Numba's own helpers."""
    kinds = tuple(map(numba.typeof, arguments))
    [compiled] = numba.njit(kinds, **_OPTIONS)(function).overloads.values()
    _, _, (kernel, bitcode) = compiled.library.serialize_using_object_code()
    called = [each.name for each in llvm.parse_bitcode(bitcode).functions if each.is_declaration]
    return MachineCode(kernel, *_entry(compiled)), any(name.startswith(("numba", "NRT")) for name in called)


def _entry(compiled: Any) -> tuple[bytes, str, str]:
    """ENTRY's object file, and the formats of its two buffers."""
    kinds = compiled.signature.args
    context, returns, module = compiled.target_context, compiled.signature.return_type, ir.Module()
    entry = ir.Function(module, ir.FunctionType(ir.IntType(8), [LONG.as_pointer()] * 2), ENTRY)
    builder = ir.IRBuilder(entry.append_basic_block())
    given, results = (_Buffer(context, builder, start) for start in entry.args)
    callee = context.declare_function(module, compiled.fndesc)
    status, result = context.call_conv.call_function(builder, callee, returns, kinds, [*map(given.read, kinds)])
    results.write(returns, result)
    builder.ret(builder.zext(status.is_error, ir.IntType(8)))
    return target_machine().emit_object(llvm.parse_assembly(str(module))), given.format, results.format


class _Buffer:
    """Generates the code that reads or writes values one after another, with eight bytes for each number."""

    def __init__(self, context: Any, builder: Any, start: Any) -> None:
        self._context, self._builder, self._next, self.format = context, builder, start, "="

    def read(self, kind: Any) -> Any:
        context, builder = self._context, self._builder
        if kind == types.none:
            return context.get_dummy_value()
        if isinstance(kind, types.BaseTuple):
            return context.make_tuple(builder, kind, [*map(self.read, kind)])
        if isinstance(kind, types.Array):
            array = context.make_array(kind)(context, builder)
            data = builder.inttoptr(self.read(types.uint64), array.data.type)
            shape, strides = ([self.read(types.intp) for _ in range(kind.ndim)] for _ in range(2))
            size = context.get_abi_sizeof(data.type.pointee)
            context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=size, meminfo=None)
            return array._getvalue()
        wide, place = self._take(kind)
        return context.cast(builder, context.unpack_value(builder, wide, place), wide, kind)

    def write(self, kind: Any, value: Any) -> None:
        if isinstance(kind, types.BaseTuple):
            for member in zip(kind, cgutils.unpack_tuple(self._builder, value), strict=True):
                self.write(*member)
        elif kind != types.none:
            wide, place = self._take(kind)
            self._context.pack_value(self._builder, wide, self._context.cast(self._builder, value, kind, wide), place)

    def _take(self, kind: Any) -> tuple[Any, Any]:
        letters, wide = ("Q", kind) if kind == types.uint64 else _WIDE[type(types.unliteral(kind))]
        place, self._next = self._next, self._builder.gep(self._next, [LONG(1)])
        self.format += letters
        return wide, self._builder.bitcast(place, self._context.get_data_type(wide).as_pointer())
