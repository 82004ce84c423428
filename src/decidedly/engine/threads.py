"""How many threads the engine computes on."""

import os
from functools import cache

from joblib import cpu_count

from decidedly.checks import quoted
from decidedly.errors import InputError

_MOST_THREADS = 256


@cache
def thread_count() -> int:
    """DECIDEDLY_THREADS, or the physical cores within this process's affinity and CPU quota."""
    wanted = os.environ.get("DECIDEDLY_THREADS", "").strip()
    if not wanted:
        return int(cpu_count(only_physical_cores=True))
    if not wanted.isdecimal() or not 1 <= int(wanted[:9]) <= _MOST_THREADS:
        raise InputError(
            f"DECIDEDLY_THREADS is {quoted(wanted)}; give a number from 1 to {_MOST_THREADS}."
        )
    return int(wanted)
