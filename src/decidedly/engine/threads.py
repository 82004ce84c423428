"""Shares a kernel's work among threads."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from decidedly.engine.settings import thread_count

_WORTH_A_THREAD = 100_000


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(thread_count() - 1, thread_name_prefix="kernel")


def spread(kernel: Callable[..., None], size: int, *arguments: object) -> None:
    """Call `kernel(part, parts, *arguments)` on as many threads as `size` numbers are worth."""
    parts = min(thread_count(), size // _WORTH_A_THREAD)
    if parts < 2:
        kernel(0, 1, *arguments)
        return
    others = [_pool().submit(kernel, part, parts, *arguments) for part in range(1, parts)]
    kernel(0, parts, *arguments)
    for other in others:
        other.result()
