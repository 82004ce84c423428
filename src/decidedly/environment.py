"""What the environment may set about the engine."""

import os
from functools import cache

from decidedly.checks import quoted
from decidedly.errors import InputError


@cache
def thread_count() -> int:
    """By default, the physical cores, or as many as affinity or a container's quota allow."""
    if wanted := _number("DECIDEDLY_THREADS", 1, 256):
        return wanted
    from joblib import cpu_count

    return int(cpu_count(only_physical_cores=True))


def prefix_cache_bytes() -> int:
    megabytes = _number("DECIDEDLY_PREFIX_CACHE_MB", 0, 1_000_000)
    return 10**6 * (500 if megabytes is None else megabytes)


def check_settings() -> None:
    thread_count()
    prefix_cache_bytes()


def _number(name: str, least: int, most: int) -> int | None:
    if not (text := os.environ.get(name, "").strip()):
        return None
    if not (text.isdecimal() and len(text) < 10 and least <= int(text) <= most):
        raise InputError(f"{name} is {quoted(text)}; give a number from {least} to {most:,}.")
    return int(text)
