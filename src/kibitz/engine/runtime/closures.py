"""Calls between kernels that are compiled apart.

Numba compiles a callee again into each of its callers, so one kernel that could call every kind of player would take a
minute to compile, most of it for players who are absent. A closure is a kernel together with its first argument,
behind a plain integer. Its caller needs to know neither, and it is compiled only when one is made.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from kibitz.engine.runtime.calls import Ints, lean_kernel

Environment = TypeVar("Environment")

NO_CLOSURE = 0

_WORDS = 1024
_LONG = ir.IntType(64)
_ENTRY = ir.FunctionType(_LONG, [_LONG.as_pointer(), *[_LONG] * 3])
_intrinsic: Callable[[Callable[..., Any]], Callable[..., int]] = intrinsic


class Closure:
    """``handle`` is good for as long as this object lives. ``binder`` is a kernel that calls `bind`."""

    def __init__(self, binder: Callable[[Environment, Ints], None], environment: Environment) -> None:
        self._environment, self._memory = environment, np.zeros(_WORDS, np.int64)
        binder(environment, self._memory)
        self.handle: int = self._memory.ctypes.data

    def __call__(self, first: int = 0, second: int = 0, third: int = 0) -> int:
        return _invoke(self.handle, first, second, third)


@_intrinsic
def bind(typing: Any, function: Any, environment: Any, memory: Any) -> Any:
    """Fill ``memory`` with a closure of ``function(environment, a, b, c)``, a kernel on integers that returns one."""
    parameters = (environment, types.int64, types.int64, types.int64)
    function.dispatcher.compile(parameters)
    compiled = function.dispatcher.overloads[parameters]

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = arguments[1].type
        assert context.get_abi_sizeof(kind) < 8 * _WORDS and isinstance(compiled.signature.return_type, types.Integer)
        context.add_linking_libs([compiled.library])
        entry = ir.Function(builder.module, _ENTRY, builder.module.get_unique_name("closure"))
        entry.linkage = "internal"
        inner = ir.IRBuilder(entry.append_basic_block())
        held = inner.load(inner.bitcast(inner.gep(entry.args[0], [_LONG(1)]), kind.as_pointer()))
        _, result = context.call_internal_no_propagate(
            inner, compiled.fndesc, compiled.signature, [held, *entry.args[1:]]
        )
        inner.ret(context.cast(inner, result, compiled.signature.return_type, types.int64))
        words = context.make_array(memory)(context, builder, arguments[2]).data
        builder.store(entry, builder.bitcast(words, entry.type.as_pointer()))
        builder.store(arguments[1], builder.bitcast(builder.gep(words, [_LONG(1)]), kind.as_pointer()))

    return types.void(function, environment, memory), generate


@_intrinsic
def invoke(typing: Any, handle: Any, first: Any, second: Any, third: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        words = builder.inttoptr(arguments[0], _LONG.as_pointer())
        entry = builder.load(builder.bitcast(words, _ENTRY.as_pointer().as_pointer()))
        return builder.call(entry, [words, *arguments[1:]])

    return types.int64(*[types.int64] * 4), generate


@lean_kernel
def _invoke(handle: int, first: int, second: int, third: int) -> int:
    return invoke(handle, first, second, third)
