"""Runs cases side by side, records each as it ends, and takes up a run that was cut short."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from decidedly.errors import InputError, ModelError, TooLongError
from decidedly.evals.records import R, Record, RecordFile, read_record
from decidedly.files import check_writable
from decidedly.models.endpoints import BOUNDED_KINDS, DEFAULT_MAX_CALLS, UnreachableError
from decidedly.models.spec import Model
from decidedly.progress import Progress, quietly
from decidedly.runs.driver import Driver, LimitError

T = TypeVar("T")

MAX_CONCURRENCY = 256
_HOSTED_CONCURRENCY = 8
# After so many failures in a row the fault is the server's, not a case's.
_PATIENCE = 5
# A bounded model's calls are never retried, so it gets a whole lot of them to fail in.
_BOUNDED_PATIENCE = DEFAULT_MAX_CALLS + 1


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
        if self.concurrency is not None and not 1 <= self.concurrency <= MAX_CONCURRENCY:
            raise InputError(f"--concurrency must be from 1 to {MAX_CONCURRENCY}.")
        if self.output is not None:
            if self.output.exists() and not self.output.is_file():
                raise InputError(f"Cannot write a record to {self.output}: it is not a plain file.")
            check_writable(self.output)

    def workers(self, model: Model) -> int:
        one_at_a_time = model.kind in ("local", "embed", *BOUNDED_KINDS)
        return self.concurrency or (1 if one_at_a_time else _HOSTED_CONCURRENCY)


class Run(Generic[R]):
    """The rows of one record, as they come in."""

    def __init__(self, head: Record, kind: type[R], plan: Plan) -> None:
        self._head = head
        self._plan = plan
        self._file: RecordFile | None = None
        self.rows: dict[object, R] = {}
        if plan.resume and plan.output and plan.output.exists():
            earlier = read_record(plan.output).of_suite(head.suite)
            _check_same_run(earlier, head)
            self.rows = {row.key: row for row in earlier.rows_as(kind)}

    def pending(self, blanks: Sequence[R]) -> list[R]:
        return [row for row in blanks if row.key not in self.rows or self.rows[row.key].failed]

    async def fill(
        self, blanks: Sequence[R], answer: Callable[[R], Awaitable[R]], model: Model, activity: str
    ) -> None:
        """Have `answer` fill in each blank row. A failed call gives a row with an error."""
        queue = iter(blanks)
        done = failures_in_a_row = 0
        patience = _BOUNDED_PATIENCE if model.kind in BOUNDED_KINDS else _PATIENCE
        for blank in blanks:  # a row that is made again must not stay on disk beside the new one
            if self.rows.pop(blank.key, None):
                self._file = None

        async def work() -> None:
            nonlocal done, failures_in_a_row
            for blank in queue:
                row = await _timed(answer, blank)
                self._add(row)
                failures_in_a_row = failures_in_a_row + 1 if row.failed else 0
                if failures_in_a_row >= patience:
                    raise ModelError(f"Gave up after {patience} failed calls: {row.error}")
                done += 1
                self._plan.progress(activity, done, len(blanks))

        self._plan.progress(activity, 0, len(blanks))
        workers = [asyncio.create_task(work()) for _ in range(self._plan.workers(model))]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)

    def finish(self) -> Record:
        output = self._plan.output
        if not (output and output.exists() and all(row.failed for row in self.rows.values())):
            self._open_file()
        return self._record()

    def _add(self, row: R) -> None:
        self.rows[row.key] = row
        if self._file:
            self._file.add(row)
        elif not row.failed:  # a run that never gets a reply leaves an older record alone
            self._open_file()

    def _open_file(self) -> None:
        if self._plan.output and not self._file:
            self._file = RecordFile(self._plan.output, self._record())

    def _record(self) -> Record:
        return self._head.model_copy(update={"rows": [row.to_json() for row in self.rows.values()]})


async def _timed(answer: Callable[[R], Awaitable[R]], blank: R) -> R:
    started = time.monotonic()
    try:
        row = await answer(blank)
    except UnreachableError:
        raise
    except (ModelError, TooLongError, LimitError) as error:
        return blank.model_copy(update={"error": str(error)})
    if row.seconds is not None:
        return row
    return row.model_copy(update={"seconds": round(time.monotonic() - started, 3)})


def _check_same_run(earlier: Record, head: Record) -> None:
    then: dict[str, Any] = {"model": earlier.model, **earlier.settings}
    for name, value in {"model": head.model, **head.settings}.items():
        if then.get(name) != value:
            raise InputError(
                f"{earlier.source} cannot be resumed: that run differs from this one in its "
                f"{name}. Repeat its command, or name another --output."
            )


def seeded_sample(cases: Mapping[str, T], limit: int | None, seed: int) -> dict[str, T]:
    """At most `limit` cases, in their own order. A larger sample holds every smaller one."""
    if limit is not None and limit < 1:
        raise InputError(f"--limit must be at least 1, not {limit}.")
    drawn = set(random.Random(seed).sample(list(cases), len(cases))[:limit])
    return {id_: case for id_, case in cases.items() if id_ in drawn}


def answered_by(driver: Driver) -> str:
    """The version behind an alias such as `jev`, if there is one."""
    return "" if driver.spent.model == driver.decider.name else driver.spent.model


def recorded_name(model: Model) -> str:
    """A model's name in a record. A route's query is left out, as it may hold a token."""
    name = str(model.name).partition("?")[0]
    return f"{name} (like Jev)" if model.like_jev else name
