"""Vectors of 16 floats, and a matrix product made of them.

Nothing here reorders arithmetic, so a lane's result never depends on the lanes beside it.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import models, register_model

from decidedly.engine.kernels.compiling import (
    address_of,
    call_llvm,
    emit_prefetch,
    inner,
    instruction,
    repeated,
)
from decidedly.engine.kernels.cpu import CPU_FEATURES
from decidedly.readouts.probes import Floats

LANES = 16
ROWS = 4  # how many rows of a product are summed at once
# How many vectors of each of those rows the registers hold.
_WIDEST = 4 if "+avx512f" in CPU_FEATURES else 1
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _Lanes(types.Type):
    """The type by which numba knows a vector."""


_lanes = _Lanes("lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    """Tells numba to hold a vector as LLVM's own."""

    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _vector_at(context: Any, builder: Any, array_type: Any, array: Any, *indices: Any) -> Any:
    """Emit a pointer to the 16 elements of an array that start at the indices."""
    assert array_type.layout == "C"
    address = address_of(context, builder, array_type, array, *indices)
    vector_type = ir.VectorType(context.get_data_type(array_type.dtype), LANES)
    return builder.bitcast(address, vector_type.as_pointer())


def _multiply_add(builder: Any, number: Any, lanes: Any, total: Any) -> Any:
    numbers = repeated(builder, number, LANES)
    return call_llvm(builder, f"fmuladd.v{LANES}f32", _VECTOR, numbers, lanes, total)


@instruction
def load(_: Any, array: Any, place: Any) -> Any:
    """Return the 16 numbers that start at a place in an array, as floats."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        indices = cgutils.unpack_tuple(builder, values[1])
        numbers = builder.load(_vector_at(context, builder, array, values[0], *indices), align=1)
        return numbers if numbers.type == _VECTOR else builder.sitofp(numbers, _VECTOR)

    return _lanes(array, place), emit


@instruction
def store(_: Any, array: Any, place: Any, lanes: Any) -> Any:
    """Write 16 floats to an array, from a place on."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        indices = cgutils.unpack_tuple(builder, values[1])
        builder.store(values[2], _vector_at(context, builder, array, values[0], *indices), align=1)

    return types.void(array, place, _lanes), emit


@instruction
def prefetch(_: Any, array: Any, place: Any) -> Any:
    """Tell the CPU that a place in an array will be loaded soon."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        indices = cgutils.unpack_tuple(builder, values[1])
        emit_prefetch(builder, address_of(context, builder, array, values[0], *indices))

    return types.void(array, place), emit


@instruction
def times(_: Any, number: Any, lanes: Any) -> Any:
    """Return `number * lanes`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.fmul(repeated(builder, values[0], LANES), values[1])

    return _lanes(types.float32, _lanes), emit


@instruction
def multiply_add(_: Any, number: Any, lanes: Any, total: Any) -> Any:
    """Return `number * lanes + total`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _multiply_add(builder, *values)

    return _lanes(types.float32, _lanes, _lanes), emit


@instruction
def greater(_: Any, one: Any, other: Any) -> Any:
    """Return the greater of the two in each lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *values), *values)

    return _lanes(_lanes, _lanes), emit


@instruction
def _sum_of_lanes(_: Any, lanes: Any) -> Any:
    """Return the sum of the lanes, added from first to last."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        zero = ir.FloatType()(0)
        return call_llvm(builder, f"vector.reduce.fadd.v{LANES}f32", zero.type, zero, *values)

    return types.float32(_lanes), emit


@inner
def aligned(rows: int, columns: int) -> Floats:
    """Return an empty matrix in which no vector straddles two lines of the CPU's cache."""
    roomy = np.empty(rows * columns + LANES, np.float32)
    start = -np.int64(roomy.ctypes.data) // roomy.itemsize % LANES
    return roomy[start : start + rows * columns].reshape(rows, columns)


@inner
def zeros(rows: int, columns: int) -> Floats:
    """Return an aligned matrix of zeros."""
    matrix = aligned(rows, columns)
    matrix.fill(0)
    return matrix


@inner
def sum_of(values: Floats) -> np.float32:
    """Return the sum of the values, added in an order that is the same on every CPU."""
    whole, total = len(values) // LANES * LANES, np.float32(0)
    if whole:
        sums = load(values, (0,))
        for i in range(LANES, whole, LANES):
            sums = multiply_add(1.0, load(values, (i,)), sums)
        total = _sum_of_lanes(sums)
    for i in range(whole, len(values)):
        total += values[i]
    return total


@inner
def add_product(left: Floats, right: Floats, out: Floats) -> None:
    """Add `left @ right` to `out`, one term after another.

    The rows of `out` must be a multiple of `ROWS`, and its columns a multiple of `LANES`.
    """
    for row in range(0, len(out), ROWS):
        for column in range(0, out.shape[1], _WIDEST * LANES):
            vectors = min(_WIDEST, (out.shape[1] - column) // LANES)
            _add_tile((left, right, out), row, column, vectors, len(right))


@instruction
def _add_tile(_: Any, arrays: Any, row: Any, column: Any, vectors: Any, terms: Any) -> Any:
    """Add the product to `ROWS` rows by so many vectors of `out`, with the sums in registers."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        packed, row, column, vectors, terms = values
        left, right, out = zip(arrays, cgutils.unpack_tuple(builder, packed), strict=True)
        rows = [builder.add(row, row.type(offset)) for offset in range(ROWS)]
        columns = [builder.add(column, column.type(n * LANES)) for n in range(_WIDEST)]

        def vector(*place: Any) -> Any:
            return builder.load(_vector_at(context, builder, *place), align=1)

        for width in range(1, _WIDEST + 1):  # Each width gets unrolled code of its own.
            with builder.if_then(builder.icmp_signed("==", vectors, vectors.type(width))):
                sums = {
                    (i, j): cgutils.alloca_once_value(builder, vector(*out, i, j))
                    for i in rows
                    for j in columns[:width]
                }
                with cgutils.for_range(builder, terms) as term:
                    for (i, j), total in sums.items():
                        number = builder.load(address_of(context, builder, *left, i, term.index))
                        lanes = vector(*right, term.index, j)
                        updated = _multiply_add(builder, number, lanes, builder.load(total))
                        builder.store(updated, total)
                for (i, j), total in sums.items():
                    destination = _vector_at(context, builder, *out, i, j)
                    builder.store(builder.load(total), destination, align=1)

    return types.void(arrays, *[types.intp] * 4), emit
