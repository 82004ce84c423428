"""Fills in a record's rows, keeps each as it ends, and takes up a run that was cut short."""

import time
from collections.abc import Awaitable, Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic

from decidedly.errors import DecidedlyError, InputError
from decidedly.evals.records import CLOSING, R, Record, read_record
from decidedly.files.appender import Appender
from decidedly.models.model import Model
from decidedly.progress import Progress, quietly
from decidedly.running.resuming import check_same_run
from decidedly.running.side_by_side import STOPPING, Pace, SideBySide, check_concurrency


@dataclass(frozen=True)
class Plan:
    """How a run is carried out and kept, whatever its suite."""

    output: Path | None = None
    resume: bool = False
    concurrency: int | None = None
    progress: Progress = quietly
    announce: Callable[[str], None] = lambda message: None

    def __post_init__(self) -> None:
        if self.resume and self.output is None:
            raise InputError("--resume needs --output, the record to continue.")
        check_concurrency(self.concurrency)
        if self.output and self.output.exists() and not self.output.is_file():
            raise InputError(f"Cannot write a record to {self.output}: it is not a plain file.")


@contextmanager
def recording(head: Record[R], kind: type[R], plan: Plan) -> Iterator["Recording[R]"]:
    with Appender(plan.output, CLOSING) if plan.output else nullcontext() as file:
        if plan.resume and plan.output and plan.output.exists():
            earlier = read_record(plan.output).of_suite(head.suite).typed(kind)
            then, now = ({"model": it.model, **it.settings} for it in (earlier, head))
            check_same_run(earlier.source, then, now)
            head = replace(head, rows=earlier.rows)
        yield Recording(head, plan, file)


class Recording(Generic[R]):
    """The rows of one record as they come in, and so the journal of its run."""

    def __init__(self, head: Record[R], plan: Plan, file: Appender | None) -> None:
        self._head, self._plan, self._file = head, plan, file
        self._rows: dict[Hashable, R] = {row.key: row for row in head.rows}
        self._file_is_current = False

    def key(self, row: R) -> Hashable:
        return row.key

    def recall(self, key: Hashable) -> R | None:
        row = self._rows.get(key)
        return None if row is None or row.failed else row

    def keep(self, key: Hashable, result: R) -> None:
        self._rows[key] = result
        if self._file and self._file_is_current:
            self._file.add("," + result.line())
        elif not result.failed:  # a run that never gets a reply leaves an older record alone
            self._write()

    def pending(self, blanks: Sequence[R]) -> list[R]:
        return [row for row in blanks if self.recall(row.key) is None]

    async def fill(
        self, blanks: Sequence[R], answer: Callable[[R], Awaitable[R]], model: Model, activity: str
    ) -> None:
        """Have `answer` fill in each blank row. A failed call gives a row with an error."""
        done = 0

        def deliver(blank: R, result: R | DecidedlyError) -> None:
            nonlocal done
            if isinstance(result, DecidedlyError) and not isinstance(result, STOPPING):
                self.keep(blank.key, blank.model_copy(update={"error": str(result)}))
            done += 1
            self._plan.progress(activity, done, len(blanks))

        for blank in blanks:  # a row that is made again must not stay on disk beside the new one
            if self._rows.pop(blank.key, None):
                self._file_is_current = False
        self._plan.progress(activity, 0, len(blanks))
        pace = Pace.of(model, self._plan.concurrency)
        await SideBySide(lambda blank: _timed(answer, blank), deliver, pace, self).run(blanks)

    def finish(self) -> Record[R]:
        output = self._plan.output
        fruitless = output and output.exists() and all(row.failed for row in self._rows.values())
        if not (fruitless or self._file_is_current):
            self._write()
        return self._record()

    def _write(self) -> None:
        if self._file:
            self._file.start(self._record().opening())
            self._file_is_current = True

    def _record(self) -> Record[R]:
        return replace(self._head, rows=list(self._rows.values()))


async def _timed(answer: Callable[[R], Awaitable[R]], blank: R) -> R:
    started = time.monotonic()
    row = await answer(blank)
    if row.seconds is not None:
        return row
    return row.model_copy(update={"seconds": round(time.monotonic() - started, 3)})
