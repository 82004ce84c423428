"""Computed prefixes on disk, so that a later command need not read the same prompt again.

They are only a convenience: a file that cannot be read or written is passed over.
"""

import hashlib
import os
import tempfile
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from decidedly.engine.digests import source_digest
from decidedly.engine.network import TokenStates
from decidedly.environment import prefix_cache_bytes


class PrefixFiles:
    """A bounded folder of prefixes, from which the least recently used go first.

    A file holds the states of a sequence's tokens from `start` on, so that prefixes which begin
    alike need not each repeat their beginning.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._limit = prefix_cache_bytes()
        # A process that meets ever new questions would otherwise write without end.
        self._left_to_write = self._limit

    def load(self, tokens: Sequence[int], start: int) -> TokenStates | None:
        """Return the states of `tokens[start:]`, or None if they are not on disk."""
        if not self._limit:
            return None
        path = self._path(tokens, start)
        try:
            with path.open("rb") as file, np.load(file) as arrays:
                states = TokenStates(**arrays)  # a zip archive, so damage fails its checksum
        except (OSError, EOFError, TypeError, ValueError, zipfile.BadZipFile):
            return None
        with suppress(OSError):
            os.utime(path)
        return states

    def save(self, tokens: Sequence[int], start: int, states: TokenStates) -> None:
        """Keep the states of `tokens[start:]`, if there is room."""
        size = sum(array.nbytes for array in states)
        if size > self._left_to_write:
            return
        self._left_to_write -= size
        with suppress(OSError):
            self._folder.mkdir(exist_ok=True)
            self._trim(self._limit - size)
            with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as file:
                np.savez(file, **states._asdict())
            Path(file.name).replace(self._path(tokens, start))

    def _trim(self, room: int) -> None:
        """Delete all but the most recently used files that fit in `room` bytes."""
        statuses = {path: path.stat() for path in self._folder.iterdir()}
        for path in sorted(statuses, key=lambda path: statuses[path].st_mtime_ns, reverse=True):
            room -= statuses[path].st_size
            if room < 0:
                path.unlink()

    def _path(self, tokens: Sequence[int], start: int) -> Path:
        # The folder belongs to one build, and the engine's source decides the rest.
        key = repr([source_digest("**/*.py"), start, *tokens])
        return self._folder / f"{hashlib.sha256(key.encode()).hexdigest()}.npz"
