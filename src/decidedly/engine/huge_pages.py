"""Maps a file in 2 MB pages where Linux can.

A one-token pass reads every weight once, and with small pages spends up to a quarter of its time on
looking up their addresses. Other systems lack these calls, and get an ordinary mapping.
"""

import mmap
import os
from contextlib import suppress
from pathlib import Path


def mapped(path: Path) -> mmap.mmap:
    """Map a file for reading."""
    with path.open("rb") as file:
        memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    with suppress(AttributeError, OSError):
        memory.madvise(mmap.MADV_HUGEPAGE)
    return memory


def drop_small_pages(path: Path) -> None:
    """Drop a file that was just written from the page cache.

    It would stay there in small pages, and a later mapping would keep to those.
    """
    with suppress(AttributeError, OSError), path.open("rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
