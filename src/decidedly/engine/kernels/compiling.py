"""The decorators that hand a function to numba, and helpers for writing LLVM's code directly."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils, event
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import intrinsic

from decidedly.engine.kernels.code_cache import CodeCache

F = TypeVar("F", bound=Callable[..., Any])

# No fastmath: it lets the order of a sum differ between fresh code and code from the cache.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
# The arguments of `llvm.prefetch` that mean: for reading, into the second-level cache, as data.
_PREFETCH_HINTS = (0, 2, 1)

# A child that was forked in the middle of compiling would wait for this lock for ever.
if sys.platform != "win32":
    os.register_at_fork(
        before=global_compiler_lock.acquire,
        after_in_parent=global_compiler_lock.release,
        after_in_child=global_compiler_lock.release,
    )


def compiled(function: F) -> F:
    """Make a function that Python calls into machine code, at its first call, and keep that."""
    dispatcher = numba.njit(function, nogil=True, **_OPTIONS)
    dispatcher._cache = CodeCache(function.__name__)
    return cast(F, dispatcher)


def inner(function: F) -> F:
    """Mark a function that only compiled code calls. It is compiled and kept with its callers."""
    return cast(F, numba.njit(function, no_cpython_wrapper=True, **_OPTIONS))


def instruction(definition: Callable[..., Any]) -> Callable[..., Any]:
    """Mark a function that is written in LLVM's code, and is inlined where it is called.

    The definition is given the types of its arguments. It returns its signature, and an `emit`
    function that writes the code.
    """
    return cast(Callable[..., Any], intrinsic(definition))


@contextmanager
def on_compiling(report: Callable[[], None]) -> Iterator[None]:
    """Call `report` whenever this thread needs a function that is not on disk yet."""
    thread = threading.current_thread()

    class CompileListener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: Any) -> None:
            if threading.current_thread() is thread:
                report()

        def on_end(self, _: Any) -> None: ...

    with event.install_listener("numba:compile", CompileListener()):
        yield


def address_of(context: Any, builder: Any, array_type: Any, array: Any, *indices: Any) -> Any:
    """Emit a pointer to one element of an array."""
    array = context.make_array(array_type)(context, builder, array)
    return cgutils.get_item_pointer(context, builder, array_type, array, indices)


def repeated(builder: Any, number: Any, count: int) -> Any:
    """Emit a vector with the same number in each of `count` lanes."""
    empty = ir.VectorType(number.type, count)(ir.Undefined)
    first = builder.insert_element(empty, number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), count)(None))


def call_llvm(builder: Any, name: str, result_type: Any, *arguments: Any) -> Any:
    """Emit a call to the intrinsic `llvm.NAME`."""
    function_type = ir.FunctionType(result_type, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, function_type, f"llvm.{name}")
    return builder.call(function, arguments)


def emit_prefetch(builder: Any, address: Any) -> None:
    """Emit a hint that an address will be read soon. The address need not be valid."""
    address = builder.bitcast(address, cgutils.voidptr_t)
    hints = [ir.IntType(32)(hint) for hint in _PREFETCH_HINTS]
    call_llvm(builder, "prefetch.p0", ir.VoidType(), address, *hints)
