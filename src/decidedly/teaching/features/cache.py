"""Keeps what models have computed for `teach`, so that teaching again pays only for new texts.

Keys are hashes and values are numbers, so the file holds no text. Losing it costs only time, so no
fault in it stops a run.
"""

import hashlib
import json
import logging
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress

from decidedly.files.folders import cache_folder

_KEPT_DAYS = 30
_SECONDS_PER_DAY = 86_400
_KEY_BYTES = 16
_LOCK_TIMEOUT_S = 30

_log = logging.getLogger(__name__)


def cache_key(*parts: object) -> bytes:
    """Return the key of a value, given everything that decides that value."""
    return hashlib.sha256(json.dumps(parts, default=repr).encode()).digest()[:_KEY_BYTES]


class FeatureCache:
    """A map from keys to bytes, held in memory for one run and in SQLite between runs."""

    def __init__(self) -> None:
        self._values: dict[bytes, bytes] = {}
        self._path = cache_folder() / "readings" / "v1.sqlite"
        self._today = int(time.time() // _SECONDS_PER_DAY)
        self._disk: sqlite3.Connection | None = None
        with self._tolerating_faults():
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._disk = sqlite3.connect(self._path, timeout=_LOCK_TIMEOUT_S)
            self._disk.execute("CREATE TABLE IF NOT EXISTS readings (key PRIMARY KEY, value, day)")
            with self._disk:
                self._disk.execute("DELETE FROM readings WHERE day < ?", [self._today - _KEPT_DAYS])

    def __getitem__(self, key: bytes) -> bytes:
        """Return a value that was stored in this run, or that `missing` has found on disk."""
        return self._values[key]

    def missing(self, keys: Iterable[bytes]) -> list[bytes]:
        """Look the keys up, and return those that have no value, each once and in order."""
        unknown = [key for key in dict.fromkeys(keys) if key not in self._values]
        self._load(unknown)
        return [key for key in unknown if key not in self._values]

    def store(self, values: Mapping[bytes, bytes]) -> None:
        """Keep these values, marked as used today."""
        self._values.update(values)
        if self._disk and values:
            with self._tolerating_faults(), self._disk:
                rows = [(key, value, self._today) for key, value in values.items()]
                self._disk.executemany("REPLACE INTO readings VALUES (?, ?, ?)", rows)

    def close(self) -> None:
        if self._disk:
            self._disk.close()
            self._disk = None

    def _load(self, keys: Iterable[bytes]) -> None:
        """Bring the values of these keys from disk into memory, and put off their expiry."""
        if self._disk is None:
            return
        ageing = {}
        with self._tolerating_faults():
            for key in keys:
                found = self._disk.execute("SELECT value, day FROM readings WHERE key = ?", [key])
                for value, day in found:
                    self._values[key] = value
                    if day < self._today:
                        ageing[key] = value
        self.store(ageing)

    @contextmanager
    def _tolerating_faults(self) -> Iterator[None]:
        """Turn a fault of the disk into a warning, and carry on in memory alone."""
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            _log.warning("What is read now will not be kept in %s: %s.", self._path.parent, error)
            self.close()
            # This exact class means a damaged file. Its subclasses mean a lock or a full disk.
            if type(error) is sqlite3.DatabaseError:
                with suppress(OSError):
                    self._path.unlink()
