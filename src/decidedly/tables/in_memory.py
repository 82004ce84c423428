"""Turns rows that a Python caller holds into a table, and returns them with cells added."""

import logging
import warnings
from collections.abc import Iterable, Mapping
from itertools import islice
from os import PathLike
from typing import Any

from decidedly.errors import DecidedlyError, InputError, as_keyword, worded
from decidedly.models.resolving import ResolvedModel
from decidedly.running.budget import Budget
from decidedly.running.resuming import model_settings
from decidedly.running.runner import Runner
from decidedly.running.store import WorkStore
from decidedly.running.stored_rows import StoredRows
from decidedly.tables.jobs import Cells, TableJob
from decidedly.tables.output import ERROR, check_free, joined
from decidedly.tables.table import TEXT, Row, Table

_log = logging.getLogger(__name__)


def table_of(rows: Any) -> Table:
    """Return strings, mappings or a DataFrame as a table. No row is skipped, so results line up."""
    if isinstance(rows, str | bytes | PathLike | Mapping) or not isinstance(rows, Iterable):
        raise InputError("The rows must be a list of strings or of mappings, or a DataFrame.")
    if hasattr(rows, "columns") and hasattr(rows, "to_dict"):
        rows = rows.to_dict(orient="records")
    listed = [Row(f"row {number}", _values(row)) for number, row in enumerate(rows, 1)]
    return Table.of("The table", lambda: iter(listed))


async def fill_in_memory(
    table: Table,
    job: TableJob,
    model: ResolvedModel,
    budget: Budget | None,
    concurrency: int | None,
    *,
    fresh: bool,
) -> list[dict[str, Any]]:
    """Return every row with the job's cells, asking only for those that the store lacks.

    A run that stops after some answers warns, and gives its other rows the reason as their error.
    """
    check_free(table, job.columns)
    filled: list[dict[str, Any]] = []
    answered = 0

    def deliver(row: Row, result: Cells | DecidedlyError) -> None:
        nonlocal answered
        if isinstance(result, DecidedlyError):
            filled.append(joined(row, dict.fromkeys(job.columns) | {ERROR: str(result)}))
        else:
            filled.append(joined(row, job.cells(row, result)))
            answered += 1

    with WorkStore.open() as store:
        stored = StoredRows.of_run(store, {**model_settings(model), **job.settings}, job.subject)
        if fresh:
            stored.ask_anew(table.rows)
        async with Runner.open(model, budget) as runner:
            try:
                await runner.map(job.task, table.rows(), deliver, stored, concurrency)
            except DecidedlyError as error:
                for row in islice(table.rows(), len(filled), None):
                    deliver(row, stored.recall(stored.key(row)) or error)
                if not answered:
                    raise
                warnings.warn(f"Not every row was asked: {error}", stacklevel=1)
            else:
                stored.mark_finished()
    if stored.reuse.rows:
        _log.warning("%s", worded(stored.reuse.message(), as_keyword))
    return filled


def _values(row: object) -> dict[str, Any]:
    if isinstance(row, Mapping):
        return {str(column): value for column, value in row.items()}
    return {TEXT: row}
