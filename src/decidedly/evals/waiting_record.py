"""Keeps the rows of an evaluation in the store, for as long as an older record is in their way.

A run that is to replace a record does so only when it has finished. Until then its rows wait here,
under the path of the record, where a resumed run finds them.
"""

import json
from pathlib import Path
from typing import Any

from decidedly.evals.records import Record, RecordRow, StoredRecord
from decidedly.running.resuming import fingerprint
from decidedly.running.store import WorkStore, key_of
from decidedly.tables.output_file import file_digest

_HEADER_KEY = b"header"


class WaitingRecord:
    """A waiting record is the unfinished successor of the file at `path`."""

    def __init__(self, store: WorkStore, path: Path) -> None:
        self._store, self._path = store, path
        self._store_path = ("unfinished records", fingerprint(str(path.resolve())))
        self._header = store.namespace(*self._store_path)
        self._rows = self._header.within("rows")

    def read(self) -> StoredRecord | None:
        """Return the record, unless there is none or another file has come to its path since."""
        stored = self._header.get(_HEADER_KEY)
        if stored is None:
            return None
        header = json.loads(stored.value)
        if file_digest(self._path) not in (None, header["replaces"]):
            return None
        rows = [json.loads(row) for row in self._rows.read_all().values()]
        return StoredRecord.model_validate(header | {"rows": rows, "source": str(self._path)})

    def start(self, record: Record[Any]) -> None:
        """Keep a record with its rows so far, in place of any that was waiting."""
        header = {
            "suite": record.suite,
            "model": record.model,
            "settings": record.settings,
            "replaces": file_digest(self._path),
        }
        self.discard()
        self.add(*record.rows)
        self._header.put({_HEADER_KEY: json.dumps(header).encode()}, None)

    def add(self, *rows: RecordRow) -> None:
        """Keep rows, each in place of any with the same key."""
        self._rows.put({key_of(row.key): row.to_line().encode() for row in rows}, None)

    def discard(self) -> None:
        self._store.remove(*self._store_path)
