"""A table in, and the same table out with a job's cells added."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from decidedly.errors import DecidedlyError, InputError, ModelError, Setting
from decidedly.files.appender import Appender
from decidedly.files.outputs import is_stream
from decidedly.flag_names import as_flag
from decidedly.models.model import Model
from decidedly.models.resolving import ResolvedModel
from decidedly.progress import Progress
from decidedly.running.budget import Budget
from decidedly.running.results import Spending
from decidedly.running.row_map import STOPPING, check_concurrency
from decidedly.running.runner import Runner
from decidedly.tables.jobs import Cells, TableJob
from decidedly.tables.journal import TableJournal, earlier_run
from decidedly.tables.output import ERROR, TableOutput
from decidedly.tables.table import Row, Table


@dataclass(frozen=True)
class Destination:
    """With no `output`, the table goes to `show`."""

    output: Path | None
    show: Callable[[str], None]
    resume: bool = False
    concurrency: int | None = None

    def __post_init__(self) -> None:
        check_concurrency(self.concurrency)
        if self.resume and self.file is None:
            raise InputError(
                Setting("resume"), " needs ", Setting("output"), ", the file to continue."
            )

    @property
    def file(self) -> Path | None:
        """The output, if it is something that a run can come back to."""
        return None if self.output is None or is_stream(self.output) else self.output

    def resumed_model(self, given: Model) -> Model:
        """With no --model, a resumed run keeps its own, whatever the default has become."""
        then = earlier_run(self.file) if self.resume and self.file else None
        if then is None or given.name is not None:
            return given
        return replace(given, name=str(then.get("model")))


class TableFiller:
    """One run over one table. The counts are of the rows so far."""

    def __init__(
        self, table: Table, job: TableJob, model: ResolvedModel, destination: Destination
    ) -> None:
        self.done = self.failed = 0
        self.first_failure = ""
        self._table, self._job, self._model, self._to = table, job, model, destination
        self._settings = {"model": model.name, "--like-jev": model.like_jev, **job.settings}
        self._settings["--taught"] = model.identity.taught
        self._resumed = destination.file if destination.resume else None
        self._output = TableOutput(table, job.columns, destination.output)
        self._file: Appender | None = None
        # Until a row is answered nothing is written, so that an older output outlives a bad key.
        self._held: list[str] | None = [self._output.header()]
        self._model_failure: ModelError | None = None

    async def dry_run(self) -> Spending:
        """What the run would take. Nothing is sent or written."""
        with TableJournal.open(self._job, self._settings, resumed=self._resumed) as journal:
            runner = Runner.for_dry_run(self._model)
            return await runner.map(self._job.task, self._table.rows(), self._count, journal, 1)

    async def run(self, budget: Budget, loading: Progress, progress: Progress) -> Spending:
        def deliver(row: Row, result: Cells | DecidedlyError) -> None:
            if not isinstance(result, STOPPING):
                self._write(row, result)
                self._count(row, result)
                progress("Rows", self.done, self._table.size)

        job, to = self._job, self._to
        with ExitStack() as stack:
            self._file = stack.enter_context(Appender(to.output)) if to.output else None
            journal = stack.enter_context(
                TableJournal.open(job, self._settings, resumed=self._resumed, output=to.file)
            )
            async with Runner.open(self._model, budget, loading) as runner:
                progress("Rows", 0, self._table.size)
                rows = self._table.rows()
                spent = await runner.map(job.task, rows, deliver, journal, to.concurrency)
            if self._held is not None and self._model_failure:
                raise self._model_failure
            self._release()
        return spent

    def _count(self, row: Row, result: Cells | DecidedlyError) -> None:
        self.done += 1
        if isinstance(result, DecidedlyError):
            self.failed += 1
            self.first_failure = self.first_failure or f"{row.place}: {result.worded(as_flag)}"
            if isinstance(result, ModelError):
                self._model_failure = result

    def _write(self, row: Row, result: Cells | DecidedlyError) -> None:
        if isinstance(result, DecidedlyError):
            result = {ERROR: result.worded(as_flag)}
        else:
            self._release()
        line = self._output.row(row, result)
        if self._held is not None:
            self._held.append(line)
        else:
            (self._file.add if self._file else self._to.show)(line)

    def _release(self) -> None:
        if self._held is not None:
            (self._file.start if self._file else self._to.show)("".join(self._held))
            self._held = None
