"""Decides who may read a file that holds texts from a user's other files."""

import os
import stat
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

OWNER_ONLY_FILE = 0o600
OWNER_ONLY_FOLDER = 0o700

# The files that an output is made from. `-` is stdin, and None is a file that was not given.
Sources: TypeAlias = Iterable[str | Path | None]


def shared_permissions(sources: Sources, group_id: int) -> int:
    """Return the mode bits that a file of this group may have, given the files it is made from.

    A class of users keeps its bits only if all of its members can read every source.
    """
    allowed = 0o777
    for status in filter(None, map(_status_of, sources)):
        group_reads, others_read = status.st_mode & stat.S_IRGRP, status.st_mode & stat.S_IROTH
        if not others_read:
            allowed &= ~stat.S_IRWXO
        if not (group_reads if status.st_gid == group_id else others_read):
            allowed &= ~stat.S_IRWXG
    return allowed


def _status_of(source: str | Path | None) -> os.stat_result | None:
    """Return the status of a plain file. A pipe or a terminal says nothing about its readers."""
    if source is None:
        return None
    try:
        status = os.fstat(sys.stdin.fileno()) if str(source) == "-" else Path(source).stat()
    except (OSError, ValueError):
        return None
    return status if stat.S_ISREG(status.st_mode) else None
