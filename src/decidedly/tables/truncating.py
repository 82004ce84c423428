"""Lets a job read the start and the end of a text that is too long, and mark the row as such."""

import re
from dataclasses import replace
from typing import Any

from decidedly.errors import Naming, TooLongError, as_keyword
from decidedly.models.resolving import ResolvedModel
from decidedly.protocol.questions import compact_json
from decidedly.running.resuming import model_settings
from decidedly.running.store import WorkStore
from decidedly.running.stored_rows import StoredRows
from decidedly.tables.jobs import Cells, TableJob
from decidedly.tables.table import Row
from decidedly.tasks.ask.question_set import NO, YES
from decidedly.tasks.task import Task

TRUNCATED = "decidedly_truncated"

_GAP = "\n[...]\n"
# A server's true limit is not known, so each try keeps this share of the one before.
_SHARE_KEPT = 0.85
# If a text this short is still refused, the fault lies with the questions.
_LEAST_CHARS = 100
# A word or a number that was cut in two could be taken for another. Longer runs are not words.
_LAST_WORD = re.compile(r"\s\S{0,40}\Z")
_FIRST_WORD = re.compile(r"\S{0,40}\s")


def stored_rows_of(
    store: WorkStore, job: TableJob, model: ResolvedModel, naming: Naming = as_keyword
) -> StoredRows[Row]:
    """Return a job's finished rows. Those of a truncated text count only if the job marks them."""
    settings = {**model_settings(model), **job.settings}
    is_marked = TRUNCATED in job.columns
    return StoredRows.of_run(
        store, settings, job.subject, naming, lambda stored: is_marked or TRUNCATED not in stored
    )


def with_truncation(job: TableJob) -> TableJob:
    """Return the job with a task that shortens a text until it fits, and a column that says so.

    A text that fits is stored just as without this, so switching it on asks only the long rows.
    """

    def task(row: Row) -> Task[Cells]:
        most_chars, shortened = len(job.texts.plain_text(row)), row
        while True:
            try:
                cells = yield from job.task(shortened)
            except TooLongError:
                most_chars = int(most_chars * _SHARE_KEPT)
                if most_chars < _LEAST_CHARS:
                    raise
                shortened = _with_shorter_text(row, job.texts.columns, most_chars)
            else:
                return cells if shortened.values == row.values else cells | {TRUNCATED: YES}

    def derive(row: Row, stored: Cells) -> Cells:
        return job.derive(row, stored) | {TRUNCATED: stored.get(TRUNCATED, NO)}

    return replace(job, columns=[*job.columns, TRUNCATED], task=task, derive=derive)


def start_and_end(value: Any, most_chars: int) -> Any:
    """Return a value with the middle left out of every text or list that passes `most_chars`."""
    if isinstance(value, dict):
        return {name: start_and_end(part, most_chars) for name, part in value.items()}
    if isinstance(value, list):
        items = [start_and_end(item, most_chars) for item in value]
        each_end = max(1, len(items) * most_chars // len(compact_json(items)) // 2)
        if 2 * each_end >= len(items) - 1:
            return items
        return [*items[:each_end], _GAP.strip(), *items[-each_end:]]
    if not isinstance(value, str) or len(value) <= most_chars:
        return value
    start, end = value[: most_chars // 2], value[-(most_chars // 2) :]
    if cut_word := _FIRST_WORD.match(end):
        end = end[cut_word.end() :]
    return _LAST_WORD.sub("", start) + _GAP + end


def _with_shorter_text(row: Row, columns: list[str], most_chars: int) -> Row:
    shorter = {name: start_and_end(row.values.get(name), most_chars) for name in columns}
    return row._replace(values={**row.values, **shorter})
