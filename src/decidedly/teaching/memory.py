"""What models have read for earlier teachings, by a hash of the model, the question and the text.

It holds numbers and no text. Losing it costs only time, so no fault in it stops a teaching.
"""

import hashlib
import json
import logging
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version

from decidedly.files.folders import cache_folder

_KEPT_DAYS = 30

_log = logging.getLogger(__name__)


class Memory:
    def __init__(self) -> None:
        self._path = cache_folder() / "readings" / "v1.sqlite"
        self._release = version("decidedly")  # another one may word or compute things otherwise
        self._today = int(time.time() // 86_400)
        self._disk: sqlite3.Connection | None = None
        with self._forgiving():
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._disk = sqlite3.connect(self._path, timeout=30)
            self._disk.execute("CREATE TABLE IF NOT EXISTS readings (key PRIMARY KEY, value, day)")
            with self._disk:
                self._disk.execute("DELETE FROM readings WHERE day < ?", [self._today - _KEPT_DAYS])

    def close(self) -> None:
        if self._disk:
            self._disk.close()
            self._disk = None

    def key(self, *subject: object) -> bytes:
        named = json.dumps([self._release, *subject], default=repr)
        return hashlib.sha256(named.encode()).digest()[:16]

    def recall(self, keys: list[bytes]) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = {}
        stale: dict[bytes, bytes] = {}
        with self._forgiving():
            for key in keys if self._disk else ():
                assert self._disk is not None
                for value, day in self._disk.execute(_SELECT, [key]):
                    found[key] = value
                    stale |= {key: value} if day < self._today else {}
        self.keep(stale)
        return found

    def keep(self, values: dict[bytes, bytes]) -> None:
        if self._disk and values:
            with self._forgiving(), self._disk:
                rows = [(key, value, self._today) for key, value in values.items()]
                self._disk.executemany("REPLACE INTO readings VALUES (?, ?, ?)", rows)

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            _log.warning("What is read now will not be kept in %s: %s.", self._path.parent, error)
            self.close()
            if type(error) is sqlite3.DatabaseError:  # damaged, so the next run starts afresh
                with suppress(OSError):
                    self._path.unlink()


_SELECT = "SELECT value, day FROM readings WHERE key = ?"
