"""Fills in the rows of a record, saves each as it ends, and resumes a run that was cut short.

A suite plans a row for each call that it needs, holding all that is known beforehand. It asks which
of those are still `pending`, has them filled in by a function of its own, and calls `finish`.

Rules:
- A row is on disk as soon as it is made, and a resumed run never pays for it again.
- A call that fails gives a row with an `error`, which a resumed run makes anew.
- An older file at the output is replaced only by a finished run in which the model has replied.
"""

import time
from collections.abc import Awaitable, Callable, Hashable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Generic

from decidedly.errors import DecidedlyError, InputError, Naming, Setting, as_keyword
from decidedly.evals.records import (
    CLOSING_BRACKETS,
    FILES_SETTING,
    Record,
    RowT,
    StoredRecord,
    read_record,
)
from decidedly.evals.suites.suite import Suite
from decidedly.evals.waiting_record import WaitingRecord
from decidedly.files.appender import Appender
from decidedly.models.resolving import ResolvedModel
from decidedly.progress import Progress, quietly
from decidedly.running.resuming import check_same_run, model_settings, run_fingerprint
from decidedly.running.row_map import Pace, RowMap, check_concurrency
from decidedly.running.store import WorkStore

# This setting has a hash for each model that asks a server, of the address and of the version.
_SERVERS_SETTING = "servers"


@dataclass(frozen=True)
class RunOptions:
    """How a run is carried out and where it is saved, whatever its suite."""

    output: Path | None = None
    resume: bool = False
    concurrency: int | None = None
    progress: Progress = quietly
    announce: Callable[[str], None] = lambda message: None
    naming: Naming = as_keyword  # for the settings in errors that are announced or recorded
    sources: Sequence[Path | None] = ()  # the record is made no more open than these files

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
    models: Sequence[ResolvedModel],
    options: RunOptions,
    is_under_test: Callable[[RowT], bool] = lambda row: True,
) -> Iterator["RecordBuilder[RowT]"]:
    """Lock the output, and yield a builder for a record that has its settings but no rows yet.

    `models` are all that the run may ask. `is_under_test` tells the rows of the model under test
    from those of any controls.
    """
    path = options.output
    if path is None:
        yield RecordBuilder(record, options, None, None, is_under_test)
        return
    record = replace(record, settings={**record.settings, _SERVERS_SETTING: _servers_of(models)})
    with ExitStack() as stack:
        file = stack.enter_context(Appender(path, CLOSING_BRACKETS, options.sources))
        waiting = None
        if options.resume or (path.exists() and path.stat().st_size):
            waiting = WaitingRecord(stack.enter_context(WorkStore.open()), path)
        if options.resume and waiting:
            earlier = waiting.read()
            if earlier is None:  # nothing is in the way, so the run goes on in the file itself
                earlier, waiting = read_record(path) if path.exists() else None, None
            if earlier:
                record = _resumed(suite, record, earlier)
        builder = RecordBuilder(record, options, file, waiting, is_under_test)
        try:
            yield builder
        except BaseException:
            with suppress(InputError):
                builder.restore_failures()
            raise


def record_to_resume(path: Path) -> StoredRecord | None:
    """Return the record that a run with this output would continue, if there is one."""
    with WorkStore.open() as store:
        waiting = WaitingRecord(store, path).read()
    return waiting or (read_record(path) if path.is_file() else None)


def _servers_of(models: Sequence[ResolvedModel]) -> dict[str, str]:
    return {
        str(model.identity): run_fingerprint(model_settings(model))
        for model in models
        if not model.back_end.local
    }


def _resumed(suite: Suite[RowT], record: Record[RowT], stored: StoredRecord) -> Record[RowT]:
    """Return the record with the rows of an earlier one, or refuse that if its run was another."""
    earlier = stored.require_suite(suite.name).validate_rows(suite.row_type)
    suite.check_resumable(earlier)
    then = {"model": earlier.model, **earlier.settings}
    now = {"model": record.model, **record.settings}
    for name in (FILES_SETTING, _SERVERS_SETTING, "price"):  # these need not be the same
        now.pop(name, None)
    check_same_run(earlier.source, then, now)
    # A run may add a model, and a record of version 0.1 names no servers.
    servers = record.settings[_SERVERS_SETTING]
    earlier_servers = earlier.settings.get(_SERVERS_SETTING, {})
    for model in servers.keys() & earlier_servers.keys():
        setting = f"server for {model}"
        check_same_run(earlier.source, {setting: earlier_servers[model]}, {setting: servers[model]})
    settings = {**record.settings, _SERVERS_SETTING: earlier_servers | servers}
    return replace(record, settings=settings, rows=earlier.rows)


class RecordBuilder(Generic[RowT]):
    """Collects the rows of one record as they come in, and keeps them on disk.

    They go to `waiting` if that is given, and otherwise straight to the file. The builder is also
    the `FinishedRows` of the map that makes them.
    """

    def __init__(
        self,
        record: Record[RowT],
        options: RunOptions,
        file: Appender | None,
        waiting: WaitingRecord | None,
        is_under_test: Callable[[RowT], bool],
    ) -> None:
        self._record = record
        self._options = options
        self._file = file
        self._waiting = waiting
        self._is_under_test = is_under_test
        self._rows: dict[Hashable, RowT] = {row.key: row for row in record.rows}
        self._being_made: dict[Hashable, RowT] = {}
        self._earlier_failures: dict[Hashable, RowT] = {}
        # While the file is current a new row is appended. Otherwise the file is written whole.
        self._file_is_current = False
        self._file_has_partial_rows = False
        self._waiting_is_current = options.resume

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
        if self._waiting:
            if self._waiting_is_current:
                self._waiting.add(result)
            elif not result.failed:
                self._waiting.start(self._record_so_far())
                self._waiting_is_current = True
        elif self._file and self._file_is_current:
            self._file.add("," + result.to_line())
        elif not result.failed:
            self._write_whole()

    def keep_failure(self, key: Hashable, error: DecidedlyError) -> None:
        """Save a row with its error, unless that would replace work that was paid for."""
        row, message = self._being_made[key], error.worded(self._options.naming)
        if self._is_begun(row):
            self._options.announce(f"Row {row.id} is kept unfinished: {message}")
        else:
            self.keep(key, row.model_copy(update={"error": message}))

    def has_failed(self, key: Hashable) -> bool:
        return key in self._earlier_failures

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
            done += 1
            self._options.progress(activity, done, len(pending))

        self._being_made = {row.key: row for row in pending}
        self._forget_failures(pending)
        self._options.progress(activity, 0, len(pending))
        pace = Pace.of(model, self._options.concurrency, timed=timed)
        await RowMap(partial(_answer_and_time, answer), on_result, pace, self).run(pending)

    def finish(self) -> Record[RowT]:
        """Leave each row in the file once, and return the record."""
        needs_writing = self._file_has_partial_rows or not self._file_is_current
        has_reply = any(not row.failed for row in self._rows.values() if self._is_under_test(row))
        if needs_writing and (has_reply or not self._waiting):
            self._write_whole()
            if self._waiting:
                self._waiting.discard()
        return self._record_so_far()

    def restore_failures(self) -> None:
        """Put back the failed rows that a stopped run did not get to, so that none goes missing."""
        if self._earlier_failures.keys() - self._rows.keys() and not self._waiting:
            self._rows = self._earlier_failures | self._rows
            self._write_whole()

    def _is_begun(self, row: RowT) -> bool:
        """Return whether work that was paid for is already kept under this row's key."""
        return row.key in self._rows and not self._rows[row.key].failed

    def _forget_failures(self, pending: Sequence[RowT]) -> None:
        """Drop the failed rows that are to be made again, so that the file does not hold both."""
        for row in pending:
            if row.key in self._rows and self._rows[row.key].failed:
                self._earlier_failures[row.key] = self._rows.pop(row.key)
                self._file_is_current = False

    def _write_whole(self) -> None:
        if self._file:
            self._file.start(self._record_so_far().to_unclosed_json())
            self._file_is_current = True

    def _record_so_far(self) -> Record[RowT]:
        return replace(self._record, rows=list(self._rows.values()))


async def _answer_and_time(answer: Callable[[RowT], Awaitable[RowT]], pending: RowT) -> RowT:
    """Fill in a row, and add the seconds that this took unless the row has its own."""
    started = time.monotonic()
    row = await answer(pending)
    if row.seconds is not None:
        return row
    return row.model_copy(update={"seconds": round(time.monotonic() - started, 3)})
