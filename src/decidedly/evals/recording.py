"""Fills in a record's rows, keeps each as it ends, and takes up a run that was cut short."""

import time
from collections.abc import Awaitable, Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic

from decidedly.errors import DecidedlyError, InputError, Setting
from decidedly.evals.records import CLOSING, FILES, R, Record, read_record
from decidedly.files.appender import Appender
from decidedly.flag_names import as_flag
from decidedly.models.resolving import ResolvedModel
from decidedly.progress import Progress, quietly
from decidedly.running.resuming import check_same_run
from decidedly.running.row_map import STOPPING, Pace, RowMap, check_concurrency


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
            raise InputError(
                Setting("resume"), " needs ", Setting("output"), ", the record to continue."
            )
        check_concurrency(self.concurrency)
        if self.output and self.output.exists() and not self.output.is_file():
            raise InputError(f"Cannot write a record to {self.output}: it is not a plain file.")


@contextmanager
def recording(
    head: Record[R], kind: type[R], plan: Plan, tested: Callable[[R], bool] = lambda row: True
) -> Iterator["Recording[R]"]:
    """An older record is replaced only once a row that is `tested`, not a control, has a reply."""
    with Appender(plan.output, CLOSING) if plan.output else nullcontext() as file:
        if plan.resume and plan.output and plan.output.exists():
            earlier = read_record(plan.output).of_suite(head.suite).typed(kind)
            then, now = ({"model": it.model, **it.settings} for it in (earlier, head))
            now.pop(FILES, None)
            check_same_run(earlier.source, then, now)
            head = replace(head, rows=earlier.rows)
        yield Recording(head, plan, file, tested)


class Recording(Generic[R]):
    """The rows of one record as they come in, and so the journal of its run."""

    def __init__(
        self, head: Record[R], plan: Plan, file: Appender | None, tested: Callable[[R], bool]
    ) -> None:
        self._head, self._plan, self._file, self._tested = head, plan, file, tested
        self._rows: dict[Hashable, R] = {row.key: row for row in head.rows}
        self._file_is_current = self._file_has_drafts = False
        self._replaces = bool(plan.output and plan.output.exists() and not plan.resume)

    def key(self, row: R) -> Hashable:
        return row.key

    def recall(self, key: Hashable) -> R | None:
        row = self._rows.get(key)
        return row if row and row.finished else None

    def keep(self, key: Hashable, result: R) -> None:
        """A row may be kept unfinished, and again later. On disk the later one counts."""
        self._file_has_drafts |= not result.finished and not result.failed
        self._rows[key] = result
        if self._file and self._file_is_current:
            self._file.add("," + result.line())
        elif not result.failed and (self._tested(result) or not self._replaces):
            self._write()

    def pending(self, blanks: Sequence[R]) -> list[R]:
        """The rows to work on: blank, or as far as an earlier run got with them."""
        return [self._begun(row) or row for row in blanks if self.recall(row.key) is None]

    def _begun(self, blank: R) -> R | None:
        row = self._rows.get(blank.key)
        return row if row and not row.failed else None

    async def fill(
        self,
        blanks: Sequence[R],
        answer: Callable[[R], Awaitable[R]],
        model: ResolvedModel,
        activity: str,
        *,
        timed: bool = False,
    ) -> None:
        """Have `answer` fill in each blank row. A failed call gives a row with an error."""
        done = 0

        def deliver(blank: R, result: R | DecidedlyError) -> None:
            nonlocal done
            if isinstance(result, DecidedlyError) and not isinstance(result, STOPPING):
                if self._begun(blank):
                    self._plan.announce(
                        f"Row {blank.id} is kept unfinished: {result.worded(as_flag)}"
                    )
                else:
                    self.keep(blank.key, blank.model_copy(update={"error": result.worded(as_flag)}))
            done += 1
            self._plan.progress(activity, done, len(blanks))

        for blank in blanks:  # a row that is made again must not stay on disk beside the new one
            if not self._begun(blank) and self._rows.pop(blank.key, None):
                self._file_is_current = False
        self._plan.progress(activity, 0, len(blanks))
        pace = Pace.of(model, self._plan.concurrency, timed=timed)
        await RowMap(lambda blank: _timed(answer, blank), deliver, pace, self).run(blanks)

    def finish(self) -> Record[R]:
        fruitless = all(row.failed for row in self._rows.values() if self._tested(row))
        stale = self._file_has_drafts or not self._file_is_current
        if stale and not (fruitless and self._replaces):
            self._write()
        return self._record()

    def _write(self) -> None:
        if self._file:
            self._file.start(self._record().opening())
            self._file_is_current, self._replaces = True, False

    def _record(self) -> Record[R]:
        return replace(self._head, rows=list(self._rows.values()))


async def _timed(answer: Callable[[R], Awaitable[R]], blank: R) -> R:
    started = time.monotonic()
    row = await answer(blank)
    if row.seconds is not None:
        return row
    return row.model_copy(update={"seconds": round(time.monotonic() - started, 3)})
