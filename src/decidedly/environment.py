"""The environment variables that say how much of this machine the local models may use."""

import os
from functools import cache

from decidedly.checks import quoted
from decidedly.errors import InputError

_MAX_THREADS = 256
_DEFAULT_PREFIX_CACHE_MB = 500
_MAX_PREFIX_CACHE_MB = 1_000_000


def thread_count() -> int:
    """Return how many threads the engine, or a sentence encoder, may use for one pass.

    `DECIDEDLY_THREADS` decides if it is set. Otherwise it is the usable physical cores, or fewer if
    `OMP_NUM_THREADS` says so, as Dask, Ray and Slurm do for each of their workers.
    """
    requested = _whole_number("DECIDEDLY_THREADS", 1, _MAX_THREADS)
    if requested is not None:
        return requested
    limit = _openmp_limit()
    if limit is None:
        return _usable_cores()
    return min(limit, _usable_cores())


def prefix_cache_bytes() -> int:
    """Return how much disk each model may fill with the prompts that it has computed."""
    megabytes = _whole_number("DECIDEDLY_PREFIX_CACHE_MB", 0, _MAX_PREFIX_CACHE_MB)
    if megabytes is None:
        megabytes = _DEFAULT_PREFIX_CACHE_MB
    return megabytes * 10**6


def check_settings() -> None:
    """Raise an `InputError` if any of our variables holds something unusable."""
    thread_count()
    prefix_cache_bytes()


@cache
def _usable_cores() -> int:
    """Return the number of physical cores, or as many as affinity or a container's quota allow."""
    from joblib import cpu_count

    return int(cpu_count(only_physical_cores=True))


def _openmp_limit() -> int | None:
    """Return the limit that `OMP_NUM_THREADS` sets, if it sets one.

    It may be a list, whose first number is for the outermost level. The variable belongs to other
    programs too, so a value that makes no sense is passed over, as OpenMP itself does.
    """
    outermost = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0]
    try:
        limit = int(outermost)
    except ValueError:
        return None
    return limit if limit > 0 else None


def _whole_number(variable: str, least: int, most: int) -> int | None:
    """Return the number that a variable holds, or None if it is unset or empty."""
    text = os.environ.get(variable, "").strip()
    if not text:
        return None
    # The length is checked first, since Python refuses to convert thousands of digits.
    if text.isdecimal() and len(text) <= len(str(most)) and least <= int(text) <= most:
        return int(text)
    raise InputError(f"{variable} is {quoted(text)}; give a number from {least} to {most:,}.")
