"""Small functions on numbers that several kernels share, written so that loops vectorise."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import types
from numpy.typing import NDArray

from decidedly.engine.kernels.compiling import call_llvm, inner, instruction

# Below this the exponential is taken as exactly 0, which is what hides a masked key.
_LEAST_EXPONENT = np.float32(-60)
_LOG2_E = np.float32(1.442695041)
_LN_2 = np.float32(0.693147181)
# The layout of a float32.
_EXPONENT_BIAS = 127
_MANTISSA_BITS = 23
_ALL_BUT_SIGN = 0x7FFFFFFF


@instruction
def _multiply_add(_: Any, one: Any, other: Any, total: Any) -> Any:
    """Return `one * other + total`, rounded once on any CPU that can."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return call_llvm(builder, "fmuladd.f32", ir.FloatType(), *values)

    return types.float32(types.float32, types.float32, types.float32), emit


@inner
def exp(x: np.float32) -> np.float32:
    """Return e to the power of `x`, for `x` up to 0.

    It splits `x` into a whole power of two, which is written straight into a float's exponent, and
    a small rest, which takes seven terms of the Taylor series.
    """
    power_of_two = max(x, _LEAST_EXPONENT) * _LOG2_E
    whole = np.rint(power_of_two)
    rest = (power_of_two - whole) * _LN_2
    series = _multiply_add(rest, 1 / 720, 1 / 120)
    series = _multiply_add(rest, series, 1 / 24)
    series = _multiply_add(rest, series, 1 / 6)
    series = _multiply_add(rest, series, 1 / 2)
    series = _multiply_add(rest, series, 1.0)
    series = _multiply_add(rest, series, 1.0)
    exponent = np.int32(np.int32(whole) + _EXPONENT_BIAS)
    two_to_the_whole = np.int32(exponent << _MANTISSA_BITS).view(np.float32)
    return np.float32(series * two_to_the_whole) if x > _LEAST_EXPONENT else np.float32(0)


@inner
def peak(values: NDArray[np.float32]) -> np.float32:
    """Return the largest magnitude among the values, but never 0, since callers divide by it."""
    # Positive floats sort as their bits do, and comparing integers vectorises.
    bits = values.view(np.int32)
    largest = np.float32(1e-12).view(np.int32)
    for i in range(len(bits)):
        largest = max(largest, np.int32(bits[i] & _ALL_BUT_SIGN))
    return np.int32(largest).view(np.float32)


@inner
def padded(count: int, multiple: int) -> int:
    """Round `count` up to a multiple."""
    return (count + multiple - 1) // multiple * multiple
