"""Keeps a row that was damaged in its file from being answered as if it were whole."""

from dataclasses import replace

from decidedly.errors import InputError
from decidedly.tables.cases import TextColumns
from decidedly.tables.jobs import Cells, TableJob
from decidedly.tables.table import Row, Table
from decidedly.tasks.task import Task


def refusing_damaged_rows(job: TableJob, table: Table, texts: TextColumns) -> TableJob:
    """Return the job, with an error for each row of a CSV file whose text holds a NUL.

    A crash leaves NULs where text should be. In other formats, one can only be there on purpose.
    """
    if table.dialect is None:
        return job

    def task(row: Row) -> Task[Cells]:
        if any("\0" in row.values[column] for column in texts.columns):
            raise InputError("The text holds a NUL character, so part of it may be lost.")
        return (yield from job.task(row))

    return replace(job, task=task)
