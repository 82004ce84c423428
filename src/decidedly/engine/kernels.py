"""What the compiled kernels are made of: numba's settings, and vectors of 16 floats.

Nothing here reorders arithmetic, so a lane's result never depends on the lanes beside it.
numba notices edits only to a kernel's own file: after changing this one, delete `__pycache__`.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, models, register_model
from numpy.typing import NDArray

F = TypeVar("F", bound=Callable[..., Any])

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


def compiled(function: F, **options: Any) -> F:
    """Machine code for this CPU, made at the first call and kept on disk."""
    options |= {"nogil": True, "error_model": "numpy"}
    try:
        return cast(F, numba.njit(function, cache=True, **options))
    except RuntimeError:  # there is no folder that numba may write to
        return cast(F, numba.njit(function, **options))


def compiled_for_rows(function: F) -> F:
    """The compiler may choose the order of a sum. Rows are all one length, so they fare alike."""
    return compiled(function, fastmath={"reassoc", "nsz", "nnan", "contract"})


def _instruction(definition: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], intrinsic(definition))


class _Lanes(types.Type):
    pass


_lanes = _Lanes("lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def _address(context: Any, builder: Any, kind: Any, matrix: Any, row: Any, column: Any) -> Any:
    array = context.make_array(kind)(context, builder, matrix)
    pointer = cgutils.get_item_pointer(context, builder, kind, array, [row, column])
    return builder.bitcast(pointer, _VECTOR.as_pointer())


@_instruction
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """The 16 floats of a matrix that start at a row and column."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, matrix, *arguments), align=4)

    return _lanes(matrix, types.intp, types.intp), emit


@_instruction
def store(_: Any, matrix: Any, row: Any, column: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, matrix, *arguments[:3]), align=4)

    return types.void(matrix, types.intp, types.intp, _lanes), emit


@_instruction
def multiply_add(_: Any, number: Any, lanes: Any, total: Any) -> Any:
    """`number * lanes + total`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(ir.Undefined), arguments[0], ir.IntType(32)(0))
        spread = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
        fused = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fmuladd.v{LANES}f32")
        return builder.call(fused, [spread, *arguments[1:]])

    return _lanes(types.float32, _lanes, _lanes), emit


@_instruction
def greater(_: Any, one: Any, other: Any) -> Any:
    """The greater of the two in each lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *arguments), *arguments)

    return _lanes(_lanes, _lanes), emit


@compiled
def exp(x: np.float32) -> np.float32:
    """For x up to 0, in a form that compilers vectorise. Below -60 it is exactly 0."""
    f = np.float32
    power = max(x, f(-60)) * f(1.442695041)
    whole = np.rint(power)
    y = (power - whole) * f(0.693147181)
    series = f(1 / 24) + y * (f(1 / 120) + y * f(1 / 720))
    series = f(1) + y * (f(1) + y * (f(1 / 2) + y * (f(1 / 6) + y * series)))
    two_to_the_whole = np.int32(np.int32(np.int32(whole) + 127) << 23).view(np.float32)
    return series * two_to_the_whole if x > f(-60) else f(0)


@compiled
def peak(values: NDArray[np.float32]) -> np.float32:
    """The largest magnitude, and never 0. Floats sort as their bits do, which vectorises."""
    bits, top = values.view(np.int32), np.float32(1e-12).view(np.int32)
    for i in range(len(bits)):
        top = max(top, np.int32(bits[i] & 0x7FFFFFFF))
    return np.int32(top).view(np.float32)
