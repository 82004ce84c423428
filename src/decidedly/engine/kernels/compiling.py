"""What the kernels are made of: numba's settings, and helpers for writing LLVM's code."""

import hashlib
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, event, types
from numba.core.registry import cpu_target
from numba.extending import intrinsic
from numpy.typing import NDArray

F = TypeVar("F", bound=Callable[..., Any])

# What numba compiles for, and keys its cache by.
CPU_FEATURES = frozenset(cpu_target.target_context.codegen().magic_tuple()[2].split(","))
# No fastmath: it lets the order of a sum differ between fresh code and code from the cache.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_EDITION = hashlib.sha256(_SOURCES).hexdigest()[:8]


def compiled(function: F) -> F:
    """Machine code for this CPU, made at the first call and kept on disk."""
    # numba files it by name, and would not notice a change to what it calls in another file.
    function.__qualname__ += f"_{_EDITION}"
    try:
        return cast(F, numba.njit(function, cache=True, nogil=True, **_OPTIONS))
    except RuntimeError:  # there is no folder that numba may write to
        return cast(F, numba.njit(function, nogil=True, **_OPTIONS))


@contextmanager
def on_compiling(report: Callable[[], None]) -> Iterator[None]:
    """Report each function that this thread needs and that is not on disk yet."""
    thread = threading.current_thread()

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: Any) -> None:
            if threading.current_thread() is thread:
                report()

        def on_end(self, _: Any) -> None: ...

    with event.install_listener("numba:compile", Listener()):
        yield


def inner(function: F) -> F:
    """Only compiled code calls it, so it is made and kept as part of its callers."""
    return cast(F, numba.njit(function, no_cpython_wrapper=True, **_OPTIONS))


def instruction(definition: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], intrinsic(definition))


def address_of(context: Any, builder: Any, kind: Any, array: Any, *indices: Any) -> Any:
    array = context.make_array(kind)(context, builder, array)
    return cgutils.get_item_pointer(context, builder, kind, array, indices)


def repeated(builder: Any, number: Any, count: int) -> Any:
    """A vector with the same number in each lane."""
    empty = ir.VectorType(number.type, count)(ir.Undefined)
    first = builder.insert_element(empty, number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), count)(None))


def call_llvm(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}")
    return builder.call(function, arguments)


def prefetch(builder: Any, address: Any) -> None:
    """Start an address on its way to the second-level cache. It need not be valid."""
    address = builder.bitcast(address, cgutils.voidptr_t)
    call_llvm(builder, "prefetch.p0", ir.VoidType(), address, *map(ir.IntType(32), (0, 2, 1)))


@instruction
def _fused(_: Any, one: Any, other: Any, total: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return call_llvm(builder, "fmuladd.f32", ir.FloatType(), *values)

    return types.float32(*[types.float32] * 3), emit


@inner
def exp(x: np.float32) -> np.float32:
    """For x up to 0, in a form that compilers vectorise. Below -60 it is exactly 0."""
    f = np.float32
    power = max(x, f(-60)) * f(1.442695041)
    whole = np.rint(power)
    y = (power - whole) * f(0.693147181)
    series = _fused(y, _fused(y, 1 / 720, 1 / 120), 1 / 24)
    series = _fused(y, _fused(y, _fused(y, _fused(y, series, 1 / 6), 1 / 2), 1.0), 1.0)
    two_to_the_whole = np.int32(np.int32(np.int32(whole) + 127) << 23).view(np.float32)
    return f(series * two_to_the_whole) if x > f(-60) else f(0)


@inner
def peak(values: NDArray[np.float32]) -> np.float32:
    """The largest magnitude, and never 0. Floats sort as their bits do, which vectorises."""
    bits, top = values.view(np.int32), np.float32(1e-12).view(np.int32)
    for i in range(len(bits)):
        top = max(top, np.int32(bits[i] & 0x7FFFFFFF))
    return np.int32(top).view(np.float32)


@inner
def padded(count: int, multiple: int) -> int:
    return (count + multiple - 1) // multiple * multiple
