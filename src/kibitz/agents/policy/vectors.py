"""Sixty-four floats as one value, for kernels. LLVM gives each processor its widest instructions for them.

`load` and `store` count in whole vectors from the start of a contiguous array, and check no bounds.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, extending
from numpy.typing import NDArray

from kibitz._core.arrays import sparse_zeros

WIDTH = 64
Singles = NDArray[np.float32]

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_FLOATS = ir.VectorType(_FLOAT, WIDTH)
_ZEROS = _FLOATS([0.0] * WIDTH)
_CACHE_LINE = 64
_intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name=f"float32x{WIDTH}")


@extending.register_model(_Vector)
class _Model(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _FLOATS)


_vector = _Vector()


def new_vectors(*shape: int, sparse: bool = False) -> Singles:
    """Zeros of shape ``(*shape, WIDTH)``, starting on a cache line. ``sparse`` is as `sparse_zeros`."""
    size = 4 * WIDTH * int(np.prod(shape))
    raw = sparse_zeros((size + _CACHE_LINE,), np.uint8) if sparse else np.zeros(size + _CACHE_LINE, np.uint8)
    return raw[-raw.ctypes.data % _CACHE_LINE :][:size].view(np.float32).reshape(*shape, WIDTH)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(builder.bitcast(data, _FLOATS.as_pointer()), [arguments[1]])


@_intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    return _vector(array, types.int64), lambda *call: call[1].load(_address(*call), align=4)


@_intrinsic
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(array, types.int64, _vector), generate


@_intrinsic
def splat(typing: Any, number: Any) -> Any:
    """One number in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_FLOATS(ir.Undefined), arguments[0], _INT(0))
        return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(_INT, WIDTH), None))

    return _vector(types.float32), generate


@_intrinsic
def where_positive(typing: Any, test: Any, value: Any) -> Any:
    """``value`` in the lanes where ``test`` is above zero, and zero elsewhere."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", arguments[0], _ZEROS), arguments[1], _ZEROS)

    return _vector(_vector, _vector), generate


@_intrinsic
def positive_lanes(typing: Any, value: Any) -> Any:
    """A bit for each lane that is above zero."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(builder.fcmp_ordered(">", arguments[0], _ZEROS), ir.IntType(WIDTH))

    return types.int64(_vector), generate


def _call(builder: Any, name: str, result: Any, *arguments: Any, **flags: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(
        cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f32"), arguments, **flags
    )


@_intrinsic
def total(typing: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _call(builder, "vector.reduce.fadd", _FLOAT, _FLOAT(0.0), arguments[0], fastmath=("reassoc",))

    return types.float32(_vector), generate


@_intrinsic
def square_root(typing: Any, value: Any) -> Any:
    return _vector(_vector), lambda context, builder, signature, arguments: _call(builder, "sqrt", _FLOATS, *arguments)


def _define(instruction: str, *operations: Any) -> None:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*arguments, flags=("contract",))

    def typer(context: Any) -> Any:
        return lambda first, second: _vector if first == second == _vector else None

    for operation in operations:
        extending.type_callable(operation)(typer)
        extending.lower_builtin(operation, _vector, _vector)(generate)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub, operator.isub)
_define("fmul", operator.mul, operator.imul)
_define("fdiv", operator.truediv, operator.itruediv)
