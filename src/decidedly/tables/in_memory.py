"""Turns rows that a Python caller holds into a table, and returns them with cells added."""

import logging
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from decidedly.errors import DecidedlyError, InputError, Setting, as_keyword, worded
from decidedly.models.resolving import ResolvedModel
from decidedly.running.budget import Budget
from decidedly.running.progress_bars import progress_bars
from decidedly.running.runner import Runner
from decidedly.running.store import WorkStore
from decidedly.tables.jobs import Cells, TableJob
from decidedly.tables.layout import Layout, LayoutSettings
from decidedly.tables.output import ERROR, check_free, row_errors
from decidedly.tables.reading import open_table
from decidedly.tables.survey import Survey
from decidedly.tables.table import TEXT, Row, Table
from decidedly.tables.truncating import stored_rows_of, with_truncation

if TYPE_CHECKING:
    from decidedly.tables.frames import Frame

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class InMemoryTable(Table):
    """A table that keeps what its caller gave: each row's own cells, and any DataFrame."""

    given: Sequence[Mapping[str, Any]]
    frame: "Frame | None"

    def with_cells(self, columns: Sequence[str], cells: Sequence[Cells]) -> Any:
        """Return the rows with their new cells: as the DataFrame that they came in, or as dicts."""
        added: dict[str, list[Any]] = {name: [row.get(name) for row in cells] for name in columns}
        added[ERROR] = list(map(row_errors, self.rows(), cells))
        if self.frame is not None:
            from decidedly.tables.frames import with_columns

            return with_columns(self.frame, added)
        return [
            {**own, **{name: values[index] for name, values in added.items()}}
            for index, own in enumerate(self.given)
        ]


def table_of(rows: Any) -> InMemoryTable:
    """Return strings, mappings or a DataFrame as a table. No row is skipped, so results line up."""
    from decidedly.tables.frames import as_frame, frame_rows, python_value

    frame = as_frame(rows)
    if frame is not None:
        given = list(frame_rows(frame))
        columns = [str(name) for name in frame.columns]
    elif isinstance(rows, str | bytes | PathLike | Mapping) or not isinstance(rows, Iterable):
        raise InputError("The rows must be a list of strings or of mappings, or a DataFrame.")
    else:
        given = [_cells_by_column(row) for row in rows]
        columns = list(dict.fromkeys(chain.from_iterable(given)))

    def python_rows() -> Iterator[Row]:
        for number, cells in enumerate(given, 1):
            yield Row(f"row {number}", {name: python_value(cell) for name, cell in cells.items()})

    return InMemoryTable("The table", columns, len(given), python_rows, given=given, frame=frame)


def open_cases(
    cases: Any, text_columns: Sequence[str], settings: LayoutSettings
) -> AbstractContextManager[Table]:
    """Open the table at a path with these settings, or else take rows that the caller holds."""
    layout = Layout(**settings)
    if isinstance(cases, str | PathLike):
        return open_table(Path(cases), text_columns, layout)
    if settings:
        raise InputError(Setting(next(iter(settings))), " applies only to a table in a file.")
    return nullcontext(table_of(cases))


async def fill_in_memory(
    table: InMemoryTable,
    job: TableJob,
    model: ResolvedModel,
    budget: Budget | None,
    concurrency: int | None,
    *,
    fresh: bool,
    truncate: bool,
) -> Any:
    """Return every row with the job's cells, asking only for those that the store lacks.

    A run that stops after some answers warns, and gives its other rows the reason as their error.
    """
    if truncate:
        job = with_truncation(job)
    check_free(table, job.columns)
    filled: list[Cells] = []
    answered = 0

    def deliver(row: Row, result: Cells | DecidedlyError) -> None:
        nonlocal answered
        if isinstance(result, DecidedlyError):
            filled.append({ERROR: str(result)})
        else:
            filled.append(job.cells(row, result))
            answered += 1
        progress("Rows", len(filled), table.size)

    with WorkStore.open() as store, progress_bars() as progress:
        stored = stored_rows_of(store, job, model)
        if fresh:
            stored.ask_anew(table.rows)
        async with Runner.open(model, budget, progress) as runner:
            try:
                if job.shortcut:
                    job, stored = await job.shortcut.prepare(job, stored, runner, store, progress)
                Survey(table, job, model, stored).warn_of_long_texts(as_keyword)
                progress("Rows", 0, table.size)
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
    return table.with_cells(job.columns, filled)


def _cells_by_column(row: object) -> dict[str, Any]:
    if isinstance(row, Mapping):
        return {str(column): value for column, value in row.items()}
    return {TEXT: row}
