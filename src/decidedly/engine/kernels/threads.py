"""Shares a kernel's work among threads.

A pass is hundreds of kernels, many of them shorter than it takes to wake a thread. So helpers stay
awake, watching a board on which each kernel is posted in parts. The poster takes parts too, and
never waits for one that nobody has begun, so an absent helper costs only its help.
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numpy.typing import NDArray

from decidedly.engine.kernels.compiling import address_of, compiled, inner, instruction
from decidedly.environment import thread_count

Board = NDArray[np.int64]  # the cells through which a team's threads talk

# The board's cells. Those that threads fight over are in different lines of the CPU's cache.
_MOST_PARTS, _PART_SIZE, _ASLEEP = 0, 1, 2
_POSTERS = 3  # a lock that is only ever tried
_POSTS, _KERNEL, _ARGUMENTS, _PARTS, _FAILED = range(16, 21)
_UNCLAIMED = 32  # a claim counts it down, and fails if it was not above 0
_UNFINISHED = 48
# A waiting thread gives way after some 20 microseconds of looking. A helper sleeps after a
# millisecond or two of that, which outlasts the Python between one pass's kernels.
_LOOKS = 30_000
_PATIENCE = 64
# A kernel is cut into several parts for each thread, so that a slow core takes fewer.
_PARTS_PER_THREAD = 4

_WORD = ir.IntType(64)
_POSTED = ir.FunctionType(_WORD, [_WORD] * 3)  # (arguments' address, part, parts) -> failed
_give_way = types.ExternalFunction(
    "SwitchToThread" if sys.platform == "win32" else "sched_yield", types.int32()
)


class Team:
    """The threads that share kernels: the one that posts, and `threads - 1` helpers.

    `part_size` is how many numbers are worth a part of their own.
    """

    def __init__(self, threads: int, part_size: int = 8000) -> None:
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="kernel")
        self._board = np.zeros(_UNFINISHED + 1, np.int64)
        _help(self._board)  # compiles it on this thread, where a failure would show
        self._board[_MOST_PARTS] = _PARTS_PER_THREAD * threads if threads > 1 else 1
        self._board[_PART_SIZE], self._board[_ASLEEP] = part_size, threads - 1

    def wake(self) -> Board:
        """Start any helpers that have gone to sleep, and return the board."""
        if self._board[_ASLEEP]:
            for _ in range(_rouse(self._board)):
                self._pool.submit(_help, self._board)
        return self._board


@cache
def _team() -> Team:
    return Team(thread_count())


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_team.cache_clear)  # a child inherits no threads


def team() -> Board:
    """Return this process's board, for `spread` to post on, with its helpers awake."""
    return _team().wake()


@inner
def share(part: int, parts: int, count: int) -> range:
    """Return which of `count` items one of so many parts takes."""
    return range(count * part // parts, count * (part + 1) // parts)


@instruction
def spread(typing: Any, board: Any, kernel: Any, size: Any, arguments: Any) -> Any:
    """Call `kernel(part, parts, *arguments)` for as many parts as `size` numbers are worth."""
    call = kernel.get_call_type(typing, (types.int64, types.int64, *arguments), {})
    post = types.void(board, types.int64, types.int64, types.int64)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        borrowed = _borrowed(context, builder, arguments, values[3])
        function = _postable(context, builder.module, kernel.dispatcher, call, borrowed.type)
        pointers = function, cgutils.alloca_once_value(builder, borrowed)
        posted = [values[0], values[2], *(builder.ptrtoint(each, _WORD) for each in pointers)]
        context.compile_internal(builder, _post, post, posted)

    return types.void(board, kernel, types.int64, arguments), emit


def _borrowed(context: Any, builder: Any, argument_types: Any, arguments: Any) -> Any:
    """Strip the arrays among the arguments of their reference counts, which threads fight over."""
    for place, argument_type in enumerate(argument_types):
        if isinstance(argument_type, types.Array):
            value = builder.extract_value(arguments, place)
            array = context.make_array(argument_type)(context, builder, value)
            array.meminfo = array.meminfo.type(None)
            arguments = builder.insert_value(arguments, array._getvalue(), place)
    return arguments


def _postable(context: Any, module: Any, kernel: Any, call: Any, arguments_type: Any) -> Any:
    """Wrap a kernel in the one signature that the board knows."""
    built = kernel.overloads[call.args]
    context.add_linking_libs([built.library])
    function = ir.Function(module, _POSTED, module.get_unique_name("posted"))
    function.linkage = "internal"
    builder = ir.IRBuilder(function.append_basic_block())
    address, *parts = function.args
    packed = builder.load(builder.inttoptr(address, arguments_type.as_pointer()))
    values = [*parts, *cgutils.unpack_tuple(builder, packed)]
    status, _ = context.call_internal_no_propagate(builder, built.fndesc, call, values)
    builder.ret(builder.zext(status.is_error, _WORD))
    return function


def _post(board: Board, size: int, kernel: int, arguments: int) -> None:
    """Post a kernel, take parts of it, and wait for the rest. `spread` compiles this function."""
    parts = min(board[_MOST_PARTS], size // board[_PART_SIZE])
    if _add(board, _POSTERS, 1) or parts < 2:  # another thread's post may have the helpers
        _add(board, _POSTERS, -1)
        failed = _call(kernel, arguments, 0, 1)
    else:
        board[_KERNEL], board[_ARGUMENTS] = kernel, arguments
        board[_PARTS], board[_UNFINISHED], board[_FAILED] = parts, parts, 0
        _swap(board, _UNCLAIMED, parts)  # publishes the writes above
        _add(board, _POSTS, 1)
        _take_parts(board)
        unfinished = _read(board, _UNFINISHED)
        while unfinished:
            unfinished = _watch(board, _UNFINISHED, unfinished)
        failed = board[_FAILED]
        _add(board, _POSTERS, -1)
    if failed:
        raise MemoryError  # kernels raise nothing else


@inner
def _take_parts(board: Board) -> None:
    """Claim and run parts of the posted kernel until none is left."""
    # A post cannot end while one of its parts is claimed, so its cells are safe to read.
    left = _add(board, _UNCLAIMED, -1)
    while left > 0:
        if _call(board[_KERNEL], board[_ARGUMENTS], board[_PARTS] - left, board[_PARTS]):
            board[_FAILED] = 1
        _add(board, _UNFINISHED, -1)
        left = _add(board, _UNCLAIMED, -1)


@inner
def _watch(board: Board, cell: int, known: int) -> int:
    """Return what a cell holds once it changes, or else after a short while."""
    for _ in range(_LOOKS):
        now: int = _read(board, cell)
        if now != known:
            return now
    _give_way()
    return known


@compiled
def _help(board: Board) -> None:
    """Take parts of whatever is posted, and return once nothing has been for a while."""
    seen, idle = 0, 0
    while idle < _PATIENCE:
        posts = _watch(board, _POSTS, seen)
        if posts == seen:
            idle += 1
        else:
            seen, idle = posts, 0
            _take_parts(board)
    _add(board, _ASLEEP, 1)


@compiled
def _rouse(board: Board) -> int:
    """Mark all helpers as awake, and return how many must be started."""
    asleep: int = _swap(board, _ASLEEP, 0)
    return asleep


@instruction
def _call(_: Any, kernel: Any, arguments: Any, part: Any, parts: Any) -> Any:
    """Run one part of the kernel at an address, and return whether it failed."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.call(builder.inttoptr(values[0], _POSTED.as_pointer()), values[1:])

    return types.int64(*[types.int64] * 4), emit


@instruction
def _read(_: Any, board: Any, cell: Any) -> Any:
    """Read a cell atomically."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load_atomic(address_of(context, builder, board, *values), "acquire", 8)

    return types.int64(board, types.intp), emit


def _atomic(operation: str) -> Any:
    """Make an instruction that changes a cell atomically, and returns what it held before."""

    @instruction
    def change(_: Any, board: Any, cell: Any, number: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            address = address_of(context, builder, board, *values[:2])
            return builder.atomic_rmw(operation, address, values[2], "acq_rel")

        return types.int64(board, types.intp, types.int64), emit

    return change


_add, _swap = _atomic("add"), _atomic("xchg")
