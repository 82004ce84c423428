"""Reads the journals of version 0.1, which kept a table's finished rows beside its output.

A journal is JSON Lines: a header with the run's settings, and then `[key, cells]` for each row. Its
keys are those of the store, so the rows move there as they are.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from decidedly.checks import check_version
from decidedly.errors import InputError
from decidedly.files.outputs import beside
from decidedly.models.resolving import ResolvedModel
from decidedly.running.store import Namespace, WorkStore
from decidedly.running.stored_rows import StoredRows
from decidedly.tables.formats.cell_text import cell_text
from decidedly.tables.formats.delimited import inert
from decidedly.tables.jobs import TableJob
from decidedly.tables.output import ERROR
from decidedly.tables.reading import open_table
from decidedly.tables.table import Row, Table

_FORMAT = "decidedly-journal"
_VERSION = 1
# A journal's header says nothing of any other setting, such as the server's address.
_RECORDED_SETTINGS = ("questions", "fields", "options", "settings")
_RECORDED_FLAGS = ("like_jev", "taught", "locale", "today", "share_spans", "seed")


@dataclass(frozen=True)
class Journal:
    """A journal holds the rows that one run of version 0.1 finished."""

    path: Path
    header: Mapping[str, Any]

    @classmethod
    def beside(cls, output: Path) -> "Journal | None":
        """Return the journal of an output, if it has one."""
        path, header = beside(output, "journal"), None
        with suppress(OSError, ValueError), path.open("rb") as file:
            header = json.loads(file.readline())
        if not isinstance(header, dict) or header.get("format") != _FORMAT:
            return None
        check_version(header, _VERSION, f"{path} is a journal")
        return cls(path, header)

    @property
    def settings(self) -> dict[str, object]:
        """The settings of the journal's run, under the names that they have now."""
        flags = {name: self.header.get(f"--{name.replace('_', '-')}") for name in _RECORDED_FLAGS}
        return {name: self.header.get(name) for name in ("model", *_RECORDED_SETTINGS)} | flags

    def comparable_settings(self, model: ResolvedModel, job: TableJob) -> dict[str, object]:
        """Return those settings of a run that can be compared with the journal's."""
        known = {"model": model.name, "like_jev": model.like_jev, "taught": model.identity.taught}
        return {name: {**known, **job.settings}.get(name) for name in self.settings}

    def copy_to(self, results: Namespace) -> None:
        """Store the journal's rows, except where a newer result is stored already."""
        with suppress(FileNotFoundError):  # another process has just moved it
            results.add_missing(self._rows(), self.path.stat().st_mtime)

    def move_to(self, results: Namespace) -> None:
        """Store the journal's rows, and delete it, unless the store is only a temporary one."""
        self.copy_to(results)
        if results.store.is_lasting:
            with suppress(OSError):
                self.path.unlink()

    def accounts_for(self, output: Path, table: Table, job: TableJob) -> bool:
        """Return whether an output holds nothing but rows of a table with this journal's cells."""
        with WorkStore.temporary() as scratch, suppress(InputError):
            finished = StoredRows(scratch.namespace("journal"), job.subject)
            self.copy_to(finished.results)
            with open_table(output, table.columns) as written:
                remaining = table.rows()
                return all(
                    _is_as_written(row, remaining, table, finished) for row in written.rows()
                )
        return False

    def _rows(self) -> Iterator[tuple[bytes, bytes]]:
        with self.path.open("rb") as file:
            for line in file:
                with suppress(ValueError):  # a power cut can tear a line
                    match json.loads(line):
                        case [str(key), dict(cells)]:
                            yield bytes.fromhex(key), json.dumps(cells).encode()


def _is_as_written(
    written: Row, remaining: Iterator[Row], table: Table, finished: StoredRows[Row]
) -> bool:
    """Return whether a row of the output is one of the `remaining` input rows, with its cells."""
    own_columns = [column for column in table.columns if column != ERROR]
    for row in remaining:
        if _texts(row.values, own_columns) == _texts(written.values, own_columns):
            added = [column for column in written.values if column not in (*own_columns, ERROR)]
            cells = finished.peek(finished.key(row)) or {}
            return _texts(cells, added) == _texts(written.values, added)
    return False


def _texts(values: Mapping[str, object], columns: list[str]) -> list[str]:
    return [inert(cell_text(values.get(column))) for column in columns]
