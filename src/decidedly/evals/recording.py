"""Fills in the rows of a record, saves each as it ends, and resumes a run that was cut short.

A suite plans a row for each call that it needs, holding all that is known beforehand. It asks which
of those are still `pending`, has them filled in by a function of its own, and calls `finish`.

Rules:
- A row is on disk as soon as it is made, and a resumed run never pays for it again.
- A call that fails gives a row with an `error`, which a resumed run makes anew.
- An older file at the output is replaced only once the model under test has replied.
"""

import time
from collections.abc import Awaitable, Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Generic

from decidedly.errors import DecidedlyError, InputError, Naming, Setting, as_keyword
from decidedly.evals.records import CLOSING_BRACKETS, FILES_SETTING, Record, RowT, read_record
from decidedly.evals.suites.suite import Suite
from decidedly.files.appender import Appender
from decidedly.models.resolving import ResolvedModel
from decidedly.progress import Progress, quietly
from decidedly.running.resuming import check_same_run
from decidedly.running.row_map import STOPPING, Pace, RowMap, check_concurrency


@dataclass(frozen=True)
class RunOptions:
    """How a run is carried out and where it is saved, whatever its suite."""

    output: Path | None = None
    resume: bool = False
    concurrency: int | None = None
    progress: Progress = quietly
    announce: Callable[[str], None] = lambda message: None
    naming: Naming = as_keyword  # for the settings in errors that are announced or recorded

    def __post_init__(self) -> None:
        if self.resume and self.output is None:
            raise InputError(
                Setting("resume"), " needs ", Setting("output"), ", the record to continue."
            )
        check_concurrency(self.concurrency)
        if self.output and self.output.exists() and not self.output.is_file():
            raise InputError(f"Cannot write a record to {self.output}: it is not a plain file.")


@contextmanager
def open_record(
    suite: Suite[RowT],
    record: Record[RowT],
    options: RunOptions,
    is_under_test: Callable[[RowT], bool] = lambda row: True,
) -> Iterator["RecordBuilder[RowT]"]:
    """Lock the output, and yield a builder for a record that has its settings but no rows yet.

    `is_under_test` tells the rows of the model under test from those of any controls.
    """
    if options.output is None:
        yield RecordBuilder(record, options, None, is_under_test)
        return
    with Appender(options.output, CLOSING_BRACKETS) as file:
        if options.resume and options.output.exists():
            record = replace(record, rows=_rows_to_resume(suite, record, options.output))
        yield RecordBuilder(record, options, file, is_under_test)


def _rows_to_resume(suite: Suite[RowT], record: Record[RowT], path: Path) -> Sequence[RowT]:
    """Return the rows of the record at `path`, or refuse it if it is of a different run."""
    earlier = read_record(path).require_suite(suite.name).validate_rows(suite.row_type)
    suite.check_resumable(earlier)
    then = {"model": earlier.model, **earlier.settings}
    now = {"model": record.model, **record.settings}
    now.pop(FILES_SETTING, None)
    now.pop("price", None)  # it changes no answer
    check_same_run(earlier.source, then, now)
    return earlier.rows


class RecordBuilder(Generic[RowT]):
    """Collects the rows of one record as they come in, and keeps its file up to date.

    With `key`, `recall` and `keep` it is also the journal of the `RowMap` that makes the rows.
    """

    def __init__(
        self,
        record: Record[RowT],
        options: RunOptions,
        file: Appender | None,
        is_under_test: Callable[[RowT], bool],
    ) -> None:
        self._record = record
        self._options = options
        self._file = file
        self._is_under_test = is_under_test
        self._rows: dict[Hashable, RowT] = {row.key: row for row in record.rows}
        # While the file is current a new row is appended. Otherwise the file is written whole.
        self._file_is_current = False
        self._file_has_partial_rows = False
        self._protects_older_file = (
            options.output is not None and options.output.exists() and not options.resume
        )

    def key(self, row: RowT) -> Hashable:
        return row.key

    def recall(self, key: Hashable) -> RowT | None:
        """Return the row with this key if it is finished."""
        row = self._rows.get(key)
        return row if row and row.finished else None

    def keep(self, key: Hashable, result: RowT) -> None:
        """Save a row. A partial row may be saved again later, and then the later one counts."""
        self._rows[key] = result
        if result.partial:
            self._file_has_partial_rows = True
        if self._file and self._file_is_current:
            self._file.add("," + result.to_line())
        elif not result.failed and (self._is_under_test(result) or not self._protects_older_file):
            self._write_whole()

    def pending(self, planned: Sequence[RowT]) -> list[RowT]:
        """Return the planned rows that are not finished, each as far as an earlier run got."""
        unfinished = [row for row in planned if self.recall(row.key) is None]
        return [self._rows[row.key] if self._is_begun(row) else row for row in unfinished]

    async def fill(
        self,
        pending: Sequence[RowT],
        answer: Callable[[RowT], Awaitable[RowT]],
        model: ResolvedModel,
        activity: str,
        *,
        timed: bool = False,
    ) -> None:
        """Have `answer` fill in each pending row, at the pace that suits the model.

        `activity` names the progress that is shown. Pass `timed` if the rows' seconds are a
        result, so that a local model takes them one at a time.
        """
        done = 0

        def on_result(row: RowT, result: RowT | DecidedlyError) -> None:
            nonlocal done
            if isinstance(result, DecidedlyError) and not isinstance(result, STOPPING):
                self._keep_failure(row, result)
            done += 1
            self._options.progress(activity, done, len(pending))

        self._forget_failures(pending)
        self._options.progress(activity, 0, len(pending))
        pace = Pace.of(model, self._options.concurrency, timed=timed)
        await RowMap(partial(_answer_and_time, answer), on_result, pace, self).run(pending)

    def finish(self) -> Record[RowT]:
        """Leave each row in the file once, and return the record."""
        needs_writing = self._file_has_partial_rows or not self._file_is_current
        has_reply = any(not row.failed for row in self._rows.values() if self._is_under_test(row))
        if needs_writing and (has_reply or not self._protects_older_file):
            self._write_whole()
        return self._record_so_far()

    def _is_begun(self, row: RowT) -> bool:
        """Return whether work that was paid for is already kept under this row's key."""
        return row.key in self._rows and not self._rows[row.key].failed

    def _forget_failures(self, pending: Sequence[RowT]) -> None:
        """Drop the failed rows that are to be made again, so that the file does not hold both."""
        for row in pending:
            if row.key in self._rows and self._rows[row.key].failed:
                del self._rows[row.key]
                self._file_is_current = False

    def _keep_failure(self, row: RowT, error: DecidedlyError) -> None:
        """Save a row with its error, unless that would replace work that was paid for."""
        message = error.worded(self._options.naming)
        if self._is_begun(row):
            self._options.announce(f"Row {row.id} is kept unfinished: {message}")
        else:
            self.keep(row.key, row.model_copy(update={"error": message}))

    def _write_whole(self) -> None:
        if self._file:
            self._file.start(self._record_so_far().to_unclosed_json())
            self._file_is_current = True
            self._protects_older_file = False

    def _record_so_far(self) -> Record[RowT]:
        return replace(self._record, rows=list(self._rows.values()))


async def _answer_and_time(answer: Callable[[RowT], Awaitable[RowT]], pending: RowT) -> RowT:
    """Fill in a row, and add the seconds that this took unless the row has its own."""
    started = time.monotonic()
    row = await answer(pending)
    if row.seconds is not None:
        return row
    return row.model_copy(update={"seconds": round(time.monotonic() - started, 3)})
