"""Computed prefixes on disk, so that a later command need not read the same prompt again.

Only a convenience: a file that cannot be read or written is passed over.
"""

import hashlib
import os
import tempfile
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from decidedly.engine.network import Computed
from decidedly.environment import prefix_cache_bytes


class PrefixFiles:
    """A file holds the tokens of a sequence from `start` on. The least recently used go first."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._limit = prefix_cache_bytes()
        # A process that meets ever new questions would otherwise write without end.
        self._left_to_write = self._limit

    def load(self, tokens: Sequence[int], start: int) -> Computed | None:
        if not self._limit:
            return None
        path = self._path(tokens, start)
        try:
            with path.open("rb") as file, np.load(file) as arrays:
                computed = Computed(**arrays)  # a zip archive, so damage fails its checksum
        except (OSError, EOFError, TypeError, ValueError, zipfile.BadZipFile):
            return None
        with suppress(OSError):
            os.utime(path)
        return computed

    def save(self, tokens: Sequence[int], start: int, computed: Computed) -> None:
        size = sum(array.nbytes for array in computed)
        if size > self._left_to_write:
            return
        self._left_to_write -= size
        with suppress(OSError):
            self._folder.mkdir(exist_ok=True)
            self._trim(self._limit - size)
            with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as file:
                np.savez(file, **computed._asdict())
            Path(file.name).replace(self._path(tokens, start))

    def _trim(self, room: int) -> None:
        files = [(path.stat(), path) for path in self._folder.iterdir()]
        for status, path in sorted(files, key=lambda file: -file[0].st_mtime_ns):
            if (room := room - status.st_size) < 0:
                path.unlink()

    def _path(self, tokens: Sequence[int], start: int) -> Path:
        return self._folder / f"{hashlib.sha256(repr([start, *tokens]).encode()).hexdigest()}.npz"
