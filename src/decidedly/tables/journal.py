"""The cells of every finished row, by a hash of what they depend on.

It is how equal rows are asked once, and, kept beside the output, how a run is resumed. The output
itself would not do: it holds rows in order, so not those that overtook a slow one.
"""

import hashlib
import json
import sqlite3
from collections.abc import Hashable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from decidedly.errors import InputError, Setting
from decidedly.files.appender import Appender
from decidedly.files.outputs import beside, writing
from decidedly.running.resuming import check_same_run
from decidedly.tables.jobs import Cells, TableJob
from decidedly.tables.table import Row

JOURNAL_FORMAT = "decidedly-journal"
JOURNAL_VERSION = 1


def journal_path(output: Path) -> Path:
    return beside(output, "journal")


def earlier_run(output: Path) -> dict[str, Any] | None:
    """The settings of the run that wrote `output`, or None if there has been none."""
    head = None
    with suppress(OSError, ValueError), journal_path(output).open("rb") as file:
        head = json.loads(file.readline())
    if not isinstance(head, dict) or head.get("format") != JOURNAL_FORMAT:
        if output.exists() and output.stat().st_size:
            raise InputError(
                f"{output} cannot be resumed without {journal_path(output).name} beside it. "
                "Leave out ",
                Setting("resume"),
                " to start again.",
            )
        return None
    if head.get("version") != JOURNAL_VERSION:
        raise InputError(f"{output} was begun by a later release. Upgrade decidedly to resume it.")
    return head


class TableJournal:
    def __init__(self, job: TableJob, index: sqlite3.Connection) -> None:
        self._job = job
        self._index = index
        self._file: Appender | None = None
        self._head = ""
        index.execute("CREATE TABLE finished (key TEXT PRIMARY KEY, cells TEXT) WITHOUT ROWID")

    @classmethod
    @contextmanager
    def open(
        cls,
        job: TableJob,
        settings: Mapping[str, object],
        *,
        resumed: Path | None = None,
        output: Path | None = None,
    ) -> Iterator["TableJournal"]:
        """It starts with the work of `resumed`, and is kept beside `output`."""
        with ExitStack() as stack:
            # With no name it is a temporary file, of which SQLite holds a few megabytes in memory.
            journal = cls(job, stack.enter_context(closing(sqlite3.connect(""))))
            if output:
                journal._file = stack.enter_context(Appender(journal_path(output)))
                mark = {"format": JOURNAL_FORMAT, "version": JOURNAL_VERSION}
                journal._head = json.dumps({**mark, **settings})
            try:
                if resumed and (then := earlier_run(resumed)):
                    check_same_run(resumed, then, settings)
                    journal._load(journal_path(resumed))
                yield journal
            except sqlite3.OperationalError as error:
                raise InputError(
                    "Cannot keep answers in the temporary folder: ", error, "."
                ) from error

    def key(self, row: Row) -> str:
        subject = json.dumps(self._job.subject(row), default=repr)
        return hashlib.sha256(subject.encode()).hexdigest()[:32]

    def recall(self, key: Hashable) -> Cells | None:
        found = self._index.execute("SELECT cells FROM finished WHERE key = ?", [key]).fetchone()
        return json.loads(found[0]) if found else None

    def keep(self, key: Hashable, result: Cells) -> None:
        if self._file:
            if not self._file.started:
                self._file.start(self._head)
                with writing(self._file.path):
                    Path(self._file.path).chmod(0o600)  # it may quote a table that is private
            self._file.add("\n" + json.dumps([key, result]))
        self._note(key, result)

    def _note(self, key: Hashable, cells: Cells) -> None:
        self._index.execute("REPLACE INTO finished VALUES (?, ?)", [key, json.dumps(cells)])

    def _load(self, path: Path) -> None:
        with path.open("rb") as file:
            for line in file:
                with suppress(ValueError):  # a power cut can tear one
                    match json.loads(line):
                        case [str(key), dict(cells)]:
                            self._note(key, cells)
        if self._file:
            self._file.go_on()
