"""Runs a job over a table, and writes the same table with the job's cells added.

Every result goes to the store at once, and a row whose result is there is not asked again. So any
run may be stopped or killed, and the same command goes on from there.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial

from decidedly.checks import quoted
from decidedly.errors import DecidedlyError, InputError, ModelError, TooLongError
from decidedly.models.resolving import ResolvedModel
from decidedly.progress import Progress
from decidedly.running.budget import Budget
from decidedly.running.dry_run import DryRun, Estimate
from decidedly.running.results import Spending
from decidedly.running.resuming import (
    check_same_run,
    fingerprint,
    first_difference,
    model_settings,
)
from decidedly.running.row_map import STOPPING
from decidedly.running.runner import Runner
from decidedly.running.server_pace import ServerPace
from decidedly.running.store import StoreError, WorkStore
from decidedly.running.stored_rows import DryRunRows
from decidedly.tables.answer_counts import AnswerCounts
from decidedly.tables.destinations import FileDestination, StreamDestination
from decidedly.tables.fill_options import FillOptions, connection_of
from decidedly.tables.jobs import Cells, TableJob
from decidedly.tables.journal import Journal
from decidedly.tables.output import ERROR, TableOutput
from decidedly.tables.output_file import LastRun, file_digest
from decidedly.tables.survey import Survey, row_size
from decidedly.tables.table import Row, Table
from decidedly.tables.truncating import stored_rows_of


class InputChangedError(DecidedlyError):
    """The input table is no longer what it was when the run began."""


@dataclass
class RowCounts:
    """This counts the rows that are done, and names the first that failed or was too long."""

    done: int = 0
    failed: int = 0
    too_long: int = 0
    first_failure: str = ""
    first_too_long: str = ""

    @property
    def answered(self) -> int:
        return self.done - self.failed


class TableFiller:
    """A filler makes one run over one table. `rows` and `answers` count what is done so far."""

    def __init__(
        self,
        store: WorkStore,
        table: Table,
        job: TableJob,
        model: ResolvedModel,
        options: FillOptions,
    ) -> None:
        self.rows, self.answers = RowCounts(), AnswerCounts(job)
        self._survey: Survey | None = None
        self._store, self._job, self._model, self._options = store, job, model, options
        self._input_digest = file_digest(table.path) if table.path else None
        self._table = _unchanging(table, self._input_digest)
        self._settings = {**model_settings(model), **job.settings}
        self._stored = stored_rows_of(store, job, model, options.naming)
        self._pace = ServerPace(store, model, options.concurrency)
        self.reuse = self._stored.reuse
        self._output = options.output_file(store)
        self._journal = Journal.beside(self._output.path) if self._output else None
        self._destination = self._new_destination()
        self._model_failure: ModelError | None = None
        if options.resume:
            self._check_resumable()

    @property
    def saved_rows(self) -> int | None:
        """How many rows this run has written to its output file, if it has replaced that."""
        if isinstance(self._destination, FileDestination) and self._destination.saved:
            return self._destination.saved.rows
        return None

    def seconds_left(self) -> float | None:
        """Return how long the rest of the run will take, once that is known."""
        return self._survey.seconds_left() if self._survey else None

    async def dry_run(self, progress: Progress) -> Estimate:
        """Return what the run would take, in money and in time. Nothing is sent or written."""
        with WorkStore.temporary() as scratch:
            real = None if self._options.fresh else self._stored
            shortcut = self._job.shortcut
            if real and shortcut:
                real = shortcut.earlier_rows(real)
            rows = DryRunRows(scratch.namespace("dry run"), self._job.subject, real)
            if real and (journal := self._journal_of_this_run()):
                journal.copy_to(rows.results)
            self.reuse = rows.reuse
            size_of, concurrency = partial(row_size, self._job), self._options.concurrency
            dry_run = DryRun(self._model, self._job.task, size_of, concurrency, progress)
            estimate = await dry_run.run(self._table.rows(), self._count, rows)
        is_decided = real is not None and real is not self._stored
        if shortcut and not is_decided and estimate.seconds and shortcut.share_of_time < 1:
            seconds = round(estimate.seconds * shortcut.share_of_time, 1)
            return replace(estimate, seconds_if_learned=seconds)
        return estimate

    async def run(self, budget: Budget, loading: Progress, progress: Progress) -> Spending:
        """Answer each row that has no stored result, and write the table."""

        def deliver(row: Row, result: Cells | DecidedlyError) -> None:
            if not isinstance(result, STOPPING):
                self._pass_on(row, result)
                self._count(row, result)
                survey.note_row_done()
                progress("Rows", self.rows.done, self._table.size)

        if self._options.fresh:
            self._stored.ask_anew(self._table.rows)
        with self._output_held():
            async with (
                Runner.open(self._model, budget, loading) as runner,
                self._destination.receiving(),
            ):
                if self._job.shortcut:
                    self._job, self._stored = await self._job.shortcut.prepare(
                        self._job, self._stored, runner, self._store, progress
                    )
                    self.reuse = self._stored.reuse
                self._survey = survey = Survey(self._table, self._job, self._model, self._stored)
                survey.warn_of_long_texts(self._options.naming)
                progress("Rows", 0, self._table.size)
                rows, concurrency = self._table.rows(), self._options.concurrency
                try:
                    spent = await runner.map(
                        self._job.task, rows, deliver, self._stored, concurrency
                    )
                finally:
                    self._note_pace(runner.shared_account.spent)
                if self._model_failure and not self.rows.answered:
                    raise self._model_failure  # a table of nothing but errors must replace none
        self._stored.mark_finished()
        return spent

    def _note_pace(self, spent: Spending) -> None:
        """Remember a server's pace for later dry runs, unless this run did little but recall."""
        if not self._model.back_end.local and self.rows.answered > 2 * self.reuse.rows:
            with suppress(StoreError):
                self._pace.note(spent)

    def _new_destination(self) -> FileDestination | StreamDestination:
        form = TableOutput(self._table, self._job.columns, self._options.output)
        if self._output is None:
            return StreamDestination(form, self._options.output, self._options.show)
        run = fingerprint([self._stored.results.name, self._input_digest])
        return FileDestination(form, self._output, self._table, self._stored_cells, run)

    def _check_resumable(self) -> None:
        """Refuse to resume a run that had another model or other settings."""
        assert self._output is not None
        if last_run := self._output.last_run:
            check_same_run(self._output.path, last_run.settings, self._settings)
            if lost := [name for name in last_run.columns if name not in self._job.columns]:
                raise InputError(
                    f"{self._output.path} cannot be resumed: that run added the column "
                    f"{quoted(lost[0])}, and this one would not. Repeat its command."
                )
        elif self._journal:
            now = self._journal.comparable_settings(self._model, self._job)
            check_same_run(self._output.path, self._journal.settings, now)

    def _journal_of_this_run(self) -> Journal | None:
        """Return the output's journal, unless it is of another run and must be left for that."""
        if self._journal is None:
            return None
        now = self._journal.comparable_settings(self._model, self._job)
        return None if first_difference(self._journal.settings, now) else self._journal

    @contextmanager
    def _output_held(self) -> Iterator[None]:
        """Hold the output file for the block, if there is one, and note this run as its last."""
        output = self._output
        if output is None:
            yield
            return
        output.allow_replacing(self._input_digest)
        is_unknown = output.present_contents() is None
        if (
            is_unknown
            and self._journal
            and self._journal.accounts_for(output.path, self._table, self._job)
        ):
            output.adopt()
        with output.held():
            output.last_run = LastRun(
                settings=self._settings,
                connection=connection_of(self._model),
                columns=list(self._job.columns),
            )
            if journal := self._journal_of_this_run():
                journal.move_to(self._stored.results)
            yield

    def _pass_on(self, row: Row, result: Cells | DecidedlyError) -> None:
        if isinstance(result, DecidedlyError):
            self._destination.add(row, {ERROR: result.worded(self._options.naming)})
        else:
            cells = self._job.cells(row, result)
            self._destination.add(row, cells)
            self.answers.add(cells)

    def _stored_cells(self, row: Row) -> Cells | None:
        key = self._stored.key(row)
        if (result := self._stored.peek(key)) is not None:
            return self._job.cells(row, result)
        failure = self._stored.failure(key)
        return None if failure is None else {ERROR: failure}

    def _count(self, row: Row, result: Cells | DecidedlyError) -> None:
        counts = self.rows
        counts.done += 1
        if isinstance(result, DecidedlyError):
            counts.failed += 1
            message = result.worded(self._options.naming)
            counts.first_failure = counts.first_failure or f"{row.place}: {message}"
        if isinstance(result, TooLongError):
            counts.too_long += 1
            counts.first_too_long = counts.first_too_long or row.place
        if isinstance(result, ModelError):
            self._model_failure = result


def _unchanging(table: Table, digest: str | None) -> Table:
    """Return the table, with rows that end in an error if its file no longer has this digest."""
    changed = f"{table.name} changed during the run."

    def has_changed() -> bool:
        return table.path is not None and file_digest(table.path) != digest

    def rows() -> Iterator[Row]:
        count = 0
        try:
            for row in table.rows():
                count += 1
                yield row
        except InputError as error:  # such as a row that was cut in half
            if has_changed():
                raise InputChangedError(changed) from error
            raise
        if count != table.size or has_changed():
            raise InputChangedError(changed)

    return replace(table, rows=rows)
