"""Keeps finished work on disk, in one SQLite database for all of a user's processes.

The database maps a namespace and a key to bytes. A namespace stands for whatever a set of values
has in common, such as a model and its questions, and a key for the rest, such as a row's text. Both
are hashes, but a value may quote a text, so only the owner can open the database.

Rules:
- A value is committed when `put` returns, and so outlives a kill.
- A value with a lifetime goes once it has been unused for that long. Others stay until removed.
"""

import errno
import hashlib
import json
import logging
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from decidedly.errors import InputError
from decidedly.files.folders import data_folder
from decidedly.files.permissions import OWNER_ONLY_FILE, OWNER_ONLY_FOLDER

VERSION = 1
KEY_BYTES = 16
DAY_S = 24 * 3600
MONTH_S = 30 * DAY_S

_LOCK_TIMEOUT_S = 60
# A long change is made in several transactions, so that other processes get their turn.
_ROWS_PER_TRANSACTION = 1000
_CANNOT_BE_WRITTEN = (errno.EACCES, errno.EPERM, errno.EROFS)
_SCHEMA = f"""
    PRAGMA auto_vacuum = FULL;
    PRAGMA journal_mode = WAL;
    BEGIN;
    CREATE TABLE entries (
        namespace TEXT NOT NULL,
        key BLOB NOT NULL,
        value BLOB NOT NULL,
        stored_at REAL NOT NULL,
        expires_at REAL,
        UNIQUE (namespace, key)
    );
    CREATE INDEX entries_by_expiry ON entries (expires_at) WHERE expires_at IS NOT NULL;
    PRAGMA user_version = {VERSION};
    COMMIT;
"""

_log = logging.getLogger(__name__)


class StoreError(InputError):
    """The store cannot be opened, read or written."""


class DamagedStoreError(StoreError):
    """The file of the store is no longer a sound database."""


class StoredValue(NamedTuple):
    """A stored value comes with the time at which it was put, in seconds since the epoch."""

    value: bytes
    stored_at: float


class KindSize(NamedTuple):
    """This is how many values of one kind the store holds, and how many bytes they take."""

    kind: str
    entries: int
    size_bytes: int


def store_path() -> Path:
    """Return the path of the database."""
    return data_folder() / "store" / "work.sqlite"


def store_files() -> list[Path]:
    """Return the files that the database has now, its write-ahead log among them."""
    return list(store_path().parent.glob(f"{store_path().name}*"))


def key_of(subject: object) -> bytes:
    """Return the key that stands for some JSON. How it is computed is part of the format."""
    return hashlib.sha256(json.dumps(subject, default=repr).encode()).digest()[:KEY_BYTES]


class WorkStore:
    """An open store hands out namespaces. It must be used on the thread that opened it."""

    def __init__(self, database: sqlite3.Connection, path: Path | None) -> None:
        self.is_lasting = path is not None
        self._database = database
        self._name = str(path) if path else "in the temporary folder"

    @classmethod
    @contextmanager
    def open(cls) -> Iterator["WorkStore"]:
        """Open the user's store. Where the user may not write one, warn and use a temporary one."""
        path = store_path()
        try:
            store = cls(_connect(path), path)
        except OSError as error:
            if error.errno not in _CANNOT_BE_WRITTEN:
                raise _store_error(str(path), error) from error
            _log.warning(
                "Nothing is kept for a later run, as %s cannot be written. "
                "DECIDEDLY_DATA names another folder.",
                path,
            )
            store = cls(_connect_temporary(), None)
        except sqlite3.Error as error:
            raise _store_error(str(path), error) from error
        with closing(store._database):
            store._remove_expired()
            yield store

    @classmethod
    @contextmanager
    def temporary(cls) -> Iterator["WorkStore"]:
        """Open an empty store that lasts for the block, and keeps only a few MB in memory."""
        with closing(_connect_temporary()) as database:
            yield cls(database, None)

    def namespace(self, *path: str) -> "Namespace":
        """Return the namespace with this path, whose first part is the kind of its values."""
        return Namespace(self, _joined(path))

    def remove(self, *path: str) -> None:
        """Remove every namespace whose path starts with these parts."""
        start = _joined(path)
        self.change(
            "DELETE FROM entries WHERE namespace >= ? AND namespace < ?", [(start, start + "\x7f")]
        )

    def sizes(self) -> list[KindSize]:
        """Return how much there is of each kind of value."""
        kinds = self.query(
            "SELECT substr(namespace, 1, instr(namespace, '/') - 1), count(*), sum(length(value)) "
            "FROM entries GROUP BY 1 ORDER BY 1"
        )
        return [KindSize(*kind) for kind in kinds]

    def clear(self) -> None:
        """Remove every value, also from the write-ahead log."""
        self.change("DELETE FROM entries", [()])
        self.query("PRAGMA wal_checkpoint(TRUNCATE)")

    def query(self, statement: str, parameters: Sequence[object] = ()) -> list[Any]:
        """Return the rows that a statement selects."""
        try:
            return self._database.execute(statement, parameters).fetchall()
        except sqlite3.Error as error:
            raise _store_error(self._name, error) from error

    def change(self, statement: str, parameter_rows: Iterable[Sequence[object]]) -> None:
        """Run a statement once for each row of parameters, and commit."""
        remaining = iter(parameter_rows)
        while chunk := list(islice(remaining, _ROWS_PER_TRANSACTION)):
            try:
                with self._database:
                    self._database.executemany(statement, chunk)
            except sqlite3.Error as error:
                raise _store_error(self._name, error) from error

    def _remove_expired(self) -> None:
        now = [time.time()]
        # Looking first spares most openings the lock for writing.
        if self.query("SELECT 1 FROM entries WHERE expires_at < ? LIMIT 1", now):
            self.change("DELETE FROM entries WHERE expires_at < ?", [now])


@dataclass(frozen=True)
class Namespace:
    """A namespace is a map from keys to bytes, within a store."""

    store: WorkStore
    name: str

    def get(self, key: bytes, lifetime_s: float | None = None) -> StoredValue | None:
        """Return the value under a key. If it is due to expire, it gets `lifetime_s` anew."""
        found = self.store.query(
            "SELECT value, stored_at, expires_at FROM entries WHERE namespace = ? AND key = ?",
            [self.name, key],
        )
        if not found:
            return None
        [(value, stored_at, expires_at)] = found
        # A value is renewed at most once an hour, so that most reads write nothing.
        if lifetime_s and expires_at and expires_at < time.time() + lifetime_s - 3600:
            self.expire([key], lifetime_s)
        return StoredValue(value, stored_at)

    def read_all(self) -> dict[bytes, bytes]:
        """Return every value under its key, in the order in which they were put."""
        statement = "SELECT key, value FROM entries WHERE namespace = ? ORDER BY rowid"
        return dict(self.store.query(statement, [self.name]))

    def put(self, values: Mapping[bytes, bytes], lifetime_s: float | None) -> None:
        """Store values, in place of any under their keys. With no lifetime they do not expire."""
        now = time.time()
        expires_at = None if lifetime_s is None else now + lifetime_s
        rows = ((self.name, key, value, now, expires_at) for key, value in values.items())
        self.store.change("REPLACE INTO entries VALUES (?, ?, ?, ?, ?)", rows)

    def add_missing(self, values: Iterable[tuple[bytes, bytes]], stored_at: float) -> None:
        """Store older values, which do not expire, under those of their keys that are free."""
        rows = ((self.name, key, value, stored_at) for key, value in values)
        self.store.change("INSERT OR IGNORE INTO entries VALUES (?, ?, ?, ?, NULL)", rows)

    def expire(self, keys: Iterable[bytes], lifetime_s: float) -> None:
        """Let the values under these keys go, unless they are used within `lifetime_s`."""
        expires_at = time.time() + lifetime_s
        self.store.change(
            "UPDATE entries SET expires_at = ? WHERE namespace = ? AND key = ?",
            ((expires_at, self.name, key) for key in keys),
        )

    def delete(self, keys: Iterable[bytes]) -> None:
        """Remove the values under these keys."""
        self.store.change(
            "DELETE FROM entries WHERE namespace = ? AND key = ?",
            ((self.name, key) for key in keys),
        )

    def within(self, part: str) -> "Namespace":
        """Return a namespace below this one, which is removed along with it."""
        return Namespace(self.store, self.name + _joined([part]))


def _joined(path: Iterable[str]) -> str:
    return "".join(f"{part}/" for part in path)


def _connect(path: Path) -> sqlite3.Connection:
    from filelock import FileLock

    path.parent.mkdir(OWNER_ONLY_FOLDER, parents=True, exist_ok=True)
    path.parent.chmod(OWNER_ONLY_FOLDER)  # in case a copy or a restore has opened it
    # SQLite does not wait its turn to switch to a write-ahead log, so openings take turns here.
    with FileLock(path.with_suffix(".lock"), timeout=_LOCK_TIMEOUT_S, mode=OWNER_ONLY_FILE):
        if not path.exists():
            path.touch(OWNER_ONLY_FILE)  # SQLite gives its other files the same mode
        database = sqlite3.connect(path, timeout=_LOCK_TIMEOUT_S)
        try:
            [version] = database.execute("PRAGMA user_version").fetchone()
            if version > VERSION:
                raise StoreError(f"{path} is the store of a later release. Upgrade decidedly.")
            if version == 0:
                database.executescript(_SCHEMA)
            # A power cut can then lose the last commits, but cannot damage the database.
            database.executescript("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;")
        except BaseException:
            database.close()
            raise
    return database


def _connect_temporary() -> sqlite3.Connection:
    database = sqlite3.connect("")  # with no name, it is a private file that vanishes on closing
    database.executescript(_SCHEMA)
    return database


def _store_error(name: str, error: OSError | sqlite3.Error) -> StoreError:
    # This exact class means a damaged file. Its subclasses mean a lock or a full disk.
    if type(error) is sqlite3.DatabaseError:
        return DamagedStoreError(
            f"The store {name} is damaged ({error}). `decidedly store clear` starts a new one."
        )
    cause = error.strerror if isinstance(error, OSError) and error.strerror else error
    return StoreError(
        f"Cannot write the store {name}: {cause}. DECIDEDLY_DATA names another folder."
    )
