"""Keeps a row that was damaged in its file from being answered as if it were whole."""

from dataclasses import replace

from decidedly.errors import InputError
from decidedly.tables.jobs import Cells, TableJob
from decidedly.tables.table import Row, Table
from decidedly.tasks.task import Task

_SPREADSHEET_ERRORS = frozenset(
    ["#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"]
)


def refusing_damaged_rows(job: TableJob, table: Table) -> TableJob:
    """Return the job, with an error for each row of a sheet or a CSV file that lost its text."""
    if not table.has_header:
        return job

    def task(row: Row) -> Task[Cells]:
        text = job.texts.plain_text(row)
        if "\0" in text:  # a crash leaves these where text should be
            raise InputError("The text holds a NUL character, so part of it may be lost.")
        if text in _SPREADSHEET_ERRORS:
            raise InputError(f"In place of a text, the cell holds the error {text}.")
        return (yield from job.task(row))

    return replace(job, task=task)
