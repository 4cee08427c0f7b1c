"""Shorthand for writing LLVM vector code, which LLVM then lowers to AVX2, AVX-512 or NEON."""

import importlib
from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir

FLOAT, INT, LONG = ir.FloatType(), ir.IntType(32), ir.IntType(64)


class Postponed:
    """A module that is imported when one of its names is first asked for."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(importlib.import_module(self._name), attribute)


types, cgutils = Postponed("numba.core.types"), Postponed("numba.core.cgutils")


class Code:
    """An LLVM builder with the few vector operations that the instructions need."""

    def __init__(self, context: Any, builder: Any) -> None:
        self.context, self.builder = context, builder
        # Or a vector spilled to the stack may lie across two pages, and a search take half as long again.
        set.add(builder.function.attributes, '"stackrealign"')  # llvmlite's own `add` does not know it

    def address(self, array_type: Any, array: Any, index: Any) -> Any:
        """Pointer to array[index], with no bounds check and no wrap-around."""
        data = self.context.make_array(array_type)(self.context, self.builder, array).data
        return self.builder.gep(data, [index])

    def item(self, pointer: Any, index: Any) -> Any:
        return self.builder.load(self.builder.gep(pointer, [index]))

    def load(self, pointer: Any, lanes: int, skip: int = 0) -> Any:
        return self.builder.load(self._as_vector(pointer, lanes, skip), align=1)

    def store(self, value: Any, pointer: Any, skip: int = 0) -> None:
        self.builder.store(value, self._as_vector(pointer, value.type.count, skip), align=1)

    def constant(self, value: float, lanes: int, element: Any = FLOAT) -> Any:
        return ir.VectorType(element, lanes)([value] * lanes)

    def splat(self, value: Any, lanes: int) -> Any:
        empty = ir.VectorType(value.type, lanes)(ir.Undefined)
        return self.pick(self.builder.insert_element(empty, value, INT(0)), [0] * lanes)

    def pick(self, first: Any, lanes: Iterable[int], second: Any = None) -> Any:
        """The given lanes of `first` followed by `second`."""
        chosen = list(lanes)
        mask = ir.VectorType(INT, len(chosen))(chosen)
        return self.builder.shuffle_vector(first, first if second is None else second, mask)

    def call(self, name: str, returns: Any, *arguments: Any) -> Any:
        signature = ir.FunctionType(returns, [argument.type for argument in arguments])
        function = cgutils.get_or_insert_function(self.builder.module, signature, name)
        return self.builder.call(function, arguments)

    def math(self, name: str, *vectors: Any) -> Any:
        """One of LLVM's exactly rounded lane-wise functions, such as fma or fabs."""
        return self.call(f"llvm.{name}.v{vectors[0].type.count}f32", vectors[0].type, *vectors)

    def fold(self, vector: Any, lanes: int) -> Any:
        """Add halves until `lanes` are left. The order is fixed, so every processor gives the same bits."""
        while (count := vector.type.count) > lanes:
            halves = self.pick(vector, range(count // 2)), self.pick(vector, range(count // 2, count))
            vector = self.builder.fadd(*halves)
        return vector

    def total(self, vector: Any) -> Any:
        return self.builder.extract_element(self.fold(vector, 1), INT(0))

    def variable(self, value: Any) -> Any:
        """A slot that LLVM will keep in a register."""
        return cgutils.alloca_once_value(self.builder, value)

    def accumulate(self, slot: Any, left: Any, right: Any) -> None:
        self.builder.store(self.math("fma", left, right, self.builder.load(slot)), slot)

    def prefetch(self, pointer: Any, skip: int = 0, *, to_write: bool = False) -> None:
        byte = self.builder.bitcast(self.builder.gep(pointer, [LONG(skip)]), ir.IntType(8).as_pointer())
        self.call("llvm.prefetch.p0", ir.VoidType(), byte, INT(int(to_write)), INT(3), INT(1))

    def outline(self, name: str, arguments: list[Any], body: Callable[..., None]) -> None:
        """Call `body(code, *arguments)` as a function of its own, generated once and never inlined."""
        signature = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
        function = cgutils.get_or_insert_function(self.builder.module, signature, f"wordkin.{name}")
        if function.is_declaration:
            function.linkage = "internal"
            for attribute in ("noinline", "optsize", "nounwind"):
                function.attributes.add(attribute)
            builder = ir.IRBuilder(function.append_basic_block())
            body(Code(self.context, builder), *function.args)
            builder.ret_void()
        self.builder.call(function, arguments)

    def _as_vector(self, pointer: Any, lanes: int, skip: int) -> Any:
        vector = ir.VectorType(pointer.type.pointee, lanes)
        return self.builder.bitcast(self.builder.gep(pointer, [LONG(skip)]), vector.as_pointer())
